//! What loading one deployment has found so far, apart from its inputs, which only the view may write.

use std::sync::Arc;

use super::backends::Backend;
use super::module::Module;
use crate::eval::syntax::{Attribute, Block, Document, Name};
use crate::graph::{Excerpt, Label, Reference, Via};
use crate::repo::{RepoPath, Site};
use crate::warning::Warning;

/// How a root makes use of another directory, which may keep that one from being a root itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    Called,
    /// A wrapper copies it and runs Terraform in the copy.
    Source,
    /// A git URL's `//subdir` names it as such a source.
    PinnedSource,
    /// Its configuration is included in another.
    Included,
    /// Its configuration is read as a value.
    Read,
    /// A stack generates copies of it.
    Template,
    /// A git URL's `//subdir` names it as such a template.
    PinnedTemplate,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub(crate) references: Vec<Reference>,
    pub(crate) labels: Vec<Label>,

    pub(crate) units: Vec<RepoPath>,
    /// What the stacks that generate the unit say of it.
    pub(crate) excerpts: Vec<Excerpt>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) unknown_paths: Vec<Site>,
    pub(crate) usage: Usage,
}

/// What discovery and the explanations need to know of a deployment, and the graph does not.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub(crate) uses: Vec<(RepoPath, Use)>,
    /// Files of configuration that it reaches through links.
    pub(crate) linked_files: Vec<RepoPath>,
    /// Module files that it reads as text.
    pub(crate) quoted_files: Vec<RepoPath>,
    /// The modules that Terraform starts in.
    pub(crate) root_modules: Vec<Arc<Module>>,
    pub(crate) called_modules: Vec<Arc<Module>>,
    /// Other HCL files that it loads.
    pub(crate) documents: Vec<(RepoPath, Arc<Document>)>,
    pub(crate) sources: Vec<SourceBlock>,
    /// The variables of its root modules that evaluation has needed.
    pub(crate) variables_used: Vec<Name>,
    /// The environment variables that evaluation has asked for.
    pub(crate) environment_variables: Vec<Name>,
    pub(crate) backends: Vec<Backend>,
}

/// A block outside any module whose `source` names one.
#[derive(Clone)]
pub(crate) struct SourceBlock {
    pub(crate) via: Via,
    /// The root or template that has the block.
    pub(crate) caller: RepoPath,
    /// The block's label, if it has one.
    pub(crate) name: Option<Name>,
    /// The `source` and `version` arguments as they are written.
    pub(crate) source: Box<str>,
    pub(crate) version: Option<Box<str>>,
    pub(crate) site: Site,
}

impl SourceBlock {
    /// `None` when `block` has no `source`. `start` is the block's first line.
    pub(crate) fn new(via: Via, caller: &RepoPath, block: &Block, start: &Site) -> Option<Self> {
        let source = block.body.attribute("source")?;
        Some(Self {
            via,
            caller: caller.clone(),
            name: block.labels.first().cloned(),
            source: as_written(source).into(),
            version: block
                .body
                .attribute("version")
                .map(|version| as_written(version).into()),
            site: Site {
                file: start.file.clone(),
                line: start.line + source.line,
            },
        })
    }
}

/// The string, or the text of the expression, for showing to a person.
pub(crate) fn as_written(attribute: &Attribute) -> &str {
    let text = attribute.source.trim();
    let unquoted = text
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'));
    attribute.value.as_literal().or(unquoted).unwrap_or(text)
}

impl Record {
    /// It is kept for the whole run, so with thousands of roots the spare capacity adds up.
    pub(super) fn shrink_to_fit(&mut self) {
        self.references.shrink_to_fit();
        self.warnings.shrink_to_fit();
        self.usage.documents.shrink_to_fit();
        self.usage.sources.shrink_to_fit();
        self.usage.backends.shrink_to_fit();
    }

    /// Adds what reading a shared file has found.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.references.extend_from_slice(&other.references);
        self.warnings.extend_from_slice(&other.warnings);
        self.unknown_paths.extend_from_slice(&other.unknown_paths);
        self.usage
            .environment_variables
            .extend_from_slice(&other.usage.environment_variables);
        self.usage.uses.extend_from_slice(&other.usage.uses);
        self.usage
            .quoted_files
            .extend_from_slice(&other.usage.quoted_files);
        self.usage
            .documents
            .extend_from_slice(&other.usage.documents);
    }
}
