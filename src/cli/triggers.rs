//! `tfaffected triggers`.

use anyhow::Result;

use super::console::Console;
use super::formats::TriggersFormat;
use super::options::TriggersOptions;
use super::outcome::Outcome;
use super::safeguards::note_doubtful_environments;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::graph::{RootKind, Widening};
use crate::output::{atlantis, triggers as output};
use crate::triggers::{self, Triggers};
use crate::warning::{Code, Warning, some_of};

pub(super) fn run(
    options: &TriggersOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let session = Session::open(&options.session, dir, console)?;
    console.warn(&session.warnings_without_report());
    let analysis = &*session.analysis;
    let mut filters = triggers::of_selection(analysis, &session.selection);

    console.warn(&widening_warnings(&filters));
    if options.format == TriggersFormat::Atlantis {
        let stacks: Vec<_> = filters
            .extract_if(.., |filter| filter.root.kind == RootKind::Stack)
            .collect();
        if !stacks.is_empty() {
            let names = some_of(stacks.iter().map(|filter| &filter.root.path));
            console.note(&format!(
                "Atlantis cannot run Terraform stacks, so these are left out: {names}"
            ));
        }
        console.warn(&take_refused(&mut filters));
        note_unpassed_settings(&filters, console);
        let projects = filters.iter().map(|filter| &*filter.root);
        note_doubtful_environments(projects, &analysis.environments, console);
    }
    let workflow = options.terragrunt_workflow.as_deref();
    console.print(|out| match options.format {
        TriggersFormat::Json => output::json(out, &filters),
        TriggersFormat::Hcp => output::hcp(out, &filters),
        TriggersFormat::PathsFilter => output::paths_filter(out, &filters),
        TriggersFormat::Atlantis => atlantis::write(out, &filters, workflow),
    })?;
    Ok(Outcome::Fine)
}

/// One project that Atlantis refuses would stop all the others, so each is taken out and gets a warning.
fn take_refused(filters: &mut Vec<Triggers>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    filters.retain(|filter| {
        let Some(refusal) = atlantis::refusal(&filter.root) else {
            return true;
        };
        let cause = format!("{} is left out, since {refusal}", filter.root.name());
        warnings.push(Warning::new(Code::NotAProject, cause).with_cure("Rename its directory"));
        false
    });
    warnings
}

/// Terragrunt runs through the user's own workflow, to which nothing can be added.
fn note_unpassed_settings(filters: &[Triggers], console: &Console) {
    let mut names = Vec::new();
    for Triggers { root, .. } in filters {
        if root.kind != RootKind::Terraform && atlantis::settings_for_workflow(root).is_some() {
            names.push(root.name());
        }
    }
    if !names.is_empty() {
        console.note(&format!(
            "your Terragrunt workflow must pass the files and variables of these itself, by PROJECT_NAME: {}",
            some_of(names)
        ));
    }
}

/// Says why a filter is wider than the root's code suggests.
fn widening_warnings(filters: &[Triggers]) -> Vec<Warning> {
    let widenings = filters.iter().flat_map(|filter| &filter.root.widenings);
    let mut warnings: Vec<Warning> = widenings.map(Widening::warning).collect();
    warnings.sort_unstable();
    warnings.dedup();
    warnings
}
