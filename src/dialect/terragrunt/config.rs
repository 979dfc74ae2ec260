//! A Terragrunt file with those that it includes.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::schema::syntax_of;
use super::scope::ExpressionScope;
use crate::eval::syntax::{Attribute, Block, Body, Document, Expr, Item, Name};
use crate::eval::{Value, evaluate, evaluate_strictly};
use crate::graph::{Aspect, ScopeId, Via};
use crate::intern;
use crate::limits;
use crate::load::Use;
use crate::load::location::Location;
use crate::load::module::Module;
use crate::load::paths::Reader;
use crate::load::view::{File, Origin, View};
use crate::names::UNIT_FILES;
use crate::repo::{RepoPath, Site};
use crate::warning::{Code, Warning};

/// Where a unit or stack runs, and what a stack gives it.
#[derive(Clone, Copy)]
pub(super) struct Placement<'a> {
    /// For one that a stack generates, this exists only as a mount.
    pub(super) dir: &'a RepoPath,
    /// The directory that holds its files: its template, when a stack generates it.
    pub(super) own: &'a Arc<Module>,
    pub(super) scope: ScopeId,
    /// What the stack passes as `values`; null when it passes none.
    pub(super) values: &'a Value,
    pub(super) autoinclude: Option<Autoinclude<'a>>,
}

/// An `autoinclude` block, in the `unit` or `stack` block `part` of the stack `config`.
#[derive(Clone, Copy)]
pub(super) struct Autoinclude<'a> {
    pub(super) config: &'a Config<'a>,
    pub(super) part: Part<'a>,
    pub(super) body: &'a Body,
}

/// The unit on whose behalf files are read.
pub(super) struct Original {
    pub(super) dir: RepoPath,
    /// Something has depended on which unit this is, so its result cannot serve another.
    pub(super) has_mattered: Cell<bool>,
}

pub(super) struct Config<'a> {
    pub(super) view: &'a View<'a>,
    /// What `get_terragrunt_dir` gives, in included files too.
    pub(super) dir: RepoPath,
    pub(super) original: &'a Original,
    pub(super) values: &'a Value,
    /// The stack, and its file, in which this configuration's autoinclude is written.
    stack: Option<(&'a Config<'a>, &'a ConfigFile)>,
    /// Any autoinclude, the file itself, then its includes in the order in which they give way to it.
    pub(super) files: Vec<ConfigFile>,
    /// The dependencies of the configurations that this one reads and takes only locals from.
    pub(super) passed_over: RefCell<Vec<WrittenDependency>>,
}

/// A path in a `dependency` or `dependencies` block.
#[derive(Clone)]
pub(super) struct WrittenDependency {
    pub(super) site: Site,
    /// `None` when the path cannot be evaluated, as when `find_in_parent_folders` finds nothing.
    pub(super) location: Option<Location>,
    /// It is not certainly enabled.
    pub(super) is_optional: bool,
}

pub(super) struct ConfigFile {
    /// Where `file()` starts.
    pub(super) dir: RepoPath,
    pub(super) real: RepoPath,
    document: Arc<Document>,
    pub(super) scope: ScopeId,
    pub(super) include: Option<Include>,
    /// It is the body of a stack's `autoinclude` block.
    pub(super) is_injected: bool,
    remembered: RefCell<FxHashMap<Key, Value>>,
}

/// A value of one file that is worked out once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Local(Name),
    /// All that the file says under a top-level name.
    Section(Name),
    FeatureDefault(Name),
    /// Where the block with this type and label is generated.
    GeneratedDir(Name, Name),
    MergedInputs,
    Values,
}

pub(super) struct Include {
    pub(super) label: Name,
    pub(super) merge: Merge,
    /// Otherwise the path has alternatives, and this file hides nothing in the others.
    is_certain: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Merge {
    Shallow,
    Deep,
    Not,
}

/// A top-level item of one of the files.
#[derive(Clone, Copy)]
pub(super) struct Part<'c> {
    pub(super) file: &'c ConfigFile,
    pub(super) item: Item<'c>,
}

impl<'a> Placement<'a> {
    pub(super) fn committed(own: &'a Arc<Module>) -> Self {
        Self {
            dir: &own.dir,
            own,
            scope: ScopeId::ROOT,
            values: &Value::Null,
            autoinclude: None,
        }
    }

    /// The file `name` beside the configuration.
    pub(super) fn own_file(&self, view: &View<'_>, name: &str) -> Option<File> {
        view.open(
            &Origin::own_in(self.scope, self.dir),
            &self.dir.child(name),
            Aspect::Syntax,
        )
    }
}

impl Original {
    pub(super) fn new(dir: &RepoPath) -> Self {
        Self {
            dir: dir.clone(),
            has_mattered: Cell::new(false),
        }
    }
}

impl ConfigFile {
    pub(super) fn load(view: &View<'_>, file: &File, scope: ScopeId) -> Option<Self> {
        let code = view.load_code(file, syntax_of(file.path.name()))?;
        Some(Self {
            dir: file.path.dir(),
            real: file.real.clone(),
            document: code.document.clone(),
            scope,
            include: None,
            is_injected: false,
            remembered: RefCell::default(),
        })
    }

    /// No other unit loads a unit's own file, and keeping the trees of thousands would take a fifth of the memory.
    fn with_scratch_trees(self) -> Self {
        Self {
            document: Arc::new(self.document.scratch_copy()),
            ..self
        }
    }

    fn injected(autoinclude: Autoinclude<'_>) -> Self {
        let Part { file, item } = autoinclude.part;
        Self {
            dir: file.dir.clone(),
            real: file.real.clone(),
            document: Arc::new(item.nested_document(autoinclude.body)),
            scope: file.scope,
            include: None,
            is_injected: true,
            remembered: RefCell::default(),
        }
    }

    pub(super) fn parts(&self) -> impl DoubleEndedIterator<Item = Part<'_>> {
        self.document.items().map(|item| Part { file: self, item })
    }

    pub(super) fn parts_of<'c>(
        &'c self,
        kind: &'c str,
    ) -> impl DoubleEndedIterator<Item = Part<'c>> {
        self.parts().filter(move |part| part.item.is_of_kind(kind))
    }

    /// Whether it is in native syntax and all of it parses, so that its items are exactly as they are written.
    pub(super) fn is_plain_text(&self) -> bool {
        let mut items = self.document.items();
        self.is_injected || (self.document.fault().is_none() && items.all(Item::is_plain_text))
    }

    pub(super) fn merge(&self) -> Merge {
        self.include
            .as_ref()
            .map_or(Merge::Shallow, |include| include.merge)
    }

    pub(super) fn parses(&self) -> bool {
        self.document.fault().is_none()
    }

    /// Whether it is certainly a part of the configuration.
    pub(super) fn is_certain(&self) -> bool {
        self.include
            .as_ref()
            .is_none_or(|include| include.is_certain)
    }

    /// Terragrunt refuses a value that refers to itself, so that is simply unknown.
    pub(super) fn remembered(&self, key: Key, work_out: impl FnOnce() -> Value) -> Value {
        if let Some(value) = self.remembered.borrow().get(&key) {
            return value.clone();
        }
        self.remembered
            .borrow_mut()
            .insert(key.clone(), Value::Unknown);
        let value = work_out();
        self.remembered.borrow_mut().insert(key, value.clone());
        value
    }
}

impl<'c> Part<'c> {
    /// The position of `line`, which counts from the start of the item.
    pub(super) fn site(self, line: u32) -> Site {
        Site {
            file: self.file.real.clone(),
            line: self.item.line() + line,
        }
    }

    pub(super) fn origin(self, via: Via, line: u32) -> Origin {
        Origin::new(self.file.scope, via, self.site(line))
    }

    pub(super) fn block(self) -> Option<&'c Block> {
        self.item.parsed().block()
    }

    pub(super) fn attribute(self, name: &str) -> Option<&'c Attribute> {
        self.block()?.body.attribute(name)
    }

    /// What is missing from an item that did not parse may be there all the same.
    pub(super) fn lost_if_broken(self) -> Option<Value> {
        let fault = self.item.parsed().fault.as_ref()?;
        Some(Value::lost(fault.cause(), Some(self.site(fault.line))))
    }
}

impl<'a> Config<'a> {
    /// The configuration in `own`, under its autoinclude. Of a remote template, the autoinclude is all that we have.
    ///
    /// Terragrunt writes a stack's `autoinclude` block to the file `autoinclude_name`, so a committed one counts too.
    pub(super) fn placed(
        view: &'a View<'a>,
        placement: &Placement<'a>,
        original: &'a Original,
        own: Option<&File>,
        autoinclude_name: &str,
    ) -> Self {
        let mut config = Self::empty(view, placement.dir, original, placement.values);
        let own = own.and_then(|file| ConfigFile::load(view, file, placement.scope));
        config.add_with_includes(own.map(ConfigFile::with_scratch_trees));
        let winner = match placement.autoinclude {
            Some(autoinclude) => {
                config.stack = Some((autoinclude.config, autoinclude.part.file));
                Some(ConfigFile::injected(autoinclude))
            }
            None => placement
                .own_file(view, autoinclude_name)
                .and_then(|file| ConfigFile::load(view, &file, placement.scope)),
        };
        config.files.splice(..0, winner);
        config
    }

    /// A configuration that another reads as a value.
    pub(super) fn read(view: &'a View<'a>, file: &File, original: &'a Original) -> Self {
        let mut config = Self::empty(view, &file.path.dir(), original, &Value::Null);
        config.add_with_includes(ConfigFile::load(view, file, ScopeId::ROOT));
        config
    }

    fn empty(
        view: &'a View<'a>,
        dir: &RepoPath,
        original: &'a Original,
        values: &'a Value,
    ) -> Self {
        Self {
            view,
            dir: dir.clone(),
            original,
            values,
            stack: None,
            files: Vec::new(),
            passed_over: RefCell::default(),
        }
    }

    fn add_with_includes(&mut self, file: Option<ConfigFile>) {
        self.files.extend(file);
        // Terragrunt refuses an include inside an include. Following one anyway costs nothing and misses nothing.
        let mut next = 0;
        while let Some(file) = self.files.get(next) {
            let included: Vec<ConfigFile> = file
                .parts_of("include")
                .rev()
                .flat_map(|part| self.include(part))
                .collect();
            self.files.extend(included);
            next += 1;
            if self.files.len() > limits::NESTING {
                self.view.budget.exceed("included files");
                return;
            }
        }
    }

    fn include(&self, part: Part<'_>) -> Vec<ConfigFile> {
        let view = self.view;
        let origin = part.origin(
            Via::Include,
            part.attribute("path").map_or(0, |path| path.line),
        );
        let scope = view.scope_for(&origin, &self.dir);
        let locations = Location::all(&self.dir, &self.argument(part, "path"));
        let strategy = self.argument(part, "merge_strategy");
        let merge = match strategy.as_exact() {
            Some("no_merge") => Merge::Not,
            Some("deep" | "deep_map_only") => Merge::Deep,
            _ => Merge::Shallow,
        };
        let mut included = Vec::new();
        let mut may_work = locations.is_empty();
        for location in &locations {
            let files = view.find(&origin, location, Aspect::Syntax, Some(scope));
            may_work |= match location {
                Location::Exact(path) => !files.is_empty() || view.may_appear(path),
                Location::Lost(_) => true,
                _ => !files.is_empty(),
            };
            for file in files
                .iter()
                .filter(|file| self.files.iter().all(|earlier| earlier.real != file.real))
            {
                // A guess must not keep a real unit from being one.
                if UNIT_FILES.contains(&file.real.name()) && matches!(location, Location::Exact(_))
                {
                    let dirs = [file.real.dir(), file.path.dir()];
                    view.record()
                        .usage
                        .uses
                        .extend(dirs.map(|dir| (dir, Use::Included)));
                }
                let include = Include {
                    label: part.item.label().into(),
                    merge,
                    is_certain: matches!(locations[..], [Location::Exact(_)])
                        && strategy.is_known(),
                };
                included.extend(ConfigFile::load(view, file, scope).map(|file| ConfigFile {
                    include: Some(include),
                    ..file
                }));
            }
        }
        if !may_work {
            let warning = Warning::new(Code::Dangling, "this include finds no file");
            view.warn(
                warning
                    .with_cure("Correct its path or restore the file")
                    .at(&origin.site),
            );
        }
        included
    }

    /// The files whose settings apply, the one that wins first.
    pub(super) fn merged_files(&self) -> impl DoubleEndedIterator<Item = &ConfigFile> {
        self.files.iter().filter(|file| file.merge() != Merge::Not)
    }

    /// What `find` gives for the first file that has it. A file that is only perhaps included hides no other.
    pub(super) fn in_force<'c, T>(&'c self, find: impl Fn(&'c ConfigFile) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        for file in self.merged_files() {
            let Some(setting) = find(file) else { continue };
            found.push(setting);
            if file.is_certain() {
                break;
            }
        }
        found
    }

    pub(super) fn reader<'c>(&'c self, part: Part<'c>) -> Reader<'c> {
        Reader {
            view: self.view,
            scope: part.file.scope,
            start: part.site(0),
            is_generated: false,
            dir: &part.file.dir,
        }
    }

    pub(super) fn scope_of<'c>(&'c self, part: Part<'c>, expr: &'c Expr) -> ExpressionScope<'c> {
        let (config, file) = self.written_in(part.file);
        ExpressionScope {
            config,
            file,
            reader: self.reader(part),
            expr,
        }
    }

    /// Where the names and functions in `file` get their meaning. An autoinclude is evaluated in its stack.
    fn written_in<'c>(&'c self, file: &'c ConfigFile) -> (&'c Config<'c>, &'c ConfigFile) {
        match self.stack {
            Some((stack, written)) if file.is_injected => stack.written_in(written),
            _ => (self, file),
        }
    }

    pub(super) fn evaluate(&self, part: Part<'_>, attribute: &Attribute) -> Value {
        let value = self.evaluate_in(part, &attribute.value);
        self.view.check_budget(|| part.site(attribute.line));
        if value.loss().is_some() {
            return value.located(Some(&part.site(attribute.line)));
        }
        value
    }

    pub(super) fn evaluate_in(&self, part: Part<'_>, expr: &Expr) -> Value {
        evaluate(expr, &self.scope_of(part, expr), &[])
    }

    /// Whether Terragrunt certainly fails to evaluate `attribute`.
    pub(super) fn fails(&self, part: Part<'_>, attribute: &Attribute) -> bool {
        evaluate_strictly(
            &attribute.value,
            &self.scope_of(part, &attribute.value),
            &[],
        ) == Value::Failed
    }

    /// An argument of a top-level block; null when it is not set.
    pub(super) fn argument(&self, part: Part<'_>, name: &str) -> Value {
        match part.attribute(name) {
            Some(attribute) => self.evaluate(part, attribute),
            None => part.lost_if_broken().unwrap_or(Value::Null),
        }
    }

    pub(super) fn local(&self, file: &ConfigFile, name: &str) -> Value {
        file.remembered(Key::Local(intern::shared(name)), || {
            for part in file.parts_of("locals") {
                // The search goes through all of them, which the budget must see.
                self.view.budget.spend(
                    part.block()
                        .map_or(0, |block| block.body.attributes.len() / 32),
                );
                if let Some(attribute) = part.attribute(name) {
                    return self.evaluate(part, attribute);
                }
            }
            file.parts_of("locals")
                .find_map(Part::lost_if_broken)
                .unwrap_or(Value::Unknown)
        })
    }
}
