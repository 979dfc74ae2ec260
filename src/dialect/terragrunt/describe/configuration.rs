//! The terms of a configuration's locals and blocks.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::merge;
use super::names::FileNames;
use crate::dialect::terragrunt::config::{Config, ConfigFile, Merge, Part};
use crate::dialect::terragrunt::extras::nested_blocks;
use crate::eval::Value;
use crate::eval::syntax::{Body, Expr, Name};
use crate::load::residual::{Describer, Evaluation, Kind, Program, Role, Term};
use crate::repo::{RepoPath, Site};

/// What `read_terragrunt_config` gives for each file. `None` while that is being worked out.
pub(super) type ReadFiles = RefCell<FxHashMap<RepoPath, Option<Term>>>;

pub(super) struct Configuration<'a> {
    pub(super) describer: &'a Describer<'a>,
    pub(super) config: &'a Config<'a>,
    pub(super) read_files: &'a ReadFiles,
    /// By their names in the description. `None` while one is being worked out.
    known: RefCell<FxHashMap<Name, Option<Term>>>,
}

/// A `generate` block that is in force.
pub(super) struct GenerateBlock {
    pub(super) term: Term,
    /// The name in the description of the section that holds it.
    pub(super) name: Name,
    pub(super) site: Site,
}

/// The description has the names of all files together, so each starts with its file.
fn name_in(file: &ConfigFile, name: &str) -> Name {
    format!("{}:{name}", file.real).into()
}

impl<'a> Configuration<'a> {
    pub(super) fn new(
        describer: &'a Describer<'a>,
        config: &'a Config<'a>,
        read_files: &'a ReadFiles,
    ) -> Self {
        Self {
            describer,
            config,
            read_files,
            known: RefCell::default(),
        }
    }

    /// Terragrunt evaluates all of every file, so a mistake counts even where nothing uses the value.
    pub(super) fn evaluate_all(&self) {
        if !self.is_plain() {
            self.describer.give_up();
            return;
        }
        for file in &self.config.files {
            for kind in kinds_in([file]) {
                self.section(file, kind);
                // Terragrunt refuses a name that it does not know, and which those are depends on its release.
                if !matches!(kind, "locals" | "inputs" | "feature" | "generate") {
                    self.describer.mistake("may be unknown to Terragrunt", kind);
                }
            }
        }
    }

    /// Whether every file parses, none is a stack's `autoinclude`, and each `include` block has certainly found one.
    pub(super) fn is_plain(&self) -> bool {
        let files = &self.config.files;
        let blocks = files.iter().flat_map(|file| file.parts_of("include"));
        let included = files.iter().filter(|file| file.include.is_some());
        blocks.count() == included.count()
            && files
                .iter()
                .all(|file| file.is_certain() && file.parses() && !file.is_injected)
    }

    /// Every section that Terragrunt acts on itself, apart from `inputs` and `generate`.
    pub(super) fn describe_settings(&self) {
        let describer = self.describer;
        for kind in kinds_in(self.config.merged_files()) {
            let role = match kind {
                "locals" | "inputs" | "generate" | "feature" => continue,
                "dependency" | "dependencies" | "include" => Role::Check,
                // A unit that has never run has no outputs yet.
                "exclude" | "skip" => Role::Anything,
                _ => Role::Setting,
            };
            let parts = || {
                self.config
                    .merged_files()
                    .flat_map(|file| file.parts_of(kind))
            };
            let site = parts().next().map(|part| part.site(0));
            describer.define(kind, role, site, || self.layers(kind));
        }
        self.describe_unseen_preparation();
    }

    /// A hook may write any file, and an option that is not known may set any variable.
    fn describe_unseen_preparation(&self) {
        let describer = self.describer;
        for (part, block) in self.config.merged_files().flat_map(nested_blocks) {
            let name = format!("terraform.{}.{}", block.kind, block.label());
            describer.define(&name, Role::Anything, Some(part.site(block.line)), || {
                let mut unseen = BTreeMap::new();
                for attribute in &block.body.attributes {
                    let term = self.term(part, &attribute.value);
                    if &*block.kind != "extra_arguments" || describer.terms.value(term).is_none() {
                        unseen.insert(attribute.name.clone(), term);
                    }
                }
                describer.terms.mapping(unseen)
            });
        }
    }

    /// What each file says under `kind`, with how it is merged, the one that wins first.
    fn layers(&self, kind: &str) -> Term {
        let terms = self.describer.terms;
        let layers = self.files_with(kind).map(|file| match file.merge() {
            Merge::Deep => terms.tagged("merged deeply", vec![self.section(file, kind)]),
            _ => self.section(file, kind),
        });
        terms.sequence(layers.collect())
    }

    fn files_with<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s ConfigFile> {
        let files = self.config.merged_files();
        files.filter(move |file| file.parts_of(kind).next().is_some())
    }

    /// The inputs of all the files together.
    pub(super) fn inputs(&self) -> Term {
        let describer = self.describer;
        let name = Name::from(format!("{}:inputs of all files", self.config.dir));
        self.remembered(name, None, || {
            let mut winning = None;
            for file in self.files_with("inputs") {
                let own = self.section(file, "inputs");
                if !matches!(
                    describer.terms.kind(own),
                    Kind::Mapping | Kind::Null | Kind::Unknown
                ) {
                    describer.failure("no map", vec![own]);
                }
                winning = Some(match (winning, file.merge()) {
                    (None, _) => own,
                    (Some(over), Merge::Deep) => merge::deeply(describer, own, over),
                    (Some(over), _) => describer.call(&"merge".into(), vec![own, over]),
                });
            }
            winning.unwrap_or_else(|| describer.terms.mapping(BTreeMap::new()))
        })
    }

    /// The inputs that the unit's own file sets, apart from those of its includes.
    pub(super) fn own_inputs(&self) -> Term {
        match self.config.files.first() {
            Some(own) => self.section(own, "inputs"),
            None => self.describer.give_up(),
        }
    }

    /// `run_dir` is where Terraform runs. Some hooks start there, and the others in the unit.
    pub(super) fn has_hook_that_reads_inputs(&self, run_dir: &RepoPath) -> bool {
        let mut blocks = self.config.merged_files().flat_map(nested_blocks);
        blocks.any(|(part, block)| {
            let argument = |name| Some(self.term(part, &block.body.attribute(name)?.value));
            argument("execute").is_some_and(|command| {
                let program = Program {
                    describer: self.describer,
                    view: self.config.view,
                    dirs: &[&self.config.dir, run_dir],
                    command,
                    working_dir: argument("working_dir"),
                };
                program.may_read_inputs()
            })
        })
    }

    /// By their labels. A block replaces one with the same label in an include.
    pub(super) fn generate_blocks(&self) -> BTreeMap<Name, GenerateBlock> {
        let mut blocks = BTreeMap::new();
        for file in self.config.merged_files() {
            let Some(first) = file.parts_of("generate").next() else {
                continue;
            };
            let Some(entries) = self.describer.entries(self.section(file, "generate")) else {
                self.describer.give_up();
                continue;
            };
            for (label, term) in entries {
                let mut parts = file.parts_of("generate");
                let part = parts.find(|part| part.item.label() == &*label);
                blocks.entry(label).or_insert(GenerateBlock {
                    term,
                    name: name_in(file, "generate"),
                    site: part.unwrap_or(first).site(0),
                });
            }
        }
        blocks
    }

    fn remembered(&self, name: Name, site: Option<Site>, work: impl FnOnce() -> Term) -> Term {
        let describer = self.describer;
        match self.known.borrow().get(&name) {
            Some(Some(term)) => {
                describer.note_use(&name);
                return *term;
            }
            Some(None) => return describer.give_up(),
            None => {}
        }
        self.known.borrow_mut().insert(name.clone(), None);
        let term = describer.define(&name, Role::Value, site, work);
        self.known.borrow_mut().insert(name, Some(term));
        term
    }

    fn term(&self, part: Part<'_>, expr: &Expr) -> Term {
        let names = FileNames::new(self, part, expr);
        Evaluation::new(self.describer, &names, &[]).term(expr)
    }

    pub(super) fn local(&self, file: &ConfigFile, name: &str) -> Term {
        let mut written = file
            .parts_of("locals")
            .filter_map(|part| Some((part, part.attribute(name)?)));
        let Some((part, attribute)) = written.next() else {
            return self
                .describer
                .failure("no such local", vec![self.describer.terms.text(name)]);
        };
        let address = name_in(file, &format!("local.{name}"));
        self.remembered(address, Some(part.site(attribute.line)), || {
            self.term(part, &attribute.value)
        })
    }

    /// What one file says under a top-level name; null when it says nothing.
    pub(super) fn section(&self, file: &ConfigFile, kind: &str) -> Term {
        let terms = self.describer.terms;
        let parts: Vec<Part<'_>> = file.parts_of(kind).collect();
        let Some(first) = parts.first() else {
            return terms.null();
        };
        // Each of these has a name and a position of its own, which say more.
        let site = (!matches!(kind, "locals" | "dependency")).then(|| first.site(0));
        self.remembered(name_in(file, kind), site, || {
            let mut labelled = BTreeMap::new();
            for part in &parts {
                if labelled
                    .insert(Name::from(part.item.label()), self.item(*part))
                    .is_some()
                {
                    // Terragrunt refuses a section or a label that is repeated.
                    return self.describer.give_up();
                }
            }
            match labelled.get("") {
                Some(only) if labelled.len() == 1 => *only,
                _ => terms.mapping(labelled),
            }
        })
    }

    fn item(&self, part: Part<'_>) -> Term {
        let terms = self.describer.terms;
        let Some(block) = part.block() else {
            let attribute = part.item.parsed().body.attributes.first();
            return attribute.map_or(terms.null(), |attribute| self.term(part, &attribute.value));
        };
        match &*block.kind {
            "locals" => {
                let names = block.body.attributes.iter().map(|local| &local.name);
                terms.mapping(
                    names
                        .map(|name| (name.clone(), self.local(part.file, name)))
                        .collect(),
                )
            }
            // What the included file says is described, so its path does not matter. `expose` does where it is used.
            "include" => {
                let others = block
                    .body
                    .attributes
                    .iter()
                    .filter(|other| !matches!(&*other.name, "path" | "expose"));
                for name in ["path", "expose"] {
                    if let Some(attribute) = block.body.attribute(name) {
                        self.term(part, &attribute.value);
                    }
                }
                terms.mapping(
                    others
                        .map(|other| (other.name.clone(), self.term(part, &other.value)))
                        .collect(),
                )
            }
            "dependency" => self.dependency_block(part),
            "feature" if block.body.attribute("default").is_none() => {
                self.describer.mistake("no default", block.label())
            }
            _ => self.body(part, &block.body),
        }
    }

    /// A block's arguments as a map, with its nested blocks in order under their type.
    fn body(&self, part: Part<'_>, body: &Body) -> Term {
        let terms = self.describer.terms;
        let mut entries = BTreeMap::new();
        for block in &body.blocks {
            let labels = block.labels.iter().map(|label| terms.text(label));
            let earlier = entries.remove(&block.kind);
            let operands = labels.chain([self.body(part, &block.body)]).chain(earlier);
            entries.insert(
                block.kind.clone(),
                terms.tagged("blocks", operands.collect()),
            );
        }
        for attribute in &body.attributes {
            let earlier = entries.insert(attribute.name.clone(), self.term(part, &attribute.value));
            if earlier.is_some() {
                return self.describer.give_up();
            }
        }
        terms.mapping(entries)
    }

    fn dependency_block(&self, part: Part<'_>) -> Term {
        let address = name_in(part.file, &format!("dependency.{}", part.item.label()));
        self.remembered(address, Some(part.site(0)), || match part.block() {
            Some(block) => self.body(part, &block.body),
            None => self.describer.give_up(),
        })
    }

    /// `dependency.LABEL`, as the blocks of that label in `files` make it.
    pub(super) fn dependency<'f>(
        &self,
        files: impl Iterator<Item = &'f ConfigFile>,
        label: &str,
    ) -> Term {
        let describer = self.describer;
        let parts = files.flat_map(|file| file.parts_of("dependency"));
        let parts: Vec<Part<'_>> = parts.filter(|part| part.item.label() == label).collect();
        let blocks = parts.iter().map(|part| self.dependency_block(*part));
        let block = describer.terms.tagged("dependency", blocks.collect());
        let mut term = None;
        for part in parts {
            if let Some(path) = part.attribute("config_path") {
                term = Some(describer.upstream(block, part.site(path.line)));
            }
        }
        term.unwrap_or_else(|| describer.give_up())
    }

    /// Every dependency of `files`, by its label.
    pub(super) fn dependencies(&self, files: &[&ConfigFile]) -> Term {
        let parts = files.iter().flat_map(|file| file.parts_of("dependency"));
        let each = parts.map(|part| {
            let label = part.item.label();
            (label.into(), self.dependency(files.iter().copied(), label))
        });
        self.describer.terms.mapping(each.collect())
    }

    /// Notes a mistake unless the `include` block with this label has `expose = true`.
    pub(super) fn require_exposed(&self, label: &str) {
        let files = self.config.files.iter();
        let mut blocks = files.flat_map(|file| file.parts_of("include"));
        let flag = blocks
            .find(|part| part.item.label() == label)
            .and_then(|part| Some(self.term(part, &part.attribute("expose")?.value)));
        match flag.map(|flag| (flag, self.describer.terms.value(flag))) {
            Some((_, Some(Value::Bool(true)))) => {}
            Some((flag, None)) => drop(self.describer.hazard(flag)),
            _ => drop(self.describer.mistake("not exposed", label)),
        }
    }

    /// What others see of one file under `kind`.
    pub(super) fn exposed_section(&self, file: &ConfigFile, kind: &str) -> Term {
        match kind {
            "dependency" => self.dependencies(&[file]),
            _ => self.section(file, kind),
        }
    }

    /// All that one file says.
    pub(super) fn whole(&self, file: &ConfigFile) -> Term {
        let sections = kinds_in([file]).into_iter();
        let sections = sections.map(|kind| (kind.into(), self.exposed_section(file, kind)));
        self.describer.terms.mapping(sections.collect())
    }

    /// The configuration merged with its includes, as `read_terragrunt_config` gives it.
    pub(super) fn as_value(&self) -> Term {
        let terms = self.describer.terms;
        let files: Vec<&ConfigFile> = self.config.merged_files().collect();
        let Some(own) = files.first() else {
            return self.describer.give_up();
        };
        let merged = |kind: &str| match (kind, &self.files_with(kind).collect::<Vec<_>>()[..]) {
            ("locals", _) => self.section(own, kind),
            ("inputs", _) => self.inputs(),
            ("dependency", _) => self.dependencies(&files),
            (_, [only]) => self.section(only, kind),
            _ => terms.tagged("merged", vec![self.layers(kind)]),
        };
        // Terragrunt may give these keys even for a file that lacks them.
        let absent = ["locals", "inputs", "dependency", "generate"]
            .map(|kind| (kind.into(), terms.tagged("absent", Vec::new())));
        let kinds = kinds_in(files.iter().copied()).into_iter();
        let present = kinds.map(|kind| (kind.into(), merged(kind)));
        terms.mapping(absent.into_iter().chain(present).collect())
    }
}

fn kinds_in<'f>(files: impl IntoIterator<Item = &'f ConfigFile>) -> BTreeSet<&'f str> {
    let parts = files.into_iter().flat_map(ConfigFile::parts);
    parts.map(|part| part.item.kind()).collect()
}
