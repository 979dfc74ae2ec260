//! What each root is run with, and loading it so.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::loose::{Declarations, VariableFileFacts, unclaimed};
use super::roots::{Root, roots};
use super::survey::Survey;
use crate::eval::syntax::Name;
use crate::graph::{
    Aspect, Deployment, FileSet, Input, RootMatcher, Rules, ScopeId, Via, Watch, Watched,
};
use crate::load::variables::VariableFile;
use crate::load::walk::Observer;
use crate::load::{self, Loaded, Request, Shortcuts, Store};
use crate::names::Owner;
use crate::repo::RepoPath;

/// One deployment as discovery finds it.
pub(crate) struct Setup {
    root: Root,
    /// Files from elsewhere in the repository whose values the pipeline may pass.
    variable_files: Vec<VariableFile>,
    /// The inputs that no code of the root asks for: watched files, and the values in loose variable files.
    pub(crate) given_inputs: Vec<Input>,
}

pub(crate) struct Discovery {
    /// Sorted by path.
    pub(crate) setups: Vec<Setup>,
    /// The variable files that no root owns or reads and no `watch` names.
    pub(crate) loose_files: Vec<RepoPath>,
}

/// This reads nothing: it is a function of its arguments.
pub(crate) fn discover(
    surveys: &[Arc<Survey>],
    variable_files: &[VariableFileFacts],
    rules: &Rules,
) -> Discovery {
    let roots = roots(surveys, rules);
    let mut setups: Vec<Setup> = roots.iter().cloned().map(Setup::new).collect();
    let loaded: Vec<&Loaded> = roots.iter().map(|root| &*root.survey.loaded).collect();
    let is_root = |dir: &RepoPath| {
        roots
            .binary_search_by(|root| root.survey.dir().cmp(dir))
            .is_ok()
    };

    let (watched, unwatched): (Vec<_>, Vec<_>) = variable_files
        .iter()
        .partition(|file| file.is_watched(rules));
    let loose = unclaimed(unwatched, &loaded);
    if !loose.is_empty() {
        let declarations = Declarations::new(loaded.iter().copied());
        for file in &loose {
            give_loose_file(file, &declarations, &mut setups);
        }
    }
    for watch in &rules.watches {
        let matcher = watch
            .roots
            .as_ref()
            .map(|globs| RootMatcher::new(globs, is_root));
        let input = watch_input(watch);
        let files: Vec<VariableFile> = watched
            .iter()
            .filter_map(|file| watched_values(file, watch))
            .collect();
        for setup in &mut setups {
            if matcher
                .as_ref()
                .is_none_or(|matcher| matcher.matches(setup.dir()))
            {
                setup.given_inputs.push(input.clone());
                setup.variable_files.extend_from_slice(&files);
            }
        }
    }
    Discovery {
        setups,
        loose_files: loose.into_iter().map(|file| file.path.clone()).collect(),
    }
}

fn give_loose_file(
    file: &VariableFileFacts,
    declarations: &Declarations<'_>,
    setups: &mut [Setup],
) {
    let mut given = BTreeMap::<usize, Vec<Name>>::new();
    for variable in declarations.variables_in(file) {
        let key = Arc::from([variable.clone()]);
        for declaration in declarations.guess(file, &variable).chosen {
            setups[declaration.root]
                .given_inputs
                .push(declaration.input(&file.path, &key));
            given
                .entry(declaration.root)
                .or_default()
                .push(variable.clone());
        }
    }
    let Some(code) = &file.code else { return };
    for (root, variables) in given {
        setups[root].variable_files.push(VariableFile {
            only: Some(variables.into()),
            ..VariableFile::new(file.path.clone(), code.clone())
        });
    }
}

fn watch_input(watch: &Watch) -> Input {
    Input {
        scope: ScopeId::ROOT,
        opens: None,
        via: Via::Watch,
        site: watch.site.clone(),
        files: FileSet::Watched(Watched(Arc::new(watch.files.clone()))),
        aspect: Aspect::ContentAndMode,
        is_guess: false,
        is_incidental: false,
    }
}

/// A watched variable file is most likely passed to the roots that watch it, unless it is another module's own.
fn watched_values(file: &VariableFileFacts, watch: &Watch) -> Option<VariableFile> {
    let is_unowned = !matches!(&file.owner, Owner::Module(dir) if !dir.is_top());
    if !is_unowned || !watch.files.covers(&file.path) {
        return None;
    }
    Some(VariableFile::new(file.path.clone(), file.code.clone()?))
}

impl Setup {
    fn new(root: Root) -> Self {
        Self {
            root,
            variable_files: Vec::new(),
            given_inputs: Vec::new(),
        }
    }

    pub(crate) fn dir(&self) -> &RepoPath {
        self.root.survey.dir()
    }

    /// Whether the two start from the same survey and pass the same values.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let is_same_file = |(one, other): (&VariableFile, &VariableFile)| {
            one.path == other.path && Arc::ptr_eq(&one.code, &other.code) && one.only == other.only
        };
        Arc::ptr_eq(&self.root.survey, &other.root.survey)
            && self.root.dialect.kind() == other.root.dialect.kind()
            && self.given_inputs == other.given_inputs
            && self.variable_files.len() == other.variable_files.len()
            && self
                .variable_files
                .iter()
                .zip(&other.variable_files)
                .all(is_same_file)
    }

    /// `store` must hold the snapshot that it was discovered in.
    pub(crate) fn load(&self, store: &Store, rules: &Rules) -> Arc<Loaded> {
        let loaded = if store.shortcuts == Shortcuts::On && self.runs_as_surveyed() {
            self.root.survey.loaded.clone()
        } else {
            Arc::new(self.evaluate(store, rules, None))
        };
        if self.given_inputs.is_empty() {
            return loaded;
        }
        let mut deployment = Deployment::clone(&loaded.deployment);
        for input in &self.given_inputs {
            deployment.inputs.push(input.clone());
        }
        Arc::new(Loaded {
            deployment: Arc::new(deployment),
            usage: loaded.usage.clone(),
        })
    }

    /// Evaluates it again, and shows `observer` the blocks that it wants.
    pub(crate) fn observe(&self, store: &Store, rules: &Rules, observer: &dyn Observer) {
        self.evaluate(store, rules, Some(observer));
    }

    fn evaluate(&self, store: &Store, rules: &Rules, observer: Option<&dyn Observer>) -> Loaded {
        let request = Request {
            dir: self.dir(),
            rules,
            variable_files: &self.variable_files,
            observer,
        };
        load::load(store, self.root.dialect, &request)
    }

    /// Whether the survey has evaluated it already: a passed value matters only if it is needed or may be a path.
    fn runs_as_surveyed(&self) -> bool {
        let surveyed = &self.root.survey.loaded;
        let matters = |file: &VariableFile| {
            let mut needed = surveyed.usage.variables_used.iter().map(|name| &**name);
            needed.any(|name| file.sets(name)) || file.path_holders().any(|name| file.sets(name))
        };
        surveyed.deployment.kind == self.root.dialect.kind()
            && !self.variable_files.iter().any(matters)
    }
}
