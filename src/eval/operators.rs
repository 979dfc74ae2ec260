//! Arithmetic, comparison and logic on single alternatives.

use super::equality::equals;
use super::loss::carrying_loss;
use super::syntax::{BinaryOperator, UnaryOperator};
use super::{Value, numbers};

pub(super) fn unary(operator: UnaryOperator, operand: &Value) -> Value {
    match operator {
        UnaryOperator::Neg => match operand.as_number() {
            Value::Number(number) => Value::Number(-number),
            other => other,
        },
        UnaryOperator::Not => match operand.to_bool() {
            Some(flag) => Value::Bool(!flag),
            None => undecided(&[operand]),
        },
    }
}

pub(super) fn binary(operator: BinaryOperator, left: &Value, right: &Value) -> Value {
    use BinaryOperator::*;
    let arithmetic = |operation: fn(f64, f64) -> Value| on_numbers(left, right, operation);
    // Either outcome of a comparison is followed, so nothing is lost with one of its operands.
    let comparison = |operation| arithmetic(operation).without_loss();
    match operator {
        Eq => equality(left, right),
        NotEq => unary(UnaryOperator::Not, &equality(left, right)),
        And | Or => logic(operator, left, right),
        Less => comparison(|left, right| Value::Bool(left < right)),
        LessEq => comparison(|left, right| Value::Bool(left <= right)),
        Greater => comparison(|left, right| Value::Bool(left > right)),
        GreaterEq => comparison(|left, right| Value::Bool(left >= right)),
        Plus => arithmetic(numbers::add),
        Minus => arithmetic(|left, right| numbers::add(left, -right)),
        Mul => arithmetic(numbers::multiply),
        Div => arithmetic(numbers::divide),
        Mod => arithmetic(numbers::remainder),
    }
}

fn on_numbers(left: &Value, right: &Value, operation: fn(f64, f64) -> Value) -> Value {
    carrying_loss(
        &[left.as_number(), right.as_number()],
        |operands| match operands {
            [Value::Number(left), Value::Number(right)] => operation(*left, *right),
            _ if operands.contains(&Value::Failed) => Value::Failed,
            _ => Value::Unknown,
        },
    )
}

fn equality(left: &Value, right: &Value) -> Value {
    if *left == Value::Failed || *right == Value::Failed {
        return Value::Failed;
    }
    equals(left, right).map_or(Value::Unknown, Value::Bool)
}

fn logic(operator: BinaryOperator, left: &Value, right: &Value) -> Value {
    // The value of an operand that settles the result, whatever the other one is.
    let deciding = operator == BinaryOperator::Or;
    let flags = [left.to_bool(), right.to_bool()];
    if !flags.contains(&Some(deciding)) {
        return match flags {
            [Some(_), Some(_)] => Value::Bool(!deciding),
            _ => undecided(&[left, right]),
        };
    }
    if *left == Value::Failed || *right == Value::Failed {
        // Newer releases overlook a failure in the operand that does not matter, and older ones do not.
        return Value::one_of([Value::Bool(deciding), Value::Failed]);
    }
    Value::Bool(deciding)
}

/// The operands are no booleans: an error when they are known, and otherwise unknown.
fn undecided(operands: &[&Value]) -> Value {
    let fails =
        operands.contains(&&Value::Failed) || operands.iter().all(|operand| operand.is_known());
    if fails { Value::Failed } else { Value::Unknown }
}
