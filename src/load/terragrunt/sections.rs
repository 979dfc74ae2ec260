//! A configuration's blocks as values, and how a file's own merge with those that it includes.

use super::config::{Config, ConfigFile, Merge, Part};
use crate::eval::syntax::{Attribute, Body};
use crate::eval::{Entries, Value, call_function, may_be};
use crate::graph::{Files, Need, Sense, Via, Wanted};
use crate::load::locate::{Located, locate_each};
use crate::load::names::{UNIT_FILES, UNIT_STACK_FILE};
use crate::load::terraform::body_value;
use crate::warning::Code;

impl Config<'_> {
    /// What one file says under a top-level name, whether as blocks or as an attribute; null when it says nothing.
    pub(super) fn section(&self, file: &ConfigFile, name: &str) -> Value {
        file.remembered(&format!(".{name}"), || {
            let (mut entries, mut is_there) = (Entries::new(), name == "locals");
            for part in file.parts_of(name) {
                let Some(block) = part.block() else {
                    return part
                        .item
                        .parsed()
                        .body
                        .attribute(name)
                        .map_or(Value::Unknown, |attribute| self.evaluate(part, attribute));
                };
                is_there = true;
                if name == "locals" {
                    entries.extend(
                        block
                            .body
                            .attributes
                            .iter()
                            .map(|local| (local.name.clone(), self.local(file, &local.name))),
                    );
                    continue;
                }
                // A dependency also has outputs, and mocks of them mean nothing here.
                let value = match name {
                    "dependency" => Value::Unknown,
                    _ => body_value(&block.body, &|attribute| self.evaluate(part, attribute)),
                };
                match block.labels.first() {
                    Some(label) => drop(entries.insert(label.clone(), value)),
                    None => return value,
                }
            }
            if is_there {
                Value::map(entries)
            } else {
                Value::Null
            }
        })
    }

    /// All that one file says.
    pub(super) fn whole(&self, file: &ConfigFile) -> Value {
        let names = file
            .parts()
            .map(|part| part.item.kind())
            .chain(["locals"])
            .filter(|name| *name != "include");
        Value::map(
            names
                .map(|name| (name.into(), self.section(file, name)))
                .collect(),
        )
    }

    /// The files whose settings apply, the one that wins first.
    pub(super) fn merged_files(&self) -> impl DoubleEndedIterator<Item = &ConfigFile> {
        self.files.iter().filter(|file| {
            file.include
                .as_ref()
                .is_none_or(|include| include.merge != Merge::Not)
        })
    }

    /// What `find` gives for the first file that has it. A file that is only perhaps included hides no other.
    pub(super) fn in_force<'c, T>(&'c self, find: impl Fn(&'c ConfigFile) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        for file in self.merged_files() {
            let Some(setting) = find(file) else { continue };
            found.push(setting);
            if file
                .include
                .as_ref()
                .is_none_or(|include| include.is_certain)
            {
                break;
            }
        }
        found
    }

    pub(super) fn inputs(&self) -> Value {
        let Some(own) = self.files.first() else {
            return Value::Null;
        };
        own.remembered("..inputs", || {
            // Each include goes under all that beats it, by its own strategy.
            self.merged_files()
                .fold(Value::map(Entries::new()), |winning, file| {
                    let is_deep = file
                        .include
                        .as_ref()
                        .is_some_and(|include| include.merge == Merge::Deep);
                    let merge = |under: &Value, over: &Value| {
                        let maps = [under.clone(), over.clone()];
                        let merged = if is_deep {
                            crate::eval::deep_merge(&maps)
                        } else {
                            call_function("merge", &maps)
                        };
                        Some(merged)
                            .filter(|merged| *merged != Value::Failed)
                            .unwrap_or(Value::Unknown)
                    };
                    let merged = match self.section(file, "inputs") {
                        Value::Null => return winning,
                        under => under.each(|under| winning.each(|over| merge(under, over))),
                    };
                    let is_certain = file
                        .include
                        .as_ref()
                        .is_none_or(|include| include.is_certain);
                    Value::one_of([merged].into_iter().chain((!is_certain).then_some(winning)))
                        .with_few_collections()
                })
        })
    }

    /// Whether any of the files may take outputs from another configuration, and not only its locals.
    pub(super) fn takes_outputs(&self) -> bool {
        const WAYS: [&str; 4] = [".dependency", ".inputs", "[\"dependency\"]", "[\"inputs\"]"];
        self.files
            .iter()
            .any(|file| WAYS.iter().any(|way| file.document.text().contains(way)))
    }

    /// Evaluates each attribute that may read a file, which records the read.
    pub(super) fn note_reads(&self) {
        for part in self
            .files
            .iter()
            .flat_map(ConfigFile::parts)
            .filter(|part| part.item.hints().reads)
        {
            self.view.check_item(part.item, &part.start());
            match (part.item.kind(), part.block()) {
                ("include", _) => {}
                ("locals", Some(block)) => {
                    let readers = block
                        .body
                        .attributes
                        .iter()
                        .filter(|local| local.hints.reads);
                    readers.for_each(|local| drop(self.local(part.file, &local.name)));
                }
                ("inputs" | "generate" | "remote_state", _) => {
                    drop(self.section(part.file, part.item.kind()))
                }
                _ => self.note_reads_in(part, &part.item.parsed().body),
            }
        }
    }

    fn note_reads_in(&self, part: Part<'_>, body: &Body) {
        body.attributes
            .iter()
            .filter(|attribute| attribute.hints.reads)
            .for_each(|attribute| drop(self.evaluate(part, attribute)));
        body.blocks
            .iter()
            .for_each(|block| self.note_reads_in(part, &block.body));
    }

    /// Records the `dependency` and `dependencies` blocks that are in force.
    pub(super) fn note_dependencies(&self) {
        let mut labels: Vec<&str> = self
            .merged_files()
            .flat_map(|file| file.parts_of("dependency"))
            .map(|part| part.item.label())
            .collect();
        labels.sort_unstable();
        labels.dedup();
        for label in labels {
            let named = |file| {
                ConfigFile::parts_of(file, "dependency").find(|part| part.item.label() == label)
            };
            let winners = self.in_force(named);
            // Under a deep merge, an argument that the winner leaves out comes from the include.
            let is_deep = |file: &ConfigFile| {
                file.include
                    .as_ref()
                    .is_some_and(|include| include.merge == Merge::Deep)
            };
            let inherited = |name| {
                self.merged_files()
                    .filter(|file| is_deep(file))
                    .filter_map(named)
                    .find_map(|part| Some((part, part.attribute(name)?)))
            };
            for winner in winners {
                let argument = |name| {
                    winner
                        .attribute(name)
                        .map(|attribute| (winner, attribute))
                        .or_else(|| inherited(name))
                };
                if argument("enabled")
                    .is_none_or(|(part, enabled)| may_be(&self.evaluate(part, enabled), true))
                {
                    argument("config_path")
                        .into_iter()
                        .for_each(|(part, path)| {
                            self.depend_on(part, path, &self.evaluate(part, path))
                        });
                }
            }
        }
        // An include that is not merged can still expose its outputs.
        let unmerged = self.files.iter().filter(|file| {
            file.include
                .as_ref()
                .is_some_and(|it| it.merge == Merge::Not)
        });
        for part in unmerged
            .flat_map(|file| file.parts_of("dependency"))
            .filter(|_| self.takes_outputs())
        {
            let is_enabled = part
                .attribute("enabled")
                .is_none_or(|it| may_be(&self.evaluate(part, it), true));
            if let Some(path) = part.attribute("config_path").filter(|_| is_enabled) {
                self.depend_on(part, path, &self.evaluate(part, path));
            }
        }
        for part in self
            .merged_files()
            .flat_map(|file| file.parts_of("dependencies"))
        {
            let Some(paths) = part.attribute("paths") else {
                continue;
            };
            for list in self.evaluate(part, paths).alternatives() {
                list.rounds()
                    .into_iter()
                    .flatten()
                    .for_each(|round| self.depend_on(part, paths, &round.value));
            }
        }
    }

    fn depend_on(&self, part: Part<'_>, attribute: &Attribute, path: &Value) {
        let origin = self.reader(part).origin(Via::Dependency, attribute.line);
        for located in locate_each(&self.dir, path) {
            let wanted = match located {
                Located::Exact(path) => {
                    let names_file = UNIT_FILES.contains(&path.name())
                        || path.name() == UNIT_STACK_FILE
                        || path.name().ends_with(".hcl");
                    let dir = if names_file { path.dir() } else { path };
                    // A generated unit is known by the place that it is generated in, not by its template.
                    let is_generated = self.view.has_mounts()
                        && self.view.store.snapshot.resolve(&dir).node.is_none();
                    if is_generated {
                        Some(dir)
                    } else {
                        self.view.follow(&origin, &dir).map(|(dir, _)| dir)
                    }
                    .map(Wanted::Dir)
                }
                Located::Pattern(base, pattern) => Some(Wanted::Dirs(
                    Files {
                        include: Some(pattern),
                        ..Files::all_of(base)
                    }
                    .into(),
                )),
                Located::Unknown => {
                    self.view.look(&origin, &located, Sense::Existence, None);
                    continue;
                }
                Located::Outside => None,
            };
            match wanted {
                Some(wanted) => self.view.record().needs.push(Need {
                    wanted,
                    site: origin.site.clone(),
                }),
                None => self.view.warn(
                    &origin,
                    Code::Dangling,
                    "this dependency lies outside the repository. Correct its path",
                ),
            }
        }
    }
}
