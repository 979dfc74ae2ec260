//! Arithmetic, comparison and logic on single alternatives.

use hcl::edit::expr::{BinaryOperator, UnaryOperator};

use super::Value;

pub(super) fn unary(operator: UnaryOperator, operand: &Value) -> Value {
    let result = match operator {
        UnaryOperator::Neg => operand
            .to_number()
            .map(|number| Value::Number(0.0 - number)),
        UnaryOperator::Not => operand.to_bool().map(|flag| Value::Bool(!flag)),
    };
    result.unwrap_or_else(|| undecided(&[operand]))
}

pub(super) fn binary(operator: BinaryOperator, left: &Value, right: &Value) -> Value {
    use BinaryOperator::*;
    let result = match operator {
        Eq | NotEq if [left, right].contains(&&Value::Failed) => None,
        Eq | NotEq => Some(equals(left, right).map_or(Value::Unknown, |equal| {
            Value::Bool(equal == (operator == Eq))
        })),
        And | Or => {
            let (deciding, flags) = (operator == Or, [left.to_bool(), right.to_bool()]);
            match flags {
                _ if flags.contains(&Some(deciding))
                    && ![left, right].contains(&&Value::Failed) =>
                {
                    Some(Value::Bool(deciding))
                }
                // Newer releases do not evaluate the right side once the left decides; older ones fail.
                [Some(flag), _] if flag == deciding => {
                    Some(Value::one_of([Value::Bool(deciding), Value::Failed]))
                }
                [Some(_), Some(_)] => Some(Value::Bool(!deciding)),
                _ => None,
            }
        }
        _ => left
            .to_number()
            .zip(right.to_number())
            .map(|(left, right)| arithmetic(operator, left, right)),
    };
    result.unwrap_or_else(|| undecided(&[left, right]))
}

fn arithmetic(operator: BinaryOperator, left: f64, right: f64) -> Value {
    use BinaryOperator::*;
    let number = match operator {
        Less => return Value::Bool(left < right),
        LessEq => return Value::Bool(left <= right),
        Greater => return Value::Bool(left > right),
        GreaterEq => return Value::Bool(left >= right),
        Plus => left + right,
        Minus => left - right,
        Mul => left * right,
        Div => left / right,
        _ => left % right,
    };
    // Terraform's numbers are exact, so one that a float may have rounded is not known.
    let is_exact = number.abs() < 9e15 && (number * 1024.0).fract() == 0.0;
    if is_exact {
        Value::Number(number + 0.0)
    } else {
        Value::Unknown
    }
}

fn equals(left: &Value, right: &Value) -> Option<bool> {
    let is_collection =
        |value: &Value| matches!(value, Value::List(_) | Value::Set(_) | Value::Map(_));
    match (left, right) {
        (Value::Unknown | Value::Failed, _) | (_, Value::Unknown | Value::Failed) => None,
        (Value::Null, other) | (other, Value::Null) => Some(*other == Value::Null),
        (Value::Text(_), Value::Text(_)) if !left.is_known() || !right.is_known() => {
            (!super::may_be_equal(&left.to_text()?, &right.to_text()?)).then_some(false)
        }
        _ if !left.is_known() || !right.is_known() => None,
        // A list never equals a tuple, and we do not tell the two apart.
        _ if is_collection(left) && left == right => None,
        _ => Some(left == right),
    }
}

/// The operands did not convert: an error when they are known, and otherwise unknown.
fn undecided(operands: &[&Value]) -> Value {
    let fails =
        operands.contains(&&Value::Failed) || operands.iter().all(|operand| operand.is_known());
    if fails { Value::Failed } else { Value::Unknown }
}
