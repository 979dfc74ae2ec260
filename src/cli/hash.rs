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
use crate::graph::DeploymentId;
use crate::output::{hash, json};
use crate::repo::RepoPath;

pub(super) fn run(
    options: &HashOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let session = Session::open(&options.session, dir, console)?;
    let report = session.report(&*session.compare()?);
    console.warn_or_fail(&report.warnings, options.on_warning)?;

    let analysis = &*session.analysis;
    let digests = Digests::new(analysis);
    let mut ids: Vec<DeploymentId> = report
        .roots
        .iter()
        .filter_map(|root| analysis.graph.find(root.path()))
        .collect();
    ids.sort_unstable();

    match options.format {
        HashFormat::Text => {
            let lines = for_each(&ids, |id| {
                Ok(hash::Line {
                    root: &analysis.graph[id].path,
                    digest: digest(analysis, &digests, id)?,
                })
            })?;
            console.print(|out| hash::write_text(out, &lines, &dir.here()))?;
        }
        HashFormat::Json => {
            let warnings = report.warnings.iter();
            let document = hash::Digests {
                schema: 1,
                head: report.head,
                roots: for_each(&ids, |id| describe(analysis, &digests, id))?,
                warnings: warnings
                    .map(|warning| json::Warning::new(warning, &RepoPath::top()))
                    .collect(),
            };
            console.print(|out| json::write(out, &document))?;
        }
    }
    Ok(Outcome::Fine)
}

/// Works on all cores. An error is that of the first root that has one, whichever thread was fastest.
fn for_each<T: Send>(
    ids: &[DeploymentId],
    work: impl Fn(DeploymentId) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let results: Vec<Result<T>> = ids.par_iter().map(|id| work(*id)).collect();
    results.into_iter().collect()
}

fn digest(analysis: &Analysis, digests: &Digests<'_>, id: DeploymentId) -> Result<String> {
    let digest = digests
        .of_deployment(id)
        .with_context(|| format!("{} has no digest", analysis.graph[id].path))?;
    Ok(digest.to_string())
}

fn describe(analysis: &Analysis, digests: &Digests<'_>, id: DeploymentId) -> Result<hash::Root> {
    let deployment = &analysis.graph[id];
    Ok(hash::Root {
        path: deployment.path.to_string(),
        kind: deployment.kind.name(),
        digest: digest(analysis, digests, id)?,
        archives: archives(analysis, digests, id)?,
    })
}

fn archives(
    analysis: &Analysis,
    digests: &Digests<'_>,
    id: DeploymentId,
) -> Result<Vec<hash::Archive>> {
    let mut archives = Vec::new();
    for archive in analysis.archives(id) {
        let digest = digests.of_files(&archive.sources, &archive.aspect())?;
        archives.push(hash::Archive {
            file: archive.site.file.to_string(),
            line: archive.site.line,
            address: archive.address,
            sources: archive.sources.iter().map(ToString::to_string).collect(),
            digest: digest.to_string(),
        });
    }
    // Two instances of a module may pack the same files.
    archives.sort_unstable();
    archives.dedup();
    Ok(archives)
}
