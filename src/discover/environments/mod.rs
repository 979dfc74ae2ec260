//! The environments of each root. The first source that gives any decides: `environments` blocks, Atlantis,
//! `tfe_workspace` resources, the root's own files, and then loose files.

mod atlantis;
mod blocks;
mod files;
mod hcp;
mod naming;

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::loose::FilesOfRoot;
use super::roots::Root;
use crate::graph::{Environment, EnvironmentSource};
use crate::load::{Loaded, Store};
use crate::repo::RepoPath;

pub(super) use blocks::KEYS as BLOCK_KEYS;
pub(super) use files::doubt_for_loose_files;

/// The environments that something in the repository states.
#[derive(Clone)]
pub(crate) struct StatedEnvironments {
    by_root: BTreeMap<RepoPath, Vec<Environment>>,
    /// `None` when `atlantis.yaml` does not parse.
    projects: Option<atlantis::Projects>,
    unseen_workspaces: hcp::UnseenWorkspaces,
}

/// What has become of the project or workspace that an environment was found from, now that it no longer is.
pub(crate) enum Statement {
    Gone,
    /// It is still there, or may be.
    Possible,
    /// The file that stated it does not parse, which nothing else reports.
    Unparsable,
}

impl StatedEnvironments {
    /// Fails on a mistake in an `environments` block.
    pub(crate) fn read(store: &Store, roots: &[Root]) -> Result<Self> {
        let projects = atlantis::Projects::read(store, roots);
        let mut by_root = hcp::environments(roots);
        if let Some(projects) = &projects {
            by_root.extend(projects.environments());
        }
        by_root.extend(blocks::environments(store, roots)?);
        Ok(Self {
            by_root,
            projects,
            unseen_workspaces: hcp::UnseenWorkspaces::of(roots),
        })
    }

    /// `former` was an environment of `root` in another commit.
    pub(crate) fn statement_of(&self, root: &RepoPath, former: &Environment) -> Statement {
        let is_possible = match (former.source, &self.projects) {
            (EnvironmentSource::Atlantis, None) => return Statement::Unparsable,
            (EnvironmentSource::Atlantis, Some(projects)) => projects.include(root, former),
            (EnvironmentSource::Hcp, _) => self.unseen_workspaces.may_include(root, former),
            _ => false,
        };
        if is_possible {
            Statement::Possible
        } else {
            Statement::Gone
        }
    }

    /// Whether Atlantis or HCP Terraform runs `root`, and may give it values that win over its variable files.
    pub(super) fn may_outrank_files_of(&self, root: &RepoPath) -> bool {
        let mut environments = self.by_root.get(root).into_iter().flatten();
        match environments.next().map(|first| first.source) {
            Some(EnvironmentSource::Declared) => false,
            Some(EnvironmentSource::Hcp) => true,
            _ => self
                .projects
                .as_ref()
                .is_some_and(|projects| projects.are_in_doubt(root)),
        }
    }

    /// The files that any of them passes to Terraform.
    pub(super) fn files(&self) -> FxHashSet<&RepoPath> {
        let all = self.by_root.values().flatten();
        all.flat_map(|environment| environment.settings.files())
            .collect()
    }

    /// The environments of `root`, sorted by name.
    pub(super) fn or_found_in(&self, root: &Loaded, files: &FilesOfRoot<'_>) -> Vec<Environment> {
        let mut found = self
            .by_root
            .get(&root.deployment.path)
            .cloned()
            .unwrap_or_default();
        if found.is_empty() {
            found = files::environments(root, &files.own, EnvironmentSource::Layout);
        }
        if found.is_empty() {
            found = files::environments(root, &files.loose, EnvironmentSource::Guess);
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        found
    }
}

/// For each of `all`, the loose files of the root that are named for another environment and not for this one.
pub(super) fn loose_files_of_others<'f>(
    root: &RepoPath,
    all: &[Environment],
    files: &FilesOfRoot<'f>,
) -> Vec<FxHashSet<&'f RepoPath>> {
    let mut foreign = vec![FxHashSet::default(); all.len()];
    for named in naming::name_each(root, &files.loose) {
        let Some(name) = &named.name else { continue };
        let is_exact = all.iter().any(|environment| *environment.name == **name);
        // A workspace such as `network-staging` takes the file for `staging`.
        let is_for = |environment: &Environment| {
            *environment.name == **name || (!is_exact && naming::has_words(&environment.name, name))
        };
        if !all.iter().any(is_for) {
            continue;
        }
        for (environment, foreign) in all.iter().zip(&mut foreign) {
            let is_passed = environment
                .settings
                .files()
                .any(|file| *file == named.file.path);
            if !is_for(environment) && !is_passed {
                foreign.insert(&named.file.path);
            }
        }
    }
    foreign
}
