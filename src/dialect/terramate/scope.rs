//! What names mean in the few Terramate arguments that are evaluated.

use super::files::{ConfigFile, Part};
use crate::eval::{Budget, LossCause, Scope, Value, call_function, evaluate};
use crate::load::view::View;

pub(super) struct Globals<'a> {
    pub(super) view: &'a View<'a>,
    /// Of two that define one global, the earlier wins.
    pub(super) files: &'a [ConfigFile],
}

impl<'a> Globals<'a> {
    pub(super) fn none(view: &'a View<'a>) -> Self {
        Self { view, files: &[] }
    }

    pub(super) fn value(&self, part: Part<'_>, argument: &str) -> Value {
        match part.block.body.attribute(argument) {
            Some(attribute) => evaluate(&attribute.value, self, &[]),
            None => part.missing_argument(),
        }
    }

    /// The string or the strings that `argument` holds. If they cannot be worked out, every file becomes an input.
    pub(super) fn strings(&self, part: Part<'_>, argument: &str) -> Vec<String> {
        let value = self.value(part, argument);
        if let Some(loss) = value.loss() {
            self.view.widen(loss, &part.site(argument));
        }
        let elements = match value.rounds() {
            Some(rounds) => rounds.into_iter().map(|round| round.value).collect(),
            None => vec![value],
        };
        let strings = elements.iter().filter_map(Value::as_exact);
        strings.map(str::to_owned).collect()
    }

    /// The global that `names` start with, and how many of them its name takes.
    fn global(&self, names: &[&str]) -> Option<(Value, usize)> {
        for part in self.files.iter().flat_map(|file| file.parts_of("globals")) {
            let labels: Vec<&str> = part.block.labels.iter().map(|label| &**label).collect();
            if let Some([name, ..]) = names.strip_prefix(&labels[..])
                && let Some(attribute) = part.block.body.attribute(name)
            {
                return Some((evaluate(&attribute.value, self, &[]), labels.len() + 1));
            }
        }
        None
    }
}

impl Scope for Globals<'_> {
    fn budget(&self) -> &Budget {
        self.view.budget
    }

    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize) {
        if root == "global"
            && let Some(found) = self.global(names)
        {
            return found;
        }
        (Value::lost(LossCause::Name(root.into()), None), names.len())
    }

    /// Terramate has Terraform's functions, behind a prefix.
    fn call(&self, name: &str, arguments: &[Value], _line: u32) -> Option<Value> {
        Some(call_function(name.strip_prefix("tm_")?, arguments))
    }
}
