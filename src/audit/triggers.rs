//! What a workspace's `trigger_patterns` or `trigger_prefixes` match, and what they must match.

use rustc_hash::FxHashSet;

use crate::analysis::Analysis;
use crate::graph::{Deployment, FileSet, Input, Rules, Via};
use crate::names;
use crate::repo::RepoPath;
use crate::triggers::Glob;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Pattern,
    Prefix,
}

impl Kind {
    /// The workspace's argument that lists them.
    pub(super) fn argument(self) -> &'static str {
        match self {
            Self::Pattern => "trigger_patterns",
            Self::Prefix => "trigger_prefixes",
        }
    }

    /// An entry of this kind that matches all that `glob` does.
    pub(super) fn entry_for(self, glob: &Glob) -> String {
        match self {
            Self::Pattern => glob.for_hcp(),
            Self::Prefix => format!("/{}", glob.base.as_str()),
        }
    }
}

/// One of a workspace's patterns or prefixes.
pub(super) struct Trigger<'a> {
    pub(super) text: &'a str,
    pub(super) globs: Vec<Glob>,
}

impl<'a> Trigger<'a> {
    /// Where the documentation is silent, the reading is the one that matches more.
    pub(super) fn new(text: &'a str, kind: Kind) -> Self {
        let mut pattern = text
            .trim()
            .trim_start_matches("./")
            .trim_start_matches('/')
            .replace('?', "*");
        if kind == Kind::Prefix && !pattern.ends_with('/') {
            pattern.push('*');
        }
        let top = RepoPath::top();
        let mut globs = Glob::covering(&top, &pattern);
        let may_name_directory = kind == Kind::Prefix || globs.iter().all(Glob::is_exact);
        if may_name_directory {
            globs.extend(Glob::covering(&top, &format!("{pattern}/**")));
        }
        Self { text, globs }
    }

    pub(super) fn matches(&self, path: &RepoPath) -> bool {
        self.globs.iter().any(|glob| glob.matches(path))
    }
}

/// The sets of files among the inputs that certainly bear on a run in HCP Terraform.
pub(super) fn certain_inputs<'a>(
    deployment: &'a Deployment,
    rules: &Rules,
) -> FxHashSet<&'a FileSet> {
    let chains = deployment.inputs.chains();
    let listed = deployment.inputs.listed();
    listed
        .filter(|input| !chains.is_guess(input) && !input.files.has_unknown_part())
        .filter(|input| !is_for_a_pipeline(input, rules))
        .map(|input| &input.files)
        .collect()
}

/// HCP Terraform runs no pipeline: it reads no version file, nor the files that a `watch` names for all roots.
fn is_for_a_pipeline(input: &Input, rules: &Rules) -> bool {
    let mut watches = rules.watches.iter();
    match input.via {
        Via::Version => true,
        Via::Watch => watches.any(|watch| watch.site == input.site && watch.roots.is_none()),
        _ => false,
    }
}

/// The files that are there of `input` and that a run in `root` certainly uses.
pub(super) fn certain_files(
    analysis: &Analysis,
    input: &FileSet,
    root: &RepoPath,
) -> Vec<RepoPath> {
    let members = |files: &FileSet| -> Vec<RepoPath> {
        let members = files.members(&analysis.store.snapshot, &analysis.rules);
        members.into_iter().map(|(path, _)| path).collect()
    };
    let mut files = members(input);
    match input {
        // A module owns other files too, but nothing shows that they matter unless they are read.
        FileSet::Module(_) | FileSet::PartOfModule(_) => {
            let dir = input.module().unwrap_or(root);
            files.retain(|file| file.contains(dir) || is_loaded(file, dir, root));
            if dir == root {
                files.extend(members(&FileSet::File(root.child(names::LOCK_FILE))));
            }
        }
        // A link that the pattern does not name only may lead to a match. If it does, it is an input of its own.
        FileSet::Glob(glob) => {
            files.retain(|file| file.contains(&glob.base) || glob.contains(file));
        }
        // What a search finds counts once it is read.
        FileSet::Search(_) => files.clear(),
        FileSet::File(_) | FileSet::Watched(_) | FileSet::RestOfTop => {}
    }
    files
}

/// Whether Terraform, run in `root`, loads `file` unasked as a part of `module`.
fn is_loaded(file: &RepoPath, module: &RepoPath, root: &RepoPath) -> bool {
    let name = file.name();
    let is_root_variable_file = module == root && names::is_automatic_variable_file(name);
    file.dir() == *module && (names::is_module_file(name) || is_root_variable_file)
}
