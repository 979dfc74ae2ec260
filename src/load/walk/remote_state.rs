//! Data sources that read another root's state.

use super::instance::Instance;
use crate::eval::{Entries, LossCause, Value};
use crate::graph::{Aspect, Reference, Referent, Relation, Via};
use crate::load::backends::{Party, addresses};
use crate::load::location::Location;
use crate::repo::Site;

#[derive(Clone, Copy)]
pub(crate) enum StateReader {
    RemoteState,
    TfeOutputs,
}

impl StateReader {
    pub(crate) fn of(kind: &str, block_type: &str) -> Option<Self> {
        match (kind, block_type) {
            ("data", "terraform_remote_state") => Some(Self::RemoteState),
            ("data" | "ephemeral", "tfe_outputs") => Some(Self::TfeOutputs),
            _ => None,
        }
    }
}

/// Records the states that one instance of such a block may read. `argument` gives its arguments.
pub(super) fn read_state(
    instance: &Instance<'_>,
    reader: StateReader,
    site: Site,
    argument: &dyn Fn(&str) -> Value,
) {
    let view = instance.run.view;
    let workspace = argument("workspace");
    let (backend, config) = match reader {
        StateReader::RemoteState => (argument("backend"), argument("config")),
        StateReader::TfeOutputs => {
            let workspaces = Value::map(Entries::from([("name".into(), workspace.clone())]));
            let config = Entries::from([
                ("organization".into(), argument("organization")),
                ("workspaces".into(), workspaces),
            ]);
            (Value::text("remote"), Value::map(config))
        }
    };
    if backend
        .alternatives()
        .iter()
        .any(|backend| backend.as_exact() == Some("local"))
    {
        // The state file may be committed.
        let origin = instance.origin(Via::Read, site.clone()).optional();
        for location in Location::all(instance.run.dir, &config.get("path")) {
            if matches!(location, Location::Exact(_) | Location::Pattern(..)) {
                view.find(&origin, &location, Aspect::Content, None);
            }
        }
    }
    let found = addresses(
        &backend,
        &config,
        Party::Reader(&workspace),
        instance.run.dir,
    );
    view.budget.spend(found.len());
    for address in found {
        // It may depend on any root, and so on any file. Edges to all of them would only make cycles.
        if address.is_lost && !address.key_names_something() {
            let too_many = LossCause::Limit("alternatives").into();
            let loss = backend.loss().or(config.loss()).or(workspace.loss());
            view.widen(loss.unwrap_or(&too_many), &site);
            continue;
        }
        view.record().references.push(Reference {
            to: Referent::State(address),
            relation: Relation::Needs,
            site: site.clone(),
            is_optional: true,
        });
    }
}
