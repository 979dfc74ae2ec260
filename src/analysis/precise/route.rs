//! The way from a changed value to the block that uses it, by names and positions.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::analysis::changed_files::document_at;
use crate::eval::syntax::Name;
use crate::graph::ChangeSet;
use crate::load::Store;
use crate::load::residual::{Description, Named, Role};
use crate::repo::Site;
use crate::select::{Route, Waypoint};

/// Of the blocks that can differ, the one that tells a reader most.
pub(super) fn best_end<'d>(
    blocks: impl Iterator<Item = (&'d Name, &'d Named)>,
) -> Option<&'d Name> {
    let rank = |(name, named): &(&'d Name, &Named)| {
        (
            named.role != Role::Resource,
            named.role == Role::Check,
            *name,
        )
    };
    blocks.min_by_key(rank).map(|(name, _)| name)
}

/// Goes back from `end` through the names that differ. A name is looked up in the first of `sides` that has it.
pub(super) fn to(end: &Name, sides: &[&Description], differs: &dyn Fn(&str) -> bool) -> Route {
    let mut route = Vec::new();
    let mut seen = FxHashSet::default();
    let mut next = Some(end);
    while let Some(name) = next.filter(|name| seen.insert(*name)) {
        let named = sides.iter().find_map(|side| side.names.get(name));
        // A name with no position is only a step of our own, such as the merge of all `inputs`.
        if route.is_empty() || named.is_some_and(|named| named.site.is_some()) {
            route.push(waypoint(name, named));
        }
        next = named.and_then(|named| named.uses.iter().find(|used| differs(used)));
    }
    route.reverse();
    route
}

pub(super) fn waypoint(name: &str, named: Option<&Named>) -> Waypoint {
    let site = named.and_then(|named| named.site.clone());
    // A name that is one file's own starts with that file, which the position shows already.
    let in_file = site
        .as_ref()
        .and_then(|site| name.strip_prefix(site.file.as_str())?.strip_prefix(':'));
    Waypoint {
        name: without_keys(in_file.unwrap_or(name)),
        site,
    }
}

/// The key of a module's instance is a value.
fn without_keys(address: &str) -> String {
    static KEY: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"\["(?:[^"\\]|\\.)*"\]"#).ok());
    KEY.as_ref().map_or_else(String::new, |key| {
        key.replace_all(address, "[…]").into_owned()
    })
}

/// When `route` starts at a variable file that is read whole, starts it at the changed key that it goes on to use.
pub(super) fn start_at_key(route: &mut Route, changes: &ChangeSet, head: &Store) {
    if let Some(key) = changed_key(route, changes, head) {
        route[0] = key;
    }
}

fn changed_key(route: &Route, changes: &ChangeSet, head: &Store) -> Option<Waypoint> {
    let start = route.first()?;
    let file = &start.site.as_ref()?.file;
    let keys = changes[changes.at(file).filter(|_| start.name == file.as_str())?]
        .changed_keys
        .as_ref()?;
    let mut variables = route
        .iter()
        .filter_map(|waypoint| waypoint.name.strip_prefix("var."));
    let key = match &keys[..] {
        [only] => &**only,
        _ => variables.find(|variable| keys.iter().any(|key| &**key == *variable))?,
    };
    let line = document_at(head, file)?
        .items()
        .find(|item| item.kind() == key)?
        .line();
    Some(Waypoint {
        name: key.to_owned(),
        site: Some(Site {
            file: file.clone(),
            line,
        }),
    })
}
