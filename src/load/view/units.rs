//! Loading each unit of a stack as a deployment of its own, while the stack's files are evaluated only once.

use std::sync::Arc;

use super::door::{Log, View};
use crate::graph::{RootKind, Template, Unit};
use crate::load::loaded::Loaded;
use crate::repo::RepoPath;

/// Which units of a stack to load.
pub(crate) enum WhichUnits {
    All,
    Only(RepoPath),
}

/// The units that have been loaded so far, each with all that was recorded on the way to it.
pub(super) struct SeparateUnits {
    which: WhichUnits,
    loaded: Vec<(Unit, Log)>,
}

impl View<'_> {
    pub(crate) fn separating(self, which: WhichUnits) -> Self {
        let loaded = Vec::new();
        self.units.replace(Some(SeparateUnits { which, loaded }));
        self
    }

    pub(crate) fn separates_units(&self) -> bool {
        self.units.borrow().is_some()
    }

    /// Says that the stack's units cannot all be named, so that it can only be run as a whole.
    pub(crate) fn keep_units_together(&self) {
        self.units.take();
    }

    /// Does `work`, and forgets what it recorded. Whatever relies on its result must ask the same again.
    pub(crate) fn looking_ahead<T>(&self, work: impl FnOnce() -> T) -> T {
        let log = self.log.borrow().clone();
        let scopes = self.scopes.borrow().clone();
        let absorbed = self.absorbed.borrow().clone();
        let result = work();
        self.log.replace(log);
        self.scopes.replace(scopes);
        self.absorbed.replace(absorbed);
        result
    }

    /// What `work` records is only for the units that it loads.
    pub(crate) fn for_some_units(&self, work: impl FnOnce()) {
        if self.separates_units() {
            self.looking_ahead(work);
        } else {
            work();
        }
    }

    /// `work` loads the unit that is generated in `dir`.
    pub(crate) fn load_unit(&self, dir: &RepoPath, template: Template, work: impl FnOnce()) {
        if let Some(units) = &*self.units.borrow()
            && let WhichUnits::Only(wanted) = &units.which
            && wanted != dir
        {
            return;
        }
        self.for_some_units(|| {
            work();
            if let Some(units) = &mut *self.units.borrow_mut() {
                let log = self.log.borrow().clone();
                let unit = Unit {
                    dir: dir.clone(),
                    template,
                    excerpts: log.record.excerpts.clone(),
                };
                units.loaded.push((unit, log));
            }
        });
    }

    /// Sorted by directory. `None` when they were kept together, or when two share a directory.
    pub(crate) fn finish_units(self, kind: RootKind) -> Option<Vec<Loaded>> {
        let mut units = self.units.take()?.loaded;
        units.sort_by(|(a, _), (b, _)| a.dir.cmp(&b.dir));
        if units.windows(2).any(|pair| pair[0].0.dir == pair[1].0.dir) {
            return None;
        }
        let finish = |(unit, log): (Unit, Log)| log.finish(self.root, Some(Arc::new(unit)), kind);
        Some(units.into_iter().map(finish).collect())
    }
}
