//! A Terragrunt file with those that it includes, and what names mean in each.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::parents::Parents;
use crate::eval::syntax::{Attribute, Block, Body, Document, Item, Name};
use crate::eval::{Budget, Scope, Value, evaluate};
use crate::graph::{Holder, Sense, Via};
use crate::limits;
use crate::load::locate::{Located, locate_each};
use crate::load::names::UNIT_FILES;
use crate::load::reader::Reader;
use crate::load::record::Use;
use crate::load::view::{Opened, View};
use crate::repo::{RepoPath, Site};
use crate::warning::Code;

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
    pub(super) parents: OnceCell<Option<Parents>>,
    /// The stack, and its file, in which this configuration's autoinclude is written.
    pub(super) stack: Option<(&'a Config<'a>, &'a ConfigFile)>,
    /// Any autoinclude, the file itself, then its includes in the order in which they give way to it.
    pub(super) files: Vec<ConfigFile>,
}

pub(super) struct ConfigFile {
    /// Where `file()` starts.
    pub(super) dir: RepoPath,
    pub(super) real: RepoPath,
    pub(super) document: Arc<Document>,
    pub(super) holder: Holder,
    pub(super) include: Option<Include>,
    /// It is the body of a stack's `autoinclude` block.
    pub(super) is_injected: bool,
    remembered: RefCell<FxHashMap<Name, Value>>,
}

pub(super) struct Include {
    pub(super) label: Name,
    pub(super) merge: Merge,
    /// Otherwise the path has alternatives, and this file hides nothing in the others.
    pub(super) is_certain: bool,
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

impl ConfigFile {
    pub(super) fn new(
        view: &View<'_>,
        file: &Opened,
        holder: Holder,
        include: Option<Include>,
    ) -> Option<Self> {
        let document = view.document(file)?;
        Some(Self {
            dir: file.path.dir(),
            real: file.real.clone(),
            document,
            holder,
            include,
            is_injected: false,
            remembered: RefCell::default(),
        })
    }

    /// `body`, which is nested in `part`, as a file.
    pub(super) fn injected(part: Part<'_>, body: &Body) -> Self {
        Self {
            dir: part.file.dir.clone(),
            real: part.file.real.clone(),
            document: Arc::new(part.item.nested_document(body)),
            holder: part.file.holder,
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
        self.parts().filter(move |part| part.item.kind() == kind)
    }

    /// A value that refers to itself is unknown.
    pub(super) fn remembered(&self, name: &str, work_out: impl FnOnce() -> Value) -> Value {
        if let Some(value) = self.remembered.borrow().get(name) {
            return value.clone();
        }
        let name = Name::from(name);
        self.remembered
            .borrow_mut()
            .insert(name.clone(), Value::Unknown);
        let value = work_out();
        self.remembered.borrow_mut().insert(name, value.clone());
        value
    }
}

impl<'c> Part<'c> {
    pub(super) fn start(self) -> Site {
        Site {
            file: self.file.real.clone(),
            line: self.item.line(),
        }
    }

    pub(super) fn block(self) -> Option<&'c Block> {
        self.item.parsed().block()
    }

    pub(super) fn attribute(self, name: &str) -> Option<&'c Attribute> {
        self.block()?.body.attribute(name)
    }
}

impl<'a> Config<'a> {
    pub(super) fn empty(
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
            parents: OnceCell::new(),
            files: Vec::new(),
        }
    }

    pub(super) fn open(
        view: &'a View<'a>,
        file: &Opened,
        holder: Holder,
        original: &'a Original,
        values: &'a Value,
    ) -> Option<Self> {
        let own = ConfigFile::new(view, file, holder, None)?;
        let mut config = Self::empty(view, &own.dir, original, values);
        config.files.push(own);
        // Terragrunt refuses an include inside an include. Following one anyway costs nothing and misses nothing.
        let mut next = 0;
        while let Some(file) = config.files.get(next) {
            let included: Vec<ConfigFile> = file
                .parts_of("include")
                .rev()
                .flat_map(|part| config.include(part))
                .collect();
            config.files.extend(included);
            next += 1;
        }
        Some(config)
    }

    fn include(&self, part: Part<'_>) -> Vec<ConfigFile> {
        let Some(path) = part.attribute("path") else {
            return Vec::new();
        };
        let (view, origin) = (self.view, self.reader(part).origin(Via::Include, path.line));
        let merge = match self.argument(part, "merge_strategy").as_exact() {
            Some("no_merge") => Merge::Not,
            Some("deep" | "deep_map_only") => Merge::Deep,
            _ => Merge::Shallow,
        };
        let places = locate_each(&self.dir, &self.evaluate(part, path));
        let is_certain = matches!(places[..], [Located::Exact(_)]);
        let (holder, mut included) = (view.new_holder(&origin).unwrap_or(Holder::ROOT), Vec::new());
        let files: Vec<Opened> = places
            .iter()
            .flat_map(|place| view.look(&origin, place, Sense::Parsed, Some(holder)))
            .collect();
        if files.is_empty()
            && !places
                .iter()
                .any(|place| matches!(place, Located::Exact(path) if view.is_hidden(path)))
        {
            view.warn(
                &origin,
                Code::Dangling,
                "this include finds no file. Correct its path or restore the file",
            );
        }
        for file in files
            .iter()
            .filter(|file| self.files.iter().all(|earlier| earlier.real != file.real))
        {
            if self.files.len() + included.len() >= limits::NESTING {
                view.budget.exceed("included files");
                break;
            }
            // A guess must not keep a real unit from being one.
            if UNIT_FILES.contains(&file.real.name())
                && places
                    .iter()
                    .any(|place| *place == Located::Exact(file.path.clone()))
            {
                view.record().usage.uses.extend([
                    (file.real.dir(), Use::Included),
                    (file.path.dir(), Use::Included),
                ]);
            }
            included.extend(ConfigFile::new(
                view,
                file,
                holder,
                Some(Include {
                    label: part.item.label().into(),
                    merge,
                    is_certain,
                }),
            ));
        }
        included
    }

    pub(super) fn reader<'c>(&'c self, part: Part<'c>) -> Reader<'c> {
        let start = part.start();
        self.view.check_item(part.item, &start);
        Reader {
            view: self.view,
            holder: Some(part.file.holder),
            start,
            is_generated: false,
            dir: &part.file.dir,
        }
    }

    pub(super) fn evaluate(&self, part: Part<'_>, attribute: &Attribute) -> Value {
        let (config, file) = self.written_in(part.file);
        let at = At {
            config,
            file,
            reader: self.reader(part),
        };
        let value = evaluate(&attribute.value, &at, &[]);
        self.view.check_budget(|| at.reader.site(attribute.line));
        value
    }

    /// An argument of a top-level block; null when it is not set.
    pub(super) fn argument(&self, part: Part<'_>, name: &str) -> Value {
        part.attribute(name)
            .map_or(Value::Null, |attribute| self.evaluate(part, attribute))
    }

    pub(super) fn local(&self, file: &ConfigFile, name: &str) -> Value {
        file.remembered(name, || {
            // The search goes through all of them, which the budget must see.
            let is_affordable = |part: &Part<'_>| {
                self.view.budget.spend(
                    part.block()
                        .map_or(0, |block| block.body.attributes.len() / 32),
                )
            };
            let written = file
                .parts_of("locals")
                .take_while(is_affordable)
                .find_map(|part| Some((part, part.attribute(name)?)));
            // It may be in a block that was too large to parse.
            file.parts_of("locals")
                .filter(|_| written.is_none())
                .for_each(|part| self.view.check_item(part.item, &part.start()));
            written.map_or(Value::Unknown, |(part, attribute)| {
                self.evaluate(part, attribute)
            })
        })
    }

    /// A flag may be set from outside. Its default is what most runs get, and its paths are worth knowing.
    fn feature(&self, name: &str) -> Value {
        let flags = self
            .files
            .iter()
            .flat_map(|file| file.parts_of("feature"))
            .filter(|part| part.item.label() == name);
        let default = |part: Part<'_>| {
            part.file.remembered(&format!(".feature.{name}"), || {
                self.argument(part, "default")
            })
        };
        Value::one_of([Value::Unknown].into_iter().chain(flags.map(default)))
    }

    /// `include.LABEL.…`, or `include.…` for an include without a label.
    fn exposed(&self, names: &[&str]) -> (Value, usize) {
        let is_labelled = |file: &&ConfigFile, label: &str| {
            file.include
                .as_ref()
                .is_some_and(|include| &*include.label == label)
        };
        let label = names
            .first()
            .copied()
            .filter(|label| self.files.iter().any(|file| is_labelled(&file, label)));
        let rest = &names[usize::from(label.is_some())..];
        let values = self
            .files
            .iter()
            .filter(|file| is_labelled(file, label.unwrap_or_default()))
            .map(|file| match rest {
                ["locals", name, ..] => self.local(file, name),
                [section, ..] => self.section(file, section),
                [] => self.whole(file),
            });
        let taken = if let ["locals", _, ..] = rest {
            2
        } else {
            rest.len().min(1)
        };
        (Value::one_of(values), usize::from(label.is_some()) + taken)
    }
}

/// The scope of one item.
pub(super) struct At<'a> {
    pub(super) config: &'a Config<'a>,
    pub(super) file: &'a ConfigFile,
    pub(super) reader: Reader<'a>,
}

impl Scope for At<'_> {
    fn budget(&self) -> &Budget {
        self.reader.view.budget
    }

    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize) {
        match (root, names) {
            ("local", [name, ..]) => (self.config.local(self.file, name), 1),
            ("include", _) => self.config.exposed(names),
            ("values", _) => (self.values(), 0),
            ("feature", [name, "value", ..]) => (self.config.feature(name), 2),
            ("unit" | "stack", [name, "path", ..]) => (self.config.component_path(root, name), 2),
            _ => (Value::Unknown, names.len()),
        }
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        self.terragrunt_function(name, arguments, line)
            .or_else(|| self.reader.call(name, arguments, line))
    }

    fn site(&self, line: u32) -> Option<Site> {
        Some(self.reader.site(line))
    }
}
