//! `terragrunt`: flags that make Terragrunt run exactly the listed units.

use crate::graph::{Deployment, RootKind};
use crate::repo::{PathPattern, RepoPath};
use crate::warning::{Code, Warning, some_of};

/// A flag that every release of Terragrunt refuses. It is printed after an error, because a failed `$(…)`
/// would otherwise leave Terragrunt with no flag, and it would run everything.
pub(crate) const STOP: &str = "--terragrunt-parallelism=tfaffected-failed";

/// A directory that does not exist, so that an empty answer runs nothing.
const NONE: &str = "__none__";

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
    fn escape(self, path: &str) -> String {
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

    fn all_beneath(self, glob: &str) -> String {
        if self == Self::Filter {
            format!("{glob}/**")
        } else {
            format!("{glob}/**/*")
        }
    }

    /// The flag that keeps Terragrunt from adding the dependencies of the units that are named.
    fn strict_flag(self) -> Option<&'static str> {
        match self {
            Self::IncludeDir => Some("--terragrunt-strict-include"),
            Self::Queue => Some("--queue-strict-include"),
            Self::Filter => None,
        }
    }

    fn include_flag(self, glob: &str) -> String {
        match self {
            Self::IncludeDir => format!("--terragrunt-include-dir={glob}"),
            Self::Queue => format!("--queue-include-dir={glob}"),
            Self::Filter => filter(glob),
        }
    }
}

/// The flags for `roots`, each one word, for a Terragrunt that starts in `start`.
pub(crate) fn flags<'a>(
    roots: impl IntoIterator<Item = &'a Deployment>,
    start: &RepoPath,
    style: Style,
) -> Vec<String> {
    let mut globs: Vec<String> = roots
        .into_iter()
        .flat_map(|root| globs(root, start, style))
        .collect();
    if globs.is_empty() {
        globs.push(NONE.to_owned());
    }
    let mut flags = Vec::new();
    if let Some(strict) = style.strict_flag() {
        flags.push(strict.to_owned());
    }
    for glob in &globs {
        flags.push(style.include_flag(glob));
    }
    flags
}

fn globs(root: &Deployment, start: &RepoPath, style: Style) -> Vec<String> {
    let glob = |dir: &RepoPath| style.escape(&dir.relative_to(start));
    match root.kind {
        RootKind::Terragrunt => vec![glob(&root.path)],
        RootKind::TerragruntStack => {
            // A stack from another repository has units that we cannot name, so whole trees are matched.
            let mut globs = vec![style.all_beneath(&glob(&root.path.child(Deployment::GENERATED)))];
            for unit in units_outside_generated(root) {
                globs.push(style.all_beneath(&glob(unit)));
            }
            if style == Style::Filter {
                globs.extend(units_outside_generated(root).map(glob));
            } else {
                // The older flags are expanded before the stack is generated, when only a plain name
                // can find a unit.
                globs.extend(root.units.iter().map(glob));
            }
            globs
        }
        RootKind::Terraform | RootKind::Stack => Vec::new(),
    }
}

fn filter(glob: &str) -> String {
    let path = if glob == "." || glob == ".." || glob.starts_with("../") {
        glob.to_owned()
    } else {
        format!("./{glob}")
    };
    let has_operator = path.contains(['!', '=', '|', '^', '[', ']']) || path.contains("...");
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

fn is_blank(c: char) -> bool {
    c == ' ' || c.is_control()
}

/// What the flags cannot do for `roots`. `is_substituted` says that they will pass through `$(…)`.
pub(crate) fn warnings<'a>(
    roots: impl Iterator<Item = &'a Deployment>,
    start: &RepoPath,
    is_substituted: bool,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut with_blanks = Vec::new();
    for root in roots {
        if !matches!(root.kind, RootKind::Terragrunt | RootKind::TerragruntStack) {
            let message = format!(
                "{} is affected but is no Terragrunt unit, so these flags leave it out. \
                 Plan it separately",
                root.path
            );
            warnings.push(Warning::new(Code::NotAUnit, message));
        } else if root.path.relative_to(start).contains(is_blank) {
            with_blanks.push(&root.path);
        }
    }
    if is_substituted && !with_blanks.is_empty() {
        let message = format!(
            "a space does not survive `$(…)`, so a wildcard stands for it in: {}. \
             For exact flags use `-0` with `xargs -0`",
            some_of(with_blanks)
        );
        warnings.push(Warning::new(Code::SplitsInShell, message));
    }
    warnings
}

/// The older flags drop a path that is not yet on disk, unless it lies under `.terragrunt-stack`.
pub(crate) fn not_generated<'a>(
    roots: impl Iterator<Item = &'a Deployment>,
    is_on_disk: impl Fn(&RepoPath) -> bool,
    style: Style,
) -> Option<Warning> {
    if style == Style::Filter {
        return None;
    }
    let absent: Vec<&RepoPath> = roots
        .flat_map(units_outside_generated)
        .filter(|unit| !is_on_disk(unit))
        .collect();
    if absent.is_empty() {
        return None;
    }
    let message = format!(
        "this Terragrunt skips units that do not exist yet: {}. \
         Run `terragrunt stack generate` first",
        some_of(absent)
    );
    Some(Warning::new(Code::NotGenerated, message))
}

/// The units that a stack generates elsewhere than under its `.terragrunt-stack`.
fn units_outside_generated(stack: &Deployment) -> impl Iterator<Item = &RepoPath> {
    let generated = stack.path.child(Deployment::GENERATED);
    stack
        .units
        .iter()
        .filter(move |unit| !generated.contains(unit))
}
