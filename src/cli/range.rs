//! From the options to a base, a head and what differs between them.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::args::RangeArgs;
use super::base::Base;
use super::console;
use super::place::Place;
use crate::ci::{self, Event};
use crate::repo::{Change, Git, ObjectId, Snapshot, diff, listed_changes};
use crate::warning::{Code, Warning};

/// How much a command needs a base.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Required,
    /// It does without one that cannot be had, and warns, as under `--fallback-all`.
    OrEverything,
    /// It uses one that can be had, and does without otherwise, as `--all` does.
    Optional,
    /// Only when the user names one.
    OnRequest,
}

pub(super) struct Range {
    pub(super) base: Option<Arc<Snapshot>>,
    pub(super) head: Arc<Snapshot>,
    pub(super) base_id: Option<ObjectId>,
    /// `None` for the work tree.
    pub(super) head_id: Option<ObjectId>,
    pub(super) changes: Vec<Change>,
    pub(super) warnings: Vec<Warning>,
}

impl Range {
    pub(super) fn open(args: &RangeArgs, place: &Place, need: Need) -> Result<Self> {
        let can_do_without_git =
            args.base.is_none() && args.head.is_none() && args.changed_files.is_some();
        let mut range = match place.git() {
            Ok(mut git) => Self::from_git(&mut git, args, need)?,
            Err(_) if can_do_without_git => {
                Self::of_head(Snapshot::of_directory(&place.top)?, None)
            }
            Err(error) => return Err(error),
        };
        if let Some(file) = &args.changed_files {
            let list = read_list(file, place)
                .with_context(|| format!("cannot read --changed-files {}", file.display()))?;
            let changes = listed_changes(&list, range.base.as_deref(), &range.head);
            range.changes =
                changes.with_context(|| format!("in --changed-files {}", file.display()))?;
        }
        tracing::debug!("{} changed files", range.changes.len());
        Ok(range)
    }

    fn of_head(head: Snapshot, head_id: Option<ObjectId>) -> Self {
        Self {
            base: None,
            head: Arc::new(head),
            base_id: None,
            head_id,
            changes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// From the commit `base`, or from nothing, to the commit `head`, or to the work tree.
    pub(super) fn between(
        git: &mut Git,
        base_id: Option<ObjectId>,
        head_id: Option<ObjectId>,
        args: &RangeArgs,
    ) -> Result<Self> {
        let range = Self::without_base(git, head_id, args)?;
        if let Some(commit) = base_id.filter(|_| args.fetch) {
            git.fetch_contents(&[commit])?;
        }
        let base = Arc::new(git.snapshot(base_id)?);
        let changes = if args.changed_files.is_none() {
            diff(&base, &range.head)
        } else {
            Vec::new()
        };
        Ok(Self {
            base: Some(base),
            base_id,
            changes,
            ..range
        })
    }

    fn without_base(git: &mut Git, head_id: Option<ObjectId>, args: &RangeArgs) -> Result<Self> {
        if let Some(commit) = head_id.or_else(|| git.head()).filter(|_| args.fetch) {
            git.fetch_contents(&[commit])?;
        }
        Ok(Self::of_head(
            if head_id.is_some() {
                git.snapshot(head_id)?
            } else {
                git.work_tree()?
            },
            head_id,
        ))
    }

    fn from_git(git: &mut Git, args: &RangeArgs, need: Need) -> Result<Self> {
        let named_head = args
            .head
            .as_ref()
            .map(|revision| ci::find_head(git, revision, args.fetch, &console::note))
            .transpose()?;
        let is_named = args.base.is_some();
        if !is_named && (args.changed_files.is_some() || need == Need::OnRequest) {
            return Self::without_base(git, named_head, args);
        }
        let event = Event::detect(&ci::variable)
            .or_else(|error| if is_named { Ok(None) } else { Err(error) });
        // An event is about commits, and not about what earlier steps of the job left on disk.
        let is_event = !is_named && matches!(&event, Ok(Some(event)) if event.implies_base());
        let tip = named_head.or_else(|| git.head());
        let head_id = if is_event { tip } else { named_head };

        let (base, event) = match event {
            Ok(event) => (Base::choose(git, args, event.as_ref(), tip), event),
            Err(error) => (Err(error), None),
        };
        // After the search for the base, which may fetch the history that shows it. No fallback cures a wrong head.
        if let Some((event, tip)) = event.as_ref().zip(tip) {
            ci::ensure_request_is_in(tip, event, git)?;
        }
        let missing = match base {
            Ok(base) => {
                let mut range = Self::between(git, base.commit, head_id, args)?;
                let is_wanted = matches!(need, Need::Required | Need::OrEverything)
                    && args.changed_files.is_none();
                if !(is_wanted && base.commit == tip && range.changes.is_empty()) {
                    return Ok(range);
                }
                let message = no_range(
                    event
                        .as_ref()
                        .and_then(Event::request_beside_checkout)
                        .is_some(),
                );
                if base.is_named || !ci::is_ci(&ci::variable) {
                    range.warnings.push(Warning::new(Code::NoRange, message));
                    return Ok(range);
                }
                anyhow!(message)
            }
            Err(error) => error,
        };
        match need {
            Need::OrEverything => {
                // The cause may quote git, whose words are for the log and not for a public comment.
                console::note(&format!("{missing:#}"));
                let message =
                    "there is no base to compare with, so every root is listed. The log says why";
                let warnings = vec![Warning::new(Code::NoBase, message)];
                Ok(Self {
                    warnings,
                    ..Self::without_base(git, head_id, args)?
                })
            }
            Need::Optional if !is_named => Self::without_base(git, head_id, args),
            _ => Err(missing),
        }
    }
}

fn no_range(is_beside_request: bool) -> String {
    let cure = match is_beside_request {
        true => "Name the pull request's commit with `--head`, and let the event name the base",
        false => "Name an earlier commit with `--base`, such as `--base HEAD~1`",
    };
    format!("the base and the head are the same commit, so nothing can be affected. {cure}")
}

fn read_list(file: &Path, place: &Place) -> std::io::Result<Vec<u8>> {
    if file != Path::new("-") {
        return std::fs::read(place.start.join(file));
    }
    let mut list = Vec::new();
    std::io::stdin().read_to_end(&mut list)?;
    Ok(list)
}
