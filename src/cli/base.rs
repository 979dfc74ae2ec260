//! Which commit the options, or else the CI event, say to compare with.

use anyhow::Result;

use super::args::RangeArgs;
use super::console;
use crate::ci::{Baseline, Event};
use crate::repo::{Git, ObjectId};

pub(super) struct Base {
    /// `None` for the time before the first commit, when every file is new.
    pub(super) commit: Option<ObjectId>,
    /// Whether the user or an event asked for it, so that it is no mistake when it equals the head.
    pub(super) is_named: bool,
}

impl Base {
    /// The base for the commit `tip`. A choice that the user did not make is explained on stderr.
    pub(super) fn choose(
        git: &mut Git,
        args: &RangeArgs,
        event: Option<&Event>,
        tip: Option<ObjectId>,
    ) -> Result<Self> {
        let Some(tip) = tip else {
            return Self::before_first_commit(git, args);
        };
        let baseline = match (&args.base, event) {
            (Some(revision), _) => {
                Baseline::named(revision, event.filter(|_| !args.exact), git, tip)
            }
            (None, Some(event)) => Baseline::of_event(event, git, tip)?,
            (None, None) => Baseline::unnamed(),
        };
        let baseline = baseline.exact_if(args.exact);
        let commit = baseline.find(git, tip, args.fetch, &console::note)?;
        if args.base.is_none() || event.is_some() {
            console::note(&baseline.explain(commit));
        }
        Ok(Self {
            commit: Some(commit),
            is_named: baseline.is_named,
        })
    }

    fn before_first_commit(git: &Git, args: &RangeArgs) -> Result<Self> {
        let revision = args
            .base
            .clone()
            .or_else(|| git.default_base())
            .filter(|revision| revision != "HEAD");
        let commit = revision
            .map(|revision| git.commit(&revision, "--base"))
            .transpose()?;
        Ok(Self {
            commit,
            is_named: args.base.is_some(),
        })
    }
}
