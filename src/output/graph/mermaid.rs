//! `mermaid`: the picture for a Markdown page.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::palette::{self, Colors};
use super::picture::{ArrowKind, Frame, Picture, Role, Shape};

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
    for (frame, Frame { title, .. }) in picture.frames.iter().enumerate() {
        writeln!(out, "  subgraph f{frame} [\"{}\"]", escaped(title))?;
        // A frame that no arrow leaves would otherwise turn the other way.
        writeln!(out, "    direction LR")?;
        for (id, shape) in picture.boxes_in(Some(frame)) {
            writeln!(out, "    n{id}{}", form(shape))?;
        }
        writeln!(out, "  end")?;
    }
    for (id, shape) in picture.boxes_in(None) {
        writeln!(out, "  n{id}{}", form(shape))?;
    }
    for arrow in &picture.arrows {
        let from = match arrow.frame {
            Some(frame) => format!("f{frame}"),
            None => format!("n{}", arrow.from),
        };
        let line = match arrow.kind {
            ArrowKind::Calls => "-->",
            ArrowKind::Reads => "-.->",
            ArrowKind::Dependencies => "==>",
            ArrowKind::GuessedDependencies => "-. guess .->",
        };
        writeln!(out, "  {from} {line} n{}", arrow.to)?;
    }
    color_shapes(out, picture)?;
    color_arrows(out, picture)
}

fn color_shapes(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    let mut classes = BTreeMap::<Colors, Vec<String>>::new();
    for (id, shape) in picture.boxes.iter().enumerate() {
        let members = classes.entry(palette::of_shape(shape)).or_default();
        members.push(format!("n{id}"));
    }
    for frame in 0..picture.frames.len() {
        let members = classes.entry(palette::FRAME).or_default();
        members.push(format!("f{frame}"));
    }
    for (colors, members) in classes {
        let Colors {
            class,
            fill,
            border,
        } = colors;
        // The text's color is set too, since a dark page would make it light.
        writeln!(
            out,
            "  classDef {class} fill:{fill},stroke:{border},color:#1b1f24"
        )?;
        writeln!(out, "  class {} {class}", members.join(","))?;
    }
    Ok(())
}

/// Mermaid knows an arrow only by its number in the order of writing.
fn color_arrows(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    let mut by_color = BTreeMap::<&str, Vec<String>>::new();
    for (number, arrow) in picture.arrows.iter().enumerate() {
        let numbers = by_color.entry(palette::of_arrow(arrow.kind)).or_default();
        numbers.push(number.to_string());
    }
    for (color, numbers) in by_color {
        let numbers = numbers.join(",");
        writeln!(
            out,
            "  linkStyle {numbers} stroke:{color},stroke-width:1.5px"
        )?;
    }
    Ok(())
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
    let mut previous = ' ';
    for c in text.chars() {
        let is_plain = match c {
            '/' | '(' | '…' | '→' => true,
            // Elsewhere these can open a Markdown list or emphasis, as in `1.` or `_a_`.
            '.' | '-' | '_' | ' ' | ')' => previous.is_ascii_alphabetic() || previous == '→',
            _ => c.is_ascii_alphanumeric(),
        };
        if is_plain {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
        previous = c;
    }
    escaped
}
