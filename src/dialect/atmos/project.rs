//! `atmos.yaml`, which says where the components and the manifests are.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::includes;
use crate::eval::syntax::Name;
use crate::eval::{Entries, LossCause, Value, call_function};
use crate::graph::{Aspect, FileGlob, ScopeId, Via};
use crate::load::location::Location;
use crate::load::view::{File, Origin, Sharing, View};
use crate::names::{self, ATMOS_FILES};
use crate::repo::{PathPattern, RepoPath, Site};

/// Atmos merges the files in these folders into its configuration.
const FURTHER_CONFIGURATION: [&str; 2] = ["atmos.d", ".atmos.d"];

pub(super) struct Project {
    file: RepoPath,
    /// The directory that Atmos is started in.
    pub(super) dir: RepoPath,
    /// The `base_path` of the whole configuration.
    base: RepoPath,
    components: RepoPath,
    manifests: RepoPath,
    /// The first file of the configuration that cannot be had or decoded.
    pub(super) undecodable: Option<RepoPath>,
}

/// What the file and those that are merged into it say.
struct Layers {
    dir: RepoPath,
    /// A later one wins.
    layers: Vec<Value>,
    undecodable: Option<RepoPath>,
}

impl Project {
    /// The nearest one at or above the root.
    pub(super) fn above(view: &View<'_>) -> Option<Arc<Self>> {
        static NAMES: LazyLock<Arc<[Name]>> = LazyLock::new(|| ATMOS_FILES.map(Name::from).into());

        let search = origin(view.root).incidental();
        let found = view.search_upward(&search, &NAMES, view.root, Aspect::Existence)?;
        Self::at(view, found.paths.first()?)
    }

    /// It is decoded once for all directories.
    pub(super) fn at(view: &View<'_>, path: &RepoPath) -> Option<Arc<Self>> {
        let file = view.open(&origin(path), path, Aspect::Content)?;
        Some(view.share(&file, ScopeId::ROOT, |view| {
            (Self::read(view, &file), Sharing::AnyDeployment)
        }))
    }

    fn read(view: &View<'_>, file: &File) -> Self {
        let path = &file.path;
        let is_start = |dir: &RepoPath| {
            let name = dir.strip_from(path);
            name.is_some_and(|name| ATMOS_FILES.contains(&name))
        };
        let starts = path.ancestors().filter(is_start);
        let mut layers = Layers {
            dir: starts.last().unwrap_or_else(|| path.dir()),
            layers: Vec::new(),
            undecodable: None,
        };
        layers.add(view, file);
        for name in FURTHER_CONFIGURATION {
            let pattern = Arc::new(PathPattern::glob("**/*.{yaml,yml}"));
            let location = Location::Pattern(path.dir().child(name), pattern);
            for further in view.find(&origin(path).incidental(), &location, Aspect::Content, None) {
                layers.add(view, &further);
            }
        }
        Self {
            file: path.clone(),
            base: layers.base(),
            components: layers.folder(&["components", "terraform"], "components/terraform"),
            manifests: layers.folder(&["stacks"], "stacks"),
            dir: layers.dir,
            undecodable: layers.undecodable,
        }
    }

    pub(super) fn has_component(&self, dir: &RepoPath) -> bool {
        let name = self.components.strip_from(dir).and_then(RepoPath::parse);
        name.is_some_and(|name| {
            !name.is_top() && !names::is_in_library(&name) && !names::is_under_any(&name, &["test"])
        })
    }

    /// Any manifest may give any component a value.
    pub(super) fn record_manifests(&self, view: &View<'_>) {
        if let Some(file) = &self.undecodable {
            view.widen(&LossCause::Document.into(), &origin(file).site);
        }
        let manifests = FileGlob {
            excludes: Arc::new([PathPattern::glob("**/*.md")]),
            ..FileGlob::all_of(self.manifests.clone())
        };
        view.take_in(&origin(&self.file), &manifests, Aspect::Content);
        self.record_includes(view);
    }

    /// The manifests are searched once for all components.
    fn record_includes(&self, view: &View<'_>) {
        /// Tells this work from the decoding of the same file.
        struct Searched;

        let origin = origin(&self.file).incidental();
        let Some(file) = view.open(&origin, &self.file, Aspect::Content) else {
            return;
        };
        view.share(&file, ScopeId::ROOT, |view| {
            let endings = includes::MANIFEST_ENDINGS.join(",");
            let pattern = Arc::new(PathPattern::glob(format!("**/*{{{endings}}}")));
            let location = Location::Pattern(self.manifests.clone(), pattern);
            let mut manifests = view.find(&origin, &location, Aspect::Content, None);
            manifests.push(file.clone());
            includes::record(view, manifests, [&self.dir, &self.base]);
            (Searched, Sharing::AnyDeployment)
        });
    }
}

impl Layers {
    /// Adds what `file` imports, and then what it says itself.
    fn add(&mut self, view: &View<'_>, file: &File) {
        let Some(settings) = decode(&view.text(file)) else {
            self.undecodable.get_or_insert_with(|| file.real.clone());
            return;
        };
        let imports = settings.get("import").rounds().unwrap_or_default();
        view.enter(&file.real, 1, || {
            for import in imports {
                for imported in self.imported_files(view, file, &import.value) {
                    self.add(view, &imported);
                }
            }
        });
        self.layers.push(settings);
    }

    /// An import is a glob of files or folders, and may leave out a file's ending. A URL names nothing here.
    fn imported_files(&self, view: &View<'_>, importer: &File, import: &Value) -> Vec<File> {
        let Some(path) = import.as_exact().filter(|path| !path.contains(':')) else {
            return Vec::new();
        };
        let mut files = Vec::new();
        for ending in ["", ".yaml", ".yml", "/**/*.yaml", "/**/*.yml"] {
            let location = Location::of_wildcards(&self.dir, &format!("{path}{ending}"));
            files.extend(view.find(
                &origin(&importer.real).optional(),
                &location,
                Aspect::Content,
                None,
            ));
        }
        files.retain(|file| {
            file.path.name().ends_with(".yaml") || file.path.name().ends_with(".yml")
        });
        files
    }

    fn base(&self) -> RepoPath {
        self.base_path(&[], &self.dir).unwrap_or(self.dir.clone())
    }

    /// The `base_path` of a section, which starts at that of the whole file.
    fn folder(&self, section: &[&str], usual: &str) -> RepoPath {
        let base = self.base();
        self.base_path(section, &base)
            .or_else(|| base.join(usual))
            .unwrap_or(base)
    }

    /// `None` also for an absolute path, which says where a container has the repository.
    fn base_path(&self, section: &[&str], start: &RepoPath) -> Option<RepoPath> {
        let path = self.layers.iter().rev().find_map(|layer| {
            let settings = section
                .iter()
                .fold(layer.clone(), |settings, key| settings.get(key));
            Some(settings.get("base_path").as_exact()?.to_owned())
        })?;
        match Location::of_text(start, &path) {
            Location::Exact(path) => Some(path),
            _ => None,
        }
    }
}

fn origin(file: &RepoPath) -> Origin {
    let site = Site {
        file: file.clone(),
        line: 1,
    };
    Origin::new(ScopeId::ROOT, Via::Manifest, site).guessed()
}

/// Atmos has functions that are written as YAML tags, such as `!env`. Their results count as not set.
fn decode(text: &Value) -> Option<Value> {
    static CALL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m)^(\s*(?:[\w.-]+:|-)[ \t]+)![a-z].*$").ok());

    let without_calls = CALL.as_ref()?.replace_all(text.as_exact()?, "${1}null");
    let settings = call_function("yamldecode", &[Value::text(&*without_calls)]);
    match settings {
        Value::Map(_) => Some(settings),
        // A file may hold nothing but comments.
        _ if without_calls.lines().all(is_comment_or_blank) => Some(Value::map(Entries::new())),
        _ => None,
    }
}

fn is_comment_or_blank(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line == "---" || line.starts_with('#')
}
