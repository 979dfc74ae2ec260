//! From the options to a base, a head and what differs between them.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::base::Base;
use super::console::Console;
use super::options::{BaseOptions, IfMissing, RangeOptions};
use super::working_dir::WorkingDir;
use crate::ci::{self, Event, Fetching};
use crate::graph::DeploymentName;
use crate::names;
use crate::repo::{Change, Git, ObjectId, Snapshot, diff, listed_changes};
use crate::warning::{Code, Warning};

pub(super) struct Range {
    pub(super) base: Option<Arc<Snapshot>>,
    pub(super) head: Arc<Snapshot>,
    pub(super) base_id: Option<ObjectId>,
    /// `None` for the work tree.
    pub(super) head_id: Option<ObjectId>,
    pub(super) changes: Vec<Change>,
    /// The base could not be had, and `--fallback-all` takes every root as affected.
    pub(super) assumes_all: bool,
    /// The deployments in the record of applies, if that is read. Options may name them although the head lacks them.
    pub(super) recorded: Vec<DeploymentName>,
    pub(super) warnings: Vec<Warning>,
}

impl Range {
    pub(super) fn open(
        options: &RangeOptions,
        dir: &mut WorkingDir,
        console: &Console,
    ) -> Result<Self> {
        let can_do_without_git =
            options.base.is_none() && options.head.is_none() && options.changed_files.is_some();
        let mut range = match dir.git() {
            Ok(git) => Self::from_git(git, options, console)?,
            Err(_) if can_do_without_git => Self::of_head(Snapshot::of_directory(&dir.top)?, None),
            // Only a command that looks at a change takes that option.
            Err(error) if options.base.is_some() => {
                bail!("{error:#}. To do without git, list the changes with `--changed-files FILE`")
            }
            Err(error) => return Err(error),
        };
        if let Some(file) = &options.changed_files {
            let list = read_list(file, dir)
                .with_context(|| format!("cannot read --changed-files {}", file.display()))?;
            range.changes = listed_changes(&list, range.base.as_deref(), &range.head)
                .with_context(|| format!("in --changed-files {}", file.display()))?;
        }
        tracing::debug!("{} changed files", range.changes.len());
        Ok(range)
    }

    /// From the commit `base_id`, or from nothing, to the commit `head_id`, or to the work tree.
    pub(super) fn between(
        git: &mut Git,
        base_id: Option<ObjectId>,
        head_id: Option<ObjectId>,
        options: &RangeOptions,
    ) -> Result<Self> {
        let mut range = Self::without_base(git, head_id, options.fetching)?;
        if options.fetching == Fetching::Allowed
            && let Some(commit) = base_id
        {
            git.fetch_contents(&[commit])?;
        }
        let base = git.snapshot(base_id)?;
        if options.changed_files.is_none() {
            range.changes = diff(&base, &range.head);
        }
        git.ensure_sound()?;
        range.base = Some(Arc::new(base));
        range.base_id = base_id;
        Ok(range)
    }

    fn from_git(git: &mut Git, options: &RangeOptions, console: &Console) -> Result<Self> {
        let fetching = options.fetching;
        let note = |message: &str| console.note(message);
        let named_head = match &options.head {
            Some(revision) => Some(ci::find_head(git, revision, fetching, &note)?),
            None => None,
        };
        let Some(wanted) = &options.base else {
            return Self::without_base(git, named_head, fetching);
        };
        let event = match Event::detect(&ci::variable) {
            Ok(event) => event,
            Err(_) if wanted.revision.is_some() => None,
            Err(cause) => {
                return Self::lacking_base(git, named_head, wanted, fetching, cause, console);
            }
        };
        let event = event.as_ref();

        // An event is about commits, and not about what earlier steps of the job left on disk.
        let follows_event = wanted.revision.is_none() && event.is_some_and(Event::implies_base);
        let tip = named_head.or_else(|| git.head());
        let head_id = if follows_event { tip } else { named_head };

        let base = Base::choose(git, wanted, event, tip, fetching, console);
        // The search for the base may have fetched the history that this check needs. A wrong head is
        // an error even under `--fallback-all`, so the check comes before a missing base is dealt with.
        if let (Some(event), Some(tip)) = (event, tip) {
            ci::ensure_request_is_in(tip, event, git)?;
        }
        let base = match base {
            Ok(base) => base,
            Err(cause) => {
                return Self::lacking_base(git, head_id, wanted, fetching, cause, console);
            }
        };

        let mut range = Self::between(git, base.commit, head_id, options)?;
        if wanted.expects_change && base.commit == tip && range.changes.is_empty() {
            let message = same_commit_message(event);
            // In CI nobody reads a warning, and the job would pass without planning anything.
            if !base.is_named && (event.is_some() || ci::is_ci(&ci::variable)) {
                let cause = anyhow!(message);
                return Self::lacking_base(git, head_id, wanted, fetching, cause, console);
            }
            range.warnings.push(Warning::new(Code::NoRange, message));
        }
        Ok(range)
    }

    /// What is left when the `wanted` base cannot be had.
    fn lacking_base(
        git: &mut Git,
        head_id: Option<ObjectId>,
        wanted: &BaseOptions,
        fetching: Fetching,
        cause: anyhow::Error,
        console: &Console,
    ) -> Result<Self> {
        // A corrupt base is not a missing one.
        git.ensure_sound()?;
        match wanted.if_missing {
            IfMissing::Fail => Err(cause),
            IfMissing::OfferFallback => {
                bail!("{cause:#}. To list every root instead, pass --fallback-all")
            }
            IfMissing::Continue => Self::without_base(git, head_id, fetching),
            IfMissing::AssumeAll => {
                // The cause may quote git, whose words are for the log and not for a public comment.
                console.note(&format!("{cause:#}"));
                let mut range = Self::without_base(git, head_id, fetching)?;
                range.assumes_all = true;
                range.warnings.push(Warning::new(
                    Code::NoBase,
                    "there is no base to compare with, so every root is listed. The log says why",
                ));
                Ok(range)
            }
        }
    }

    fn without_base(git: &mut Git, head_id: Option<ObjectId>, fetching: Fetching) -> Result<Self> {
        if fetching == Fetching::Allowed
            && let Some(commit) = head_id.or_else(|| git.head())
        {
            git.fetch_contents(&[commit])?;
        }
        let head = match head_id {
            Some(commit) => git.snapshot(Some(commit))?,
            None => git.work_tree().map_err(|error| {
                anyhow!("{error:#}. To read a commit instead, pass `--head HEAD`")
            })?,
        };
        head.read_ahead(|name| names::is_configuration(name) || names::is_variable_file(name));
        Ok(Self::of_head(head, head_id))
    }

    fn of_head(head: Snapshot, head_id: Option<ObjectId>) -> Self {
        Self {
            base: None,
            head: Arc::new(head),
            base_id: None,
            head_id,
            changes: Vec::new(),
            assumes_all: false,
            recorded: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

fn same_commit_message(event: Option<&Event>) -> String {
    let cure = match event.and_then(Event::request_beside_checkout) {
        Some(_) => "Name the pull request's commit with `--head`, and let the event name the base",
        None => "Name an earlier commit with `--base`, such as `--base HEAD~1`",
    };
    format!("the base and the head are the same commit, so nothing can be affected. {cure}")
}

fn read_list(file: &Path, dir: &WorkingDir) -> io::Result<Vec<u8>> {
    if file != Path::new("-") {
        return std::fs::read(dir.start.join(file));
    }
    let mut list = Vec::new();
    io::stdin().read_to_end(&mut list)?;
    Ok(list)
}
