//! Gathers a [`Description`] while a dialect evaluates a deployment.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::description::{Description, Named, Role};
use super::module::Walk;
use super::term::{Node, Operation, Term, Terms, UpstreamPart};
use crate::eval::Value;
use crate::eval::syntax::Name;
use crate::limits;
use crate::repo::{RepoPath, Site};

pub(crate) struct Describer<'t> {
    pub(crate) terms: &'t Terms,
    /// Whether a file has changed that a path from outside is taken to name: one that the root owns.
    pub(super) has_own_data_changed: bool,
    /// The places from which the deployment reads a changed file as data, or a template that does.
    pub(super) sites_of_changed_data: FxHashSet<Site>,
    /// The arguments that name a changed file for a provider to open, each with one such file.
    pub(super) handed_files: BTreeMap<Site, RepoPath>,
    /// Only modules' files have changed, so all that a wrapper says is the same on both sides.
    pub(crate) has_only_code_changed: bool,
    pub(super) description: RefCell<Description>,
    /// What a dialect knows of a path that a term stands for.
    pub(super) approximations: RefCell<FxHashMap<Term, Value>>,
    /// The names that are being worked out, outermost first.
    frames: RefCell<Vec<Frame>>,
    /// What to do at the first module that Terraform starts in. Any other is described whole.
    at_module: Option<&'t dyn Fn(Walk<'_>)>,
    has_entered_module: Cell<bool>,
    instances: Cell<usize>,
    steps: Cell<usize>,
    depth: Cell<usize>,
}

struct Frame {
    uses: Vec<Name>,
    risks: Vec<Risk>,
    name: Name,
}

/// An operation that fails, or that we could not carry out and so may fail.
#[derive(Clone, Copy)]
pub(crate) struct Risk {
    pub(super) term: Term,
    /// It depends on data that a change may spoil. Other operations fail only for a mistake in the code's text.
    pub(super) is_hazard: bool,
}

impl<'t> Describer<'t> {
    pub(crate) fn new(terms: &'t Terms) -> Self {
        Self {
            terms,
            has_own_data_changed: false,
            sites_of_changed_data: FxHashSet::default(),
            handed_files: BTreeMap::new(),
            has_only_code_changed: false,
            description: RefCell::default(),
            approximations: RefCell::default(),
            frames: RefCell::default(),
            at_module: None,
            has_entered_module: Cell::new(false),
            instances: Cell::new(0),
            steps: Cell::new(0),
            depth: Cell::new(0),
        }
    }

    /// Says that a file which is read from `site` has changed, so that a path there which we cannot follow proves nothing.
    pub(crate) fn note_changed_data(&mut self, site: Site) {
        self.sites_of_changed_data.insert(site);
    }

    /// Says that a file which the root owns has changed, which any such path may name.
    pub(crate) fn note_changed_own_data(&mut self) {
        self.has_own_data_changed = true;
    }

    pub(super) fn may_read_changed_data_in(&self, file: &RepoPath) -> bool {
        self.has_own_data_changed
            || self
                .sites_of_changed_data
                .iter()
                .any(|site| site.file == *file)
    }

    /// Has `describe` describe a deployment, and leaves the module that Terraform starts in to `at_module`.
    pub(super) fn run_with(
        self,
        at_module: &dyn Fn(Walk<'_>),
        describe: &dyn Fn(&Describer<'_>),
    ) -> Description {
        let describer = Describer {
            at_module: Some(at_module),
            ..self
        };
        describe(&describer);
        describer.finish()
    }

    pub(super) fn enter_module(&self, walk: Walk<'_>) {
        match self.at_module {
            Some(at_module) if !self.has_entered_module.replace(true) => at_module(walk),
            _ => walk.describe_whole(),
        }
    }

    /// Calls that each make several more grow exponentially.
    pub(super) fn count_instances(&self, more: usize) {
        self.instances.set(self.instances.get() + more);
        if self.instances.get() > limits::INSTANCES {
            self.give_up();
        }
    }

    pub(super) fn name_count(&self) -> usize {
        self.description.borrow().names.len()
    }

    pub(crate) fn finish(self) -> Description {
        self.description.into_inner()
    }

    pub(crate) fn give_up(&self) -> Term {
        self.description.borrow_mut().is_incomplete = true;
        self.terms.unique()
    }

    pub(crate) fn note_hidden_module(&self) {
        self.description.borrow_mut().has_hidden_module = true;
    }

    /// For a tool that passes values of its own to the module that it runs.
    pub(crate) fn note_unseen_values(&self) {
        self.description.borrow_mut().has_unseen_values = true;
    }

    /// Works out what `name` stands for. A name that is given twice stands for both terms, in any order.
    pub(crate) fn define(
        &self,
        name: &str,
        role: Role,
        site: Option<Site>,
        work: impl FnOnce() -> Term,
    ) -> Term {
        let name = Name::from(name);
        self.frames.borrow_mut().push(Frame {
            uses: Vec::new(),
            risks: Vec::new(),
            name: name.clone(),
        });
        let term = work();
        let Some(Frame {
            mut uses, risks, ..
        }) = self.frames.borrow_mut().pop()
        else {
            return self.give_up();
        };
        self.note_use(&name);

        let mut description = self.description.borrow_mut();
        for risk in risks.into_iter().filter(|risk| risk.is_hazard) {
            description.hazards.entry(risk.term).or_insert(name.clone());
        }
        let mut all = term;
        if let Some(earlier) = description.names.remove(&name) {
            all = self.several(earlier.term, term);
            uses.extend(earlier.uses);
        }
        description.names.insert(
            name,
            Named {
                term: all,
                role,
                site,
                uses,
            },
        );
        term
    }

    fn several(&self, earlier: Term, later: Term) -> Term {
        let mut all = match &*self.terms.node(earlier) {
            Node::Residual(Operation::Other("several"), all) => all.clone(),
            _ => vec![earlier],
        };
        all.push(later);
        all.sort_unstable();
        self.terms.tagged("several", all)
    }

    /// Gives `term` a name, unless that name has been given before.
    pub(crate) fn name_once(&self, name: &str, site: Site, term: Term) -> Term {
        if self.description.borrow().names.contains_key(name) {
            self.note_use(&name.into());
            return term;
        }
        self.define(name, Role::Value, Some(site), || term)
    }

    /// For a name whose role is known only once it has been worked out.
    pub(super) fn set_role(&self, name: &str, role: Role) {
        if let Some(named) = self.description.borrow_mut().names.get_mut(name) {
            named.role = role;
        }
    }

    /// The name that is being worked out.
    pub(super) fn current_name(&self) -> Name {
        let frames = self.frames.borrow();
        frames.last().map_or("".into(), |frame| frame.name.clone())
    }

    /// Says that the name which is being worked out refers to `name`.
    pub(crate) fn note_use(&self, name: &Name) {
        if let Some(frame) = self.frames.borrow_mut().last_mut()
            && frame.uses.last() != Some(name)
        {
            frame.uses.push(name.clone());
        }
    }

    /// Does `work` one level deeper, unless a limit has been passed.
    pub(crate) fn step(&self, work: impl FnOnce() -> Term) -> Term {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > limits::DESCRIPTION_STEPS
            || self.depth.get() > limits::EVALUATION_DEPTH
        {
            return self.give_up();
        }
        self.depth.set(self.depth.get() + 1);
        let term = work();
        self.depth.set(self.depth.get() - 1);
        match self.terms.size(term) {
            Some(size)
                if size.weight > limits::VALUE_WEIGHT || size.depth > limits::VALUE_DEPTH =>
            {
                self.give_up()
            }
            _ => term,
        }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.description.borrow().is_incomplete
    }

    /// Does `work`, and takes the risks that it runs away from the name that is being worked out.
    pub(crate) fn apart<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Risk>) {
        let count = |frames: &[Frame]| frames.last().map_or(0, |frame| frame.risks.len());
        let before = count(&self.frames.borrow());
        let result = work();
        let mut frames = self.frames.borrow_mut();
        let risks = frames.last_mut().map(|frame| frame.risks.split_off(before));
        (result, risks.unwrap_or_default())
    }

    /// Does `work` for code that has no instance. Terraform validates that once, so what fails whatever the instance
    /// still counts.
    pub(super) fn without_instance<T>(&self, work: impl FnOnce() -> T) -> T {
        let (result, risks) = self.apart(work);
        for risk in risks.into_iter().filter(|risk| risk.is_hazard) {
            let is_certain = match &*self.terms.node(risk.term) {
                Node::Failure(_) => true,
                Node::Residual(Operation::Other("convert"), operands) => operands
                    .first()
                    .is_some_and(|value| self.terms.is_known(*value)),
                _ => false,
            };
            if is_certain {
                self.hazard(risk.term);
            }
        }
        result
    }

    /// Does `work`, whose risks are run only when `selector` picks the option with this `label`.
    pub(super) fn only_when(
        &self,
        selector: Term,
        label: Term,
        work: impl FnOnce() -> Term,
    ) -> Term {
        let (result, risks) = self.apart(work);
        for risk in risks {
            let term = self
                .terms
                .tagged("only when", vec![selector, label, risk.term]);
            self.add_risk(term, risk.is_hazard);
        }
        result
    }

    fn add_risk(&self, term: Term, is_hazard: bool) -> Term {
        match self.frames.borrow_mut().last_mut() {
            Some(frame) => frame.risks.push(Risk { term, is_hazard }),
            None => self.description.borrow_mut().is_incomplete = true,
        }
        term
    }

    /// Notes that the plan fails or not by what `term` is.
    pub(crate) fn hazard(&self, term: Term) -> Term {
        self.add_risk(term, true)
    }

    /// An operation that is left to Terraform. It fails if an operand does.
    pub(crate) fn residual(&self, operation: Operation, operands: Vec<Term>) -> Term {
        let fails = operands
            .iter()
            .any(|operand| self.terms.is_failure(*operand));
        let term = self.terms.add(Node::Residual(operation, operands));
        if fails {
            return self.terms.add(Node::Failure(vec![term]));
        }
        self.add_risk(term, false)
    }

    pub(crate) fn failure(&self, cause: &'static str, operands: Vec<Term>) -> Term {
        let failure = Node::Failure(vec![self.terms.tagged(cause, operands)]);
        self.hazard(self.terms.add(failure))
    }

    /// A mistake that Terraform finds without evaluating, and so also in `try` and in code that is switched off.
    pub(crate) fn mistake(&self, cause: &'static str, subject: &str) -> Term {
        let term = self.terms.tagged(cause, vec![self.terms.text(subject)]);
        let name = self.frames.borrow().last().map(|frame| frame.name.clone());
        self.description
            .borrow_mut()
            .hazards
            .entry(term)
            .or_insert(name.unwrap_or(subject.into()));
        term
    }

    /// A block that reads another root's state. `site` is that of the deployment's reference to that root.
    pub(crate) fn upstream(&self, block: Term, site: Site) -> Term {
        self.description
            .borrow_mut()
            .upstream_sites
            .entry(block)
            .or_default()
            .insert(site);
        self.terms.add(Node::Upstream {
            block,
            part: UpstreamPart::Block,
        })
    }
}
