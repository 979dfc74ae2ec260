//! Terraform marks a result as sensitive even for an operand that has no part in its value.

use super::term::{Node, Operation, Term, Terms};

impl Terms {
    pub(super) fn sensitive(&self, term: Term) -> Term {
        self.tagged("sensitive", vec![term])
    }

    /// `result`, marked if any of `operands` may be sensitive as a whole.
    pub(super) fn marked_like(&self, result: Term, operands: &[Term]) -> Term {
        let is_whole = |operand: &Term| {
            !matches!(*self.node(*operand), Node::Sequence(..) | Node::Mapping(..))
        };
        let whole: Vec<Term> = operands.iter().copied().filter(is_whole).collect();
        self.marked_like_parts_of(result, &whole)
    }

    /// `result`, marked if anything within `operands` may be sensitive.
    pub(super) fn marked_like_parts_of(&self, result: Term, operands: &[Term]) -> Term {
        let is_marked = operands
            .iter()
            .any(|operand| self.holds_sensitive(*operand));
        if is_marked && !self.is_failure(result) {
            return self.sensitive(result);
        }
        result
    }

    /// Whether a term with this node would hold a sensitive value.
    pub(super) fn would_hold_sensitive(&self, node: &Node) -> bool {
        match node {
            Node::Residual(Operation::Other("sensitive"), _) => true,
            Node::Residual(Operation::Call(name), _) if &**name == "sensitive" => true,
            // A block whose argument becomes sensitive differs by itself.
            Node::Residual(Operation::Resource, _) => false,
            _ => {
                let mut holds = false;
                node.visit_operands(|operand| holds |= self.holds_sensitive(operand));
                holds
            }
        }
    }
}
