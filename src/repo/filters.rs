//! Files that a filter such as git-crypt or Git LFS stores in another form than they have on disk.
//!
//! Terraform reads the form on disk. So that form stands in for a stored one whenever the two are known to belong together.

use std::fs;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use sha2::Sha256;

use super::backend::{Backend, Location, NeedsProgram, Program, output_of};
use super::config::Config;
use super::disk::Disk;
use super::id::ObjectId;
use super::objects::Objects;
use super::path::RepoPath;
use super::snapshot::{Snapshot, Unreadable};
use super::tree::{Content, Node, is_file_mode};
use super::work_tree::WorkTree;
use crate::limits;

const LFS_FILTER: &str = "lfs";
const LFS_HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";
const GIT_CRYPT_HEADER: &[u8] = b"\0GITCRYPT\0";
/// OpenSSL's `Salted__` in base 64.
const TRANSCRYPT_HEADER: &[u8] = b"U2FsdGVkX1";

/// Refuses bytes that are known to stand for other content.
pub(super) fn ensure_clear(bytes: &[u8]) -> Result<(), Unreadable> {
    if bytes.starts_with(GIT_CRYPT_HEADER) || bytes.starts_with(TRANSCRYPT_HEADER) {
        Err(Unreadable::Encrypted)
    } else if bytes.starts_with(LFS_HEADER.as_bytes()) {
        Err(Unreadable::LfsPointer)
    } else {
        Ok(())
    }
}

/// Shared by all snapshots of a repository. The checkout is examined only once something points to a filter.
pub(super) struct Filters {
    location: Location,
    objects: Arc<Objects>,
    checkout: OnceLock<Option<FilteredCheckout>>,
}

struct FilteredCheckout {
    program: Program,
    disk: Disk,
    files: FxHashMap<String, FilteredFile>,
}

struct FilteredFile {
    filter: String,
    /// What the index has for the path.
    indexed: Option<ObjectId>,
    /// The id of the stored form of what is on disk, or `None` when that cannot be told.
    stored: OnceLock<Option<ObjectId>>,
}

impl Filters {
    pub(super) fn new(location: Location, objects: Arc<Objects>) -> Self {
        Self {
            location,
            objects,
            checkout: OnceLock::new(),
        }
    }

    /// Finds the filtered files of a work tree that is about to be read, whatever their stored form looks like.
    pub(super) fn examine(
        &self,
        work_tree: &WorkTree,
        files: &Snapshot,
        config: &Config,
    ) -> Result<()> {
        if self.may_be_in_use(files, config) {
            NeedsProgram("files of this work tree may have a filter".to_owned()).announce()?;
            let program = Program::at(self.location.clone())?;
            let checkout = FilteredCheckout::new(program, work_tree)?;
            self.checkout.get_or_init(|| checkout);
        }
        Ok(())
    }

    /// Git LFS is configured on most machines and used in few repositories, so for it the attributes must agree.
    fn may_be_in_use(&self, files: &Snapshot, config: &Config) -> bool {
        let Some(top) = &self.location.top else {
            return false;
        };
        match config.filters()[..] {
            [] => false,
            [LFS_FILTER] => {
                let paths = files.find_everywhere(&|entry| {
                    &*entry.name == ".gitattributes" && entry.node.file_content().is_some()
                });
                paths.iter().any(|path| {
                    fs::read(path.to_host(top))
                        .is_ok_and(|attributes| attributes.contains_str("filter=lfs"))
                })
            }
            _ => true,
        }
    }

    /// The content that the blob `id` at `path` stands for.
    pub(super) fn read(&self, path: &RepoPath, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        if let Some(bytes) = self.read_from_checkout(path, id) {
            return Ok(bytes);
        }
        let stored = self.objects.read(id)?;
        if ensure_clear(&stored).is_ok() {
            return Ok(stored);
        }
        // Without a checkout to examine, the stored form is all there is.
        self.checkout.get_or_init(|| {
            let program = Program::at(self.location.clone()).ok()?;
            let work_tree = WorkTree::read(&program).ok()?;
            FilteredCheckout::new(program, &work_tree).ok()?
        });
        Ok(self.read_from_checkout(path, id).unwrap_or(stored))
    }

    fn read_from_checkout(&self, path: &RepoPath, id: ObjectId) -> Option<Vec<u8>> {
        if self.stored_id(path)? != id {
            return None;
        }
        self.checkout.get()?.as_ref()?.disk.read(path).ok()
    }

    /// The id that `git add` would give to the file on disk. `None` when it has no filter, or one that we cannot follow.
    pub(super) fn stored_id(&self, path: &RepoPath) -> Option<ObjectId> {
        let checkout = self.checkout.get()?.as_ref()?;
        let file = checkout.files.get(path.as_str())?;
        *file.stored.get_or_init(|| {
            let on_disk = checkout.disk.read(path).ok()?;
            if ensure_clear(&on_disk).is_err() || on_disk.is_empty() {
                None
            } else if file.filter == LFS_FILTER {
                self.lfs_pointer_id(&checkout.disk, path)
            } else if self.has_decrypted(checkout, file) && on_disk.len() <= limits::FILE_BYTES {
                self.encrypted_id(file, path, &on_disk)
            } else {
                None
            }
        })
    }

    fn lfs_pointer_id(&self, disk: &Disk, path: &RepoPath) -> Option<ObjectId> {
        let (file, size) = disk.open(path).ok()?;
        let digest = ObjectId::digest::<Sha256>(file).ok()?;
        let pointer = format!("{LFS_HEADER}oid sha256:{digest}\nsize {size}\n");
        ObjectId::of_blob(self.location.id_format, pointer.as_bytes())
    }

    /// With clear text on disk, whether the index has ciphertext. Then the user's own git has already run the filter
    /// on this very file, which is a state that no pull request can bring with it.
    fn has_decrypted(&self, checkout: &FilteredCheckout, file: &FilteredFile) -> bool {
        let smudge = format!("filter.{}.smudge", file.filter);
        let Some(indexed) = file.indexed else {
            return false;
        };
        checkout.program.config().text(&smudge).is_some()
            && self
                .objects
                .read(indexed)
                .is_ok_and(|stored| ensure_clear(&stored) == Err(Unreadable::Encrypted))
    }

    /// The one place where a filter runs: only its key can tell a touched file from an edited one.
    ///
    /// It runs in an empty directory, so that a command such as `./encrypt.sh` finds no file of the repository.
    fn encrypted_id(&self, file: &FilteredFile, path: &RepoPath, text: &[u8]) -> Option<ObjectId> {
        let elsewhere = tempfile::tempdir().ok()?;
        let attributes = format!("* filter={}\n", file.filter);
        fs::write(elsewhere.path().join(".gitattributes"), attributes).ok()?;
        let mut git = self.location.offline_git();
        git.current_dir(elsewhere.path())
            .args(["hash-object", "--stdin"])
            .arg(format!("--path={path}"));
        ObjectId::from_hex(output_of(&mut git, text).ok()?.to_str_lossy().trim())
    }
}

impl FilteredCheckout {
    /// `None` when the repository has no work tree.
    fn new(program: Program, work_tree: &WorkTree) -> Result<Option<Self>> {
        let location = program.location();
        let Some(top) = &location.top else {
            return Ok(None);
        };
        let mut disk = Disk::new(top.clone(), location.id_format);

        // Each regular file on disk, with what the index has for it.
        let mut on_disk = FxHashMap::default();
        let index = program.index()?;
        for entry in &index {
            if is_file_mode(entry.mode) && !entry.is_outside_checkout {
                on_disk.insert(entry.path.as_bytes(), entry.id);
            }
        }
        for (path, node) in &work_tree.unstaged {
            if node.as_ref().and_then(Node::file_content) == Some(Content::OnDisk) {
                on_disk.entry(path.as_bytes()).or_insert(None);
            } else {
                on_disk.remove(path.as_bytes());
            }
        }

        let mut git = program.git();
        git.args(["check-attr", "--stdin", "-z", "filter"]);
        let answers = output_of(&mut git, &bstr::join("\0", on_disk.keys()))?;
        let fields: Vec<&[u8]> = answers.split_str("\0").collect();
        let configured = program.config().filters();
        let mut files = FxHashMap::default();
        for &[raw, _attribute, filter] in fields.as_chunks().0 {
            let filter = filter.to_str_lossy().into_owned();
            if !configured.contains(&&*filter) {
                continue;
            }
            let indexed = on_disk.get(raw).copied().flatten();
            let stored = if work_tree.unstaged.contains_key(raw.as_bstr()) {
                OnceLock::new()
            } else {
                OnceLock::from(indexed)
            };
            let path = raw.to_str_lossy().into_owned();
            disk.note_name(&path, || raw.to_path_lossy().into_owned());
            let file = FilteredFile {
                filter,
                indexed,
                stored,
            };
            files.insert(path, file);
        }
        Ok(Some(Self {
            program,
            disk,
            files,
        }))
    }
}
