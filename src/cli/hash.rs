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
use crate::graph::Deployment;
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
    let entries = report.in_entries();
    let mut roots: Vec<&Deployment> = entries.roots.iter().map(|listed| &*listed.root).collect();
    roots.sort_by_cached_key(|root| root.name());

    match options.format {
        HashFormat::Text => {
            let lines = for_each(&roots, |root| {
                Ok(hash::Line {
                    name: root.name(),
                    digest: digest(&digests, root)?,
                })
            })?;
            console.print(|out| hash::write_text(out, &lines, report.entries, &dir.here()))?;
        }
        HashFormat::Json => {
            let warnings = report.warnings.iter();
            let document = hash::Digests {
                schema: 1,
                head: report.head.clone(),
                roots: for_each(&roots, |root| describe(analysis, &digests, root))?,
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
    roots: &[&Deployment],
    work: impl Fn(&Deployment) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let results: Vec<Result<T>> = roots.par_iter().map(|root| work(root)).collect();
    results.into_iter().collect()
}

fn digest(digests: &Digests<'_>, root: &Deployment) -> Result<String> {
    let digest = digests
        .of_deployment(root)
        .with_context(|| format!("{} has no digest", root.name()))?;
    Ok(digest.to_string())
}

fn describe(analysis: &Analysis, digests: &Digests<'_>, root: &Deployment) -> Result<hash::Root> {
    Ok(hash::Root {
        path: root.path.to_string(),
        environment: root.environment_name().map(str::to_owned),
        kind: root.kind.name(),
        digest: digest(digests, root)?,
        archives: archives(analysis, digests, &root.path)?,
    })
}

fn archives(
    analysis: &Analysis,
    digests: &Digests<'_>,
    root: &RepoPath,
) -> Result<Vec<hash::Archive>> {
    let mut archives = Vec::new();
    for archive in analysis
        .graph
        .of_root(root)
        .flat_map(|id| analysis.archives(id))
    {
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
