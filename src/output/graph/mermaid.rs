//! `mermaid`: the picture for a Markdown page.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::picture::{Arrow, FRAME_COLORS, Picture, Role, Shape, arrow_color, colors};
use crate::explain::EdgeKind;

/// Mermaid refuses more than these, unless the site that shows the diagram has raised them.
const MOST_ARROWS: usize = 500;
const MOST_BYTES: usize = 50_000;

const OPENING: &str = "\
%%{init: {\"flowchart\": {\"nodeSpacing\": 12, \"rankSpacing\": 70, \"padding\": 6, \"wrappingWidth\": 600}}}%%
flowchart LR";

pub(crate) fn is_too_large(picture: &Picture, text: &[u8]) -> bool {
    picture.arrows.len() > MOST_ARROWS || text.len() > MOST_BYTES
}

pub(crate) fn write(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    writeln!(out, "{OPENING}")?;
    for (frame, title) in picture.frames.iter().enumerate() {
        writeln!(out, "  subgraph f{frame} [\"{}\"]", escaped(title))?;
        // A frame that no arrow leaves would otherwise turn the other way.
        writeln!(out, "    direction LR")?;
        picture
            .boxes_in(Some(frame))
            .try_for_each(|(id, shape)| writeln!(out, "    n{id}{}", form(shape)))?;
        writeln!(out, "  end")?;
    }
    picture
        .boxes_in(None)
        .try_for_each(|(id, shape)| writeln!(out, "  n{id}{}", form(shape)))?;
    let mut arrows = BTreeMap::<_, Vec<String>>::new();
    for (
        index,
        Arrow {
            from,
            frame,
            to,
            kind,
        },
    ) in picture.arrows.iter().enumerate()
    {
        let line = match kind {
            EdgeKind::Calls => "-->",
            EdgeKind::Reads => "-.->",
            EdgeKind::Dependencies => "==>",
        };
        writeln!(
            out,
            "  {} {line} n{to}",
            frame.map_or(format!("n{from}"), |frame| format!("f{frame}"))
        )?;
        arrows
            .entry(arrow_color(*kind))
            .or_default()
            .push(index.to_string());
    }
    let mut classes = BTreeMap::<_, Vec<String>>::new();
    for (id, shape) in picture.boxes.iter().enumerate() {
        classes
            .entry(colors(shape.role, shape.mark))
            .or_default()
            .push(format!("n{id}"));
    }
    for frame in 0..picture.frames.len() {
        classes
            .entry(("frame", FRAME_COLORS.0, FRAME_COLORS.1))
            .or_default()
            .push(format!("f{frame}"));
    }
    for ((class, fill, border), ids) in classes {
        // The text's color is set too, since a dark page would make it light.
        writeln!(
            out,
            "  classDef {class} fill:{fill},stroke:{border},color:#1b1f24\n  class {} {class}",
            ids.join(",")
        )?;
    }
    arrows.iter().try_for_each(|(color, indexes)| {
        writeln!(
            out,
            "  linkStyle {} stroke:{color},stroke-width:1.5px",
            indexes.join(",")
        )
    })
}

fn form(shape: &Shape) -> String {
    let label = shape
        .lines
        .iter()
        .map(|line| escaped(line))
        .collect::<Vec<_>>()
        .join("<br>");
    let (open, close) = match shape.role {
        Role::Root => ("[", "]"),
        Role::Module => ("(", ")"),
        Role::Remote => ("[[", "]]"),
        Role::Files => (">", "]"),
    };
    format!("{open}\"{label}\"{close}")
}

/// A label is read as Markdown, HTML, mathematics and icon names, so only plain characters stand as they are.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let before = [' '].into_iter().chain(text.chars());
    for (before, c) in before.zip(text.chars()) {
        let is_plain = c.is_ascii_alphanumeric()
            || matches!(c, '/' | '(' | '…' | '→')
            || (matches!(c, '.' | '-' | '_' | ' ' | ')')
                && (before.is_ascii_alphabetic() || before == '→'));
        if is_plain {
            escaped.push(c)
        } else {
            escaped.push_str(&format!("#{};", u32::from(c)))
        }
    }
    escaped
}
