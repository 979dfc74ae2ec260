//! The names at which [`super::focus`] starts: those that can differ, or hold another root's outputs, by themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::describer::Describer;
use super::module::{Instance, RootModule, Walk};
use super::term::{Node, Operation, Term};
use crate::eval::Value;
use crate::eval::syntax::{Item, Name};
use crate::load::module::{Address, Module, ModuleFile};
use crate::load::pipeline::WORKSPACE_VARIABLE;
use crate::load::walk::StateReader;

/// Some keys of a map. `None` stands for any.
type Keys = Option<BTreeSet<Name>>;

/// Whether `path` and `terraform.workspace` mean the same on both sides, and both or neither have a wrapper.
pub(super) fn start_alike(old: &RootModule<'_>, new: &RootModule<'_>) -> bool {
    let workspace = |root: &RootModule<'_>| root.run.view.environment_variable(WORKSPACE_VARIABLE);
    old.run.dir == new.run.dir
        && old.module.dir == new.module.dir
        && old.run.started_in == new.run.started_in
        && old.inputs.is_some() == new.inputs.is_some()
        && workspace(old) == workspace(new)
}

/// What has been edited in one instance, or may read a changed file or a changed input.
pub(super) fn changed([(old_walk, old), (walk, new)]: [(&Walk<'_>, &Instance); 2]) -> Vec<Address> {
    let describer = walk.describer;
    let mut seeds = Vec::new();
    for file in &new.module.files {
        if describer.may_read_changed_data_in(&file.path) {
            seeds.extend(
                file.code
                    .mentions()
                    .iter()
                    .flat_map(|it| &it.file_readers)
                    .cloned(),
            );
        }
    }
    if describer.has_own_data_changed
        || (!describer.has_only_code_changed && inputs_of(old_walk) != inputs_of(walk))
    {
        seeds.extend(new.module.defined().filter(|it| is_program(it)).cloned());
    }
    seeds.extend(describer.handing_blocks(&new.module));
    seeds.extend(edited(&old.module, &new.module));
    seeds
}

/// The blocks that read another root's state, and the programs, which may read inputs that came from there.
pub(super) fn reading_upstream(module: &Module) -> impl Iterator<Item = Address> {
    let reads_state = |address: &Address| matches!(address, Address::Resource { kind, block_type, .. } if StateReader::of(kind, block_type).is_some());
    module
        .defined()
        .filter(move |address| reads_state(address) || is_program(address))
        .cloned()
}

fn is_program(address: &Address) -> bool {
    matches!(address, Address::Resource { kind: "data", block_type, .. } if &**block_type == "external")
}

pub(super) fn inputs_of(walk: &Walk<'_>) -> Option<Term> {
    walk.root.inputs.map(|inputs| inputs())
}

/// What the blocks define whose text one side has more often than the other.
fn edited(old: &Module, new: &Module) -> Vec<Address> {
    let is_in = |file: &ModuleFile, module: &Module| {
        let found = module
            .files
            .binary_search_by(|other| other.name.cmp(&file.name));
        found.is_ok_and(|at| Arc::ptr_eq(&module.files[at].code, &file.code))
    };
    let mut items: Vec<(Item<'_>, isize)> = Vec::new();
    let mut has_edited_file = false;
    for (side, other, weight) in [(old, new, -1), (new, old, 1)] {
        for file in side.files.iter().filter(|file| !is_in(file, other)) {
            has_edited_file = true;
            items.extend(file.document().items().map(|item| (item, weight)));
        }
    }

    // Here it also matters which file a block is in.
    let has_layers =
        |module: &Module| module.has_overrides() || module.files.iter().any(ModuleFile::is_tofu);
    if has_edited_file && (has_layers(old) || has_layers(new)) {
        let all = old.defined().chain(new.defined()).cloned();
        return all.chain([Address::Settings]).collect();
    }

    let mut balances = FxHashMap::<&str, isize>::default();
    for (item, weight) in &items {
        *balances.entry(item.text()).or_default() += weight;
    }
    items.retain(|(item, _)| !item.is_plain_text() || balances.get(item.text()) != Some(&0));
    let blocks = items.iter().filter_map(|(item, _)| item.parsed().block());
    blocks.flat_map(Address::defined_by).collect()
}

/// The root's variables for which a file, the pipeline or a wrapper says something else.
pub(super) fn variables_given_otherwise(old: &Walk<'_>, new: &Walk<'_>) -> Vec<Address> {
    let keys = if new.describer.has_only_code_changed {
        Some(BTreeSet::new())
    } else {
        match inputs_of(old).zip(inputs_of(new)) {
            Some((old, inputs)) => new.describer.differing_keys(old, inputs),
            None => Some(BTreeSet::new()),
        }
    };
    let (before, now) = (old.root.variables, new.root.variables);
    variables(new, |name| {
        is_among(name, &keys) || !before.sources(name).is_same_as(&now.sources(name))
    })
}

pub(super) fn variables_from_upstream(walk: &Walk<'_>) -> Vec<Address> {
    let Some(inputs) = inputs_of(walk) else {
        return Vec::new();
    };
    let keys = walk.describer.keys_from_upstream(inputs);
    variables(walk, |name| is_among(name, &keys))
}

fn is_among(name: &str, keys: &Keys) -> bool {
    keys.as_ref().is_none_or(|keys| keys.contains(name))
}

fn variables(walk: &Walk<'_>, is_wanted: impl Fn(&str) -> bool) -> Vec<Address> {
    let defined = walk.root.module.defined();
    let wanted =
        defined.filter(|address| matches!(address, Address::Variable(name) if is_wanted(name)));
    wanted.cloned().collect()
}

fn union(all: impl IntoIterator<Item = Keys>) -> Keys {
    let all: Option<Vec<_>> = all.into_iter().collect();
    Some(all?.into_iter().flatten().collect())
}

impl Describer<'_> {
    /// The maps in which [`Self::entry`] looks for a key of `map`, and a term for how it picks among them.
    fn layers(&self, map: Term) -> Option<(Term, Vec<Term>)> {
        let terms = self.terms;
        match &*terms.node(map) {
            Node::Choice { selector, options } => {
                let (mut labels, maps): (Vec<Term>, Vec<Term>) = options.iter().copied().unzip();
                labels.push(*selector);
                Some((terms.sequence(labels), maps))
            }
            Node::Residual(Operation::Call(function), maps) if &**function == "merge" => {
                Some((self.number(maps.len()), maps.clone()))
            }
            _ => None,
        }
    }

    /// The keys for which [`Self::entry`] may give other terms in `old` and in `new`.
    fn differing_keys(&self, old: Term, new: Term) -> Keys {
        if old == new {
            return Some(BTreeSet::new());
        }
        if let (Some((old_rule, old)), Some((new_rule, new))) = (self.layers(old), self.layers(new))
            && old_rule == new_rule
        {
            return union(
                old.into_iter()
                    .zip(new)
                    .map(|(old, new)| self.keys_by(|| self.differing_keys(old, new))),
            );
        }
        // Known maps are compared as they are, since most of their entries never need a term.
        match (&*self.terms.node(old), &*self.terms.node(new)) {
            (
                Node::Known(Value::Map(old), old_typing),
                Node::Known(Value::Map(new), new_typing),
            ) if old_typing == new_typing => Some(keys_that_differ(&old.entries, &new.entries)),
            _ => Some(keys_that_differ(&self.entries(old)?, &self.entries(new)?)),
        }
    }

    /// The keys for which [`Self::entry`] may give a term that holds another root's outputs.
    fn keys_from_upstream(&self, map: Term) -> Keys {
        let terms = self.terms;
        if !terms.holds_upstream(map) {
            return Some(BTreeSet::new());
        }
        if let Some((rule, maps)) = self.layers(map)
            && !terms.holds_upstream(rule)
        {
            return union(
                maps.into_iter()
                    .map(|map| self.keys_by(|| self.keys_from_upstream(map))),
            );
        }
        let mut entries = self.entries(map)?;
        entries.retain(|_, term| terms.holds_upstream(*term));
        Some(entries.into_keys().collect())
    }

    /// Does `find` as one step, so that layers which share their parts cannot take for ever.
    fn keys_by(&self, find: impl FnOnce() -> Keys) -> Keys {
        let mut keys = None;
        self.step(|| {
            keys = find();
            self.terms.null()
        });
        keys
    }
}

fn keys_that_differ<T: PartialEq>(
    old: &BTreeMap<Name, T>,
    new: &BTreeMap<Name, T>,
) -> BTreeSet<Name> {
    let edited = new
        .iter()
        .filter(|(key, value)| old.get(*key) != Some(value));
    let removed = old.iter().filter(|(key, _)| !new.contains_key(*key));
    edited.chain(removed).map(|(key, _)| key.clone()).collect()
}
