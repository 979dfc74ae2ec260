//! A directory that may be a root, evaluated as one.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::record::{Record, Usage};
use super::store::Store;
use super::terraform::{self, VariableFile};
use super::view::View;
use super::{names, stacks, terragrunt};
use crate::eval::Budget;
use crate::eval::syntax::Document;
use crate::graph::{Archive, Root, RootKind, Rules, Workspace};
use crate::repo::{RepoPath, Site, Unreadable};

/// Folders whose contents are for others to call, whatever provider blocks they hold.
const LIBRARIES: [&str; 4] = ["modules", "examples", "fixtures", "testdata"];

/// A reason for a directory to be a root, which what others do with it may overrule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Claim {
    Unit,
    UnitStack,
    Stack,
    Backend {
        is_empty: bool,
    },
    /// A provider block or an automatic variable file.
    Provider,
    /// The configuration file names it and nothing else speaks for it.
    Named,
}

impl Claim {
    /// The directory's claims, strongest first. Later ones are worked out only when asked for.
    pub(super) fn all(store: &Store, dir: &RepoPath, rules: &Rules) -> impl Iterator<Item = Self> {
        let entries = store
            .snapshot
            .dir(dir)
            .map(|dir| dir.entries())
            .unwrap_or_default();
        let has = move |is_it: fn(&str) -> bool| {
            entries
                .iter()
                .any(|entry| is_it(&entry.name) && !entry.node.is_dir())
        };
        (0..6).filter_map(move |rank| match rank {
            0 => has(|name| names::UNIT_FILES.contains(&name)).then_some(Self::Unit),
            1 => has(|name| name == names::UNIT_STACK_FILE).then_some(Self::UnitStack),
            2 => has(names::is_stack_file).then_some(Self::Stack),
            3 => store
                .module(dir)
                .backends()
                .first()
                .map(|(_, block)| Self::Backend {
                    is_empty: block.body == Default::default(),
                }),
            4 if has(names::is_module_file)
                && !dir.components().any(|name| LIBRARIES.contains(&name)) =>
            {
                let module = store.module(dir);
                // A file too large to read may hold anything.
                let is_unread = module
                    .unreadable
                    .iter()
                    .any(|(_, cause)| *cause != Unreadable::Absent);
                (module.has_block("provider")
                    || module.automatic_variables().next().is_some()
                    || is_unread)
                    .then_some(Self::Provider)
            }
            5 => {
                (rules.roots.names_dir(dir) && has(names::is_configuration)).then_some(Self::Named)
            }
            _ => None,
        })
    }

    pub(super) fn kind(self) -> RootKind {
        match self {
            Self::Unit => RootKind::Terragrunt,
            Self::UnitStack => RootKind::TerragruntStack,
            Self::Stack => RootKind::Stack,
            Self::Backend { .. } | Self::Provider | Self::Named => RootKind::Terraform,
        }
    }
}

pub(crate) struct Candidate {
    pub(crate) root: Arc<Root>,
    pub(super) claim: Claim,
    pub(super) usage: Usage,
}

impl Candidate {
    /// Evaluates `dir` by its strongest claim, if it has any.
    pub(crate) fn find(store: &Store, dir: &RepoPath, rules: &Rules) -> Option<Self> {
        Claim::all(store, dir, rules)
            .next()
            .map(|claim| Self::evaluate(store, dir, claim, &[]))
    }

    /// Evaluates `dir` as a plain root, whether or not anything says that it is one.
    pub(crate) fn of_directory(store: &Store, dir: &RepoPath) -> Self {
        Self::evaluate(store, dir, Claim::Named, &[])
    }

    /// Evaluates it again, with the values in the `loose` variable files as further alternatives.
    pub(crate) fn with_loose_files(&self, store: &Store, loose: &[VariableFile]) -> Self {
        Self::evaluate(store, &self.root.path, self.claim, loose)
    }

    pub(super) fn evaluate(
        store: &Store,
        dir: &RepoPath,
        claim: Claim,
        loose: &[VariableFile],
    ) -> Self {
        let budget = Budget::default();
        let view = View::new(store, &budget);
        match claim.kind() {
            RootKind::Terraform => terraform::load(&view, dir, loose),
            RootKind::Terragrunt => terragrunt::load_unit(&view, dir, loose),
            RootKind::TerragruntStack => terragrunt::load_stack(&view, dir),
            RootKind::Stack => stacks::load(&view, dir),
        }
        view.check_budget(|| {
            let first = store.snapshot.dir(dir).and_then(|dir| {
                dir.entries()
                    .iter()
                    .find(|entry| names::is_configuration(&entry.name))
            });
            Site {
                file: first.map_or(dir.clone(), |entry| dir.child(&entry.name)),
                line: 1,
            }
        });
        let Record {
            mut inputs,
            mut needs,
            states,
            backend,
            units,
            mut warnings,
            cut_short,
            usage,
        } = view.finish();
        // An expression is evaluated again for each instance, and looks again each time.
        let mut seen = FxHashSet::with_capacity_and_hasher(inputs.looks.len(), Default::default());
        let is_first: Vec<bool> = inputs.looks.iter().map(|look| seen.insert(look)).collect();
        let mut is_first = is_first.into_iter();
        inputs.looks.retain(|_| is_first.next().unwrap_or(true));
        inputs.looks.shrink_to_fit();
        needs.dedup();
        warnings.sort_unstable();
        warnings.dedup();
        let has_tofu_files = usage
            .top_modules
            .iter()
            .chain(&usage.called_modules)
            .any(|module| module.files.iter().any(|file| file.is_tofu()));
        let root = Root {
            path: dir.clone(),
            kind: claim.kind(),
            inputs,
            needs,
            states,
            backend,
            has_tofu_files,
            units,
            warnings,
            cut_short,
        };
        Self {
            root: Arc::new(root),
            claim,
            usage,
        }
    }

    /// The archives that it packs from files. One that several module instances share may come more than once.
    pub(crate) fn archives(&self) -> &[Archive] {
        &self.usage.archives
    }

    /// Empty unless the store [finds workspaces](Store::finds_workspaces).
    pub(crate) fn workspaces(&self) -> &[Workspace] {
        &self.usage.workspaces
    }

    /// Every HCL file that it loads.
    pub(crate) fn documents(&self) -> impl Iterator<Item = (&RepoPath, &Document)> {
        let files = self
            .usage
            .top_modules
            .iter()
            .chain(&self.usage.called_modules)
            .flat_map(|module| &module.files);
        let written = files
            .filter(|file| file.generated_at.is_none())
            .map(|file| (&file.path, &*file.document));
        written.chain(
            self.usage
                .documents
                .iter()
                .map(|(path, document)| (path, &**document)),
        )
    }

    /// The variables that a pipeline's `-var-file` can set, with where each is declared.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, Site)> {
        let takes_files = matches!(self.root.kind, RootKind::Terraform | RootKind::Terragrunt);
        let parts = self
            .usage
            .top_modules
            .iter()
            .filter(move |_| takes_files)
            .flat_map(|module| module.parts());
        parts
            .filter(|part| part.item.kind() == "variable")
            .map(|part| (part.item.label(), part.start()))
    }

    /// Whether its backend has settings that are worked out, as OpenTofu allows.
    pub(crate) fn has_computed_backend(&self) -> bool {
        let mut backends = self
            .usage
            .top_modules
            .iter()
            .flat_map(|module| module.backends());
        backends.any(|(part, _)| {
            ["var", "local.", "("]
                .iter()
                .any(|mark| part.item.text().contains(mark))
        })
    }

    /// Whether the value of a variable has gone into a path.
    pub(crate) fn has_used(&self, variable: &str) -> bool {
        self.usage
            .variables_used
            .iter()
            .any(|name| &**name == variable)
    }
}
