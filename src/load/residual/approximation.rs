//! From a term back to a value with holes, which says what files a path may name.

use rustc_hash::FxHashSet;

use super::describer::Describer;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::{Call, Expr, Name, Step};
use crate::eval::{Budget, Constants, LossCause, Value, evaluate, is_function};
use crate::load::pipeline::VARIABLE_PREFIX;

impl Describer<'_> {
    /// A value that covers all that `term` can be. Where we cannot tell, it is lost.
    pub(crate) fn approximate(&self, term: Term) -> Value {
        if let Some(value) = self.terms.value(term) {
            return value;
        }
        if let Some(value) = self.approximations.borrow().get(&term) {
            return value.clone();
        }
        let mut value = lost();
        self.step(|| {
            value = self.approximate_node(&self.terms.node(term));
            term
        });
        self.set_approximation(term, value.clone());
        value
    }

    /// For a function whose result a dialect knows more of than its term shows.
    pub(crate) fn set_approximation(&self, term: Term, value: Value) {
        self.approximations.borrow_mut().insert(term, value);
    }

    fn approximate_node(&self, node: &Node) -> Value {
        let literals = |terms: &[Term]| {
            terms
                .iter()
                .map(|term| Expr::Literal(self.approximate(*term)))
                .collect::<Vec<_>>()
        };
        let expr = match node {
            Node::Sequence(items, _) => Expr::Tuple(literals(items)),
            Node::Mapping(entries, _) => {
                return Value::map(
                    entries
                        .iter()
                        .map(|(key, term)| (key.clone(), self.approximate(*term)))
                        .collect(),
                );
            }
            Node::Choice { options, .. } => {
                let working = options
                    .iter()
                    .filter(|(_, option)| !self.terms.is_failure(*option));
                return Value::one_of(working.map(|(_, option)| self.approximate(*option)));
            }
            Node::Residual(Operation::Variable, operands) => {
                let values = operands
                    .iter()
                    .skip(1)
                    .map(|value| self.approximate(*value));
                return Value::one_of(values.chain([Value::Unknown]));
            }
            Node::Residual(Operation::Outside(_) | Operation::Resource | Operation::Hole, _)
            | Node::Upstream { .. } => return Value::Unknown,
            // A conversion and a mark leave the text as it is.
            Node::Residual(Operation::Other("convert" | "unified" | "sensitive"), operands)
                if operands.len() <= 2 =>
            {
                return operands
                    .first()
                    .map_or(Value::Unknown, |term| self.approximate(*term));
            }
            Node::Residual(Operation::Template, parts) => Expr::Template(literals(parts)),
            Node::Residual(Operation::Index, operands) => {
                let Ok([collection, key]) = <[Expr; 2]>::try_from(literals(operands)) else {
                    return lost();
                };
                Expr::Traversal(Box::new(collection), vec![Step::Index(key)])
            }
            Node::Residual(Operation::Call(name), arguments) if is_function(name) => {
                Expr::Call(Box::new(Call {
                    name: name.clone(),
                    arguments: literals(arguments),
                    expands_last: false,
                    line: 0,
                }))
            }
            _ => return lost(),
        };
        let scope = Constants {
            budget: &Budget::default(),
            start: None,
        };
        evaluate(&expr, &scope, &[])
    }

    /// A wrapper's `inputs`, called `name`, if `command` names a `TF_VAR_` variable, through which it can read them.
    pub(crate) fn inputs_for_command(
        &self,
        command: Term,
        name: &Name,
        inputs: Term,
    ) -> Option<Term> {
        let mut pending = vec![command];
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            let node = self.terms.node(term);
            if matches!(&*node, Node::Known(value, _) if value.any_text(&|text| text.contains(VARIABLE_PREFIX)))
            {
                self.note_use(name);
                return Some(inputs);
            }
            if seen.insert(term) {
                pending.extend(node.operands());
            }
        }
        None
    }

    /// Stands for the content of whatever a path that we cannot follow names.
    pub(crate) fn unfollowed_path(&self) -> Term {
        if self.has_data_changed {
            self.terms.unique()
        } else {
            self.terms.null()
        }
    }

    /// The same for a path that comes wholly from outside, which is taken to lie in the root or outside the repository.
    pub(crate) fn path_from_outside(&self) -> Term {
        if self.has_own_data_changed {
            self.terms.unique()
        } else {
            self.terms.null()
        }
    }
}

fn lost() -> Value {
    Value::lost(LossCause::Conversion, None)
}
