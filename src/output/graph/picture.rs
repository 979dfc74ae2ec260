//! What DOT and Mermaid both draw: the map, folded until a person can follow it.

use std::collections::{BTreeMap, BTreeSet};

use super::text::remote_name;
use crate::explain::{EdgeKind, Map, Node, Standing};
use crate::plain::visible;
use crate::repo::RepoPath;
use crate::select::Status;

/// The most names in one box.
const MOST_LINES: usize = 4;
/// The most characters in one name.
const MOST_CHARACTERS: usize = 56;
/// A file with this many arrows would hide all else, so its box counts its readers instead.
const HUB_ARROWS: usize = 8;
/// More arrows than this from roots to modules run together in bundles that no eye can follow.
const MOST_ROOT_CALLS: usize = 24;

/// For a box and a kind of arrow, the boxes that point at it.
type Users = BTreeMap<(usize, EdgeKind), BTreeSet<usize>>;

#[derive(Default)]
pub(crate) struct Picture {
    /// The title of each frame.
    pub(super) frames: Vec<String>,
    pub(super) boxes: Vec<Shape>,
    pub(super) arrows: Vec<Arrow>,
}

pub(super) struct Shape {
    pub(super) lines: Vec<String>,
    pub(super) role: Role,
    pub(super) mark: Option<Mark>,
    pub(super) frame: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Root,
    Module,
    Remote,
    Files,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Changed,
    Dependent,
    Removed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Arrow {
    pub(super) from: usize,
    /// It stands for an arrow from every box in this frame, of which `from` is one.
    pub(super) frame: Option<usize>,
    pub(super) to: usize,
    pub(super) kind: EdgeKind,
}

/// A name for each look that a box can have, with its fill and its border.
pub(super) fn colors(role: Role, mark: Option<Mark>) -> (&'static str, &'static str, &'static str) {
    match (mark, role) {
        (Some(Mark::Changed), _) => ("changed", "#ffc46b", "#a85b00"),
        (Some(Mark::Dependent), _) => ("dependent", "#fff3c4", "#a88600"),
        (Some(Mark::Removed), _) => ("removed", "#ffd2d2", "#b42323"),
        (None, Role::Root) => ("rootmodule", "#dbe9fb", "#2f5f9e"),
        (None, Role::Module) => ("module", "#e1f3e1", "#3d7d46"),
        (None, Role::Remote | Role::Files) => ("other", "#ffffff", "#8a8f98"),
    }
}

pub(super) fn arrow_color(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Calls => "#3d7d46",
        EdgeKind::Reads => "#8a8f98",
        EdgeKind::Dependencies => "#2f5f9e",
    }
}

pub(super) const FRAME_COLORS: (&str, &str) = ("#f6f7f9", "#c9cdd4");

impl Picture {
    pub(crate) fn new(map: &Map) -> Self {
        let mut picture = Self::default();
        let places = picture.add_directories(map);
        let mut users = Users::new();
        let mut leaves = BTreeMap::<(Role, String), (bool, BTreeSet<usize>)>::new();
        for (path, node, from) in map
            .nodes
            .iter()
            .filter_map(|(path, node)| Some((path, node, *places.get(path)?)))
        {
            let called = node
                .calls
                .iter()
                .flat_map(|call| &call.targets)
                .map(|dir| (dir, EdgeKind::Calls));
            let needed = node
                .dependencies
                .iter()
                .map(|dependence| (&dependence.on, EdgeKind::Dependencies));
            for (to, kind) in called
                .chain(needed)
                .filter_map(|(dir, kind)| Some((*places.get(dir)?, kind)))
            {
                users.entry((to, kind)).or_default().insert(from);
            }
            for (role, name, is_changed) in leaves_of(path, node) {
                let leaf = leaves.entry((role, name)).or_default();
                leaf.0 |= is_changed;
                leaf.1.insert(from);
            }
        }
        picture.name_modules_in_roots(&places, &mut users);
        let mut sizes = vec![0; picture.frames.len()];
        picture
            .boxes
            .iter()
            .filter_map(|shape| shape.frame)
            .for_each(|frame| sizes[frame] += 1);
        for ((to, kind), from) in users {
            picture
                .arrows
                .extend(picture.arrows_to(to, kind, &from, &sizes));
        }
        // Names that have the same users share a box.
        let mut shared = BTreeMap::<_, Vec<String>>::new();
        for ((role, name), (is_changed, from)) in leaves {
            shared
                .entry((from, role, is_changed))
                .or_default()
                .push(name);
        }
        for ((from, role, is_changed), names) in shared {
            let kind = if role == Role::Remote {
                EdgeKind::Calls
            } else {
                EdgeKind::Reads
            };
            let (mut arrows, mut lines) = (
                picture.arrows_to(picture.boxes.len(), kind, &from, &sizes),
                listed(&names),
            );
            if arrows.len() >= HUB_ARROWS && !is_changed {
                arrows.clear();
                lines.push(format!("(used by {})", from.len()));
            }
            picture.arrows.extend(arrows);
            picture.boxes.push(Shape {
                lines,
                role,
                mark: is_changed.then_some(Mark::Changed),
                frame: None,
            });
        }
        picture
    }

    /// Adds a box for each root and module, in a frame with its neighbors, and gives the place of each.
    fn add_directories<'m>(&mut self, map: &'m Map) -> BTreeMap<&'m RepoPath, usize> {
        let mut dirs = BTreeMap::<&RepoPath, (RepoPath, Role, Option<&Standing>, bool)>::new();
        for dependence in map.nodes.values().flat_map(|node| &node.dependencies) {
            dirs.insert(
                &dependence.on,
                (
                    dependence.on.dir(),
                    Role::Root,
                    Some(&dependence.standing),
                    false,
                ),
            );
        }
        for (path, node) in &map.nodes {
            let (role, standing) = node
                .root
                .as_ref()
                .map_or((Role::Module, None), |(_, standing)| {
                    (Role::Root, Some(standing))
                });
            let around = node.group_dir.clone().unwrap_or_else(|| path.dir());
            dirs.insert(path, (around, role, standing, !node.changes.is_empty()));
        }
        let mut members = BTreeMap::<(RepoPath, Role), usize>::new();
        dirs.values().for_each(|(around, role, ..)| {
            *members.entry((around.clone(), *role)).or_default() += 1
        });
        members.retain(|(around, _), count| *count > 1 && !around.is_top());
        for ((around, _), frame) in &mut members {
            *frame = self.frames.len();
            self.frames.push(shortened(&format!("{around}/")));
        }
        let mut places = BTreeMap::new();
        for (path, (around, role, standing, is_changed)) in dirs {
            let frame = members.get(&(around.clone(), role)).copied();
            let name = if frame.is_some() {
                path.relative_to(&around)
            } else {
                path.to_string()
            };
            let (mark, status) = match standing {
                Some(Standing::Present(Status::Unchanged)) => (None, None),
                Some(Standing::Present(Status::Dependent)) => {
                    (Some(Mark::Dependent), Some("dependent"))
                }
                Some(Standing::Present(status)) => (Some(Mark::Changed), Some(status.name())),
                Some(Standing::Removed(to)) => (
                    Some(Mark::Removed),
                    Some(if to.is_some() { "moved" } else { "removed" }),
                ),
                None => (
                    is_changed.then_some(Mark::Changed),
                    is_changed.then_some("changed"),
                ),
            };
            // In words too, for those who cannot tell the colors apart.
            let label = format!(
                "{}{}",
                shortened(&name),
                status
                    .map(|status| format!(" ({status})"))
                    .unwrap_or_default()
            );
            places.insert(path, self.boxes.len());
            self.boxes.push(Shape {
                lines: vec![label],
                role,
                mark,
                frame,
            });
        }
        places
    }

    /// In a crowded picture, a root names its modules in its box. The changed ones keep their arrows, if few.
    fn name_modules_in_roots(&mut self, places: &BTreeMap<&RepoPath, usize>, users: &mut Users) {
        let mut called = BTreeMap::<usize, Vec<(&RepoPath, usize)>>::new();
        for (path, module) in places {
            let callers = users.get(&(*module, EdgeKind::Calls)).into_iter().flatten();
            for root in callers.filter(|caller| self.boxes[**caller].role == Role::Root) {
                called.entry(*root).or_default().push((path, *module));
            }
        }
        if called.values().map(Vec::len).sum::<usize>() <= MOST_ROOT_CALLS {
            return;
        }
        let of_changed = called
            .iter()
            .filter(|(root, _)| self.boxes[**root].mark == Some(Mark::Changed));
        let are_changed_many =
            of_changed.map(|(_, modules)| modules.len()).sum::<usize>() > MOST_ROOT_CALLS;
        for (root, modules) in called {
            let shape = &mut self.boxes[root];
            if (are_changed_many || shape.mark != Some(Mark::Changed))
                && modules.len() <= MOST_LINES
            {
                for (path, module) in modules {
                    shape
                        .lines
                        .push(format!("→ {}", shortened(&path.to_string())));
                    users
                        .entry((module, EdgeKind::Calls))
                        .or_default()
                        .remove(&root);
                }
            }
        }
    }

    /// One arrow from each box, or from its frame when the whole frame has one.
    fn arrows_to(
        &self,
        to: usize,
        kind: EdgeKind,
        from: &BTreeSet<usize>,
        sizes: &[usize],
    ) -> Vec<Arrow> {
        let mut by_frame = BTreeMap::<Option<usize>, Vec<usize>>::new();
        from.iter().for_each(|from| {
            by_frame
                .entry(self.boxes[*from].frame)
                .or_default()
                .push(*from)
        });
        let own_frame = self.boxes.get(to).and_then(|shape| shape.frame);
        let arrows = by_frame.into_iter().flat_map(|(frame, mut from)| {
            let frame =
                frame.filter(|frame| sizes[*frame] == from.len() && Some(*frame) != own_frame);
            from.truncate(if frame.is_some() { 1 } else { from.len() });
            from.into_iter().map(move |from| Arrow {
                from,
                frame,
                to,
                kind,
            })
        });
        arrows.collect()
    }

    /// The boxes in `frame`, with their places.
    pub(super) fn boxes_in(&self, frame: Option<usize>) -> impl Iterator<Item = (usize, &Shape)> {
        self.boxes
            .iter()
            .enumerate()
            .filter(move |(_, shape)| shape.frame == frame)
    }
}

/// Its remote modules, and the files that it reads, each with whether it has changed.
///
/// Unless they have changed, its own files and the places that it searches in vain are left out.
fn leaves_of(path: &RepoPath, node: &Node) -> impl Iterator<Item = (Role, String, bool)> {
    let remote = node
        .calls
        .iter()
        .filter(|call| call.targets.is_empty())
        .map(|call| (Role::Remote, remote_name(call), false));
    let is_own = move |target: &str| {
        !path.is_top() && RepoPath::parse(target).is_some_and(|file| path.contains(&file))
    };
    let reads = node.reads.iter().filter(move |read| {
        !read.changes.is_empty() || !(read.is_probe || is_own(&read.link.target))
    });
    remote.chain(reads.map(|read| {
        (
            Role::Files,
            read.link.target.clone(),
            !read.changes.is_empty(),
        )
    }))
}

fn listed(names: &[String]) -> Vec<String> {
    let named = if names.len() > MOST_LINES {
        MOST_LINES - 1
    } else {
        names.len()
    };
    let more = (names.len() > named).then(|| format!("and {} more", names.len() - named));
    names
        .iter()
        .take(named)
        .map(|name| shortened(name))
        .chain(more)
        .collect()
}

/// Keeps the end, which tells paths apart.
fn shortened(name: &str) -> String {
    match name
        .chars()
        .count()
        .checked_sub(MOST_CHARACTERS)
        .filter(|excess| *excess > 0)
    {
        Some(excess) => format!(
            "…{}",
            visible(&name.chars().skip(excess + 1).collect::<String>())
        ),
        None => visible(name).into_owned(),
    }
}
