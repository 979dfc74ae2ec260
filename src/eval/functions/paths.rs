//! Functions on the spelling of a path, with `/` as the separator.

use super::arguments::text;
use super::holes::{head, unchanged_or_unknown};
use super::{Outcome, Stop};
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::{HOLE, Value};

pub(super) fn basename(path: &Value) -> Outcome {
    let path = text(path)?;
    let Some(name) = path.rsplit('/').find(|name| !name.is_empty()) else {
        return Ok(Value::text(if path.is_empty() { "." } else { "/" }));
    };
    // A hole may hold a separator, so only what follows the last one is sure to be in the name.
    Ok(match name.rsplit_once(HOLE) {
        _ if name.contains(CHECKOUT_NAME) => Value::Unknown,
        Some((_, "")) => unchanged_or_unknown(name),
        Some((_, ending)) => Value::text(format!("{HOLE}{ending}")),
        None => Value::text(name),
    })
}

pub(super) fn dirname(path: &Value) -> Outcome {
    let path = text(path)?;
    let (directory, name) = path.split_at(path.rfind('/').map_or(0, |separator| separator + 1));
    let parent = Value::text(clean(directory));
    if !name.contains(HOLE) {
        return Ok(parent);
    }
    // The name's holes may hold further directories.
    let deeper = Value::text(clean(&format!("{directory}{}{HOLE}", head(name))));
    Ok(if deeper == Value::Unknown {
        deeper
    } else {
        Value::one_of([parent, deeper])
    })
}

pub(super) fn pathexpand(path: &Value) -> Outcome {
    let path = text(path)?;
    match path.strip_prefix('~') {
        None => Ok(Value::text(path)),
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\', HOLE]) => {
            Ok(Value::text(clean(&format!("{HOLE}{rest}"))))
        }
        Some(_) => Err(Stop::Failed),
    }
}

/// Go's `path.Clean`, except that `..` does not cancel a name with a hole, which may be several names.
fn clean(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut names: Vec<&str> = Vec::new();
    for name in path.split('/') {
        match (name, names.last()) {
            ("" | ".", _) => {}
            ("..", None) if !root.is_empty() => {}
            ("..", Some(last)) if *last != ".." && !last.contains(HOLE) => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    if root.is_empty() && names.is_empty() {
        ".".to_owned()
    } else {
        format!("{root}{}", names.join("/"))
    }
}
