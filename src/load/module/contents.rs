//! What a module's directory holds, and its blocks by name.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::address::Address;
use super::definition::{Definition, Part, Written};
use super::file::ModuleFile;
use super::overrides::Overrides;
use super::references::ReferenceGraph;
use crate::eval::syntax::{Block, Name};
use crate::load::facts::MODELLED_DATA_SOURCES;
use crate::names;
use crate::repo::{RepoPath, Unreadable};

type PositionsByName = FxHashMap<Name, Vec<Position>>;

#[derive(Default)]
pub(crate) struct Module {
    pub(crate) dir: RepoPath,
    /// Sorted by name.
    pub(crate) files: Vec<ModuleFile>,
    pub(crate) listing: Listing,
    /// Sorted by a hash of the block's type and labels.
    blocks: OnceLock<Vec<(u64, Position)>>,
    /// Each with its index in its block.
    locals: OnceLock<FxHashMap<Name, Vec<(Position, usize)>>>,
    modelled: OnceLock<Box<PositionsByName>>,
    resources: OnceLock<Box<PositionsByName>>,
    references: OnceLock<Box<ReferenceGraph>>,
    has_overrides: bool,
    overrides: OnceLock<Box<Overrides>>,
}

/// What else a module's directory holds.
#[derive(Default)]
pub(crate) struct Listing {
    /// The names of its files of configuration that Terraform does not load, such as `terragrunt.hcl`.
    pub(crate) other_configuration: Vec<Box<str>>,
    /// The variable files and backend files that it owns.
    pub(crate) settings: Vec<RepoPath>,
    pub(crate) test_files: Vec<RepoPath>,
    /// The symbolic links that it owns.
    pub(crate) links: Vec<RepoPath>,
    pub(crate) unreadable: Vec<(RepoPath, Unreadable)>,
    /// Its files lie in a submodule, and cannot be seen.
    pub(crate) is_in_submodule: bool,
    pub(crate) has_terramate_files: bool,
}

/// Where an item is among the module's files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Position {
    file: usize,
    pub(super) item: usize,
}

impl Module {
    /// `files` must be sorted by name.
    pub(crate) fn new(dir: RepoPath, files: Vec<ModuleFile>, listing: Listing) -> Self {
        Self {
            dir,
            has_overrides: files.iter().any(ModuleFile::is_override),
            files,
            listing,
            ..Self::default()
        }
    }

    /// This module with `files` laid over it, as in a working copy in `dir`. Of two with one name, the later wins.
    pub(crate) fn overlaid(&self, dir: &RepoPath, files: Vec<ModuleFile>) -> Self {
        let mut all: Vec<ModuleFile> = self.files.iter().cloned().chain(files).rev().collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|a, b| a.name == b.name);
        all.shrink_to_fit();
        Self::new(dir.clone(), all, Listing::default())
    }

    pub(crate) fn holds_configuration(&self) -> bool {
        let listing = &self.listing;
        !(self.files.is_empty()
            && listing.other_configuration.is_empty()
            && listing.unreadable.is_empty())
    }

    /// Whether it has the file of configuration `name`, which is no `.tf` file.
    pub(crate) fn has_file(&self, name: &str) -> bool {
        self.listing
            .other_configuration
            .iter()
            .any(|other| &**other == name)
    }

    pub(crate) fn automatic_variable_files(&self) -> impl Iterator<Item = &RepoPath> {
        let settings = self.listing.settings.iter();
        settings.filter(|file| self.loads_unasked(file))
    }

    pub(crate) fn loads_unasked(&self, file: &RepoPath) -> bool {
        names::is_automatic_variable_file(file.name()) && file.dir() == self.dir
    }

    pub(crate) fn references(&self) -> &ReferenceGraph {
        self.references
            .get_or_init(|| Box::new(ReferenceGraph::new(&self.files)))
    }

    /// Whether every file can be read, and parses into blocks.
    pub(crate) fn parses(&self) -> bool {
        self.listing.unreadable.is_empty()
            && self.files.iter().all(|file| file.code.mentions().is_some())
    }

    /// What its blocks define, in their order and with any repeats. This parses all of it.
    pub(crate) fn defined(&self) -> impl Iterator<Item = &Address> {
        let files = self.files.iter().filter_map(|file| file.code.mentions());
        files.flat_map(|mentions| &mentions.defined)
    }

    /// Whether no file but an override defines `address`.
    pub(crate) fn is_only_in_overrides(&self, address: &Address) -> bool {
        let defines = |file: &ModuleFile| {
            let mentions = file.code.mentions();
            mentions.is_some_and(|mentions| mentions.defined.contains(address))
        };
        let mut files = self.files.iter();
        self.has_overrides
            && files
                .clone()
                .any(|file| file.is_override() && defines(file))
            && !files.any(|file| !file.is_override() && defines(file))
    }

    pub(crate) fn has_settings_that_refer(&self) -> bool {
        let mut files = self.files.iter().filter_map(|file| file.code.mentions());
        files.any(|mentions| mentions.has_settings_that_refer)
    }

    pub(crate) fn users_of(&self, used: &Address) -> impl Iterator<Item = &Address> {
        let files = self.files.iter().filter_map(|file| file.code.mentions());
        files.flat_map(|mentions| mentions.users_of(used))
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.files
            .iter()
            .enumerate()
            .flat_map(|(file_index, file)| {
                let items = file.document().items().enumerate();
                items.map(move |(item_index, item)| Part {
                    file,
                    item,
                    position: Position {
                        file: file_index,
                        item: item_index,
                    },
                })
            })
    }

    pub(crate) fn parts_of<'m>(&'m self, kind: &str) -> impl Iterator<Item = Part<'m>> {
        self.parts().filter(move |part| part.item.is_of_kind(kind))
    }

    fn part(&self, position: Position) -> Option<Part<'_>> {
        let file = self.files.get(position.file)?;
        let item = file.document().item(position.item)?;
        Some(Part {
            file,
            item,
            position,
        })
    }

    fn parts_named<'m>(&'m self, kind: &str, label: &str) -> impl Iterator<Item = Part<'m>> {
        let key = |kind: &str, label: &str| FxBuildHasher.hash_one((kind, label));
        let index = self.blocks.get_or_init(|| {
            let mut index = Vec::new();
            for Part { item, position, .. } in self.parts() {
                if !matches!(item.kind(), "locals" | "terraform") {
                    index.push((key(item.kind(), item.label()), position));
                }
            }
            index.sort_unstable();
            index
        });
        let wanted = key(kind, label);
        index[index.partition_point(|(key, _)| *key < wanted)..]
            .iter()
            .take_while(move |(key, _)| *key == wanted)
            .filter_map(|(_, position)| self.part(*position))
            .filter(move |part| part.item.kind() == kind && part.item.label() == label)
    }

    /// The blocks with this type and first label. A name has two when `x.tf` and `x.tofu` both define it.
    pub(crate) fn definitions(&self, kind: &str, label: &str) -> Vec<Definition<'_>> {
        self.parts_named(kind, label)
            .flat_map(|part| self.definitions_from(part))
            .collect()
    }

    /// [`Self::definitions`] for one of the [`MODELLED_DATA_SOURCES`], by its second label.
    pub(crate) fn modelled(&self, kind: &str, block_type: &str, name: &str) -> Vec<Definition<'_>> {
        let is_modelled = |part: &Part<'_>| MODELLED_DATA_SOURCES.contains(&part.item.label());
        let by_name = self
            .modelled
            .get_or_init(|| by_second_label(self.parts().filter(is_modelled)));
        self.among(by_name, kind, block_type, name)
    }

    /// The same for any resource or data source. The first call parses every block.
    pub(crate) fn resource(&self, kind: &str, block_type: &str, name: &str) -> Vec<Definition<'_>> {
        let by_name = self.resources.get_or_init(|| by_second_label(self.parts()));
        self.among(by_name, kind, block_type, name)
    }

    fn among(
        &self,
        by_name: &PositionsByName,
        kind: &str,
        block_type: &str,
        name: &str,
    ) -> Vec<Definition<'_>> {
        let parts = by_name
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(|at| self.part(*at));
        parts
            .filter(|part| part.item.is_of_kind(kind) && part.item.label() == block_type)
            .flat_map(|part| self.definitions_from(part))
            .collect()
    }

    pub(crate) fn has_overrides(&self) -> bool {
        self.has_overrides
    }

    /// What `base` becomes once overridden: for Terraform, and for OpenTofu where that differs. Nothing for an override.
    pub(crate) fn definitions_from<'m>(&'m self, base: Part<'m>) -> Vec<Definition<'m>> {
        if !self.has_overrides {
            return vec![Definition::plain(base)];
        }
        let all = self
            .overrides
            .get_or_init(|| Box::new(Overrides::new(self.parts())));
        if all.is_applied(base) {
            return Vec::new();
        }
        let positions = all.of(base).iter();
        let overrides: Vec<Part<'m>> = positions.filter_map(|at| self.part(*at)).collect();
        let mut definitions = Vec::new();
        let for_terraform: Vec<Part<'m>> = overrides
            .iter()
            .copied()
            .filter(|part| !part.file.is_tofu())
            .collect();
        if for_terraform.len() < overrides.len() && !base.file.is_tofu() {
            definitions.push(Definition {
                base,
                overrides: for_terraform,
            });
        }
        // OpenTofu passes over `x.tf` where there is an `x.tofu`.
        let for_tofu = overrides
            .into_iter()
            .filter(|part| !self.has_tofu_twin(part.file))
            .collect();
        definitions.push(Definition {
            base,
            overrides: for_tofu,
        });
        definitions
    }

    pub(crate) fn has_tofu_twin(&self, file: &ModuleFile) -> bool {
        let twin = match file.name.strip_suffix(".tf.json") {
            Some(stem) => Some(format!("{stem}.tofu.json")),
            None => file
                .name
                .strip_suffix(".tf")
                .map(|stem| format!("{stem}.tofu")),
        };
        twin.is_some_and(|twin| self.files.iter().any(|other| *other.name == twin))
    }

    /// The definitions of a local that are in force.
    pub(crate) fn local(&self, name: &str) -> Vec<Written<'_>> {
        let index = self.locals.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for part in self.parts_of("locals") {
                let attributes = part
                    .block()
                    .into_iter()
                    .flat_map(|block| &block.body.attributes);
                for (at, attribute) in attributes.enumerate() {
                    index
                        .entry(attribute.name.clone())
                        .or_default()
                        .push((part.position, at));
                }
            }
            index
        });
        let written = index
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(|(position, at)| {
                let part = self.part(*position)?;
                Some(part.with(part.block()?.body.attributes.get(*at)?))
            });
        self.in_force(written.collect(), |written| written.part.file)
    }

    /// The `backend` and `cloud` blocks that are in force.
    pub(crate) fn backends(&self) -> Vec<(Part<'_>, &Block)> {
        let written = self.parts_of("terraform").filter_map(|part| {
            let mut blocks = part.block()?.body.blocks.iter();
            Some((
                part,
                blocks.find(|block| matches!(&*block.kind, "backend" | "cloud"))?,
            ))
        });
        self.in_force(written.collect(), |(part, _)| part.file)
    }

    /// Drops the definitions of one thing that an override replaces for Terraform and OpenTofu alike.
    fn in_force<T>(&self, mut definitions: Vec<T>, file_of: impl Fn(&T) -> &ModuleFile) -> Vec<T> {
        let is_loaded_by_both = |file: &ModuleFile| !file.is_tofu() && !self.has_tofu_twin(file);
        let winner = definitions
            .iter()
            .map(&file_of)
            .rposition(|file| file.is_override() && is_loaded_by_both(file));
        if let Some(winner) = winner {
            definitions.drain(..winner);
            definitions.retain(|definition| file_of(definition).is_override());
        }
        definitions
    }
}

fn by_second_label<'m>(parts: impl Iterator<Item = Part<'m>>) -> Box<PositionsByName> {
    let mut by_name = Box::<PositionsByName>::default();
    for part in parts {
        if let Some(name) = part.block().and_then(|block| block.labels.get(1)) {
            by_name.entry(name.clone()).or_default().push(part.position);
        }
    }
    by_name
}
