//! Finds the expression behind one key of an object, through `merge` and locals.
//!
//! A token has no value that could be compared, so only its syntax shows that an edit beside it leaves it alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::{Span, span};
use crate::eval::syntax::{Body, Expr, Name, Step};
use crate::load::module::Part;

#[derive(Default)]
pub(super) struct Locals(FxHashMap<Name, (Expr, Span)>);

impl Locals {
    /// Each item comes with its tree free of layout.
    pub(super) fn among(items: &[(Part<'_>, Body)]) -> Self {
        let mut locals = Self::default();
        for (part, plain) in items
            .iter()
            .filter(|(part, _)| part.item.kind() == "locals")
        {
            let written = part
                .block()
                .into_iter()
                .flat_map(|block| &block.body.attributes);
            for (written, plain) in
                written.zip(plain.blocks.iter().flat_map(|block| &block.body.attributes))
            {
                locals.0.insert(
                    plain.name.clone(),
                    (
                        plain.value.clone(),
                        span(*part, written.line, &written.source),
                    ),
                );
            }
        }
        locals
    }

    /// All that may give `key` its value in `object`, and where the locals on the way are written.
    pub(super) fn entry(&self, object: &Expr, key: &str) -> (Expr, Vec<Span>) {
        let (mut pending, mut entered) = (vec![object], FxHashSet::default());
        let (mut found, mut spans) = (Vec::new(), Vec::new());
        while let Some(expr) = pending.pop() {
            match (
                expr,
                local_name(expr).and_then(|name| self.0.get_key_value(name)),
            ) {
                (_, Some((name, (value, span)))) if entered.insert(name) => {
                    pending.push(value);
                    spans.push(span.clone());
                }
                (Expr::Call(call), _) if &*call.name == "merge" && !call.expands_last => {
                    pending.extend(&call.arguments)
                }
                (Expr::Object { items, .. }, _)
                    if items.iter().all(|(name, _)| name.as_literal().is_some()) =>
                {
                    found.extend(
                        items
                            .iter()
                            .filter(|(name, _)| name.as_literal() == Some(key))
                            .map(|it| it.1.clone()),
                    );
                }
                _ => found.push(expr.clone()),
            }
        }
        (Expr::Tuple(found), spans)
    }
}

fn local_name(expr: &Expr) -> Option<&Name> {
    let Expr::Traversal(start, steps) = expr else {
        return None;
    };
    match (&**start, steps.as_slice()) {
        (Expr::Variable(root), [Step::Attribute(name)]) if &**root == "local" => Some(name),
        _ => None,
    }
}
