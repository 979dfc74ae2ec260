//! `read_terragrunt_config`. A file that thousands of units read is evaluated once.

use std::sync::Arc;

use super::config::{At, Config, Original};
use crate::eval::Value;
use crate::graph::{Holder, Sense};
use crate::load::locate::Located;
use crate::load::names::UNIT_FILES;
use crate::load::record::{Record, Use};
use crate::load::store::Effort;
use crate::load::view::{Opened, Origin};

/// A file's value, with all that working it out recorded and cost.
pub(in crate::load) struct ReadConfig {
    value: Value,
    record: Record,
    steps: usize,
}

impl At<'_> {
    pub(super) fn read_config(&self, origin: &Origin, located: Located, default: Option<&Value>) -> Value {
        let view = self.reader.view;
        let located = match located {
            Located::Exact(dir)
                if !dir.as_str().ends_with(".hcl")
                    && view.store.snapshot.resolve(&dir).node.is_some_and(|node| node.is_dir()) =>
            {
                Located::Exact(dir.child(UNIT_FILES[0]))
            }
            other => other,
        };
        let holder = view.new_holder(origin).unwrap_or(Holder::ROOT);
        // Another unit's dependencies matter only to a reader that takes more than its locals.
        let takes_outputs = || [".dependency", ".inputs"].iter().any(|name| self.file.document.text().contains(name));
        let value = self.reader.read(origin, &located, Sense::Parsed, Some(holder), |file| {
            let Some(read) = self.evaluate_file(file) else { return Value::Unknown };
            let mut record = view.record();
            record.absorb(&read.record, holder);
            if !read.record.needs.is_empty() && takes_outputs() {
                record.needs.extend_from_slice(&read.record.needs);
            }
            if UNIT_FILES.contains(&file.real.name()) {
                record.usage.uses.push((file.real.dir(), Use::Read));
            }
            read.value.clone()
        });
        match default {
            Some(default) => value.each(|value| if *value == Value::Failed { default.clone() } else { value.clone() }),
            None => value,
        }
    }

    /// `None` when the file is being read already, further out.
    fn evaluate_file(&self, file: &Opened) -> Option<Arc<ReadConfig>> {
        let (view, outer) = (self.reader.view, self.config.original);
        let shared = (view.store.effort == Effort::Needed && !view.has_mounts())
            .then(|| view.store.read_configs.cell(file.path.clone()));
        if let Some(read) = shared.as_ref().and_then(|shared| shared.get()) {
            // Charged again, so that the budget does not depend on which root came first.
            return view.budget.spend(read.steps).then(|| read.clone());
        }
        let original = Original { dir: outer.dir.clone(), has_mattered: false.into() };
        let read = view.enter(&file.real, 1, || {
            let (apart, before) = (view.apart(), view.budget.spent());
            let value = Config::open(&apart, file, Holder::ROOT, &original, &Value::Unknown)
                .map_or(Value::Unknown, |config| config.as_value());
            Arc::new(ReadConfig { value, record: apart.finish(), steps: view.budget.spent() - before })
        });
        // What is read inside a loop depends on where the loop was entered.
        let is_own = original.has_mattered.get() || read.is_none() || view.budget.exceeded().is_some();
        outer.has_mattered.set(outer.has_mattered.get() || is_own);
        if let Some((shared, read)) = shared.zip(read.clone()).filter(|_| !is_own) {
            shared.get_or_init(|| read);
        }
        read
    }
}

impl Config<'_> {
    /// The configuration merged with its includes. Locals are never merged.
    fn as_value(&self) -> Value {
        self.note_reads();
        self.note_dependencies();
        let mut entries = crate::eval::Entries::new();
        for file in self.merged_files().rev() {
            if let Value::Map(whole) = self.whole(file) {
                entries.extend(whole.entries.clone());
            }
        }
        entries.insert("inputs".into(), self.inputs());
        Value::map(entries)
    }
}
