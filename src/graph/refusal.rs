//! The dependencies that Terragrunt refuses.

use super::deployment::{Deployment, Reference, Referent};
use super::relation::Relation;
use crate::repo::{RepoPath, Site};
use crate::warning::{Code, Warning};

#[derive(Clone, Debug)]
pub(super) struct Refusal {
    target: Target,
    dir: RepoPath,
    site: Site,
}

#[derive(Clone, Copy, Debug)]
enum Target {
    NoRoot,
    Itself,
}

impl Refusal {
    /// State is often another repository's, so only a path can be wrong.
    pub(super) fn of(
        from: &Deployment,
        reference: &Reference,
        is_unresolved: bool,
    ) -> Option<Self> {
        let Referent::Directory(dir) = &reference.to else {
            return None;
        };
        let target = if is_unresolved && !reference.is_optional {
            Target::NoRoot
        } else if *dir == from.path && reference.relation == Relation::Needs {
            Target::Itself
        } else {
            return None;
        };
        Some(Self {
            target,
            dir: dir.clone(),
            site: reference.site.clone(),
        })
    }

    pub(super) fn warning(&self) -> Warning {
        let dir = &self.dir;
        let warning = match self.target {
            Target::NoRoot => Warning::new(
                Code::Dangling,
                format!("this dependency points at {dir}, which is no root"),
            ),
            Target::Itself => {
                Warning::new(Code::Cycle, format!("this makes {dir} depend on itself"))
            }
        };
        warning
            .with_cure("Correct its path or remove it")
            .at(&self.site)
    }
}
