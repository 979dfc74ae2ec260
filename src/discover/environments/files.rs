//! Environments that only the names of variable files and backend files show.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::naming::{self, NamedFile};
use crate::discover::settings_file::SettingsFile;
use crate::graph::{BackendSetting, Doubt, Environment, EnvironmentSource, FileSet, RootKind, Via};
use crate::load::Loaded;
use crate::load::variables::VariableFile;
use crate::names;
use crate::repo::{RepoPath, Site};

/// `files` are for `root`, and sorted by path.
pub(super) fn environments(
    root: &Loaded,
    files: &[&SettingsFile],
    source: EnvironmentSource,
) -> Vec<Environment> {
    if files.iter().all(|file| file.is_automatic()) {
        return Vec::new();
    }
    let declared: FxHashSet<&str> = root.variables().into_iter().map(|(name, _)| name).collect();
    let read = read_by_code(root);
    let passable: Vec<&SettingsFile> = files
        .iter()
        .copied()
        .filter(|file| may_be_passed(root, &declared, file) && !read.contains(&file.path))
        .collect();
    let named = naming::name_each(&root.deployment.path, &passable);

    let mut groups = BTreeMap::<&str, Vec<&NamedFile<'_>>>::new();
    for file in &named {
        if let Some(name) = file
            .name
            .as_deref()
            .filter(|name| Environment::is_valid_name(name))
        {
            groups.entry(name).or_default().push(file);
        }
    }
    let names = alternatives(&groups, source);
    let is_layer = |file: &&NamedFile<'_>| {
        !file
            .name
            .as_deref()
            .is_some_and(|name| names.contains(&name))
    };
    let layers: Vec<&NamedFile<'_>> = named.iter().filter(is_layer).collect();

    let mut environments = Vec::new();
    for (name, own) in groups.iter().filter(|(name, _)| names.contains(**name)) {
        let Some(first) = own.first() else { continue };
        let site = Site {
            file: first.file.path.clone(),
            line: 1,
        };
        let mut environment = Environment::new(name, source, site);
        environment.folder = own.iter().find_map(|file| file.folder.clone());
        for NamedFile { file, .. } in layers.iter().chain(own) {
            let settings = &mut environment.settings;
            if file.backend_keys.is_some() {
                settings
                    .backend_config
                    .push(BackendSetting::File(file.path.clone()));
            }
            if is_for_variables(&declared, file) {
                settings.var_files.push(file.path.clone());
            }
        }

        if names.len() == 1
            && environment.settings.backend_config.is_empty()
            && replaces_automatic_values(own, files)
        {
            environment.doubt = Some(Doubt::UnnamedSibling);
        }
        environments.push(environment);
    }
    environments
}

/// The pipeline may pass the `loose` files too, which the root's `own` files cannot show. An apply without them
/// would put their variables back to the defaults.
pub(in crate::discover) fn doubt_for_loose_files(
    environment: &mut Environment,
    own: &[&SettingsFile],
    loose: &[VariableFile],
) {
    if environment.source != EnvironmentSource::Layout || loose.is_empty() {
        return;
    }
    let var_files = &environment.settings.var_files;
    let passed = own.iter().filter(|file| var_files.contains(&file.path));
    let supplied: FxHashSet<&str> = passed.flat_map(|file| file.keys()).collect();
    let adds_a_value = |file: &&VariableFile| {
        file.filtered.is_some() || file.variables().any(|name| !supplied.contains(name))
    };
    if let Some(file) = loose.iter().find(adds_a_value) {
        let doubt = Doubt::UnpassedFile(file.path.clone());
        environment.doubt.get_or_insert(doubt);
    }
}

/// As `staging.tfvars` does beside a `terraform.tfvars` that is for production.
fn replaces_automatic_values(own: &[&NamedFile<'_>], all: &[&SettingsFile]) -> bool {
    let automatic = all.iter().filter(|file| file.is_automatic());
    let set_unasked: FxHashSet<&str> = automatic.flat_map(|file| file.keys()).collect();
    let mut variables = own.iter().flat_map(|named| named.file.keys());
    variables.any(|variable| set_unasked.contains(variable))
}

/// These take effect without being passed.
fn read_by_code(root: &Loaded) -> FxHashSet<&RepoPath> {
    let mut read = FxHashSet::default();
    for input in root.deployment.inputs.iter() {
        if let FileSet::File(path) = &input.files
            && !input.is_guess
            && !matches!(input.via, Via::Own | Via::Symlink)
        {
            read.insert(path);
        }
    }
    read
}

/// Whether Terraform does not load `file` unasked, and the pipeline may well pass it.
fn may_be_passed(root: &Loaded, declared: &FxHashSet<&str>, file: &SettingsFile) -> bool {
    let deployment = &root.deployment;
    let is_for_backend = file.backend_keys.is_some() && deployment.kind == RootKind::Terraform;
    (is_for_backend || is_for_variables(declared, file))
        && !file.is_automatic()
        && !file.is_sample_for(&deployment.path)
}

fn is_for_variables(declared: &FxHashSet<&str>, file: &SettingsFile) -> bool {
    let mut keys = file.keys().peekable();
    if !file.holds_variables() {
        false
    } else if file.backend_keys.is_some() {
        keys.all(|key| declared.contains(key))
    } else {
        keys.peek().is_none() || keys.any(|key| declared.contains(key))
    }
}

/// The names of the groups that are environments. The other groups are layers of each.
fn alternatives<'n>(
    groups: &BTreeMap<&'n str, Vec<&NamedFile<'_>>>,
    source: EnvironmentSource,
) -> FxHashSet<&'n str> {
    let variables_of = |files: &[&NamedFile<'_>]| -> FxHashSet<String> {
        files
            .iter()
            .flat_map(|named| named.file.keys())
            .map(str::to_owned)
            .collect()
    };
    let mut setters = FxHashMap::<String, usize>::default();
    for variable in groups.values().flat_map(|files| variables_of(files)) {
        *setters.entry(variable).or_default() += 1;
    }
    let is_environment = |name: &str, files: &[&NamedFile<'_>]| {
        let has_alternative = variables_of(files)
            .iter()
            .any(|variable| setters.get(variable) > Some(&1));
        let stands_alone =
            |named: &&NamedFile<'_>| named.file.backend_keys.is_some() || named.folder.is_some();
        // The root cannot run as it should unless its one loose file is passed, and only an environment can say so.
        let is_only_loose_file = source == EnvironmentSource::Guess && groups.len() == 1;
        has_alternative
            || files.iter().any(stands_alone)
            || naming::words(name).any(names::is_stage_word)
            || is_only_loose_file
    };
    let environments = groups
        .iter()
        .filter(|(name, files)| is_environment(name, files));
    environments.map(|(name, _)| *name).collect()
}
