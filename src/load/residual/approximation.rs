//! From a term back to a value with holes, which says what files a path may name.

use super::describer::Describer;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::{Call, Expr, Step};
use crate::eval::{Budget, Constants, LossCause, Value, evaluate, is_function};
use crate::repo::Site;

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
            Node::Residual(
                Operation::Other("not null" | "with setting" | "after" | "attempt"),
                operands,
            ) if let [value, ..] = operands[..] => {
                return self.approximate(value);
            }
            Node::Residual(Operation::Other("instances in"), operands)
                if let [_, by] = operands[..] =>
            {
                return self.approximate(by);
            }
            Node::Residual(Operation::Other("entry or" | "or if null" | "try"), options) => {
                return Value::one_of(options.iter().map(|option| self.approximate(*option)));
            }
            Node::Residual(Operation::Other(part @ ("key" | "element")), operands)
                if let [collection, _depth] = operands[..] =>
            {
                return self.approximate_round(collection, *part == "key");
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

    /// The key or the value of any round of a loop over `collection`.
    fn approximate_round(&self, collection: Term, wants_key: bool) -> Value {
        self.approximate(collection).each(|collection| {
            let Some(rounds) = collection.rounds() else {
                return lost();
            };
            let rounds = rounds.into_iter();
            Value::one_of(rounds.map(|round| if wants_key { round.key } else { round.value }))
        })
    }

    /// Stands for the content of whatever a path that we cannot follow names. `None` is for a call at any place.
    ///
    /// The loader has followed it or widened, so its content is the same unless an input at that place sees a change.
    pub(crate) fn unfollowed_path(&self, site: Option<&Site>) -> Term {
        let sites = &self.sites_of_changed_data;
        if site.map_or(!sites.is_empty(), |site| sites.contains(site)) || self.has_own_data_changed
        {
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
