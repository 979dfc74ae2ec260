//! Function calls.

use std::collections::BTreeMap;

use super::describer::Describer;
use super::expressions::Evaluation;
use super::shapes::Kind;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::{Call, Expr, Name};
use crate::eval::{Value, call_function, is_function};

/// The evaluator keeps no marks, so these are never carried out.
const MARKING: [&str; 4] = [
    "sensitive",
    "nonsensitive",
    "issensitive",
    "ephemeralasnull",
];

/// These fail on some data of the right type, so a call counts even when nothing uses its result.
const FALLIBLE: [&str; 25] = [
    "base64decode",
    "chunklist",
    "cidrhost",
    "cidrnetmask",
    "cidrsubnet",
    "cidrsubnets",
    "coalesce",
    "coalescelist",
    "csvdecode",
    "element",
    "formatdate",
    "index",
    "jsondecode",
    "nonsensitive",
    "one",
    "parseint",
    "range",
    "regex",
    "slice",
    "sum",
    "timeadd",
    "tobool",
    "tonumber",
    "yamldecode",
    "zipmap",
];

/// Their result is taken apart by key, so it pays to call them on each option of a choice.
const DECODERS: [&str; 3] = ["jsondecode", "yamldecode", "csvdecode"];

impl Evaluation<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Term {
        let describer = self.describer;
        match (&*call.name, &call.arguments[..]) {
            _ if call.expands_last => {}
            ("try", attempts) => return self.first_that_works(attempts),
            ("can", [attempt]) => return self.can(attempt),
            ("convert", [value, wanted]) => {
                let value = self.term(value);
                return self.convert(value, wanted);
            }
            _ => {}
        }
        let mut arguments = self.terms_of(&call.arguments);
        if call.expands_last {
            match arguments.last().and_then(|last| describer.items(*last)) {
                Some(items) => {
                    arguments.pop();
                    arguments.extend(items);
                }
                None => return self.expanded_call(call, arguments),
            }
        }
        if arguments
            .iter()
            .any(|argument| describer.terms.is_failure(*argument))
        {
            return describer.residual(Operation::Call(call.name.clone()), arguments);
        }
        let from_scope = self.names.call(&call.name, &arguments, call.line);
        from_scope.unwrap_or_else(|| describer.call(&call.name, arguments))
    }

    /// A call whose arguments cannot be counted.
    fn expanded_call(&self, call: &Call, mut arguments: Vec<Term>) -> Term {
        let describer = self.describer;
        // Any function that is not the evaluator's may read a file.
        if !is_function(&call.name) {
            arguments.push(describer.unfollowed_path(None));
        }
        arguments.push(describer.terms.text(&call.name));
        describer.residual(Operation::Other("expanded call"), arguments)
    }

    /// The attempt, and everything in it that may fail. `None` for the latter when it certainly works or fails.
    fn attempt(&mut self, expr: &Expr) -> (Term, Option<Term>) {
        let describer = self.describer;
        let (term, risks) = describer.apart(|| self.term(expr));
        if risks.is_empty() || describer.terms.is_failure(term) {
            return (term, None);
        }
        let risks = risks.into_iter().map(|risk| risk.term);
        (term, Some(describer.terms.tagged("risks", risks.collect())))
    }

    fn first_that_works(&mut self, attempts: &[Expr]) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let mut uncertain = Vec::new();
        let mut failures = Vec::new();
        for (position, attempt) in attempts.iter().enumerate() {
            match self.attempt(attempt) {
                (term, None) if terms.is_failure(term) => failures.push(term),
                (term, Some(risks)) => uncertain.push(terms.tagged("attempt", vec![term, risks])),
                (term, None) => {
                    // Terraform checks the references in the others all the same.
                    describer.apart(|| self.terms_of(&attempts[position + 1..]));
                    if uncertain.is_empty() {
                        return term;
                    }
                    uncertain.push(term);
                    return terms.tagged("try", uncertain);
                }
            }
        }
        if uncertain.is_empty() {
            return describer.failure("try", failures);
        }
        describer.residual(Operation::Other("try"), uncertain)
    }

    fn can(&mut self, attempt: &Expr) -> Term {
        let terms = self.describer.terms;
        match self.attempt(attempt) {
            (term, None) => terms.known(Value::Bool(!terms.is_failure(term)), None),
            (term, Some(risks)) => terms.tagged("can", vec![term, risks]),
        }
    }
}

impl Describer<'_> {
    /// Calls a function that depends on its arguments alone, or one that we do not know.
    pub(crate) fn call(&self, name: &Name, arguments: Vec<Term>) -> Term {
        let terms = self.terms;
        // Any file that its arguments name is an input that no description covers.
        if !is_function(name) {
            return self.hazard(self.residual(Operation::Call(name.clone()), arguments));
        }
        if let Some(result) = self.call_on_parts(name, &arguments) {
            return result;
        }
        if !MARKING.contains(&&**name)
            && let Some(values) = terms.values(&arguments)
        {
            match call_function(name, &values) {
                Value::Failed => {
                    return self.failure(
                        "call",
                        [terms.text(name)].into_iter().chain(arguments).collect(),
                    );
                }
                value if value.is_known() => {
                    self.require_types_to_fit(name, &arguments);
                    return terms.known(value, self.typing(name, &arguments));
                }
                _ => {}
            }
        }
        let may_fail = FALLIBLE.contains(&&**name) || self.has_unfit_argument(name, &arguments);
        let residual = self.residual(Operation::Call(name.clone()), arguments);
        if may_fail {
            self.hazard(residual);
        }
        residual
    }

    /// The evaluator leaves collections as they are when they cannot share a type, and Terraform fails.
    fn require_types_to_fit(&self, name: &str, arguments: &[Term]) {
        let elements = |collection: &Term| -> Vec<Term> {
            let rounds = self.rounds(*collection).into_iter().flatten();
            rounds.map(|(_, element)| element).collect()
        };
        let groups = match name {
            "coalesce" => vec![arguments.to_vec()],
            "setproduct" => arguments.iter().map(elements).collect(),
            "tolist" | "toset" | "tomap" | "distinct" | "setunion" | "setintersection"
            | "setsubtract" => {
                vec![arguments.iter().flat_map(elements).collect()]
            }
            _ => return,
        };
        for group in groups {
            self.require_one_type(&group);
        }
    }

    /// Whether the call fails for what is known of its arguments, when something that fits stands in for the rest.
    fn has_unfit_argument(&self, name: &str, arguments: &[Term]) -> bool {
        let (stand_in, stand_in_for_item) = match name {
            "merge" => (Value::map(BTreeMap::new()), Value::Null),
            "concat" => (Value::list([]), Value::Null),
            "join" => (Value::list([]), Value::text("")),
            "format" => (Value::Number(0.0), Value::Null),
            _ => return false,
        };
        let of_item = |item: Term| self.terms.value(item).unwrap_or(stand_in_for_item.clone());
        let of_argument = |argument: &Term| match self.items(*argument) {
            Some(items) => Value::list(items.into_iter().map(of_item)),
            // Which entries a map has does not matter to these functions.
            None if self.terms.kind(*argument) == Kind::Mapping => Value::map(BTreeMap::new()),
            None => self.terms.value(*argument).unwrap_or(stand_in.clone()),
        };
        let values: Vec<Value> = arguments.iter().map(of_argument).collect();
        // The stand-in is no pattern and no separator.
        let has_text_first = arguments
            .first()
            .is_some_and(|first| self.terms.is_known(*first));
        (has_text_first || matches!(name, "merge" | "concat"))
            && call_function(name, &values) == Value::Failed
    }

    /// The functions that only move values, and so need not know them. `None` leaves the call to the general rule.
    fn call_on_parts(&self, name: &Name, arguments: &[Term]) -> Option<Term> {
        let terms = self.terms;
        let typing = || self.typing(name, arguments);
        match (&**name, arguments) {
            (_, [document])
                if DECODERS.contains(&&**name)
                    && matches!(*terms.node(*document), Node::Choice { .. }) =>
            {
                Some(self.each_option(*document, &|option| self.call(name, vec![option])))
            }
            // Each entry of an object that is written out keeps its own typing in this way.
            ("merge", maps)
                if maps
                    .iter()
                    .all(|map| matches!(*terms.node(*map), Node::Mapping(..))) =>
            {
                Some(terms.add(Node::Mapping(self.merged_entries(maps)?, typing())))
            }
            _ if arguments.iter().all(|argument| terms.is_known(*argument)) => None,
            ("merge", maps) => Some(terms.add(Node::Mapping(self.merged_entries(maps)?, typing()))),
            ("lookup", [map, key]) => Some(self.index(*map, *key)),
            ("lookup", [map, key, default]) => {
                Some(self.lookup(*map, terms.text_of(*key)?, *default))
            }
            ("keys", [map]) => {
                let keys = self.entries(*map)?.into_keys().map(Value::Text);
                Some(terms.known(Value::list(keys), typing()))
            }
            ("values", [map]) => Some(terms.add(Node::Sequence(
                self.entries(*map)?.into_values().collect(),
                typing(),
            ))),
            ("length", [collection]) => Some(self.number(self.rounds(*collection)?.len())),
            _ => None,
        }
    }

    fn merged_entries(&self, maps: &[Term]) -> Option<BTreeMap<Name, Term>> {
        let mut merged = BTreeMap::new();
        for map in maps.iter().filter(|map| !self.terms.is_null(**map)) {
            merged.extend(self.entries(*map)?);
        }
        Some(merged)
    }

    fn lookup(&self, map: Term, key: Name, default: Term) -> Term {
        let absent = |holder: Term| {
            let is_object = matches!(*self.terms.node(holder), Node::Mapping(_, None));
            if is_object || self.terms.is_null(default) || self.is_string(default) {
                return default;
            }
            // In a map, the default takes the type of the other values.
            self.terms
                .tagged("default in", vec![self.shape(holder), default])
        };
        self.entry(map, &key, &|found| found, &absent)
    }

    pub(super) fn is_string(&self, term: Term) -> bool {
        matches!(
            *self.terms.node(term),
            Node::Known(Value::Text(_), _) | Node::Residual(Operation::Template, _)
        )
    }
}
