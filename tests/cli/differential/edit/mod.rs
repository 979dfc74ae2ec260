//! Random edits. They know the generator's vocabulary, but not what reads what.

mod code;
mod files;
mod values;

use fastrand::Rng;
use regex::Regex;

use super::pipeline::CONFIGURATION;
use super::plan::Setup;
use super::tree::{Entry, World};

pub struct Edit {
    pub kind: &'static str,
    pub detail: String,
}

/// Changes the world and says how, or finds nothing to change.
type Attempt = fn(&mut World, &mut Rng) -> Option<String>;

/// Each kind of edit, with its weight.
const KINDS: [(&str, usize, Attempt); 22] = [
    ("modify", 14, values::modify),
    ("modify key", 10, values::modify_key),
    ("shorten", 2, values::shorten),
    ("flip", 6, values::flip),
    ("redirect", 5, values::redirect),
    ("add key", 2, values::add_key),
    ("drop key", 3, values::drop_key),
    ("rename name", 6, code::rename),
    ("swap name", 4, code::swap_reference),
    ("output", 7, code::change_output),
    ("add block", 3, code::add_block),
    ("drop block", 2, code::drop_block),
    ("move block", 2, code::move_block),
    ("comment", 2, code::comment),
    ("mistake", 4, code::add_mistake),
    ("add file", 4, files::add),
    ("delete file", 3, files::delete),
    ("rename file", 3, files::rename),
    ("retarget", 3, files::retarget),
    ("chmod", 1, files::chmod),
    ("move root", 1, files::move_root),
    ("two edits", 5, two_edits),
];

pub fn random(world: &World, setup: Setup, rng: &mut Rng) -> (Edit, World) {
    loop {
        let mut edited = world.clone();
        let Some(edit) = attempt_any(&mut edited, rng) else {
            continue;
        };
        // Terragrunt copies all that precedes a source's `//`, and fails on a dangling link that no module reaches.
        let can_be_copied = setup.terragrunt.is_none() || !edited.tree.has_dangling_link();
        if can_be_copied && edited.tree != world.tree {
            return (edit, edited);
        }
    }
}

fn attempt_any(world: &mut World, rng: &mut Rng) -> Option<Edit> {
    let weighted: Vec<_> = KINDS
        .iter()
        .flat_map(|kind| std::iter::repeat_n(kind, kind.1))
        .collect();
    let (kind, _, attempt) = *rng.choice(weighted)?;
    let detail = attempt(world, rng)?;
    Some(Edit { kind, detail })
}

fn two_edits(world: &mut World, rng: &mut Rng) -> Option<String> {
    let first = attempt_any(world, rng)?;
    let second = attempt_any(world, rng)?;
    Some(format!(
        "{} {}, and {} {}",
        first.kind, first.detail, second.kind, second.detail
    ))
}

/// Replaces one match of `pattern` in one of the files that `suits`.
fn replace_one(
    world: &mut World,
    rng: &mut Rng,
    suits: fn(&str) -> bool,
    pattern: &Regex,
    replacement: fn(&str, &mut Rng) -> Option<String>,
) -> Option<String> {
    let (path, text) = pick_text(world, rng, |path, text| {
        suits(path) && pattern.is_match(text)
    })?;
    let found = rng.choice(pattern.find_iter(text).collect::<Vec<_>>())?;
    let new = replacement(found.as_str(), rng)?;
    let old = found.as_str().lines().next()?;
    let detail = format!("{path}: `{old}` to `{new}`");
    let range = found.range();
    text.replace_range(range, &new);
    Some(detail)
}

/// The path and the text of a file that is no link.
fn pick_text<'w>(
    world: &'w mut World,
    rng: &mut Rng,
    suits: impl Fn(&str, &str) -> bool,
) -> Option<(String, &'w mut String)> {
    let path = pick(
        world,
        rng,
        |path, entry| matches!(entry, Entry::File { text, .. } if suits(path, text)),
    )?;
    match world.tree.0.get_mut(&path)? {
        Entry::File { text, .. } => Some((path, text)),
        Entry::Link { .. } => None,
    }
}

/// The real tools do not read tfaffected's own configuration, so it is never picked.
fn pick(world: &World, rng: &mut Rng, suits: impl Fn(&str, &Entry) -> bool) -> Option<String> {
    let suitable: Vec<_> = world
        .tree
        .0
        .iter()
        .filter(|(path, entry)| *path != CONFIGURATION && suits(path, entry))
        .collect();
    rng.choice(suitable).map(|(path, _)| path.clone())
}
