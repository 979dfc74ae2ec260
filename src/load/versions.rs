//! The files in which version managers pin Terraform, OpenTofu and Terragrunt. They search upwards from the root.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::location::Location;
use super::view::{Origin, View};
use crate::eval::syntax::Name;
use crate::graph::{Aspect, ScopeId, Via};
use crate::repo::{RepoPath, Site};

/// Each holds the version of one tool and nothing else.
const SINGLE_FILES: [&str; 3] = [
    ".terraform-version",
    ".opentofu-version",
    ".terragrunt-version",
];

const ASDF_FILE: &str = ".tool-versions";

const MISE_FILES: [&str; 8] = [
    "mise.toml",
    ".mise.toml",
    "mise.local.toml",
    ".mise.local.toml",
    "mise/config.toml",
    ".mise/config.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
];

/// It gives the exact release for a version such as `1.9`.
const MISE_LOCK_FILE: &str = "mise.lock";
const TOOLS: [&str; 3] = ["terraform", "opentofu", "terragrunt"];

type Names = Arc<[Name]>;

static ALL_TOOLS: LazyLock<Names> = LazyLock::new(|| shared(&TOOLS));

fn shared(names: &[&str]) -> Names {
    names.iter().map(|name| Name::from(*name)).collect()
}

/// No line asks for these files, so `site` stands for the root when one of them is gone.
pub(super) fn record_version_files(view: &View<'_>, site: Site) {
    // Every deployment records these lists, so they are shared.
    static SINGLE: LazyLock<Names> = LazyLock::new(|| shared(&SINGLE_FILES));
    static ASDF: LazyLock<Names> = LazyLock::new(|| shared(&[ASDF_FILE]));
    static MISE_LOCK: LazyLock<Names> = LazyLock::new(|| shared(&[MISE_LOCK_FILE]));
    static MISE: LazyLock<Names> = LazyLock::new(|| shared(&MISE_FILES));
    static LISTS: LazyLock<Names> =
        LazyLock::new(|| [&MISE_LOCK[..], &ASDF, &MISE].concat().into());
    let search = Origin::new(ScopeId::ROOT, Via::Version, site).incidental();
    record_single_files(view, &search, SINGLE.clone());
    // Most roots have none of these files, and one search shows that.
    let any_tool = Aspect::Keys(ALL_TOOLS.clone());
    if view
        .search_upward(&search, &LISTS, view.root, any_tool)
        .is_some()
    {
        record_tool_lists(view, &search, &MISE_LOCK);
        record_tool_lists(view, &search, &ASDF);
        record_tool_lists(view, &search, &MISE);
    }
}

/// The nearest file of each name counts.
fn record_single_files(view: &View<'_>, search: &Origin, mut names: Names) {
    let mut from = Some(view.root.clone());
    while let Some(start) = &from
        && let Some(found) = view.search_upward(search, &names, start, Aspect::Existence)
    {
        for path in &found.paths {
            view.open(&reading(path), path, Aspect::Content);
        }
        let is_missing = |name: &&Name| found.paths.iter().all(|path| path.name() != &***name);
        names = names.iter().filter(is_missing).cloned().collect();
        from = found.dir.parent();
    }
}

/// For each tool, the nearest file that has an entry for it counts.
fn record_tool_lists(view: &View<'_>, search: &Origin, names: &Names) {
    let mut tools = ALL_TOOLS.clone();
    let mut from = Some(view.root.clone());
    while let Some(start) = &from
        && !tools.is_empty()
        && let Some(found) = view.search_upward(search, names, start, Aspect::Keys(tools.clone()))
    {
        let mut pinned = BTreeMap::new();
        for path in &found.paths {
            let location = Location::Exact(path.clone());
            for file in view.find(&reading(path), &location, Aspect::Keys(tools.clone()), None) {
                let text = view.text(&file);
                pinned.extend(
                    text.as_exact()
                        .and_then(|text| pinned_tools(path, text))
                        .unwrap_or_default(),
                );
            }
        }
        tools = tools
            .iter()
            .filter(|tool| !pinned.contains_key(*tool))
            .cloned()
            .collect();
        from = found.dir.parent();
    }
}

fn reading(file: &RepoPath) -> Origin {
    let site = Site {
        file: file.clone(),
        line: 1,
    };
    Origin::new(ScopeId::ROOT, Via::Version, site)
}

/// Whether `path` is a file that pins many tools, of which only some entries count.
pub(crate) fn is_tool_list(path: &RepoPath) -> bool {
    let has_name = |name: &&str| {
        let before = path.as_str().strip_suffix(name);
        before.is_some_and(|before| before.is_empty() || before.ends_with('/'))
    };
    matches!(path.name(), ASDF_FILE | MISE_LOCK_FILE) || MISE_FILES.iter().any(has_name)
}

/// The versions that such a file gives to our tools. `None` when it does not parse.
pub(crate) fn pinned_tools(path: &RepoPath, text: &str) -> Option<BTreeMap<Name, String>> {
    let mut pinned = BTreeMap::<Name, String>::new();
    let mut pin = |name: &str, version: String| {
        if let Some(tool) = tool_named(name) {
            pinned.entry(tool.into()).or_default().push_str(&version);
        }
    };
    if path.name() == ASDF_FILE {
        for line in text.lines() {
            let mut words = words_of(line);
            if let Some(name) = words.next() {
                pin(name, words.collect::<Vec<_>>().join(" "));
            }
        }
    } else {
        let settings: toml::Table = text.parse().ok()?;
        for (name, version) in settings
            .get("tools")
            .and_then(toml::Value::as_table)
            .into_iter()
            .flatten()
        {
            let mut version = format!("{version:?}");
            // A version may be a template that takes its value from one of these tables.
            if version.contains("{{") {
                version += &format!("{:?}", ["vars", "env"].map(|table| settings.get(table)));
            }
            pin(name, version);
        }
    }
    Some(pinned)
}

/// mise lets a tool be named by where it comes from, as in `aqua:hashicorp/terraform`.
fn tool_named(name: &str) -> Option<&'static str> {
    let without_options = name.split('[').next().unwrap_or_default();
    let last = without_options
        .rsplit([':', '/'])
        .next()
        .unwrap_or_default();
    match last.trim_start_matches("asdf-").trim_start_matches("mise-") {
        "tofu" => Some("opentofu"),
        other => TOOLS.into_iter().find(|tool| *tool == other),
    }
}

/// Of the version files in one directory, that with the lowest rank decides.
pub(crate) fn rank(file: &RepoPath) -> u8 {
    match file.name() {
        MISE_LOCK_FILE => 0,
        "mise.local.toml" | ".mise.local.toml" => 1,
        ASDF_FILE => 3,
        name if SINGLE_FILES.contains(&name) => 4,
        _ => 2,
    }
}

/// The version that a version file gives to `tool`, as it is written. Of several, the first is the one that runs.
pub(crate) fn version_of(tool: &str, path: &RepoPath, text: &str) -> Option<String> {
    let text = text.trim_start_matches('\u{feff}');
    let version = if path.name() == format!(".{tool}-version") {
        text.lines().flat_map(words_of).next()?.to_owned()
    } else if path.name() == ASDF_FILE {
        let mut lines = text.lines().map(words_of);
        let version = lines.find_map(|mut words| match tool_named(words.next()?) {
            Some(named) if named == tool => words.next(),
            _ => None,
        });
        version?.to_owned()
    } else if is_tool_list(path) {
        let settings: toml::Table = text.parse().ok()?;
        let mut tools = settings.get("tools")?.as_table()?.iter();
        let (_, entry) = tools.find(|(name, _)| tool_named(name) == Some(tool))?;
        first_version(entry)?.to_owned()
    } else {
        return None;
    };
    // Only mise can fill in a template.
    (!version.contains("{{")).then_some(version)
}

/// mise takes a string, a table with a `version`, or a list of those.
fn first_version(entry: &toml::Value) -> Option<&str> {
    match entry {
        toml::Value::Array(entries) => first_version(entries.first()?),
        toml::Value::Table(settings) => settings.get("version")?.as_str(),
        other => other.as_str(),
    }
}

/// The words before any comment.
fn words_of(line: &str) -> std::str::SplitWhitespace<'_> {
    let before_comment = line.split('#').next().unwrap_or_default();
    before_comment.split_whitespace()
}
