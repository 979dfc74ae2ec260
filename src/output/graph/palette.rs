//! The colors of a picture, which are the same in DOT and Mermaid.

use super::picture::{ArrowKind, Mark, Role, Shape};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Colors {
    /// What Mermaid calls the class of the shapes that have these colors.
    pub(super) class: &'static str,
    pub(super) fill: &'static str,
    pub(super) border: &'static str,
}

pub(super) const FRAME: Colors = Colors {
    class: "frame",
    fill: "#f6f7f9",
    border: "#c9cdd4",
};

pub(super) fn of_shape(shape: &Shape) -> Colors {
    let (class, fill, border) = match (shape.mark, shape.role) {
        (Some(Mark::Changed), _) => ("changed", "#ffc46b", "#a85b00"),
        (Some(Mark::Dependent), _) => ("dependent", "#fff3c4", "#a88600"),
        (Some(Mark::Removed), _) => ("removed", "#ffd2d2", "#b42323"),
        (None, Role::Root) => ("rootmodule", "#dbe9fb", "#2f5f9e"),
        (None, Role::Module) => ("module", "#e1f3e1", "#3d7d46"),
        (None, Role::Remote | Role::Files) => ("other", "#ffffff", "#8a8f98"),
    };
    Colors {
        class,
        fill,
        border,
    }
}

pub(super) fn of_arrow(kind: ArrowKind) -> &'static str {
    match kind {
        ArrowKind::Calls => "#3d7d46",
        ArrowKind::Reads => "#8a8f98",
        ArrowKind::Dependencies | ArrowKind::GuessedDependencies => "#2f5f9e",
    }
}
