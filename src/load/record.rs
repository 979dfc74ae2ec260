//! What evaluating one directory as a root has found so far.

use std::sync::Arc;

use super::terraform::Module;
use crate::eval::syntax::{Document, Name};
use crate::graph::{Archive, Holder, Inputs, Look, Need, State, Workspace};
use crate::repo::{RepoPath, Site};
use crate::warning::Warning;

/// How a root makes use of another directory, which may keep that one from being a root itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Called,
    Source,
    /// A git URL's `//subdir` names it.
    PinnedSource,
    /// Its `terragrunt.hcl` is included, or is a link's target.
    Included,
    /// Its `terragrunt.hcl` is opened by `read_terragrunt_config`.
    Read,
    Template,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) inputs: Inputs,
    pub(super) needs: Vec<Need>,
    pub(super) states: Vec<State>,
    pub(super) backend: Option<Name>,
    pub(super) units: Vec<RepoPath>,
    pub(super) warnings: Vec<Warning>,
    pub(super) cut_short: Option<Site>,
    pub(super) usage: Usage,
}

/// What the loader needs to know of a root and the graph does not.
#[derive(Clone, Default)]
pub(super) struct Usage {
    pub(super) uses: Vec<(RepoPath, Use)>,
    /// Configuration files that it reaches through links.
    pub(super) linked_files: Vec<RepoPath>,
    /// The modules that Terraform starts in.
    pub(super) top_modules: Vec<Arc<Module>>,
    pub(super) called_modules: Vec<Arc<Module>>,
    /// Other HCL files that it loads.
    pub(super) documents: Vec<(RepoPath, Arc<Document>)>,
    /// Where the Terragrunt `source` arguments that are in force are written.
    pub(super) sources: Vec<Site>,
    /// The variables of its top modules that a path depends on.
    pub(super) variables_used: Vec<Name>,
    pub(super) archives: Vec<Archive>,
    pub(super) workspaces: Vec<Workspace>,
}

impl Record {
    /// Adds the looks and warnings that were recorded apart, with `holder` in the place of their root.
    pub(super) fn absorb(&mut self, other: &Self, holder: Holder) {
        let shift = self.inputs.opened;
        let place = |own: Holder| {
            if own == Holder::ROOT {
                holder
            } else {
                Holder(own.0 + shift)
            }
        };
        let moved = |look: &Look| Look {
            within: place(look.within),
            opens: look.opens.map(place),
            ..look.clone()
        };
        self.inputs
            .looks
            .extend(other.inputs.looks.iter().map(moved));
        self.inputs.opened += other.inputs.opened;
        self.warnings.extend_from_slice(&other.warnings);
        self.cut_short = self.cut_short.take().or(other.cut_short.clone());
        self.usage.uses.extend_from_slice(&other.usage.uses);
        self.usage
            .documents
            .extend_from_slice(&other.usage.documents);
    }
}
