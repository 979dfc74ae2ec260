//! The HCP Terraform workspaces that the repository itself declares for its roots.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::declared::{ThisRepository, Workspace};
use crate::discover::roots::{Root, find};
use crate::graph::{Environment, EnvironmentSource, FileSet};
use crate::repo::RepoPath;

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
