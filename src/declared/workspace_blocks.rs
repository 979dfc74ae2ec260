//! The blocks that declare workspaces: `tfe_workspace` resources, and calls to remote modules that wrap one.

use super::blocks::{self, BlockInstance, Declared, is_unset};
use super::workspace::{Filter, Repository, Workspace};
use crate::eval::syntax::{Attribute, Block, Name};
use crate::eval::{HOLE, Value};
use crate::load::Loaded;
use crate::load::module::{Definition, Part};
use crate::load::sources::is_local_source;
use crate::load::variables::body_value;
use crate::load::walk::Observer;
use crate::load::walk::{dynamic_instances, entry_site};
use crate::repo::{RepoPath, Site};

/// The arguments in which remote modules take a workspace's repository.
const REPOSITORY_ARGUMENTS: [&str; 4] = [
    "vcs_repo",
    "vcs_repo_identifier",
    "vcs_identifier",
    "vcs_repository",
];

pub(crate) fn workspaces(loaded: &Loaded, evaluate: impl FnOnce(&dyn Observer)) -> Vec<Workspace> {
    blocks::find(loaded, evaluate)
}

impl Declared for Workspace {
    fn has_header(kind: &str, label: &str) -> bool {
        kind == "module" || (kind == "resource" && label == "tfe_workspace")
    }

    fn has_arguments(definition: &Definition<'_>) -> bool {
        let has = |name| definition.attribute(name).is_some();
        !is_call(definition)
            || (has("working_directory") && (has("trigger_patterns") || has("trigger_prefixes")))
    }

    fn of(block: &BlockInstance<'_>) -> Option<Self> {
        if block.is_broken() {
            return None;
        }
        let vcs_repo = if is_call(block.definition) {
            VcsRepo::of_call(block)
        } else {
            VcsRepo::of_resource(block)
        };
        let (repository, filter) = match &vcs_repo {
            Some(vcs_repo) => (vcs_repo.repository(block), filter(block, vcs_repo)),
            None if is_call(block.definition) || is_unset(&block.argument("working_directory")) => {
                return None;
            }
            None => (Repository::None, Filter::Other),
        };
        let written_name = written_name(block);
        Some(Self {
            is_name_known: written_name
                .as_ref()
                .is_some_and(|name| !name.contains(HOLE)),
            name: written_name.map_or_else(|| block.address(), |name| name.replace(HOLE, "*")),
            site: site(block),
            repository,
            working_directory: working_directory(block),
            filter,
        })
    }
}

fn is_call(definition: &Definition<'_>) -> bool {
    definition.base.item.kind() == "module"
}

/// A workspace's connection to a repository.
struct VcsRepo<'a> {
    /// The settings of a `vcs_repo` block as a map, or the identifier alone.
    settings: Value,
    /// The attributes that the identifier is worked out from.
    written: Vec<&'a Attribute>,
}

impl<'a> VcsRepo<'a> {
    /// `None` unless the resource certainly has a `vcs_repo` block.
    fn of_resource(resource: &BlockInstance<'a>) -> Option<Self> {
        let mut nested = resource.definition.blocks().into_iter();
        nested.find_map(|(part, block)| match (&*block.kind, block.label()) {
            ("vcs_repo", _) => Self::of_block(resource, part, block, resource.bindings),
            ("dynamic", "vcs_repo") => Self::of_dynamic_block(resource, part, block),
            _ => None,
        })
    }

    fn of_block(
        resource: &BlockInstance<'_>,
        part: Part<'_>,
        block: &'a Block,
        bindings: &[(Name, Value)],
    ) -> Option<Self> {
        let identifier = block.body.attribute("identifier")?;
        let settings = body_value(&block.body, &|attribute| {
            resource.module.evaluate(part.with(attribute), bindings)
        });
        Some(Self {
            settings,
            written: vec![identifier],
        })
    }

    fn of_dynamic_block(
        resource: &BlockInstance<'_>,
        part: Part<'_>,
        block: &'a Block,
    ) -> Option<Self> {
        let for_each = block.body.attribute("for_each")?;
        let collection = resource
            .module
            .evaluate(part.with(for_each), resource.bindings);
        let (bindings, is_certain) =
            dynamic_instances(block, &collection, resource.bindings).pop()?;
        if !is_certain {
            return None;
        }
        let content = block.body.blocks("content").next()?;
        let mut vcs_repo = Self::of_block(resource, part, content, &bindings)?;
        vcs_repo.written.push(for_each);
        Some(vcs_repo)
    }

    /// `None` for a local module, whose own resources tell more, and for a call that passes no repository.
    fn of_call(call: &BlockInstance<'a>) -> Option<Self> {
        if is_local_source(call.argument("source").as_exact()?) {
            return None;
        }
        let mut names = REPOSITORY_ARGUMENTS.iter();
        let Some(written) = names.find_map(|name| call.definition.attribute(name)) else {
            // The module may take it under another name, or know it itself.
            return Some(Self {
                settings: Value::Unknown,
                written: Vec::new(),
            });
        };
        let settings = call.module.evaluate(written, call.bindings);
        let is_empty = settings.rounds().is_some_and(|rounds| rounds.is_empty());
        if settings == Value::Null || is_empty {
            return None;
        }
        Some(Self {
            settings,
            written: vec![written.attribute],
        })
    }

    fn is_block(&self) -> bool {
        matches!(self.settings, Value::Map(_))
    }

    /// Whether the workspace is known to have a repository at all.
    fn is_certain(&self) -> bool {
        self.is_block() || self.settings.as_exact().is_some()
    }

    fn may_follow_tags(&self) -> bool {
        self.is_block() && !is_unset(&self.settings.get("tags_regex"))
    }

    fn repository(&self, block: &BlockInstance<'_>) -> Repository {
        let identifier = if self.is_block() {
            self.settings.get("identifier")
        } else {
            self.settings.clone()
        };
        if let Some(identifier) = identifier.as_exact() {
            return Repository::Named(identifier.to_lowercase());
        }
        let varies = |written: &&Attribute| refers_to(written, &["each", "count"]);
        Repository::Written {
            expression: self.written.iter().map(|one| &*one.source).collect(),
            scope: (block.module.scope, block.module.arguments.site()),
            instance: self.written.iter().any(varies).then(|| block.address()),
        }
    }
}

fn refers_to(attribute: &Attribute, roots: &[&str]) -> bool {
    let references = attribute.value.references();
    references
        .iter()
        .any(|reference| roots.contains(&&*reference.root))
}

fn written_name(block: &BlockInstance<'_>) -> Option<Name> {
    for argument in ["name", "workspace_name"] {
        if let Value::Text(name) = block.argument(argument) {
            return Some(name);
        }
    }
    None
}

/// Where the user would change the workspace's settings.
fn site(block: &BlockInstance<'_>) -> Site {
    if let Some(entry) = entry_site(block.bindings) {
        return entry;
    }
    let part = block.definition.base;
    match block.module.arguments.site() {
        Some(call) if uses_variables(part) => call,
        _ => part.site(0),
    }
}

fn uses_variables(part: Part<'_>) -> bool {
    let mut found = false;
    let body = &part.item.parsed().body;
    body.walk_attributes(&mut |attribute| found |= refers_to(attribute, &["var"]));
    found
}

fn working_directory(block: &BlockInstance<'_>) -> Option<RepoPath> {
    match block.argument("working_directory") {
        Value::Null => Some(RepoPath::top()),
        value => RepoPath::parse(value.as_exact()?),
    }
}

fn filter(block: &BlockInstance<'_>, vcs_repo: &VcsRepo<'_>) -> Filter {
    if !has_file_triggers(block, vcs_repo) {
        return Filter::Other;
    }
    let Some(patterns) = known_strings(&block.argument("trigger_patterns")) else {
        return Filter::Other;
    };
    if !patterns.is_empty() {
        return Filter::Patterns(patterns);
    }
    let Some(prefixes) = known_strings(&block.argument("trigger_prefixes")) else {
        return Filter::Other;
    };
    if !prefixes.is_empty() {
        return Filter::Prefixes(prefixes);
    }
    if means_to_filter(block) && vcs_repo.is_certain() {
        Filter::Empty
    } else {
        Filter::Other
    }
}

fn has_file_triggers(block: &BlockInstance<'_>, vcs_repo: &VcsRepo<'_>) -> bool {
    let enabled = block.argument("file_triggers_enabled");
    let is_enabled = enabled == Value::Null || enabled.to_bool() == Some(true);
    is_enabled && !vcs_repo.may_follow_tags() && is_unset(&block.argument("tags_regex"))
}

/// With none of these written it is a repository's one workspace, which rightly runs on every push.
fn means_to_filter(block: &BlockInstance<'_>) -> bool {
    block.definition.attribute("trigger_patterns").is_some()
        || !is_unset(&block.argument("file_triggers_enabled"))
        || !is_unset(&block.argument("working_directory"))
}

/// `None` unless it is a list of known strings. Null is an empty one.
fn known_strings(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::List(items) | Value::Set(items) => items
            .iter()
            .map(|item| item.as_exact().map(str::to_owned))
            .collect(),
        _ => None,
    }
}
