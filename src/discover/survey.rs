//! The facts about one directory that discovery needs.

use std::sync::Arc;

use rayon::prelude::*;

use crate::declared::{self, Workspace};
use crate::dialect;
use crate::graph::Rules;
use crate::load::module::Module;
use crate::load::{self, Dialect, Loaded, Request, Store};
use crate::repo::RepoPath;

pub(crate) struct Survey {
    pub(crate) own: Arc<Module>,
    /// The dialects that claim it, strongest first.
    pub(super) claims: Vec<&'static dyn Dialect>,
    /// What it does when it is run by its strongest claim. With no claim, only what it links to and calls.
    pub(crate) loaded: Arc<Loaded>,
    /// The modules that its tests set up.
    pub(super) test_modules: Vec<RepoPath>,
    /// The HCP Terraform workspaces that it declares.
    pub(super) workspaces: Vec<Workspace>,
}

impl Survey {
    /// One for each of `dirs` that holds configuration.
    pub(crate) fn of_each(store: &Store, dirs: &[RepoPath], rules: &Rules) -> Vec<Arc<Self>> {
        let surveys = dirs
            .par_iter()
            .filter_map(|dir| Self::of(store, dir, rules));
        surveys.map(Arc::new).collect()
    }

    fn of(store: &Store, dir: &RepoPath, rules: &Rules) -> Option<Self> {
        let own = store.module(dir);
        if !own.holds_configuration() {
            return None;
        }
        let mut claims = dialect::claims(store, &own);
        if claims.is_empty() && rules.roots.names_dir(dir) {
            claims.push(dialect::PLAIN);
        }
        let loaded = match claims.first() {
            Some(dialect) => load::load(store, *dialect, &Request::plain(dir, rules)),
            None => load::skim(store, dir),
        };
        let workspaces = match claims.first() {
            Some(dialect) => declared::workspaces(&loaded, |observer| {
                let request = Request {
                    observer: Some(observer),
                    ..Request::plain(dir, rules)
                };
                load::load(store, *dialect, &request);
            }),
            None => Vec::new(),
        };
        Some(Self {
            test_modules: test_modules(store, &own),
            workspaces,
            own,
            claims,
            loaded: Arc::new(loaded),
        })
    }

    pub(crate) fn dir(&self) -> &RepoPath {
        &self.own.dir
    }
}

/// The modules that the `run` blocks in the directory's test files call.
fn test_modules(store: &Store, own: &Module) -> Vec<RepoPath> {
    let mut dirs = Vec::new();
    for path in &own.listing.test_files {
        let Some(Ok(code)) = dialect::code_at(store, path) else {
            continue;
        };
        let runs = code.document.items().filter(|item| item.kind() == "run");
        for call in runs
            .filter_map(|item| item.parsed().block())
            .flat_map(|run| run.body.blocks("module"))
        {
            let source = call
                .body
                .attribute("source")
                .and_then(|source| source.value.as_literal());
            let local = source.filter(|source| source.starts_with('.'));
            dirs.extend(local.and_then(|source| own.dir.join(source)));
        }
    }
    // A test may also run a real root.
    let is_test_folder = |name: &str| name.starts_with("test");
    dirs.retain(|dir| dir.relative_to(&own.dir).split('/').any(is_test_folder));
    dirs
}
