//! Which branch is the default one, and how that is known.

use super::baseline::Anchor;
use super::event::Event;
use super::search::Fetching;
use crate::repo::Git;

pub(super) struct DefaultBranch {
    /// Without `refs/heads/` or a remote.
    pub(super) name: String,
    pub(super) anchor: Anchor,
    /// What it is to the user, which admits to a guess.
    pub(super) role: String,
}

impl DefaultBranch {
    /// From the event, else from the clone, else from the remote, else by its name. `None` when nothing tells.
    pub(super) fn find(event: Option<&Event>, git: &Git, fetching: Fetching) -> Option<Self> {
        if let Some(name) = event.and_then(|event| event.default_branch.clone()) {
            return Some(Self::of_remote(name));
        }
        if let Some((remote, name)) = git.recorded_default_branch() {
            return Some(Self {
                anchor: Anchor::Revision(format!("{remote}/{name}")),
                ..Self::of_remote(name)
            });
        }
        let doubt = match (git.main_remote(), fetching) {
            (None, _) => String::new(),
            (Some(remote), Fetching::Forbidden) => format!(" (--fetch would ask {remote})"),
            (Some(remote), Fetching::Allowed) => match git.ask_default_branch(&remote) {
                Ok(name) => return Some(Self::of_remote(name)),
                Err(cause) => format!(" ({remote} was asked in vain: {cause:#})"),
            },
        };
        let name = git.usual_default_branch()?.to_owned();
        Some(Self {
            // A CI system may have moved the local branch to the commit that it builds.
            anchor: match event {
                Some(_) => Anchor::Branch(name.clone()),
                None => Anchor::Revision(name.clone()),
            },
            name,
            role: format!("the default branch, to judge by its name{doubt}"),
        })
    }

    fn of_remote(name: String) -> Self {
        Self {
            anchor: Anchor::Branch(name.clone()),
            name,
            role: "the default branch".to_owned(),
        }
    }
}
