//! Making collections and strings of terms, and reaching into them.

use std::collections::BTreeMap;

use super::describer::Describer;
use super::expressions::constant;
use super::term::{Node, Operation, Term, Typing, UpstreamPart};
use crate::eval::Value;
use crate::eval::syntax::{Expr, Name, Step};

impl Describer<'_> {
    pub(super) fn truth(&self, term: Term) -> Option<bool> {
        self.terms.value(term)?.to_bool()
    }

    /// `result`, or a failure if one of its `parts` is.
    pub(super) fn unless_failed(&self, parts: &[Term], result: Term) -> Term {
        if parts.iter().any(|part| self.terms.is_failure(*part)) {
            return self.terms.add(Node::Failure(vec![result]));
        }
        result
    }

    /// What gives the result of `operation` its type: the operation, and the types of the collections that it takes.
    pub(super) fn typing(&self, operation: &str, operands: &[Term]) -> Typing {
        let mut parts = vec![self.terms.text(operation)];
        for operand in operands {
            self.collect_typings(*operand, &mut parts);
        }
        parts.sort_unstable();
        parts.dedup();
        Some(self.terms.tagged("typing", parts))
    }

    fn collect_typings(&self, term: Term, found: &mut Vec<Term>) {
        let mut pending = vec![term];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(term) = pending.pop() {
            let node = self.terms.node(term);
            if let Node::Known(_, typing) | Node::Sequence(_, typing) | Node::Mapping(_, typing) =
                &*node
                && seen.insert(term)
            {
                found.extend(typing);
                pending.extend(node.operands());
            }
        }
    }

    pub(super) fn template(&self, parts: Vec<Term>) -> Term {
        let mut joined: Vec<Term> = Vec::new();
        let mut text = String::new();
        for part in parts {
            match self.terms.value(part).map(|value| value.to_text()) {
                Some(Some(more)) => text.push_str(&more),
                Some(None) => joined.push(self.failure("no string", vec![part])),
                None => {
                    if !text.is_empty() {
                        joined.push(
                            self.terms
                                .known(Value::text(std::mem::take(&mut text)), None),
                        );
                    }
                    joined.push(part);
                }
            }
        }
        let end = self.terms.known(Value::text(text), None);
        if joined.is_empty() {
            return end;
        }
        joined.push(end);
        self.residual(Operation::Template, joined)
    }

    pub(super) fn object(&self, items: Vec<(Term, Term)>) -> Term {
        let all: Vec<Term> = items
            .iter()
            .flat_map(|(key, value)| [*key, *value])
            .collect();
        let named = items
            .iter()
            .map(|(key, value)| Some((self.terms.text_of(*key)?, *value)));
        match named.collect::<Option<BTreeMap<Name, Term>>>() {
            Some(entries) => self.unless_failed(&all, self.terms.mapping(entries)),
            None => {
                for (key, _) in items {
                    self.refuse_unfit_key(key);
                }
                self.residual(Operation::Other("object"), all)
            }
        }
    }

    pub(super) fn refuse_unfit_key(&self, key: Term) {
        if self.terms.text_of(key).is_none() {
            self.refuse_if_known("no key", key);
        }
    }

    /// For an operand that we could not use. If that is not because it is unknown, Terraform cannot use it either.
    pub(super) fn refuse_if_known(&self, cause: &'static str, operand: Term) {
        if self.terms.is_known(operand) {
            self.failure(cause, vec![operand]);
        }
    }

    /// The elements, when it is a list, a tuple or a set of known length.
    pub(crate) fn items(&self, term: Term) -> Option<Vec<Term>> {
        match &*self.terms.node(term) {
            Node::Sequence(items, _) => Some(items.clone()),
            Node::Known(Value::List(items) | Value::Set(items), typing) => Some(
                items
                    .iter()
                    .map(|item| self.terms.known(item.clone(), *typing))
                    .collect(),
            ),
            _ => None,
        }
    }

    /// The entries, when it is a map or an object whose keys are known.
    pub(crate) fn entries(&self, term: Term) -> Option<BTreeMap<Name, Term>> {
        match &*self.terms.node(term) {
            Node::Mapping(entries, _) => Some(entries.clone()),
            Node::Known(Value::Map(map), typing) => {
                let entries = map.entries.iter();
                Some(
                    entries
                        .map(|(key, value)| (key.clone(), self.terms.known(value.clone(), *typing)))
                        .collect(),
                )
            }
            _ => None,
        }
    }

    pub(super) fn is_set(&self, term: Term) -> bool {
        matches!(*self.terms.node(term), Node::Known(Value::Set(_), _))
    }

    /// The key and the value of each round of a loop over `collection`, when it is known how many there are.
    pub(crate) fn rounds(&self, collection: Term) -> Option<Vec<(Term, Term)>> {
        if let Some(entries) = self.entries(collection) {
            let key_of = |key: Name| self.terms.known(Value::Text(key), None);
            return Some(
                entries
                    .into_iter()
                    .map(|(key, value)| (key_of(key), value))
                    .collect(),
            );
        }
        let is_set = self.is_set(collection);
        let round = |(position, item): (usize, Term)| {
            let key = if is_set { item } else { self.number(position) };
            (key, item)
        };
        Some(
            self.items(collection)?
                .into_iter()
                .enumerate()
                .map(round)
                .collect(),
        )
    }

    /// The key and the value of any round. `depth` tells nested loops over one collection apart.
    pub(crate) fn typical_round(&self, collection: Term, depth: usize) -> (Term, Term) {
        let operands = vec![collection, self.number(depth)];
        (
            self.terms.tagged("key", operands.clone()),
            self.terms.tagged("element", operands),
        )
    }

    pub(super) fn number(&self, number: usize) -> Term {
        self.terms.known(Value::Number(number as f64), None)
    }

    /// Applies `change` to each option of a choice, or else to `term` itself.
    pub(crate) fn each_option(&self, term: Term, change: &dyn Fn(Term) -> Term) -> Term {
        let node = self.terms.node(term);
        let Node::Choice { selector, options } = &*node else {
            return change(term);
        };
        self.step(|| {
            let changed = options.iter().map(|(label, option)| {
                let work = || self.each_option(*option, change);
                (*label, self.only_when(*selector, *label, work))
            });
            self.choice(*selector, changed.collect())
        })
    }

    pub(crate) fn choice(&self, selector: Term, options: Vec<(Term, Term)>) -> Term {
        self.terms.add(Node::Choice { selector, options })
    }

    /// `collection[key]`.
    pub(crate) fn index(&self, collection: Term, key: Term) -> Term {
        if let Some(name) = self.terms.text_of(key) {
            let missing =
                |holder: Term| self.failure("no such key", vec![self.keys_of(holder), key]);
            return self.entry(collection, &name, &|found| found, &missing);
        }
        match self.rounds(collection) {
            Some(options) if !self.terms.is_failure(key) && !self.is_set(collection) => {
                // Whether the key is there does not depend on the values.
                self.hazard(
                    self.terms
                        .tagged("key among", vec![self.keys_of(collection), key]),
                );
                self.choice(key, options)
            }
            _ => self.residual(Operation::Index, vec![collection, key]),
        }
    }

    fn keys_of(&self, collection: Term) -> Term {
        match self.rounds(collection) {
            Some(rounds) => self
                .terms
                .sequence(rounds.into_iter().map(|(key, _)| key).collect()),
            None => collection,
        }
    }

    /// What `present` makes of the entry `name` in `collection`, or what `absent` makes of a collection without it.
    pub(crate) fn entry(
        &self,
        collection: Term,
        name: &Name,
        present: &dyn Fn(Term) -> Term,
        absent: &dyn Fn(Term) -> Term,
    ) -> Term {
        let terms = self.terms;
        let key = terms.known(Value::Text(name.clone()), None);
        let or_absent =
            |found: Option<Term>, holder: Term| found.map_or_else(|| absent(holder), present);
        self.each_option(collection, &|holder| match &*terms.node(holder) {
            Node::Mapping(entries, _) => or_absent(entries.get(name).copied(), holder),
            Node::Sequence(items, _) => {
                let position = name.parse::<usize>().ok();
                or_absent(
                    position.and_then(|position| items.get(position).copied()),
                    holder,
                )
            }
            Node::Known(value, typing) => {
                let steps = vec![Step::Index(Expr::Literal(Value::Text(name.clone())))];
                let found = constant(&Expr::Traversal(
                    Box::new(Expr::Literal(value.clone())),
                    steps,
                ));
                or_absent(
                    found.is_known().then(|| terms.known(found, *typing)),
                    holder,
                )
            }
            Node::Residual(Operation::Call(function), maps) if &**function == "merge" => {
                terms.marked_like(self.entry_of_last(maps, name, present, absent), maps)
            }
            Node::Residual(Operation::Other("sensitive"), marked) if let [inner] = marked[..] => {
                let marked = |found| present(terms.sensitive(found));
                let marked_absence = |within| terms.marked_like(absent(within), &[holder]);
                self.step(|| self.entry(inner, name, &marked, &marked_absence))
            }
            node => {
                let found = match node {
                    Node::Upstream { block, part } => self.upstream_entry(*block, part, name),
                    _ => None,
                };
                let found =
                    found.unwrap_or_else(|| self.residual(Operation::Index, vec![holder, key]));
                // Only the running plan can tell which of the two it is.
                let (otherwise, _) = self.apart(|| absent(key));
                if terms.is_failure(otherwise) {
                    if matches!(
                        node,
                        Node::Upstream {
                            part: UpstreamPart::Output(_),
                            ..
                        }
                    ) {
                        self.hazard(found);
                    }
                    return present(found);
                }
                self.residual(
                    Operation::Other("entry or"),
                    vec![present(found), otherwise],
                )
            }
        })
    }

    /// Stands for `map` without the entries whose keys are `unwanted`, as far as its keys are known.
    pub(crate) fn without_keys(&self, map: Term, unwanted: &dyn Fn(&str) -> bool) -> Term {
        let terms = self.terms;
        self.each_option(map, &|option| match &*terms.node(option) {
            Node::Mapping(entries, _) => {
                let kept = entries.iter().filter(|(key, _)| !unwanted(key));
                terms.mapping(kept.map(|(key, term)| (key.clone(), *term)).collect())
            }
            Node::Known(Value::Map(map), _) => {
                let kept = map.entries.iter().filter(|(key, _)| !unwanted(key));
                let kept = kept.map(|(key, value)| (key.clone(), value.clone()));
                terms.known(Value::map(kept.collect()), None)
            }
            Node::Residual(Operation::Call(function), maps) if &**function == "merge" => {
                let each = |map: &Term| self.step(|| self.without_keys(*map, unwanted));
                terms.tagged("merged", maps.iter().map(each).collect())
            }
            _ => option,
        })
    }

    /// [`Self::entry`] for `merge(maps…)`, where the last map that has the key wins.
    fn entry_of_last(
        &self,
        maps: &[Term],
        name: &Name,
        present: &dyn Fn(Term) -> Term,
        absent: &dyn Fn(Term) -> Term,
    ) -> Term {
        self.step(|| match maps {
            [] => absent(self.terms.mapping(BTreeMap::new())),
            [earlier @ .., last] => self.entry(*last, name, present, &|_| {
                self.entry_of_last(earlier, name, present, absent)
            }),
        })
    }

    fn upstream_entry(&self, block: Term, part: &UpstreamPart, name: &Name) -> Option<Term> {
        let part = match part {
            UpstreamPart::Block
                if matches!(&**name, "outputs" | "values" | "nonsensitive_values") =>
            {
                UpstreamPart::Outputs
            }
            UpstreamPart::Outputs => {
                self.description
                    .borrow_mut()
                    .mentioned_outputs
                    .insert((block, name.clone()));
                UpstreamPart::Output(name.clone())
            }
            _ => return None,
        };
        // `values` and `nonsensitive_values` must stay apart, so the name of the step is kept beside the result.
        let term = self.terms.add(Node::Upstream { block, part });
        if matches!(&**name, "values" | "nonsensitive_values") {
            self.hazard(
                self.terms
                    .tagged("outputs taken as", vec![block, self.terms.text(name)]),
            );
        }
        self.residual(Operation::Other("output"), vec![term]);
        Some(term)
    }
}
