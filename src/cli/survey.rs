//! The start of the commands that look at one state of the repository and at no change.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::args::{RangeArgs, RuleArgs};
use super::console::Console;
use super::place::Place;
use super::range::Need;
use super::session::Session;
use crate::load::Store;
use crate::warning::{Code, Warning};

#[derive(Args)]
pub(super) struct SurveyArgs {
    /// Report only on the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read this commit from git, with no checkout [default: the work tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
}

impl SurveyArgs {
    pub(super) fn open(
        &self,
        place: &Place,
        rules: &RuleArgs,
        console: &Console,
        prepare: impl FnOnce(&mut Store),
    ) -> Result<Session> {
        let range = RangeArgs {
            head: self.head.clone(),
            ..RangeArgs::default()
        };
        let session =
            Session::open_with(place, &self.paths, &range, rules, Need::OnRequest, prepare)?;
        let roots = &session.analysis.graph.roots;
        let empty = session
            .paths
            .iter()
            .filter(|path| !roots.iter().any(|root| path.contains(&root.path)));
        let empty = empty.map(|path| {
            Warning::new(
                Code::NoRoots,
                format!("there is no root under {path}. Name a directory above the roots"),
            )
        });
        console.warn(
            &empty
                .chain(session.range.warnings.iter().cloned())
                .collect::<Vec<_>>(),
        );
        Ok(session)
    }
}
