//! Users' text as a string of another language.

use crate::plain::{is_active, without_commands};

/// A double-quoted YAML scalar on one line.
pub(crate) fn yaml(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        let is_barred_by_yaml = matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        if matches!(c, '"' | '\\') {
            escaped.extend(['\\', c]);
        } else if is_active(c) || is_barred_by_yaml {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    format!("\"{}\"", without_commands(escaped, "\\u0023"))
}

/// An HCL string. It has YAML's escapes, and must also not open a template.
pub(crate) fn hcl(text: &str) -> String {
    yaml(text).replace("${", "$${").replace("%{", "%%{")
}
