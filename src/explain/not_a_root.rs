//! What a path is when it is no root, and which root the user may be after.

use std::collections::BTreeSet;

use anyhow::{Error, anyhow};

use super::Impact;
use crate::graph::{Deployment, FileSet, Input, Via};
use crate::names::{self, CONFIG_FILE};
use crate::repo::{RepoPath, Snapshot};
use crate::suggest;
use crate::warning::some_of;

const HOW_TO_LIST: &str = "`tfaffected --all` lists the roots";

/// Paths are spelled as they would be typed `here`.
pub(super) fn error(impact: &Impact<'_>, path: &RepoPath, here: &RepoPath) -> Error {
    let question = Question { impact, path, here };
    let what = question
        .as_generated_unit()
        .or_else(|| question.as_template())
        .or_else(|| question.as_module())
        .or_else(|| question.as_parent_configuration())
        .unwrap_or_else(|| question.as_anything_else());
    anyhow!("{} is not a root: {what}", path.relative_to(here))
}

/// The path that the user has asked about.
struct Question<'a> {
    impact: &'a Impact<'a>,
    path: &'a RepoPath,
    here: &'a RepoPath,
}

/// The uses of that path, in words.
struct Uses {
    /// Where they are written.
    sites: String,
    /// Names the roots that have them.
    cure: String,
}

impl Question<'_> {
    fn as_generated_unit(&self) -> Option<String> {
        let stack = self
            .deployments()
            .find(|stack| stack.units.contains(self.path))?;
        let cure = self.ask_about([&stack.path]);
        Some(format!(
            "it is a directory that a Terragrunt stack generates. {cure}"
        ))
    }

    fn as_template(&self) -> Option<String> {
        let Uses { sites, cure } =
            self.uses(|input| input.via == Via::Unit && input.files.module() == Some(self.path))?;
        Some(format!(
            "it is a Terragrunt stack's template, used at {sites}. {cure}"
        ))
    }

    fn as_module(&self) -> Option<String> {
        let Uses { sites, cure } = self.uses(|input| input.files.module() == Some(self.path))?;
        Some(match self.snapshot().node(self.path) {
            Some(_) => format!("it is a module, called at {sites}. {cure}"),
            None => format!("it does not exist, though it is called at {sites}. {cure}"),
        })
    }

    fn as_parent_configuration(&self) -> Option<String> {
        self.snapshot().node(self.path)?;
        let Uses { sites, cure } = self.uses(|input| {
            let FileSet::File(file) = &input.files else {
                return false;
            };
            matches!(input.via, Via::Include | Via::Read | Via::Symlink)
                && file.dir() == *self.path
                && file.name().contains(".hcl")
        })?;
        Some(format!(
            "it holds a parent configuration, used at {sites}. {cure}"
        ))
    }

    fn as_anything_else(&self) -> String {
        match self.snapshot().node(self.path) {
            Some(node) if node.is_dir() => self.as_directory(),
            Some(_) => self.as_file(),
            None => self.as_mistake(),
        }
    }

    fn as_directory(&self) -> String {
        if self.impact.head.layout.dirs.contains(self.path) {
            return format!(
                "it is taken for a module, though no root calls it by a local path. \
                 If it is a root, name it under `roots` in {CONFIG_FILE}"
            );
        }
        let beneath: Vec<&RepoPath> = self
            .root_paths()
            .filter(|root| self.path.contains(root))
            .collect();
        if beneath.is_empty() {
            return format!("it holds no configuration. {}", self.ask_about_root_above());
        }
        let cure = self.ask_about(beneath);
        format!("it holds no configuration, but there are roots beneath it. {cure}")
    }

    fn as_file(&self) -> String {
        let file = FileSet::File(self.path.clone());
        let module = names::nearest_module(self.snapshot(), self.path).map(FileSet::Module);
        let uses = self.uses(|input| input.files == file || Some(&input.files) == module.as_ref());
        let cure = match uses {
            Some(uses) => uses.cure,
            None => self.ask_about_root_above(),
        };
        format!("it is a file. {cure}")
    }

    /// The path may be one from the top typed further down, the end of a root's path, or misspelled.
    fn as_mistake(&self) -> String {
        let typed = self.path.relative_to(self.here);
        let ending = format!("/{typed}");
        let mut meant: Vec<String> = self
            .root_paths()
            .filter(|root| root.as_str() == typed || root.as_str().ends_with(&ending))
            .map(|root| root.relative_to(self.here))
            .collect();
        if meant.is_empty() {
            let roots = self.root_paths().map(|root| root.relative_to(self.here));
            meant.extend(suggest::nearest(&typed, roots));
        }
        if meant.is_empty() {
            return format!("git has no such directory. {HOW_TO_LIST}");
        }
        format!(
            "git has no such directory. Did you mean {}?",
            some_of(meant)
        )
    }

    /// `None` when no root has an input for which `is_use` holds.
    fn uses(&self, is_use: impl Fn(&Input) -> bool) -> Option<Uses> {
        let mut sites = BTreeSet::new();
        let mut roots = BTreeSet::new();
        for deployment in self.deployments() {
            for input in deployment.inputs.listed() {
                if let Some(site) = &input.site
                    && is_use(input)
                {
                    sites.insert(site);
                    roots.insert(&deployment.path);
                }
            }
        }
        if roots.is_empty() {
            return None;
        }
        let sites = sites
            .into_iter()
            .map(|site| format!("{}:{}", site.file.relative_to(self.here), site.line));
        Some(Uses {
            sites: some_of(sites),
            cure: self.ask_about(roots),
        })
    }

    fn ask_about<'r>(&self, roots: impl IntoIterator<Item = &'r RepoPath>) -> String {
        let roots = roots.into_iter().map(|root| root.relative_to(self.here));
        format!("Ask about {}", some_of(roots))
    }

    fn ask_about_root_above(&self) -> String {
        match self
            .path
            .ancestors()
            .find(|dir| self.impact.find(dir).is_some())
        {
            Some(root) => self.ask_about([&root]),
            None => HOW_TO_LIST.to_owned(),
        }
    }

    fn deployments(&self) -> impl Iterator<Item = &Deployment> {
        self.impact.roots().map(|id| self.impact.deployment(id))
    }

    fn root_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.deployments().map(|deployment| &deployment.path)
    }

    fn snapshot(&self) -> &Snapshot {
        &self.impact.head.store.snapshot
    }
}
