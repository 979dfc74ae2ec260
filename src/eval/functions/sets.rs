//! Union, intersection, difference and product.

use rustc_hash::FxHashSet;

use super::allowance::{self, Allowance};
use super::arguments::Sequence;
use super::conversions::unify;
use super::{Outcome, Stop};
use crate::eval::Value;
use crate::eval::combinations::product;

pub(super) fn setunion(sets: &[Value]) -> Outcome {
    let sets = sequences(sets)?;
    let all = members(&sets)?.concat();
    if sets.iter().any(|set| set.is_open) {
        return Ok(open_set(all));
    }
    Ok(Value::set(all))
}

pub(super) fn setintersection(sets: &[Value]) -> Outcome {
    let sets = sequences(sets)?;
    let members = members(&sets)?;
    let is_exact =
        |members: &[Value], set: &Sequence| !set.is_open && members.iter().all(Value::is_known);
    let exact: Vec<&Vec<Value>> = members
        .iter()
        .zip(&sets)
        .filter(|(members, set)| is_exact(members, set))
        .map(|(members, _)| members)
        .collect();
    let Some((first, others)) = exact.split_first() else {
        return Ok(open_set(members.concat()));
    };
    let mut common = first.to_vec();
    for other in others {
        let other: FxHashSet<&Value> = other.iter().collect();
        common.retain(|member| other.contains(member));
    }
    if exact.len() < sets.len() {
        return Ok(open_set(common));
    }
    Ok(Value::set(common))
}

pub(super) fn setsubtract(from: &Value, removed: &Value) -> Outcome {
    let from = Sequence::of(from)?;
    let removed = Sequence::of(removed)?;
    let mut kept = unify(&[from.items, removed.items].concat())?;
    let unwanted = kept.split_off(from.items.len());
    if !removed.is_open {
        let unwanted: FxHashSet<&Value> =
            unwanted.iter().filter(|member| member.is_known()).collect();
        kept.retain(|member| !unwanted.contains(member));
    }
    if from.is_open || !removed.is_known() {
        return Ok(open_set(kept));
    }
    Ok(Value::set(kept))
}

pub(super) fn setproduct(arguments: &[Value]) -> Outcome {
    let sets = sequences(arguments)?;
    if sets.len() < 2 {
        return Err(Stop::Failed);
    }
    let members = sets
        .iter()
        .map(|set| unify(set.items))
        .collect::<Outcome<Vec<_>>>()?;
    let count = members.iter().map(Vec::len).fold(1, usize::saturating_mul);
    Allowance::default().spend(count.saturating_mul(members.len() + 1))?;
    let rows = product(members.iter().map(Vec::as_slice).collect());
    let rows = allowance::collect(rows.map(|row| Ok(Value::list(row))))?;
    if sets.iter().any(|set| set.is_open) {
        Ok(open_set(rows))
    } else if arguments.iter().any(Value::may_be_set) {
        Ok(Value::set(rows))
    } else {
        Ok(Value::list(rows))
    }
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
    let all: Vec<Value> = sets.iter().flat_map(|set| set.items).cloned().collect();
    let mut all = unify(&all)?.into_iter();
    Ok(sets
        .iter()
        .map(|set| all.by_ref().take(set.items.len()).collect())
        .collect())
}

/// A set of any number of members like these.
pub(super) fn open_set(members: Vec<Value>) -> Value {
    if members.is_empty() {
        Value::set([])
    } else {
        Value::many(Value::one_of(members))
    }
}
