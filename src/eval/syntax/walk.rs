//! Questions about a tree that need no evaluation.

use super::{Attribute, Body, Expr, Name, Step};

/// One use of a variable. `a.b["c"][d].e` has the root `a` and the names `b` and `c`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    pub(crate) root: Name,
    /// The leading attribute steps and literal string indexes.
    pub(crate) names: Vec<Name>,
}

impl Body {
    /// Visits each attribute, also those of nested blocks.
    pub(crate) fn walk_attributes<'a>(&'a self, visit: &mut impl FnMut(&'a Attribute)) {
        for attribute in &self.attributes {
            visit(attribute);
        }
        for block in &self.blocks {
            block.body.walk_attributes(visit);
        }
    }
}

impl Expr {
    /// Visits this expression, then each one within it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.visit_children(&mut |child| child.walk(visit));
    }

    /// Each use of a variable that no `for` within this expression binds.
    pub(crate) fn references(&self) -> Vec<Reference> {
        let mut found = Vec::new();
        self.visit_references(&mut |root, steps| {
            found.push(Reference {
                root: root.clone(),
                names: steps.iter().map_while(Step::name).collect(),
            });
        });
        found
    }

    /// Visits the root of each of [`Self::references`], with the steps that follow it.
    pub(crate) fn visit_references(&self, visit: &mut dyn FnMut(&Name, &[Step])) {
        match self {
            Self::Variable(root) => visit(root, &[]),
            Self::Traversal(start, steps) if let Self::Variable(root) = &**start => {
                visit(root, steps);
                visit_keys(steps, &mut |key| key.visit_references(visit));
            }
            Self::For(each) => {
                each.collection.visit_references(visit);
                for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
                    part.visit_references(&mut |root, steps| {
                        if *root != each.value_name && Some(root) != each.key_name.as_ref() {
                            visit(root, steps);
                        }
                    });
                }
            }
            _ => self.visit_children(&mut |child| child.visit_references(visit)),
        }
    }

    pub(crate) fn visit_children<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        let children: &[Self] = match self {
            Self::Literal(_) | Self::Variable(_) => &[],
            Self::Template(items) | Self::Tuple(items) => items,
            Self::Call(call) => &call.arguments,
            Self::Conditional(parts) => &parts[..],
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &operands[..],
            Self::Object { items, .. } => {
                for (key, value) in items {
                    visit(key);
                    visit(value);
                }
                return;
            }
            Self::Traversal(start, steps) => {
                visit(start);
                visit_keys(steps, visit);
                return;
            }
            Self::For(each) => {
                visit(&each.collection);
                for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
                    visit(part);
                }
                return;
            }
        };
        for child in children {
            visit(child);
        }
    }
}

fn visit_keys<'a>(steps: &'a [Step], visit: &mut dyn FnMut(&'a Expr)) {
    for step in steps {
        match step {
            Step::Attribute(_) => {}
            Step::Index(key) => visit(key),
            Step::Splat(inner) => visit_keys(inner, visit),
        }
    }
}

impl Step {
    fn name(&self) -> Option<Name> {
        match self {
            Self::Attribute(name) => Some(name.clone()),
            Self::Index(key) => key.as_literal().map(Name::from),
            Self::Splat(_) => None,
        }
    }
}
