//! `archive-mode` and `archive-stray`: what makes an archive's hash differ between two checkouts of one commit.

use std::collections::BTreeMap;

use super::Subject;
use crate::finding::{Fault, Finding};
use crate::graph::{Archive, Files, Root, RootKind, Sense, Target, Via};
use crate::repo::{Checkout, RepoPath, Site};
use crate::warning::some_of;

pub(super) fn check(subject: &Subject<'_>, checkout: Option<&Checkout>) -> Vec<Finding> {
    let mut findings = Vec::new();
    // A block is cured once, however many instances it has.
    let mut strays = BTreeMap::<(&Site, &str), BTreeMap<RepoPath, String>>::new();
    for (_, candidate) in subject.roots() {
        for archive in candidate.archives() {
            let block = archive.address.split('[').next().unwrap_or_default();
            findings
                .extend((archive.has_mode == Some(false)).then(|| without_mode(archive, block)));
            for files in packed_dirs(archive) {
                let name_of = |path: &RepoPath| {
                    files
                        .name_of(path)
                        .filter(|_| !is_listed(&candidate.root, path))
                };
                if let Some(name) = archive.output.as_ref().and_then(name_of) {
                    findings.push(packs_itself(archive, block, &name));
                }
                let untracked = checkout
                    .map(|checkout| untracked(checkout, files, &candidate.root))
                    .unwrap_or_default();
                for path in untracked
                    .into_iter()
                    .filter(|path| Some(path) != archive.output.as_ref())
                {
                    if let Some(name) = name_of(&path) {
                        strays
                            .entry((&archive.site, block))
                            .or_default()
                            .insert(path, name);
                    }
                }
            }
        }
    }
    findings.extend(
        strays
            .iter()
            .map(|((site, block), files)| packs_untracked(site, block, files)),
    );
    findings
}

fn packed_dirs(archive: &Archive) -> impl Iterator<Item = &Files> {
    let sources = archive.sources.iter().filter(|_| archive.is_known_dir);
    sources.filter_map(|target| {
        if let Target::Files(files) = target {
            Some(&**files)
        } else {
            None
        }
    })
}

/// Whether a `fileset` would list the file. Analysis does not see it, so `excludes` may hold more than it knows.
fn is_listed(root: &Root, path: &RepoPath) -> bool {
    let mut listings = root
        .inputs
        .looks
        .iter()
        .filter(|look| look.via == Via::Read && look.sense == Sense::Existence);
    listings.any(|look| matches!(&look.target, Target::Files(files) if files.contains(path)))
}

fn untracked(checkout: &Checkout, files: &Files, root: &Root) -> Vec<RepoPath> {
    // Terragrunt leaves hidden files out of the copy that it runs in.
    let is_copied = |path: &RepoPath| {
        root.kind == RootKind::Terraform || *path == files.base || !path.name().starts_with('.')
    };
    let listing = checkout.list(&files.base, |path| {
        *path == files.base || (files.contains(path) && is_copied(path))
    });
    // A directory with nothing tracked in it is what a build has made, to be packed.
    if listing.has_tracked {
        listing.untracked
    } else {
        Vec::new()
    }
}

fn without_mode(archive: &Archive, block: &str) -> Finding {
    Finding::new(
        Fault::ArchiveMode,
        &archive.site,
        format!(
            "{block} has no output_file_mode, so the umask changes its hash and plans show false diffs"
        ),
        "Set `output_file_mode = \"0644\"` (\"0755\" if it holds a program). Or, in place of the archive's hash, use one \
         of the sources' content: `filebase64sha256(FILE)`, or \
         `base64sha256(join(\"\", [for f in fileset(DIR, \"**\") : \"${f}${filesha256(\"${DIR}/${f}\")}\"]))`",
    )
}

fn packs_itself(archive: &Archive, block: &str, name: &str) -> Finding {
    Finding::new(
        Fault::ArchiveStray,
        &archive.site,
        format!("{block} writes its output {name} into its own source_dir, so it packs itself"),
        format!("Move output_path out of source_dir, or add {name:?} to `excludes`"),
    )
}

fn packs_untracked(site: &Site, block: &str, files: &BTreeMap<RepoPath, String>) -> Finding {
    let names: std::collections::BTreeSet<String> =
        files.values().map(|name| format!("{name:?}")).collect();
    Finding::new(
        Fault::ArchiveStray,
        site,
        format!(
            "{block} packs what git does not track, so its hash differs between checkouts: {}",
            some_of(files.keys())
        ),
        format!(
            "Commit or delete each file, or name it in `excludes`: {}",
            some_of(names)
        ),
    )
}
