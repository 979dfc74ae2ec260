//! `tfaffected graph`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Outcome;
use super::args::{RangeArgs, RuleArgs};
use super::console::Console;
use super::place::Place;
use super::range::Need;
use super::session::Session;
use crate::explain::{EdgeKind, Extent, Findings, Map};
use crate::output::graph::picture::Picture;
use crate::output::{graph, json};
use crate::select::{Dependents, Selection, Status};

#[derive(Args)]
pub(super) struct GraphArgs {
    /// Show only the roots under these directories, and what they use [default: the current directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the graph
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    /// Show only what lies between a changed file and a root. Without this, `--base` marks what has changed
    #[arg(long)]
    affected: bool,
    /// Which edges to show, separated by commas
    #[arg(
        long,
        value_name = "KINDS",
        value_enum,
        value_delimiter = ',',
        default_value = "calls,reads,dependencies"
    )]
    edges: Vec<EdgeKind>,
    #[command(flatten)]
    range: RangeArgs,
    #[command(flatten)]
    rules: RuleArgs,
    /// Count the roots that depend on an affected one as affected
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    dependents: Dependents,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// Each root and module, with its edges beneath it
    #[default]
    Text,
    /// The same, with each call's name, source and position
    Json,
    /// A picture for Graphviz
    Dot,
    /// A picture for Mermaid
    Mermaid,
}

pub(super) fn run(args: &GraphArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let need = if args.affected {
        Need::Required
    } else {
        Need::OnRequest
    };
    let session = Session::open(place, &args.paths, &args.range, &args.rules, need)?;
    let comparison = session.compare();
    let all = (!args.affected).then_some(Status::Unchanged);
    let report = session.report(
        &comparison,
        &Selection {
            dependents: args.dependents,
            all,
            ..session.selection()
        },
    );
    let extent = Extent {
        paths: &session.paths,
        edges: &args.edges,
        is_only_affected: args.affected,
    };
    let map = Map::new(&Findings::new(&comparison, args.dependents), &extent);
    console.warn(&report.warnings);
    if args.affected && map.nodes.is_empty() {
        console.note("no root is affected");
    }
    let has_change = session.range.base.is_some() || args.range.changed_files.is_some();
    match args.format {
        Format::Text => console.print_styled(|out| graph::text::write(out, &map))?,
        Format::Json => console
            .print(|out| json::write(out, &graph::json::Graph::new(&map, &report, has_change)))?,
        Format::Dot => console.print(|out| graph::dot::write(out, &Picture::new(&map)))?,
        Format::Mermaid => print_mermaid(&Picture::new(&map), console)?,
    }
    Ok(Outcome::Fine)
}

fn print_mermaid(picture: &Picture, console: &Console) -> Result<()> {
    let mut text = Vec::new();
    graph::mermaid::write(&mut text, picture)?;
    if graph::mermaid::is_too_large(picture, &text) {
        console.note(
            "this diagram is larger than Mermaid draws by default. \
             Narrow it with a PATH, `--affected` or `--edges`, or use `--format dot`",
        );
    }
    console.print(|out| out.write_all(&text))
}
