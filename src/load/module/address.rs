//! What can be named within one module.

use std::fmt;

use crate::eval::syntax::{Block, Name};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Address {
    Variable(Name),
    Local(Name),
    Output(Name),
    Call(Name),
    Resource {
        /// `resource`, `data` or `ephemeral`.
        kind: &'static str,
        block_type: Name,
        name: Name,
    },
    /// All the blocks that nothing can refer to, such as `provider`, `terraform` and `moved`.
    Settings,
}

impl Address {
    /// What `root.names[0].names[1]…` refers to, and how many of `names` that takes.
    pub(crate) fn of_reference(root: &str, names: &[impl AsRef<str>]) -> Option<(Self, usize)> {
        let first = Name::from(names.first()?.as_ref());
        let resource = |kind, block_type, name| Self::Resource {
            kind,
            block_type,
            name,
        };
        Some(match (root, resource_kind(root), names.get(1)) {
            ("var", ..) => (Self::Variable(first), 1),
            ("local", ..) => (Self::Local(first), 1),
            ("module", ..) => (Self::Call(first), 1),
            (_, Some(kind), Some(name)) => (resource(kind, first, name.as_ref().into()), 2),
            _ => (resource("resource", root.into(), first), 1),
        })
    }

    /// Whether a top-level block of this type is among [`Self::Settings`].
    pub(crate) fn is_setting(kind: &str) -> bool {
        !matches!(kind, "locals" | "variable" | "output" | "module")
            && resource_kind(kind).is_none()
    }

    /// What a top-level block defines.
    pub(crate) fn defined_by(block: &Block) -> Vec<Self> {
        let label = |at: usize| block.labels.get(at).cloned().unwrap_or_default();
        let address = match &*block.kind {
            "locals" => {
                let locals = block.body.attributes.iter();
                return locals
                    .map(|local| Self::Local(local.name.clone()))
                    .collect();
            }
            "variable" => Self::Variable(label(0)),
            "output" => Self::Output(label(0)),
            "module" => Self::Call(label(0)),
            other if let Some(kind) = resource_kind(other) => Self::Resource {
                kind,
                block_type: label(0),
                name: label(1),
            },
            _ => Self::Settings,
        };
        vec![address]
    }
}

fn resource_kind(word: &str) -> Option<&'static str> {
    ["resource", "data", "ephemeral"]
        .into_iter()
        .find(|kind| *kind == word)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
            Self::Call(name) => write!(f, "module.{name}"),
            Self::Resource {
                kind: "resource",
                block_type,
                name,
            } => write!(f, "{block_type}.{name}"),
            Self::Resource {
                kind,
                block_type,
                name,
            } => write!(f, "{kind}.{block_type}.{name}"),
            Self::Settings => f.write_str("settings"),
        }
    }
}
