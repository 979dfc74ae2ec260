//! `tfaffected hash`.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::console::Console;
use super::formats::HashFormat;
use super::options::HashOptions;
use super::outcome::Outcome;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::analysis::{Analysis, Digests};
use crate::output::{hash, json};
use crate::plain;
use crate::repo::RepoPath;

pub(super) fn run(
    options: &HashOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let session = Session::open(&options.session, dir, console)?;
    let report = session.report(&session.compare());
    console.warn_or_fail(&report.warnings, options.on_warning)?;

    let analysis = &*session.analysis;
    let digests = Digests::new(analysis);
    let mut indexes: Vec<usize> = report
        .roots
        .iter()
        .filter_map(|root| analysis.graph.find(root.path()))
        .collect();
    indexes.sort_unstable();
    // All results are gathered first, so that the error is the first root's whichever thread was fastest.
    let results: Vec<Result<hash::Root>> = indexes
        .par_iter()
        .map(|index| describe(analysis, &digests, *index))
        .collect();
    let roots = results.into_iter().collect::<Result<Vec<_>>>()?;

    match options.format {
        HashFormat::Text => console.print(|out| {
            let here = dir.here();
            for (index, root) in indexes.iter().zip(&roots) {
                let path = analysis.graph.roots[*index].path.relative_to(&here);
                writeln!(out, "{}  {}", root.digest, plain::line(&path))?;
            }
            Ok(())
        })?,
        HashFormat::Json => {
            let warnings = report
                .warnings
                .iter()
                .map(|warning| json::Warning::new(warning, &RepoPath::top()))
                .collect();
            let document = hash::Digests {
                schema: 1,
                head: report.head,
                roots,
                warnings,
            };
            console.print(|out| json::write(out, &document))?;
        }
    }
    Ok(Outcome::Fine)
}

fn describe(analysis: &Analysis, digests: &Digests<'_>, index: usize) -> Result<hash::Root> {
    let root = &analysis.graph.roots[index];
    let digest = digests
        .of_root(index)
        .with_context(|| format!("{} has no digest", root.path))?;
    let mut archives = Vec::new();
    for archive in analysis.roots[index].archives() {
        archives.push(hash::Archive {
            file: archive.site.file.to_string(),
            line: archive.site.line,
            address: archive.address.clone(),
            sources: archive.sources.iter().map(ToString::to_string).collect(),
            digest: digests.of_archive(archive)?.to_string(),
        });
    }
    archives.sort_unstable();
    archives.dedup();
    Ok(hash::Root {
        path: root.path.to_string(),
        kind: root.kind.name(),
        digest: digest.to_string(),
        archives,
    })
}
