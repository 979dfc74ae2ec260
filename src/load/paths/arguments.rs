//! Paths in arguments that we know nothing else about: a Helm chart, a build context, a script in a command.
//!
//! [`crate::load::candidates`] finds the text that may be one, and this records what it names from where Terraform runs.

use std::sync::Arc;

use super::charts;
use crate::eval::{HOLE, Lost, Value};
use crate::graph::{Aspect, FileGlob};
use crate::load::candidates::{
    Candidate, CandidateFinder, Shape, first_name, is_file_in_folder, without_scheme,
};
use crate::load::location::{Location, split_at_wildcard};
use crate::load::role::Role;
use crate::load::view::{Origin, View};
use crate::repo::{PathPattern, RepoPath};

#[derive(Clone, Copy)]
pub(crate) struct PathArguments<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) origin: &'a Origin,
    /// Where relative paths start.
    pub(crate) dir: &'a RepoPath,
    /// The directory of the module or unit in which the argument stands.
    pub(crate) own_dir: &'a RepoPath,
}

impl PathArguments<'_> {
    /// Records each path into the repository within the argument `name`.
    pub(crate) fn note(&self, name: &str, value: &Value) {
        let mut finder = CandidateFinder {
            budget: self.view.budget,
            found: &mut |candidate| self.note_candidate(&candidate),
        };
        finder.in_argument(name, value);
    }

    /// The same for a map of arguments by their names.
    pub(crate) fn note_each(&self, arguments: &Value) {
        for arguments in arguments.alternatives() {
            let Value::Map(map) = arguments else {
                continue;
            };
            for (name, value) in &map.entries {
                self.note(name, value);
            }
            if let Some(rest) = &map.rest {
                self.note_as(Role::Other, rest);
            }
        }
    }

    pub(crate) fn note_as(&self, role: Role, value: &Value) {
        let mut finder = CandidateFinder {
            budget: self.view.budget,
            found: &mut |candidate| self.note_candidate(&candidate),
        };
        finder.in_value(role, value);
    }

    pub(in crate::load) fn note_candidate(&self, candidate: &Candidate) {
        match candidate {
            Candidate::Path(role, text) => self.note_text(*role, text),
            Candidate::Command(text) => self.note_command(text),
            Candidate::PossibleCommand(text) => self.note_possible_command(text),
            Candidate::Lost(role, lost) => self.note_lost(*role, lost),
        }
    }

    fn note_lost(&self, role: Role, lost: &Lost) {
        let is_path =
            role != Role::Other || is_file_in_folder(&lost.text) || self.is_path(role, &lost.text);
        if role == Role::Command {
            self.view.widen(&lost.loss, &self.origin.site);
        } else if is_path && !lost.text.contains("://") && !lost.text.contains('\n') {
            self.view.widen_path(self.origin, lost);
        }
    }

    pub(super) fn note_text(&self, role: Role, text: &str) {
        let text = without_scheme(text);
        if self.is_path(role, text) {
            for start in self.view.starts_of(self.origin, self.dir, text) {
                self.note_path(role, &start, text);
            }
        }
    }

    fn note_path(&self, role: Role, start: &RepoPath, text: &str) {
        let wildcards: &[char] = if role == Role::Command {
            &['*', '?', '{']
        } else {
            &['*']
        };
        let (path, glob) = split_at_wildcard(text, wildcards);
        let (base, pattern) = match Location::of_glob(start, path, glob) {
            Location::Exact(path) => (path, None),
            Location::Pattern(base, pattern) => (base, Some(pattern)),
            Location::Outside | Location::Unknown | Location::Lost(_) => return,
        };
        // `path.module` in a tag or as a working directory does not make everything beneath it an input.
        let is_whole_dir = pattern
            .as_ref()
            .is_none_or(|pattern| says_nothing(pattern.text()));
        let holds_root = base.contains(self.dir) || base.contains(self.own_dir);
        if is_whole_dir && holds_root && role != Role::Contents {
            return;
        }
        // What matches may be a directory.
        let with_contents =
            |pattern: &Arc<PathPattern>| PathPattern::glob(format!("{}{{,/**}}", pattern.text()));
        let glob = FileGlob {
            include: pattern
                .as_ref()
                .map(|pattern| Arc::new(with_contents(pattern))),
            ..FileGlob::all_of(base)
        };
        self.view
            .take_in(self.origin, &glob, Aspect::ContentAndMode);
        if pattern.is_none() || role == Role::Contents || !glob.base.is_top() {
            charts::take_in_dependencies(self.view, self.origin, &glob.base, pattern.as_deref());
        }
    }

    fn is_path(&self, role: Role, text: &str) -> bool {
        match Shape::of(role, text) {
            Shape::NoPath => false,
            Shape::Path => true,
            Shape::PathIfThere => self
                .view
                .exists(self.origin, &self.dir.child(first_name(text))),
        }
    }
}

/// Whether a pattern starts and ends with unknown parts, and so matches nearly anything.
fn says_nothing(pattern: &str) -> bool {
    pattern.starts_with(HOLE)
        && pattern.ends_with(HOLE)
        && !pattern.split('/').any(PathPattern::is_plain)
}
