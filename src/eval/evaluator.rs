//! Evaluates expressions as far as what is known allows. It never stops: what it cannot tell is unknown or lost.

use super::combinations::{self, Combinations};
use super::failure::{may_fail, unless_failed};
use super::loss::carrying_loss;
use super::map::MapParts;
use super::syntax::{Expr, Name, Step};
use super::{HOLE, Scope, Value, operators};

/// Names that a loop, a `for_each` or a template's variables define. Later ones hide earlier ones.
pub(crate) type Bindings = Vec<(Name, Value)>;

/// How many of a template's parts are searched for one that repeats. Missing a repeat only adds alternatives.
const COMPARED_PARTS: usize = 64;

/// A failure counts as unknown, since the pipeline may set a variable to something other than what we see.
pub(crate) fn evaluate(expr: &Expr, scope: &dyn Scope, bindings: &[(Name, Value)]) -> Value {
    Evaluator::new(scope, bindings).evaluate(expr)
}

/// As [`evaluate`], but a failure stays [`Value::Failed`], as it does inside `try`.
pub(crate) fn evaluate_strictly(
    expr: &Expr,
    scope: &dyn Scope,
    bindings: &[(Name, Value)],
) -> Value {
    let mut evaluator = Evaluator::new(scope, bindings);
    evaluator.catches_failures = true;
    evaluator.evaluate(expr)
}

pub(super) struct Evaluator<'a> {
    pub(super) scope: &'a dyn Scope,
    pub(super) bindings: Bindings,
    /// Whether a failure stays one, as it does inside `try` and `can`.
    pub(super) catches_failures: bool,
    /// Whether something in the present attempt of `try` or `can` was not known, and so may have failed unseen.
    pub(super) met_unknown: bool,
}

impl<'a> Evaluator<'a> {
    fn new(scope: &'a dyn Scope, bindings: &[(Name, Value)]) -> Self {
        Self {
            scope,
            bindings: bindings.to_vec(),
            catches_failures: false,
            met_unknown: false,
        }
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Value {
        if let Expr::Literal(value) = expr
            && value.is_known()
        {
            return value.clone();
        }
        let scope = self.scope;
        let mut value = scope
            .budget()
            .nested(|| self.compute(expr).with_few_collections());
        if value.loss().is_some_and(|loss| loss.site.is_none()) {
            // Only calls and objects know their line, so the start of the item takes the blame.
            scope.budget().spend(value.size().weight / 16);
            value = value.located(scope.site(0).as_ref());
        }
        if self.catches_failures {
            let is_unknown = |value: &Value| match value {
                Value::Unknown | Value::Lost(_) | Value::Many(_) => true,
                Value::Text(_) => !value.is_known(),
                _ => false,
            };
            self.met_unknown |= value.alternatives().iter().any(is_unknown);
        } else if may_fail(&value) {
            value = Value::one_of(value.successes());
        }
        value
    }

    fn compute(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Literal(value) => value.clone(),
            Expr::Template(parts) => self.template(parts),
            Expr::Tuple(items) => {
                let items = self.evaluate_all(items);
                self.scope.budget().spend(items.len());
                unless_failed(items, Value::list)
            }
            Expr::Object { items, line } => self.object(items, *line),
            Expr::Variable(name) => self.reference(name, &[]),
            Expr::Traversal(start, steps) => match &**start {
                Expr::Variable(name) => self.reference(name, steps),
                start => {
                    let start = self.evaluate(start);
                    self.traverse(start, steps)
                }
            },
            Expr::Call(call) => self.call(call),
            Expr::Conditional(parts) => self.conditional(parts),
            Expr::Unary(operator, operand) => self
                .evaluate(operand)
                .each(|operand| operators::unary(*operator, operand)),
            Expr::Binary(operator, operands) => {
                let operands = operands.each_ref().map(|operand| self.evaluate(operand));
                let [left, right] = operands.each_ref().map(|operand| operand.size().weight);
                self.scope.budget().spend(left.min(right) / 16);
                self.combine(&operands, |pair| {
                    operators::binary(*operator, &pair[0], &pair[1])
                })
            }
            Expr::For(each) => self.for_expression(each),
        }
    }

    pub(super) fn evaluate_all(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn reference(&mut self, root: &str, steps: &[Step]) -> Value {
        if let Some((_, value)) = self.bindings.iter().rev().find(|(name, _)| &**name == root) {
            return self.traverse(value.clone(), steps);
        }
        // No scope needs more names than there are in `data.type.name.attribute`.
        let mut names = [""; 3];
        let mut count = 0;
        for (slot, name) in names
            .iter_mut()
            .zip(steps.iter().map_while(Step::written_name))
        {
            *slot = name;
            count += 1;
        }
        let (value, taken) = self.scope.lookup(root, &names[..count]);
        self.traverse(value, steps.get(taken..).unwrap_or_default())
    }

    fn template(&mut self, parts: &[Expr]) -> Value {
        // An expression that stands twice has the same value both times, whichever of its alternatives that is.
        let mut values = Vec::with_capacity(parts.len());
        let mut positions = Vec::with_capacity(parts.len());
        let mut choices: Vec<(&Expr, usize)> = Vec::new();
        for part in parts {
            let mut compared = choices.iter().take(COMPARED_PARTS);
            if let Some((_, position)) = compared.find(|(choice, _)| *choice == part) {
                positions.push(*position);
                continue;
            }
            let value = self.evaluate(part).spelled_out();
            if matches!(value, Value::OneOf(_)) {
                choices.push((part, values.len()));
            }
            positions.push(values.len());
            values.push(value);
        }
        // A failure rules out one choice among several. With no choice, the known parts are worth more.
        let keeps_failures = self.catches_failures || !choices.is_empty();
        let budget = self.scope.budget();
        let concatenate = |values: &[Value]| {
            let mut text = String::with_capacity(64);
            // Each part is normalized, and an ASCII character never combines with the one before it.
            let mut is_normalized = true;
            for position in &positions {
                match values[*position].to_text() {
                    Some(part) if budget.spend(part.len() / 64) => {
                        is_normalized &= part.bytes().next().is_none_or(|first| first.is_ascii());
                        text.push_str(&part);
                    }
                    Some(_) => return budget.out_of_steps(),
                    None if keeps_failures => return Value::Failed,
                    None => text.push(HOLE),
                }
            }
            if is_normalized {
                Value::normalized_text(text.into())
            } else {
                Value::text(text)
            }
        };
        self.combine(&values, |values| carrying_loss(values, concatenate))
    }

    fn object(&mut self, items: &[(Expr, Expr)], line: u32) -> Value {
        let (keys, values): (Vec<Value>, Vec<Value>) = items
            .iter()
            .map(|(key, value)| (self.evaluate(key).spelled_out(), self.evaluate(value)))
            .unzip();
        let budget = self.scope.budget();
        unless_failed(values, |values| {
            // A key that is one of several makes one of several objects.
            self.combine(&keys, |keys| {
                budget.spend(items.len());
                let mut map = MapParts {
                    origin: self.scope.site(line),
                    ..MapParts::default()
                };
                for (key, value) in keys.iter().zip(values.iter().cloned()) {
                    let key = match key {
                        Value::Text(name) if key.is_known() => {
                            map.insert(name.clone(), value);
                            continue;
                        }
                        Value::Text(_) | Value::Unknown | Value::Lost(_) => key.clone(),
                        _ if self.catches_failures => return Value::Failed,
                        _ => Value::Unknown,
                    };
                    if !budget.spend(map.insert_further(key, value)) {
                        return budget.out_of_steps();
                    }
                }
                map.finish()
            })
        })
    }

    /// Applies `operation` to each combination of the values' alternatives.
    pub(super) fn combine(
        &self,
        values: &[Value],
        mut operation: impl FnMut(&[Value]) -> Value,
    ) -> Value {
        if combinations::count(values) == 1 {
            return operation(values);
        }
        let combinations = Combinations::of(values);
        let budget = self.scope.budget();
        if !budget.spend(combinations.count().saturating_mul(values.len())) {
            return budget.out_of_steps();
        }
        Value::one_of(combinations.iter().map(|chosen| operation(&chosen)))
    }
}

impl Value {
    /// Applies [`spelled_out`] to each alternative.
    pub(super) fn spelled_out(self) -> Self {
        if self.is_convertible() {
            self.each(spelled_out)
        } else {
            self
        }
    }
}

/// Turns a number or a boolean into its string, so that `1` and `"1"` are one alternative.
pub(super) fn spelled_out(value: &Value) -> Value {
    match value {
        Value::Number(number) => Value::text(number.to_string()),
        Value::Bool(flag) => Value::text(flag.to_string()),
        other => other.clone(),
    }
}
