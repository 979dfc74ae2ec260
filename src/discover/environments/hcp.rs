//! The HCP Terraform workspaces that the repository itself declares for its roots.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::declared::{ThisRepository, Workspace};
use crate::discover::roots::{Root, find};
use crate::eval::{HOLE, may_be_equal};
use crate::graph::{Environment, EnvironmentSource, FileSet};
use crate::load::Loaded;
use crate::repo::RepoPath;

/// What may declare a workspace without showing it.
#[derive(Clone, Default)]
pub(super) struct UnseenWorkspaces {
    unnamed: Vec<UnnamedWorkspace>,
    /// Any of their files may have stopped parsing.
    roots: Vec<Arc<Loaded>>,
}

/// One whose name or directory is not wholly known.
#[derive(Clone)]
struct UnnamedWorkspace {
    /// With a hole for each unknown part.
    name: String,
    working_directory: Option<RepoPath>,
}

impl UnseenWorkspaces {
    pub(super) fn of(roots: &[Root]) -> Self {
        let mut unseen = Self::default();
        for root in roots {
            unseen.roots.push(root.survey.loaded.clone());
            for workspace in &root.survey.workspaces {
                if workspace.is_name_known && workspace.working_directory.is_some() {
                    continue;
                }
                // With no part of its name known, a workspace goes by its address.
                let name = if workspace.is_name_known || workspace.name.contains('*') {
                    workspace.name.replace('*', &HOLE.to_string())
                } else {
                    HOLE.to_string()
                };
                unseen.unnamed.push(UnnamedWorkspace {
                    name,
                    working_directory: workspace.working_directory.clone(),
                });
            }
        }
        unseen
    }

    pub(super) fn may_include(&self, root: &RepoPath, former: &Environment) -> bool {
        let fits = |workspace: &UnnamedWorkspace| {
            let dir = workspace.working_directory.as_ref();
            dir.is_none_or(|dir| dir == root) && may_be_equal(&workspace.name, &former.name)
        };
        let mut documents = self.roots.iter().flat_map(|loaded| loaded.documents());
        self.unnamed.iter().any(fits)
            || documents
                .any(|(path, document)| *path == former.site.file && document.fault().is_some())
    }
}

pub(super) fn environments(roots: &[Root]) -> BTreeMap<RepoPath, Vec<Environment>> {
    // Every repository has a top, so a workspace there may be any repository's.
    let is_root = |_: &Workspace, dir: &RepoPath| !dir.is_top() && find(roots, dir).is_some();
    let declared = roots
        .iter()
        .map(|root| (root.survey.dir(), &root.survey.workspaces[..]));
    let this_repository = ThisRepository::new(declared, is_root);

    let mut by_root = BTreeMap::<RepoPath, Vec<Environment>>::new();
    for survey in roots
        .iter()
        .map(|root| &root.survey)
        .filter(|survey| !survey.workspaces.is_empty())
    {
        let inputs = survey.loaded.deployment.inputs.listed();
        let defined_by: Arc<[FileSet]> = inputs.map(|input| input.files.clone()).collect();
        for workspace in &survey.workspaces {
            let Some(dir) = &workspace.working_directory else {
                continue;
            };
            if !is_root(workspace, dir) || !this_repository.is_followed_by(survey.dir(), workspace)
            {
                continue;
            }
            let found = by_root.entry(dir.clone()).or_default();
            // A name that is partly unknown, such as `app-*`, stands for all the workspaces that fit it.
            let name = &workspace.name;
            if found.iter().all(|earlier| *earlier.name != **name) {
                let mut environment =
                    Environment::new(name, EnvironmentSource::Hcp, workspace.site.clone());
                if workspace.is_name_known {
                    environment.settings.workspace = Some(name.clone());
                }
                environment.defined_by = defined_by.clone();
                found.push(environment);
            }
        }
    }
    by_root.retain(|_, found| {
        found.iter().any(|one| one.settings.workspace.is_some())
            && found
                .iter()
                .all(|one| Environment::is_valid_name(&one.name))
    });
    by_root
}
