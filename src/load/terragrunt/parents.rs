//! `find_in_parent_folders`. Every place that it tries is an input, since a file there would win.

use std::cell::RefCell;
use std::sync::Arc;

use super::config::Config;
use crate::eval::{CHECKOUT, HOLE, Value};
use crate::graph::{Sense, Target};
use crate::load::locate::{Located, absolute, locate};
use crate::load::view::Origin;
use crate::repo::{Node, RepoPath, Snapshot};

/// The directories above a unit, for the several searches that it and its includes make.
pub(super) struct Parents {
    nearest: RepoPath,
    /// The names looked for, with the directory that has one of them and the path found.
    searched: RefCell<Vec<(Arc<str>, Found)>>,
}

/// The farthest directory tried, and the absolute path if there was one.
type Found = (RepoPath, Option<Value>);

impl Parents {
    /// In one walk down the tree. `None` when a link is in the way.
    fn search(&self, snapshot: &Snapshot, names: &[Arc<str>]) -> Option<Found> {
        let [only] = names else {
            return self.walk(snapshot, names);
        };
        if let Some((_, found)) = self.searched.borrow().iter().find(|(name, _)| name == only) {
            return Some(found.clone());
        }
        let found = self.walk(snapshot, names)?;
        self.searched
            .borrow_mut()
            .push((only.clone(), found.clone()));
        Some(found)
    }

    fn walk(&self, snapshot: &Snapshot, names: &[Arc<str>]) -> Option<Found> {
        let (mut dir, mut nearest_match) = (snapshot.open(snapshot.top())?, None);
        for (depth, next) in self
            .nearest
            .components()
            .map(Some)
            .chain([None])
            .enumerate()
        {
            nearest_match = names
                .iter()
                .find_map(|name| Some((depth, name, dir.get(name)?)))
                .or(nearest_match);
            if let Some(next) = next {
                dir = snapshot.open(dir.get(next)?)?;
            }
        }
        match nearest_match {
            Some((_, _, Node::Link(_))) => None,
            Some((depth, name, _)) => {
                let farthest = self.nearest.first_names(depth);
                let path = absolute(&farthest.child(name));
                Some((farthest, Some(path)))
            }
            None => Some((RepoPath::top(), None)),
        }
    }
}

impl Config<'_> {
    /// The search starts above the unit, and takes the first of `names` that a directory has.
    pub(super) fn find_in_parents(
        &self,
        origin: &Origin,
        names: &[Arc<str>],
        fallback: Value,
    ) -> Value {
        let view = self.view;
        let parents = self.parents.get_or_init(|| {
            Some(Parents {
                nearest: self.dir.parent()?,
                searched: RefCell::default(),
            })
        });
        let Some(parents) = parents else {
            return fallback;
        };
        if names.iter().any(|name| &**name == ".git") {
            return absolute(&RepoPath::top().child(".git"));
        }
        let is_plain = |name: &Arc<str>| {
            !name.contains(['/', '\\', HOLE]) && !matches!(&**name, "" | "." | "..")
        };
        let is_simple = !view.has_mounts() && names.iter().all(is_plain);
        if let Some((farthest, found)) = is_simple
            .then(|| parents.search(&view.store.snapshot, names))
            .flatten()
        {
            for name in names {
                let tried = Target::Upward {
                    name: name.clone(),
                    nearest: parents.nearest.clone(),
                    farthest: farthest.clone(),
                };
                view.note(origin, tried, Sense::Existence, None);
            }
            return found.unwrap_or(fallback);
        }
        let mut guesses = Vec::new();
        for (dir, name) in parents
            .nearest
            .ancestors()
            .flat_map(|dir| names.iter().map(move |name| (dir.clone(), name)))
        {
            let located = locate(&dir, &format!("./{name}"), "");
            let files = view.look(origin, &located, Sense::Existence, None);
            match located {
                Located::Exact(path)
                    if view
                        .follow(origin, &path)
                        .is_some_and(|(_, node)| node.is_some()) =>
                {
                    return absolute(&path);
                }
                _ => guesses.extend(files.iter().map(|file| absolute(&file.path))),
            }
        }
        // With nothing that fits yet, what is known of the name still says which file may come.
        let is_open = |name: &&Arc<str>| guesses.is_empty() && name.contains(HOLE);
        let awaited = names
            .iter()
            .find(is_open)
            .map(|name| Value::text(format!("{CHECKOUT}/{name}")));
        Value::one_of(guesses.into_iter().chain(awaited).chain([fallback]))
    }
}
