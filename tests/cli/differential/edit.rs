//! Random edits. They know the generator's vocabulary, but not what reads what.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

use super::generate::{ENVIRONMENTS, MODULES, TEXTS, token};
use super::plan::Setup;
use super::tree::{Entry, World};

pub struct Edit {
    pub kind: &'static str,
    pub detail: String,
}

impl Edit {
    pub const UNDO: &str = "undo";

    pub fn undone(&self) -> Self {
        Self {
            kind: Self::UNDO,
            detail: format!("{} {}", self.kind, self.detail),
        }
    }
}

/// Changes the world and says how, or finds nothing to change.
type Attempt = fn(&mut World, &mut Rng) -> Option<String>;

/// Each kind of edit, with its weight.
const KINDS: [(&str, usize, Attempt); 8] = [
    ("modify", 14, modify),
    ("redirect", 6, redirect),
    ("add", 6, add),
    ("delete", 4, delete),
    ("rename", 4, rename),
    ("retarget", 3, retarget),
    ("chmod", 1, chmod),
    ("move root", 1, move_root),
];

pub fn random(world: &World, setup: Setup, rng: &mut Rng) -> (Edit, World) {
    let weighted: Vec<_> = KINDS
        .iter()
        .flat_map(|kind| std::iter::repeat_n(kind, kind.1))
        .collect();
    loop {
        let (kind, _, attempt) = **rng.choice(&weighted).unwrap();
        let mut edited = world.clone();
        let Some(detail) = attempt(&mut edited, rng) else {
            continue;
        };
        // Terragrunt copies all that precedes a source's `//`, and fails on a dangling link that no module reaches.
        if setup.terragrunt.is_none() || !edited.tree.has_dangling_link() {
            return (Edit { kind, detail }, edited);
        }
    }
}

/// Changes a value that shows in the plan of whoever loads or reads the file.
fn modify(world: &mut World, rng: &mut Rng) -> Option<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"v\d{6}").unwrap());
    replace_one(world, rng, &TOKEN, |_, rng| Some(token(rng)))
}

/// Changes a word from which a path or a source is made.
fn redirect(world: &mut World, rng: &mut Rng) -> Option<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let environments = ENVIRONMENTS.map(|name| format!("\"{name}\"")).join("|");
        Regex::new(&format!(r"{environments}|{}|mod-\d", TEXTS.join("|"))).unwrap()
    });
    replace_one(world, rng, &WORD, |old, rng| {
        match old.strip_prefix("mod-") {
            // Calls only ever go to a higher number, so that there is no cycle.
            Some(number) => rng
                .choice(number.parse::<usize>().ok()? + 1..MODULES)
                .map(|later| format!("mod-{later}")),
            None if TEXTS.contains(&old) => rng.choice(TEXTS).map(str::to_owned),
            None => rng.choice(ENVIRONMENTS).map(|name| format!("\"{name}\"")),
        }
    })
}

fn replace_one(
    world: &mut World,
    rng: &mut Rng,
    pattern: &Regex,
    replacement: fn(&str, &mut Rng) -> Option<String>,
) -> Option<String> {
    let path = pick(
        world,
        rng,
        |_, entry| matches!(entry, Entry::File { text, .. } if pattern.is_match(text)),
    )?;
    let Entry::File { text, .. } = world.tree.0.get_mut(&path)? else {
        return None;
    };
    let found = rng.choice(pattern.find_iter(text).collect::<Vec<_>>())?;
    let new = replacement(found.as_str(), rng).filter(|new| new != found.as_str())?;
    let detail = format!("{path}: {} to {new}", found.as_str());
    let range = found.range();
    text.replace_range(range, &new);
    Some(detail)
}

fn add(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = rng.choice(world.spare.0.keys())?.clone();
    let entry = world.spare.0.remove(&path)?;
    world
        .tree
        .0
        .insert(path.clone(), entry)
        .is_none()
        .then_some(path)
}

fn delete(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = pick(world, rng, |_, _| true)?;
    world
        .spare
        .0
        .insert(path.clone(), world.tree.0.remove(&path)?);
    Some(path)
}

/// Gives a file another stem, another extension, or the place of a file that is absent.
fn rename(world: &mut World, rng: &mut Rng) -> Option<String> {
    let from = pick(world, rng, |path, _| path.contains('/'))?;
    let (dir, name) = from.rsplit_once('/')?;
    let (_, extension) = name.split_once('.').unwrap_or((name, ""));
    let to = match rng.u8(..3) {
        0 => format!("{dir}/z-{name}"),
        1 => format!("{from}.off"),
        _ if matches!(world.tree.0[&from], Entry::Link { .. })
            || !["txt", "yaml"].contains(&extension) =>
        {
            return None;
        }
        _ => rng
            .choice(
                world
                    .spare
                    .0
                    .keys()
                    .filter(|path| path.ends_with(extension))
                    .collect::<Vec<_>>(),
            )?
            .clone(),
    };
    let entry = world.tree.0.remove(&from)?;
    world
        .tree
        .0
        .insert(to.clone(), entry)
        .is_none()
        .then(|| format!("{from} to {to}"))
}

fn retarget(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = pick(world, rng, |_, entry| matches!(entry, Entry::Link { .. }))?;
    let Entry::Link { targets } = world.tree.0.get_mut(&path)? else {
        return None;
    };
    targets.rotate_left(1);
    Some(format!("{path} to {}", targets[0]))
}

/// A mode can only matter in what is archived.
fn chmod(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = pick(world, rng, |path, _| path.starts_with("src/"))?;
    let Entry::File { executable, .. } = world.tree.0.get_mut(&path)? else {
        return None;
    };
    *executable = !*executable;
    Some(path)
}

fn move_root(world: &mut World, rng: &mut Rng) -> Option<String> {
    let roots: Vec<&str> = world
        .tree
        .holders("backend.tf")
        .chain(world.tree.holders("terragrunt.hcl"))
        .collect();
    let root = rng.choice(roots)?.to_owned();
    for tree in [&mut world.tree, &mut world.spare] {
        let moved = |path: String| {
            path.strip_prefix(&format!("{root}/"))
                .map_or(path.clone(), |rest| format!("{root}-new/{rest}"))
        };
        tree.0 = std::mem::take(&mut tree.0)
            .into_iter()
            .map(|(path, entry)| (moved(path), entry))
            .collect();
    }
    Some(root)
}

fn pick(world: &World, rng: &mut Rng, suits: impl Fn(&str, &Entry) -> bool) -> Option<String> {
    let suitable: Vec<_> = world
        .tree
        .0
        .iter()
        .filter(|(path, entry)| suits(path, entry))
        .collect();
    rng.choice(suitable).map(|(path, _)| path.clone())
}
