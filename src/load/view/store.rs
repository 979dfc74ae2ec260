//! The files of one snapshot, each read and parsed once however many deployments ask.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::doubt::unreadable;
use super::search::Nearest;
use super::tree_walk::{Inventory, Walked, walk};
use crate::eval::syntax::{Document, Expr, Fault, Name, ParseCache, Syntax, parse_template};
use crate::eval::{LossCause, Value};
use crate::graph::{FileGlob, FileSet};
use crate::load::module::{Code, Listing, MODULE_SCHEMA, Module, ModuleFile, syntax_of};
use crate::load::variables::VariableFile;
use crate::memo::Memo;
use crate::names::{self, Owner};
use crate::repo::{Content, Dir, Node, RepoPath, Snapshot, Unreadable};

/// Whether work that cannot change the answer is skipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shortcuts {
    On,
    /// Every expression of every instance is evaluated, and nothing is reused. This exists to test the shortcuts.
    Off,
}

pub(crate) struct Store {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) shortcuts: Shortcuts,
    /// The snapshot whose `.tfaffected.hcl` holds, when that is not this one.
    configured_by: Option<Arc<Snapshot>>,
    by_content: Arc<ContentCache>,
    modules: Memo<RepoPath, Arc<Module>>,
    walks: Memo<FileGlob, Arc<Walked>>,
    inventories: Memo<FileGlob, Arc<Inventory>>,
    /// The places that each search tried, and what it found.
    pub(super) searches: Memo<SearchKey, (FileSet, Nearest)>,
    /// What dialects work out from a file, for all deployments.
    pub(super) shared: Memo<SharedKey, Arc<dyn Any + Send + Sync>>,
}

/// The names that are sought, and the directory where the search starts.
type SearchKey = (Arc<[Name]>, RepoPath);

/// The type of a result, the file that it comes from, and the environment variables that it may depend on.
type SharedKey = (TypeId, RepoPath, Arc<BTreeMap<String, String>>);

/// What depends only on content, and so serves the base and the head alike.
#[derive(Default)]
struct ContentCache {
    parses: Arc<ParseCache>,
    code: Memo<(ContentKey, Syntax), Result<Arc<Code>, Unreadable>>,
    generated: Memo<(Arc<str>, Syntax), Arc<Code>>,
    texts: Memo<ContentKey, Result<Value, Unreadable>>,
    templates: Memo<Arc<str>, Result<Arc<Expr>, Fault>>,
}

/// Content that git has stored is known by its id, and content on disk by its path.
#[derive(PartialEq, Eq, Hash)]
struct ContentKey(Content, Option<RepoPath>);

impl ContentKey {
    fn new(path: &RepoPath, content: Content) -> Self {
        Self(content, (content == Content::OnDisk).then(|| path.clone()))
    }
}

impl Store {
    pub(crate) fn new(snapshot: Arc<Snapshot>, shortcuts: Shortcuts) -> Self {
        Self {
            snapshot,
            shortcuts,
            configured_by: None,
            by_content: Arc::default(),
            modules: Memo::default(),
            walks: Memo::default(),
            inventories: Memo::default(),
            searches: Memo::default(),
            shared: Memo::default(),
        }
    }

    /// A store for another snapshot that shares what has been parsed.
    pub(crate) fn beside(&self, snapshot: Arc<Snapshot>) -> Self {
        Self {
            configured_by: self.configured_by.clone(),
            by_content: self.by_content.clone(),
            ..Self::new(snapshot, self.shortcuts)
        }
    }

    /// Like [`Self::beside`], and this store's `.tfaffected.hcl` stands in for that of `snapshot`.
    pub(crate) fn lending_configuration_to(&self, snapshot: Arc<Snapshot>) -> Self {
        Self {
            configured_by: Some(self.snapshot.clone()),
            ..self.beside(snapshot)
        }
    }

    /// The code of `.tfaffected.hcl`; `None` when there is no such file.
    pub(crate) fn configuration(&self) -> Option<Result<Arc<Code>, Unreadable>> {
        let path = RepoPath::top().child(names::CONFIG_FILE);
        match &self.configured_by {
            Some(lender) => self.beside(lender.clone()).code_at(&path, Syntax::Native),
            None => self.code_at(&path, Syntax::Native),
        }
    }

    /// The HCL file at `path`, through any links; `None` when there is no such file.
    pub(crate) fn code_at(
        &self,
        path: &RepoPath,
        syntax: Syntax,
    ) -> Option<Result<Arc<Code>, Unreadable>> {
        let resolved = self.snapshot.resolve(path);
        Some(self.code(&resolved.path?, resolved.node?.file_content()?, syntax))
    }

    /// The text of the file at `path`, through any links; `None` when there is no such file.
    pub(crate) fn text_at(&self, path: &RepoPath) -> Option<Result<Value, Unreadable>> {
        let resolved = self.snapshot.resolve(path);
        Some(self.text(&resolved.path?, resolved.node?.file_content()?))
    }

    pub(super) fn code(
        &self,
        path: &RepoPath,
        content: Content,
        syntax: Syntax,
    ) -> Result<Arc<Code>, Unreadable> {
        let parse = |bytes: &[u8]| {
            Arc::new(Code::new(Document::new(
                bytes,
                syntax,
                &self.by_content.parses,
            )))
        };
        let key = (ContentKey::new(path, content), syntax);
        let code = self
            .by_content
            .code
            .get(key, || self.snapshot.read(path, content, parse));
        code.inspect_err(|cause| self.snapshot.note_unreadable(path, cause))
    }

    /// What stands in for the variable file at `path`, if `cause` is that a filter hides it.
    pub(crate) fn filtered_variables(
        &self,
        path: &RepoPath,
        cause: &Unreadable,
    ) -> Option<VariableFile> {
        let loss = unreadable(path, cause);
        if !matches!(loss.cause, LossCause::Filtered(_)) {
            return None;
        }
        let nothing = self.generated_code(&"".into(), Syntax::Native);
        Some(VariableFile {
            filtered: Some(loss),
            ..VariableFile::new(path.clone(), nothing)
        })
    }

    pub(super) fn generated_code(&self, text: &Arc<str>, syntax: Syntax) -> Arc<Code> {
        let parse = || {
            Arc::new(Code::new(Document::generated(
                text,
                syntax,
                &self.by_content.parses,
            )))
        };
        self.by_content.generated.get((text.clone(), syntax), parse)
    }

    pub(super) fn text(&self, path: &RepoPath, content: Content) -> Result<Value, Unreadable> {
        let decode = |bytes: &[u8]| {
            Value::verbatim(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}'))
        };
        let key = ContentKey::new(path, content);
        let text = self
            .by_content
            .texts
            .get(key, || self.snapshot.read(path, content, decode));
        text.inspect_err(|cause| self.snapshot.note_unreadable(path, cause))
    }

    pub(super) fn template(&self, text: &Arc<str>) -> Result<Arc<Expr>, Fault> {
        self.by_content
            .templates
            .get(text.clone(), || parse_template(text).map(Arc::new))
    }

    /// The glob's base must be free of links.
    pub(super) fn walk(&self, glob: &FileGlob) -> Arc<Walked> {
        self.walks.get(glob.clone(), || {
            Arc::new(match &glob.include {
                Some(pattern) if glob.depth() == usize::MAX => {
                    self.inventory(glob).matching(pattern)
                }
                _ => walk(&self.snapshot, glob),
            })
        })
    }

    fn inventory(&self, glob: &FileGlob) -> Arc<Inventory> {
        let whole = FileGlob {
            include: None,
            ..glob.clone()
        };
        self.inventories.get(whole.clone(), || {
            Arc::new(Inventory::new(&self.snapshot, &whole))
        })
    }

    /// The module in `dir`, which must be free of links. It is empty when nothing is there.
    pub(crate) fn module(&self, dir: &RepoPath) -> Arc<Module> {
        self.modules
            .get(dir.clone(), || Arc::new(self.read_module(dir)))
    }

    fn read_module(&self, dir: &RepoPath) -> Module {
        let mut files = Vec::new();
        let mut listing = Listing::default();
        let Some(entries) = self.snapshot.dir(dir) else {
            listing.is_in_submodule =
                matches!(self.snapshot.resolve(dir).node, Some(Node::Submodule(_)));
            return Module::new(dir.clone(), files, listing);
        };
        for entry in entries.entries() {
            listing.has_terramate_files |= names::is_terramate_file(&entry.name);
            if entry.node.is_dir() || !names::is_configuration(&entry.name) {
                continue;
            }
            if !names::is_module_file(&entry.name) {
                listing.other_configuration.push(entry.name.clone());
                continue;
            }
            let Some((path, content)) = self.behind_link(dir.child(&entry.name), &entry.node)
            else {
                continue;
            };
            match self.code(&path, content, syntax_of(&entry.name, &MODULE_SCHEMA)) {
                Ok(code) => files.push(ModuleFile {
                    name: entry.name.clone(),
                    path,
                    generated: None,
                    code,
                }),
                Err(cause) => listing.unreadable.push((path, cause)),
            }
        }
        // A directory without configuration owns nothing.
        if names::holds_configuration(entries) {
            self.list_owned(dir, dir, entries, &mut listing);
        }
        Module::new(dir.clone(), files, listing)
    }

    fn behind_link(&self, path: RepoPath, node: &Node) -> Option<(RepoPath, Content)> {
        if let Some(content) = node.file_content() {
            return Some((path, content));
        }
        let resolved = self.snapshot.resolve(&path);
        Some((resolved.path?, resolved.node?.file_content()?))
    }

    /// Adds the files in and beneath `here` whose nearest module is `module`.
    fn list_owned(&self, module: &RepoPath, here: &RepoPath, entries: &Dir, listing: &mut Listing) {
        let has_settings_name = names::settings_names_in(here);
        for entry in entries.entries() {
            let name = &*entry.name;
            if let Some(inner) = self.snapshot.open(&entry.node) {
                if !names::holds_configuration(inner) {
                    self.list_owned(module, &here.child(name), inner, listing);
                }
                continue;
            }
            if names::is_test_file(name) {
                listing.test_files.push(here.child(name));
            }
            let is_link = matches!(entry.node, Node::Link(_));
            if !is_link && !has_settings_name(name) {
                continue;
            }
            let path = here.child(name);
            let is_settings = names::may_be_settings_file(&path);
            if Owner::beneath(module.clone(), &path).module().is_none() {
                continue;
            }
            if is_settings {
                listing.settings.push(path.clone());
            }
            if is_link {
                listing.links.push(path);
            }
        }
    }
}
