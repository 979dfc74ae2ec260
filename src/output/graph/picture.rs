//! What DOT and Mermaid both draw: the map, folded until a person can follow it.

use std::collections::{BTreeMap, BTreeSet};

use super::text::remote_name;
use crate::explain::{EnvironmentStanding, Guess, Map, Standing};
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
type Users = BTreeMap<(usize, ArrowKind), BTreeSet<usize>>;

/// The box of each root and module.
type BoxOf<'a> = BTreeMap<&'a RepoPath, usize>;

/// Boxes and frames are known by their indexes here.
#[derive(Default)]
pub(crate) struct Picture {
    pub(super) frames: Vec<Frame>,
    pub(super) boxes: Vec<Shape>,
    pub(super) arrows: Vec<Arrow>,
}

/// Drawn around the roots, or the modules, that share a directory.
pub(super) struct Frame {
    pub(super) title: String,
    box_count: usize,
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
    pub(super) kind: ArrowKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ArrowKind {
    Calls,
    Reads,
    Dependencies,
    /// No state address fits, and only the key suggests the root.
    GuessedDependencies,
}

/// A root or a module, before it has a box.
struct Directory<'a> {
    /// The directory whose frame it may be drawn in.
    parent: RepoPath,
    role: Role,
    /// `None` for a module.
    standing: Option<&'a Standing>,
    has_changes: bool,
    environments: &'a [EnvironmentStanding],
}

/// A remote module or a file. Arrows lead to it, and none from it.
#[derive(Default)]
struct Leaf {
    is_changed: bool,
    users: BTreeSet<usize>,
}

impl Picture {
    pub(crate) fn new(map: &Map) -> Self {
        let mut picture = Self::default();
        let box_of = picture.add_directories(map);
        let mut users = users_of_directories(map, &box_of);
        picture.name_modules_in_roots(&box_of, &mut users);
        for ((to, kind), from) in users {
            let arrows = picture.arrows_to(to, kind, &from);
            picture.arrows.extend(arrows);
        }
        picture.add_leaves(leaves(map, &box_of));
        picture
    }

    /// The boxes in `frame`, with their indexes.
    pub(super) fn boxes_in(&self, frame: Option<usize>) -> impl Iterator<Item = (usize, &Shape)> {
        self.boxes
            .iter()
            .enumerate()
            .filter(move |(_, shape)| shape.frame == frame)
    }

    /// Adds a box for each root and module, in a frame with its neighbors if it has any.
    fn add_directories<'a>(&mut self, map: &'a Map) -> BoxOf<'a> {
        let directories = directories(map);
        let mut neighbors = BTreeMap::<(&RepoPath, Role), usize>::new();
        for directory in directories.values() {
            *neighbors
                .entry((&directory.parent, directory.role))
                .or_default() += 1;
        }
        let mut frame_of = BTreeMap::new();
        for ((parent, role), box_count) in neighbors {
            if box_count > 1 && !parent.is_top() {
                frame_of.insert((parent, role), self.frames.len());
                let title = shortened(&format!("{parent}/"));
                self.frames.push(Frame { title, box_count });
            }
        }

        let mut box_of = BoxOf::new();
        for (&path, directory) in &directories {
            let frame = frame_of.get(&(&directory.parent, directory.role)).copied();
            let mut label = match frame {
                Some(_) => shortened(&path.relative_to(&directory.parent)),
                None => shortened(&path.to_string()),
            };
            let mut mark = None;
            if let Some((color, word)) = directory.status() {
                mark = Some(color);
                // In words too, for those who cannot tell the colors apart.
                label += &format!(" ({word})");
            }
            let mut lines = vec![label];
            lines.extend(directory.environment_lines());
            box_of.insert(path, self.boxes.len());
            self.boxes.push(Shape {
                lines,
                role: directory.role,
                mark,
                frame,
            });
        }
        box_of
    }

    /// In a crowded picture, a root names its modules in its box instead of pointing at them.
    /// The changed roots keep their arrows, if those are few.
    fn name_modules_in_roots(&mut self, box_of: &BoxOf<'_>, users: &mut Users) {
        let mut modules_of_root = BTreeMap::<usize, Vec<(&RepoPath, usize)>>::new();
        let mut calls = 0;
        let mut calls_from_changed = 0;
        for (&path, &module) in box_of {
            let Some(callers) = users.get(&(module, ArrowKind::Calls)) else {
                continue;
            };
            for &caller in callers {
                let shape = &self.boxes[caller];
                if shape.role != Role::Root {
                    continue;
                }
                modules_of_root
                    .entry(caller)
                    .or_default()
                    .push((path, module));
                calls += 1;
                if shape.mark == Some(Mark::Changed) {
                    calls_from_changed += 1;
                }
            }
        }
        if calls <= MOST_ROOT_CALLS {
            return;
        }

        for (root, modules) in modules_of_root {
            let shape = &mut self.boxes[root];
            let keeps_arrows =
                shape.mark == Some(Mark::Changed) && calls_from_changed <= MOST_ROOT_CALLS;
            if keeps_arrows || modules.len() > MOST_LINES {
                continue;
            }
            for (path, module) in modules {
                shape
                    .lines
                    .push(format!("→ {}", shortened(&path.to_string())));
                if let Some(callers) = users.get_mut(&(module, ArrowKind::Calls)) {
                    callers.remove(&root);
                }
            }
        }
    }

    /// Leaves that have the same users, and are alike otherwise, share a box.
    fn add_leaves(&mut self, leaves: BTreeMap<(Role, String), Leaf>) {
        let mut names_by_box = BTreeMap::<_, Vec<String>>::new();
        for ((role, name), leaf) in leaves {
            let key = (leaf.users, role, leaf.is_changed);
            names_by_box.entry(key).or_default().push(name);
        }
        for ((users, role, is_changed), names) in names_by_box {
            let kind = if role == Role::Remote {
                ArrowKind::Calls
            } else {
                ArrowKind::Reads
            };
            let mut lines = listed(&names);
            let arrows = self.arrows_to(self.boxes.len(), kind, &users);
            if arrows.len() >= HUB_ARROWS && !is_changed {
                lines.push(format!("(used by {})", users.len()));
            } else {
                self.arrows.extend(arrows);
            }
            self.boxes.push(Shape {
                lines,
                role,
                mark: is_changed.then_some(Mark::Changed),
                frame: None,
            });
        }
    }

    /// One arrow from each of `users`, or one from a frame when all its boxes are among them.
    fn arrows_to(&self, to: usize, kind: ArrowKind, users: &BTreeSet<usize>) -> Vec<Arrow> {
        let mut users_by_frame = BTreeMap::<Option<usize>, Vec<usize>>::new();
        for &user in users {
            let frame = self.boxes[user].frame;
            users_by_frame.entry(frame).or_default().push(user);
        }
        // The box of a leaf is added after its arrows, and is in no frame.
        let target_frame = self.boxes.get(to).and_then(|shape| shape.frame);
        let mut arrows = Vec::new();
        for (frame, users) in users_by_frame {
            let is_whole_frame =
                frame.is_some_and(|frame| self.frames[frame].box_count == users.len());
            if is_whole_frame && frame != target_frame {
                arrows.push(Arrow {
                    from: users[0],
                    frame,
                    to,
                    kind,
                });
                continue;
            }
            for from in users {
                arrows.push(Arrow {
                    from,
                    frame: None,
                    to,
                    kind,
                });
            }
        }
        arrows
    }
}

impl Directory<'_> {
    /// What the change did to it, as a color and as a word.
    fn status(&self) -> Option<(Mark, &'static str)> {
        match self.standing {
            Some(standing) => mark_of(standing),
            None if self.has_changes => Some((Mark::Changed, "changed")),
            None => None,
        }
    }

    /// The affected environments come first, and so are the last to be left out.
    fn environment_lines(&self) -> Vec<String> {
        let mut affected = Vec::new();
        let mut unchanged = Vec::new();
        for EnvironmentStanding {
            environment,
            standing,
        } in self.environments
        {
            match mark_of(standing) {
                Some((_, word)) => affected.push(format!(":{} ({word})", environment.name)),
                None => unchanged.push(format!(":{}", environment.name)),
            }
        }
        listed(&[affected, unchanged].concat())
    }
}

fn mark_of(standing: &Standing) -> Option<(Mark, &'static str)> {
    match standing {
        Standing::Present(Status::Unchanged) => None,
        Standing::Present(Status::Dependent) => Some((Mark::Dependent, "dependent")),
        Standing::Present(status) => Some((Mark::Changed, status.name())),
        Standing::Removed(Some(_)) => Some((Mark::Removed, "moved")),
        Standing::Removed(None) => Some((Mark::Removed, "removed")),
    }
}

/// The map's roots and modules, and the roots outside the map that they depend on.
fn directories(map: &Map) -> BTreeMap<&RepoPath, Directory<'_>> {
    let mut directories = BTreeMap::new();
    for dependency in map.nodes.values().flat_map(|node| &node.dependencies) {
        let directory = Directory {
            parent: dependency.on.dir(),
            role: Role::Root,
            standing: Some(&dependency.standing),
            has_changes: false,
            environments: &[],
        };
        directories.insert(&dependency.on, directory);
    }
    for (path, node) in &map.nodes {
        let (role, standing) = match &node.root {
            Some((_, standing)) => (Role::Root, Some(standing)),
            None => (Role::Module, None),
        };
        let directory = Directory {
            parent: node.group_dir.clone().unwrap_or_else(|| path.dir()),
            role,
            standing,
            has_changes: !node.changes.is_empty(),
            environments: &node.environments,
        };
        directories.insert(path, directory);
    }
    directories
}

fn users_of_directories(map: &Map, box_of: &BoxOf<'_>) -> Users {
    let mut users = Users::new();
    for (path, node) in &map.nodes {
        let mut add = |target: &RepoPath, kind: ArrowKind| {
            if let Some(&to) = box_of.get(target) {
                users.entry((to, kind)).or_default().insert(box_of[path]);
            }
        };
        for module in node.calls.iter().flat_map(|call| &call.targets) {
            add(module, ArrowKind::Calls);
        }
        for dependency in &node.dependencies {
            let mut to_same_root = node
                .dependencies
                .iter()
                .filter(|other| other.on == dependency.on);
            if to_same_root.all(|other| other.link.guess == Some(Guess::StateKey)) {
                add(&dependency.on, ArrowKind::GuessedDependencies);
            } else {
                add(&dependency.on, ArrowKind::Dependencies);
            }
        }
    }
    users
}

/// The remote modules that are called and the files that are read, by role and name.
fn leaves(map: &Map, box_of: &BoxOf<'_>) -> BTreeMap<(Role, String), Leaf> {
    let mut leaves = BTreeMap::<(Role, String), Leaf>::new();
    for (path, node) in &map.nodes {
        for call in &node.calls {
            if call.targets.is_empty() {
                let leaf = leaves.entry((Role::Remote, remote_name(call))).or_default();
                leaf.users.insert(box_of[path]);
            }
        }
        for read in &node.reads {
            let target = &read.link.target;
            let is_changed = !read.changes.is_empty();
            // A directory's own files, and those that it only looks for, matter only when they change.
            if !is_changed && (read.is_probe || is_own_file(path, target)) {
                continue;
            }
            let leaf = leaves.entry((Role::Files, target.clone())).or_default();
            leaf.is_changed |= is_changed;
            leaf.users.insert(box_of[path]);
        }
    }
    leaves
}

fn is_own_file(dir: &RepoPath, target: &str) -> bool {
    !dir.is_top() && RepoPath::parse(target).is_some_and(|file| dir.contains(&file))
}

/// At most [`MOST_LINES`] lines, of which the last counts the names that do not fit.
fn listed(names: &[String]) -> Vec<String> {
    if names.len() <= MOST_LINES {
        return names.iter().map(|name| shortened(name)).collect();
    }
    let (shown, rest) = names.split_at(MOST_LINES - 1);
    let mut lines: Vec<String> = shown.iter().map(|name| shortened(name)).collect();
    lines.push(format!("and {} more", rest.len()));
    lines
}

/// Keeps the end, which tells paths apart.
fn shortened(name: &str) -> String {
    let length = name.chars().count();
    if length <= MOST_CHARACTERS {
        return visible(name).into_owned();
    }
    let end: String = name.chars().skip(length - (MOST_CHARACTERS - 1)).collect();
    format!("…{}", visible(&end))
}
