//! The commits of a branch, along first parents.

use anyhow::Result;
use bstr::ByteSlice;

use super::git::Git;
use super::id::ObjectId;

/// The latest commits of a branch, newest first.
pub(crate) struct Lineage {
    pub(crate) commits: Vec<BranchCommit>,
    pub(crate) end: LineageEnd,
}

pub(crate) struct BranchCommit {
    pub(crate) id: ObjectId,
    pub(crate) first_parent: ObjectId,
    /// The first line of its message.
    pub(crate) subject: String,
}

/// Why a lineage has no more commits.
#[derive(Clone, Copy)]
pub(crate) enum LineageEnd {
    /// It has as many as were asked for.
    Enough,
    /// The next commit has no parent.
    FirstCommit(ObjectId),
    /// This shallow clone lacks the parent of the next commit.
    Cut(ObjectId),
}

impl Git {
    /// Up to `count` commits from `tip` backwards, each with a parent that the clone has.
    pub(crate) fn lineage(&self, tip: ObjectId, count: usize) -> Result<Lineage> {
        let cuts = self.cuts(&[tip], None)?;
        let mut commits = Vec::new();
        let mut id = tip;
        let end = loop {
            if commits.len() == count {
                break LineageEnd::Enough;
            }
            if cuts.contains(&id) {
                break LineageEnd::Cut(id);
            }
            let Some(&first_parent) = self.objects.commit(id)?.parents.first() else {
                break LineageEnd::FirstCommit(id);
            };
            commits.push(BranchCommit {
                id,
                first_parent,
                subject: self.subject(id),
            });
            id = first_parent;
        };
        Ok(Lineage { commits, end })
    }

    fn subject(&self, commit: ObjectId) -> String {
        let object = self.objects.read(commit).unwrap_or_default();
        let text = object.to_str_lossy();

        // An empty line ends the header.
        let mut message = text.lines().skip_while(|line| !line.is_empty());
        let subject = message.find(|line| !line.trim().is_empty());
        subject.unwrap_or_default().trim().to_owned()
    }
}
