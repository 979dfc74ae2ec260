//! `tfaffected triggers`.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::Outcome;
use super::args::RuleArgs;
use super::console::Console;
use super::place::Place;
use super::survey::SurveyArgs;
use crate::graph::RootKind;
use crate::output::triggers as output;
use crate::select::Dependents;
use crate::triggers;
use crate::warning::{Code, some_of};

#[derive(Args)]
pub(super) struct TriggersArgs {
    #[command(flatten)]
    survey: SurveyArgs,
    /// Whose filters to print
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    /// Also start a root for the inputs of the roots that it depends on
    #[arg(long, value_name = "WHICH", value_enum, default_value = "none")]
    dependents: Dependents,
    /// With `atlantis`: the custom workflow that runs Terragrunt roots
    #[arg(long, value_name = "NAME")]
    terragrunt_workflow: Option<String>,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// For programs
    #[default]
    Json,
    /// HCP Terraform's `trigger_patterns`, as a variable file
    Hcp,
    /// The `filters` of dorny/paths-filter, by root or group
    PathsFilter,
    /// A whole atlantis.yaml
    Atlantis,
}

pub(super) fn run(args: &TriggersArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let workflow = args.terragrunt_workflow.as_deref();
    ensure!(
        workflow.is_none() || args.format == Format::Atlantis,
        "--terragrunt-workflow is a setting of Atlantis. Add `--format atlantis`, or leave it out"
    );
    let session = args.survey.open(place, &args.rules, console, |_| ())?;
    let analysis = &*session.analysis;
    let is_reported = session
        .selection()
        .reported(&analysis.graph, &analysis.rules);
    let mut filters = triggers::of_roots(analysis, &is_reported, args.dependents);

    let limits = filters
        .iter()
        .flat_map(|filter| &filter.root.warnings)
        .filter(|warning| warning.code == Code::Limit);
    console.warn(&Vec::from_iter(limits.cloned().collect::<BTreeSet<_>>()));
    if args.format == Format::Atlantis {
        let stacks: Vec<_> = filters
            .extract_if(.., |filter| filter.root.kind == RootKind::Stack)
            .collect();
        if !stacks.is_empty() {
            let names = some_of(stacks.iter().map(|filter| &filter.root.path));
            console.note(&format!(
                "Atlantis cannot run Terraform stacks, so these are left out: {names}"
            ));
        }
    }
    console.print(|out| match args.format {
        Format::Json => output::json(out, &filters),
        Format::Hcp => output::hcp(out, &filters),
        Format::PathsFilter => output::paths_filter(out, &filters),
        Format::Atlantis => output::atlantis(out, &filters, workflow),
    })?;
    Ok(Outcome::Fine)
}
