//! `tfaffected environments`.

use anyhow::Result;

use super::console::Console;
use super::formats::EnvironmentsFormat;
use super::options::EnvironmentsOptions;
use super::outcome::Outcome;
use super::safeguards::note_doubtful_environments;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::graph::{Deployment, EnvironmentSource};
use crate::names::CONFIG_FILE;
use crate::output::{environment_blocks, inventory};

pub(super) fn run(
    options: &EnvironmentsOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let session = Session::open(&options.session, dir, console)?;
    console.warn(&session.warnings_without_report());

    let graph = &session.analysis.environments;
    let is_reported = session.selection.reported(graph, &session.analysis.rules);
    let mut found: Vec<&Deployment> = Vec::new();
    for (id, deployment) in graph.deployments.iter() {
        if is_reported[id] && deployment.environment.is_some() {
            found.push(deployment);
        }
    }
    if found.is_empty() {
        console.note(&format!(
            "no root has environments. If one is deployed several times, \
             say so in an `environments` block of {CONFIG_FILE}"
        ));
    }

    // The blocks are the cure that the note advises.
    if !matches!(options.format, EnvironmentsFormat::Hcl) {
        note_doubtful_environments(found.iter().copied(), graph, console);
    }

    match options.format {
        EnvironmentsFormat::Text => {
            console.print_styled(|out| inventory::table(out, &found, &dir.here()))?;
        }
        EnvironmentsFormat::Json => console.print(|out| inventory::json(out, &found))?,
        EnvironmentsFormat::Hcl => print_blocks(found, console)?,
    }
    Ok(Outcome::Fine)
}

/// The blocks are for adding to the file, where an environment must not be declared twice.
fn print_blocks(found: Vec<&Deployment>, console: &Console) -> Result<()> {
    let (declared, others): (Vec<_>, Vec<_>) = found.into_iter().partition(|deployment| {
        let environment = deployment.environment.as_ref();
        environment.is_some_and(|one| one.source == EnvironmentSource::Declared)
    });
    if !declared.is_empty() {
        console.note(&format!(
            "the environments that {CONFIG_FILE} declares already are left out"
        ));
    }
    console.print(|out| out.write_all(environment_blocks(others).as_bytes()))
}
