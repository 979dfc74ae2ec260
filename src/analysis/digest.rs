//! Fingerprints of inputs. A digest takes in just those facts about a file whose change would select the root.
//!
//! Content enters as git's id, so no committed file is read and line-ending rules apply as they do to a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use sha2::{Digest as _, Sha256};

use super::Analysis;
use super::changed_files::values_by_key;
use crate::eval::syntax::Name;
use crate::graph::{Aspect, Deployment, Environment, FileSet};
use crate::memo::Memo;
use crate::repo::{Node, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    /// Each field is preceded by its length, so that no two lists run together alike.
    pub(super) fn of<T: AsRef<[u8]>>(fields: impl IntoIterator<Item = T>) -> Self {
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

/// `None` when nothing is there, so that asking in vain is the same as not asking.
type Part = Result<Option<Digest>, Unidentified>;

pub(crate) struct Digests<'a> {
    analysis: &'a Analysis,
    inputs: Memo<(FileSet, Aspect), Part>,
    /// Many roots each take a few keys of one file.
    keyed_files: Memo<RepoPath, Option<Arc<BTreeMap<Name, String>>>>,
}

impl<'a> Digests<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Self {
        Self {
            analysis,
            inputs: Memo::default(),
            keyed_files: Memo::default(),
        }
    }

    /// `deployment` is an environment, or a root as a whole.
    pub(crate) fn of_deployment(&self, deployment: &Deployment) -> Result<Digest, Unidentified> {
        let inputs = deployment.inputs.iter();
        let all = combined(inputs.map(|input| self.of_input(&input.files, &input.aspect)))?;
        let mut fields = vec![deployment.path.as_str().as_bytes(), all.as_ref()];

        let environments = self.environments_of(deployment);
        let settings: Vec<Digest> = environments.into_iter().map(of_settings).collect();
        fields.extend(settings.iter().map(Digest::as_ref));
        Ok(Digest::of(fields))
    }

    /// Those whose settings count. For a whole root, its inputs show already which files it has.
    fn environments_of<'d>(&'d self, deployment: &'d Deployment) -> Vec<&'d Environment> {
        if let Some(own) = &deployment.environment {
            return vec![own];
        }
        let graph = &self.analysis.environments;
        let all = graph
            .of_root(&deployment.path)
            .filter_map(|id| graph[id].environment.as_deref());
        all.filter(|one| !one.source.is_from_files()).collect()
    }

    pub(crate) fn of_files(
        &self,
        sets: &[FileSet],
        aspect: &Aspect,
    ) -> Result<Digest, Unidentified> {
        combined(sets.iter().map(|files| self.of_input(files, aspect)))
    }

    fn of_input(&self, files: &FileSet, aspect: &Aspect) -> Part {
        self.inputs.get((files.clone(), aspect.clone()), || {
            let Analysis { store, rules, .. } = self.analysis;
            let mut fields = Vec::new();
            for (path, node) in files.members(&store.snapshot, rules) {
                if let Some(facts) = self.facts(&path, node, files, aspect)? {
                    fields.push(path.as_str().into());
                    fields.extend(facts);
                }
            }
            Ok((!fields.is_empty()).then(|| Digest::of(fields)))
        })
    }

    /// What `aspect` sees of one member of `files`: its kind and its content. `None` when it sees nothing.
    fn facts(
        &self,
        path: &RepoPath,
        node: &Node,
        files: &FileSet,
        aspect: &Aspect,
    ) -> Result<Option<[Vec<u8>; 2]>, Unidentified> {
        let (kind, content) = match (node, aspect) {
            (Node::Link(_), _) => ("link", self.content_id(path, node)?),
            (Node::Submodule(_), _) => ("submodule", self.content_id(path, node)?),
            (_, Aspect::Route) => return Ok(None),
            (Node::Dir(_), _) => ("directory", Vec::new()),
            (_, Aspect::Existence) => ("file", Vec::new()),
            (_, Aspect::Keys(keys)) if let Some(values) = self.values_of(path, keys) => {
                if values.is_empty() {
                    return Ok(None);
                }
                ("values", Digest::of(values).as_ref().to_vec())
            }
            _ if node.is_executable() && aspect.sees_mode(files) => {
                ("program", self.content_id(path, node)?)
            }
            _ => ("file", self.content_id(path, node)?),
        };
        Ok(Some([kind.into(), content]))
    }

    /// Each of `keys` that the file sets, followed by its value. `None` when the file does not parse.
    fn values_of(&self, path: &RepoPath, keys: &[Name]) -> Option<Vec<String>> {
        let read = || values_by_key(&self.analysis.store, path).map(Arc::new);
        let values = self.keyed_files.get(path.clone(), read)?;
        let mut fields = Vec::new();
        for (key, value) in keys.iter().filter_map(|key| values.get_key_value(key)) {
            fields.extend([key.to_string(), value.clone()]);
        }
        Some(fields)
    }

    fn content_id(&self, path: &RepoPath, node: &Node) -> Result<Vec<u8>, Unidentified> {
        match (self.analysis.store.snapshot.id(path, node), node) {
            (Some(id), _) => Ok(id.as_bytes().to_vec()),
            (None, Node::Submodule(_)) => Err(Unidentified::Submodule(path.clone())),
            (None, _) => Err(Unidentified::File(path.clone())),
        }
    }
}

/// All that the pipeline gives Terraform for `environment`. Its `meta` never reaches Terraform.
fn of_settings(environment: &Environment) -> Digest {
    let settings = &environment.settings;
    let top = RepoPath::top();
    let variables = settings.process_variables().into_iter();
    Digest::of([
        Digest::of([&*environment.name]),
        Digest::of(settings.init_arguments(&top)),
        Digest::of(settings.plan_arguments(&top)),
        Digest::of(variables.flat_map(|(name, value)| [name, value])),
    ])
}

/// The same whatever the order of the inputs and however often each was recorded.
fn combined(parts: impl Iterator<Item = Part>) -> Result<Digest, Unidentified> {
    let digests: Result<BTreeSet<Digest>, _> = parts.filter_map(Result::transpose).collect();
    Ok(Digest::of(digests?))
}
