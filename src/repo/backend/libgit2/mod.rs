//! The back end that reads git's files in this process.

mod ignore_rules;
mod open;
mod status;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use bstr::{BStr, ByteSlice};
use git2::{ErrorClass, ErrorCode, Odb, Oid, Repository, Sort};

use super::{
    Backend, FileHasher, Hidden, IndexEntry, Location, NeedsProgram, ObjectStore, Program, Status,
    Unstaged,
};
use crate::repo::config::Config;
use crate::repo::id::{IdFormat, ObjectId};

pub(super) struct Libgit2 {
    repository: Repository,
    location: Location,
    config: Config,
    start: PathBuf,
}

impl Libgit2 {
    /// `None` when no repository holds `start`.
    pub(super) fn open(start: &Path) -> Result<Option<Self>, NeedsProgram> {
        let Some(repository) = open::if_understood(start)? else {
            return Ok(None);
        };
        let config = read_config(&repository).map_err(|error| {
            NeedsProgram(format!(
                "libgit2 cannot read git's configuration: {}",
                error.message()
            ))
        })?;
        let location = Location {
            git_dir: repository.path().to_owned(),
            common_dir: repository.commondir().to_owned(),
            objects_dir: repository.commondir().join("objects"),
            top: repository.workdir().and_then(|top| top.canonicalize().ok()),
            id_format: IdFormat::Sha1,
            is_submodule: false,
        };
        Ok(Some(Self {
            repository,
            location,
            config,
            start: start.to_owned(),
        }))
    }
}

fn read_config(repository: &Repository) -> Result<Config, git2::Error> {
    let mut settings = Vec::new();
    repository.config()?.entries(None)?.for_each(|entry| {
        let key = entry.name_bytes().to_str_lossy().into_owned();
        let value = entry
            .has_value()
            .then(|| entry.value_bytes().to_str_lossy().into_owned());
        settings.push((key, value));
    })?;
    Ok(Config::new(settings))
}

impl Backend for Libgit2 {
    fn location(&self) -> &Location {
        &self.location
    }

    fn config(&self) -> &Config {
        &self.config
    }

    fn object_store(&self) -> Result<Box<dyn ObjectStore>> {
        let directory = &self.location.objects_dir;
        let path = directory
            .to_str()
            .with_context(|| format!("{} is not a UTF-8 path", directory.display()))?;
        let store = Odb::new()?;
        store.add_disk_alternate(path)?;
        Ok(Box::new(store))
    }

    fn file_hasher(&self) -> Result<Box<dyn FileHasher>> {
        Ok(Box::new(Hasher {
            repository: Mutex::new(open::repository(&self.start)?),
            location: self.location.clone(),
        }))
    }

    fn head(&self) -> Option<ObjectId> {
        self.repository.refname_to_id("HEAD").ok().map(id)
    }

    fn commit_named(&self, revision: &str) -> Result<Option<ObjectId>> {
        let object = self.repository.revparse_single(revision);
        match object.and_then(|object| object.peel_to_commit()) {
            Ok(commit) => Ok(Some(id(commit.id()))),
            Err(error) if is_damage(&error) => Err(anyhow!("{}", error.message())),
            Err(_) => Ok(None),
        }
    }

    fn symbolic_target(&self, name: &str) -> Option<String> {
        let reference = self.repository.find_reference(name).ok()?;
        let target = reference.symbolic_target_bytes()?;
        Some(target.to_str_lossy().into_owned())
    }

    fn branches(&self) -> Vec<String> {
        let Ok(branches) = self.repository.branches(None) else {
            return Vec::new();
        };
        let mut names = Vec::new();
        for (branch, _) in branches.flatten() {
            names.push(branch.get().name_bytes().to_str_lossy().into_owned());
        }
        names
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        match self.repository.merge_base(oid(one), oid(other)) {
            Ok(commit) => Ok(Some(id(commit))),
            // A missing commit has the same code, and another class.
            Err(error)
                if error.code() == ErrorCode::NotFound && error.class() != ErrorClass::Odb =>
            {
                Ok(None)
            }
            Err(error) => Err(anyhow!("{}", error.message())),
        }
    }

    fn commits(&self, tips: &[ObjectId], hidden: &Hidden) -> Result<Vec<ObjectId>> {
        let mut walk = self.repository.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL)?;
        for &tip in tips {
            walk.push(oid(tip))?;
        }
        match hidden {
            Hidden::Nothing => {}
            Hidden::Commit(commit) => walk.hide(oid(*commit))?,
            Hidden::Refs(glob) => walk.hide_glob(glob)?,
        }
        walk.map(|commit| Ok(id(commit?))).collect()
    }

    fn depth(&self, tip: ObjectId) -> usize {
        let tip = self.repository.find_commit(oid(tip)).ok();
        std::iter::successors(tip, |commit| commit.parent(0).ok()).count()
    }

    fn index(&self) -> Result<Vec<IndexEntry>> {
        status::index(&self.repository)
    }

    fn status(&self) -> Result<Status> {
        status::read(&self.repository)
    }

    fn submodule(&self, _: &BStr) -> Result<Option<Unstaged>> {
        Ok(None)
    }
}

/// Whether an object was found and could not be read.
fn is_damage(error: &git2::Error) -> bool {
    let is_about_the_name = matches!(
        error.code(),
        ErrorCode::NotFound | ErrorCode::Ambiguous | ErrorCode::InvalidSpec | ErrorCode::Peel
    );
    let is_about_an_object = matches!(
        error.class(),
        ErrorClass::Odb | ErrorClass::Object | ErrorClass::Zlib
    );
    is_about_an_object && !is_about_the_name
}

impl ObjectStore for Odb<'static> {
    fn read(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        match Odb::read(self, oid(id)) {
            Ok(object) => Ok(Some(object.data().to_vec())),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(anyhow!("{}", error.message())),
        }
    }
}

struct Hasher {
    /// A handle of its own, because hashing a file replaces its object store.
    repository: Mutex<Repository>,
    location: Location,
}

impl Hasher {
    /// git2 applies line-ending rules only while it writes an object, so this writes one to a store in memory.
    fn write_in_memory(&self, file: &Path) -> Result<Oid, git2::Error> {
        let repository = self
            .repository
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let store = Odb::new()?;
        store.add_new_mempack_backend(1)?;
        repository.set_odb(&store)?;
        repository.blob_path(file)
    }
}

impl FileHasher for Hasher {
    fn hash(&self, file: &Path) -> Option<ObjectId> {
        match self.write_in_memory(file) {
            Ok(written) => Some(id(written)),
            // `core.safecrlf` forbids the writing, and git can hash without it.
            Err(_) => Program::at(self.location.clone()).ok()?.hash(file),
        }
    }
}

fn id(oid: Oid) -> ObjectId {
    ObjectId::from_bytes(oid.as_bytes())
}

/// libgit2 is built with SHA-1 alone. A longer id gives one that names no object.
fn oid(id: ObjectId) -> Oid {
    Oid::from_bytes(id.as_bytes()).unwrap_or(Oid::ZERO_SHA1)
}
