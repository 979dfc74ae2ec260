//! Terms, and the table that keeps each distinct one once.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::eval::syntax::Name;
use crate::eval::{Size, Value};

/// A node's place in its [`Terms`]. Two terms of one table are equal exactly when their nodes are, all the way down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u32);

/// A `Value` does not tell a list from a tuple, a map from an object, or one null from another, and Terraform does.
/// So these carry the operations that gave them their type. `None` is the type of a literal.
pub(super) type Typing = Option<Term>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Known(Value, Typing),
    Sequence(Vec<Term>, Typing),
    Mapping(BTreeMap<Name, Term>, Typing),
    /// One of the options, each with its label. What `selector` turns out to be decides which.
    Choice {
        selector: Term,
        options: Vec<(Term, Term)>,
    },
    Residual(Operation, Vec<Term>),
    /// Terraform reports an error here. The operands stay, so that nothing is lost if we are wrong about that.
    Failure(Vec<Term>),
    /// What `block` takes from another root's state.
    Upstream {
        block: Term,
        part: UpstreamPart,
    },
    /// Equal to no other term. It stands where we cannot tell.
    Unique(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Template,
    /// A collection and a key.
    Index,
    Call(Name),
    /// A value from outside the repository. The operands are what the repository says about it.
    Outside(&'static str),
    /// A root's variable: its name, and then each value that it may have unless the pipeline gives another.
    Variable,
    /// The attributes of a resource, a data source or a remote module, which follow from its block.
    Resource,
    /// What a setting fills in: an unknown part of generated code, or the value of an option.
    Hole,
    /// Stands for every resource of the root.
    AnyResource,
    /// The shapes of values that are given one type, which decide whether that fails and how they are converted.
    Clash,
    /// Anything else, by a word that tells it from the others.
    Other(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UpstreamPart {
    Block,
    Outputs,
    Output(Name),
}

/// The base and the head of one deployment share a table.
#[derive(Default)]
pub(crate) struct Terms {
    /// A node comes after all that it refers to.
    nodes: RefCell<Vec<Entry>>,
    places: RefCell<FxHashMap<Rc<Node>, Term>>,
    uniques: Cell<u32>,
}

struct Entry {
    node: Rc<Node>,
    /// `None` unless all of it is known.
    size: Option<Size>,
    /// That of a collection is put together only when it is asked for.
    value: OnceCell<Option<Value>>,
    holds_upstream: bool,
    holds_sensitive: bool,
}

impl Term {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Node {
    pub(crate) fn operands(&self) -> Vec<Term> {
        let mut operands = Vec::new();
        self.visit_operands(|operand| operands.push(operand));
        operands
    }

    pub(crate) fn visit_operands(&self, mut visit: impl FnMut(Term)) {
        match self {
            Self::Known(..) | Self::Unique(_) => {}
            Self::Sequence(operands, _) | Self::Residual(_, operands) | Self::Failure(operands) => {
                operands.iter().copied().for_each(visit);
            }
            Self::Mapping(entries, _) => entries.values().copied().for_each(visit),
            Self::Choice { selector, options } => {
                options.iter().for_each(|(_, option)| visit(*option));
                visit(*selector);
            }
            Self::Upstream { block, .. } => visit(*block),
        }
    }
}

impl Terms {
    pub(crate) fn add(&self, node: Node) -> Term {
        if let Some(term) = self.places.borrow().get(&node) {
            return *term;
        }
        let size = self.size_of(&node);
        let mut holds_upstream = matches!(node, Node::Upstream { .. });
        node.visit_operands(|operand| holds_upstream |= self.holds_upstream(operand));
        let holds_sensitive = self.would_hold_sensitive(&node);
        let node = Rc::new(node);
        let mut nodes = self.nodes.borrow_mut();
        let term = Term(nodes.len() as u32);
        nodes.push(Entry {
            node: node.clone(),
            size,
            value: OnceCell::new(),
            holds_upstream,
            holds_sensitive,
        });
        self.places.borrow_mut().insert(node, term);
        term
    }

    fn size_of(&self, node: &Node) -> Option<Size> {
        match node {
            Node::Known(value, _) => Some(value.size()),
            Node::Sequence(..) | Node::Mapping(..) => {
                let mut whole = Some(Size {
                    weight: 1,
                    depth: 1,
                });
                node.visit_operands(|operand| {
                    whole = whole.zip(self.size(operand)).map(|(whole, part)| Size {
                        weight: whole.weight.saturating_add(part.weight),
                        depth: whole.depth.max(part.depth + 1),
                    });
                });
                whole
            }
            _ => None,
        }
    }

    /// That of its value. `None` unless all of it is known.
    pub(super) fn size(&self, term: Term) -> Option<Size> {
        self.nodes.borrow()[term.index()].size
    }

    pub(super) fn is_known(&self, term: Term) -> bool {
        self.size(term).is_some()
    }

    fn value_of(&self, node: &Node) -> Option<Value> {
        match node {
            Node::Known(value, _) => Some(value.clone()),
            Node::Sequence(items, _) => Some(Value::list(self.values(items)?)),
            Node::Mapping(entries, _) => {
                let values = entries
                    .iter()
                    .map(|(key, term)| Some((key.clone(), self.value(*term)?)));
                Some(Value::map(values.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    pub(crate) fn node(&self, term: Term) -> Rc<Node> {
        self.nodes.borrow()[term.index()].node.clone()
    }

    /// Every term, each after all that it refers to.
    pub(crate) fn all(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.nodes.borrow().len() as u32).map(Term)
    }

    /// `None` unless all of it is known.
    pub(crate) fn value(&self, term: Term) -> Option<Value> {
        let entry = &self.nodes.borrow()[term.index()];
        entry.size?;
        entry
            .value
            .get_or_init(|| self.value_of(&entry.node))
            .clone()
    }

    /// Whether anything in it comes from another root's state.
    pub(super) fn holds_upstream(&self, term: Term) -> bool {
        self.nodes.borrow()[term.index()].holds_upstream
    }

    pub(super) fn holds_sensitive(&self, term: Term) -> bool {
        self.nodes.borrow()[term.index()].holds_sensitive
    }

    pub(crate) fn values(&self, terms: &[Term]) -> Option<Vec<Value>> {
        if !terms.iter().all(|term| self.is_known(*term)) {
            return None;
        }
        terms.iter().map(|term| self.value(*term)).collect()
    }

    /// The string, or a number or boolean as one.
    pub(crate) fn text_of(&self, term: Term) -> Option<Name> {
        self.value(term)?.to_text()
    }

    /// `value` must be known.
    pub(crate) fn known(&self, value: Value, typing: Typing) -> Term {
        let is_primitive = matches!(value, Value::Bool(_) | Value::Number(_) | Value::Text(_));
        self.add(Node::Known(value, if is_primitive { None } else { typing }))
    }

    pub(crate) fn text(&self, text: &str) -> Term {
        self.known(Value::verbatim(text), None)
    }

    pub(crate) fn null(&self) -> Term {
        self.known(Value::Null, None)
    }

    pub(crate) fn sequence(&self, items: Vec<Term>) -> Term {
        self.add(Node::Sequence(items, None))
    }

    pub(crate) fn mapping(&self, entries: BTreeMap<Name, Term>) -> Term {
        self.add(Node::Mapping(entries, None))
    }

    /// A term that only holds `operands` together, and is no operation that could fail.
    pub(crate) fn tagged(&self, tag: &'static str, operands: Vec<Term>) -> Term {
        self.add(Node::Residual(Operation::Other(tag), operands))
    }

    pub(crate) fn unique(&self) -> Term {
        self.uniques.set(self.uniques.get() + 1);
        self.add(Node::Unique(self.uniques.get()))
    }

    pub(crate) fn is_failure(&self, term: Term) -> bool {
        matches!(*self.node(term), Node::Failure(_))
    }

    pub(crate) fn is_null(&self, term: Term) -> bool {
        matches!(*self.node(term), Node::Known(Value::Null, _))
    }
}
