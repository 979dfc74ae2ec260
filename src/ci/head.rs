//! Finds the commit to read in a clone that may lack it, and refuses one that is not what the event is about.

use anyhow::{Result, anyhow, bail, ensure};

use super::baseline::commit_id;
use super::event::Event;
use super::search::{Fetching, is_short_id, spelling_hint, start_of};
use crate::repo::{Depth, Fetch, Git, ObjectId};

/// The commit that `--head` names.
pub(crate) fn find_head(
    git: &mut Git,
    revision: &str,
    fetching: Fetching,
    note: &dyn Fn(&str),
) -> Result<ObjectId> {
    let unknown = match git.commit(revision, "--head") {
        Ok(commit) => return Ok(commit),
        Err(error) => error,
    };
    git.ensure_sound()?;
    let fetch = fetch_for(revision, git)?.ok_or(unknown)?;
    let hint = spelling_hint(git, revision);
    let lack = format!("--head `{revision}` is not a known revision in this clone{hint}");
    let command = git.fetch_command(&fetch);
    ensure!(
        fetching == Fetching::Allowed,
        "{lack}. First run `{command}`, or pass --fetch"
    );
    note(&format!("running `{command}`"));
    if let Err(error) = git.fetch(&fetch) {
        bail!("{lack}, and {error:#}. Check the name, and that git has credentials here");
    }
    git.find_commit(revision)
        .ok_or_else(|| anyhow!("{lack}, even after `{command}`. Check its spelling"))
}

/// The one fetch that brings `revision`, if any can.
fn fetch_for(revision: &str, git: &Git) -> Result<Option<Fetch>> {
    let Some(remote) = git.main_remote() else {
        return Ok(None);
    };
    let name = start_of(revision);
    let (wanted, depth) = match git.find_commit(name) {
        Some(start) => (
            git.cuts(&[start], None)?.first().map(ObjectId::to_string),
            Depth::Whole,
        ),
        // A remote cannot be asked for an abbreviated id.
        None if is_short_id(name) => (
            Some(format!("+refs/heads/*:refs/remotes/{remote}/*")),
            Depth::Whole,
        ),
        None if name != revision => (Git::refspec(name, &remote), Depth::Whole),
        None if ObjectId::from_hex(name).is_some() => (Some(name.to_owned()), Depth::Commits(1)),
        // A smaller depth would cut the checkout's history short when the name points into it.
        None => (
            Git::refspec(name, &remote),
            Depth::Commits(git.head().map_or(1, |head| git.depth(head))),
        ),
    };
    Ok(wanted.map(|wanted| Fetch {
        remote,
        depth,
        wanted: vec![wanted],
    }))
}

/// `pull_request_target` checks out a branch of the target's, in which the pull request would seem to affect nothing.
pub(crate) fn ensure_request_is_in(head: ObjectId, event: &Event, git: &Git) -> Result<()> {
    let Some(request) = event.request_beside_checkout() else {
        return Ok(());
    };
    let source = request.source.as_deref().map(commit_id).transpose()?;
    let is_on_other_branch = request.unrelated_start.as_deref() == Some(&head.to_string());
    // A squash or a rebase puts the change on the target under other ids.
    let is_merged = request.merged_onto.is_some();
    let is_held = source.is_some_and(|source| git.is_in_history(source, head));
    let sha = source.map_or("SHA".to_owned(), |source| source.to_string());
    let may_be_held = !is_on_other_branch && (is_merged || source.is_none());
    ensure!(
        is_held || may_be_held,
        "the checkout lacks the pull request: commit {head:.10} does not contain its last commit, and by default \
         pull_request_target checks out none of it. Pass `--head {sha} --fetch`, or give the action \
         `head: ${{{{ github.event.pull_request.head.sha }}}}`"
    );
    Ok(())
}
