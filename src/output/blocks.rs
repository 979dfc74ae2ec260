//! Environments as the `environments` blocks of `.tfaffected.hcl` that declare them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::graph::{BackendSetting, Deployment, Environment};
use crate::quote;
use crate::repo::{PathPattern, RepoPath};

/// A block's keys, each with its expression.
type Attributes = Vec<(&'static str, String)>;

/// The blocks that declare the environments of `deployments`. Those that differ only in their names share one.
///
/// A root that a block names has no other environments, so pass all of a root's or none.
pub(crate) fn environment_blocks<'a>(
    deployments: impl IntoIterator<Item = &'a Deployment>,
) -> String {
    let mut alike = BTreeMap::<(&RepoPath, Attributes), Vec<&Environment>>::new();
    for deployment in deployments {
        if let Some(environment) = &deployment.environment {
            let root = &deployment.path;
            let speller = Speller {
                root,
                name: Some(&environment.name),
            };
            let key = (root, speller.settings(environment));
            alike.entry(key).or_default().push(environment);
        }
    }

    let mut roots_of = BTreeMap::<Attributes, Vec<&RepoPath>>::new();
    for ((root, template), environments) in alike {
        let names = environments.iter().map(|one| quote::hcl(&one.name));
        let mut attributes = vec![("names", list(names))];
        match environments[..] {
            [only] => attributes.extend(Speller { root, name: None }.settings(only)),
            _ => attributes.extend(template),
        }
        roots_of.entry(attributes).or_default().push(root);
    }

    let mut blocks = Vec::from_iter(roots_of);
    blocks.sort_by(|(_, ours), (_, theirs)| ours.cmp(theirs));
    let texts: Vec<String> = blocks
        .into_iter()
        .map(|(attributes, roots)| block(&roots, attributes))
        .collect();
    texts.join("\n")
}

fn block(roots: &[&RepoPath], mut attributes: Attributes) -> String {
    let glob = |root: &&RepoPath| quote::hcl(&PathPattern::escape(&root.to_string()));
    attributes.insert(0, ("roots", list(roots.iter().map(glob))));
    let width = attributes.iter().map(|(key, _)| key.len()).max();
    let width = width.unwrap_or_default();

    let mut text = "environments {\n".to_owned();
    for (key, expression) in attributes {
        text += &format!("  {key:width$} = {expression}\n");
    }
    text + "}\n"
}

/// On one line if that is short, and else with a line for each item.
fn list(items: impl Iterator<Item = String>) -> String {
    const LONGEST_LINE: usize = 80;
    let items = Vec::from_iter(items);
    let line = items.join(", ");
    if items.len() > 1 && line.len() > LONGEST_LINE {
        format!("[\n    {},\n  ]", items.join(",\n    "))
    } else {
        format!("[{line}]")
    }
}

fn map<'a>(entries: impl Iterator<Item = (&'a String, String)>) -> String {
    let entries: Vec<String> = entries
        .map(|(key, value)| format!("{} = {value}", quote::hcl(key)))
        .collect();
    format!("{{ {} }}", entries.join(", "))
}

/// Writes the settings of one environment as HCL.
struct Speller<'a> {
    root: &'a RepoPath,
    /// The word to write as `${name}`.
    name: Option<&'a str>,
}

impl Speller<'_> {
    fn settings(&self, environment: &Environment) -> Attributes {
        let settings = &environment.settings;
        let mut attributes = Attributes::new();
        if let Some(workspace) = &settings.workspace {
            attributes.push(("workspace", self.string(workspace)));
        }
        if !settings.var_files.is_empty() {
            let files = settings.var_files.iter().map(|file| self.file(file));
            attributes.push(("var_files", list(files)));
        }
        if !settings.backend_config.is_empty() {
            let items = settings.backend_config.iter().map(|setting| match setting {
                BackendSetting::File(file) => self.file(file),
                BackendSetting::Pair { key, value } => self.string(&format!("{key}={value}")),
            });
            attributes.push(("backend_config", list(items)));
        }
        for (key, texts) in [("vars", &settings.vars), ("env", &settings.env)] {
            if !texts.is_empty() {
                let entries = texts.iter().map(|(name, text)| (name, self.string(text)));
                attributes.push((key, map(entries)));
            }
        }
        if !environment.meta.is_empty() {
            attributes.push(("meta", self.object(&environment.meta)));
        }
        attributes
    }

    fn file(&self, file: &RepoPath) -> String {
        match self.root.strip_from(file) {
            Some(within) => self.string(within),
            None => self.string(&format!("/{file}")),
        }
    }

    fn object(&self, entries: &serde_json::Map<String, Value>) -> String {
        map(entries.iter().map(|(key, value)| (key, self.value(value))))
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::String(text) => self.string(text),
            Value::Array(items) => list(items.iter().map(|item| self.value(item))),
            Value::Object(entries) => self.object(entries),
            Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
        }
    }

    fn string(&self, text: &str) -> String {
        let Some(name) = self.name else {
            return quote::hcl(text);
        };
        if text == name {
            return "name".to_owned();
        }

        // A `$` in front would turn `${name}` into an escape.
        let joins_word = |c: char| c.is_alphanumeric() || c == '$';
        let mut pieces = Vec::new();
        let mut start = 0;
        for (at, _) in text.match_indices(name) {
            let end = at + name.len();
            if !text[..at].ends_with(joins_word) && !text[end..].starts_with(joins_word) {
                pieces.push(&text[start..at]);
                start = end;
            }
        }
        pieces.push(&text[start..]);

        let escaped: Vec<String> = pieces.into_iter().map(without_quotes).collect();
        format!("\"{}\"", escaped.join("${name}"))
    }
}

/// `text` as it stands between the quotes of an HCL string.
fn without_quotes(text: &str) -> String {
    let quoted = quote::hcl(text);
    quoted[1..quoted.len() - 1].to_owned()
}
