//! Which commit the options, or else the CI event, say to compare with.

use anyhow::Result;

use super::console::Console;
use super::options::BaseOptions;
use crate::ci::{Baseline, Event, Fetching, Situation};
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
        options: &BaseOptions,
        event: Option<&Event>,
        tip: Option<ObjectId>,
        fetching: Fetching,
        console: &Console,
    ) -> Result<Self> {
        let Some(tip) = tip else {
            return Self::before_first_commit(git, options);
        };
        let situation = Situation {
            git,
            head: tip,
            fetching,
        };
        let mut baseline = match (&options.revision, event) {
            (Some(revision), Some(event)) if !options.is_exact => {
                Baseline::named_in_event(revision, event, situation)
            }
            (Some(revision), _) => Baseline::named(revision),
            (None, Some(event)) => Baseline::of_event(event, situation)?,
            (None, None) => Baseline::unnamed(situation)?,
        };
        if options.is_exact {
            baseline = baseline.exact();
        }
        let commit = baseline.find(git, tip, fetching, &|message| console.note(message))?;
        if options.revision.is_none() || event.is_some() {
            console.note(&baseline.explain(commit));
        }
        Ok(Self {
            commit: Some(commit),
            is_named: baseline.is_named,
        })
    }

    /// `HEAD` names no commit yet, but another branch may.
    fn before_first_commit(git: &Git, options: &BaseOptions) -> Result<Self> {
        let commit = match options.revision.clone().or_else(|| git.default_base()) {
            Some(revision) if revision != "HEAD" => Some(git.commit(&revision, "--base")?),
            _ => None,
        };
        Ok(Self {
            commit,
            is_named: options.revision.is_some(),
        })
    }
}
