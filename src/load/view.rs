//! The only way in which loaders reach files. It records every look, so nothing a root depends on can go unseen.

use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use super::locate::Located;
use super::record::Record;
use super::store::Store;
use crate::eval::Budget;
use crate::eval::syntax::{Document, Item};
use crate::graph::{Files, Holder, Look, Sense, Target, Via};
use crate::limits;
use crate::repo::{Content, Node, PathPattern, RepoPath, Site, Unreadable};
use crate::warning::{Code, Warning};

/// Where a look is taken from, and why.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    /// `None` while a value is worked out whose looks are recorded elsewhere.
    pub(super) holder: Option<Holder>,
    pub(super) via: Via,
    pub(super) site: Site,
}

/// Terragrunt runs in copies: the files of `from` appear in `at`.
#[derive(Clone, Debug)]
pub(super) struct Mount {
    pub(super) at: RepoPath,
    pub(super) from: RepoPath,
    /// `at` has files of its own, which those of `from` are laid over.
    pub(super) is_overlay: bool,
}

/// A file that a look found.
#[derive(Clone, Debug)]
pub(super) struct Opened {
    /// The path by which it was reached. Relative paths in it start from here.
    pub(super) path: RepoPath,
    /// Where it really is.
    pub(super) real: RepoPath,
    pub(super) content: Content,
}

pub(super) struct View<'a> {
    pub(super) store: &'a Store,
    pub(super) budget: &'a Budget,
    record: RefCell<Record>,
    mounts: RefCell<Vec<Mount>>,
    /// The modules, includes and templates that are being evaluated, outermost first.
    entered: RefCell<Vec<RepoPath>>,
}

impl<'a> View<'a> {
    pub(super) fn new(store: &'a Store, budget: &'a Budget) -> Self {
        Self {
            store,
            budget,
            record: RefCell::default(),
            mounts: RefCell::default(),
            entered: RefCell::default(),
        }
    }

    /// A view with a record of its own, for work that other roots may share.
    pub(super) fn apart(&self) -> Self {
        Self {
            mounts: self.mounts.clone(),
            entered: self.entered.clone(),
            ..Self::new(self.store, self.budget)
        }
    }

    pub(super) fn record(&self) -> RefMut<'_, Record> {
        self.record.borrow_mut()
    }

    pub(super) fn finish(self) -> Record {
        self.record.into_inner()
    }

    pub(super) fn new_holder(&self, origin: &Origin) -> Option<Holder> {
        origin.holder?;
        let inputs = &mut self.record().inputs;
        inputs.opened += 1;
        Some(Holder(inputs.opened))
    }

    pub(super) fn note(
        &self,
        origin: &Origin,
        target: Target,
        sense: Sense,
        opens: Option<Holder>,
    ) {
        if let Some(within) = origin.holder.filter(|_| self.budget.spend(4)) {
            let site = (origin.via != Via::Own).then(|| origin.site.clone());
            self.record().inputs.looks.push(Look {
                within,
                opens,
                via: origin.via,
                site,
                target,
                sense,
            });
        }
    }

    pub(super) fn warn(&self, origin: &Origin, code: Code, message: impl Into<String>) {
        if origin.holder.is_some() && self.budget.spend(4) {
            self.record()
                .warnings
                .push(Warning::new(code, message).at(&origin.site));
        }
    }

    /// Gives up on exactness: from now on any change selects the root.
    pub(super) fn cut_short(&self, site: &Site, cause: &str) {
        let mut record = self.record();
        if record.cut_short.is_none() {
            record.cut_short = Some(site.clone());
            let message =
                format!("{cause}, so every change is assumed to affect the roots that use it");
            record
                .warnings
                .push(Warning::new(Code::Limit, message).at(site));
        }
    }

    /// Cuts the analysis short when an item that it needs was too much for the parser.
    pub(super) fn check_item(&self, item: Item<'_>, start: &Site) {
        if let Some(fault) = item.parsed().fault.as_ref().filter(|fault| fault.is_limit) {
            self.cut_short(start, &fault.message);
        }
    }

    /// Blames `site` if the budget has run out.
    pub(super) fn check_budget(&self, site: impl FnOnce() -> Site) {
        if let Some(what) = self.budget.exceeded() {
            self.cut_short(&site(), &format!("this passes the limit on {what}"));
        }
    }

    /// Does `work` inside `path`, unless that is being evaluated `most` times already.
    pub(super) fn enter<T>(
        &self,
        path: &RepoPath,
        most: usize,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        let (depth, times) = {
            (
                self.entered.borrow().len(),
                self.entered
                    .borrow()
                    .iter()
                    .filter(|entered| *entered == path)
                    .count(),
            )
        };
        if times >= most
            || !(depth < limits::NESTING || self.budget.exceed("nested modules and files"))
        {
            return None;
        }
        self.entered.borrow_mut().push(path.clone());
        let result = work();
        self.entered.borrow_mut().pop();
        Some(result)
    }

    pub(super) fn with_mount<T>(&self, mount: Mount, work: impl FnOnce() -> T) -> T {
        self.mounts.borrow_mut().push(mount);
        let result = work();
        self.mounts.borrow_mut().pop();
        result
    }

    pub(super) fn has_mounts(&self) -> bool {
        !self.mounts.borrow().is_empty()
    }

    /// The places in the repository that supply `path`, the one that wins first.
    fn unmounted(&self, path: &RepoPath) -> Vec<RepoPath> {
        self.mounts
            .borrow()
            .iter()
            .rev()
            .fold(vec![path.clone()], |paths, mount| {
                let places = paths.into_iter().flat_map(|path| {
                    let moved = mount
                        .at
                        .strip_from(&path)
                        .and_then(|rest| mount.from.join(rest));
                    let stays = moved.is_none() || mount.is_overlay;
                    moved.into_iter().chain(stays.then_some(path))
                });
                places.collect()
            })
    }

    /// Where `path` really is and what is there. Links on the way are recorded; the place itself is not.
    pub(super) fn follow(
        &self,
        origin: &Origin,
        path: &RepoPath,
    ) -> Option<(RepoPath, Option<&'a Node>)> {
        let snapshot = &*self.store.snapshot;
        let place = if self.has_mounts() {
            let mut places: Vec<_> = self
                .unmounted(path)
                .iter()
                .map(|path| snapshot.resolve(path))
                .collect();
            let winner = places
                .iter()
                .position(|place| place.node.is_some())
                .unwrap_or(places.len().checked_sub(1)?);
            places.swap_remove(winner)
        } else {
            snapshot.resolve(path)
        };
        self.note_links(origin, place.links);
        Some((place.path?, place.node))
    }

    fn note_links(&self, origin: &Origin, links: impl IntoIterator<Item = RepoPath>) {
        links
            .into_iter()
            .for_each(|link| self.note(origin, Target::File(link), Sense::Bytes, None));
    }

    /// Looks at one file or at those that match, and gives the ones that are there.
    pub(super) fn look(
        &self,
        origin: &Origin,
        located: &Located,
        sense: Sense,
        opens: Option<Holder>,
    ) -> Vec<Opened> {
        let open = |origin: &Origin, path: &RepoPath| {
            let (real, node) = self.follow(origin, path)?;
            self.note(origin, Target::File(real.clone()), sense, opens);
            Some(Opened {
                path: path.clone(),
                real,
                content: node?.file_content()?,
            })
        };
        match located {
            Located::Exact(path) => open(origin, path).into_iter().collect(),
            Located::Pattern(base, pattern) => {
                let names =
                    self.look_beneath(origin, base, Some(pattern), &Arc::from([]), sense, opens);
                let unrecorded = Origin {
                    holder: None,
                    ..origin.clone()
                };
                names
                    .iter()
                    .filter_map(|name| open(&unrecorded, &base.join(name)?))
                    .collect()
            }
            Located::Unknown => {
                self.warn(
                    origin,
                    Code::UnknownPath,
                    "no part of this path is known, so it is taken to lie in the root or outside the repository",
                );
                Vec::new()
            }
            Located::Outside => Vec::new(),
        }
    }

    /// Looks at what lies at or beneath `base`, through links, and gives the names of the files that `include` matches.
    pub(super) fn look_beneath(
        &self,
        origin: &Origin,
        base: &RepoPath,
        include: Option<&Arc<PathPattern>>,
        excludes: &Arc<[PathPattern]>,
        sense: Sense,
        opens: Option<Holder>,
    ) -> Vec<String> {
        let files = |base, prefix| {
            Arc::new(Files {
                base,
                prefix,
                include: include.cloned(),
                excludes: excludes.clone(),
            })
        };
        let mut names = Vec::new();
        for place in self
            .unmounted(base)
            .iter()
            .map(|base| self.store.snapshot.resolve(base))
        {
            self.note_links(origin, place.links);
            let Some(base) = place.path else { continue };
            let (found, direct) = (
                self.store.search(&base, include),
                files(base, String::new()),
            );
            if found.is_cut_short {
                self.budget.exceed("links in one directory");
            }
            for detour in found
                .detours
                .iter()
                .filter(|detour| !direct.excludes_name(&detour.name))
            {
                self.note_links(origin, detour.links.iter().cloned());
                if let Some(target) = &detour.target {
                    self.note(
                        origin,
                        Target::Files(files(target.clone(), detour.name.clone())),
                        sense,
                        opens,
                    );
                }
            }
            self.note(origin, Target::Files(direct), sense, opens);
            self.budget.spend(found.files.len());
            names.extend_from_slice(&found.files);
        }
        names
    }

    /// Whether `path` lies in a submodule, whose files cannot be seen from here.
    pub(super) fn is_hidden(&self, path: &RepoPath) -> bool {
        matches!(
            self.store.snapshot.resolve(path).node,
            Some(Node::Submodule(_))
        )
    }

    pub(super) fn text(&self, file: &Opened) -> Option<Arc<str>> {
        // A data file that cannot be had is an unknown value like any other.
        self.store.text(&file.real, file.content).ok()
    }

    pub(super) fn document(&self, file: &Opened) -> Option<Arc<Document>> {
        let document = self.store.parse(
            &file.real,
            file.content,
            crate::load::schema::syntax_of(file.path.name()),
        );
        let document = document
            .inspect_err(|cause| self.unreadable(&file.real, cause))
            .ok()?;
        self.record()
            .usage
            .documents
            .push((file.real.clone(), document.clone()));
        Some(document)
    }

    pub(super) fn unreadable(&self, file: &RepoPath, cause: &Unreadable) {
        self.cut_short(
            &Site {
                file: file.clone(),
                line: 1,
            },
            &format!("this file {cause}"),
        );
    }
}
