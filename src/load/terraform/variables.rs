//! Where a root's own variables get their values.

use std::sync::Arc;

use super::instance::Arguments;
use super::module::Module;
use crate::eval::syntax::{Document, Item, Name};
use crate::eval::{Budget, Constants, Value, evaluate};
use crate::load::names;
use crate::load::store::Store;
use crate::load::trail::Trail;
use crate::load::view::View;
use crate::repo::{RepoPath, Site};

#[derive(Clone)]
pub(crate) struct VariableFile {
    pub(crate) path: RepoPath,
    pub(crate) document: Arc<Document>,
}

impl VariableFile {
    pub(crate) fn read(store: &Store, path: &RepoPath) -> Option<Self> {
        Some(Self {
            path: path.clone(),
            document: store.document(path)?.ok()?,
        })
    }

    fn item_value(&self, item: Item<'_>, budget: &Budget) -> Value {
        let scope = Constants {
            budget,
            start: Some(Site {
                file: self.path.clone(),
                line: item.line(),
            }),
        };
        let parsed = item.parsed();
        if parsed.fault.as_ref().is_some_and(|fault| fault.is_limit) {
            budget.exceed("the size of a variable's value");
        }
        match (parsed.body.attributes.first(), parsed.block()) {
            (Some(attribute), _) => evaluate(&attribute.value, &scope, &[]),
            (None, Some(block)) => super::body_value(&block.body, &|attribute| {
                evaluate(&attribute.value, &scope, &[])
            }),
            (None, None) => Value::Unknown,
        }
    }

    fn value(&self, name: &str, budget: &Budget) -> Option<Value> {
        let mut items = self.document.items();
        let found = budget
            .spend(items.len() / 32)
            .then(|| items.rfind(|item| item.kind() == name))??;
        Some(self.item_value(found, budget))
    }

    /// Everything that it sets, as a map.
    pub(in crate::load) fn values(&self, budget: &Budget) -> Value {
        Value::map(
            self.document
                .items()
                .map(|item| (item.kind().into(), self.item_value(item, budget)))
                .collect(),
        )
    }
}

pub(in crate::load) struct RootVariables<'a> {
    budget: &'a Budget,
    /// Terragrunt's `inputs` or a component's, as a map. Every file beats them.
    inputs: Option<&'a dyn Fn() -> Value>,
    inputs_hold_path: bool,
    /// Files that are certainly loaded; a later one wins.
    certain: Vec<VariableFile>,
    /// Files that the pipeline may pass.
    optional: Vec<VariableFile>,
    loose: &'a [VariableFile],
    /// What Terragrunt may pass as `-var`, which beats every file.
    flags: Vec<(Name, Value)>,
}

impl<'a> RootVariables<'a> {
    /// `modules` are the directories whose files make up the place where Terraform runs.
    pub(in crate::load) fn new(
        view: &'a View<'a>,
        modules: &[&Module],
        loose: &'a [VariableFile],
    ) -> Self {
        let (mut certain, mut optional) = (Vec::new(), Vec::new());
        for module in modules {
            // A unit's file takes the place of its source's, with all that it sets.
            certain.retain(|file: &VariableFile| {
                !module
                    .settings
                    .contains(&module.dir.child(file.path.name()))
            });
            for path in module
                .settings
                .iter()
                .filter(|path| names::is_variable_file(path.name()))
            {
                let Some(document) = view.store.document(path) else {
                    continue;
                };
                let Ok(document) = document.inspect_err(|cause| view.unreadable(path, cause))
                else {
                    continue;
                };
                view.record()
                    .usage
                    .documents
                    .push((path.clone(), document.clone()));
                let is_automatic =
                    names::is_automatic_variable_file(path.name()) && path.dir() == module.dir;
                if is_automatic {
                    &mut certain
                } else {
                    &mut optional
                }
                .push(VariableFile {
                    path: path.clone(),
                    document,
                });
            }
        }
        certain.sort_by_cached_key(|file: &VariableFile| {
            (
                file.path.name().contains(".auto."),
                file.path.name().to_owned(),
            )
        });
        Self {
            budget: view.budget,
            inputs: None,
            inputs_hold_path: false,
            certain,
            optional,
            loose,
            flags: Vec::new(),
        }
    }

    pub(in crate::load) fn set_inputs(
        &mut self,
        inputs: &'a dyn Fn() -> Value,
        may_hold_path: bool,
    ) {
        (self.inputs, self.inputs_hold_path) = (Some(inputs), may_hold_path);
    }

    pub(in crate::load) fn set_flags(&mut self, flags: Vec<(Name, Value)>) {
        self.flags = flags;
    }

    pub(in crate::load) fn add_file(&mut self, file: VariableFile, is_certain: bool) {
        if is_certain {
            &mut self.certain
        } else {
            &mut self.optional
        }
        .push(file);
    }
}

impl Arguments for RootVariables<'_> {
    fn value(&self, name: &str, default: &dyn Fn() -> Option<Value>) -> Value {
        let from = |files: &[VariableFile]| -> Vec<Value> {
            files
                .iter()
                .filter_map(|file| file.value(name, self.budget))
                .collect()
        };
        let mut values = match self
            .certain
            .iter()
            .rev()
            .find_map(|file| file.value(name, self.budget))
        {
            Some(value) => vec![value],
            None => {
                let given = self.inputs.map_or(Value::Null, |inputs| inputs().get(name));
                // Inputs that are not known may leave the variable out.
                let may_be_unset = given
                    .alternatives()
                    .iter()
                    .any(|value| matches!(value, Value::Null | Value::Unknown));
                let set = given
                    .alternatives()
                    .iter()
                    .filter(|value| **value != Value::Null)
                    .cloned();
                set.chain(may_be_unset.then(default).flatten()).collect()
            }
        };
        values.extend(from(&self.optional));
        values.extend(
            self.flags
                .iter()
                .filter(|(flag, _)| &**flag == name)
                .map(|(_, value)| value.clone()),
        );
        // A loose file is only a guess, so it adds to an unknown value and does not settle it.
        values.extend(values.is_empty().then_some(Value::Unknown));
        Value::one_of(values.into_iter().chain(from(self.loose)))
    }

    fn carriers(&self, trail: &Trail) -> Vec<Name> {
        let files = self.certain.iter().chain(&self.optional).chain(self.loose);
        let items = files
            .flat_map(|file| file.document.items())
            .filter(|item| trail.touches_item(*item));
        let mut carriers: Vec<Name> = items.map(|item| item.kind().into()).collect();
        carriers.extend(
            self.flags
                .iter()
                .filter(|(_, value)| trail.holds_path(value))
                .map(|(name, _)| name.clone()),
        );
        for inputs in self
            .inputs
            .filter(|_| self.inputs_hold_path)
            .map(|inputs| inputs())
            .iter()
            .flat_map(Value::alternatives)
        {
            if let Value::Map(inputs) = inputs {
                carriers.extend(
                    inputs
                        .entries
                        .iter()
                        .filter(|(_, value)| trail.holds_path(value))
                        .map(|(name, _)| name.clone()),
                );
            }
        }
        carriers
    }
}
