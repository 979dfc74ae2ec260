//! The attributes of the few data sources whose results lie in the repository.

use super::instance::{BlockKey, Instance};
use super::repetition::whole_block;
use crate::eval::syntax::Name;
use crate::eval::{Entries, Value, call_function};
use crate::load::module::Definition;

/// The value of `data.TYPE.NAME`, or of `TYPE.NAME` when `kind` is `resource`.
pub(super) fn attributes(
    instance: &Instance<'_>,
    kind: &'static str,
    block_type: &str,
    name: &str,
) -> Value {
    instance.remembered_block(
        BlockKey::Resource(kind, block_type.into(), name.into()),
        || {
            let mut values = Vec::new();
            for definition in instance.module.modelled(kind, block_type, name) {
                let (for_each, count) = instance.repetition(&definition);
                values.push(whole_block(
                    for_each.as_ref(),
                    count.as_ref(),
                    instance.run.view.budget,
                    |bindings| {
                        let known = known_attributes(instance, &definition, block_type, bindings);
                        Value::open_map(known, Some(Value::Unknown), None)
                    },
                ));
            }
            Value::one_of(values)
        },
    )
}

fn known_attributes(
    instance: &Instance<'_>,
    definition: &Definition<'_>,
    block_type: &str,
    bindings: &[(Name, Value)],
) -> Entries {
    let argument = |name: &str| instance.argument(definition, name, bindings);
    // Calls a file function as if it stood at the argument `name`.
    let call_at = |name: &str, function: &str, arguments: &[Value]| {
        let Some(written) = definition.attribute(name) else {
            return Value::Unknown;
        };
        let result =
            instance
                .reader(written.part)
                .call(function, arguments, written.attribute.line);
        // A file that is not there may be made by the run itself.
        result.unwrap_or(Value::Unknown).each(|value| match value {
            Value::Failed => Value::Unknown,
            other => other.clone(),
        })
    };
    let mut entries = Entries::new();
    match block_type {
        "archive_file" => {
            for name in ["output_path", "source_dir", "source_file"] {
                entries.insert(name.into(), argument(name));
            }
        }
        "template_file" => {
            let variables = argument("vars");
            let render = |text: &Value| {
                call_at(
                    "template",
                    "templatestring",
                    &[text.clone(), variables.clone()],
                )
            };
            entries.insert("rendered".into(), argument("template").each(render));
        }
        _ => {
            let filename = argument("filename");
            let content = filename.each(|path| match path {
                Value::Unknown => Value::Unknown,
                path => call_at("filename", "file", std::slice::from_ref(path)),
            });
            let encode = |text: &Value| call_function("base64encode", std::slice::from_ref(text));
            entries.insert("content_base64".into(), content.each(encode));
            entries.insert("content".into(), content);
            entries.insert("filename".into(), filename);
        }
    }
    entries
}
