//! `tfaffected graph`.

use anyhow::Result;

use super::console::Console;
use super::formats::GraphFormat;
use super::options::GraphOptions;
use super::outcome::Outcome;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::explain::{Extent, Impact, Map};
use crate::output::graph::picture::Picture;
use crate::output::{graph, json};

pub(super) fn run(
    options: &GraphOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let session = Session::open(&options.session, dir, console)?;
    let comparison = session.compare()?;
    let report = session.report(&comparison);
    let extent = Extent {
        paths: &session.selection.paths,
        edges: &options.edges,
        is_only_affected: options.is_only_affected,
    };
    let impact = Impact::new(
        &comparison,
        options.session.dependents,
        &session.analysis.graph,
    );
    let map = Map::new(&impact, &extent);

    console.warn(&report.warnings);
    if options.is_only_affected && map.nodes.is_empty() {
        console.note("no root is affected");
    }
    match options.format {
        GraphFormat::Text => console.print_styled(|out| graph::text::write(out, &map))?,
        GraphFormat::Json => {
            let has_change =
                session.range.base.is_some() || options.session.range.changed_files.is_some();
            let document = graph::json::Graph::new(&map, &report, has_change);
            console.print(|out| json::write(out, &document))?;
        }
        GraphFormat::Dot => console.print(|out| graph::dot::write(out, &Picture::new(&map)))?,
        GraphFormat::Mermaid => print_mermaid(&Picture::new(&map), console)?,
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
