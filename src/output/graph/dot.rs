//! `dot`: the picture for Graphviz.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::palette::{self, Colors};
use super::picture::{ArrowKind, Frame, Picture, Role, Shape};

const OPENING: &str = "\
digraph tfaffected {
  graph [rankdir=LR, compound=true, pack=16, nodesep=0.12, ranksep=0.9];
  graph [fontname=Helvetica, fontsize=12, labeljust=l];
  node [fontname=Helvetica, fontsize=11, height=0.28, margin=\"0.12,0.04\"];
  edge [arrowsize=0.7];";

pub(crate) fn write(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    writeln!(out, "{OPENING}")?;
    let Colors { fill, border, .. } = palette::FRAME;
    for (frame, Frame { title, .. }) in picture.frames.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{frame} {{")?;
        let title = escaped(title);
        writeln!(
            out,
            "    graph [label=\"{title}\", style=\"rounded,filled\", fillcolor=\"{fill}\", color=\"{border}\"];"
        )?;
        for (id, shape) in picture.boxes_in(Some(frame)) {
            writeln!(out, "    n{id} [{}];", attributes(shape))?;
        }
        writeln!(out, "  }}")?;
    }
    for (id, shape) in picture.boxes_in(None) {
        writeln!(out, "  n{id} [{}];", attributes(shape))?;
    }
    let chain_ends = chain_ends(picture);
    for arrow in &picture.arrows {
        let mut attributes = format!("color=\"{}\"", palette::of_arrow(arrow.kind));
        attributes += match arrow.kind {
            ArrowKind::Calls => "",
            ArrowKind::Reads => ", style=dashed",
            ArrowKind::Dependencies => ", penwidth=1.8",
            ArrowKind::GuessedDependencies => ", style=dotted, label=\"guess\", fontsize=9",
        };
        let mut from = arrow.from;
        if let Some(frame) = arrow.frame {
            // Graphviz has no arrow from a cluster, only one from a node that is cut at the cluster's edge.
            attributes += &format!(", ltail=cluster_{frame}");
            from = chain_ends.get(&frame).copied().unwrap_or(from);
        }
        writeln!(out, "  n{from} -> n{} [{attributes}];", arrow.to)?;
    }
    writeln!(out, "}}")
}

/// For a frame, a box at the end of a chain in it. An arrow that starts there leaves the frame without crossing it.
fn chain_ends(picture: &Picture) -> BTreeMap<usize, usize> {
    let frame_of = |id: usize| picture.boxes.get(id)?.frame;
    let inner_arrows: Vec<_> = picture
        .arrows
        .iter()
        .filter(|arrow| frame_of(arrow.from) == frame_of(arrow.to))
        .collect();
    let starts: BTreeSet<usize> = inner_arrows.iter().map(|arrow| arrow.from).collect();
    let mut ends = BTreeMap::new();
    for arrow in inner_arrows {
        if let Some(frame) = frame_of(arrow.to)
            && !starts.contains(&arrow.to)
        {
            ends.insert(frame, arrow.to);
        }
    }
    ends
}

fn attributes(shape: &Shape) -> String {
    let label = shape
        .lines
        .iter()
        .map(|line| escaped(line))
        .collect::<Vec<_>>()
        .join("\\n");
    let Colors { fill, border, .. } = palette::of_shape(shape);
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
