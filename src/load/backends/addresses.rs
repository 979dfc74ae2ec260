//! Where each kind of backend keeps its state.

use std::sync::Arc;

use crate::eval::{HOLE, Value, may_be_equal};
use crate::graph::Address;
use crate::limits;
use crate::load::location::Location;
use crate::repo::RepoPath;

/// The types that a backend is taken to have when its type comes from outside.
const REMOTE_TYPES: [&str; 5] = ["s3", "gcs", "azurerm", "consul", "remote"];

/// Who the settings belong to.
#[derive(Clone, Copy)]
pub(crate) enum Party<'a> {
    /// A backend, with the workspace if that is known. A setting that it leaves out may come from `-backend-config`,
    /// so it is unknown.
    Writer(Option<&'a str>),
    /// A `terraform_remote_state`, with its `workspace` argument.
    Reader(&'a Value),
}

/// The addresses that a backend of type `backend` may have with `config`. Local paths start in `dir`.
pub(crate) fn addresses(
    backend: &Value,
    config: &Value,
    party: Party<'_>,
    dir: &RepoPath,
) -> Vec<Address> {
    let mut addresses = Vec::new();
    for backend in backend.alternatives() {
        if backend.loss().is_some() {
            addresses.push(any_address());
        }
        let types = match backend.as_exact() {
            Some(backend) => vec![backend],
            None if *backend == Value::Unknown => REMOTE_TYPES.to_vec(),
            None => Vec::new(),
        };
        for backend in types {
            for config in config.alternatives() {
                addresses.extend(Settings { config, party, dir }.addresses(backend));
            }
        }
    }
    addresses
}

fn any_address() -> Address {
    let hole: Arc<str> = HOLE.to_string().into();
    Address {
        family: hole.clone(),
        server: hole.clone(),
        store: hole.clone(),
        key: hole,
        workspace_keys: None,
        workspace: None,
        is_lost: true,
    }
}

/// The values that one part of an address may have.
#[derive(Clone, Default)]
struct Choices {
    texts: Vec<String>,
    is_lost: bool,
}

impl Choices {
    fn one(text: &str) -> Self {
        Self {
            texts: vec![text.to_owned()],
            is_lost: false,
        }
    }

    /// `default` stands in for null.
    fn of(value: &Value, default: &str) -> Self {
        let text = |value: &Value| {
            value
                .to_text()
                .map_or_else(|| default.to_owned(), |text| text.to_string())
        };
        Self {
            texts: value.alternatives().iter().map(text).collect(),
            is_lost: value.loss().is_some(),
        }
    }

    fn map(mut self, change: impl Fn(&str) -> String) -> Self {
        self.texts = self.texts.iter().map(|text| change(text)).collect();
        self
    }

    fn or(mut self, other: Self) -> Self {
        self.texts.extend(other.texts);
        self.texts.sort_unstable();
        self.texts.dedup();
        self.is_lost |= other.is_lost;
        self
    }

    /// Each of these, followed by `separator` and each of `seconds`.
    fn then(self, separator: &str, seconds: &Self) -> Self {
        let firsts = self.few_enough_for(seconds.texts.len());
        let mut texts = Vec::new();
        for first in &firsts.texts {
            texts.extend(
                seconds
                    .texts
                    .iter()
                    .map(|second| format!("{first}{separator}{second}")),
            );
        }
        Self {
            texts,
            is_lost: firsts.is_lost || seconds.is_lost,
        }
    }

    /// If there are too many to combine with `others` more, one hole stands for them all.
    fn few_enough_for(self, others: usize) -> Self {
        if self.texts.len() == 1 || self.texts.len().saturating_mul(others) <= limits::COMBINATIONS
        {
            return self;
        }
        Self {
            texts: vec![HOLE.to_string()],
            is_lost: true,
        }
    }
}

struct Settings<'a> {
    config: &'a Value,
    party: Party<'a>,
    dir: &'a RepoPath,
}

impl Settings<'_> {
    fn addresses(&self, backend: &str) -> Vec<Address> {
        let Some((stores, keys)) = self.stores_and_keys(backend) else {
            return Vec::new();
        };
        let family: Arc<str> = if backend == "cloud" {
            "remote"
        } else {
            backend
        }
        .into();
        let server = self.server(backend);
        let (keys, workspace_prefixes) = match (backend, self.party) {
            ("s3", Party::Reader(workspace)) => {
                (self.s3_keys_for(workspace, keys), Choices::default())
            }
            ("s3", Party::Writer(Some(workspace))) => (
                self.s3_keys_for(&Value::text(workspace), keys),
                Choices::default(),
            ),
            ("s3", Party::Writer(None)) => (keys, self.s3_prefixes()),
            _ => (keys, Choices::default()),
        };
        let prefixes = workspace_prefixes.few_enough_for(keys.texts.len());
        let stores = stores.few_enough_for(keys.texts.len() * prefixes.texts.len().max(1));
        let is_lost = stores.is_lost || keys.is_lost;
        let mut addresses = Vec::new();
        for key in &keys.texts {
            let (key, workspace) = self.split_workspace(backend, key);
            let mut workspace_keys: Vec<Option<Arc<str>>> = Vec::new();
            for prefix in &prefixes.texts {
                workspace_keys.push(Some(
                    format!("{prefix}/{HOLE}/{key}")
                        .trim_start_matches('/')
                        .into(),
                ));
            }
            if workspace_keys.is_empty() {
                workspace_keys.push(None);
            }
            for store in &stores.texts {
                addresses.extend(workspace_keys.iter().map(|workspace_keys| Address {
                    family: family.clone(),
                    server: server.clone(),
                    store: store.as_str().into(),
                    key: key.as_str().into(),
                    workspace_keys: workspace_keys.clone(),
                    workspace: workspace.clone(),
                    is_lost,
                }));
            }
        }
        addresses
    }

    /// The key of the default workspace's state, and the workspace that is meant if that is known.
    ///
    /// Some backends put another workspace's name in the key, and a reader may spell that key out.
    fn split_workspace(&self, backend: &str, key: &str) -> (String, Option<Arc<str>>) {
        let spelled_out = match backend {
            // Their keys already tell the workspaces apart.
            "s3" | "remote" | "cloud" => return (key.to_owned(), None),
            "azurerm" => split_after(key, "env:"),
            "consul" => split_after(key, "-env:"),
            "local" => key.split_once("terraform.tfstate.d/").map(|(root, rest)| {
                let workspace = rest.rsplit_once('/').map(|(workspace, _)| workspace);
                (format!("{root}terraform.tfstate"), workspace)
            }),
            _ => None,
        };
        let (key, spelled_out) = spelled_out.unwrap_or((key.to_owned(), None));
        let workspace = match self.party {
            _ if spelled_out.is_some() => spelled_out,
            Party::Writer(workspace) => workspace,
            // An unknown part may spell out any workspace.
            Party::Reader(Value::Null) if key.contains(HOLE) => None,
            Party::Reader(Value::Null) => Some("default"),
            Party::Reader(workspace) => workspace.as_exact(),
        };
        (key, workspace.map(Arc::from))
    }

    /// `None` for a backend that we do not know.
    fn stores_and_keys(&self, backend: &str) -> Option<(Choices, Choices)> {
        let none = || Choices::one("");
        Some(match backend {
            "s3" => (self.required("bucket"), self.required("key")),
            "oci" => (
                self.required("bucket"),
                self.defaulted("key", "terraform.tfstate"),
            ),
            "gcs" => (
                self.required("bucket"),
                self.defaulted("prefix", "").map(as_folder),
            ),
            "azurerm" => (
                self.required("storage_account_name")
                    .then("/", &self.required("container_name")),
                self.required("key"),
            ),
            "oss" | "cos" => {
                let prefixes = self.defaulted("prefix", if backend == "oss" { "env:" } else { "" });
                let keys = prefixes
                    .map(as_folder)
                    .then("/", &self.optional("key", "terraform.tfstate"));
                (
                    self.required("bucket"),
                    keys.map(|key| key.trim_start_matches('/').to_owned()),
                )
            }
            "remote" | "cloud" => (self.required("organization"), self.workspace_names()),
            "local" => (none(), self.local_files()),
            "consul" => (none(), self.required("path")),
            "http" => (none(), self.required("address").map(without_user)),
            "pg" => {
                let databases = self.required("conn_str").map(database_of);
                (
                    databases,
                    self.optional("schema_name", "terraform_remote_state"),
                )
            }
            "kubernetes" => (self.required("namespace"), self.required("secret_suffix")),
            _ => return None,
        })
    }

    /// The settings that put two states apart although their stores and keys are equal.
    fn server(&self, backend: &str) -> Arc<str> {
        let get = |name| self.config.get(name);
        let settings = match backend {
            "s3" => vec![(get("endpoints").get("s3"), ""), (get("endpoint"), "")],
            "oci" => vec![(get("namespace"), "")],
            "pg" => vec![(get("table_name"), "states")],
            "remote" | "cloud" => vec![(get("hostname"), "app.terraform.io")],
            // Their server is usually set outside the block.
            "consul" | "kubernetes" => vec![(Value::Unknown, "")],
            _ => Vec::new(),
        };
        let texts = settings
            .iter()
            .map(|(value, default)| value.to_text().unwrap_or_else(|| (*default).into()));
        texts.collect::<Vec<_>>().concat().into()
    }

    fn optional(&self, name: &str, default: &str) -> Choices {
        Choices::of(&self.config.get(name), default)
    }

    fn required(&self, name: &str) -> Choices {
        let hole = HOLE.to_string();
        let choices = self.optional(name, &hole);
        match self.party {
            // A partial configuration may hold a place with an empty string.
            Party::Writer(_) => {
                choices.map(|text| if text.is_empty() { &hole } else { text }.to_owned())
            }
            Party::Reader(_) => choices,
        }
    }

    /// A setting that has a default, and that a writer's pipeline often gives nevertheless.
    fn defaulted(&self, name: &str, default: &str) -> Choices {
        match self.party {
            Party::Writer(_) => self.optional(name, default).or(self.required(name)),
            Party::Reader(_) => self.optional(name, default),
        }
    }

    /// S3 alone puts other workspaces under a key that has nothing in common with the front of the default one's.
    fn s3_prefixes(&self) -> Choices {
        self.optional("workspace_key_prefix", "env:").map(as_folder)
    }

    fn s3_keys_for(&self, workspace: &Value, keys: Choices) -> Choices {
        let mut names = Choices::of(workspace, "default");
        let may_be_default = names.texts.iter().any(|name| may_be_equal(name, "default"));
        names.texts.retain(|name| name != "default");
        let others = self.s3_prefixes().then("/", &names).then("/", &keys);
        let others = others.map(|key| key.trim_start_matches('/').to_owned());
        if may_be_default {
            others.or(keys)
        } else {
            others
        }
    }

    /// The names that a `workspaces` block allows. With only tags, the name is unknown.
    fn workspace_names(&self) -> Choices {
        let block = self.config.get("workspaces").each(|block| match block {
            Value::List(blocks) => Value::one_of(blocks.iter().cloned()),
            block => block.clone(),
        });
        let hole = HOLE.to_string();
        let name = block.get("name");
        if name != Value::Null {
            return Choices::of(&name, &hole);
        }
        let suffixes = match self.party {
            Party::Reader(workspace) => Choices::of(workspace, &hole),
            Party::Writer(workspace) => Choices::one(workspace.unwrap_or(&hole)),
        };
        Choices::of(&block.get("prefix"), "").then("", &suffixes)
    }

    /// `path` is the default workspace's file, and one in `workspace_dir` stands for those of the others.
    fn local_files(&self) -> Choices {
        let folder = self.config.get("workspace_dir");
        let mut paths = Choices::default();
        if folder != Value::Null {
            paths = Choices::of(&folder, "terraform.tfstate.d")
                .then("/", &Choices::one("terraform.tfstate"));
        }
        if folder == Value::Null
            || self.config.get("path") != Value::Null
            || matches!(self.party, Party::Writer(_))
        {
            paths = paths.or(self.optional("path", "terraform.tfstate"));
        }
        let is_lost = paths.is_lost;
        // A lost part may climb anywhere.
        paths.map(|path| {
            if is_lost {
                HOLE.to_string()
            } else {
                local_key(self.dir, path)
            }
        })
    }
}

fn as_folder(text: &str) -> String {
    text.trim_matches('/').to_owned()
}

/// The key in front of `mark`, and the workspace's name after it.
fn split_after<'k>(key: &'k str, mark: &str) -> Option<(String, Option<&'k str>)> {
    let (key, workspace) = key.rsplit_once(mark)?;
    (!key.is_empty() && !workspace.contains('/')).then(|| (key.to_owned(), Some(workspace)))
}

/// One spelling for all the URLs of one PostgreSQL database.
fn database_of(url: &str) -> String {
    let address = without_user(url.split('?').next().unwrap_or(url));
    address
        .replacen("postgresql://", "postgres://", 1)
        .replacen(":5432/", "/", 1)
}

/// A reader often logs in as someone else.
fn without_user(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

/// A state file's path from the top, or its absolute path when that lies outside.
fn local_key(dir: &RepoPath, path: &str) -> String {
    match Location::of_text(dir, path) {
        Location::Exact(path) => path.as_str().to_owned(),
        Location::Pattern(base, pattern) => base
            .child(&pattern.text().replace('\\', ""))
            .as_str()
            .to_owned(),
        Location::Outside if path.starts_with(['/', '~']) => path.to_owned(),
        Location::Outside => above_top(dir, path),
        Location::Unknown | Location::Lost(_) => HOLE.to_string(),
    }
}

/// Cleans a path from `dir` that climbs out of the repository. It then starts with `..`.
fn above_top(dir: &RepoPath, path: &str) -> String {
    let mut names: Vec<&str> = dir.components().collect();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => {
                names.truncate(names.len() - 1)
            }
            _ => names.push(name),
        }
    }
    names.join("/")
}
