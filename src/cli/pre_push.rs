//! `--pre-push`: a range for each ref that a push moves.

use anyhow::Result;

use super::args::RangeArgs;
use super::console;
use super::place::Place;
use super::range::Range;
use crate::ci::{self, Pushed, Update};

/// `None` when there is no push to answer for, and the usual range serves.
pub(super) fn ranges(
    remote: Option<&str>,
    args: &RangeArgs,
    place: &Place,
) -> Result<Option<Vec<Range>>> {
    let mut git = place.git()?;
    let Some(updates) = Update::read(&ci::variable, &git)? else {
        return Ok(None);
    };
    let mut ends = Vec::new();
    for update in updates {
        let (base, head) = match update.pushed(&git, remote)? {
            Pushed::Nothing { why } => {
                console::note(&why);
                continue;
            }
            Pushed::Everything { head } => {
                console::note(&format!(
                    "the remote has nothing of {}, so every root is new",
                    update.remote_ref
                ));
                (None, head)
            }
            Pushed::Since { baseline, head } => {
                let base = baseline.find(&mut git, head, args.fetch, &console::note)?;
                console::note(&baseline.explain(base));
                (Some(base), head)
            }
        };
        // Tags are often pushed with the branch whose last commit they name.
        if !ends.contains(&(base, head)) {
            ends.push((base, head));
        }
    }
    ends.into_iter()
        .map(|(base, head)| Range::between(&mut git, base, Some(head), args))
        .collect::<Result<_>>()
        .map(Some)
}
