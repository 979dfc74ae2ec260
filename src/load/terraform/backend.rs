//! The state that a module's own `backend` or `cloud` block describes.

use super::instance::{Instance, body_value};
use super::module::is_backend_settings;
use super::variables::VariableFile;
use crate::eval::{Value, call_function};
use crate::graph::State;
use crate::load::backends::{Party, addresses};
use crate::repo::RepoPath;

/// Without a backend, state is a file in the root.
pub(in crate::load) fn default_state(dir: &RepoPath) -> Vec<State> {
    let addresses = addresses("local", &Value::Null, Party::Writer, dir);
    addresses
        .into_iter()
        .map(|address| State {
            address,
            site: None,
        })
        .collect()
}

impl Instance<'_> {
    pub(super) fn states(&self) -> Vec<State> {
        let (view, mut states) = (self.walk.view, Vec::new());
        for (part, block) in self.module.backends() {
            let backend = if &*block.kind == "cloud" {
                "cloud"
            } else {
                block.label()
            };
            view.record().backend = Some(backend.into());
            let written = body_value(&block.body, &|attribute| {
                self.evaluate((part, attribute), &[])
            });
            let describe =
                |config: &Value| addresses(backend, config, Party::Writer, self.walk.dir);
            let mut found = describe(&written);
            // What the block leaves open is often in a file beside it, which the pipeline passes as `-backend-config`.
            if !found.iter().all(|address| address.is_exact()) {
                let files = self
                    .module
                    .settings
                    .iter()
                    .filter(|file| is_backend_settings(file.name()));
                let settings = files
                    .filter_map(|file| VariableFile::read(view.store, file))
                    .map(|file| file.values(view.budget));
                let completed = settings.filter_map(|settings| {
                    Some(call_function("merge", &[written.clone(), settings]))
                });
                let completed: Vec<_> = completed.flat_map(|config| describe(&config)).collect();
                found = if completed.is_empty() {
                    found
                } else {
                    completed
                };
            }
            let site = self.at(part).reader.site(block.line);
            states.extend(found.into_iter().map(|address| State {
                address,
                site: Some(site.clone()),
            }));
        }
        states
    }
}
