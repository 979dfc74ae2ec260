//! `yamlencode`, in the layout that Terraform gives: block style, with every string quoted or written as a block.

use super::allowance::append;
use super::{Outcome, Stop, combinations};
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::{HOLE, Value};

/// A quoted string is folded at its first space past this column.
const FOLDING_COLUMN: usize = 80;

/// A longer key, like one of several lines, is written in another form.
const KEY_BYTES: usize = 128;

pub(super) fn yamlencode(value: &Value) -> Outcome {
    combinations::encode_each(value, |value| {
        let mut writer = Writer::default();
        writer.node(value, 0, Parent::None)?;
        if !writer.text.ends_with('\n') {
            writer.write("\n")?;
        }
        if matches!(value, Value::Null | Value::Bool(_) | Value::Number(_)) {
            writer.write("...\n")?;
        }
        Ok(if value.is_opaque() {
            Value::Unknown
        } else {
            Value::text(writer.text)
        })
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Parent {
    None,
    List,
    Map,
}

#[derive(Default)]
struct Writer {
    text: String,
    column: usize,
}

impl Writer {
    fn write(&mut self, more: &str) -> Outcome<()> {
        self.column = match more.rsplit_once('\n') {
            Some((_, last_line)) => last_line.chars().count(),
            None => self.column + more.chars().count(),
        };
        append(&mut self.text, more)
    }

    fn start_line(&mut self, indent: usize) -> Outcome<()> {
        if self.column > 0 {
            self.write("\n")?;
        }
        self.write(&" ".repeat(indent))
    }

    /// `indent` is that of the dash or the key which the value follows.
    fn node(&mut self, value: &Value, indent: usize, parent: Parent) -> Outcome<()> {
        match value {
            Value::List(items) | Value::Set(items) if !items.is_empty() => {
                // A list's dashes stand right under its key.
                let indent = if parent == Parent::List {
                    indent + 2
                } else {
                    indent
                };
                for (position, item) in items.iter().enumerate() {
                    if position > 0 || parent == Parent::Map {
                        self.start_line(indent)?;
                    }
                    self.write("- ")?;
                    self.node(item, indent, Parent::List)?;
                }
                Ok(())
            }
            Value::Map(map) if !map.entries.is_empty() => {
                let indent = if parent == Parent::None {
                    0
                } else {
                    indent + 2
                };
                for (position, (key, value)) in map.entries.iter().enumerate() {
                    if position > 0 || parent == Parent::Map {
                        self.start_line(indent)?;
                    }
                    self.key(key)?;
                    self.node(value, indent, Parent::Map)?;
                }
                Ok(())
            }
            scalar => {
                if parent == Parent::Map {
                    self.write(" ")?;
                }
                self.scalar(scalar, indent + 2)
            }
        }
    }

    fn key(&mut self, key: &str) -> Outcome<()> {
        if key.len() > KEY_BYTES || key.contains(['\n', '\r']) {
            return Err(Stop::Unsupported);
        }
        let escaped = key.chars().map(escape).collect::<Outcome<String>>()?;
        self.write(&format!("\"{escaped}\":"))
    }

    fn scalar(&mut self, value: &Value, indent: usize) -> Outcome<()> {
        match value {
            Value::Null => self.write("null"),
            Value::List(_) | Value::Set(_) => self.write("[]"),
            Value::Map(_) => self.write("{}"),
            Value::Text(string) if fits_a_block(string) => self.block(string, indent),
            Value::Text(string) => self.quoted(string, indent),
            other => self.write(&other.to_text().ok_or(Stop::Failed)?),
        }
    }

    fn block(&mut self, string: &str, indent: usize) -> Outcome<()> {
        self.write("|")?;
        if string.starts_with([' ', '\n']) {
            self.write("2")?;
        }
        if !string.ends_with('\n') {
            self.write("-")?;
        } else if string == "\n" || string.ends_with("\n\n") {
            self.write("+")?;
        }
        self.write("\n")?;
        for line in string.split_inclusive('\n') {
            if line != "\n" {
                self.start_line(indent)?;
            }
            self.write(line)?;
        }
        Ok(())
    }

    fn quoted(&mut self, string: &str, indent: usize) -> Outcome<()> {
        self.write("\"")?;
        for (at, character) in string.char_indices() {
            let before = &string[..at];
            let after = &string[at + character.len_utf8()..];
            let is_inner_space = character == ' ' && !before.is_empty() && !after.is_empty();
            // A hole at the start of a line would be taken for whole entries when the text is decoded.
            let may_fold = is_inner_space && !before.ends_with(' ') && !after.starts_with(HOLE);
            if may_fold && self.column > FOLDING_COLUMN {
                self.start_line(indent)?;
                if after.starts_with(' ') {
                    self.write("\\")?;
                }
            } else {
                self.write(&escape(character)?)?;
            }
        }
        self.write("\"")
    }
}

fn fits_a_block(string: &str) -> bool {
    string.contains('\n')
        && !string.ends_with(' ')
        && !string.contains(" \n")
        && string
            .chars()
            .all(|character| character == '\n' || is_printable(character))
}

fn is_printable(character: char) -> bool {
    !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
        && matches!(character, HOLE | CHECKOUT_NAME | ' '..='~' | '\u{a0}'..='\u{fffd}')
}

fn escape(character: char) -> Outcome<String> {
    Ok(match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => r"\n".to_owned(),
        '\r' => r"\r".to_owned(),
        '\t' => r"\t".to_owned(),
        '\u{10000}'.. => format!(r"\U{:08X}", u32::from(character)),
        printable if is_printable(printable) => printable.to_string(),
        _ => return Err(Stop::Unsupported),
    })
}
