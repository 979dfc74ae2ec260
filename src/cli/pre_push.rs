//! `--pre-push`: a range for each ref that a push moves.

use anyhow::Result;

use super::console::Console;
use super::options::{PrePush, RangeOptions};
use super::range::Range;
use crate::ci::{self, Pushed, Update};
use crate::repo::Git;

/// `None` when there is no push to answer for, and the usual range serves.
pub(super) fn ranges(
    push: &PrePush,
    options: &RangeOptions,
    git: &mut Git,
    console: &Console,
) -> Result<Option<Vec<Range>>> {
    let Some(updates) = Update::read(&ci::variable, git)? else {
        return Ok(None);
    };
    let note = |message: &str| console.note(message);
    let mut ends = Vec::new();
    for update in updates {
        let (base, head) = match update.pushed(git, push.remote.as_deref())? {
            Pushed::Nothing { why } => {
                note(&why);
                continue;
            }
            Pushed::Everything { head } => {
                note(&format!(
                    "the remote has nothing of {}, so every root is new",
                    update.remote_ref
                ));
                (None, head)
            }
            Pushed::Since { baseline, head } => {
                let base = baseline.find(git, head, options.fetching, &note)?;
                note(&baseline.explain(base));
                (Some(base), head)
            }
        };
        // Tags are often pushed with the branch whose last commit they name.
        if !ends.contains(&(base, head)) {
            ends.push((base, head));
        }
    }
    git.ensure_sound()?;
    let mut ranges = Vec::new();
    for (base, head) in ends {
        ranges.push(Range::between(git, base, Some(head), options)?);
    }
    Ok(Some(ranges))
}
