//! `atmos.yaml`, which says where the components and the manifests are.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::eval::syntax::Name;
use crate::eval::{LossCause, Value, call_function};
use crate::graph::{Aspect, FileGlob, ScopeId, Via};
use crate::load::location::Location;
use crate::load::view::{Origin, View};
use crate::names::{self, ATMOS_FILES};
use crate::repo::{PathPattern, RepoPath, Site};

/// Atmos merges the files in these folders into its configuration.
const FURTHER_CONFIGURATION: [&str; 2] = ["atmos.d", ".atmos.d"];

pub(super) struct Project {
    file: RepoPath,
    /// The directory that Atmos is started in.
    dir: RepoPath,
    /// `None` when the file cannot be decoded, and the usual folders stand in.
    settings: Option<Value>,
}

impl Project {
    /// The nearest one at or above the root.
    pub(super) fn above(view: &View<'_>) -> Option<Self> {
        static NAMES: LazyLock<Arc<[Name]>> = LazyLock::new(|| ATMOS_FILES.map(Name::from).into());

        let search = origin(view.root).incidental();
        let found = view.search_upward(&search, &NAMES, view.root, Aspect::Existence)?;
        let path = found.paths.first()?;
        let file = view.open(&origin(path), path, Aspect::Content)?;
        Some(Self {
            file: path.clone(),
            dir: found.dir,
            settings: decode(&view.text(&file)),
        })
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
        let origin = origin(&self.file);
        if self.settings.is_none() {
            view.widen(&LossCause::Document.into(), &origin.site);
        }
        let manifests = FileGlob {
            excludes: Arc::new([PathPattern::glob("**/*.md")]),
            ..FileGlob::all_of(self.folder(&["stacks"], "stacks"))
        };
        view.take_in(&origin, &manifests, Aspect::Content);
        for name in FURTHER_CONFIGURATION {
            let files = FileGlob::all_of(self.file.dir().child(name));
            view.take_in(&origin.incidental(), &files, Aspect::Content);
        }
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
        let mut settings = self.settings.clone()?;
        for key in section {
            settings = settings.get(key);
        }
        match Location::of_text(start, settings.get("base_path").as_exact()?) {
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
