//! `terragrunt`: flags that make Terragrunt run exactly the listed units.

use crate::graph::{Root, RootKind};
use crate::repo::RepoPath;
use crate::warning::{Code, Warning, some_of};

/// Every release stops at this at once. With no flag at all, as after a failed `$(…)`, it would run everything.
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

/// The flags for `roots`, each one word, for a Terragrunt that starts in `start`.
pub(crate) fn flags<'a>(roots: impl IntoIterator<Item = &'a Root>, start: &RepoPath, style: Style) -> Vec<String> {
    let mut globs: Vec<String> = roots.into_iter().flat_map(|root| globs(root, start)).collect();
    if globs.is_empty() {
        globs.push(NONE.to_owned());
    }
    let (strict, each): (_, fn(&str) -> String) = match style {
        Style::IncludeDir => (Some("--terragrunt-strict-include"), |glob| format!("--terragrunt-include-dir={glob}")),
        Style::Queue => (Some("--queue-strict-include"), |glob| format!("--queue-include-dir={glob}")),
        Style::Filter => (None, filter),
    };
    strict.map(str::to_owned).into_iter().chain(globs.iter().map(|glob| each(glob))).collect()
}

fn globs(root: &Root, start: &RepoPath) -> Vec<String> {
    let glob = |dir: &RepoPath| escape(&dir.relative_to(start));
    match root.kind {
        RootKind::Terragrunt => vec![glob(&root.path)],
        RootKind::TerragruntStack => {
            let generated = root.path.child(".terragrunt-stack");
            let beside = root.units.iter().filter(|unit| !generated.contains(unit));
            [format!("{}/**", glob(&generated))]
                .into_iter()
                .chain(beside.flat_map(|unit| [glob(unit), format!("{}/**", glob(unit))]))
                .collect()
        }
        RootKind::Terraform | RootKind::Stack => Vec::new(),
    }
}

fn escape(path: &str) -> String {
    crate::repo::PathPattern::escape(path)
}

fn filter(glob: &str) -> String {
    let path =
        if glob == "." || glob == ".." || glob.starts_with("../") { glob.to_owned() } else { format!("./{glob}") };
    let has_operator = path.contains(['!', '=', '|', '^']) || path.contains("...");
    if has_operator { format!("--filter={{{path}}}") } else { format!("--filter={path}") }
}

/// The flags as one line for `$(…)`, which splits at blanks. A blank becomes `?`, so that a name cannot add a flag.
pub(crate) fn for_substitution(flags: &[String]) -> String {
    flags.iter().map(|flag| flag.replace(is_blank, "?")).collect::<Vec<_>>().join(" ")
}

fn is_blank(c: char) -> bool {
    c == ' ' || c.is_control()
}

/// What the flags cannot do for `roots`. `is_substituted` says that they will pass through `$(…)`.
pub(crate) fn warnings<'a>(
    roots: impl Iterator<Item = &'a Root> + Clone,
    start: &RepoPath,
    is_substituted: bool,
) -> Vec<Warning> {
    let is_unit = |root: &&Root| matches!(root.kind, RootKind::Terragrunt | RootKind::TerragruntStack);
    let others = roots.clone().filter(|root| !is_unit(root)).map(|root| {
        Warning::new(
            Code::NotAUnit,
            format!(
                "{} is affected but is no Terragrunt unit, so these flags leave it out. Plan it separately",
                root.path
            ),
        )
    });
    let split: Vec<&RepoPath> = roots
        .filter(is_unit)
        .map(|root| &root.path)
        .filter(|path| path.relative_to(start).contains(is_blank))
        .collect();
    let split = (is_substituted && !split.is_empty()).then(|| {
        let message = format!("a space does not survive `$(…)`, so it stands as the wildcard `?` in: {}. For exact flags use `-0` with `xargs -0`", some_of(split));
        Warning::new(Code::SplitsInShell, message)
    });
    others.chain(split).collect()
}
