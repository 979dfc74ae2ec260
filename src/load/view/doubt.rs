//! Where a loader does not know, or gives up.

use std::sync::Arc;

use super::origin::Origin;
use crate::eval::{HOLE, Loss, LossCause, Lost};
use crate::graph::{Aspect, FileGlob, FileSet, ScopeId, Via, Widening};
use crate::repo::{PathPattern, RepoPath, Site, Unreadable};

use super::door::View;

impl View<'_> {
    /// Notes a path that comes wholly from outside, and so is taken to lie in the root, which owns its files.
    pub(crate) fn note_unknown_path(&self, origin: &Origin) {
        self.record().unknown_paths.push(origin.site.clone());
        self.take_in_own_files(origin);
    }

    /// A root owns its files anyway, unless it lies at the top.
    pub(crate) fn take_in_own_files(&self, origin: &Origin) {
        if self.root.is_top() {
            self.add_input(
                &origin.guessed(),
                FileSet::RestOfTop,
                Aspect::ContentAndMode,
                None,
            );
        }
    }

    /// Gives up on exactness: from now on any change selects the deployment. `site` serves if the loss has none.
    pub(crate) fn widen(&self, loss: &Loss, site: &Site) {
        let origin = self.add_widening(loss, site);
        let mut log = self.log.borrow_mut();
        // This is recorded even past the budget, and once is enough.
        if !log.has_everything {
            log.has_everything = true;
            log.inputs
                .push(origin.input(FileSet::everything(), Aspect::ContentAndMode, None));
        }
    }

    /// Takes in all that a path with a lost part could have named.
    ///
    /// The lost part may hold any number of `..`, so only the name at the end of the path still counts.
    pub(crate) fn widen_path(&self, origin: &Origin, lost: &Lost) {
        let ending = lost.text.rsplit(HOLE).next().unwrap_or_default();
        let name = ending.rsplit(['/', '\\']).next().unwrap_or_default();
        let has_passed_limit = matches!(lost.loss.cause, LossCause::Limit(_));
        if has_passed_limit || name.chars().all(|c| c == '.') || !PathPattern::is_plain(name) {
            return self.widen(&lost.loss, &origin.site);
        }
        let separator = if name.len() < ending.len() { "/" } else { "" };
        let pattern = PathPattern::glob(format!("{HOLE}{separator}{name}{{,/**}}"));
        let glob = FileGlob::matching(RepoPath::top(), Arc::new(pattern));
        self.take_in(
            &self.add_widening(&lost.loss, &origin.site),
            &glob,
            Aspect::ContentAndMode,
        );
    }

    /// Gives the origin of the inputs that make up for the loss.
    fn add_widening(&self, loss: &Loss, site: &Site) -> Origin {
        let widening = Widening {
            site: loss.site.clone().unwrap_or_else(|| site.clone()),
            cause: loss.cause.clone(),
        };
        let via = if widening.is_limit() {
            Via::Limit
        } else {
            Via::Unevaluated
        };
        let origin = Origin::new(ScopeId::ROOT, via, widening.site.clone()).guessed();
        let widenings = &mut self.log.borrow_mut().widenings;
        // A passed limit takes in every file and is the cause of many other losses, so it alone is reported.
        if widenings.iter().any(Widening::is_limit) {
            return origin;
        }
        if widening.is_limit() {
            widenings.clear();
        }
        if !widenings.contains(&widening) {
            widenings.push(widening);
        }
        origin
    }

    pub(super) fn widen_for_unreadable(&self, file: &RepoPath, cause: &Unreadable) {
        let loss = unreadable(file, cause);
        if let Some(site) = &loss.site {
            self.widen(&loss, site);
        }
    }

    pub(crate) fn has_widened(&self) -> bool {
        !self.log.borrow().widenings.is_empty()
    }

    /// Widens if the budget has run out, and blames `site` for it.
    pub(crate) fn check_budget(&self, site: impl FnOnce() -> Site) {
        if let Some(what) = self.budget.exceeded() {
            self.widen(&LossCause::Limit(what).into(), &site());
        }
    }
}

pub(super) fn unreadable(file: &RepoPath, cause: &Unreadable) -> Loss {
    let cause = match cause {
        Unreadable::TooLarge => LossCause::Limit("the size of a file"),
        Unreadable::Encrypted | Unreadable::LfsPointer => LossCause::Filtered(cause.clone()),
        Unreadable::Absent | Unreadable::Io(_) => LossCause::Document,
    };
    let site = Site {
        file: file.clone(),
        line: 1,
    };
    Loss {
        cause,
        site: Some(site),
    }
}
