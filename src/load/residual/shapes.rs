//! What a term shows of its type.

use std::collections::{BTreeMap, BTreeSet};

use super::describer::Describer;
use super::term::{Node, Operation, Term, Terms};
use crate::eval::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Null,
    String,
    Number,
    Bool,
    Sequence,
    Mapping,
    Unknown,
}

impl Terms {
    pub(super) fn is_collection(&self, term: Term) -> bool {
        matches!(self.kind(term), Kind::Sequence | Kind::Mapping)
    }
    pub(crate) fn kind(&self, term: Term) -> Kind {
        match &*self.node(term) {
            Node::Known(Value::Null, _) => Kind::Null,
            Node::Known(Value::Text(_), _) | Node::Residual(Operation::Template, _) => Kind::String,
            Node::Known(Value::Number(_), _) => Kind::Number,
            Node::Known(Value::Bool(_), _) => Kind::Bool,
            Node::Known(Value::Map(_), _) | Node::Mapping(..) => Kind::Mapping,
            Node::Known(..) | Node::Sequence(..) => Kind::Sequence,
            Node::Residual(Operation::Other("+" | "-" | "*" | "/" | "%"), _) => Kind::Number,
            Node::Residual(
                Operation::Other("==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" | "!"),
                _,
            ) => Kind::Bool,
            Node::Residual(Operation::Call(name), _) if &**name == "length" => Kind::Number,
            Node::Residual(Operation::Other("convert"), operands)
                if let [_, declared] = operands[..] =>
            {
                match self.text_of(declared).as_deref() {
                    Some("string") => Kind::String,
                    Some("number") => Kind::Number,
                    Some("bool") => Kind::Bool,
                    _ => Kind::Unknown,
                }
            }
            _ => Kind::Unknown,
        }
    }
}

impl Describer<'_> {
    /// The groups of parts that must be converted to one type, or else fail, when `values` are given one.
    ///
    /// Each group has one term for each of its shapes.
    pub(super) fn clashes(&self, values: &[Term]) -> Vec<Vec<Term>> {
        let terms = self.terms;
        let mut clashes = Vec::new();
        let mut seen = BTreeSet::new();
        let mut pending = vec![values.to_vec()];
        while let Some(mut group) = pending.pop() {
            group.retain(|term| !terms.is_null(*term) && !terms.is_failure(*term));
            group.sort_unstable();
            group.dedup();
            if group.len() < 2 || self.has_given_up() || !seen.insert(group.clone()) {
                continue;
            }
            if let Some(parts) = self.corresponding_parts(&group) {
                pending.extend(parts);
                continue;
            }
            let by_shape: BTreeMap<Term, Term> = group
                .iter()
                .map(|term| (self.shape(*term), *term))
                .collect();
            if by_shape.len() > 1 {
                clashes.push(by_shape.into_values().collect());
            }
        }
        clashes
    }

    /// Notes that the plan may fail by the types of `values`, which are given one.
    pub(super) fn require_one_type(&self, values: &[Term]) {
        for clash in self.clashes(values) {
            let kinds = || clash.iter().map(|part| self.terms.kind(*part));
            let all_become_strings = kinds().any(|kind| kind == Kind::String)
                && kinds().all(|kind| matches!(kind, Kind::String | Kind::Number | Kind::Bool));
            if !all_become_strings {
                self.note_clash(&clash, None);
            }
        }
    }

    /// `condition` tells a conditional from others whose arms have the same shapes.
    pub(super) fn note_clash(&self, parts: &[Term], condition: Option<Term>) {
        let shapes = parts.iter().map(|part| self.shape(*part));
        let operands = shapes.chain(condition).collect();
        self.hazard(self.terms.add(Node::Residual(Operation::Clash, operands)));
    }

    /// The parts of `collections` that get one type: those with the same key or, if the keys differ, all of them.
    fn corresponding_parts(&self, collections: &[Term]) -> Option<Vec<Vec<Term>>> {
        let kind = self.terms.kind(*collections.first()?);
        let mut by_key = BTreeMap::<Term, Vec<Term>>::new();
        for collection in collections {
            if self.terms.kind(*collection) != kind {
                return None;
            }
            for (key, part) in self.rounds(*collection)? {
                by_key.entry(key).or_default().push(self.step(|| part));
            }
        }
        if by_key
            .values()
            .all(|parts| parts.len() == collections.len())
        {
            return Some(by_key.into_values().collect());
        }
        Some(vec![by_key.into_values().flatten().collect()])
    }

    /// All that decides the type of `term`, without the values that it holds.
    pub(crate) fn shape(&self, term: Term) -> Term {
        let terms = self.terms;
        self.step(|| match (terms.kind(term), &*terms.node(term)) {
            (Kind::Sequence, _) => {
                let mut shapes: Vec<Term> = self
                    .items(term)
                    .into_iter()
                    .flatten()
                    .map(|item| self.shape(item))
                    .collect();
                shapes.dedup();
                shapes.extend(
                    self.typing(if self.is_set(term) { "set" } else { "sequence" }, &[term]),
                );
                terms.tagged("shape", shapes)
            }
            (Kind::Mapping, _) => {
                let entries = self.entries(term).into_iter().flatten();
                let shapes = terms.mapping(
                    entries
                        .map(|(key, value)| (key, self.shape(value)))
                        .collect(),
                );
                terms.tagged(
                    "shape",
                    [shapes]
                        .into_iter()
                        .chain(self.typing("mapping", &[term]))
                        .collect(),
                )
            }
            // An attribute has the type that the provider gives it, whatever the block says.
            (Kind::Unknown, Node::Residual(Operation::Resource, operands)) => {
                operands.first().copied().unwrap_or(term)
            }
            (Kind::Unknown, Node::Residual(Operation::Index, operands)) => {
                let collection = operands
                    .iter()
                    .take(1)
                    .map(|collection| self.shape(*collection));
                terms.tagged(
                    "shape of entry",
                    collection.chain(operands.iter().skip(1).copied()).collect(),
                )
            }
            (Kind::Unknown, Node::Choice { options, .. }) => terms.tagged(
                "shape of choice",
                options
                    .iter()
                    .map(|(_, option)| self.shape(*option))
                    .collect(),
            ),
            (Kind::Unknown | Kind::Null, _) => term,
            (kind, _) => terms.text(&format!("{kind:?}")),
        })
    }
}
