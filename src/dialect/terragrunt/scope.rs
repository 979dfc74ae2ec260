//! What names mean in a Terragrunt file.

use super::config::{Config, ConfigFile, Key, Part};
use super::{functions, sections, stack};
use crate::eval::syntax::Expr;
use crate::eval::{Budget, Entries, Scope, Value};
use crate::graph::{Aspect, Via};
use crate::load::paths::Reader;
use crate::names::UNIT_VALUES_FILE;
use crate::repo::Site;

/// The scope of one expression.
pub(super) struct ExpressionScope<'a> {
    pub(super) config: &'a Config<'a>,
    pub(super) file: &'a ConfigFile,
    pub(super) reader: Reader<'a>,
    pub(super) expr: &'a Expr,
}

impl ExpressionScope<'_> {
    /// Each file has the values beside it: an include does not see the unit's.
    fn values(&self) -> Value {
        let view = self.reader.view;
        let is_beside = self.file.dir == self.config.dir;
        if is_beside && *self.config.values != Value::Null {
            return self.config.values.clone();
        }
        self.file.remembered(Key::Values, || {
            let path = self.file.dir.child(UNIT_VALUES_FILE);
            let found = view.open(&self.reader.origin(Via::Read, 0), &path, Aspect::Syntax);
            let Some(file) = found.and_then(|file| ConfigFile::load(view, &file, self.file.scope))
            else {
                // A pipeline may write the file of a unit that no stack generates.
                return if is_beside && !view.is_mounted(&path) {
                    Value::Unknown
                } else {
                    Value::Failed
                };
            };
            // The file has no values of its own to refer to.
            file.remembered(Key::Values, || Value::Failed);
            sections::whole(self.config, &file)
        })
    }

    /// A flag may be set from outside. Its default is what most runs get, and its paths are worth knowing.
    fn feature(&self, name: &str) -> Value {
        let mut values = vec![Value::Unknown];
        for part in self
            .config
            .files
            .iter()
            .flat_map(|file| file.parts_of("feature"))
        {
            if part.item.label() == name {
                let default = || self.config.argument(part, "default");
                values.push(
                    part.file
                        .remembered(Key::FeatureDefault(name.into()), default),
                );
            }
        }
        Value::one_of(values)
    }

    /// `include.LABEL.…`, or `include.…` for an include without a label.
    fn exposed(&self, names: &[&str]) -> (Value, usize) {
        let config = self.config;
        let labelled = |label: &str| -> Vec<&ConfigFile> {
            let has_label = |file: &&ConfigFile| {
                file.include
                    .as_ref()
                    .is_some_and(|include| &*include.label == label)
            };
            config.files.iter().filter(has_label).collect()
        };
        let (files, rest) = match names.split_first() {
            Some((label, rest)) if !labelled(label).is_empty() => (labelled(label), rest),
            _ => (labelled(""), names),
        };
        if files.is_empty() && names.is_empty() {
            return (self.all_includes(), 0);
        }
        let (values, taken): (Vec<Value>, usize) = match rest {
            ["locals", name, ..] => (
                files.iter().map(|file| config.local(file, name)).collect(),
                2,
            ),
            [name, ..] => (
                files
                    .iter()
                    .map(|file| sections::section(config, file, name))
                    .collect(),
                1,
            ),
            [] => (
                files
                    .iter()
                    .map(|file| sections::whole(config, file))
                    .collect(),
                0,
            ),
        };
        (Value::one_of(values), names.len() - rest.len() + taken)
    }

    /// `include` on its own, as in `include[local.name]`.
    fn all_includes(&self) -> Value {
        let mut entries = Entries::new();
        for file in &self.config.files {
            if let Some(include) = &file.include {
                let earlier = entries.remove(&include.label);
                let whole = sections::whole(self.config, file);
                entries.insert(
                    include.label.clone(),
                    Value::one_of(earlier.into_iter().chain([whole])),
                );
            }
        }
        Value::map(entries)
    }

    /// `unit.NAME.path` or `stack.NAME.path`.
    fn component_path(&self, kind: &str, name: &str) -> Value {
        let is_named = |part: &Part<'_>| part.item.kind() == kind && part.item.label() == name;
        match stack::components(self.config).into_iter().find(is_named) {
            Some(part) => stack::absolute_generated_dir(self.config, part),
            None => Value::Unknown,
        }
    }
}

impl Scope for ExpressionScope<'_> {
    fn budget(&self) -> &Budget {
        self.reader.view.budget
    }

    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize) {
        match (root, names) {
            ("local", [name, ..]) => (self.config.local(self.file, name), 1),
            ("local", []) => (sections::section(self.config, self.file, "locals"), 0),
            ("include", _) => self.exposed(names),
            ("values", _) => (self.values(), 0),
            ("feature", [name, "value", ..]) => (self.feature(name), 2),
            ("unit" | "stack", [name, "path", ..]) => (self.component_path(root, name), 2),
            _ => (Value::Unknown, names.len()),
        }
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        functions::call(self, name, arguments, line)
            .or_else(|| self.reader.call(name, arguments, line))
    }

    fn unknown_call(&self, name: &str, arguments: &[Value], line: u32) {
        // Some functions start at the file that they stand in, and the others at the unit.
        for dir in [self.reader.dir, &self.config.dir] {
            Reader {
                dir,
                ..self.reader.clone()
            }
            .note_unknown_call(name, arguments, line);
        }
    }

    fn site(&self, line: u32) -> Option<Site> {
        Some(self.reader.site(line))
    }
}
