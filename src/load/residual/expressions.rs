//! From an expression to its term.

use std::collections::BTreeMap;

use super::describer::Describer;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::{Expr, For, Name, Step};
use crate::eval::{Budget, Constants, Value, evaluate_strictly};

/// Names that a loop or a `for_each` defines. Later ones hide earlier ones.
pub(crate) type Bindings = Vec<(Name, Term)>;

/// What the names in an expression mean. Each dialect has its own.
pub(crate) trait Names {
    /// The term of `root.names[0].names[1]…`, and how many of `names` that took.
    fn lookup(&self, root: &str, names: &[&str]) -> (Term, usize);

    /// Notes the mistakes in a reference that its term would not show.
    fn check_reference(&self, _root: &str, _steps: &[Step]) {}

    /// Calls a function that depends on more than its arguments, or gives `None` when `name` is not one.
    fn call(&self, name: &str, arguments: &[Term], line: u32) -> Option<Term>;
}

pub(crate) struct Evaluation<'a> {
    pub(super) describer: &'a Describer<'a>,
    pub(super) names: &'a dyn Names,
    pub(super) bindings: Bindings,
}

/// The scope in which no name is known, as in a variable file.
pub(super) struct NoNames<'a>(pub(super) &'a Describer<'a>);

impl Names for NoNames<'_> {
    fn lookup(&self, root: &str, _names: &[&str]) -> (Term, usize) {
        (self.0.mistake("undeclared", root), 0)
    }

    fn call(&self, name: &str, _arguments: &[Term], _line: u32) -> Option<Term> {
        Some(self.0.mistake("call", name))
    }
}

/// What the evaluator makes of an expression that refers to nothing.
pub(super) fn constant(expr: &Expr) -> Value {
    let scope = Constants {
        budget: &Budget::default(),
        start: None,
    };
    evaluate_strictly(expr, &scope, &[])
}

impl<'a> Evaluation<'a> {
    pub(crate) fn new(
        describer: &'a Describer<'a>,
        names: &'a dyn Names,
        bindings: &[(Name, Term)],
    ) -> Self {
        Self {
            describer,
            names,
            bindings: bindings.to_vec(),
        }
    }

    pub(crate) fn term(&mut self, expr: &Expr) -> Term {
        let describer = self.describer;
        describer.step(|| self.compute(expr))
    }

    fn compute(&mut self, expr: &Expr) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        match expr {
            Expr::Literal(value) if value.is_known() => terms.known(value.clone(), None),
            Expr::Literal(Value::Lost(_)) => terms.unique(),
            // A hole in generated code. Whoever generates it describes the whole text too.
            Expr::Literal(value) => {
                let known_part = terms.text(
                    &value
                        .to_text()
                        .unwrap_or_default()
                        .escape_debug()
                        .to_string(),
                );
                terms.add(Node::Residual(Operation::Hole, vec![known_part]))
            }
            Expr::Template(parts) => {
                let parts = self.terms_of(parts);
                describer.template(parts)
            }
            Expr::Tuple(items) => {
                let items = self.terms_of(items);
                describer.unless_failed(&items, terms.sequence(items.clone()))
            }
            Expr::Object { items, .. } => {
                let entries = items
                    .iter()
                    .map(|(key, value)| (self.term(key), self.term(value)));
                describer.object(entries.collect())
            }
            Expr::Variable(name) => self.reference(name, &[]),
            Expr::Traversal(start, steps) => match &**start {
                Expr::Variable(name) => self.reference(name, steps),
                start => {
                    let start = self.term(start);
                    self.traverse(start, steps)
                }
            },
            Expr::Call(call) => self.call(call),
            Expr::Conditional(parts) => self.conditional(parts),
            Expr::Unary(operator, operand) => {
                let operand = self.term(operand);
                self.operator(operator.as_str(), &[operand], |mut operands| {
                    Expr::Unary(*operator, Box::new(operands.remove(0)))
                })
            }
            Expr::Binary(operator, operands) => {
                let operands = self.terms_of(&operands[..]);
                self.operator(operator.as_str(), &operands, |mut operands| {
                    Expr::Binary(
                        *operator,
                        Box::new([operands.remove(0), operands.remove(0)]),
                    )
                })
            }
            Expr::For(each) => self.for_expression(each),
        }
    }

    pub(super) fn terms_of(&mut self, exprs: &[Expr]) -> Vec<Term> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    /// `rebuild` makes the operation's expression from as many operands as there are.
    fn operator(
        &self,
        symbol: &'static str,
        operands: &[Term],
        rebuild: impl FnOnce(Vec<Expr>) -> Expr,
    ) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let remaining = || terms.tagged(symbol, operands.to_vec());
        if operands.iter().any(|operand| terms.is_failure(*operand)) {
            // Releases differ on whether `&&` and `||` overlook a failure in the operand that does not matter.
            return describer.residual(Operation::Other("operator"), vec![remaining()]);
        }
        // The evaluator overlooks an operand that does not decide the result, and Terraform checks its type.
        let mut known = operands.iter().filter_map(|operand| terms.value(*operand));
        if known.any(|value| !is_operand_for(symbol, &value)) {
            return describer.failure(symbol, operands.to_vec());
        }
        // A collection that is partly known is certainly not null.
        let literal = |operand: &Term| match (terms.value(*operand), &*terms.node(*operand)) {
            (Some(value), _) => Expr::Literal(value),
            (None, Node::Sequence(..) | Node::Mapping(..))
                if operands.iter().any(|other| terms.is_null(*other)) =>
            {
                Expr::Literal(Value::Bool(true))
            }
            (None, _) => Expr::Literal(Value::Unknown),
        };
        match constant(&rebuild(operands.iter().map(literal).collect())) {
            Value::Failed => describer.failure(symbol, operands.to_vec()),
            value if value.is_known() => {
                terms.marked_like_parts_of(terms.known(value, None), operands)
            }
            _ => describer.residual(Operation::Other(symbol), operands.to_vec()),
        }
    }

    fn reference(&mut self, root: &str, steps: &[Step]) -> Term {
        if let Some((_, term)) = self.bindings.iter().rev().find(|(name, _)| &**name == root) {
            return self.traverse(*term, steps);
        }
        let names: Vec<&str> = steps.iter().map_while(Step::written_name).collect();
        let (term, taken) = self.names.lookup(root, &names);
        self.names.check_reference(root, steps);
        self.traverse(term, steps.get(taken..).unwrap_or_default())
    }

    fn traverse(&mut self, start: Term, steps: &[Step]) -> Term {
        let describer = self.describer;
        let mut term = start;
        for step in steps {
            term = match step {
                Step::Attribute(name) => describer.index(term, describer.terms.text(name)),
                Step::Index(key) => {
                    let key = self.term(key);
                    describer.index(term, key)
                }
                Step::Splat(inner) => self.splat(term, inner),
            };
        }
        term
    }

    fn splat(&mut self, collection: Term, steps: &[Step]) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let Some(items) = describer.items(collection) else {
            let each = self.traverse(terms.tagged("element", vec![collection]), steps);
            return describer.residual(Operation::Other("splat"), vec![collection, each]);
        };
        let results: Vec<Term> = items
            .into_iter()
            .map(|item| self.traverse(item, steps))
            .collect();
        let typing = describer.typing("splat", &[collection]);
        describer.unless_failed(&results, terms.add(Node::Sequence(results.clone(), typing)))
    }

    fn for_expression(&mut self, each: &For) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let collection = self.term(&each.collection);
        let groups = terms.known(Value::Bool(each.groups), None);
        let Some(rounds) = describer.rounds(collection) else {
            describer.refuse_if_known("no collection", collection);
            let (key, value) = describer.typical_round(collection, self.bindings.len());
            let mut operands = vec![collection, groups];
            // The collection may be empty, so a round that fails need not happen.
            operands.extend(
                self.round(each, key, value)
                    .map(|round| round.term(describer)),
            );
            return describer.residual(Operation::Other("for"), operands);
        };
        let rounds: Vec<Round> = rounds
            .into_iter()
            .filter_map(|(key, value)| self.round(each, key, value))
            .collect();
        let keys: Option<Vec<Name>> = rounds
            .iter()
            .map(|round| terms.text_of(round.key?))
            .collect();
        let values: Vec<Term> = rounds.iter().map(|round| round.value).collect();
        let is_certain = rounds.iter().all(|round| round.condition.is_none());
        let result = match keys {
            _ if is_certain && each.key.is_none() => terms.sequence(values.clone()),
            Some(keys) if is_certain => return self.gather(each, keys, values),
            _ => {
                for round in &rounds {
                    round.refuse_unfit_parts(describer);
                }
                let operands = rounds
                    .iter()
                    .map(|round| round.term(describer))
                    .chain([groups]);
                return describer.residual(Operation::Other("rounds"), operands.collect());
            }
        };
        describer.unless_failed(&values, result)
    }

    /// The object that a loop makes of its `keys` and `values`.
    fn gather(&self, each: &For, keys: Vec<Name>, values: Vec<Term>) -> Term {
        let describer = self.describer;
        let mut grouped = BTreeMap::<Name, Vec<Term>>::new();
        for (key, value) in keys.into_iter().zip(&values) {
            grouped.entry(key).or_default().push(*value);
        }
        let mut entries = BTreeMap::new();
        for (key, group) in grouped {
            let value = match group[..] {
                _ if each.groups => describer.terms.sequence(group),
                [only] => only,
                _ => return describer.failure("repeated key", values),
            };
            entries.insert(key, value);
        }
        describer.unless_failed(&values, describer.terms.mapping(entries))
    }

    /// `None` when the loop's condition is false for it.
    fn round(&mut self, each: &For, key: Term, value: Term) -> Option<Round> {
        let outer = self.bindings.len();
        self.bindings
            .extend(each.key_name.clone().map(|name| (name, key)));
        self.bindings.push((each.value_name.clone(), value));
        let condition = each
            .condition
            .as_ref()
            .map(|condition| self.term(condition));
        let holds = condition.map_or(Some(true), |condition| self.describer.truth(condition));
        let round = (holds != Some(false)).then(|| Round {
            condition: if holds.is_some() { None } else { condition },
            key: each.key.as_ref().map(|key| self.term(key)),
            value: self.term(&each.value),
        });
        self.bindings.truncate(outer);
        round
    }
}

fn is_operand_for(symbol: &str, value: &Value) -> bool {
    match symbol {
        "==" | "!=" => true,
        // Releases differ on null beside an operand that decides the result.
        "&&" | "||" | "!" => value.to_bool().is_some() || *value == Value::Null,
        _ => value.to_number().is_some(),
    }
}

/// What one round of a loop adds.
struct Round {
    /// `None` when it certainly holds.
    condition: Option<Term>,
    key: Option<Term>,
    value: Term,
}

impl Round {
    fn refuse_unfit_parts(&self, describer: &Describer<'_>) {
        match (self.condition, self.key) {
            (Some(condition), _) => describer.refuse_if_known("no condition", condition),
            (None, Some(key)) => describer.refuse_unfit_key(key),
            (None, None) => {}
        }
    }
    fn term(&self, describer: &Describer<'_>) -> Term {
        let terms = describer.terms;
        let optional = |term: Option<Term>| terms.sequence(Vec::from_iter(term));
        terms.tagged(
            "round",
            vec![optional(self.condition), optional(self.key), self.value],
        )
    }
}
