//! `encode_expr` and `encode_tfvars` of the built-in provider, in the layout of `terraform fmt`.

use super::allowance::{append, padding};
use super::{Outcome, Stop, combinations};
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::syntax::is_identifier;
use crate::eval::{Entries, HOLE, Value};

pub(super) fn encode_expr(value: &Value) -> Outcome {
    combinations::encode_each(value, |value| expression(value, 0).map(Value::text))
}

pub(super) fn encode_tfvars(value: &Value) -> Outcome {
    combinations::encode_each(value, |value| match value {
        Value::Map(map) if map.entries.keys().all(|key| is_identifier(key)) => {
            attributes(&map.entries, 0).map(Value::text)
        }
        Value::Map(_) => Err(Stop::Unsupported),
        Value::Unknown => Err(Stop::Unknown),
        _ => Err(Stop::Failed),
    })
}

/// `indent` is that of the line on which the expression starts.
fn expression(value: &Value, indent: usize) -> Outcome<String> {
    match value {
        Value::Null => Ok("null".to_owned()),
        Value::Text(string) => quoted(string),
        Value::List(items) | Value::Set(items) => {
            let mut text = "[".to_owned();
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    text.push_str(", ");
                }
                append(&mut text, &expression(item, indent)?)?;
            }
            Ok(text + "]")
        }
        Value::Map(map) if map.entries.is_empty() => Ok("{}".to_owned()),
        Value::Map(map) => {
            let lines = attributes(&map.entries, indent + 2)?;
            Ok(format!("{{\n{lines}{}}}", " ".repeat(indent)))
        }
        other => Ok(other.to_text().ok_or(Stop::Failed)?.to_string()),
    }
}

/// The equals signs of neighbouring one-line attributes stand in a column.
fn attributes(entries: &Entries, indent: usize) -> Outcome<String> {
    let mut pairs = Vec::new();
    for (key, value) in entries {
        let name = if is_identifier(key) {
            key.to_string()
        } else {
            quoted(key)?
        };
        pairs.push((name, expression(value, indent)?));
    }
    let mut text = String::new();
    for neighbours in
        pairs.chunk_by(|(_, one), (_, next)| !one.contains('\n') && !next.contains('\n'))
    {
        let widest = neighbours
            .iter()
            .map(|(name, _)| name.chars().count())
            .max()
            .unwrap_or(0);
        for (name, value) in neighbours {
            let gap = padding(' ', widest - name.chars().count())?;
            append(
                &mut text,
                &format!("{}{name}{gap} = {value}\n", " ".repeat(indent)),
            )?;
        }
    }
    Ok(text)
}

fn quoted(string: &str) -> Outcome<String> {
    let mut text = "\"".to_owned();
    for character in string.replace("${", "$${").replace("%{", "%%{").chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => text.extend(character.escape_default()),
            HOLE | CHECKOUT_NAME | ' '..='~' => text.push(character),
            letter if letter.is_alphanumeric() => text.push(letter),
            // Whether it is escaped depends on Go's tables of printable characters.
            _ => return Err(Stop::Unsupported),
        }
    }
    Ok(text + "\"")
}
