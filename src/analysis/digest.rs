//! Fingerprints of inputs. A digest takes in just those facts about a file whose change would select the root.
//!
//! It mirrors `select::ChangeSet`, which asks the same looks what they see of a change. Content enters as git's id,
//! so no committed file is read and line-ending rules apply as they do to a commit.

use std::collections::BTreeSet;
use std::fmt;

use rayon::prelude::*;
use sha2::{Digest as _, Sha256};

use super::Analysis;
use super::loose::Declarations;
use crate::graph::{Archive, Files, Sense, Target};
use crate::load::names;
use crate::memo::Memo;
use crate::repo::{Node, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    /// Each field is preceded by its length, so that no two lists run together alike.
    fn of<T: AsRef<[u8]>>(fields: impl IntoIterator<Item = T>) -> Self {
        let mut hasher = Sha256::new();
        for field in fields {
            hasher.update((field.as_ref().len() as u64).to_le_bytes());
            hasher.update(field);
        }
        Self(hasher.finalize().into())
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// An input whose content has no id. A digest that left it out would give two different states one cache key.
#[derive(Clone, Debug)]
pub(crate) enum Unidentified {
    Submodule(RepoPath),
    File(RepoPath),
}

impl fmt::Display for Unidentified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Submodule(path) => write!(
                f,
                "the submodule {path} holds changes that are not committed. Commit them"
            )?,
            Self::File(path) => write!(f, "{path} cannot be read. Correct its permissions")?,
        }
        f.write_str(", or pass `--head HEAD`")
    }
}

impl std::error::Error for Unidentified {}

/// `None` when there is nothing to see, so that a look in vain is the same as no look.
type Seen = Result<Option<Digest>, Unidentified>;

pub(crate) struct Digests<'a> {
    analysis: &'a Analysis,
    looks: Memo<(Target, Sense), Seen>,
    /// For each root, what `watch` blocks and loose variable files add.
    extras: Vec<Vec<Seen>>,
}

impl<'a> Digests<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Self {
        let mut digests = Self {
            analysis,
            looks: Memo::default(),
            extras: vec![Vec::new(); analysis.roots.len()],
        };
        digests.add_watches();
        digests.add_loose_files();
        digests
    }

    /// The digest of the graph's root at `index`.
    pub(crate) fn of_root(&self, index: usize) -> Result<Digest, Unidentified> {
        let root = &self.analysis.graph.roots[index];
        let looks = root
            .inputs
            .looks
            .iter()
            .map(|look| self.seen(&look.target, look.sense));
        // Any change selects a root whose inputs are not all known.
        let everything = || {
            self.seen(
                &Target::Files(Files::all_of(RepoPath::top()).into()),
                Sense::BytesAndMode,
            )
        };
        let all = looks
            .chain(root.cut_short.is_some().then(everything))
            .chain(self.extras[index].iter().cloned());
        Ok(Digest::of([
            root.path.as_str().as_bytes(),
            combined(all)?.as_ref(),
        ]))
    }

    pub(crate) fn of_archive(&self, archive: &Archive) -> Result<Digest, Unidentified> {
        let sense = if archive.has_mode == Some(true) {
            Sense::Bytes
        } else {
            Sense::BytesAndMode
        };
        combined(
            archive
                .sources
                .iter()
                .map(|source| self.seen(source, sense)),
        )
    }

    fn seen(&self, target: &Target, sense: Sense) -> Seen {
        // A module's script may be run, so its mode counts.
        let sense = if matches!(target, Target::Module(_)) {
            Sense::BytesAndMode
        } else {
            sense
        };
        self.looks.get((target.clone(), sense), || {
            self.of_nodes(&self.nodes(target), sense)
        })
    }

    fn nodes(&self, target: &Target) -> Vec<(RepoPath, &'a Node)> {
        let snapshot = &*self.analysis.store.snapshot;
        let at = |path: RepoPath| snapshot.node(&path).map(|node| (path, node));
        let redirect = |path: &RepoPath| {
            path.ancestors()
                .filter_map(at)
                .find(|(_, node)| node.redirects())
        };
        let (base, mut nodes) = match target {
            Target::Module(dir) => (dir, self.owned_by(dir)),
            Target::File(path) => (
                path,
                Vec::from_iter(at(path.clone()).filter(|(_, node)| !node.is_dir())),
            ),
            Target::Files(files) => {
                let is_deep = files
                    .include
                    .as_ref()
                    .is_some_and(|include| include.depth() > 0);
                let may_hold_some = |path: &RepoPath, node: &Node| {
                    is_deep && node.redirects() && files.name_of(path).is_some()
                };
                (
                    &files.base,
                    self.leaves(&files.base, |path, node| {
                        files.contains(path) || may_hold_some(path, node)
                    }),
                )
            }
            Target::Upward {
                name,
                nearest,
                farthest,
            } => {
                return Target::tried(name, nearest, farthest)
                    .filter_map(at)
                    .collect();
            }
        };
        nodes.extend(redirect(base));
        nodes
    }

    fn leaves(
        &self,
        base: &RepoPath,
        is_wanted: impl Fn(&RepoPath, &Node) -> bool,
    ) -> Vec<(RepoPath, &'a Node)> {
        let (snapshot, mut leaves) = (&*self.analysis.store.snapshot, Vec::new());
        if let Some(node) = snapshot.node(base) {
            snapshot.for_each_leaf(base, node, &mut |path, node| {
                leaves.extend(is_wanted(&path, node).then_some((path, node)));
            });
        }
        leaves
    }

    fn owned_by(&self, dir: &RepoPath) -> Vec<(RepoPath, &'a Node)> {
        let (snapshot, ignored) = (&self.analysis.store.snapshot, &self.analysis.rules.ignore);
        self.leaves(dir, |path, _| {
            names::owner(snapshot, path).as_ref() == Some(dir) && !ignored.covers(path)
        })
    }

    fn of_nodes(&self, nodes: &[(RepoPath, &Node)], sense: Sense) -> Seen {
        let mut fields: Vec<Vec<u8>> = Vec::with_capacity(3 * nodes.len());
        for (path, node) in nodes {
            let (kind, has_content) = match node {
                Node::Dir(_) => ("directory", false),
                Node::Link(_) => ("link", true),
                Node::Submodule(_) => ("submodule", true),
                Node::File {
                    executable: true, ..
                } if sense == Sense::BytesAndMode => ("program", true),
                Node::File { .. } => ("file", sense != Sense::Existence),
            };
            let id = match (
                has_content.then(|| self.analysis.store.snapshot.id(path, node)),
                node,
            ) {
                (None, _) => Vec::new(),
                (Some(Some(id)), _) => id.as_bytes().to_vec(),
                (Some(None), Node::Submodule(_)) => {
                    return Err(Unidentified::Submodule(path.clone()));
                }
                (Some(None), _) => return Err(Unidentified::File(path.clone())),
            };
            fields.extend([path.as_str().into(), kind.into(), id]);
        }
        Ok((!fields.is_empty()).then(|| Digest::of(fields)))
    }

    fn add_watches(&mut self) {
        let Analysis { rules, graph, .. } = self.analysis;
        for watch in &rules.watches {
            let files = self.leaves(&RepoPath::top(), |path, _| watch.files.covers(path));
            let seen = self.of_nodes(&files, Sense::BytesAndMode);
            let roots = watch
                .roots
                .as_ref()
                .map_or_else(|| (0..graph.roots.len()).collect(), |it| graph.named_by(it));
            roots
                .into_iter()
                .for_each(|root| self.extras[root].push(seen.clone()));
        }
    }

    /// Each variable counts for the roots that a change to it alone would select.
    fn add_loose_files(&mut self) {
        let Analysis {
            roots, loose_files, ..
        } = self.analysis;
        let declarations = Declarations::new(if loose_files.is_empty() { &[] } else { roots });
        let given = loose_files.par_iter().flat_map_iter(|file| {
            self.variables(file, &declarations)
                .into_iter()
                .flat_map(|(name, seen)| {
                    let chosen = declarations.guess(file, [name.as_str()]).chosen;
                    chosen
                        .into_iter()
                        .map(move |(root, _)| (root, seen.clone()))
                })
        });
        let given: Vec<(usize, Seen)> = given.collect();
        given
            .into_iter()
            .for_each(|(root, seen)| self.extras[root].push(seen));
    }

    /// The variables that `file` sets, each with a digest of its value. A faulty file stands for each of its values.
    fn variables(&self, file: &RepoPath, declarations: &Declarations<'_>) -> Vec<(String, Seen)> {
        let whole = || self.seen(&Target::File(file.clone()), Sense::BytesAndMode);
        let Some(Ok(document)) = self.analysis.store.document(file) else {
            return declarations
                .names()
                .map(|name| (name.to_owned(), whole()))
                .collect();
        };
        let names = document.items().map(|item| item.kind().to_owned());
        match document.meaning() {
            Some(values) => {
                let digests = values
                    .iter()
                    .map(|value| Ok(Some(Digest::of([file.as_str(), &format!("{value:?}")]))));
                names.zip(digests).collect()
            }
            None => names.map(|name| (name, whole())).collect(),
        }
    }
}

/// The same whatever the order of the looks and however often each was taken.
fn combined(parts: impl Iterator<Item = Seen>) -> Result<Digest, Unidentified> {
    Ok(Digest::of(
        parts
            .filter_map(Result::transpose)
            .collect::<Result<BTreeSet<Digest>, _>>()?,
    ))
}
