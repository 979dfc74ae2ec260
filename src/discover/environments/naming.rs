//! Which environment a variable file or a backend file is named for.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::discover::audience::SHARED_NAMES;
use crate::discover::settings_file::SettingsFile;
use crate::repo::RepoPath;

/// Words that say what kind of file or folder this is, and not whose.
const FILLERS: [&str; 26] = [
    "terraform",
    "tofu",
    "tf",
    "tfvars",
    "tfbackend",
    "auto",
    "json",
    "hcl",
    "conf",
    "cfg",
    "txt",
    "backend",
    "backends",
    "config",
    "configs",
    "var",
    "vars",
    "variables",
    "values",
    "settings",
    "env",
    "envs",
    "environment",
    "environments",
    "workspace",
    "workspaces",
];
/// In the name of a backend file, these are fillers too.
const BACKEND_WORDS: [&str; 14] = [
    "s3",
    "gcs",
    "azurerm",
    "local",
    "remote",
    "consul",
    "http",
    "pg",
    "kubernetes",
    "oss",
    "cos",
    "oci",
    "state",
    "tfstate",
];
const SEPARATORS: [char; 3] = ['.', '-', '_'];

pub(super) struct NamedFile<'f> {
    pub(super) file: &'f SettingsFile,
    /// `None` for a file that is for every environment.
    pub(super) name: Option<String>,
    /// The folder that has this name.
    pub(super) folder: Option<RepoPath>,
}

/// What a file's own name and its folders say, before the other files are looked at.
struct Hints<'f> {
    file: &'f SettingsFile,
    stem: String,
    /// The nearest folder with a name of its own that does not hold the root.
    folder: Option<(RepoPath, String)>,
}

/// `files` are for the root in `root`.
pub(super) fn name_each<'f>(root: &RepoPath, files: &[&'f SettingsFile]) -> Vec<NamedFile<'f>> {
    let mut all: Vec<Hints<'f>> = files.iter().map(|file| Hints::of(root, file)).collect();
    tell_folders_apart(root, &mut all);
    let of_environments = folders_of_environments(&all);
    let beside = grouped(&all, |hints| &hints.folder);
    let decide = |hints: &Hints<'f>| hints.decide(&of_environments, &beside[&hints.folder]);
    all.iter().map(decide).collect()
}

fn grouped<'h, 'f, K: Eq + Hash>(
    all: &'h [Hints<'f>],
    key: impl Fn(&'h Hints<'f>) -> K,
) -> FxHashMap<K, Vec<&'h Hints<'f>>> {
    let mut groups = FxHashMap::<K, Vec<_>>::default();
    for hints in all {
        groups.entry(key(hints)).or_default().push(hints);
    }
    groups
}

fn lie_in_several_folders(group: &[&Hints<'_>]) -> bool {
    let mut folders = group.iter().filter_map(|hints| hints.folder.as_ref());
    let first = folders.next();
    folders.any(|folder| Some(folder) != first)
}

/// A folder is an environment's when it holds a file that its own name cannot place, or that is named like it.
fn folders_of_environments<'h>(all: &'h [Hints<'_>]) -> FxHashSet<&'h RepoPath> {
    let mut folders = FxHashSet::default();
    for namesakes in grouped(all, |hints| (&hints.stem, hints.is_for_backend())).values() {
        let is_repeated = lie_in_several_folders(namesakes);
        for hints in namesakes {
            if let Some((folder, name)) = &hints.folder
                && (is_repeated || hints.stem.is_empty() || *name == hints.stem)
            {
                folders.insert(folder);
            }
        }
    }
    folders
}

/// `dev/eu/terraform.tfvars` and `prod/eu/terraform.tfvars` are not one environment, so the folders above them join
/// their names. Files of different kinds, as in `vars/eu` and `backends/eu`, are no such rivals.
fn tell_folders_apart(root: &RepoPath, all: &mut [Hints<'_>]) {
    let namesakes = grouped(all, |hints| {
        (
            hints.folder.as_ref().map(|(_, name)| name),
            hints.file.path.name(),
        )
    });
    if !namesakes
        .values()
        .any(|group| lie_in_several_folders(group))
    {
        return;
    }
    for hints in all {
        let file = hints.file;
        if let Some((_, name)) = &mut hints.folder {
            let mut names: Vec<String> = named_folders(root, file).map(|(_, name)| name).collect();
            names.reverse();
            *name = names.join("-");
        }
    }
}

/// The folders above `file` that have a name of their own and do not hold the root, nearest first.
fn named_folders(root: &RepoPath, file: &SettingsFile) -> impl Iterator<Item = (RepoPath, String)> {
    let above = file.path.dir().ancestors();
    let folders = above.take_while(|folder| !folder.contains(root));
    let named = folders.map(|folder| {
        let name = without_fillers(folder.name(), file);
        (folder, name)
    });
    named.filter(|(_, name)| !name.is_empty())
}

/// Whether `part` is one or more whole words of `name`.
pub(super) fn has_words(name: &str, part: &str) -> bool {
    let words: Vec<&str> = name.split(SEPARATORS).collect();
    let wanted: Vec<&str> = part.split(SEPARATORS).collect();
    words.windows(wanted.len()).any(|window| window == wanted)
}

pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(SEPARATORS)
}

/// `text` without its fillers. The other words keep the separators between them.
fn without_fillers(text: &str, file: &SettingsFile) -> String {
    let is_filler = |word: &str| {
        FILLERS.contains(&word) || (file.backend_keys.is_some() && BACKEND_WORDS.contains(&word))
    };
    let mut kept = String::new();
    for piece in text.split_inclusive(SEPARATORS) {
        if !is_filler(&piece.trim_end_matches(SEPARATORS).to_lowercase()) {
            kept.push_str(piece);
        }
    }
    kept.trim_matches(SEPARATORS).to_owned()
}

impl<'f> Hints<'f> {
    fn of(root: &RepoPath, file: &'f SettingsFile) -> Self {
        Self {
            file,
            stem: without_fillers(file.path.name(), file),
            folder: named_folders(root, file).next(),
        }
    }

    /// `beside` are the files of its folder.
    fn decide(&self, of_environments: &FxHashSet<&RepoPath>, beside: &[&Self]) -> NamedFile<'f> {
        let (name, folder) = match &self.folder {
            Some((folder, name)) if of_environments.contains(folder) => {
                if self.has_alternative_among(beside) {
                    (format!("{name}-{}", self.stem), None)
                } else {
                    (name.clone(), Some(folder.clone()))
                }
            }
            _ => (self.stem.clone(), None),
        };
        let is_shared = name.is_empty() || SHARED_NAMES.contains(&name.as_str());
        NamedFile {
            file: self.file,
            name: (!is_shared).then_some(name),
            folder,
        }
    }

    /// Whether a file in the same folder sets the same things, as in `eu/dev.tfvars` and `eu/prod.tfvars`.
    fn has_alternative_among(&self, beside: &[&Self]) -> bool {
        let is_specific =
            |one: &Self| !one.stem.is_empty() && !SHARED_NAMES.contains(&one.stem.as_str());
        let is_alternative = |other: &&Self| {
            other.stem != self.stem
                && is_specific(other)
                && other.is_for_backend() == self.is_for_backend()
                && other
                    .file
                    .keys()
                    .any(|key| self.file.keys().any(|own| own == key))
        };
        is_specific(self) && beside.iter().any(is_alternative)
    }

    fn is_for_backend(&self) -> bool {
        self.file.backend_keys.is_some()
    }
}
