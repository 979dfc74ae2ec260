//! A repository, whichever back end reads it, and snapshots of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::backend::{self, Backend, NeedsProgram, OpenError, Program};
use super::disk::Disk;
use super::filters::Filters;
use super::id::ObjectId;
use super::objects::Objects;
use super::remotes::Remotes;
use super::snapshot::Snapshot;
use super::tree::{Dir, Node};
use super::work_tree::WorkTree;

pub(crate) struct Git {
    pub(super) backend: Box<dyn Backend>,
    pub(super) objects: Arc<Objects>,
    filters: Arc<Filters>,
    remotes: Arc<Remotes>,
    start: PathBuf,
}

impl Git {
    /// Opens the repository around `start`, or the one that `GIT_DIR` and `GIT_WORK_TREE` name.
    pub(crate) fn open(start: &Path) -> Result<Self, OpenError> {
        let backend = backend::open(start)?;
        let store = backend.object_store().map_err(OpenError::Unusable)?;
        let objects = Arc::new(Objects::new(store, backend.config()));
        let filters = Filters::new(backend.location().clone(), objects.clone());
        let remotes = Remotes::new(
            backend.config(),
            |name| backend.symbolic_target(name),
            || backend.branches(),
        );
        Ok(Self {
            backend,
            objects,
            filters: Arc::new(filters),
            remotes: Arc::new(remotes),
            start: start.to_owned(),
        })
    }

    /// Needed after a fetch: libgit2 remembers where a shallow history ended.
    pub(super) fn reopen(&mut self) -> Result<()> {
        *self = Self::open(&self.start).map_err(|error| match error {
            OpenError::Outside => anyhow!("the repository at {} is gone", self.start.display()),
            OpenError::Unusable(error) => error,
        })?;
        Ok(())
    }

    /// The top of the work tree, free of links. A bare repository has none.
    pub(crate) fn top(&self) -> Option<&Path> {
        self.backend.location().top.as_deref()
    }

    pub(super) fn require_top(&self) -> Result<&Path> {
        self.top().context("this repository has no work tree")
    }

    /// Fails if an object that was asked for so far is corrupt or lost.
    pub(crate) fn ensure_sound(&self) -> Result<()> {
        self.objects.ensure_sound()
    }

    /// The files of `commit`. `None` stands for the time before the first commit.
    pub(crate) fn snapshot(&self, commit: Option<ObjectId>) -> Result<Snapshot> {
        let files = match commit {
            Some(commit) => Node::from_tree(self.objects.commit(commit)?.tree),
            None => Node::from_dir(Dir::default()),
        };
        Ok(self.snapshot_of(files, None))
    }

    /// Staged, unstaged and untracked files, but not ignored ones.
    pub(crate) fn work_tree(&self) -> Result<Snapshot> {
        let top = self.require_top()?.to_owned();
        let head = self.snapshot(self.backend.head())?;
        let work_tree = self.ask_about_work_tree(|backend| read_work_tree(backend, &head))?;
        let mut disk = Disk::new(top, self.backend.location().id_format)
            .with_hasher(self.backend.file_hasher()?);
        let files = Node::from_dir(work_tree.to_dir(&head, &mut disk));
        ensure!(
            head.withheld().is_empty(),
            "this partial clone lacks directories of HEAD. Pass `--fetch`"
        );
        let snapshot = self.snapshot_of(files, Some(disk));
        self.filters
            .examine(&work_tree, &snapshot, self.backend.config())?;
        Ok(snapshot)
    }

    /// Whether libgit2 can read the index and the ignore rules shows only when it tries.
    pub(super) fn ask_about_work_tree<T>(
        &self,
        ask: impl Fn(&dyn Backend) -> Result<T>,
    ) -> Result<T> {
        let reason = match ask(&*self.backend) {
            Ok(answer) => return Ok(answer),
            Err(error) => error.downcast::<NeedsProgram>()?,
        };
        reason.announce()?;
        ask(&Program::at(self.backend.location().clone())?)
    }

    fn snapshot_of(&self, files: Node, disk: Option<Disk>) -> Snapshot {
        let objects = Some(self.objects.clone());
        Snapshot::new(files, objects, disk, self.remotes.clone()).with_filters(self.filters.clone())
    }
}

fn read_work_tree(backend: &dyn Backend, head: &Snapshot) -> Result<WorkTree> {
    // Every directory will be needed, and opening them takes about as long as the status does.
    let mut submodules = Vec::new();
    let mut work_tree = rayon::in_place_scope(|scope| {
        scope.spawn(|_| {
            head.read_ahead(|_| false);
            submodules = head.find_everywhere(&|entry| matches!(entry.node, Node::Submodule(_)));
        });
        WorkTree::read(backend)
    })?;
    work_tree.examine_submodules(backend, &submodules)?;
    Ok(work_tree)
}
