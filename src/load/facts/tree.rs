//! Facts from syntax trees. This is their definition.

use super::{
    Facts, MODELLED_DATA_SOURCES, Symbol, has_separator, is_namespace, may_make_text, takes_path,
};
use crate::eval::Value;
use crate::eval::is_function;
use crate::eval::syntax::{Attribute, Expr, Item, Step};

impl Facts {
    pub(crate) fn of_item(item: Item<'_>) -> Self {
        let parsed = item.parsed();
        if parsed.fault.is_some() {
            return Self::anything();
        }
        let mut facts = Self::default();
        parsed
            .body
            .walk_attributes(&mut |attribute| facts.add_attribute(attribute));
        facts
    }

    /// For an argument of a block, whose name may say that it takes a path.
    pub(crate) fn of_attribute(attribute: &Attribute) -> Self {
        let mut facts = Self::default();
        facts.add_attribute(attribute);
        facts
    }

    pub(crate) fn of_expression(expr: &Expr) -> Self {
        let mut facts = Self::default();
        facts.add_expression(expr);
        facts
    }

    fn add_attribute(&mut self, attribute: &Attribute) {
        self.spells_path = self.spells_path || takes_path(&attribute.name);
        self.add_expression(&attribute.value);
    }

    pub(in crate::load) fn add_expression(&mut self, expr: &Expr) {
        expr.walk(&mut |node| self.add_node(node));
        expr.visit_references(&mut |root, steps| {
            self.add_reference(root, steps.first().and_then(Step::written_name));
        });
    }

    fn add_node(&mut self, node: &Expr) {
        match node {
            Expr::Literal(Value::Text(text)) => self.spells_path |= has_separator(text),
            Expr::Literal(Value::Lost(_)) => self.spells_path = true,
            Expr::Call(call) if may_make_text(&call.name) => {
                self.spells_path = true;
                // The functions that look at files are those that the evaluator lacks.
                self.may_read |= !is_function(&call.name);
            }
            // A key that is computed may be any name.
            Expr::Object { items, .. } => {
                self.spells_path |= items
                    .iter()
                    .any(|(key, _)| key.as_literal().is_none_or(takes_path));
            }
            Expr::For(each) => self.spells_path |= each.key.is_some(),
            _ => {}
        }
    }

    /// `first` is the name that follows `root`.
    fn add_reference(&mut self, root: &str, first: Option<&str>) {
        match (root, first) {
            ("path", _) => self.spells_path = true,
            ("data", Some(kind)) => self.may_read |= MODELLED_DATA_SOURCES.contains(&kind),
            (_, Some(name)) if is_namespace(root) => self.references.push(Symbol::of(root, name)),
            // A resource has no `data` in front.
            _ if MODELLED_DATA_SOURCES.contains(&root) => self.may_read = true,
            _ => self.bound_names.push(Symbol::bound(root)),
        }
    }
}
