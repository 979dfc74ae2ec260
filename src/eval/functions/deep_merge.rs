//! Merges maps at every depth, and appends the lists in them.

use super::Outcome;
use super::allowance::Allowance;
use super::arguments;
use crate::eval::map::Map;
use crate::eval::{Entries, Value};

pub(super) fn deep_merge(maps: &[Value]) -> Outcome {
    let mut allowance = Allowance::default();
    let mut merged = Value::map(Entries::new());
    for map in maps.iter().filter(|map| **map != Value::Null) {
        merged = merge_maps(
            &*arguments::map(&merged)?,
            &*arguments::map(map)?,
            &mut allowance,
        )?;
    }
    Ok(merged)
}

fn merge_maps(earlier: &Map, later: &Map, allowance: &mut Allowance) -> Outcome {
    allowance.spend(earlier.entries.len() + later.entries.len())?;
    let mut merged = earlier.to_parts();
    merged.optional.clear();
    let only_later = later
        .entries
        .keys()
        .filter(|key| !earlier.entries.contains_key(*key));
    for key in earlier.entries.keys().chain(only_later) {
        let value = merge_values(&earlier.find(key), &later.find(key), allowance)?;
        if value.alternatives().contains(&Value::Failed) {
            merged.optional.insert(key.clone());
        }
        merged
            .entries
            .insert(key.clone(), Value::one_of(value.successes()));
    }
    if let Some((keys, new)) = later.further() {
        merged.further.push((keys.clone(), new.clone()));
        if let Some(old) = &earlier.rest {
            merged
                .further
                .push((keys.clone(), merge_values(old, new, allowance)?));
        }
    }
    if later.origin.is_some() {
        merged.origin = later.origin.clone();
    }
    Ok(merged.finish())
}

/// As in [`Map::find`], a failure stands for an entry that is absent.
fn merge_values(earlier: &Value, later: &Value, allowance: &mut Allowance) -> Outcome {
    let mut results = Vec::new();
    for old in earlier.alternatives() {
        for new in later.alternatives() {
            allowance.spend(1)?;
            results.push(merge_alternatives(old, new, allowance)?);
            // What is unknown may also be of another kind, and then it replaces what was there.
            if new.is_opaque() {
                results.push(new.clone());
            }
        }
    }
    Ok(Value::one_of(results))
}

fn merge_alternatives(old: &Value, new: &Value, allowance: &mut Allowance) -> Outcome {
    if *new == Value::Failed || (old.is_opaque() && new.is_opaque()) {
        return Ok(old.clone());
    }
    if let (Some(old), Some(new)) = (old.to_map(), new.to_map()) {
        return merge_maps(&old, &new, allowance);
    }
    if let (Some(old), Some(new)) = (old.segments(), new.segments()) {
        return allowance.admit(Value::from_segments([old, new].concat()));
    }
    Ok(new.clone())
}
