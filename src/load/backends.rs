//! Where each kind of backend keeps its state.

use std::sync::Arc;

use super::locate::{Located, locate};
use crate::eval::{HOLE, Value};
use crate::graph::Address;
use crate::repo::RepoPath;

/// More alternatives than this for one setting are taken as unknown.
const MOST_ALTERNATIVES: usize = 64;

/// Who the settings belong to.
#[derive(Clone, Copy)]
pub(super) enum Party<'a> {
    /// A backend. A setting that it leaves out may come from `-backend-config`, so it is unknown.
    Writer,
    /// A `terraform_remote_state`, with its `workspace` argument.
    Reader(&'a Value),
}

/// The addresses that `config` may describe. Local paths start in `dir`.
pub(super) fn addresses(
    backend: &str,
    config: &Value,
    party: Party<'_>,
    dir: &RepoPath,
) -> Vec<Address> {
    let hole = HOLE.to_string();
    let setting = |name: &str, default: &str| texts(&config.get(name), default);
    let changed = |texts: Vec<String>, change: &dyn Fn(&str) -> String| -> Vec<String> {
        texts.iter().map(|text| change(text)).collect()
    };
    // A partial configuration may hold a place with an empty string.
    let is_writer = matches!(party, Party::Writer);
    let required = |name: &str| {
        changed(setting(name, &hole), &|text| {
            if is_writer && text.is_empty() {
                hole.clone()
            } else {
                text.to_owned()
            }
        })
    };
    let folder = |name: &str, default: &str| {
        changed(setting(name, default), &|text| {
            text.trim_matches('/').to_owned()
        })
    };
    let (family, stores, keys) = match backend {
        "s3" | "oci" => (backend, required("bucket"), required("key")),
        "gcs" => (
            backend,
            required("bucket"),
            folder("prefix", if is_writer { &hole } else { "" }),
        ),
        "azurerm" => (
            backend,
            joined(
                &required("storage_account_name"),
                &required("container_name"),
            ),
            changed(required("key"), &|key| without_workspace(key, "env:")),
        ),
        "oss" | "cos" => {
            let prefixes = folder("prefix", if backend == "oss" { "env:" } else { "" });
            let keys = joined(&prefixes, &setting("key", "terraform.tfstate"));
            (
                backend,
                required("bucket"),
                changed(keys, &|key| key.trim_start_matches('/').to_owned()),
            )
        }
        "remote" | "cloud" => (
            "remote",
            required("organization"),
            workspaces(&config.get("workspaces"), party),
        ),
        "local" => {
            let paths = local_paths(config, party);
            (
                backend,
                vec![String::new()],
                paths.iter().filter_map(|path| local(dir, path)).collect(),
            )
        }
        "consul" => (
            backend,
            vec![String::new()],
            changed(required("path"), &|path| without_workspace(path, "-env:")),
        ),
        "http" => (
            backend,
            vec![String::new()],
            changed(required("address"), &without_user),
        ),
        "pg" => {
            let database = |url: &str| without_user(url.split('?').next().unwrap_or(url));
            (
                backend,
                changed(required("conn_str"), &database),
                setting("schema_name", "terraform_remote_state"),
            )
        }
        "kubernetes" => (backend, required("namespace"), required("secret_suffix")),
        _ => return Vec::new(),
    };
    // S3 alone puts other workspaces under a key that has nothing in common with the front of the default one's.
    let prefixes = if backend == "s3" {
        folder("workspace_key_prefix", "env:")
    } else {
        Vec::new()
    };
    let in_workspace = |key: &str, workspace: &str| -> Vec<String> {
        prefixes
            .iter()
            .map(|prefix| {
                format!("{prefix}/{workspace}/{key}")
                    .trim_start_matches('/')
                    .to_owned()
            })
            .collect()
    };
    let places = keys
        .iter()
        .flat_map(|key| -> Vec<(String, Option<Arc<str>>)> {
            match party {
                _ if prefixes.is_empty() => vec![(key.clone(), None)],
                Party::Writer => in_workspace(key, &hole)
                    .into_iter()
                    .map(|keys| (key.clone(), Some(keys.into())))
                    .collect(),
                Party::Reader(workspace) => {
                    let keys = texts(workspace, "default").into_iter();
                    let keys = keys.flat_map(|name| {
                        if name == "default" {
                            vec![key.clone()]
                        } else {
                            in_workspace(key, &name)
                        }
                    });
                    keys.map(|key| (key, None)).collect()
                }
            }
        });
    let addresses = places.flat_map(|(key, workspace_keys)| {
        stores.iter().map(move |store| Address {
            family: family.into(),
            store: store.as_str().into(),
            key: key.as_str().into(),
            workspace_keys: workspace_keys.clone(),
        })
    });
    addresses
        .take(MOST_ALTERNATIVES * MOST_ALTERNATIVES)
        .collect()
}

fn texts(value: &Value, default: &str) -> Vec<String> {
    if value.alternatives().len() > MOST_ALTERNATIVES {
        return vec![HOLE.to_string()];
    }
    value
        .alternatives()
        .iter()
        .map(|value| {
            value
                .to_text()
                .map_or_else(|| default.to_owned(), |text| text.to_string())
        })
        .collect()
}

fn joined(firsts: &[String], seconds: &[String]) -> Vec<String> {
    firsts
        .iter()
        .flat_map(|first| {
            seconds
                .iter()
                .map(move |second| format!("{first}/{second}"))
        })
        .take(MOST_ALTERNATIVES)
        .collect()
}

/// Some backends put `mark` and the workspace's name after the key. That state is still the same root's.
fn without_workspace(key: &str, mark: &str) -> String {
    let split = key
        .rsplit_once(mark)
        .filter(|(key, workspace)| !key.is_empty() && !workspace.contains('/'));
    split.map_or(key, |(key, _)| key).to_owned()
}

/// A reader often logs in as someone else.
fn without_user(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let user = rest
        .split('/')
        .next()
        .and_then(|authority| authority.rfind('@'));
    format!(
        "{scheme}://{}",
        user.and_then(|at| rest.get(at + 1..)).unwrap_or(rest)
    )
}

/// `path` is the default workspace's file, and one in `workspace_dir` stands for those of the others.
fn local_paths(config: &Value, party: Party<'_>) -> Vec<String> {
    let (path, folder) = (config.get("path"), config.get("workspace_dir"));
    let folders = folder.alternatives().iter().filter_map(Value::to_text);
    let mut paths: Vec<String> = folders
        .map(|folder| format!("{folder}/terraform.tfstate"))
        .collect();
    if paths.is_empty() || path != Value::Null || matches!(party, Party::Writer) {
        paths.splice(..0, texts(&path, "terraform.tfstate"));
    }
    paths
}

/// The names that a `workspaces` block allows. With only tags, the name is unknown.
fn workspaces(block: &Value, party: Party<'_>) -> Vec<String> {
    let block = block.each(|block| match block {
        Value::List(blocks) => Value::one_of(blocks.iter().cloned()),
        block => block.clone(),
    });
    match (block.get("name"), party) {
        (Value::Null, Party::Reader(workspace)) => {
            let (prefixes, names) = (
                texts(&block.get("prefix"), ""),
                texts(workspace, &HOLE.to_string()),
            );
            prefixes
                .iter()
                .flat_map(|prefix| names.iter().map(move |name| format!("{prefix}{name}")))
                .collect()
        }
        (Value::Null, Party::Writer) => texts(&block.get("prefix"), "")
            .iter()
            .map(|prefix| format!("{prefix}{HOLE}"))
            .collect(),
        (name, _) => texts(&name, &HOLE.to_string()),
    }
}

/// A state file's path from the top, or its absolute path when that lies outside.
fn local(dir: &RepoPath, path: &str) -> Option<String> {
    let key = match locate(dir, path, "") {
        Located::Exact(path) => path.as_str().to_owned(),
        Located::Pattern(base, pattern) => base
            .child(&pattern.text().replace('\\', ""))
            .as_str()
            .to_owned(),
        Located::Outside if path.starts_with(['/', '~']) => path.to_owned(),
        // Climb out through as many directories as a path is likely to.
        Located::Outside => RepoPath::parse(&"^/".repeat(16))?
            .join(dir.as_str())?
            .join(path)?
            .as_str()
            .to_owned(),
        Located::Unknown => return None,
    };
    // A workspace's file stands for the root's state as the default one does.
    Some(match key.split_once("terraform.tfstate.d/") {
        Some((root, _)) => format!("{root}terraform.tfstate"),
        None => key,
    })
}
