//! Code that has no instance. Terraform still evaluates it once, so a file that it reads can fail the plan.
//!
//! Nothing is handed to a provider, and no state is read.

use super::instance::Instance;
use super::repetition::iterator_name;
use crate::eval::syntax::{Block, Expr, Name};
use crate::load::facts::Facts;
use crate::load::module::Part;

pub(super) fn validate(instance: &Instance<'_>, part: Part<'_>) {
    if part.facts().may_read
        && let Some(block) = part.block()
    {
        validate_block(instance, part, block, &["each".into(), "count".into()]);
    }
}

/// `block` stands in `part`. `outer` are the names that have no value without an instance.
pub(super) fn validate_block(
    instance: &Instance<'_>,
    part: Part<'_>,
    block: &Block,
    outer: &[Name],
) {
    let mut unbound = outer.to_vec();
    if &*block.kind == "dynamic" {
        unbound.push(iterator_name(block));
    }
    for attribute in &block.body.attributes {
        evaluate_reads(instance, part, &attribute.value, &unbound);
    }
    for inner in &block.body.blocks {
        validate_block(instance, part, inner, &unbound);
    }
}

/// Evaluates the parts of `expr` that may read a file, apart from those that refer to an `unbound` name.
fn evaluate_reads(instance: &Instance<'_>, part: Part<'_>, expr: &Expr, unbound: &[Name]) {
    if !Facts::of_expression(expr).may_read {
        return;
    }
    let is_needed = match expr {
        // The template is read even when its variables are not known.
        Expr::Call(call) if &*call.name == "templatefile" => call
            .arguments
            .first()
            .is_some_and(|path| !refers_to(path, unbound)),
        _ => !refers_to(expr, unbound),
    };
    match expr {
        _ if is_needed => drop(instance.evaluate_in(part, expr, &[])),
        Expr::For(each) => evaluate_reads(instance, part, &each.collection, unbound),
        _ => expr.visit_children(&mut |child| evaluate_reads(instance, part, child, unbound)),
    }
}

fn refers_to(expr: &Expr, names: &[Name]) -> bool {
    let references = expr.references();
    references
        .iter()
        .any(|reference| names.contains(&reference.root))
}
