//! The state that a root module's own `backend` or `cloud` block describes.

use super::instance::Instance;
use crate::eval::{Value, call_function};
use crate::graph::{Address, Aspect, State};
use crate::load::backends::{Party, addresses};
use crate::load::variables::{VariableFile, body_value};
use crate::load::view::Origin;
use crate::names;

pub(super) fn states(instance: &Instance<'_>) -> Vec<State> {
    let mut states = Vec::new();
    for (part, block) in instance.module.backends() {
        let backend = if &*block.kind == "cloud" {
            "cloud"
        } else {
            block.label()
        };
        instance.run.view.record().backend = Some(backend.into());
        let written = body_value(&block.body, &|attribute| {
            instance.evaluate(part.with(attribute), &[])
        });
        let describe = |config: &Value| {
            addresses(
                &Value::text(backend),
                config,
                Party::Writer,
                instance.run.dir,
            )
        };
        let mut found = describe(&written);
        // The pipeline may pass a file beside the block as `-backend-config`, which completes or overrides it.
        let completed: Vec<Address> = backend_files(instance)
            .into_iter()
            .flat_map(|settings| describe(&call_function("merge", &[written.clone(), settings])))
            .collect();
        if !completed.is_empty() && !found.iter().all(Address::is_exact) {
            found.clear();
        }
        for address in completed {
            if !found.contains(&address) {
                found.push(address);
            }
        }
        let site = part.site(block.line);
        states.extend(found.into_iter().map(|address| State {
            address,
            site: Some(site.clone()),
        }));
    }
    states
}

/// The settings in each backend file that the module owns.
fn backend_files(instance: &Instance<'_>) -> Vec<Value> {
    let view = instance.run.view;
    let origin = Origin::own_in(instance.scope, &instance.module.dir);
    let mut settings = Vec::new();
    for path in &instance.module.listing.settings {
        if names::is_backend_file(path.name())
            && let Some(file) = view.open(&origin, path, Aspect::Syntax)
            && let Some(file) = VariableFile::read(view, &file)
        {
            // A setting that does not parse is a scaffold's, and is filled in from outside.
            settings.push(file.values(view.budget).without_loss());
        }
    }
    settings
}
