//! Function calls, and the three that do not evaluate their arguments in the usual way: `try`, `can` and `convert`.

use std::mem;

use super::budget::VALUE_SIZE;
use super::evaluator::Evaluator;
use super::failure::may_fail;
use super::syntax::{Call, Expr};
use super::{LossCause, Value, functions, types};
use crate::limits;

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Value {
        match (&*call.name, call.arguments.as_slice()) {
            _ if call.expands_last => {}
            ("try", attempts) => return self.first_that_works(attempts),
            ("can", [attempt]) => {
                let outcome = self.attempt(attempt);
                return outcome.each(|outcome| Value::Bool(*outcome != Value::Failed));
            }
            ("convert", [value, wanted]) => {
                let value = self.evaluate(value);
                return types::convert_strictly(&value, wanted, self.scope);
            }
            _ => {}
        }
        let arguments = self.evaluate_all(&call.arguments);
        self.combine(&arguments, |arguments| match arguments {
            [first @ .., last] if call.expands_last => self.apply_expanded(call, first, last),
            _ => self.apply(call, arguments),
        })
    }

    /// `name(first, last...)`.
    fn apply_expanded(&self, call: &Call, first: &[Value], last: &Value) -> Value {
        let apply_with = |more: &[Value]| {
            self.combine(&[first, more].concat(), |arguments| {
                self.apply(call, arguments)
            })
        };
        let element = match last {
            Value::List(items) | Value::Set(items) => return apply_with(items),
            Value::Many(items) => Value::one_of(items.iter().cloned()),
            opaque if opaque.is_opaque() => opaque.clone(),
            _ => return Value::Failed,
        };
        if let Some(arity) = functions::arity(&call.name) {
            return apply_with(&vec![element; arity.saturating_sub(first.len())]);
        }
        let result = if element.is_opaque() || !functions::exists(&call.name) {
            apply_with(&[element])
        } else {
            // Each element is tried once, and the unknowns around it stand for the others. There may also be none.
            Value::one_of([
                apply_with(&[Value::Unknown, element, Value::Unknown]),
                apply_with(&[]),
            ])
        };
        if result == Value::Failed {
            // The fault may lie in the number of arguments that we made up.
            return Value::lost(
                LossCause::Function(call.name.clone()),
                self.scope.site(call.line),
            );
        }
        result
    }

    fn apply(&self, call: &Call, arguments: &[Value]) -> Value {
        if arguments.contains(&Value::Failed) {
            return Value::Failed;
        }
        let budget = self.scope.budget();
        if let Some(value) = self.scope.call(&call.name, arguments, call.line) {
            return value;
        }
        if !functions::exists(&call.name) {
            self.scope.unknown_call(&call.name, arguments, call.line);
        }
        if !budget.spend(0) {
            return budget.out_of_steps();
        }
        let site = self.scope.site(call.line);
        let result = functions::call_at(&call.name, arguments, site.as_ref());
        if result
            .loss()
            .is_some_and(|loss| loss.cause == LossCause::Limit(VALUE_SIZE))
        {
            budget.exceed(VALUE_SIZE);
            budget.spend(limits::VALUE_WEIGHT);
        }
        budget.spend(functions::steps(&call.name, arguments, &result));
        result
    }

    /// What `expr` gives inside `try` or `can`. Where anything in it is not known, failure is among the alternatives.
    fn attempt(&mut self, expr: &Expr) -> Value {
        let caught_failures = mem::replace(&mut self.catches_failures, true);
        let outer_met_unknown = mem::replace(&mut self.met_unknown, false);
        let value = self.evaluate(expr);
        let is_certain = !self.met_unknown && value.alternatives().iter().all(Value::is_known);
        self.catches_failures = caught_failures;
        self.met_unknown = outer_met_unknown;
        if is_certain {
            value
        } else {
            Value::one_of([value, Value::Failed])
        }
    }

    fn first_that_works(&mut self, attempts: &[Expr]) -> Value {
        let mut results = Vec::new();
        for attempt in attempts {
            let value = self.attempt(attempt);
            results.extend(value.successes());
            if !may_fail(&value) {
                return Value::one_of(results);
            }
        }
        results.push(Value::Failed);
        Value::one_of(results)
    }
}
