//! `tfaffected why`.

use anyhow::Result;

use super::console::Console;
use super::formats::WhyFormat;
use super::options::WhyOptions;
use super::outcome::Outcome;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::explain::{Impact, Why};
use crate::graph::Graph;
use crate::output::{json, why};
use crate::repo::RepoPath;

pub(super) fn run(
    options: &WhyOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let typed = dir.repo_path(&options.root)?;
    let session = Session::open(&options.session, dir, console)?;
    // A commit that is not checked out has links of its own.
    let mut path = session.range.head.resolve(&typed).path.unwrap_or(typed);
    let mut environment = options.environment.clone();
    if environment.is_none()
        && let Some((root, name)) = root_and_environment(&path, &session.analysis.graph)
    {
        path = root;
        environment = Some(name);
    }
    let environment = environment.as_deref();
    let comparison = session.compare()?;
    let analysis = &*session.analysis;
    let is_unit = analysis.deployments.find_unit(&path).is_some()
        || comparison.evidence.history.removed_unit(&path).is_some();
    let graph = match environment {
        Some(_) => &analysis.environments,
        None if is_unit => &analysis.deployments,
        None => &analysis.graph,
    };
    let impact = Impact::new(&comparison, options.session.dependents, graph);
    let answer = Why::new(&impact, &path, environment, &dir.here())?;

    let mut report = session.report_under(&comparison, answer.name.root.clone());
    report.add_warnings(answer.warnings.iter().cloned());
    console.warn(&report.warnings);
    match options.format {
        WhyFormat::Text => console.print_styled(|out| why::text::write(out, &answer))?,
        WhyFormat::Json => {
            console.print(|out| json::write(out, &why::json::Why::new(&answer, &report)))?;
        }
    }
    Ok(Outcome::Fine)
}

/// The reports write an environment as `PATH:NAME`, so users type that.
fn root_and_environment(typed: &RepoPath, graph: &Graph) -> Option<(RepoPath, String)> {
    if graph.find(typed).is_some() {
        return None;
    }
    // Both a path and a name may hold a colon.
    let text = typed.as_str();
    text.rmatch_indices(':').find_map(|(colon, _)| {
        let root = RepoPath::parse(&text[..colon])?;
        graph.find(&root)?;
        Some((root, text[colon + 1..].to_owned()))
    })
}
