//! Union, intersection, difference and product.

use rustc_hash::FxHashSet;

use super::arguments::{Sequence, list_or_many};
use super::budget::{self, Budget};
use super::conversions::unify;
use super::{Outcome, Stop, combinations};
use crate::eval::Value;

pub(super) fn setunion(sets: &[Value]) -> Outcome {
    let sets = sequences(sets)?;
    Ok(set_or_many(
        members(&sets)?.concat(),
        sets.iter().any(|set| set.is_open),
    ))
}

pub(super) fn setintersection(sets: &[Value]) -> Outcome {
    let sets = sequences(sets)?;
    let mut known = members(&sets)?
        .into_iter()
        .zip(&sets)
        .filter(|(_, set)| set.is_known())
        .map(|(members, _)| members);
    let Some(mut common) = known.next() else {
        return Ok(set_or_many(members(&sets)?.concat(), true));
    };
    for other in known {
        let other = identities(&other);
        common.retain(|member| other.contains(member));
    }
    Ok(set_or_many(common, !sets.iter().all(|set| set.is_known())))
}

pub(super) fn setsubtract(from: &Value, removed: &Value) -> Outcome {
    let (from, removed) = (Sequence::of(from)?, Sequence::of(removed)?);
    let mut kept = unify([from.items, removed.items].concat())?;
    let unwanted = identities(&kept.split_off(from.items.len()));
    if !removed.is_open {
        kept.retain(|member| !unwanted.contains(member));
    }
    Ok(set_or_many(kept, from.is_open || !removed.is_known()))
}

pub(super) fn setproduct(arguments: &[Value]) -> Outcome {
    let sets = sequences(arguments)?;
    if sets.len() < 2 {
        return Err(Stop::Failed);
    }
    let members = sets
        .iter()
        .map(|set| unify(set.items.to_vec()))
        .collect::<Outcome<Vec<_>>>()?;
    let choices: Vec<&[Value]> = members.iter().map(Vec::as_slice).collect();
    Budget::default().spend(combinations::count(&choices).saturating_mul(choices.len() + 1))?;
    let rows = budget::collect(combinations::product(&choices).map(|row| Ok(Value::list(row))))?;
    let is_open = sets.iter().any(|set| set.is_open);
    let is_set = arguments
        .iter()
        .any(|argument| matches!(argument, Value::Set(_)));
    Ok(if is_set {
        set_or_many(rows, is_open)
    } else {
        list_or_many(rows, is_open)
    })
}

fn sequences(sets: &[Value]) -> Outcome<Vec<Sequence<'_>>> {
    if sets.is_empty() {
        Err(Stop::Failed)
    } else {
        sets.iter().map(Sequence::of).collect()
    }
}

/// The members of each set, converted to the type that all of them share.
fn members(sets: &[Sequence]) -> Outcome<Vec<Vec<Value>>> {
    let mut all = unify(sets.iter().flat_map(|set| set.items).cloned().collect())?.into_iter();
    Ok(sets
        .iter()
        .map(|set| all.by_ref().take(set.items.len()).collect())
        .collect())
}

fn identities(members: &[Value]) -> FxHashSet<Value> {
    members
        .iter()
        .filter(|member| member.is_known())
        .cloned()
        .collect()
}

pub(super) fn set_or_many(members: Vec<Value>, is_open: bool) -> Value {
    if is_open {
        list_or_many(members, true)
    } else {
        Value::set(members)
    }
}
