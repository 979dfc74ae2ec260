//! What a path is when it is no root, and which root the user may be after.

use std::collections::BTreeSet;

use anyhow::{Error, anyhow};

use super::Findings;
use crate::graph::{Look, Root, Target, Via};
use crate::load::{CONFIG_FILE, names};
use crate::repo::RepoPath;
use crate::suggest;
use crate::warning::some_of;

/// Roots are named as they would be typed `here`.
pub(super) fn error(findings: &Findings<'_>, path: &RepoPath, here: &RepoPath) -> Error {
    let place = Place {
        findings,
        path,
        here,
    };
    let what = place
        .generated_unit()
        .or_else(|| place.module())
        .or_else(|| place.parent_configuration())
        .or_else(|| place.other_file_or_directory())
        .unwrap_or_else(|| place.mistake());
    anyhow!("{} is not a root: {what}", path.relative_to(here))
}

struct Place<'a> {
    findings: &'a Findings<'a>,
    path: &'a RepoPath,
    here: &'a RepoPath,
}

impl Place<'_> {
    fn roots(&self) -> impl Iterator<Item = &Root> {
        self.findings.all().map(|id| self.findings.root(id))
    }

    fn ask_about<'r>(&self, roots: impl IntoIterator<Item = &'r RepoPath>) -> String {
        format!(
            "Ask about {}",
            some_of(roots.into_iter().map(|root| root.relative_to(self.here)))
        )
    }

    /// Where the looks that `is_use` picks are written, and the roots that take them.
    fn uses(&self, is_use: impl Fn(&Look) -> bool) -> Option<(String, String)> {
        let looks = self
            .roots()
            .flat_map(|root| root.inputs.looks.iter().map(move |look| (root, look)));
        let uses = looks
            .filter(|(_, look)| is_use(look))
            .filter_map(|(root, look)| Some((look.site.as_ref()?, &root.path)));
        let (sites, roots): (BTreeSet<_>, BTreeSet<_>) = uses.unzip();
        let sites = sites
            .into_iter()
            .map(|site| format!("{}:{}", site.file.relative_to(self.here), site.line));
        (!roots.is_empty()).then(|| (some_of(sites), self.ask_about(roots)))
    }

    fn generated_unit(&self) -> Option<String> {
        let stack = self.roots().find(|root| root.units.contains(self.path))?;
        Some(format!(
            "it is a unit that a Terragrunt stack generates. {}",
            self.ask_about([&stack.path])
        ))
    }

    fn module(&self) -> Option<String> {
        let dir = Target::Module(self.path.clone());
        let template = self.uses(|look| look.target == dir && look.via == Via::Unit);
        template
            .map(|(sites, cure)| {
                format!("it is a Terragrunt stack's template, used at {sites}. {cure}")
            })
            .or_else(|| {
                let (sites, cure) = self.uses(|look| look.target == dir)?;
                let what = if self.is_there() {
                    "it is a module,"
                } else {
                    "it does not exist, though it is"
                };
                Some(format!("{what} called at {sites}. {cure}"))
            })
    }

    fn parent_configuration(&self) -> Option<String> {
        let is_here = |file: &RepoPath| file.dir() == *self.path && file.name().contains(".hcl");
        let (sites, cure) = self.uses(|look| {
            matches!(look.via, Via::Include | Via::Read | Via::Symlink)
                && matches!(&look.target, Target::File(file) if is_here(file))
        })?;
        self.is_there()
            .then(|| format!("it holds a parent configuration, used at {sites}. {cure}"))
    }

    fn is_there(&self) -> bool {
        self.findings.head.store.snapshot.node(self.path).is_some()
    }

    fn other_file_or_directory(&self) -> Option<String> {
        let snapshot = &self.findings.head.store.snapshot;
        let is_dir = snapshot.node(self.path)?.is_dir();
        let around = self
            .path
            .ancestors()
            .find(|dir| self.findings.find(dir).is_some());
        if !is_dir {
            let owner = names::nearest_module(snapshot, self.path).map(Target::Module);
            let file = Target::File(self.path.clone());
            let users =
                self.uses(|look| look.target == file || Some(&look.target) == owner.as_ref());
            let cure = users
                .map(|(_, cure)| cure)
                .or(around.map(|root| self.ask_about([&root])));
            return Some(format!(
                "it is a file. {}",
                cure.unwrap_or(LIST_THEM.to_owned())
            ));
        }
        let beneath: Vec<&RepoPath> = self
            .roots()
            .map(|root| &root.path)
            .filter(|root| self.path.contains(root))
            .collect();
        Some(
            if self.findings.head.store.layout().dirs.contains(self.path) {
                format!(
                    "it is taken for a module, though no root calls it by a local path. \
                 If it is a root, name it under `roots` in {CONFIG_FILE}"
                )
            } else if !beneath.is_empty() {
                format!(
                    "it holds no configuration, but there are roots beneath it. {}",
                    self.ask_about(beneath)
                )
            } else {
                format!(
                    "it holds no configuration. {}",
                    around.map_or(LIST_THEM.to_owned(), |root| self.ask_about([&root]))
                )
            },
        )
    }

    /// The path may be one from the top typed further down, the end of a root's path, or misspelled.
    fn mistake(&self) -> String {
        let typed = self.path.relative_to(self.here);
        let paths = || self.roots().map(|root| &root.path);
        let ending = format!("/{typed}");
        let mut meant: Vec<String> = paths()
            .filter(|root| root.as_str() == typed || root.as_str().ends_with(&ending))
            .map(|root| root.relative_to(self.here))
            .collect();
        if meant.is_empty() {
            meant.extend(suggest::nearest(
                &typed,
                paths().map(|root| root.relative_to(self.here)),
            ));
        }
        match meant.is_empty() {
            true => format!("git has no such directory. {LIST_THEM}"),
            false => format!(
                "git has no such directory. Did you mean {}?",
                some_of(meant)
            ),
        }
    }
}

const LIST_THEM: &str = "`tfaffected --all` lists the roots";
