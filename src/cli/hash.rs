//! `tfaffected hash`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::Outcome;
use super::args::{RangeArgs, RuleArgs};
use super::console::Console;
use super::place::Place;
use super::range::Need;
use super::session::{Session, heed_warnings};
use crate::analysis::{Analysis, Digests};
use crate::graph::Archive;
use crate::output::{hash, json};
use crate::plain;
use crate::repo::RepoPath;
use crate::select::{Selection, Status};

#[derive(Args)]
pub(super) struct HashArgs {
    /// Report only the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read this commit from git, with no checkout [default: the work tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Matching files count for every root; repeatable
    #[arg(long, value_name = "GLOB")]
    watch: Vec<String>,
    /// Directories that are never reported; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// How to print the digests
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    /// Exit 2 on any warning
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// `DIGEST  path`, one root a line
    #[default]
    Text,
    /// Also a digest of each archive's sources
    Json,
}

pub(super) fn run(args: &HashArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let range = RangeArgs {
        head: args.head.clone(),
        ..RangeArgs::default()
    };
    let rules = RuleArgs {
        watch: args.watch.clone(),
        exclude: args.exclude.clone(),
        ..RuleArgs::default()
    };
    let session = Session::open(place, &args.paths, &range, &rules, Need::OnRequest)?;
    let report = session.report(
        &session.compare(),
        &Selection {
            all: Some(Status::Unchanged),
            ..session.selection()
        },
    );
    heed_warnings(&report, args.strict, console)?;

    let (analysis, digests) = (&*session.analysis, Digests::new(&session.analysis));
    let mut indexes: Vec<usize> = report
        .roots
        .iter()
        .filter_map(|root| analysis.graph.find(root.path()))
        .collect();
    indexes.sort_unstable();
    // Gathered first, so that the error is that of the first root whichever thread met one first.
    let roots: Vec<Result<hash::Root>> = indexes
        .par_iter()
        .map(|index| describe(analysis, &digests, *index))
        .collect();
    let roots = roots.into_iter().collect::<Result<Vec<_>>>()?;
    match args.format {
        Format::Text => console.print(|out| {
            let here = place.here();
            indexes.iter().zip(&roots).try_for_each(|(index, root)| {
                writeln!(
                    out,
                    "{}  {}",
                    root.digest,
                    plain::line(&analysis.graph.roots[*index].path.relative_to(&here))
                )
            })
        })?,
        Format::Json => {
            let warnings = report
                .warnings
                .iter()
                .map(|it| json::Warning::new(it, &RepoPath::top()))
                .collect();
            let all = hash::Digests {
                schema: 1,
                head: report.head,
                roots,
                warnings,
            };
            console.print(|out| json::write(out, &all))?;
        }
    }
    Ok(Outcome::Fine)
}

fn describe(analysis: &Analysis, digests: &Digests<'_>, index: usize) -> Result<hash::Root> {
    let root = &analysis.graph.roots[index];
    let digest = digests
        .of_root(index)
        .with_context(|| format!("{} has no digest", root.path))?
        .to_string();
    let archive = |archive: &Archive| {
        Ok(hash::Archive {
            file: archive.site.file.to_string(),
            line: archive.site.line,
            address: archive.address.clone(),
            sources: archive.sources.iter().map(ToString::to_string).collect(),
            digest: digests.of_archive(archive)?.to_string(),
        })
    };
    let mut archives = analysis.roots[index]
        .archives()
        .iter()
        .map(archive)
        .collect::<Result<Vec<_>>>()?;
    archives.sort_unstable();
    archives.dedup();
    Ok(hash::Root {
        path: root.path.to_string(),
        kind: root.kind.name(),
        digest,
        archives,
    })
}
