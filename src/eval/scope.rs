//! How an expression reaches what lies outside it.

use super::{Budget, Value};
use crate::repo::Site;

/// What the names in an expression mean. Each dialect has its own.
pub(crate) trait Scope {
    fn budget(&self) -> &Budget;

    /// The value of `root.names[0].names[1]…`, and how many of `names` that took.
    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize);

    /// Calls a function that looks at the repository, or gives `None` when `name` is not one.
    /// No argument is a `OneOf`, but any may be lost.
    fn call(&self, _name: &str, _arguments: &[Value], _line: u32) -> Option<Value> {
        None
    }

    /// Hears of a call to a function that neither [`Self::call`] nor the evaluator knows. It may read files.
    fn unknown_call(&self, _name: &str, _arguments: &[Value], _line: u32) {}

    /// Where `line` of the expression's item is.
    fn site(&self, _line: u32) -> Option<Site> {
        None
    }
}

/// The scope in which no name is known, as in a variable file.
pub(crate) struct Constants<'a> {
    pub(crate) budget: &'a Budget,
    pub(crate) start: Option<Site>,
}

impl Scope for Constants<'_> {
    fn budget(&self) -> &Budget {
        self.budget
    }

    fn lookup(&self, _root: &str, _names: &[&str]) -> (Value, usize) {
        (Value::Unknown, 0)
    }

    fn site(&self, line: u32) -> Option<Site> {
        self.start.as_ref().map(|start| Site {
            file: start.file.clone(),
            line: start.line + line,
        })
    }
}
