//! A directory's files as Terraform loads them, the same for every caller.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::definition::{Definition, Part};
use crate::eval::syntax::{Attribute, Block, Document, Item, Name};
use crate::graph::{Holder, Sense, Target, Via};
use crate::load::locate::Located;
use crate::load::names;
use crate::load::store::Store;
use crate::load::trail::mentions;
use crate::load::view::{Origin, View};
use crate::repo::{Dir, Node, RepoPath, Site, Unreadable};

#[derive(Default)]
pub(crate) struct Module {
    pub(crate) dir: RepoPath,
    /// Sorted by name.
    pub(crate) files: Vec<ModuleFile>,
    /// The variable and backend settings files that it owns.
    pub(super) settings: Vec<RepoPath>,
    links: Vec<RepoPath>,
    pub(crate) unreadable: Vec<(RepoPath, Unreadable)>,
    /// Blocks by a hash of their type and first label, and locals by name, with their index in the block.
    blocks: OnceLock<Vec<(u64, Place)>>,
    locals: OnceLock<FxHashMap<Name, Vec<(Place, usize)>>>,
    has_overrides: OnceLock<bool>,
}

/// The index of a file, and of an item in it.
type Place = (usize, usize);

#[derive(Clone)]
pub(crate) struct ModuleFile {
    pub(crate) name: Box<str>,
    /// Where its text is written: behind any link, or in the file whose `generate` block makes it.
    pub(crate) path: RepoPath,
    pub(crate) generated_at: Option<u32>,
    pub(crate) document: Arc<Document>,
}

impl Module {
    pub(crate) fn read(store: &Store, dir: &RepoPath) -> Self {
        let mut module = Self {
            dir: dir.clone(),
            ..Self::default()
        };
        let Some(entries) = store.snapshot.dir(dir) else {
            return module;
        };
        for entry in entries
            .entries()
            .iter()
            .filter(|entry| names::is_module_file(&entry.name))
        {
            let path = dir.child(&entry.name);
            let (path, content) = match &entry.node {
                Node::Link(_) => {
                    let place = store.snapshot.resolve(&path);
                    (place.path, place.node.and_then(Node::file_content))
                }
                node => (Some(path), node.file_content()),
            };
            let Some((path, content)) = path.zip(content) else {
                continue;
            };
            match store.parse(&path, content, crate::load::schema::syntax_of(&entry.name)) {
                Ok(document) => module.files.push(ModuleFile {
                    name: entry.name.clone(),
                    path,
                    generated_at: None,
                    document,
                }),
                Err(cause) => module.unreadable.push((path, cause)),
            }
        }
        module.find_owned(store, dir, entries);
        module
    }

    fn find_owned(&mut self, store: &Store, here: &RepoPath, dir: &Dir) {
        for entry in dir.entries() {
            let name = &*entry.name;
            let is_settings = names::is_variable_file(name) || is_backend_settings(name);
            if let Some(inner) = store.snapshot.open(&entry.node) {
                if !names::holds_configuration(inner) {
                    self.find_owned(store, &here.child(name), inner);
                }
            } else if (is_settings || matches!(entry.node, Node::Link(_)))
                && names::counts_unread(&self.dir, &here.child(name))
            {
                self.settings.extend(is_settings.then(|| here.child(name)));
                self.links
                    .extend(matches!(entry.node, Node::Link(_)).then(|| here.child(name)));
            }
        }
    }

    /// This module with `files` laid over it, as in Terragrunt's working copy in `dir`.
    pub(crate) fn overlaid(
        &self,
        dir: &RepoPath,
        files: impl IntoIterator<Item = ModuleFile>,
    ) -> Self {
        let mut all: Vec<ModuleFile> = self.files.iter().cloned().chain(files).collect();
        all.reverse();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|a, b| a.name == b.name);
        Self {
            dir: dir.clone(),
            files: all,
            ..Self::default()
        }
    }

    /// Records the look at all that the module owns, and at what its links lead to.
    pub(in crate::load) fn note(&self, view: &View<'_>, origin: &Origin, opens: Option<Holder>) {
        view.note(
            origin,
            Target::Module(self.dir.clone()),
            Sense::Parsed,
            opens,
        );
        if origin.holder.is_none() {
            return;
        }
        self.unreadable
            .iter()
            .for_each(|(path, cause)| view.unreadable(path, cause));
        for link in &self.links {
            let origin = Origin {
                holder: opens.or(origin.holder),
                via: Via::Symlink,
                site: Site {
                    file: link.clone(),
                    line: 1,
                },
            };
            let place = view.store.snapshot.resolve(link);
            match place.node.and_then(|node| view.store.snapshot.open(node)) {
                // A module behind a link counts when it is called, and a link to a parent would take in everything.
                Some(dir)
                    if names::holds_configuration(dir)
                        || place.path.is_some_and(|target| target.contains(link)) => {}
                Some(_) => drop(view.look_beneath(
                    &origin,
                    link,
                    None,
                    &Arc::from([]),
                    Sense::BytesAndMode,
                    None,
                )),
                None if names::is_hcl(link.name()) => {
                    let targets =
                        view.look(&origin, &Located::Exact(link.clone()), Sense::Parsed, None);
                    view.record()
                        .usage
                        .linked_files
                        .extend(targets.into_iter().map(|target| target.real));
                }
                None => drop(view.look(
                    &origin,
                    &Located::Exact(link.clone()),
                    Sense::BytesAndMode,
                    None,
                )),
            }
        }
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.files
            .iter()
            .flat_map(|file| file.document.items().map(move |item| Part { file, item }))
    }

    fn part(&self, (file, item): Place) -> Option<Part<'_>> {
        let file = self.files.get(file)?;
        Some(Part {
            file,
            item: file.document.item(item)?,
        })
    }

    fn places(&self) -> impl Iterator<Item = (Place, Item<'_>)> {
        let files = self.files.iter().enumerate();
        files.flat_map(|(file, source)| {
            source
                .document
                .items()
                .enumerate()
                .map(move |(index, item)| ((file, index), item))
        })
    }

    fn parts_named<'m>(&'m self, kind: &str, label: &str) -> impl Iterator<Item = Part<'m>> {
        let key = |kind: &str, label: &str| FxBuildHasher.hash_one((kind, label));
        let index = self.blocks.get_or_init(|| {
            let named = self
                .places()
                .filter(|(_, item)| !matches!(item.kind(), "locals" | "terraform"));
            let mut index: Vec<_> = named
                .map(|(place, item)| (key(item.kind(), item.label()), place))
                .collect();
            index.sort_unstable();
            index
        });
        let wanted = key(kind, label);
        let alike = index[index.partition_point(|(key, _)| *key < wanted)..]
            .iter()
            .take_while(move |(key, _)| *key == wanted);
        let parts = alike.filter_map(|(_, place)| self.part(*place));
        parts.filter(move |part| part.item.kind() == kind && part.item.label() == label)
    }

    /// The blocks with this type and name. There are two when `x.tf` and `x.tofu` both define it.
    pub(crate) fn definitions(&self, kind: &str, label: &str) -> Vec<Definition<'_>> {
        self.parts_named(kind, label)
            .flat_map(|part| self.definitions_from(part))
            .collect()
    }

    pub(super) fn has_overrides(&self) -> bool {
        *self
            .has_overrides
            .get_or_init(|| self.files.iter().any(ModuleFile::is_override))
    }

    /// What `base` becomes once overridden: for Terraform, and for OpenTofu where that differs. Nothing for an override.
    pub(crate) fn definitions_from<'m>(&'m self, base: Part<'m>) -> Vec<Definition<'m>> {
        if !self.has_overrides() {
            return vec![Definition {
                base,
                overrides: Vec::new(),
            }];
        }
        let labels = |part: Part<'m>| part.block().map(|block| &block.labels);
        let same = self
            .parts_named(base.item.kind(), base.item.label())
            .filter(|part| labels(*part) == labels(base));
        let (overrides, bases): (Vec<Part<'m>>, Vec<Part<'m>>) =
            same.partition(|part| part.file.is_override());
        if base.file.is_override() {
            return if bases.is_empty() {
                vec![Definition {
                    base,
                    overrides: Vec::new(),
                }]
            } else {
                Vec::new()
            };
        }
        let plain: Vec<Part<'m>> = overrides
            .iter()
            .copied()
            .filter(|part| !part.file.is_tofu())
            .collect();
        let for_terraform =
            (plain.len() < overrides.len() && !base.file.is_tofu()).then_some(Definition {
                base,
                overrides: plain,
            });
        for_terraform
            .into_iter()
            .chain([Definition { base, overrides }])
            .collect()
    }

    /// The definitions of a local that are in force.
    pub(crate) fn local(&self, name: &str) -> Vec<(Part<'_>, &Attribute)> {
        let index = self.locals.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for (place, item) in self.places().filter(|(_, item)| item.kind() == "locals") {
                for (at, attribute) in item
                    .parsed()
                    .block()
                    .iter()
                    .flat_map(|block| &block.body.attributes)
                    .enumerate()
                {
                    index
                        .entry(attribute.name.clone())
                        .or_default()
                        .push((place, at));
                }
            }
            index
        });
        let written = |(place, at): &(Place, usize)| {
            let part = self.part(*place)?;
            Some((part, part.block()?.body.attributes.get(*at)?))
        };
        in_force(
            index
                .get(name)
                .into_iter()
                .flatten()
                .filter_map(written)
                .collect(),
        )
    }

    /// The `backend` and `cloud` blocks that are in force.
    pub(crate) fn backends(&self) -> Vec<(Part<'_>, &Block)> {
        fn backend(part: Part<'_>) -> Option<&Block> {
            part.block()?
                .body
                .blocks
                .iter()
                .find(|block| matches!(&*block.kind, "backend" | "cloud"))
        }
        let may_have_one = |item: Item<'_>| {
            item.kind() == "terraform"
                && ["backend", "cloud"]
                    .iter()
                    .any(|word| mentions(item.text(), word))
        };
        let parts = self.parts().filter(|part| may_have_one(part.item));
        in_force(
            parts
                .filter_map(|part| Some((part, backend(part)?)))
                .collect(),
        )
    }

    pub(crate) fn has_block(&self, kind: &str) -> bool {
        self.parts().any(|part| part.item.kind() == kind)
    }

    pub(crate) fn automatic_variables(&self) -> impl Iterator<Item = &RepoPath> {
        self.settings
            .iter()
            .filter(|file| names::is_automatic_variable_file(file.name()) && file.dir() == self.dir)
    }
}

pub(super) fn is_backend_settings(name: &str) -> bool {
    name.ends_with(".tfbackend")
        || (name.contains("backend")
            && [".hcl", ".conf", ".config", ".tfvars"]
                .iter()
                .any(|ending| name.ends_with(ending)))
}

/// Of several definitions of one thing, the last override wins. One that only OpenTofu loads counts beside it.
fn in_force<T>(mut parts: Vec<(Part<'_>, T)>) -> Vec<(Part<'_>, T)> {
    if let Some(winner) = parts
        .iter()
        .rposition(|(part, _)| part.file.is_override() && !part.file.is_tofu())
    {
        let winner = parts.remove(winner);
        parts.retain(|(part, _)| part.file.is_override() && part.file.is_tofu());
        parts.push(winner);
    }
    parts
}

impl ModuleFile {
    fn is_override(&self) -> bool {
        names::is_override_file(&self.name)
    }

    pub(crate) fn is_tofu(&self) -> bool {
        names::is_tofu_file(&self.name)
    }
}
