//! Edits to which files there are.

use fastrand::Rng;

use super::pick;
use crate::differential::pipeline::{is_passed_by_pipeline, roots};
use crate::differential::tree::{Entry, World};

pub fn add(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = rng.choice(world.spare.0.keys())?.clone();
    let entry = world.spare.0.remove(&path)?;
    world
        .tree
        .0
        .insert(path.clone(), entry)
        .is_none()
        .then_some(path)
}

pub fn delete(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = pick(world, rng, |path, _| !is_passed_by_pipeline(path))?;
    world
        .spare
        .0
        .insert(path.clone(), world.tree.0.remove(&path)?);
    Some(path)
}

/// Gives a file another stem, another extension, or the place of a file that is absent.
pub fn rename(world: &mut World, rng: &mut Rng) -> Option<String> {
    let from = pick(world, rng, |path, _| {
        path.contains('/') && !is_passed_by_pipeline(path)
    })?;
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

pub fn retarget(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = pick(world, rng, |_, entry| matches!(entry, Entry::Link { .. }))?;
    let Entry::Link { targets } = world.tree.0.get_mut(&path)? else {
        return None;
    };
    targets.rotate_left(1);
    Some(format!("{path} to {}", targets[0]))
}

/// A mode can only matter in what is archived.
pub fn chmod(world: &mut World, rng: &mut Rng) -> Option<String> {
    let path = pick(world, rng, |path, _| path.starts_with("src/"))?;
    let Entry::File { executable, .. } = world.tree.0.get_mut(&path)? else {
        return None;
    };
    *executable = !*executable;
    Some(path)
}

pub fn move_root(world: &mut World, rng: &mut Rng) -> Option<String> {
    let root = rng.choice(roots(&world.tree))?.to_owned();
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
