//! Notes the archives and HCP Terraform workspaces that the walk comes upon.

use super::definition::{Definition, Part};
use super::instance::body_value;
use super::walk::Visit;
use crate::eval::syntax::{Block, Expr, Name};
use crate::eval::{HOLE, Value};
use crate::graph::{Archive, Filter, Repository, Via, Workspace};
use crate::load::locate::{Located, locate};
use crate::load::trail::mentions;
use crate::repo::{RepoPath, Site};

/// The arguments in which remote modules take a workspace's repository.
const REPOSITORY_ARGUMENTS: [&str; 4] = [
    "vcs_repo",
    "vcs_repo_identifier",
    "vcs_identifier",
    "vcs_repository",
];

type Bindings<'a> = &'a [(Name, Value)];

/// A workspace's `vcs_repo`, and the text that it was worked out from.
struct Connection {
    settings: Value,
    expression: String,
}

impl Visit<'_> {
    /// The archive's sources are the looks from `first_look` on.
    pub(super) fn note_archive(
        &self,
        definition: &Definition<'_>,
        bindings: Bindings<'_>,
        first_look: usize,
    ) {
        let (view, dir) = (self.instance.walk.view, self.instance.walk.dir);
        let argument = |name| self.instance.argument(definition, name, bindings);
        let source_dir = argument("source_dir");
        if self.holder.is_none()
            || (source_dir == Value::Null && argument("source_file") == Value::Null)
        {
            return;
        }
        let mode = argument("output_file_mode");
        let is_unset = |mode: &Value| *mode == Value::Null || mode.as_exact() == Some("");
        let is_set = |mode: &Value| !is_unset(mode) && *mode != Value::Unknown;
        let modes = mode.alternatives();
        let has_mode = modes
            .iter()
            .all(is_set)
            .then_some(true)
            .or(modes.iter().all(is_unset).then_some(false));
        let output = match argument("output_path")
            .as_exact()
            .map(|path| locate(dir, path, ""))
        {
            Some(Located::Exact(path)) => Some(path),
            _ => None,
        };
        let is_known_dir =
            source_dir.is_known() && source_dir != Value::Null && argument("excludes").is_known();
        let mut record = view.record();
        let looks = record
            .inputs
            .looks
            .iter()
            .skip(first_look)
            .filter(|look| look.via == Via::Archive);
        let sources = looks.map(|look| look.target.clone()).collect();
        let (address, site) = (address(definition.base, bindings), definition.base.start());
        record.usage.archives.push(Archive {
            address,
            site,
            sources,
            has_mode,
            output,
            is_known_dir,
        });
    }

    /// Notes each instance of `part`, if it is a `tfe_workspace`.
    pub(super) fn note_workspace_resources(&self, part: Part<'_>) {
        if part.item.kind() != "resource" || part.item.label() != "tfe_workspace" {
            return;
        }
        for definition in self.instance.module.definitions_from(part) {
            for bindings in self.instance.repetitions(&definition) {
                let connection = definition
                    .blocks()
                    .find_map(|(part, block)| self.connection(part, block, &bindings));
                if let Some(connection) = connection {
                    self.note_workspace(&definition, &bindings, &connection);
                }
            }
        }
    }

    /// Notes each instance of `part`, if it hands a workspace's settings to a module that we cannot see.
    pub(super) fn note_workspace_calls(&self, part: Part<'_>) {
        let text = part.item.text();
        if part.item.kind() != "module"
            || !mentions(text, "working_directory")
            || !text.contains("trigger_p")
        {
            return;
        }
        for call in self.instance.module.definitions_from(part) {
            let has = |name| call.attribute(name).is_some();
            let is_remote = self
                .instance
                .argument(&call, "source", &[])
                .as_exact()
                .is_some_and(|s| !super::is_local_source(s));
            if !is_remote
                || !has("working_directory")
                || !(has("trigger_patterns") || has("trigger_prefixes"))
            {
                continue;
            }
            let written = REPOSITORY_ARGUMENTS
                .iter()
                .find_map(|name| call.attribute(name));
            for bindings in self.instance.repetitions(&call) {
                let settings = written.map_or(Value::Unknown, |written| {
                    self.instance.evaluate(written, &bindings)
                });
                let expression = written
                    .map(|(_, attribute)| attribute.source.to_string())
                    .unwrap_or_default();
                if settings != Value::Null
                    && settings.rounds().is_none_or(|rounds| !rounds.is_empty())
                {
                    self.note_workspace(
                        &call,
                        &bindings,
                        &Connection {
                            settings,
                            expression,
                        },
                    );
                }
            }
        }
    }

    /// What `block` says, if it is or certainly makes a `vcs_repo` block.
    fn connection(
        &self,
        part: Part<'_>,
        block: &Block,
        bindings: Bindings<'_>,
    ) -> Option<Connection> {
        let (mut bindings, mut expression, mut content) = (bindings.to_vec(), String::new(), block);
        if &*block.kind == "dynamic" && block.label() == "vcs_repo" {
            let for_each = block.body.attribute("for_each")?;
            let round = self
                .instance
                .evaluate((part, for_each), &bindings)
                .rounds()?
                .pop()?;
            let iterator = match block
                .body
                .attribute("iterator")
                .map(|attribute| &attribute.value)
            {
                Some(Expr::Variable(name)) => name.clone(),
                _ => "vcs_repo".into(),
            };
            let fields = [("key".into(), round.key), ("value".into(), round.value)];
            bindings.push((iterator, Value::map(fields.into())));
            expression.push_str(&for_each.source);
            content = block
                .body
                .blocks("content")
                .next()
                .filter(|_| round.is_certain)?;
        } else if &*block.kind != "vcs_repo" {
            return None;
        }
        expression.push_str(&content.body.attribute("identifier")?.source);
        let settings = body_value(&content.body, &|attribute| {
            self.instance.evaluate((part, attribute), &bindings)
        });
        Some(Connection {
            settings,
            expression,
        })
    }

    fn note_workspace(
        &self,
        definition: &Definition<'_>,
        bindings: Bindings<'_>,
        connection: &Connection,
    ) {
        let Some(holder) = self.holder else { return };
        let argument = |name: &str| self.instance.argument(definition, name, bindings);
        let address = address(definition.base, bindings);
        let names = ["name", "workspace_name"].map(argument);
        let name = names.iter().find_map(|name| {
            if let Value::Text(text) = name {
                Some(text.replace(HOLE, "*"))
            } else {
                None
            }
        });
        let name = name.unwrap_or_else(|| address.clone());

        let settings = &connection.settings;
        let is_block = matches!(settings, Value::Map(_));
        let repository = match if is_block {
            settings.get("identifier")
        } else {
            settings.clone()
        }
        .as_exact()
        {
            Some(identifier) => Repository::Named(identifier.to_lowercase()),
            None => {
                let varies = ["each", "count"]
                    .iter()
                    .any(|name| mentions(&connection.expression, name));
                let scope = format!("{} {}", holder.index(), if varies { &address } else { "" });
                Repository::Written {
                    expression: connection.expression.clone(),
                    scope,
                }
            }
        };
        let working_directory = match argument("working_directory") {
            Value::Null => Some(RepoPath::top()),
            value => value.as_exact().and_then(RepoPath::parse),
        };

        let is_blank = |value: Value| value == Value::Null || value.as_exact() == Some("");
        let enabled = argument("file_triggers_enabled");
        let is_on = (enabled == Value::Null || enabled.to_bool() == Some(true))
            && (!is_block || is_blank(settings.get("tags_regex")))
            && is_blank(argument("tags_regex"));
        // With none of this written it is a repository's one workspace, which rightly runs on every push.
        let means_to_filter = [
            "file_triggers_enabled",
            "trigger_patterns",
            "working_directory",
        ]
        .iter()
        .any(|name| {
            definition.attribute(name).is_some()
                && (*name == "trigger_patterns" || !is_blank(argument(name)))
        });
        let is_connected =
            !connection.expression.is_empty() && (is_block || settings.as_exact().is_some());
        let filter = match (
            strings(&argument("trigger_patterns")),
            strings(&argument("trigger_prefixes")),
        ) {
            (Some(patterns), _) if is_on && !patterns.is_empty() => Filter::Patterns(patterns),
            (Some(_), Some(prefixes)) if is_on && !prefixes.is_empty() => {
                Filter::Prefixes(prefixes)
            }
            (Some(_), Some(_)) if is_on && means_to_filter && is_connected => Filter::Empty,
            _ => Filter::Other,
        };

        let takes_arguments = mentions(definition.base.item.text(), "var");
        let site = entry_site(bindings)
            .or_else(|| self.instance.arguments.site().filter(|_| takes_arguments))
            .unwrap_or_else(|| definition.base.start());
        let workspace = Workspace {
            name,
            site,
            repository,
            working_directory,
            filter,
        };
        self.instance
            .walk
            .view
            .record()
            .usage
            .workspaces
            .push(workspace);
    }
}

/// Where the object in `each.value` is written.
pub(super) fn entry_site(bindings: Bindings<'_>) -> Option<Site> {
    match bindings.first()?.1.get("value") {
        Value::Map(entry) => entry.origin.clone(),
        _ => None,
    }
}

/// The address of a block's instance within its module.
fn address(part: Part<'_>, bindings: Bindings<'_>) -> String {
    let kind = Some(part.item.kind()).filter(|kind| *kind != "resource");
    let labels = part
        .block()
        .into_iter()
        .flat_map(|block| &block.labels)
        .map(|label| &**label);
    let name = kind.into_iter().chain(labels).collect::<Vec<_>>().join(".");
    let Some((_, round)) = bindings.first() else {
        return name;
    };
    match (round.get("key").as_exact(), round.get("index").to_number()) {
        (Some(key), _) => format!("{name}[{key:?}]"),
        (None, Some(index)) => format!("{name}[{index}]"),
        (None, None) => name,
    }
}

/// A list of known strings. Null is an empty one.
fn strings(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::List(items) | Value::Set(items) => items
            .iter()
            .map(|item| Some(item.as_exact()?.to_owned()))
            .collect(),
        _ => None,
    }
}
