//! Backends: where they keep state, and what a pipeline may add to them.

mod addresses;
mod settings;

pub(crate) use addresses::{Party, addresses};
pub(crate) use settings::{decides_address, keys_of_backend_file};

use crate::eval::syntax::Name;
use crate::eval::{Value, call_function};
use crate::graph::{Address, State};
use crate::repo::{RepoPath, Site};

/// A root's backend as its code gives it.
#[derive(Clone)]
pub(crate) struct Backend {
    /// Its type, or `cloud`.
    pub(crate) kind: Value,
    pub(crate) config: Value,
    /// The settings in each backend file of the root's own, any one of which the pipeline may pass.
    pub(crate) possible_settings: Vec<Value>,
    /// Where a local path starts.
    pub(crate) dir: RepoPath,
    /// `None` for the local backend of a root that has no block.
    pub(crate) site: Option<Site>,
}

impl Backend {
    /// Without a backend block, state is a file in the root.
    pub(crate) fn implied(dir: &RepoPath) -> Self {
        Self {
            kind: Value::text("local"),
            config: Value::Null,
            possible_settings: Vec::new(),
            dir: dir.clone(),
            site: None,
        }
    }

    /// HCP Terraform keeps the state of a run in its workspace, whatever backend the code has.
    pub(crate) fn in_hcp_terraform(&self) -> Self {
        if matches!(self.kind.as_exact(), Some("cloud" | "remote")) {
            return self.clone();
        }
        Self {
            kind: Value::text("cloud"),
            config: Value::Null,
            possible_settings: Vec::new(),
            ..self.clone()
        }
    }

    /// `None` when it is implied or not known.
    pub(crate) fn written_type(&self) -> Option<Name> {
        self.site.as_ref()?;
        self.kind
            .alternatives()
            .iter()
            .rev()
            .find_map(Value::as_exact)
            .map(Name::from)
    }

    /// Whether `key` is a setting of this backend's type that its block does not give.
    pub(crate) fn leaves_open(&self, key: &str) -> bool {
        let value = self.config.get(key);
        self.site.is_some()
            && self
                .kind
                .as_exact()
                .is_some_and(|kind| settings::has_setting(kind, key))
            && (value == Value::Null || value.as_exact() == Some(""))
    }

    /// `passed` is what the pipeline is known to give as `-backend-config`.
    pub(crate) fn states(&self, passed: Option<&Value>, workspace: Option<&str>) -> Vec<State> {
        let with = |settings: Option<&Value>| {
            let config = match settings {
                Some(settings) if self.site.is_some() => {
                    call_function("merge", &[self.config.clone(), settings.clone()])
                }
                _ => self.config.clone(),
            };
            addresses(&self.kind, &config, Party::Writer(workspace), &self.dir)
        };
        let mut found = with(passed);
        if passed.is_none() && !self.possible_settings.is_empty() {
            // A block that is complete may also be used as it stands.
            found.retain(Address::is_exact);
            for address in self
                .possible_settings
                .iter()
                .flat_map(|settings| with(Some(settings)))
            {
                if !found.contains(&address) {
                    found.push(address);
                }
            }
        }
        let state = |address| State {
            address,
            site: self.site.clone(),
        };
        found.into_iter().map(state).collect()
    }
}
