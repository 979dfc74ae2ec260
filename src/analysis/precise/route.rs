//! The way from a changed value to the block that uses it, by names and positions.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::analysis::changed_files::document_at;
use crate::eval::syntax::Name;
use crate::eval::{Value, call_function};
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

/// When `route` starts at a file of values that is read whole, starts it at the changed key, if that can be told.
pub(super) fn start_at_key(route: &mut [Waypoint], changes: &ChangeSet, [base, head]: [&Store; 2]) {
    let key = changed_variable(route, changes, head)
        .or_else(|| changed_entry(route.first()?, base, head));
    if let Some(key) = key {
        route[0] = key;
    }
}

/// The one entry that differs in the YAML or JSON file that `start` stands for, by a name such as `staging.size`.
fn changed_entry(start: &Waypoint, base: &Store, head: &Store) -> Option<Waypoint> {
    let file = &start.site.as_ref()?.file;
    let decoder = match file.name().rsplit_once('.')? {
        _ if start.name != file.as_str() => return None,
        (_, "yaml" | "yml") => "yamldecode",
        (_, "json") => "jsondecode",
        _ => return None,
    };
    let texts = [base.text_at(file)?.ok()?, head.text_at(file)?.ok()?];
    let [mut old, mut new] = texts
        .each_ref()
        .map(|text| call_function(decoder, std::slice::from_ref(text)));
    let mut keys: Vec<Name> = Vec::new();
    while let (Value::Map(before), Value::Map(now)) = (&old, &new) {
        let all = before.entries.keys().chain(now.entries.keys());
        let differing: BTreeSet<&Name> = all
            .filter(|key| before.entries.get(*key) != now.entries.get(*key))
            .collect();
        let [key] = Vec::from_iter(differing)[..] else {
            break;
        };
        let key = key.clone();
        (old, new) = (old.get(&key), new.get(&key));
        keys.push(key);
    }
    if keys.is_empty() {
        return None;
    }

    // A decoded value has no position, so this is the first line that has been edited.
    let lines = texts[0]
        .as_exact()?
        .lines()
        .zip(texts[1].as_exact()?.lines());
    let same_lines = lines.take_while(|(old, new)| old == new).count();
    Some(Waypoint {
        name: keys.join("."),
        site: Some(Site {
            file: file.clone(),
            line: u32::try_from(same_lines + 1).ok()?,
        }),
    })
}

/// The key of a variable file that `route` goes on to use.
fn changed_variable(route: &[Waypoint], changes: &ChangeSet, head: &Store) -> Option<Waypoint> {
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
