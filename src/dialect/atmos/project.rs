//! `atmos.yaml`, which says where the components and the manifests are.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::eval::syntax::Name;
use crate::eval::{LossCause, Value, call_function};
use crate::graph::{Aspect, FileGlob, ScopeId, Via};
use crate::load::location::Location;
use crate::load::view::{File, Origin, View};
use crate::names::{self, ATMOS_FILES};
use crate::repo::{PathPattern, RepoPath, Site};

/// Atmos merges the files in these folders into its configuration.
const FURTHER_CONFIGURATION: [&str; 2] = ["atmos.d", ".atmos.d"];

pub(super) struct Project {
    file: RepoPath,
    /// The directory that Atmos is started in.
    dir: RepoPath,
    /// What the file and those that are merged into it say. A later one wins.
    layers: Vec<Value>,
    /// The first of those files that cannot be had or decoded.
    undecodable: Option<RepoPath>,
}

impl Project {
    /// The nearest one at or above the root.
    pub(super) fn above(view: &View<'_>) -> Option<Self> {
        static NAMES: LazyLock<Arc<[Name]>> = LazyLock::new(|| ATMOS_FILES.map(Name::from).into());

        let search = origin(view.root).incidental();
        let found = view.search_upward(&search, &NAMES, view.root, Aspect::Existence)?;
        let path = found.paths.first()?;
        let file = view.open(&origin(path), path, Aspect::Content)?;
        let mut project = Self {
            file: path.clone(),
            dir: found.dir,
            layers: Vec::new(),
            undecodable: None,
        };
        project.add_layer(view, &file);
        for name in FURTHER_CONFIGURATION {
            let pattern = Arc::new(PathPattern::glob("**/*.{yaml,yml}"));
            let location = Location::Pattern(path.dir().child(name), pattern);
            for further in view.find(&origin(path).incidental(), &location, Aspect::Content, None) {
                project.add_layer(view, &further);
            }
        }
        Some(project)
    }

    /// Adds what `file` imports, and then what it says itself.
    fn add_layer(&mut self, view: &View<'_>, file: &File) {
        let Some(settings) = decode(&view.text(file)) else {
            self.undecodable.get_or_insert_with(|| file.real.clone());
            return;
        };
        let imports = settings.get("import").rounds().unwrap_or_default();
        view.enter(&file.real, 1, || {
            for import in imports {
                for imported in self.imported_files(view, file, &import.value) {
                    self.add_layer(view, &imported);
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
        files
    }

    pub(super) fn has_component(&self, dir: &RepoPath) -> bool {
        let components = self.folder(&["components", "terraform"], "components/terraform");
        let name = components.strip_from(dir).and_then(RepoPath::parse);
        name.is_some_and(|name| {
            !name.is_top() && !names::is_in_library(&name) && !names::is_under_any(&name, &["test"])
        })
    }

    /// Any manifest may give any component a value.
    pub(super) fn record_manifests(&self, view: &View<'_>) {
        if let Some(file) = &self.undecodable {
            view.widen(&LossCause::Document.into(), &origin(file).site);
        }
        let origin = origin(&self.file);

        let manifests = FileGlob {
            excludes: Arc::new([PathPattern::glob("**/*.md")]),
            ..FileGlob::all_of(self.folder(&["stacks"], "stacks"))
        };
        view.take_in(&origin, &manifests, Aspect::Content);
    }

    /// The `base_path` of a section, which starts at that of the whole file.
    fn folder(&self, section: &[&str], usual: &str) -> RepoPath {
        let base = self.base_path(&[], &self.dir).unwrap_or(self.dir.clone());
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
    matches!(settings, Value::Map(_)).then_some(settings)
}
