//! What it means that one deployment refers to another.

use super::via::Via;

/// How a deployment stands to those that one of its references names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    /// It takes something from them.
    Needs,
    /// Its code cannot be seen, and may take something from them.
    MayNeed,
    After,
    Before,
    /// They are selected whenever it is.
    Wants,
    WantedBy,
}

/// What an edge does to the deployment that it starts at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    SelectsAndOrders,
    /// It runs later than the other end, when both are listed.
    Orders,
    /// It is listed when the other end is, and may run at any time.
    Selects,
}

/// A name by which references can find a deployment, other than its path and its state.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Label {
    /// In lower case.
    Id(String),
    Tag(String),
}

impl Relation {
    /// Whether the edge starts at those that are named, and not at the deployment that names them.
    pub(super) fn is_reversed(self) -> bool {
        matches!(self, Self::Before | Self::Wants)
    }

    pub(super) fn via(self) -> Via {
        match self {
            Self::Needs | Self::MayNeed => Via::Dependency,
            Self::After | Self::Before => Via::After,
            Self::Wants | Self::WantedBy => Via::WantedBy,
        }
    }

    pub(super) fn effect(self) -> Effect {
        match self {
            Self::Needs => Effect::SelectsAndOrders,
            Self::After | Self::Before => Effect::Orders,
            Self::MayNeed | Self::Wants | Self::WantedBy => Effect::Selects,
        }
    }
}

impl Effect {
    pub(crate) fn selects(self) -> bool {
        self != Self::Orders
    }

    pub(crate) fn orders(self) -> bool {
        self != Self::Selects
    }
}
