//! A configuration's blocks as values, and how a file's own merge with those that it includes.

use super::config::{Config, ConfigFile, Key, Merge, Part};
use crate::eval::{Entries, Value, call_function, deep_merge};
use crate::intern;
use crate::load::facts::Facts;
use crate::load::variables::body_value;
use crate::names::UNIT_STACK_FILE;

/// Terragrunt evaluates all of every file, so each expression that may read one counts, used or not.
pub(super) fn evaluate_all(config: &Config<'_>) {
    for part in config.files.iter().flat_map(ConfigFile::parts) {
        evaluate_part(config, part);
    }
}

pub(super) fn evaluate_part(config: &Config<'_>, part: Part<'_>) {
    config
        .reader(part)
        .note_broken_item(part.item, &config.dir, |expr| {
            config.evaluate_in(part, expr)
        });
    match part.item.kind() {
        "include" => {}
        "locals" => {
            for local in part.block().iter().flat_map(|block| &block.body.attributes) {
                config.local(part.file, &local.name);
            }
        }
        // These are needed as values anyway, and are remembered.
        kind @ ("inputs" | "generate" | "remote_state") => {
            section(config, part.file, kind);
        }
        _ => evaluate_readers(config, part),
    }
}

fn evaluate_readers(config: &Config<'_>, part: Part<'_>) {
    part.item.parsed().body.walk_attributes(&mut |attribute| {
        if !config.view.takes_shortcuts() || Facts::of_expression(&attribute.value).may_read {
            config.evaluate(part, attribute);
        }
    });
}

/// What one file says under a top-level name, whether as blocks or as an attribute; null when it says nothing.
pub(super) fn section(config: &Config<'_>, file: &ConfigFile, name: &str) -> Value {
    file.remembered(Key::Section(intern::shared(name)), || {
        if name == "locals" {
            return locals(config, file);
        }
        let mut labelled = Entries::new();
        for part in file.parts_of(name) {
            let Some(block) = part.block() else {
                let attribute = part.item.parsed().body.attribute(name);
                let value = attribute.map(|attribute| config.evaluate(part, attribute));
                return Value::one_of(value.into_iter().chain(part.lost_if_broken()));
            };
            // A dependency also has outputs, and mocks of them mean nothing here.
            let value = match name {
                "dependency" => Value::Unknown,
                _ => body_value(&block.body, &|attribute| config.evaluate(part, attribute)),
            };
            let Some(label) = block.labels.first() else {
                return value;
            };
            labelled.insert(label.clone(), value);
        }
        if labelled.is_empty() {
            Value::Null
        } else {
            Value::map(labelled)
        }
    })
}

fn locals(config: &Config<'_>, file: &ConfigFile) -> Value {
    let mut entries = Entries::new();
    for block in file.parts_of("locals").filter_map(Part::block) {
        for local in &block.body.attributes {
            entries.insert(local.name.clone(), config.local(file, &local.name));
        }
    }
    let unparsed = file.parts_of("locals").find_map(Part::lost_if_broken);
    Value::open_map(entries, unparsed, None)
}

/// All that one file says.
pub(super) fn whole(config: &Config<'_>, file: &ConfigFile) -> Value {
    let names = file.parts().map(|part| part.item.kind()).chain(["locals"]);
    let sections = names.filter(|name| *name != "include");
    Value::map(
        sections
            .map(|name| (name.into(), section(config, file, name)))
            .collect(),
    )
}

/// The `inputs` of all the files. Each include goes under all that beats it, by its own strategy.
pub(super) fn inputs(config: &Config<'_>) -> Value {
    let mut winning = Value::map(Entries::new());
    let Some(first) = config.files.first() else {
        return winning;
    };
    first.remembered(Key::MergedInputs, || {
        for file in config.merged_files() {
            let own = section(config, file, "inputs");
            if own == Value::Null {
                continue;
            }
            let merged = own.each(|under| winning.each(|over| merge(file.merge(), under, over)));
            let choices = if file.is_certain() {
                merged
            } else {
                Value::one_of([merged, winning])
            };
            winning = choices.with_few_collections();
        }
        winning
    })
}

fn merge(strategy: Merge, under: &Value, over: &Value) -> Value {
    if matches!(under, Value::Map(_)) && over.is_empty_map() {
        return under.clone();
    }
    let maps = [under.clone(), over.clone()];
    let merged = if strategy == Merge::Deep {
        deep_merge(&maps)
    } else {
        call_function("merge", &maps)
    };
    // Terragrunt refuses inputs that are no map.
    if merged == Value::Failed {
        over.clone()
    } else {
        merged
    }
}

/// The configuration merged with its includes, as `read_terragrunt_config` gives it. Locals are never merged.
pub(super) fn as_value(config: &Config<'_>) -> Value {
    let mut entries = Entries::new();
    for file in config.merged_files().rev() {
        let Value::Map(sections) = whole(config, file) else {
            continue;
        };
        for (name, later) in &sections.entries {
            // These merge by argument or by label. Any other is replaced whole.
            let is_merged = matches!(&**name, "terraform" | "generate" | "dependency" | "feature");
            let value = match entries.remove(name) {
                Some(earlier) if is_merged => merge(Merge::Shallow, &earlier, later),
                _ => later.clone(),
            };
            entries.insert(name.clone(), value);
        }
    }
    entries.insert("inputs".into(), inputs(config));
    // A stack file gives its locals under this name.
    if config
        .files
        .first()
        .is_some_and(|file| file.real.name() == UNIT_STACK_FILE)
        && let Some(locals) = entries.get("locals")
    {
        entries.insert("local".into(), locals.clone());
    }
    Value::map(entries)
}
