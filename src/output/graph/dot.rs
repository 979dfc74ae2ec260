//! `dot`: the picture for Graphviz.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::picture::{Arrow, FRAME_COLORS, Picture, Role, Shape, arrow_color, colors};
use crate::explain::EdgeKind;

const OPENING: &str = "\
digraph tfaffected {
  graph [rankdir=LR, compound=true, pack=16, nodesep=0.12, ranksep=0.9];
  graph [fontname=Helvetica, fontsize=12, labeljust=l];
  node [fontname=Helvetica, fontsize=11, height=0.28, margin=\"0.12,0.04\"];
  edge [arrowsize=0.7];";

pub(crate) fn write(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    writeln!(out, "{OPENING}")?;
    let (fill, border) = FRAME_COLORS;
    for (frame, title) in picture.frames.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{frame} {{")?;
        let title = escaped(title);
        writeln!(
            out,
            "    graph [label=\"{title}\", style=\"rounded,filled\", fillcolor=\"{fill}\", color=\"{border}\"];"
        )?;
        picture
            .boxes_in(Some(frame))
            .try_for_each(|(id, shape)| writeln!(out, "    n{id} [{}];", attributes(shape)))?;
        writeln!(out, "  }}")?;
    }
    picture
        .boxes_in(None)
        .try_for_each(|(id, shape)| writeln!(out, "  n{id} [{}];", attributes(shape)))?;
    let ends = chain_ends(picture);
    for Arrow {
        from,
        frame,
        to,
        kind,
    } in &picture.arrows
    {
        let style = match kind {
            EdgeKind::Calls => "",
            EdgeKind::Reads => ", style=dashed",
            EdgeKind::Dependencies => ", penwidth=1.8",
        };
        let from = frame.and_then(|frame| ends.get(&frame)).unwrap_or(from);
        let tail = frame
            .map(|frame| format!(", ltail=cluster_{frame}"))
            .unwrap_or_default();
        writeln!(
            out,
            "  n{from} -> n{to} [color=\"{}\"{style}{tail}];",
            arrow_color(*kind)
        )?;
    }
    writeln!(out, "}}")
}

/// For a frame, a box at the end of a chain in it. An arrow that starts there leaves the frame without crossing it.
fn chain_ends(picture: &Picture) -> BTreeMap<usize, usize> {
    let frame = |shape: usize| picture.boxes.get(shape)?.frame;
    let inner = || {
        picture
            .arrows
            .iter()
            .filter(|arrow| frame(arrow.from) == frame(arrow.to))
    };
    let starts: BTreeSet<usize> = inner().map(|arrow| arrow.from).collect();
    inner()
        .filter(|arrow| !starts.contains(&arrow.to))
        .filter_map(|arrow| Some((frame(arrow.to)?, arrow.to)))
        .collect()
}

fn attributes(shape: &Shape) -> String {
    let label = shape
        .lines
        .iter()
        .map(|line| escaped(line))
        .collect::<Vec<_>>()
        .join("\\n");
    let (_, fill, border) = colors(shape.role, shape.mark);
    let form = match shape.role {
        Role::Root => "shape=box, style=filled",
        Role::Module => "shape=box, style=\"rounded,filled\"",
        Role::Remote => "shape=box, style=\"rounded,filled,dashed\"",
        Role::Files => "shape=note, style=filled",
    };
    format!("label=\"{label}\", {form}, fillcolor=\"{fill}\", color=\"{border}\"")
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
