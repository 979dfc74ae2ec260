//! All that one deployment hands to Terraform at one commit.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::term::Term;
use crate::eval::syntax::Name;
use crate::repo::{RepoPath, Site};

#[derive(Default)]
pub(crate) struct Description {
    /// By an address such as `module.network.var.cidr`.
    pub(crate) names: BTreeMap<Name, Named>,
    /// The operations that make the plan fail or may, whether or not anything uses their result. Each has the name in
    /// whose value it stands.
    pub(crate) hazards: BTreeMap<Term, Name>,
    /// For each block that reads another root's state, where it says which root.
    pub(crate) upstream_sites: FxHashMap<Term, BTreeSet<Site>>,
    /// The outputs that such blocks are asked for by name. The plan fails without one, even if nothing uses it.
    pub(crate) mentioned_outputs: BTreeSet<(Term, Name)>,
    /// Where it asks which files there are.
    pub(crate) searches: FxHashSet<Site>,
    /// Where it takes a file's content, and which file's.
    pub(crate) reads: FxHashSet<(Site, RepoPath)>,
    /// The arguments whose blocks differ because they hand a changed file to their provider.
    pub(crate) handing_sites: FxHashSet<Site>,
    /// Terraform starts in a module that we cannot see, so neither its outputs nor its variables are among the names.
    pub(crate) has_hidden_module: bool,
    /// A tool gives its variables values, which may come from any root that it depends on.
    pub(crate) has_unseen_values: bool,
    /// Something could not be described, so equal names prove nothing.
    pub(crate) is_incomplete: bool,
}

impl Description {
    pub(crate) fn differs_in(&self, other: &Self, name: &str) -> bool {
        let [own, other] =
            [self, other].map(|side| side.names.get(name).map(|named| (named.term, &named.role)));
        own != other
    }

    /// The names of either side that differ and that bear on a plan by themselves.
    pub(crate) fn changed_blocks<'d>(&'d self, old: &'d Self) -> Vec<(&'d Name, &'d Named)> {
        let all = self.names.iter().chain(&old.names);
        all.filter(|(name, named)| named.role != Role::Value && self.differs_in(old, name))
            .collect()
    }

    /// A name in which something may fail on one side only.
    pub(crate) fn changed_hazard<'d>(&'d self, old: &'d Self) -> Option<&'d Name> {
        let only_in = |one: &'d Self, other| one.hazards_beyond(other).map(|(_, name)| name).min();
        only_in(self, old).or_else(|| only_in(old, self))
    }

    pub(crate) fn hazards_beyond<'d>(
        &'d self,
        other: &'d Self,
    ) -> impl Iterator<Item = (&'d Term, &'d Name)> {
        let hazards = self.hazards.iter();
        hazards.filter(|(term, _)| !other.hazards.contains_key(term))
    }
}

pub(crate) struct Named {
    pub(crate) term: Term,
    pub(crate) role: Role,
    pub(crate) site: Option<Site>,
    /// The names that its expressions refer to.
    pub(crate) uses: Vec<Name>,
}

/// What it means when a name's term differs between two commits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// Nothing, unless another name takes it up: a local, a variable, a file's text.
    Value,
    /// The plan may start or stop failing.
    Check,
    /// A resource, a data source or a remote module can change.
    Resource,
    /// Any resource can change, as with a provider's settings.
    Setting,
    /// Any resource and any output can change, as when a hook runs before Terraform.
    Anything,
    /// This output of the root can change.
    Output(Name),
}
