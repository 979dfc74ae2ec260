//! A root module's own `backend` or `cloud` block.

use super::instance::Instance;
use crate::eval::Value;
use crate::graph::Aspect;
use crate::load::backends::{Backend, keys_of_backend_file};
use crate::load::variables::{VariableFile, body_value};
use crate::load::view::Origin;
use crate::names;

pub(super) fn backends(instance: &Instance<'_>) -> Vec<Backend> {
    let mut backends = Vec::new();
    for (part, block) in instance.module.backends() {
        let kind = if &*block.kind == "cloud" {
            "cloud"
        } else {
            block.label()
        };
        backends.push(Backend {
            kind: Value::text(kind),
            config: body_value(&block.body, &|attribute| {
                instance.evaluate(part.with(attribute), &[])
            }),
            possible_settings: backend_files(instance),
            dir: instance.run.dir.clone(),
            site: Some(part.site(block.line)),
        });
    }
    backends
}

/// The settings in each backend file that the module owns and no environment claims.
fn backend_files(instance: &Instance<'_>) -> Vec<Value> {
    let view = instance.run.view;
    let origin = Origin::own_in(instance.scope, &instance.module.dir);
    let mut settings = Vec::new();
    for path in &view.pipeline.claimed_files.left_in(instance.module) {
        if names::may_be_backend_file(path)
            && let Some(file) = view.open(&origin, path, Aspect::Syntax)
            && let Some(file) = VariableFile::read(view, &file)
            && keys_of_backend_file(path, &file.code.document).is_some()
        {
            // A setting that does not parse is a scaffold's, and is filled in from outside.
            settings.push(file.values(view.budget).without_loss());
        }
    }
    settings
}
