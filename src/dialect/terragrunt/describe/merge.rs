//! Terragrunt's deep merge, on terms.

use crate::eval::Value;
use crate::load::residual::{Describer, Term};

/// Maps are merged by key and lists are joined. Any other value of `over` replaces that of `under`.
pub(super) fn deeply(describer: &Describer<'_>, under: Term, over: Term) -> Term {
    let terms = describer.terms;
    if let (Some(mut merged), Some(later)) = (describer.entries(under), describer.entries(over)) {
        for (key, over) in later {
            let value = match merged.get(&key) {
                Some(under) => describer.step(|| deeply(describer, *under, over)),
                None => over,
            };
            merged.insert(key, value);
        }
        return terms.mapping(merged);
    }
    match terms.value(over) {
        Some(Value::Text(_) | Value::Number(_) | Value::Bool(_)) => over,
        _ => terms.tagged("deep merge", vec![under, over]),
    }
}
