//! Evaluates expressions as far as what is known allows. It never fails: it gives unknowns instead.

use super::budget::VALUE_SIZE;
use super::functions;
use super::loss::carrying_loss;
use super::syntax::{Call, Expr, Name, Step};
use super::widen::{combinations, to_few_combinations};
use super::{Budget, Entries, HOLE, LossCause, Rest, Value, operators};
use crate::limits;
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

/// Names that a loop, a `for_each` or a template's variables define. Later ones hide earlier ones.
pub(crate) type Bindings = Vec<(Name, Value)>;

pub(crate) fn evaluate(expr: &Expr, scope: &dyn Scope, bindings: &[(Name, Value)]) -> Value {
    Evaluator {
        scope,
        bindings: bindings.to_vec(),
        catches_failures: false,
    }
    .evaluate(expr)
}

/// As [`evaluate`], but a failure stays [`Value::Failed`], as it does inside `try`.
pub(crate) fn evaluate_strictly(
    expr: &Expr,
    scope: &dyn Scope,
    bindings: &[(Name, Value)],
) -> Value {
    Evaluator {
        scope,
        bindings: bindings.to_vec(),
        catches_failures: true,
    }
    .evaluate(expr)
}

pub(super) struct Evaluator<'a> {
    pub(super) scope: &'a dyn Scope,
    pub(super) bindings: Bindings,
    /// Inside `try` or `can`. Elsewhere a failure is more likely a gap in what we know, so it is taken as unknown.
    pub(super) catches_failures: bool,
}

impl Evaluator<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Value {
        if let Expr::Literal(value) = expr {
            return value.clone();
        }
        let scope = self.scope;
        match scope
            .budget()
            .nested(|| self.compute(expr).with_few_collections())
        {
            value if self.catches_failures || !may_fail(&value) => value,
            value => Value::one_of(
                value
                    .alternatives()
                    .iter()
                    .filter(|value| **value != Value::Failed)
                    .cloned(),
            ),
        }
    }

    fn compute(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Literal(value) => value.clone(),
            Expr::Template(parts) => self.template(parts),
            Expr::Tuple(items) => {
                let items: Vec<Value> = items.iter().map(|item| self.evaluate(item)).collect();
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
            Expr::Conditional(parts) => {
                let [condition, when_true, when_false] = &**parts;
                let condition = self.evaluate(condition);
                if self.catches_failures && condition.is_known() && condition.to_bool().is_none() {
                    return Value::Failed;
                }
                let failure = may_fail(&condition).then_some(Value::Failed);
                let arms = [(true, when_true), (false, when_false)]
                    .into_iter()
                    .filter(|(outcome, _)| may_be(&condition, *outcome));
                Value::one_of(arms.map(|(_, arm)| self.evaluate(arm)).chain(failure))
            }
            Expr::Unary(operator, operand) => self.evaluate(operand).each(|operand| {
                carrying_loss(std::slice::from_ref(operand), |operand| {
                    operators::unary(*operator, &operand[0])
                })
            }),
            Expr::Binary(operator, operands) => {
                let operands = [self.evaluate(&operands[0]), self.evaluate(&operands[1])];
                self.scope
                    .budget()
                    .spend(operands[0].size().weight.min(operands[1].size().weight) / 16);
                self.combine(&operands, |pair| {
                    carrying_loss(pair, |pair| {
                        operators::binary(*operator, &pair[0], &pair[1])
                    })
                })
            }
            Expr::For(each) => self.for_expression(each),
        }
    }

    fn reference(&mut self, root: &str, steps: &[Step]) -> Value {
        if let Some((_, value)) = self.bindings.iter().rev().find(|(name, _)| &**name == root) {
            return self.traverse(value.clone(), steps);
        }
        let mut names = [""; 3];
        let written = steps.iter().map_while(|step| match step {
            Step::Attribute(name) => Some(&**name),
            Step::Index(index) => index.as_literal(),
            Step::Splat(_) => None,
        });
        let count = names
            .iter_mut()
            .zip(written)
            .map(|(slot, name)| *slot = name)
            .count();
        let (value, taken) = self.scope.lookup(root, &names[..count]);
        self.traverse(value, steps.get(taken..).unwrap_or_default())
    }

    fn template(&mut self, parts: &[Expr]) -> Value {
        // An expression that stands twice has the same value both times, whichever of its alternatives that is.
        let (mut values, mut choices, mut places) =
            (Vec::new(), Vec::<(&Expr, usize)>::new(), Vec::new());
        for part in parts {
            let earlier = choices
                .iter()
                .take(64)
                .find(|(choice, _)| *choice == part)
                .map(|(_, place)| *place);
            places.push(earlier.unwrap_or(values.len()));
            if earlier.is_none() {
                let value = self.evaluate(part);
                choices.extend(matches!(value, Value::OneOf(_)).then_some((part, values.len())));
                values.push(value);
            }
        }
        // A failure rules out one choice among several. With no choice, the known parts are worth more.
        let (budget, may_fail) = (
            self.scope.budget(),
            self.catches_failures || !choices.is_empty(),
        );
        self.combine(&values, |values| {
            carrying_loss(values, |values| {
                let mut text = String::new();
                for place in &places {
                    match values[*place].to_text() {
                        Some(part) if budget.spend(part.len() / 64) => text.push_str(&part),
                        Some(_) => return budget.out_of_steps(),
                        _ if may_fail => return Value::Failed,
                        _ => text.push(HOLE),
                    }
                }
                Value::text(text)
            })
        })
    }

    fn object(&mut self, items: &[(Expr, Expr)], line: u32) -> Value {
        let (keys, values): (Vec<Value>, Vec<Value>) = items
            .iter()
            .map(|(key, value)| (self.evaluate(key), self.evaluate(value)))
            .unzip();
        self.scope.budget().spend(items.len());
        unless_failed(values, |values| {
            // A key that is one of several makes one of several objects.
            self.combine(&keys, |keys| {
                let (mut entries, mut rest) = (Entries::new(), Vec::new());
                for (key, value) in keys.iter().zip(values.iter().cloned()) {
                    let written = key;
                    let key = key.to_text().unwrap_or_else(|| HOLE.to_string().into());
                    if !key.contains(HOLE) {
                        entries.insert(key, value);
                        continue;
                    }
                    // Of two equal keys the later wins, so an unknown one may replace any that it fits.
                    if !self.scope.budget().spend(entries.len()) {
                        return self.scope.budget().out_of_steps();
                    }
                    for (_, earlier) in entries
                        .iter_mut()
                        .filter(|(name, _)| super::may_be_equal(&key, name))
                    {
                        *earlier = Value::one_of([earlier.clone(), value.clone()]);
                    }
                    rest.push((written.clone(), value));
                }
                Value::map_with_rest(entries, Rest::of(rest), self.scope.site(line))
            })
        })
    }

    fn call(&mut self, call: &Call) -> Value {
        match &*call.name {
            "try" => return self.first_that_works(&call.arguments),
            "can" => {
                let outcome = call
                    .arguments
                    .first()
                    .map_or(Value::Unknown, |argument| self.catching(argument));
                return outcome.each(|outcome| match outcome {
                    Value::Failed => Value::Bool(false),
                    outcome if outcome.is_known() => Value::Bool(true),
                    _ => Value::Unknown,
                });
            }
            _ => {}
        }
        let arguments: Vec<Value> = call
            .arguments
            .iter()
            .map(|argument| self.evaluate(argument))
            .collect();
        self.combine(&arguments, |arguments| {
            match arguments.split_last().filter(|_| call.expands_last) {
                None => self.apply(call, arguments),
                Some((Value::List(last) | Value::Set(last), first)) => self
                    .combine(&[first, last].concat(), |arguments| {
                        self.apply(call, arguments)
                    }),
                // Unknowns around the typical element stand for however many there are.
                Some((Value::Many(last), first)) => {
                    let arguments = [first, &[Value::Unknown], last, &[Value::Unknown]].concat();
                    self.combine(&arguments, |arguments| self.apply(call, arguments))
                }
                Some((last, first)) if last.is_opaque() => {
                    self.apply(call, &[first, std::slice::from_ref(last)].concat())
                }
                Some(_) => Value::Failed,
            }
        })
    }

    fn apply(&self, call: &Call, arguments: &[Value]) -> Value {
        if arguments.contains(&Value::Failed) {
            return Value::Failed;
        }
        if let Some(value) = self.scope.call(&call.name, arguments, call.line) {
            return value;
        }
        let budget = self.scope.budget();
        let site = self.scope.site(call.line);
        if !functions::exists(&call.name) {
            self.scope.unknown_call(&call.name, arguments, call.line);
        }
        let result = functions::call_at(&call.name, arguments, site.as_ref());
        if result
            .loss()
            .is_some_and(|loss| loss.cause == LossCause::Limit(VALUE_SIZE))
        {
            budget.exceed(VALUE_SIZE);
            budget.spend(limits::VALUE_WEIGHT);
        }
        let is_constant_time = matches!(&*call.name, "lookup" | "element" | "length");
        let touched: usize = arguments
            .iter()
            .chain([&result])
            .map(|value| value.size().weight)
            .sum();
        budget.spend(if is_constant_time { 0 } else { touched / 16 });
        result
    }

    fn catching(&mut self, expr: &Expr) -> Value {
        let before = std::mem::replace(&mut self.catches_failures, true);
        let value = self.evaluate(expr);
        self.catches_failures = before;
        value
    }

    /// `try`: an attempt that is not wholly known may yet fail, so the next one counts too.
    fn first_that_works(&mut self, attempts: &[Expr]) -> Value {
        let mut results = Vec::new();
        for attempt in attempts {
            let value = self.catching(attempt);
            results.extend(
                value
                    .alternatives()
                    .iter()
                    .filter(|value| **value != Value::Failed)
                    .cloned(),
            );
            if value.alternatives().iter().all(Value::is_known) {
                break;
            }
        }
        if results.is_empty() {
            Value::Failed
        } else {
            Value::one_of(results)
        }
    }

    /// Applies `operation` to each combination of the values' alternatives.
    pub(super) fn combine(
        &self,
        values: &[Value],
        mut operation: impl FnMut(&[Value]) -> Value,
    ) -> Value {
        if combinations(values) == 1 {
            return operation(values);
        }
        let values = to_few_combinations(values);
        let count = combinations(&values);
        if !self
            .scope
            .budget()
            .spend(count.saturating_mul(values.len()))
        {
            return self.scope.budget().out_of_steps();
        }
        Value::one_of((0..count).map(|mut number| {
            let pick = |value: &Value| {
                let choices = value.alternatives();
                let choice = choices[number % choices.len()].clone();
                number /= choices.len();
                choice
            };
            operation(&values.iter().map(pick).collect::<Vec<_>>())
        }))
    }
}

pub(super) fn may_fail(value: &Value) -> bool {
    value
        .alternatives()
        .iter()
        .any(|value| matches!(value, Value::Failed))
}

/// Whether `condition` can come out as `outcome`.
pub(crate) fn may_be(condition: &Value, outcome: bool) -> bool {
    condition
        .alternatives()
        .iter()
        .any(|value| *value != Value::Failed && value.to_bool() != Some(!outcome))
}

/// Builds a collection, which fails when any of its elements does.
pub(super) fn unless_failed(
    mut elements: Vec<Value>,
    build: impl FnOnce(Vec<Value>) -> Value,
) -> Value {
    if elements.contains(&Value::Failed) {
        return Value::Failed;
    }
    let mut failure = None;
    for element in elements.iter_mut().filter(|element| may_fail(element)) {
        *element = Value::one_of(
            element
                .alternatives()
                .iter()
                .filter(|value| **value != Value::Failed)
                .cloned(),
        );
        failure = Some(Value::Failed);
    }
    match failure {
        Some(failure) => Value::one_of([build(elements), failure]),
        None => build(elements),
    }
}
