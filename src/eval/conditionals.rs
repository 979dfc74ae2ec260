//! `condition ? a : b`, whose result has the type that both arms share.
//!
//! An arm that is not taken is never evaluated, because that would record its reads. Its syntax tells its type.

use super::Value;
use super::evaluator::Evaluator;
use super::failure::may_fail;
use super::syntax::{BinaryOperator, Expr, UnaryOperator};
use super::unify::Type;

/// Whether `condition` can come out as `outcome`.
pub(crate) fn may_be(condition: &Value, outcome: bool) -> bool {
    condition
        .alternatives()
        .iter()
        .any(|value| *value != Value::Failed && value.to_bool() != Some(!outcome))
}

struct Arm<'a> {
    expr: &'a Expr,
    /// Present when the arm may be taken.
    value: Option<Value>,
}

/// How an arm bears on whether the result is a set.
#[derive(Clone, Copy, PartialEq)]
enum ArmKind {
    Set,
    /// A tuple or null, which gives way to a set.
    Yielding,
    /// A list, to which a set gives way, or else a tuple.
    ListOrTuple,
    Unknown,
}

impl Evaluator<'_> {
    pub(super) fn conditional(&mut self, [condition, when_true, when_false]: &[Expr; 3]) -> Value {
        let condition = self.evaluate(condition);
        let condition = condition.each(|condition| {
            let is_no_boolean = condition.is_known() && condition.to_bool().is_none();
            if is_no_boolean && self.catches_failures {
                Value::Failed
            } else {
                condition.clone()
            }
        });
        let arms = [(true, when_true), (false, when_false)].map(|(outcome, expr)| Arm {
            expr,
            value: may_be(&condition, outcome).then(|| self.evaluate(expr)),
        });
        let mut results = self.converted(&arms);
        if may_fail(&condition) {
            results.push(Value::Failed);
        }
        Value::one_of(results)
    }

    /// The values of the arms that may be taken, in the type that both arms share.
    fn converted(&self, arms: &[Arm; 2]) -> Vec<Value> {
        let mut values: Vec<Value> = arms.iter().filter_map(|arm| arm.value.clone()).collect();
        // An opaque arm already stands for whatever the other may be converted to, and null converts nothing.
        let is_null = |arm: &Arm| matches!(arm.expr, Expr::Literal(Value::Null));
        if values.iter().any(Value::is_opaque) || arms.iter().any(is_null) {
            return values;
        }
        let kinds = arms.each_ref().map(Arm::kind);
        if values.iter().any(Value::is_convertible) {
            let weight: usize = values.iter().map(|value| value.size().weight).sum();
            self.scope.budget().spend(weight / 4);
            if let Some(shared) = Type::shared(arms.iter().map(Arm::type_apart_from_sets)) {
                values = values.iter().map(|value| shared.apply(value)).collect();
            }
        }
        let may_be_set = kinds.contains(&ArmKind::Set) || kinds.contains(&ArmKind::Unknown);
        if !may_be_set {
            return values;
        }
        let is_set = kinds
            .iter()
            .all(|kind| matches!(kind, ArmKind::Set | ArmKind::Yielding));
        let forms = |value: &Value| match value {
            Value::List(items) | Value::Set(items) if !items.is_empty() => {
                self.scope.budget().spend(value.size().weight / 16);
                let set = Value::set(items.iter().cloned());
                if is_set {
                    set
                } else {
                    Value::one_of([Value::list(items.iter().cloned()), set])
                }
            }
            other => other.clone(),
        };
        values.iter().map(|value| value.each(forms)).collect()
    }
}

impl Arm<'_> {
    /// Its type, where a set counts as a list: [`ArmKind`] decides between those two.
    fn type_apart_from_sets(&self) -> Type {
        let whole = match &self.value {
            Some(value) => Type::of(value),
            None => written_type(self.expr),
        };
        match whole {
            Type::Set(element) => Type::List(element),
            other => other,
        }
    }

    fn kind(&self) -> ArmKind {
        match (self.expr, &self.value) {
            (Expr::Tuple(_) | Expr::For(_) | Expr::Literal(_), _) => ArmKind::Yielding,
            (_, Some(Value::Set(_))) => ArmKind::Set,
            (Expr::Call(call), _) if &*call.name == "toset" => ArmKind::Set,
            (_, None) => ArmKind::Unknown,
            (_, Some(value)) if value.alternatives().iter().any(Value::may_be_set) => {
                ArmKind::Unknown
            }
            (_, Some(_)) => ArmKind::ListOrTuple,
        }
    }
}

/// What can be told of an expression's type without evaluating it.
fn written_type(expr: &Expr) -> Type {
    use BinaryOperator::{Div, Minus, Mod, Mul, Plus};
    match expr {
        Expr::Literal(value) => Type::of(value),
        Expr::Template(_) => Type::String,
        Expr::Tuple(items) => Type::Tuple(items.iter().map(written_type).collect()),
        Expr::Object { items, .. } => {
            let fields = items
                .iter()
                .map(|(key, value)| Some((key.as_literal()?.into(), written_type(value))));
            fields
                .collect::<Option<_>>()
                .map_or(Type::Unknown, Type::Object)
        }
        Expr::Conditional(parts) => {
            Type::shared(parts[1..].iter().map(written_type)).unwrap_or(Type::Unknown)
        }
        Expr::Unary(UnaryOperator::Neg, _) | Expr::Binary(Plus | Minus | Mul | Div | Mod, _) => {
            Type::Number
        }
        Expr::Unary(..) | Expr::Binary(..) => Type::Bool,
        Expr::Call(call) if &*call.name == "length" => Type::Number,
        _ => Type::Unknown,
    }
}
