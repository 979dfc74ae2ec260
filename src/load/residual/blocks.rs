//! The term of a block's body.

use std::collections::BTreeMap;

use super::expressions::Evaluation;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::{Attribute, Block, Body, Expr, Name, Step};
use crate::load::module::Address;
use crate::load::walk::iterator_name;

/// Arguments that hold addresses or keywords, and no values.
const ADDRESSES: [&str; 10] = [
    "provider",
    "providers",
    "depends_on",
    "ignore_changes",
    "when",
    "on_failure",
    "from",
    "to",
    "configuration_aliases",
    "events",
];

/// Blocks that only make the plan fail when their `condition` is false.
pub(super) fn is_condition(block: &Block) -> bool {
    matches!(
        &*block.kind,
        "validation" | "precondition" | "postcondition" | "assert"
    )
}

/// Terraform refuses a validation whose condition does not refer to its own variable, even when it holds.
pub(super) fn condition_refers_to(block: &Block, variable: &Address) -> bool {
    let condition = block.body.attribute("condition");
    let references = condition.map(|condition| condition.value.references());
    references.iter().flatten().any(|reference| {
        let found = Address::of_reference(&reference.root, &reference.names);
        found.is_some_and(|(address, _)| address == *variable)
    })
}

impl Evaluation<'_> {
    /// For the body of one of Terraform's own blocks, whose arguments may be addresses.
    pub(super) fn meta_body(&mut self, body: &Body) -> Term {
        let attributes = body
            .attributes
            .iter()
            .map(|attribute| (attribute.name.clone(), self.meta_argument(attribute)))
            .collect();
        let blocks = body
            .blocks
            .iter()
            .flat_map(|block| match &*block.kind {
                "config" | "data" => self.nested_block(block, Self::scoped_body),
                _ => self.nested_block(block, Self::meta_body),
            })
            .collect();
        self.body_term(attributes, blocks)
    }

    /// For a provider's arguments within one of Terraform's own blocks, where `to` or `when` is a value like any other.
    fn scoped_body(&mut self, body: &Body) -> Term {
        let both = vec![self.meta_body(body), self.provider_body(body)];
        self.describer.terms.sequence(both)
    }

    /// For a block within a resource, which has arguments of its provider's and may be `dynamic`.
    pub(crate) fn resource_block(&mut self, block: &Block) -> Vec<Term> {
        match &*block.kind {
            "lifecycle" | "provisioner" => self.nested_block(block, Self::meta_body),
            _ => self.nested_block(block, Self::provider_body),
        }
    }

    pub(super) fn provider_body(&mut self, body: &Body) -> Term {
        let attributes = body
            .attributes
            .iter()
            .map(|attribute| (attribute.name.clone(), self.term(&attribute.value)))
            .collect();
        let blocks = body
            .blocks
            .iter()
            .flat_map(|block| self.nested_block(block, Self::provider_body))
            .collect();
        self.body_term(attributes, blocks)
    }

    pub(super) fn body_term(&self, attributes: BTreeMap<Name, Term>, blocks: Vec<Term>) -> Term {
        let terms = self.describer.terms;
        terms.tagged(
            "body",
            vec![terms.mapping(attributes), terms.sequence(blocks)],
        )
    }

    fn block_term(&self, kind: &str, labels: &[Name], body: Term) -> Term {
        let terms = self.describer.terms;
        let header = [kind]
            .into_iter()
            .chain(labels.iter().map(|label| &**label));
        terms.tagged(
            "block",
            header.map(|word| terms.text(word)).chain([body]).collect(),
        )
    }

    /// The blocks that `block` stands for: none, one or many.
    fn nested_block(&mut self, block: &Block, body_of: fn(&mut Self, &Body) -> Term) -> Vec<Term> {
        if is_condition(block) {
            self.check_condition(block);
            return Vec::new();
        }
        if &*block.kind == "dynamic" {
            return self.dynamic_blocks(block, body_of);
        }
        let body = body_of(self, &block.body);
        // A `lifecycle` block may hold nothing but conditions.
        if &*block.kind == "lifecycle" && body == self.body_term(BTreeMap::new(), Vec::new()) {
            return Vec::new();
        }
        vec![self.block_term(&block.kind, &block.labels, body)]
    }

    /// A condition that is known to hold changes nothing, whatever it says.
    pub(crate) fn check_condition(&mut self, block: &Block) {
        let describer = self.describer;
        let Some(condition) = block.body.attribute("condition") else {
            describer.mistake("no condition", &block.kind);
            return;
        };
        if condition.value.references().is_empty() {
            describer.mistake("constant condition", &describer.current_name());
        }
        let condition = self.term(&condition.value);
        // Terraform evaluates the message even when the condition holds.
        if let Some(message) = block.body.attribute("error_message") {
            self.term(&message.value);
        }
        // Other conditions may be about `self`, which is the same term in every block.
        let place = match &*block.kind {
            "validation" => block.kind.clone(),
            _ => describer.current_name(),
        };
        let operands = vec![describer.terms.text(&place), condition];
        match describer.truth(condition) {
            Some(true) => {}
            Some(false) => drop(describer.failure("condition", operands)),
            None => drop(describer.hazard(describer.terms.tagged("condition", operands))),
        }
    }

    fn dynamic_blocks(
        &mut self,
        block: &Block,
        body_of: fn(&mut Self, &Body) -> Term,
    ) -> Vec<Term> {
        let describer = self.describer;
        let terms = describer.terms;
        let Some(for_each) = block.body.attribute("for_each") else {
            return vec![describer.mistake("no for_each", block.label())];
        };
        let collection = self.term(&for_each.value);
        let typical = describer.typical_round(collection, self.bindings.len());
        let mut content = |(key, value): (Term, Term)| {
            let iterator = terms.mapping(BTreeMap::from([
                ("key".into(), key),
                ("value".into(), value),
            ]));
            self.bindings.push((iterator_name(block), iterator));
            let mut bodies: Vec<Term> = block
                .body
                .blocks("content")
                .map(|content| body_of(self, &content.body))
                .collect();
            bodies.extend(
                block
                    .body
                    .attribute("labels")
                    .map(|labels| self.term(&labels.value)),
            );
            self.bindings.pop();
            let body = if let [only] = bodies[..] {
                only
            } else {
                terms.sequence(bodies)
            };
            self.block_term(block.label(), &[], body)
        };
        match describer.rounds(collection) {
            Some(rounds) if rounds.is_empty() => {
                describer.without_instance(|| content(typical));
                Vec::new()
            }
            Some(rounds) => rounds.into_iter().map(content).collect(),
            None => vec![terms.tagged("dynamic", vec![collection, content(typical)])],
        }
    }

    pub(super) fn meta_argument(&mut self, attribute: &Attribute) -> Term {
        match &*attribute.name {
            "replace_triggered_by" => self.prerequisites(&attribute.value),
            name if ADDRESSES.contains(&name) => self.address(&attribute.value),
            _ => self.term(&attribute.value),
        }
    }

    /// A list of addresses, which also differs when what they name can change.
    pub(super) fn prerequisites(&mut self, list: &Expr) -> Term {
        let terms = self.describer.terms;
        let mut operands = vec![self.address(list)];
        let items = match list {
            Expr::Tuple(items) => &items[..],
            other => std::slice::from_ref(other),
        };
        for item in items {
            // A module's outputs do not show all its resources, and JSON has addresses as strings.
            let references = item.references();
            if references
                .first()
                .is_none_or(|reference| &*reference.root == "module")
            {
                operands.push(terms.add(Node::Residual(Operation::AnyResource, Vec::new())));
            } else {
                operands.push(self.term(item));
            }
        }
        terms.tagged("prerequisites", operands)
    }

    /// An address as it is written. Only its keys are evaluated.
    pub(crate) fn address(&mut self, expr: &Expr) -> Term {
        let terms = self.describer.terms;
        match expr {
            Expr::Variable(name) if self.bindings.iter().all(|(bound, _)| bound != name) => {
                terms.tagged("name", vec![terms.text(name)])
            }
            Expr::Traversal(start, steps) if matches!(**start, Expr::Variable(_)) => {
                let mut operands = vec![self.address(start)];
                for step in steps {
                    operands.push(match step {
                        Step::Attribute(name) => terms.tagged("name", vec![terms.text(name)]),
                        Step::Index(key) => self.term(key),
                        Step::Splat(_) => terms.unique(),
                    });
                }
                terms.tagged("address", operands)
            }
            Expr::Tuple(items) => {
                terms.sequence(items.iter().map(|item| self.address(item)).collect())
            }
            Expr::Object { items, .. } => {
                let parts = items.iter().flat_map(|(key, value)| [key, value]);
                terms.tagged("addresses", parts.map(|part| self.address(part)).collect())
            }
            other => self.term(other),
        }
    }
}
