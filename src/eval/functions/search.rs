//! Functions that look for something in a string, a list or their own arguments.

use rustc_hash::FxHashSet;

use super::arguments::{Sequence, boolean, if_known, open_list, text};
use super::conversions::unify;
use super::holes::{head, mirrored};
use super::{Outcome, Stop};
use crate::eval::equality::equals;
use crate::eval::{HOLE, Value, may_be_equal};

pub(super) fn startswith(string: &Value, prefix: &Value) -> Outcome {
    starts_with(&text(string)?, &text(prefix)?)
}

pub(super) fn endswith(string: &Value, suffix: &Value) -> Outcome {
    starts_with(&mirrored(&text(string)?), &mirrored(&text(suffix)?))
}

fn starts_with(string: &str, prefix: &str) -> Outcome {
    if head(string).starts_with(head(prefix)) {
        if prefix.contains(HOLE) {
            Err(Stop::Unknown)
        } else {
            Ok(Value::Bool(true))
        }
    } else if string.contains(HOLE) && head(prefix).starts_with(head(string)) {
        Err(Stop::Unknown)
    } else {
        Ok(Value::Bool(false))
    }
}

pub(super) fn strcontains(string: &Value, sought: &Value) -> Outcome {
    let string = text(string)?;
    let sought = text(sought)?;
    if !sought.contains(HOLE) && string.contains(&*sought) {
        Ok(Value::Bool(true))
    } else if string.contains(HOLE) || may_be_equal(&format!("{HOLE}{sought}{HOLE}"), &string) {
        Err(Stop::Unknown)
    } else {
        Ok(Value::Bool(false))
    }
}

pub(super) fn contains(list: &Value, sought: &Value) -> Outcome {
    any(Sequence::of(list)?, |element| Ok(equals(element, sought))).map(Value::Bool)
}

pub(super) fn anytrue(list: &Value) -> Outcome {
    any(Sequence::of(list)?, truth).map(Value::Bool)
}

pub(super) fn alltrue(list: &Value) -> Outcome {
    let any_false = any(Sequence::of(list)?, |element| {
        Ok(truth(element)?.map(|is_true| !is_true))
    })?;
    Ok(Value::Bool(!any_false))
}

fn truth(element: &Value) -> Outcome<Option<bool>> {
    if *element == Value::Null {
        Ok(Some(false))
    } else {
        if_known(boolean(element))
    }
}

/// Whether an element passes `test`. A list of unknown length may be empty, so it can only say no.
fn any(list: Sequence, test: impl Fn(&Value) -> Outcome<Option<bool>>) -> Outcome<bool> {
    match list.items.iter().map(test).collect::<Outcome<Vec<_>>>() {
        Ok(answers) if answers.iter().all(|answer| *answer == Some(false)) => Ok(false),
        Ok(answers) if !list.is_open && answers.contains(&Some(true)) => Ok(true),
        Err(stop) if !list.is_open => Err(stop),
        _ => Err(Stop::Unknown),
    }
}

pub(super) fn index(list: &Value, sought: &Value) -> Outcome {
    let list = Sequence::of_list(list)?;
    if list.is_open {
        return Err(Stop::Unknown);
    }
    let mut candidates = Vec::new();
    for (position, element) in list.items.iter().enumerate() {
        let is_equal = equals(element, sought);
        if is_equal != Some(false) {
            candidates.push(Value::Number(position as f64));
        }
        if is_equal == Some(true) {
            return Ok(Value::one_of(candidates));
        }
    }
    candidates.push(Value::Failed);
    Ok(Value::one_of(candidates))
}

pub(super) fn matchkeys(values: &Value, keys: &Value, wanted: &Value) -> Outcome {
    let values = Sequence::of(values)?;
    let keys = Sequence::of(keys)?;
    let wanted = Sequence::of(wanted)?;
    if values.is_open || !keys.is_known() || !wanted.is_known() {
        return Ok(open_list(values.items.to_vec()));
    }
    if values.items.len() != keys.items.len() {
        return Err(Stop::Failed);
    }
    let all_keys = unify(&[keys.items, wanted.items].concat())?;
    let (keys, wanted) = all_keys.split_at(keys.items.len());
    let wanted: FxHashSet<&Value> = wanted.iter().collect();
    let pairs = unify(values.items)?.into_iter().zip(keys);
    Ok(Value::list(
        pairs
            .filter(|(_, key)| wanted.contains(key))
            .map(|(value, _)| value),
    ))
}

pub(super) fn coalesce(arguments: &[Value]) -> Outcome {
    let values = match arguments {
        // An unknown first argument already stands for whatever the later ones are converted to.
        [Value::Unknown, ..] => arguments.to_vec(),
        _ => unify(arguments)?,
    };
    first_present(&values, |value| match value {
        Value::Unknown => Ok(None),
        Value::Text(text) => Ok(Some(!text.is_empty())),
        other => Ok(Some(*other != Value::Null)),
    })
}

pub(super) fn coalescelist(arguments: &[Value]) -> Outcome {
    first_present(arguments, |value| match value {
        Value::Null => Ok(Some(false)),
        list => {
            Sequence::of_list(list).map(|list| (!list.is_open).then_some(!list.items.is_empty()))
        }
    })
}

/// The first value that is surely present, or any before it that may be.
fn first_present(values: &[Value], is_present: fn(&Value) -> Outcome<Option<bool>>) -> Outcome {
    let mut candidates = Vec::new();
    for value in values {
        let is_present = is_present(value)?;
        if is_present != Some(false) {
            candidates.push(value.clone());
        }
        if is_present == Some(true) {
            break;
        }
    }
    if candidates.is_empty() {
        Err(Stop::Failed)
    } else {
        Ok(Value::one_of(candidates))
    }
}
