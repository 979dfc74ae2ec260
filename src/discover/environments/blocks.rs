//! The `environments` blocks of `.tfaffected.hcl`.

use std::collections::BTreeMap;

use anyhow::{Error, Result};

use crate::discover::config_file::{ItemOfFile, document, items};
use crate::discover::roots::{Root, find};
use crate::eval::syntax::{Attribute, Block};
use crate::eval::{Budget, Entries, Scope, Value, call_function, evaluate_strictly};
use crate::graph::{
    BackendSetting, Environment, EnvironmentSource, FileSet, RootKind, RootMatcher, ScopeId,
    Settings,
};
use crate::load::Store;
use crate::load::paths::Reader;
use crate::load::view::View;
use crate::repo::{Node, RepoPath, Site};

pub(crate) const KEYS: [&str; 8] = [
    "roots",
    "names",
    "workspace",
    "var_files",
    "backend_config",
    "vars",
    "env",
    "meta",
];

/// Reading the rules has checked that each block has only these keys, and the two that it needs.
pub(super) fn environments(
    store: &Store,
    roots: &[Root],
) -> Result<BTreeMap<RepoPath, Vec<Environment>>> {
    let mut by_root = BTreeMap::<RepoPath, Vec<Environment>>::new();
    let Some(document) = document(store)? else {
        return Ok(by_root);
    };
    for item in items(&document) {
        for block in item.body.blocks("environments") {
            let globs = item.required(block, "roots")?;
            let matcher = RootMatcher::new(&globs, |dir| find(roots, dir).is_some());
            let candidates = globs
                .candidates(roots, |root| root.survey.dir())
                .into_iter()
                .map(|at| &roots[at]);
            for root in candidates.filter(|root| matcher.matches(root.survey.dir())) {
                // A Terraform stack has deployments of its own, which only HCP Terraform runs.
                if root.dialect.kind() != RootKind::Stack {
                    let dir = root.survey.dir();
                    add_environments(
                        store,
                        &item,
                        block,
                        dir,
                        by_root.entry(dir.clone()).or_default(),
                    )?;
                }
            }
        }
    }
    by_root.retain(|_, found| !found.is_empty());
    Ok(by_root)
}

fn add_environments(
    store: &Store,
    item: &ItemOfFile<'_>,
    block: &Block,
    root: &RepoPath,
    found: &mut Vec<Environment>,
) -> Result<()> {
    let budget = Budget::default();
    let view = View::new(store, &budget, root);
    let for_root = Evaluation {
        store,
        item,
        block,
        reader: Reader {
            view: &view,
            scope: ScopeId::ROOT,
            start: item.start.clone(),
            is_generated: false,
            dir: root,
        },
        name: None,
    };
    let first = found.len();
    for name in for_root.strings("names")? {
        if !Environment::is_valid_name(&name) {
            return Err(for_root.fault(
                "names",
                "has a name that is empty or holds a control character. Remove it",
            ));
        }
        if found.iter().any(|earlier| *earlier.name == *name) {
            return Err(for_root.fault(
                "names",
                &format!("gives {name:?} a second time. Name it in one place"),
            ));
        }
        let for_environment = Evaluation {
            name: Some(&name),
            reader: for_root.reader.clone(),
            ..for_root
        };
        found.push(Environment {
            settings: for_environment.settings()?,
            meta: for_environment.meta()?,
            ..Environment::new(&name, EnvironmentSource::Declared, item.start.clone())
        });
    }

    let read = view.finish(RootKind::Terraform);
    let mut defined_by = vec![FileSet::File(item.start.file.clone())];
    defined_by.extend(
        read.deployment
            .inputs
            .iter()
            .map(|input| input.files.clone()),
    );
    let defined_by: std::sync::Arc<[FileSet]> = defined_by.into();
    for environment in &mut found[first..] {
        environment.defined_by = defined_by.clone();
    }
    Ok(())
}

/// One block, for one root and perhaps one of its names.
struct Evaluation<'a> {
    store: &'a Store,
    item: &'a ItemOfFile<'a>,
    block: &'a Block,
    reader: Reader<'a>,
    /// `None` while `names` is evaluated.
    name: Option<&'a str>,
}

impl Evaluation<'_> {
    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings {
            workspace: match self.value("workspace")? {
                Value::Null => None,
                value => Some(self.string("workspace", &value, "a string")?),
            },
            ..Settings::default()
        };
        for path in self.strings("var_files")? {
            settings.var_files.push(self.file("var_files", &path)?);
        }
        for setting in self.strings("backend_config")? {
            // Terraform tells the two apart in the same way.
            settings.backend_config.push(match setting.split_once('=') {
                Some((key, value)) => BackendSetting::Pair {
                    key: key.to_owned(),
                    value: value.to_owned(),
                },
                None => BackendSetting::File(self.file("backend_config", &setting)?),
            });
        }
        for (name, value) in self.entries("vars")? {
            let text = value
                .to_text()
                .or_else(|| call_function("jsonencode", &[value]).to_text());
            settings
                .vars
                .insert(name, text.unwrap_or_default().to_string());
        }
        for (name, value) in self.entries("env")? {
            settings
                .env
                .insert(name, self.string("env", &value, "a map of strings")?);
        }
        Ok(settings)
    }

    fn meta(&self) -> Result<serde_json::Map<String, serde_json::Value>> {
        let mut meta = serde_json::Map::new();
        for (name, value) in self.entries("meta")? {
            let json = call_function("jsonencode", &[value])
                .to_text()
                .unwrap_or_default();
            let value = serde_json::from_str(&json)
                .map_err(|_| self.fault("meta", "cannot be written as JSON"))?;
            meta.insert(name, value);
        }
        Ok(meta)
    }

    /// Null when `key` is not set.
    fn value(&self, key: &str) -> Result<Value> {
        let Some(attribute) = self.block.body.attribute(key) else {
            return Ok(Value::Null);
        };
        self.check_names(attribute)?;
        let value = evaluate_strictly(&attribute.value, self, &[]);
        if let Some(loss) = value.loss() {
            return Err(self.fault(
                key,
                &format!("has no value: {}. Write it another way", loss.cause),
            ));
        }
        if !value.is_known() {
            return Err(self.fault(
                key,
                "has no value. Check that each file and key that it uses is there, and that each `fileset` finds a file",
            ));
        }
        Ok(value)
    }

    fn check_names(&self, attribute: &Attribute) -> Result<()> {
        let known = if self.name.is_some() {
            "`name`, `root.name` and `root.path`"
        } else {
            "`root.name` and `root.path`"
        };
        for reference in attribute.value.references() {
            let is_known = match &*reference.root {
                "name" => self.name.is_some(),
                "root" => reference
                    .names
                    .first()
                    .is_none_or(|field| matches!(&**field, "name" | "path")),
                _ => false,
            };
            if !is_known {
                let written = [reference.root]
                    .into_iter()
                    .chain(reference.names)
                    .collect::<Vec<_>>()
                    .join(".");
                return Err(self.fault(
                    &attribute.name,
                    &format!("refers to `{written}`. Only {known} are known here"),
                ));
            }
        }
        Ok(())
    }

    fn string(&self, key: &str, value: &Value, expected: &str) -> Result<String> {
        let text = value
            .to_text()
            .ok_or_else(|| self.fault(key, &format!("must be {expected}")))?;
        Ok(text.to_string())
    }

    fn strings(&self, key: &str) -> Result<Vec<String>> {
        const EXPECTED: &str = "a list of strings";
        match self.value(key)? {
            Value::Null => Ok(Vec::new()),
            Value::List(items) | Value::Set(items) => items
                .iter()
                .map(|item| self.string(key, item, EXPECTED))
                .collect(),
            single => Ok(vec![self.string(key, &single, EXPECTED)?]),
        }
    }

    /// Entries that are null are left out.
    fn entries(&self, key: &str) -> Result<Vec<(String, Value)>> {
        let map = match self.value(key)? {
            Value::Null => return Ok(Vec::new()),
            Value::Map(map) => map,
            _ => return Err(self.fault(key, "must be a map, such as { stage = name }")),
        };
        let mut entries = Vec::new();
        for (name, value) in map
            .entries
            .iter()
            .filter(|(_, value)| **value != Value::Null)
        {
            if name.is_empty() || name.contains('=') {
                return Err(self.fault(key, "has a key that is empty or holds `=`. Rename it"));
            }
            entries.push((name.to_string(), value.clone()));
        }
        Ok(entries)
    }

    /// A leading `/` is the top of the repository. The pipeline may make a file that git ignores.
    fn file(&self, key: &str, written: &str) -> Result<RepoPath> {
        let path = match written.strip_prefix('/') {
            Some(from_top) => RepoPath::top().join(from_top),
            None => self.reader.dir.join(written),
        };
        let Some(path) = path else {
            return Err(self.fault(
                key,
                &format!("names {written:?}, which lies outside the repository. Correct the path"),
            ));
        };
        let snapshot = &self.store.snapshot;
        match snapshot.resolve(&path).node {
            Some(Node::File { .. } | Node::Submodule(_)) => Ok(path),
            None if snapshot.ignores(&path) => Ok(path),
            _ => Err(self.fault(
                key,
                &format!("names {path}, and there is no such file. Add it, or correct the path"),
            )),
        }
    }

    fn fault(&self, key: &str, message: &str) -> Error {
        let line = self
            .block
            .body
            .attribute(key)
            .map_or(0, |attribute| attribute.line);
        let subject = match self.name {
            Some(name) => format!("the environment {name:?} of {}", self.reader.dir),
            None => format!("the root {}", self.reader.dir),
        };
        self.item
            .fault(line, key, format!("for {subject}, `{key}` {message}"))
    }
}

impl Scope for Evaluation<'_> {
    fn budget(&self) -> &Budget {
        self.reader.view.budget
    }

    fn lookup(&self, root: &str, _names: &[&str]) -> (Value, usize) {
        let dir = self.reader.dir;
        let value = match (root, self.name) {
            ("name", Some(name)) => Value::text(name),
            ("root", _) => Value::map(Entries::from([
                (
                    "name".into(),
                    Value::text(if dir.is_top() { "." } else { dir.name() }),
                ),
                ("path".into(), Value::text(dir.to_string())),
            ])),
            _ => Value::Failed,
        };
        (value, 0)
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        self.reader.call(name, arguments, line)
    }

    fn site(&self, line: u32) -> Option<Site> {
        Some(self.reader.site(line))
    }
}
