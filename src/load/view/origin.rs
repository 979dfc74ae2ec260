//! Who asks for a file, and why.

use crate::graph::{Aspect, FileSet, Input, ScopeId, Via};
use crate::repo::{RepoPath, Site};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub(crate) scope: ScopeId,
    pub(crate) via: Via,
    pub(crate) site: Site,
    is_guess: bool,
    is_incidental: bool,
    is_optional: bool,
}

impl Origin {
    pub(crate) fn new(scope: ScopeId, via: Via, site: Site) -> Self {
        Self {
            scope,
            via,
            site,
            is_guess: false,
            is_incidental: false,
            is_optional: false,
        }
    }

    /// For the files of the root's own directory.
    pub(crate) fn own(dir: &RepoPath) -> Self {
        Self::own_in(ScopeId::ROOT, dir)
    }

    /// For the files of the directory that `scope` was opened for.
    pub(crate) fn own_in(scope: ScopeId, dir: &RepoPath) -> Self {
        let site = Site {
            file: dir.clone(),
            line: 1,
        };
        Self::new(scope, Via::Own, site).incidental()
    }

    pub(crate) fn with_via(&self, via: Via) -> Self {
        Self {
            via,
            ..self.clone()
        }
    }

    /// The files may not be used at all.
    pub(crate) fn guessed(&self) -> Self {
        Self {
            is_guess: true,
            ..self.clone()
        }
    }

    /// The question is ours and not the user's, so no listing shows it.
    pub(crate) fn incidental(&self) -> Self {
        Self {
            is_incidental: true,
            ..self.clone()
        }
    }

    /// Usually nothing is there, so listings show it only when something is.
    pub(crate) fn optional(&self) -> Self {
        Self {
            is_optional: true,
            ..self.clone()
        }
    }

    /// This origin for a question that found nothing.
    pub(super) fn in_vain(&self) -> Self {
        Self {
            is_incidental: self.is_incidental || self.is_optional,
            ..self.clone()
        }
    }

    pub(super) fn input(&self, files: FileSet, aspect: Aspect, opens: Option<ScopeId>) -> Input {
        Input {
            scope: self.scope,
            opens,
            via: self.via,
            site: (self.via != Via::Own).then(|| self.site.clone()),
            files,
            aspect,
            is_guess: self.is_guess,
            is_incidental: self.is_incidental,
        }
    }
}
