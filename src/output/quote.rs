//! Users' text as a string of another language.

/// A double-quoted YAML scalar on one line.
pub(crate) fn yaml(text: &str) -> String {
    let spell = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if super::plain::is_active(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    format!(
        "\"{}\"",
        super::plain::without_commands(text.chars().map(spell).collect(), "\\u0023")
    )
}

/// An HCL string, which has the same escapes and templates besides.
pub(crate) fn hcl(text: &str) -> String {
    yaml(text).replace("${", "$${").replace("%{", "%%{")
}
