//! Which files are at a path or fit a glob.

use std::sync::Arc;

use super::origin::Origin;
use super::tree_walk::{LeadsTo, Walked};
use crate::eval::Value;
use crate::graph::{Aspect, Deployment, FileGlob, FileSet, ScopeId};
use crate::load::location::Location;
use crate::repo::{Content, Node, PathPattern, Remotes, RepoPath};

use super::door::View;

/// A file that was found. Only the view makes these, and it has recorded each.
#[derive(Clone, Debug)]
pub(crate) struct File {
    /// The path by which it was reached. Relative paths in it start from here.
    pub(crate) path: RepoPath,
    /// Where it really is.
    pub(crate) real: RepoPath,
    pub(super) text: Text,
}

#[derive(Clone, Debug)]
pub(super) enum Text {
    Stored(Content),
    Generated(Value),
}

impl File {
    pub(crate) fn is_generated(&self) -> bool {
        matches!(self.text, Text::Generated(_))
    }
}

impl<'a> View<'a> {
    /// Where `path` really is. That makes only the links on the way inputs, not what is there.
    pub(crate) fn resolve(&self, origin: &Origin, path: &RepoPath) -> Option<RepoPath> {
        let resolved = self.store.snapshot.resolve(path);
        self.add_links(origin, &resolved.links);
        let real = resolved.path?;
        self.add_input(
            &origin.incidental(),
            FileSet::File(real.clone()),
            Aspect::Route,
            None,
        );
        Some(real)
    }

    /// The directories that the relative `path` starts in: `dir`, and its cached copy if the path climbs out of the
    /// cache to something that is there.
    pub(crate) fn starts_of(&self, origin: &Origin, dir: &RepoPath, path: &str) -> Vec<RepoPath> {
        let mut starts = vec![dir.clone()];
        let copy = self.mounts.borrow().cached_copy_of(dir);
        if let Some(copy) = copy
            && path.contains("../../..")
            && let location @ (Location::Exact(_) | Location::Pattern(..)) =
                Location::of_text(&copy, path)
            && location != Location::of_text(dir, path)
            && self.exists(origin, &location.base())
        {
            starts.push(copy);
        }
        starts
    }

    /// Where each alternative of `path` leads from each of its starts.
    pub(crate) fn locations(&self, origin: &Origin, dir: &RepoPath, path: &Value) -> Vec<Location> {
        let mut locations = Vec::new();
        for alternative in path.alternatives() {
            for start in self.starts_of(origin, dir, &alternative.to_text().unwrap_or_default()) {
                locations.extend(Location::of(&start, alternative));
            }
        }
        locations
    }

    /// Whether a file or a directory is at `path`. Within a submodule, one may be.
    pub(crate) fn exists(&self, origin: &Origin, path: &RepoPath) -> bool {
        self.node(origin, path).is_some()
    }

    pub(crate) fn is_dir(&self, origin: &Origin, path: &RepoPath) -> bool {
        self.node(origin, path).is_some_and(Node::is_dir)
    }

    fn node(&self, origin: &Origin, path: &RepoPath) -> Option<&'a Node> {
        let (real, node) = self.follow(origin, path)?;
        self.add_existence(origin, &real);
        node
    }

    fn add_existence(&self, origin: &Origin, path: &RepoPath) {
        if !path.is_top() {
            self.add_input(
                &origin.incidental(),
                FileSet::entry(path),
                Aspect::Existence,
                None,
            );
        }
    }

    /// Goes through mounts and links to what supplies `path`, and records the way. The caller records the end.
    pub(super) fn follow(
        &self,
        origin: &Origin,
        path: &RepoPath,
    ) -> Option<(RepoPath, Option<&'a Node>)> {
        let mut sources = self.mounts.borrow().sources_of(path).into_iter().peekable();
        while let Some(source) = sources.next() {
            let resolved = self.store.snapshot.resolve(&source);
            self.add_links(origin, &resolved.links);
            if resolved.node.is_some() || sources.peek().is_none() {
                return Some((resolved.path?, resolved.node));
            }
            if let Some(passed) = &resolved.path {
                self.add_existence(origin, passed);
            }
        }
        None
    }

    fn add_links(&self, origin: &Origin, links: &[RepoPath]) {
        for link in links {
            self.add_input(origin, FileSet::File(link.clone()), Aspect::Content, None);
        }
    }

    /// Whether files that we cannot see may be at `path` when Terraform runs: in a submodule, or made by the pipeline.
    ///
    /// The caller must have recorded `path`. What git ignores is no input: it tells us about the pipeline, and changing
    /// it changes no plan.
    pub(crate) fn may_appear(&self, path: &RepoPath) -> bool {
        let snapshot = &self.store.snapshot;
        let mounts = self.mounts.borrow();
        mounts.generated().any(|(generated, _)| generated == path)
            || mounts.sources_of(path).iter().any(|source| {
                let resolved = snapshot.resolve(source);
                let is_ignored = resolved.path.is_some_and(|real| snapshot.ignores(&real));
                is_ignored || matches!(resolved.node, Some(Node::Submodule(_)))
            })
    }

    /// Whether git would ignore `path`, apart from the tools' own directories.
    pub(crate) fn is_ignored(&self, path: &RepoPath) -> bool {
        !path.components().any(|name| name == Deployment::GENERATED)
            && self.store.snapshot.ignores(path)
    }

    /// Like what git ignores, this is knowledge about the clone and no input.
    pub(crate) fn remotes(&self) -> &Remotes {
        self.store.snapshot.remotes()
    }

    /// The file at `path` in the repository, if there is one.
    pub(crate) fn open(&self, origin: &Origin, path: &RepoPath, aspect: Aspect) -> Option<File> {
        self.open_file(origin, path, aspect, None)
    }

    fn open_file(
        &self,
        origin: &Origin,
        path: &RepoPath,
        aspect: Aspect,
        opens: Option<ScopeId>,
    ) -> Option<File> {
        let (real, node) = self.follow(origin, path)?;
        let files = FileSet::File(real.clone());
        let Some(node) = node.filter(|node| !node.is_dir()) else {
            self.add_input(&origin.in_vain(), files, aspect, opens);
            return None;
        };
        self.add_input(origin, files, aspect, opens);
        Some(File {
            path: path.clone(),
            real,
            text: Text::Stored(node.file_content()?),
        })
    }

    /// The files that `location` may name. What those ask for in their turn belongs in the scope `opens`.
    pub(crate) fn find(
        &self,
        origin: &Origin,
        location: &Location,
        aspect: Aspect,
        opens: Option<ScopeId>,
    ) -> Vec<File> {
        match location {
            Location::Exact(path) => {
                let mut files = Vec::from_iter(self.open_file(origin, path, aspect, opens));
                files.extend(self.generated_files(|generated| generated == path));
                files
            }
            Location::Pattern(base, pattern) => {
                let glob = FileGlob::matching(base.clone(), pattern.clone());
                let mut files = self.generated_files(|generated| glob.contains(generated));
                files.extend(self.open_matching(origin, &glob, aspect, opens));
                files
            }
            Location::Unknown => {
                self.note_unknown_path(origin);
                Vec::new()
            }
            // A file that is loaded may ask for any other.
            Location::Lost(lost) if opens.is_some() => {
                self.widen(&lost.loss, &origin.site);
                Vec::new()
            }
            Location::Lost(lost) => {
                self.widen_path(origin, lost);
                Vec::new()
            }
            Location::Outside => Vec::new(),
        }
    }

    fn generated_files(&self, is_wanted: impl Fn(&RepoPath) -> bool) -> Vec<File> {
        let mounts = self.mounts.borrow();
        let wanted = mounts.generated().filter(|(path, _)| is_wanted(path));
        wanted
            .map(|(path, text)| File {
                path: path.clone(),
                real: path.clone(),
                text: Text::Generated(text.clone()),
            })
            .collect()
    }

    fn open_matching(
        &self,
        origin: &Origin,
        glob: &FileGlob,
        aspect: Aspect,
        opens: Option<ScopeId>,
    ) -> Vec<File> {
        let mut files: Vec<File> = Vec::new();
        for base in self.real_bases(origin, &glob.base) {
            let walked = self.store.walk(&glob.at(&base));
            self.add_glob(origin, &base, glob, &walked, &aspect, opens);
            self.budget.spend(walked.files.len());
            for name in &walked.files {
                let resolved = self.store.snapshot.resolve(&base.child(name));
                if let (Some(real), Some(content)) =
                    (resolved.path, resolved.node.and_then(Node::file_content))
                {
                    files.push(File {
                        path: glob.base.child(name),
                        real,
                        text: Text::Stored(content),
                    });
                }
            }
        }
        files
    }

    /// Records the files of `glob` without opening any, and gives the sets that it has recorded.
    pub(crate) fn take_in(&self, origin: &Origin, glob: &FileGlob, aspect: Aspect) -> Vec<FileSet> {
        let mut sets = Vec::new();
        for base in self.real_bases(origin, &glob.base) {
            let mut to_walk = glob.at(&base);
            // Only the links are wanted, so one walk serves all the globs that go to any depth.
            if glob.depth() == usize::MAX {
                to_walk.include = None;
            }
            let walked = self.store.walk(&to_walk);
            sets.extend(self.add_glob(origin, &base, glob, &walked, &aspect, None));
        }
        sets
    }

    /// The files of each glob that `work` takes in. `None` when it may mean any file.
    ///
    /// `work` gets a view of its own. Only the files that it finds are recorded in this one.
    pub(crate) fn files_taken_in(&self, work: impl FnOnce(&View<'_>)) -> Option<Vec<File>> {
        let apart = View {
            mounts: self.mounts.clone(),
            ..self.afresh(self.budget)
        };
        work(&apart);
        if apart.has_widened() {
            return None;
        }
        let origin = Origin::own(self.root);
        let mut files = Vec::new();
        for input in apart.log.into_inner().inputs.iter() {
            let FileSet::Glob(glob) = &input.files else {
                continue;
            };
            let mut glob = FileGlob::clone(glob);
            if glob.include.is_none() {
                files.extend(self.open(&origin, &glob.base, Aspect::Content));
                glob.include = Some(Arc::new(PathPattern::glob("**")));
            }
            files.extend(self.open_matching(&origin, &glob, Aspect::Content, None));
        }
        Some(files)
    }

    /// Each place that supplies files beneath `base`.
    pub(super) fn real_bases(&self, origin: &Origin, base: &RepoPath) -> Vec<RepoPath> {
        let mut bases = Vec::new();
        for source in self.mounts.borrow().sources_of(base) {
            let resolved = self.store.snapshot.resolve(&source);
            self.add_links(origin, &resolved.links);
            bases.extend(resolved.path);
        }
        bases
    }

    /// Records `glob` as it applies to `base`, and to whatever the links beneath `base` lead to.
    fn add_glob(
        &self,
        origin: &Origin,
        base: &RepoPath,
        glob: &FileGlob,
        walked: &Walked,
        aspect: &Aspect,
        opens: Option<ScopeId>,
    ) -> Vec<FileSet> {
        if walked.has_passed_limit {
            self.budget.exceed("links in one directory");
        }
        let mut sets = Vec::new();
        for redirect in walked.redirects.iter() {
            let may_hold_match = redirect.leads_to != LeadsTo::File
                && glob.depth() > redirect.name.matches('/').count();
            if !may_hold_match && !glob.includes_name(&redirect.name) {
                continue;
            }
            // A link that leads nowhere brings no file. If it did before, the glob itself sees the change.
            let is_idle =
                redirect.leads_to == LeadsTo::Nothing && !glob.includes_name(&redirect.name);
            let links = redirect
                .links
                .get(usize::from(is_idle)..)
                .unwrap_or_default();
            self.add_links(origin, links);
            sets.extend(links.iter().cloned().map(FileSet::File));
            if let Some(target) = &redirect.target {
                let behind = FileSet::Glob(Arc::new(FileGlob {
                    prefix: redirect.name.clone(),
                    ..glob.at(target)
                }));
                let origin = if is_idle {
                    origin.incidental()
                } else {
                    origin.clone()
                };
                self.add_input(&origin, behind.clone(), aspect.clone(), opens);
                sets.push(behind);
            }
        }
        let direct = FileSet::Glob(Arc::new(glob.at(base)));
        self.add_input(origin, direct.clone(), aspect.clone(), opens);
        sets.push(direct);
        sets
    }
}
