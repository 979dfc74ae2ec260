//! `archive-mode` and `archive-stray`: what makes an archive's hash differ between two checkouts of one commit.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::declared::{Archive, FileMode};
use crate::finding::{Fault, Finding};
use crate::graph::{Aspect, Deployment, FileGlob, FileSet, RootKind, Via};
use crate::repo::{Checkout, RepoPath, Site};
use crate::warning::some_of;

/// Packed files that git does not track, each with the name by which `excludes` would leave it out.
type Strays = BTreeMap<RepoPath, String>;

pub(super) fn check(subject: &Subject<'_>, checkout: Option<&Checkout>) -> Vec<Finding> {
    let archives = subject.is_reported.par_map(|id, is_reported| {
        if *is_reported {
            subject.analysis.archives(id)
        } else {
            Vec::new()
        }
    });

    let mut findings = Vec::new();
    // A block is cured once, however many instances it has.
    let mut strays_by_block = BTreeMap::<(&Site, &str), Strays>::new();
    for (id, deployment) in subject.reported() {
        for archive in &archives[id] {
            if archive.file_mode == FileMode::FromDisk {
                findings.push(lacks_mode(archive));
            }
            for dir in PackedDir::all_of(archive, deployment) {
                if let Some(name) = dir.name_of_output() {
                    findings.push(packs_itself(archive, &name));
                }
                if let Some(checkout) = checkout {
                    let block = (&archive.site, archive.block_address.as_str());
                    let strays = strays_by_block.entry(block).or_default();
                    strays.extend(dir.strays(checkout));
                }
            }
        }
    }
    for ((site, block), strays) in &strays_by_block {
        if !strays.is_empty() {
            findings.push(packs_strays(site, block, strays));
        }
    }
    findings
}

/// An archive's `source_dir`, or a directory that a link in it leads to.
struct PackedDir<'a> {
    files: &'a FileGlob,
    archive: &'a Archive,
    deployment: &'a Deployment,
}

impl<'a> PackedDir<'a> {
    /// None unless it is known what the archive packs.
    fn all_of(archive: &'a Archive, deployment: &'a Deployment) -> Vec<Self> {
        if !archive.packs_known_dir {
            return Vec::new();
        }
        let mut dirs = Vec::new();
        for source in &archive.sources {
            if let FileSet::Glob(files) = source {
                dirs.push(Self {
                    files,
                    archive,
                    deployment,
                });
            }
        }
        dirs
    }

    /// The name that a file at `path` has in the archive; `None` unless it is certainly packed.
    fn name_of(&self, path: &RepoPath) -> Option<String> {
        // `excludes` may be made from a `fileset`, which on disk lists files that no snapshot holds.
        if self.is_in_a_fileset(path) {
            return None;
        }
        self.files.name_of(path).map(String::from)
    }

    fn is_in_a_fileset(&self, path: &RepoPath) -> bool {
        self.deployment.inputs.iter().any(|input| {
            input.via == Via::Read
                && input.aspect == Aspect::Existence
                && matches!(&input.files, FileSet::Glob(glob) if glob.contains(path))
        })
    }

    fn name_of_output(&self) -> Option<String> {
        self.name_of(self.archive.output.as_ref()?)
    }

    fn strays(&self, checkout: &Checkout) -> Strays {
        let base = &self.files.base;
        // Terragrunt leaves hidden files out of the copy that it runs in.
        let is_copied = |path: &RepoPath| {
            self.deployment.kind == RootKind::Terraform || !path.name().starts_with('.')
        };
        let listing = checkout.list(base, |path| {
            path == base || (self.files.contains(path) && is_copied(path))
        });

        let mut strays = Strays::new();
        // A directory with nothing tracked in it is what a build has made, to be packed.
        if !listing.has_tracked {
            return strays;
        }
        for path in listing.untracked {
            let is_output = self.archive.output.as_ref() == Some(&path);
            if !is_output && let Some(name) = self.name_of(&path) {
                strays.insert(path, name);
            }
        }
        strays
    }
}

fn lacks_mode(archive: &Archive) -> Finding {
    const CURE: &str = "Set `output_file_mode = \"0644\"` (\"0755\" if it holds a program). \
        Or, in place of the archive's hash, use one of the sources' content: `filebase64sha256(FILE)`, or \
        `base64sha256(join(\"\", [for f in fileset(DIR, \"**\") : \"${f}${filesha256(\"${DIR}/${f}\")}\"]))`";
    let block = &archive.block_address;
    let cause = format!(
        "{block} has no output_file_mode, so the umask changes its hash and plans show false diffs"
    );
    Finding::new(Fault::ArchiveMode, &archive.site, cause, CURE)
}

fn packs_itself(archive: &Archive, name: &str) -> Finding {
    let block = &archive.block_address;
    Finding::new(
        Fault::ArchiveStray,
        &archive.site,
        format!("{block} writes its output {name} into its own source_dir, so it packs itself"),
        format!("Move output_path out of source_dir, or add {name:?} to `excludes`"),
    )
}

fn packs_strays(site: &Site, block: &str, strays: &Strays) -> Finding {
    let paths = some_of(strays.keys());
    let names: BTreeSet<String> = strays.values().map(|name| format!("{name:?}")).collect();
    let names = some_of(names);
    Finding::new(
        Fault::ArchiveStray,
        site,
        format!(
            "{block} packs what git does not track, so its hash differs between checkouts: {paths}"
        ),
        format!("Commit or delete each file, or name it in `excludes`: {names}"),
    )
}
