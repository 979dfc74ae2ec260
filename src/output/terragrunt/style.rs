//! How each release of Terragrunt spells a flag that names units.

use crate::repo::PathPattern;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    /// Up to 0.84.
    IncludeDir,
    /// From 0.73 until `--filter`.
    Queue,
    /// From 0.97.
    Filter,
}

impl Style {
    /// A glob that matches `path` alone. Filters and the older flags go through different glob libraries.
    pub(super) fn escape(self, path: &str) -> String {
        match self {
            // The filter language has no way to quote a brace.
            Self::Filter => path
                .split(['{', '}'])
                .map(PathPattern::escape)
                .collect::<Vec<_>>()
                .join("?"),
            // A backslash quotes nothing in 0.67, and `?` is no wildcard. `{c}`, a choice among
            // one alternative, matches just `c` in every release.
            Self::IncludeDir | Self::Queue => {
                let mut glob = String::new();
                for c in path.chars() {
                    if matches!(c, '*' | '{' | '[' | '\\' | '$') {
                        glob.extend(['{', c, '}']);
                    } else {
                        glob.push(c);
                    }
                }
                glob.replace("!(", "!{(}")
            }
        }
    }

    /// The narrowest wildcard that can stand for one character.
    fn wildcard(self) -> &'static str {
        if self == Self::Filter { "?" } else { "*" }
    }

    pub(super) fn all_beneath(self, glob: &str) -> String {
        if self == Self::Filter {
            format!("{glob}/**")
        } else {
            format!("{glob}/**/*")
        }
    }

    /// The flag that keeps Terragrunt from adding the dependencies of the units that are named.
    pub(super) fn strict_flag(self) -> Option<&'static str> {
        match self {
            Self::IncludeDir => Some("--terragrunt-strict-include"),
            Self::Queue => Some("--queue-strict-include"),
            Self::Filter => None,
        }
    }

    pub(super) fn include_flag(self, glob: &str) -> String {
        match self {
            Self::IncludeDir => format!("--terragrunt-include-dir={glob}"),
            Self::Queue => format!("--queue-include-dir={glob}"),
            Self::Filter => filter(glob),
        }
    }
}

pub(super) fn filter(glob: &str) -> String {
    let path = if glob == "." || glob == ".." || glob.starts_with("../") {
        glob.to_owned()
    } else {
        format!("./{glob}")
    };
    let has_operator =
        path.contains(['!', '=', '|', '^', '[', ']', '(', ')']) || path.contains("...");
    if has_operator {
        format!("--filter={{{path}}}")
    } else {
        format!("--filter={path}")
    }
}

/// The flags as one line for `$(…)`, which splits at blanks. A blank becomes a wildcard, so that no name adds a flag.
pub(crate) fn for_substitution(flags: &[String], style: Style) -> String {
    flags
        .iter()
        .map(|flag| flag.replace(is_blank, style.wildcard()))
        .collect::<Vec<_>>()
        .join(" ")
}

pub(super) fn is_blank(c: char) -> bool {
    c == ' ' || c.is_control()
}
