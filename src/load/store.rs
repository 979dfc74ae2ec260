//! The files of one snapshot, each read and parsed once however many roots ask.

use std::sync::{Arc, OnceLock};

use super::Layout;
use super::search::{Found, search};
use super::terraform::Module;
use super::terragrunt::ReadConfig;
use crate::eval::Value;
use crate::eval::syntax::{Document, Expr, Fault, ParseCache, Syntax, parse_template};
use crate::memo::Memo;
use crate::repo::{Content, PathPattern, RepoPath, Snapshot, Unreadable};

/// What depends only on content, and so serves the base and the head alike.
#[derive(Default)]
struct Cache {
    parses: Arc<ParseCache>,
    documents: Memo<(ContentKey, Syntax), Result<Arc<Document>, Unreadable>>,
    texts: Memo<ContentKey, Result<Arc<str>, Unreadable>>,
    templates: Memo<Arc<str>, Result<Arc<Expr>, Fault>>,
}

#[derive(PartialEq, Eq, Hash)]
struct ContentKey(Content, Option<RepoPath>);

impl ContentKey {
    fn new(path: &RepoPath, content: Content) -> Self {
        Self(content, (content == Content::OnDisk).then(|| path.clone()))
    }
}

/// How much of each file is evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effort {
    /// Only what can look at the repository, as far as the text shows.
    Needed,
    /// Every expression, with nothing shared between roots. It gives the same answer, and exists to prove that.
    Exhaustive,
}

pub(crate) struct Store {
    pub(crate) snapshot: Arc<Snapshot>,
    cache: Arc<Cache>,
    pub(crate) effort: Effort,
    /// Only `check` needs HCP Terraform workspaces, and finding them takes further evaluation.
    pub(crate) finds_workspaces: bool,
    layout: OnceLock<Layout>,
    modules: Memo<RepoPath, Arc<Module>>,
    searches: Memo<(RepoPath, Option<Arc<PathPattern>>), Arc<Found>>,
    pub(super) read_configs: Memo<RepoPath, Arc<ReadConfig>>,
    pub(super) variables_as_json: Memo<RepoPath, Option<Value>>,
}

impl Store {
    pub(crate) fn new(snapshot: Arc<Snapshot>, effort: Effort) -> Self {
        Self::with_cache(snapshot, Arc::default(), effort)
    }

    /// A store for another snapshot that shares what has been parsed.
    pub(crate) fn beside(&self, snapshot: Arc<Snapshot>) -> Self {
        Self::with_cache(snapshot, self.cache.clone(), self.effort)
    }

    fn with_cache(snapshot: Arc<Snapshot>, cache: Arc<Cache>, effort: Effort) -> Self {
        Self {
            snapshot,
            cache,
            effort,
            finds_workspaces: false,
            layout: OnceLock::new(),
            modules: Memo::default(),
            searches: Memo::default(),
            read_configs: Memo::default(),
            variables_as_json: Memo::default(),
        }
    }

    /// This works on all threads, so the first call must not come from one of them.
    pub(crate) fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::of(&self.snapshot))
    }

    pub(super) fn parse(
        &self,
        path: &RepoPath,
        content: Content,
        syntax: Syntax,
    ) -> Result<Arc<Document>, Unreadable> {
        let read = || {
            self.snapshot.read(path, content, |bytes| {
                Arc::new(Document::new(bytes, syntax, &self.cache.parses))
            })
        };
        self.cache
            .documents
            .get((ContentKey::new(path, content), syntax), read)
    }

    /// The HCL file at `path`, through any links; `None` when there is no such file.
    pub(crate) fn document(&self, path: &RepoPath) -> Option<Result<Arc<Document>, Unreadable>> {
        let place = self.snapshot.resolve(path);
        Some(self.parse(
            &place.path?,
            place.node?.file_content()?,
            crate::load::schema::syntax_of(path.name()),
        ))
    }

    /// Text that Terragrunt would write into the file `name`.
    pub(super) fn generated(&self, name: &str, text: &str) -> Arc<Document> {
        Arc::new(Document::generated(
            text,
            crate::load::schema::syntax_of(name),
            &self.cache.parses,
        ))
    }

    pub(super) fn text(&self, path: &RepoPath, content: Content) -> Result<Arc<str>, Unreadable> {
        let decode = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes)
                .trim_start_matches('\u{feff}')
                .into()
        };
        self.cache.texts.get(ContentKey::new(path, content), || {
            self.snapshot.read(path, content, decode)
        })
    }

    pub(super) fn template(&self, text: &Arc<str>) -> Result<Arc<Expr>, Fault> {
        self.cache
            .templates
            .get(text.clone(), || parse_template(text).map(Arc::new))
    }

    /// The module in `dir`, which must be free of links. It is empty when nothing is there.
    pub(super) fn module(&self, dir: &RepoPath) -> Arc<Module> {
        self.modules
            .get(dir.clone(), || Arc::new(Module::read(self, dir)))
    }

    pub(super) fn search(&self, base: &RepoPath, pattern: Option<&Arc<PathPattern>>) -> Arc<Found> {
        self.searches.get((base.clone(), pattern.cloned()), || {
            Arc::new(search(
                &self.snapshot,
                base,
                pattern.map(|pattern| &**pattern),
            ))
        })
    }
}
