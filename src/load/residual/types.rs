//! Converts a term to a declared type, filling in `optional()` defaults.

use std::collections::BTreeMap;

use super::describer::Describer;
use super::expressions::{Evaluation, constant};
use super::term::{Node, Operation, Term};
use crate::eval::Value;
use crate::eval::syntax::{Call, Expr};

impl Evaluation<'_> {
    pub(crate) fn convert(&mut self, term: Term, declared: &Expr) -> Term {
        let describer = self.describer;
        let (names, bindings) = (self.names, &self.bindings);
        describer.each_option(term, &|option| {
            describer
                .step(|| Evaluation::new(describer, names, bindings).convert_one(option, declared))
        })
    }

    fn convert_one(&mut self, term: Term, declared: &Expr) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let keyword = match declared {
            Expr::Variable(keyword) => Some(&**keyword),
            other => other.as_literal(),
        };
        if keyword == Some("any")
            || terms.is_failure(term)
            || (keyword == Some("string") && describer.is_string(term))
        {
            return term;
        }
        let written = Some(describer.type_term(declared));
        if terms.is_null(term) {
            return terms.known(Value::Null, written);
        }
        let converted = match declared {
            Expr::Call(call) => self.convert_collection(term, call, written),
            _ => None,
        };
        converted.unwrap_or_else(|| self.convert_whole(term, declared))
    }

    /// Converts element by element, so that each stays apart from the others. `None` where that cannot be done.
    fn convert_collection(
        &mut self,
        term: Term,
        call: &Call,
        written: Option<Term>,
    ) -> Option<Term> {
        let describer = self.describer;
        let (node, parts) = match (&*call.name, call.arguments.first()?) {
            ("object", Expr::Object { items, .. }) => {
                let given = describer.entries(term)?;
                let mut fields = BTreeMap::new();
                for (name, declared) in items {
                    let name = name.as_literal()?;
                    fields.insert(
                        name.into(),
                        self.convert_field(given.get(name).copied(), name, declared),
                    );
                }
                (
                    Node::Mapping(fields.clone(), None),
                    fields.into_values().collect::<Vec<_>>(),
                )
            }
            // The elements must then agree on a type, which only the whole can tell.
            (_, element) if has_any(element) => return None,
            ("map", element) => {
                let entries = describer.entries(term)?.into_iter();
                let entries: BTreeMap<_, _> = entries
                    .map(|(key, value)| (key, self.convert(value, element)))
                    .collect();
                (
                    Node::Mapping(entries.clone(), written),
                    entries.into_values().collect(),
                )
            }
            ("list", element) => {
                let items: Vec<Term> = describer
                    .items(term)?
                    .into_iter()
                    .map(|item| self.convert(item, element))
                    .collect();
                (Node::Sequence(items.clone(), written), items)
            }
            _ => return None,
        };
        Some(describer.unless_failed(&parts, describer.terms.add(node)))
    }

    fn convert_field(&mut self, given: Option<Term>, name: &str, declared: &Expr) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let (declared, default) = match (declared, given) {
            (Expr::Call(call), _) if &*call.name == "optional" && !call.arguments.is_empty() => {
                (&call.arguments[0], call.arguments.get(1))
            }
            (_, None) => return describer.failure("missing attribute", vec![terms.text(name)]),
            _ => (declared, None),
        };
        let given = given.unwrap_or_else(|| terms.null());
        let filled = match default {
            Some(default) => describer.or_if_null(given, self.term(default)),
            None => given,
        };
        self.convert(filled, declared)
    }

    fn convert_whole(&mut self, term: Term, declared: &Expr) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let mut operands = vec![term, describer.type_term(declared)];
        declared.walk(&mut |part| {
            if let Expr::Call(call) = part
                && &*call.name == "optional"
            {
                operands.push(
                    terms.sequence(self.terms_of(call.arguments.get(1..).unwrap_or_default())),
                );
            }
        });
        let Some(value) = terms.value(term) else {
            // What is known of it may not fit.
            let parts = match &*terms.node(term) {
                Node::Residual(Operation::Call(_), arguments) => arguments.clone(),
                _ => vec![term],
            };
            for part in parts
                .into_iter()
                .filter(|part| describer.rounds(*part).is_some())
            {
                describer
                    .hazard(terms.tagged("conversion", vec![describer.shape(part), operands[1]]));
            }
            return describer.residual(Operation::Other("convert"), operands);
        };
        let call = Call {
            name: "convert".into(),
            arguments: vec![Expr::Literal(value), declared.clone()],
            expands_last: false,
            line: 0,
        };
        match constant(&Expr::Call(Box::new(call))) {
            value if value.is_known() => {
                let typing = describer
                    .typing("convert", &[term])
                    .into_iter()
                    .chain([operands[1]]);
                let typing = terms.tagged("typing", typing.collect());
                // Values that do not agree on a type fail, which the evaluator does not report.
                if has_any(declared) {
                    describer.hazard(terms.tagged(
                        "conversion",
                        vec![describer.element_shapes(term), operands[1]],
                    ));
                }
                terms.known(value, Some(typing))
            }
            _ => describer.hazard(describer.residual(Operation::Other("convert"), operands)),
        }
    }
}

impl Describer<'_> {
    /// `term`, or `default` where it is null.
    pub(crate) fn or_if_null(&self, term: Term, default: Term) -> Term {
        self.each_option(term, &|option| {
            let is_certain = self.terms.value(option).is_some()
                || self.rounds(option).is_some()
                || self.is_string(option);
            match (self.terms.is_null(option), is_certain) {
                (true, _) => default,
                (false, true) => option,
                (false, false) => {
                    self.residual(Operation::Other("or if null"), vec![option, default])
                }
            }
        })
    }

    /// The distinct shapes of a collection's elements.
    fn element_shapes(&self, collection: Term) -> Term {
        let elements = self.rounds(collection).into_iter().flatten();
        let mut shapes: Vec<Term> = elements.map(|(_, element)| self.shape(element)).collect();
        shapes.sort_unstable();
        shapes.dedup();
        self.terms.sequence(shapes)
    }

    /// The type as it is written, without the defaults of its optional attributes.
    pub(crate) fn type_term(&self, declared: &Expr) -> Term {
        let terms = self.terms;
        let all = |types: &[Expr]| {
            types
                .iter()
                .map(|inner| self.type_term(inner))
                .collect::<Vec<_>>()
        };
        match declared {
            Expr::Variable(keyword) => terms.text(keyword),
            Expr::Call(call) => {
                let inner = all(call.arguments.get(..1).unwrap_or_default());
                terms.tagged(
                    "type",
                    [terms.text(&call.name)].into_iter().chain(inner).collect(),
                )
            }
            Expr::Tuple(types) => terms.sequence(all(types)),
            Expr::Object { items, .. } => {
                let fields = items.iter().map(|(name, inner)| {
                    (
                        name.as_literal().unwrap_or_default().into(),
                        self.type_term(inner),
                    )
                });
                terms.mapping(fields.collect())
            }
            other => other.as_literal().map_or_else(
                || terms.unique(),
                |keyword| terms.tagged("quoted type", vec![terms.text(keyword)]),
            ),
        }
    }
}

fn has_any(declared: &Expr) -> bool {
    let mut found = false;
    declared.walk(&mut |part| {
        found |= matches!(part, Expr::Variable(name) if matches!(&**name, "any" | "list" | "map"))
    });
    found
}
