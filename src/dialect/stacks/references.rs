//! The names that an expression mentions.

use crate::eval::syntax::{Body, Expr, Step};

/// A name in a stack has at most three parts, as in `provider.aws.east`.
const MOST_STEPS: usize = 2;

/// Every reference in `body`, with each of its beginnings: `var.a.b` gives `var`, `var.a` and `var.a.b`.
pub(super) fn in_body(body: &Body) -> Vec<String> {
    let own = body
        .attributes
        .iter()
        .flat_map(|attribute| in_expression(&attribute.value));
    own.chain(body.blocks.iter().flat_map(|block| in_body(&block.body)))
        .collect()
}

pub(super) fn in_expression(expr: &Expr) -> Vec<String> {
    let (mut pending, mut found) = (vec![expr], Vec::new());
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Literal(_) => {}
            Expr::Variable(name) => found.push(name.to_string()),
            Expr::Traversal(start, steps) => {
                if let Expr::Variable(root) = &**start {
                    found.extend(written_names(steps).take(MOST_STEPS).scan(
                        root.to_string(),
                        |path, name| {
                            path.extend([".", name]);
                            Some(path.clone())
                        },
                    ));
                }
                pending.push(start);
                push_indexes(steps, &mut pending);
            }
            Expr::Template(parts) | Expr::Tuple(parts) => pending.extend(parts),
            Expr::Object { items, .. } => {
                pending.extend(items.iter().flat_map(|(key, value)| [key, value]))
            }
            Expr::Call(call) => pending.extend(&call.arguments),
            Expr::Conditional(parts) => pending.extend(parts.iter()),
            Expr::Unary(_, operand) => pending.push(operand),
            Expr::Binary(_, operands) => pending.extend(operands.iter()),
            Expr::For(each) => {
                pending.extend(
                    [&each.collection, &each.value]
                        .into_iter()
                        .chain(&each.key)
                        .chain(&each.condition),
                );
            }
        }
    }
    found
}

fn written_names(steps: &[Step]) -> impl Iterator<Item = &str> {
    steps.iter().map_while(|step| match step {
        Step::Attribute(name) => Some(&**name),
        Step::Index(index) => index.as_literal(),
        Step::Splat(_) => None,
    })
}

fn push_indexes<'a>(steps: &'a [Step], pending: &mut Vec<&'a Expr>) {
    for step in steps {
        match step {
            Step::Attribute(_) => {}
            Step::Index(index) => pending.push(index),
            Step::Splat(steps) => push_indexes(steps, pending),
        }
    }
}
