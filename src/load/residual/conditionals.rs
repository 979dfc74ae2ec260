//! `condition ? a : b`. The arm that is not taken counts only by its type, to which Terraform converts the other.

use std::collections::BTreeMap;

use super::describer::Describer;
use super::expressions::{Evaluation, constant};
use super::shapes::Kind;
use super::term::{Node, Operation, Term};
use crate::eval::Value;
use crate::eval::syntax::Expr;

impl Evaluation<'_> {
    pub(super) fn conditional(&mut self, [condition, when_true, when_false]: &[Expr; 3]) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let condition = self.term(condition);
        let Some(holds) = describer.truth(condition) else {
            let arms = [(true, self.term(when_true)), (false, self.term(when_false))];
            let options = arms.map(|(label, arm)| (terms.known(Value::Bool(label), None), arm));
            // A condition that is known to be no boolean fails, and an unknown one may.
            if terms.value(condition).is_some() {
                return describer.failure("no condition", vec![condition, arms[0].1, arms[1].1]);
            }
            describer.residual(Operation::Other("condition"), vec![condition]);
            // An entry that is taken from the choice no longer shows how the other entries convert it.
            if arms.iter().any(|(_, arm)| terms.is_collection(*arm)) {
                for clash in describer.clashes(&[arms[0].1, arms[1].1]) {
                    describer.note_clash(&clash, Some(condition));
                }
            }
            return describer
                .unless_failed(&[condition], describer.choice(condition, options.into()));
        };
        let (taken, other) = if holds {
            (when_true, when_false)
        } else {
            (when_false, when_true)
        };
        let taken = self.term(taken);
        let (other, _) = describer.apart(|| self.term(other));
        if terms.is_collection(taken) || terms.is_collection(other) {
            describer.require_one_type(&[taken, other]);
        }
        terms.marked_like(describer.unified(taken, other), &[other])
    }
}

impl Describer<'_> {
    /// `taken`, in the type that it shares with `other`.
    fn unified(&self, taken: Term, other: Term) -> Term {
        let terms = self.terms;
        let kinds = (self.terms.kind(taken), self.terms.kind(other));
        let has_no_type =
            terms.is_failure(other) || matches!(*terms.node(other), Node::Known(Value::Null, None));
        match kinds {
            _ if has_no_type || terms.is_failure(taken) => taken,
            (
                Kind::String,
                Kind::String | Kind::Number | Kind::Bool | Kind::Unknown | Kind::Null,
            ) => taken,
            (Kind::Number, Kind::Number) | (Kind::Bool, Kind::Bool) => taken,
            (Kind::Number | Kind::Bool, Kind::String) => self.template(vec![taken]),
            (Kind::Sequence, Kind::Sequence) | (Kind::Mapping, Kind::Mapping) => {
                self.unified_collection(taken, other)
            }
            // It may become a string, which counts the same as a number of instances or a condition.
            (Kind::Number | Kind::Bool, Kind::Unknown)
            | (Kind::Null, _)
            | (Kind::Sequence | Kind::Mapping, Kind::Unknown) => {
                self.note_clash(&[taken, other], None);
                taken
            }
            (Kind::Unknown, _) => {
                self.residual(Operation::Other("unified"), vec![taken, self.shape(other)])
            }
            _ => self.hazard(terms.tagged("arms that may not fit", vec![taken, self.shape(other)])),
        }
    }

    fn unified_collection(&self, taken: Term, other: Term) -> Term {
        let terms = self.terms;
        let other_shape = self.shape(other);
        let typing = Some(
            terms.tagged(
                "unified",
                self.typing("", &[taken])
                    .into_iter()
                    .chain([other_shape])
                    .collect(),
            ),
        );
        let remaining = || self.residual(Operation::Other("unified"), vec![taken, other_shape]);
        if self.is_set(taken) || self.is_set(other) {
            let is_empty = self.items(other).is_some_and(|items| items.is_empty());
            let keeps_members = self.is_set(taken) && (self.is_set(other) || is_empty);
            let has_no_members = self.items(taken).is_some_and(|items| items.is_empty());
            return match terms.value(taken) {
                Some(value) if keeps_members => terms.known(value, typing),
                _ if has_no_members => terms.known(Value::set([]), typing),
                _ => remaining(),
            };
        }
        if let Some(values) = terms.values(&[taken, other]) {
            let arms = [Value::Bool(true), values[0].clone(), values[1].clone()].map(Expr::Literal);
            let value = constant(&Expr::Conditional(Box::new(arms)));
            return if value.is_known() {
                terms.known(value, typing)
            } else {
                remaining()
            };
        }
        // Only a number or a boolean changes its value, and an empty sequence converts nothing within an object.
        let converts_nothing = self.shape(taken) == other_shape
            || !self.has_convertible(taken)
            || self.items(other).is_some_and(|items| items.is_empty())
                && self.has_items_of_one_shape(taken);
        match (self.items(taken), self.entries(taken)) {
            (Some(items), _) if converts_nothing => terms.add(Node::Sequence(items, typing)),
            (_, Some(entries)) if converts_nothing => terms.add(Node::Mapping(entries, typing)),
            _ => remaining(),
        }
    }

    fn has_items_of_one_shape(&self, sequence: Term) -> bool {
        let items = self.items(sequence).unwrap_or_default();
        items
            .windows(2)
            .all(|pair| self.shape(pair[0]) == self.shape(pair[1]))
    }

    fn has_convertible(&self, term: Term) -> bool {
        let mut pending = vec![term];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(term) = pending.pop() {
            if matches!(self.terms.kind(term), Kind::Number | Kind::Bool)
                && self.terms.value(term).is_some()
            {
                return true;
            }
            if seen.insert(term) {
                pending.extend(self.items(term).into_iter().flatten());
                pending.extend(
                    self.entries(term)
                        .into_iter()
                        .flat_map(BTreeMap::into_values),
                );
            }
        }
        false
    }
}
