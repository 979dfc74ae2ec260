//! Describes only the names that a change can reach.
//!
//! A name's term follows from its text, the terms that it refers to and the files that it reads. So the work starts at
//! the edited blocks, the variables that are given something else and the readers of changed files. It goes on to the
//! users of each name whose term turns out to differ. Every other name is the same on both sides, whatever its term.
//!
//! The same walk, on one side, finds all that a deployment does with the outputs of others.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::description::Role;
use super::module::{Instance, Walk};
use super::resources::Calls;
use super::seeds;
use super::term::Term;
use crate::eval::syntax::Name;
use crate::load::module::Address;

/// Whether the fate of any other deployment hangs on the one that is described.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dependents {
    /// They need to know which outputs can change.
    Some,
    /// The first block that differs settles the matter.
    None,
}

struct Focus<'a> {
    /// The base and the head, or the head alone.
    sides: &'a [Walk<'a>],
    dependents: Dependents,
    /// The first is the root.
    groups: Vec<Group>,
    pending: Vec<(GroupId, Task)>,
    is_settled: bool,
}

#[derive(Clone, Copy)]
struct GroupId(usize);

/// One module instance, as each side has it.
struct Group {
    instances: Vec<Rc<Instance>>,
    caller: Option<(GroupId, Name)>,
    /// By the label of their call. `None` unless every side calls a local module.
    callees: FxHashMap<Name, Option<Vec<GroupId>>>,
    done: FxHashSet<Address>,
}

enum Task {
    Describe(Address),
    /// Looks for edits and readers in the module that this call loads.
    Enter(Name),
}

const ROOT: GroupId = GroupId(0);

/// Describes on both sides every name whose term can differ between them.
pub(super) fn compare(sides: &[Walk<'_>; 2], dependents: Dependents) {
    let [old, new] = sides;
    let roots = sides.each_ref().map(Walk::root_instance);
    let describe_whole = || {
        for (walk, root) in sides.iter().zip(&roots) {
            walk.describe_instance(root);
        }
    };
    if !new.root.run.view.takes_shortcuts() || !seeds::start_alike(old.root, new.root) {
        return describe_whole();
    }

    let mut focus = Focus::new(sides, dependents);
    focus.is_settled = dependents == Dependents::None && !changed_roles(old, new).is_empty();
    focus.add_group(roots.to_vec(), None);
    focus.add(ROOT, seeds::variables_given_otherwise(old, new));
    focus.run();
    if focus.is_settled {
        return focus.even_out();
    }
    // One side may have asked for these, and what may fail in them must stand on both.
    for walk in sides {
        seeds::inputs_of(walk);
    }
    focus.even_out();

    let roles = changed_roles(old, new);
    if roles.is_empty() && has_changed_hazard(old, new) {
        // The same operation may stand on both sides, in a name that has not been described.
        describe_whole();
    } else if !roles.is_empty() {
        focus.describe_what_dependents_see();
        focus.even_out();
    }
}

/// Describes every name whose term holds another root's outputs.
pub(super) fn follow_upstream(walk: Walk<'_>, dependents: Dependents) {
    let root = walk.root_instance();
    if !walk.root.run.view.takes_shortcuts() {
        return walk.describe_instance(&root);
    }
    let sides = [walk];
    let mut focus = Focus::new(&sides, dependents);
    focus.add_group(vec![root.clone()], None);
    focus.add(ROOT, seeds::variables_from_upstream(&sides[0]));
    focus.run();
    focus.describe_what_dependents_see();
}

fn changed_roles(old: &Walk<'_>, new: &Walk<'_>) -> Vec<Role> {
    let [old, new] = [old, new].map(|walk| walk.describer.description.borrow());
    let blocks = new.changed_blocks(&old).into_iter();
    blocks.map(|(_, named)| named.role.clone()).collect()
}

fn has_changed_hazard(old: &Walk<'_>, new: &Walk<'_>) -> bool {
    let [old, new] = [old, new].map(|walk| walk.describer.description.borrow());
    new.changed_hazard(&old).is_some()
}

impl<'a> Focus<'a> {
    fn new(sides: &'a [Walk<'a>], dependents: Dependents) -> Self {
        Self {
            sides,
            dependents,
            groups: Vec::new(),
            pending: Vec::new(),
            is_settled: false,
        }
    }

    fn add(&mut self, id: GroupId, addresses: impl IntoIterator<Item = Address>) {
        let tasks = addresses
            .into_iter()
            .map(|address| (id, Task::Describe(address)));
        self.pending.extend(tasks);
    }

    fn add_group(
        &mut self,
        instances: Vec<Rc<Instance>>,
        caller: Option<(GroupId, Name)>,
    ) -> GroupId {
        let id = GroupId(self.groups.len());
        for (walk, instance) in self.sides.iter().zip(&instances) {
            if !instance.module.parses() {
                walk.describer.give_up();
            }
        }
        // A call that only one side has is among the edits.
        for address in instances
            .iter()
            .take(1)
            .flat_map(|first| first.module.defined())
        {
            if let Address::Call(label) = address {
                self.pending.push((id, Task::Enter(label.clone())));
            }
        }
        let seeds = match (self.sides, &instances[..]) {
            ([old_walk, new_walk], [old, new]) => {
                seeds::changed([(old_walk, old), (new_walk, new)])
            }
            _ => instances
                .iter()
                .flat_map(|only| seeds::reading_upstream(&only.module))
                .collect(),
        };
        self.add(id, seeds);
        self.groups.push(Group {
            instances,
            caller,
            callees: FxHashMap::default(),
            done: FxHashSet::default(),
        });
        id
    }

    fn run(&mut self) {
        while let Some((id, task)) = self.pending.pop() {
            if self.is_settled || self.sides.iter().any(|walk| walk.describer.has_given_up()) {
                return;
            }
            match task {
                Task::Enter(label) => drop(self.callees(id, &label)),
                Task::Describe(address) => {
                    if self.groups[id.0].done.insert(address.clone()) {
                        self.describe(id, &address);
                    }
                }
            }
        }
    }

    fn each_side(&self, id: GroupId) -> impl Iterator<Item = (&Walk<'a>, &Rc<Instance>)> {
        self.sides.iter().zip(&self.groups[id.0].instances)
    }

    fn describe(&mut self, id: GroupId, address: &Address) {
        if let Address::Call(label) = address
            && let Some(callees) = self.callees(id, label)
        {
            self.pass_arguments(id, label, &callees);
            return self.add_users(id, address);
        }

        let sides = self.each_side(id);
        let terms: Vec<Option<Term>> = sides
            .map(|(walk, instance)| walk.describe(instance, address))
            .collect();
        let is_reached = match terms[..] {
            [old, new] => old != new,
            _ => terms
                .iter()
                .flatten()
                .any(|term| self.sides[0].describer.terms.holds_upstream(*term)),
        };
        if !is_reached {
            return;
        }
        if self.dependents == Dependents::None && self.sides.len() > 1 {
            let is_resource =
                |(walk, instance): (&Walk<'_>, &Rc<Instance>)| walk.is_resource(instance, address);
            let differs = self.each_side(id).any(is_resource);
            self.is_settled = differs;
        }
        match (address, self.groups[id.0].caller.clone()) {
            (Address::Output(_), Some((caller, label))) => {
                self.add_users(caller, &Address::Call(label))
            }
            _ => self.add_users(id, address),
        }
    }

    fn add_users(&mut self, id: GroupId, used: &Address) {
        for instance in &self.groups[id.0].instances {
            let users = instance.module.users_of(used).cloned();
            self.pending
                .extend(users.map(|user| (id, Task::Describe(user))));
        }
    }

    /// For a call in which something may differ.
    fn pass_arguments(&mut self, id: GroupId, label: &str, callees: &[GroupId]) {
        // Every data source beneath the call waits for what it depends on.
        let has_prerequisites = self.each_side(id).any(|(_, instance)| {
            let calls = instance.module.definitions("module", label);
            calls
                .iter()
                .any(|call| call.attribute("depends_on").is_some())
        });
        for callee in callees {
            let mut variables = Vec::new();
            for (walk, instance) in self.each_side(*callee) {
                if has_prerequisites {
                    walk.describe_instance(instance);
                }
                let defined = instance.module.defined();
                variables.extend(
                    defined
                        .filter(|it| matches!(it, Address::Variable(_)))
                        .cloned(),
                );
            }
            self.add(*callee, variables);
        }
    }

    /// Pairs the instances of a call. One that a side lacks, or has with other code, is described whole.
    fn callees(&mut self, id: GroupId, label: &Name) -> Option<Vec<GroupId>> {
        if let Some(known) = self.groups[id.0].callees.get(label) {
            return known.clone();
        }
        let sides = self.each_side(id);
        let calls: Vec<Option<Rc<Calls>>> = sides
            .map(|(walk, instance)| walk.calls(instance, label))
            .collect();
        let Pairing { alike, unpaired } = pair(&calls);
        if !unpaired.is_empty() {
            self.add_users(id, &Address::Call(label.clone()));
        }
        for (side, instance) in unpaired {
            self.sides[side].describe_instance(&instance);
        }

        let is_local =
            |calls: &Option<Rc<Calls>>| matches!(calls.as_deref(), Some(Calls::Local(..)));
        let callees = calls.iter().all(is_local).then(|| {
            let groups = alike.into_iter();
            groups
                .map(|instances| self.add_group(instances, Some((id, label.clone()))))
                .collect()
        });
        if callees.is_none() && calls.iter().any(is_local) {
            self.add(id, [Address::Call(label.clone())]);
        }
        self.groups[id.0]
            .callees
            .insert(label.clone(), callees.clone());
        callees
    }

    /// A changed provider or resource reaches outputs that do not refer to it, and it matters whether there are any.
    fn describe_what_dependents_see(&self) {
        if self.dependents == Dependents::None {
            return;
        }
        for (walk, root) in self.each_side(ROOT) {
            for output in root
                .module
                .defined()
                .filter(|it| matches!(it, Address::Output(_)))
            {
                walk.describe(root, output);
            }
        }
        for id in (0..self.groups.len()).map(GroupId) {
            // A change can go on only through the settings that refer to something.
            if !self
                .each_side(id)
                .any(|(_, instance)| instance.module.has_settings_that_refer())
            {
                continue;
            }
            for (walk, instance) in self.each_side(id) {
                walk.describe(instance, &Address::Settings);
            }
        }
    }

    /// An edit may refer to a name on one side only. That must not look as if the other side lacked it.
    fn even_out(&self) {
        let count = || {
            self.sides
                .iter()
                .map(|walk| walk.describer.name_count())
                .sum::<usize>()
        };
        loop {
            let before = count();
            self.even_out_in(&self.groups[ROOT.0].instances);
            if count() == before {
                return;
            }
        }
    }

    fn even_out_in(&self, instances: &[Rc<Instance>]) {
        let mut addresses: Vec<Address> = instances.iter().flat_map(|it| it.described()).collect();
        addresses.sort_unstable();
        addresses.dedup();
        let sides = || self.sides.iter().zip(instances);
        for address in &addresses {
            for (walk, instance) in sides() {
                walk.describe(instance, address);
            }
        }

        let mut labels: Vec<Name> = instances.iter().flat_map(|it| it.called()).collect();
        labels.sort_unstable();
        labels.dedup();
        for label in labels {
            let calls =
                Vec::from_iter(sides().map(|(walk, instance)| walk.calls(instance, &label)));
            for inner in pair(&calls).alike {
                self.even_out_in(&inner);
            }
        }
    }
}

/// The instances of one call.
struct Pairing {
    /// Those that every side has alike, each as every side has it.
    alike: Vec<Vec<Rc<Instance>>>,
    /// Each with the index of its side.
    unpaired: Vec<(usize, Rc<Instance>)>,
}

fn pair(calls: &[Option<Rc<Calls>>]) -> Pairing {
    let mut all = Vec::new();
    for (side, calls) in calls.iter().enumerate() {
        if let Some(Calls::Local(_, instances)) = calls.as_deref() {
            all.extend(instances.iter().map(|instance| (side, instance.clone())));
        }
    }
    all.sort_by(|(_, one), (_, other)| one.address.cmp(&other.address));

    let (mut alike, mut unpaired) = (Vec::new(), Vec::new());
    for namesakes in all.chunk_by(|(_, one), (_, other)| one.is_like(other)) {
        if namesakes.len() == calls.len() {
            alike.push(
                namesakes
                    .iter()
                    .map(|(_, instance)| instance.clone())
                    .collect(),
            );
        } else {
            unpaired.extend_from_slice(namesakes);
        }
    }
    Pairing { alike, unpaired }
}
