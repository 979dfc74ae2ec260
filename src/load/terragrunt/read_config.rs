//! `read_terragrunt_config`. A file that thousands of units read is evaluated once.

use std::sync::Arc;

use super::config::{At, Config, Original};
use super::given::VALUES_FILE;
use crate::eval::{Entries, Value, call_function};
use crate::graph::{Holder, Sense};
use crate::load::locate::Located;
use crate::load::names::{UNIT_FILES, UNIT_STACK_FILE};
use crate::load::record::{Record, Use};
use crate::load::store::Effort;
use crate::load::view::{Opened, Origin};
use crate::repo::RepoPath;

/// A file's value, with all that working it out recorded and cost.
pub(in crate::load) struct ReadConfig {
    value: Value,
    record: Record,
    /// How many of the record's first needs come from the files that it reads in turn, and so may be in its locals.
    needs_of_locals: usize,
    steps: usize,
}

impl At<'_> {
    pub(super) fn read_config(
        &self,
        origin: &Origin,
        located: Located,
        default: Option<&Value>,
    ) -> Value {
        let view = self.reader.view;
        let located = match located {
            Located::Exact(dir)
                if !dir.as_str().ends_with(".hcl")
                    && view
                        .store
                        .snapshot
                        .resolve(&dir)
                        .node
                        .is_some_and(|node| node.is_dir()) =>
            {
                let is_there = |file: &RepoPath| view.store.snapshot.node(file).is_some();
                let found = UNIT_FILES.iter().map(|name| dir.child(name)).find(is_there);
                Located::Exact(found.unwrap_or_else(|| dir.child(UNIT_FILES[0])))
            }
            // A stack writes this file only when it generates the unit.
            Located::Exact(file)
                if file.name() == VALUES_FILE
                    && file.dir() == self.config.dir
                    && *self.config.values != Value::Null =>
            {
                return self.config.values.clone();
            }
            other => other,
        };
        let holder = view.new_holder(origin).unwrap_or(Holder::ROOT);
        let value = self
            .reader
            .read(origin, &located, Sense::Parsed, Some(holder), |file| {
                let Some(read) = self.evaluate_file(file) else {
                    return Value::Unknown;
                };
                let mut record = view.record();
                record.absorb(&read.record, holder);
                // Another unit's own dependencies matter only to a reader that takes more than its locals.
                let takes_all =
                    read.record.needs.len() > read.needs_of_locals && self.config.takes_outputs();
                let taken = if takes_all {
                    usize::MAX
                } else {
                    read.needs_of_locals
                };
                record
                    .needs
                    .extend(read.record.needs.iter().take(taken).cloned());
                if UNIT_FILES.contains(&file.real.name()) {
                    record.usage.uses.push((file.real.dir(), Use::Read));
                }
                read.value.clone()
            });
        match default {
            Some(default) => value.each(|value| {
                if *value == Value::Failed {
                    default.clone()
                } else {
                    value.clone()
                }
            }),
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
        let original = Original {
            dir: outer.dir.clone(),
            has_mattered: false.into(),
        };
        let read = view.enter(&file.real, 1, || {
            let (apart, before) = (view.apart(), view.budget.spent());
            let config = Config::open(&apart, file, Holder::ROOT, &original, &Value::Null);
            config.iter().for_each(Config::note_reads);
            let needs_of_locals = apart.record().needs.len();
            let value = config.map_or(Value::Unknown, |config| config.as_value());
            Arc::new(ReadConfig {
                value,
                record: apart.finish(),
                needs_of_locals,
                steps: view.budget.spent() - before,
            })
        });
        // What is read inside a loop depends on where the loop was entered.
        let is_own =
            original.has_mattered.get() || read.is_none() || view.budget.exceeded().is_some();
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
        self.note_dependencies();
        let mut entries = Entries::new();
        for file in self.merged_files().rev() {
            if let Value::Map(whole) = self.whole(file) {
                for (name, later) in &whole.entries {
                    // These merge by argument or by label. Any other is replaced whole.
                    let is_merged =
                        matches!(&**name, "terraform" | "generate" | "dependency" | "feature");
                    let earlier = entries.remove(name).filter(|_| is_merged);
                    let merged =
                        earlier.map(|earlier| call_function("merge", &[earlier, later.clone()]));
                    entries.insert(name.clone(), merged.unwrap_or_else(|| later.clone()));
                }
            }
        }
        entries.insert("inputs".into(), self.inputs());
        // A stack file gives its locals under this name.
        if self
            .files
            .first()
            .is_some_and(|file| file.real.name() == UNIT_STACK_FILE)
        {
            entries.extend(
                entries
                    .get("locals")
                    .cloned()
                    .map(|locals| ("local".into(), locals)),
            );
        }
        Value::map(entries)
    }
}
