//! From the options to a base, a head and what differs between them.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use git2::Oid;

use super::args::RangeArgs;
use super::place::Place;
use crate::repo::{Change, Git, Snapshot, diff, listed_changes};
use crate::warning::{Code, Warning};

/// How much a command needs a base.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Required,
    /// It uses one that can be had, and does without otherwise, as `--all` does.
    Optional,
    /// Only when the user names one.
    OnRequest,
}

pub(super) struct Range {
    pub(super) base: Option<Arc<Snapshot>>,
    pub(super) head: Arc<Snapshot>,
    pub(super) base_id: Option<Oid>,
    /// `None` for the work tree.
    pub(super) head_id: Option<Oid>,
    pub(super) changes: Vec<Change>,
    pub(super) warnings: Vec<Warning>,
}

impl Range {
    pub(super) fn open(args: &RangeArgs, place: &Place, need: Need) -> Result<Self> {
        let can_do_without_git = args.base.is_none() && args.head.is_none() && args.changed_files.is_some();
        let mut range = match place.git() {
            Ok(git) => Self::from_git(&git, args, need)?,
            Err(_) if can_do_without_git => Self::of_head(Snapshot::of_directory(&place.top)?, None),
            Err(error) => return Err(error),
        };
        if let Some(file) = &args.changed_files {
            let list =
                read_list(file, place).with_context(|| format!("cannot read --changed-files {}", file.display()))?;
            let changes = listed_changes(&list, range.base.as_deref(), &range.head);
            range.changes = changes.with_context(|| format!("in --changed-files {}", file.display()))?;
        }
        tracing::debug!("{} changed files", range.changes.len());
        Ok(range)
    }

    fn of_head(head: Snapshot, head_id: Option<Oid>) -> Self {
        Self { base: None, head: Arc::new(head), base_id: None, head_id, changes: Vec::new(), warnings: Vec::new() }
    }

    fn from_git(git: &Git, args: &RangeArgs, need: Need) -> Result<Self> {
        let head_id = args.head.as_ref().map(|revision| git.commit(revision, "--head")).transpose()?;
        let tip = head_id.or_else(|| git.head());
        let is_named = args.base.is_some();
        let base = match need {
            _ if is_named => Some(choose_base(git, args, tip)?),
            _ if args.changed_files.is_some() => None,
            Need::Required => Some(choose_base(git, args, tip)?),
            Need::Optional => choose_base(git, args, tip).ok(),
            Need::OnRequest => None,
        };
        let mut range =
            Self::of_head(if head_id.is_some() { git.snapshot(head_id)? } else { git.work_tree()? }, head_id);
        let Some(base_id) = base else { return Ok(range) };
        let base = Arc::new(git.snapshot(base_id)?);
        if args.changed_files.is_none() {
            range.changes = diff(&base, &range.head);
            if base_id == tip && range.changes.is_empty() && need == Need::Required {
                const CAUSE: &str = "the base and the head are the same commit, so nothing can be affected";
                const CURE: &str = "Name an earlier commit with `--base`, such as `--base HEAD~1`";
                if !is_named && std::env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false") {
                    bail!("{CAUSE}. {CURE}");
                }
                range.warnings.push(Warning::new(Code::NoRange, format!("{CAUSE}. {CURE}")));
            }
        }
        Ok(Self { base: Some(base), base_id, ..range })
    }
}

/// The commit to compare `tip` with. Before the first commit there is none, and every file is new.
fn choose_base(git: &Git, args: &RangeArgs, tip: Option<Oid>) -> Result<Option<Oid>> {
    let name = match (args.base.clone().or_else(|| git.default_base()), tip) {
        (None, None) => return Ok(None),
        (Some(name), None) if name == "HEAD" => return Ok(None),
        (Some(name), _) => name,
        (None, Some(_)) => {
            bail!("there is no default branch, `main` or `master` to compare with. Name a base with `--base REV`")
        }
    };
    let base = git.commit(&name, "--base")?;
    let Some(tip) = tip.filter(|_| !args.exact) else { return Ok(Some(base)) };
    match git.merge_base(base, tip)? {
        Some(fork) => Ok(Some(fork)),
        None if git.is_shallow() => {
            bail!("this shallow clone does not reach back to where the head left `{name}`. Run `git fetch --unshallow`")
        }
        None => bail!("`{name}` and the head have no history in common. Pass `--exact` to compare them as they are"),
    }
}

fn read_list(file: &Path, place: &Place) -> std::io::Result<Vec<u8>> {
    if file != Path::new("-") {
        return std::fs::read(place.start.join(file));
    }
    let mut list = Vec::new();
    std::io::stdin().read_to_end(&mut list)?;
    Ok(list)
}
