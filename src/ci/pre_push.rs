//! The commits that a `git push` sends, from the `pre-push` hook's input.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};

use super::baseline::{Anchor, Baseline, commit_id};
use super::event::Variables;
use crate::repo::{Git, ObjectId, Unpushed};

/// One ref that the push moves.
pub(crate) struct Update {
    pub(crate) remote_ref: String,
    /// `None` when the ref is deleted.
    new: Option<ObjectId>,
    /// `None` when the ref is created.
    old: Option<ObjectId>,
    /// Whether the user named the two ends, as in `pre-commit run --from-ref A --to-ref B`, and nothing is pushed.
    is_by_hand: bool,
}

/// What one ref gains.
pub(crate) enum Pushed {
    Nothing {
        why: String,
    },
    Since {
        baseline: Baseline,
        head: ObjectId,
    },
    /// The remote has none of the history.
    Everything {
        head: ObjectId,
    },
}

impl Update {
    /// The refs of this push. `None` when the pre-commit framework was started by hand, with no push.
    pub(crate) fn read(variables: Variables, git: &Git) -> Result<Option<Vec<Self>>> {
        if let Some(update) = Self::from_framework(variables, git)? {
            return Ok(Some(vec![update]));
        }
        if variables("PRE_COMMIT").is_some() {
            return Ok(None);
        }
        ensure!(
            !io::stdin().is_terminal(),
            "--pre-push reads what git gives a pre-push hook. To see what a push would affect, run `tfaffected --base '@{{push}}'`"
        );
        let mut input = Vec::new();
        io::stdin()
            .read_to_end(&mut input)
            .context("cannot read the hook's input")?;
        parse(&String::from_utf8_lossy(&input)).map(Some)
    }

    /// The pre-commit framework uses up the hook's input, and passes one ref on in variables.
    fn from_framework(variables: Variables, git: &Git) -> Result<Option<Self>> {
        let commit_in = |name| match variables(name) {
            Some(revision) => git.commit(&revision, name).map(Some),
            None => Ok(None),
        };
        let mut new = commit_in("PRE_COMMIT_TO_REF")?;
        if new.is_none() {
            new = commit_in("PRE_COMMIT_LOCAL_BRANCH")?;
        }
        if new.is_none() {
            return Ok(None);
        }
        let remote_ref = variables("PRE_COMMIT_REMOTE_BRANCH");
        Ok(Some(Self {
            is_by_hand: remote_ref.is_none(),
            remote_ref: remote_ref.unwrap_or_else(|| "the branch".to_owned()),
            new,
            old: commit_in("PRE_COMMIT_FROM_REF")?,
        }))
    }

    pub(crate) fn pushed(&self, git: &Git, remote: Option<&str>) -> Result<Pushed> {
        let name = &self.remote_ref;
        let Some(new) = self.new else {
            return Ok(Pushed::Nothing {
                why: format!("the push deletes {name}, which changes no root"),
            });
        };
        // A tag may name a tree or a file, and the commits of notes hold no source.
        let head = match git.find_commit(&new.to_string()) {
            Some(commit) if !name.starts_with("refs/notes/") => commit,
            _ => {
                let why = format!("{name} holds no roots");
                return Ok(Pushed::Nothing { why });
            }
        };
        let since = |commit, role: String| Pushed::Since {
            baseline: Baseline::commit(commit, &role),
            head,
        };
        if let Some(old) = self.old {
            // The framework gives its other hooks the files of `A...B`.
            if self.is_by_hand {
                let baseline = Baseline::merge_base(Anchor::Commit(old), "--from-ref");
                return Ok(Pushed::Since { baseline, head });
            }
            return Ok(since(old, format!("where the remote has {name}")));
        }
        Ok(match git.unpushed(head, remote)? {
            Unpushed::Nothing => Pushed::Nothing {
                why: format!("{name} has no new commit"),
            },
            Unpushed::Since(commit) => since(
                commit,
                format!("the last commit of {name} that the remote has"),
            ),
            Unpushed::Everything => Pushed::Everything { head },
        })
    }
}

fn parse(input: &str) -> Result<Vec<Update>> {
    let mut updates = Vec::new();
    for (line, number) in input.lines().zip(1..) {
        if line.trim().is_empty() {
            continue;
        }
        let update = parse_line(line).with_context(|| {
            format!("line {number} of the input is not what git gives a pre-push hook")
        })?;
        updates.push(update);
    }
    Ok(updates)
}

fn parse_line(line: &str) -> Result<Update> {
    // The local ref is as the user typed it, and may hold spaces: `HEAD@{1 day ago}`.
    let [_, .., new, remote_ref, old] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        bail!("expected LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID");
    };
    Ok(Update {
        remote_ref: remote_ref.to_owned(),
        new: id_unless_zero(new)?,
        old: id_unless_zero(old)?,
        is_by_hand: false,
    })
}

fn id_unless_zero(text: &str) -> Result<Option<ObjectId>> {
    let id = commit_id(text)?;
    if id.is_zero() { Ok(None) } else { Ok(Some(id)) }
}
