//! The Terramate files that apply to a stack: its own, those above it, and what they import.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::scope::Globals;
use crate::eval::Value;
use crate::eval::syntax::{Block, Document, Item, Syntax};
use crate::graph::{Aspect, ScopeId, Via};
use crate::load::location::Location;
use crate::load::view::{Origin, View};
use crate::repo::{PathPattern, RepoPath, Site};

static NAMES: LazyLock<Arc<PathPattern>> =
    LazyLock::new(|| Arc::new(PathPattern::glob("*.{tm,tm.hcl}")));

pub(super) struct ConfigFile {
    pub(super) path: RepoPath,
    document: Arc<Document>,
    scope: ScopeId,
}

/// A top-level block.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) file: &'a ConfigFile,
    pub(super) block: &'a Block,
    item: Item<'a>,
}

impl ConfigFile {
    pub(super) fn parts_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Part<'a>> {
        let items = self.document.items();
        items
            .filter(move |item| item.kind() == kind)
            .filter_map(|item| {
                Some(Part {
                    file: self,
                    block: item.parsed().block()?,
                    item,
                })
            })
    }

    pub(super) fn has_stack(&self) -> bool {
        self.document.items().any(|item| item.kind() == "stack")
    }

    /// Where a fault stands that leaves it in doubt which blocks the file has.
    pub(super) fn hiding_fault(&self) -> Option<Site> {
        let fault = self.document.fault()?;
        let is_block = |item: Item<'_>| item.parsed().block().is_some();
        if self.document.whole_fault().is_none() && self.document.items().all(is_block) {
            return None;
        }
        Some(Site {
            file: self.path.clone(),
            line: fault.line,
        })
    }
}

impl Part<'_> {
    /// Where `argument` is written, or else where the block starts.
    pub(super) fn site(self, argument: &str) -> Site {
        let attribute = self.block.body.attribute(argument);
        Site {
            file: self.file.path.clone(),
            line: self.item.line() + attribute.map_or(0, |attribute| attribute.line),
        }
    }

    pub(super) fn origin(self, via: Via, argument: &str) -> Origin {
        Origin::new(self.file.scope, via, self.site(argument))
    }

    /// What is missing from a block that did not parse may be there all the same.
    pub(super) fn missing_argument(self) -> Value {
        match &self.item.parsed().fault {
            Some(fault) => Value::lost(fault.cause(), None),
            None => Value::Null,
        }
    }
}

/// Whether a file in the directory of the root has a `stack` block, or is too broken to tell.
pub(in crate::dialect) fn is_stack(view: &View<'_>) -> bool {
    let files = own(view);
    files.iter().any(ConfigFile::has_stack)
        || files.iter().any(|file| file.hiding_fault().is_some())
}

/// Those in the directory of the root.
pub(super) fn own(view: &View<'_>) -> Vec<ConfigFile> {
    read(view, &Origin::own(view.root), &files_in(view.root), None)
}

/// Those in the directories above the root, nearest first. `stack` is the root's `stack` block.
pub(super) fn inherited(view: &View<'_>, stack: &Site) -> Vec<ConfigFile> {
    // Their blocks are not evaluated, so they may have nothing for this stack.
    let origin = Origin::new(ScopeId::ROOT, Via::Include, stack.clone()).guessed();
    let mut files = Vec::new();
    for dir in view.root.ancestors().skip(1) {
        let scope = view.scope_for(&origin, &dir);
        files.extend(read(view, &origin, &files_in(&dir), Some(scope)));
    }
    files
}

/// Puts what each of `files` imports right behind it.
pub(super) fn add_imports(view: &View<'_>, files: &mut Vec<ConfigFile>) {
    let mut seen: FxHashSet<RepoPath> = files.iter().map(|file| file.path.clone()).collect();
    let mut next = 0;
    while let Some(file) = files.get(next) {
        let mut imported = Vec::new();
        for part in file.parts_of("import") {
            let origin = part.origin(Via::Include, "source").guessed();
            for source in Globals::none(view).strings(part, "source") {
                let location = match source.strip_prefix('/') {
                    Some(from_top) => Location::of_wildcards(&RepoPath::top(), from_top),
                    None => Location::of_wildcards(&file.path.dir(), &source),
                };
                let scope = view.scope_for(&origin, &location.base());
                imported.extend(read(view, &origin, &location, Some(scope)));
            }
        }
        imported.retain(|file| seen.insert(file.path.clone()));
        next += 1;
        files.splice(next..next, imported);
    }
}

fn files_in(dir: &RepoPath) -> Location {
    Location::Pattern(dir.clone(), NAMES.clone())
}

fn read(
    view: &View<'_>,
    origin: &Origin,
    location: &Location,
    opens: Option<ScopeId>,
) -> Vec<ConfigFile> {
    let mut files = Vec::new();
    for file in view.find(origin, location, Aspect::Syntax, opens) {
        if let Some(code) = view.load_code(&file, Syntax::Native) {
            files.push(ConfigFile {
                path: file.path,
                document: code.document.clone(),
                scope: opens.unwrap_or(origin.scope),
            });
        }
    }
    files
}
