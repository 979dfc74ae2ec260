//! `terragrunt`: flags that make Terragrunt run exactly the listed units.

mod filter_files;
mod stacks;
mod style;

pub(crate) use self::stacks::stacks_outside;
pub(crate) use self::style::{Style, for_substitution};

use self::filter_files::FilterFiles;
use self::style::is_blank;
use crate::graph::{Deployment, Graph, RootKind};
use crate::repo::RepoPath;
use crate::select::ListedRoot;
use crate::warning::{Code, Warning, some_of};

/// A flag that every release of Terragrunt refuses. It is printed after an error, because a failed `$(…)`
/// would otherwise leave Terragrunt with no flag, and it would run everything.
pub(crate) const STOP: &str = "--terragrunt-parallelism=tfaffected-failed";

/// A directory that does not exist, so that an empty answer runs nothing.
const NONE: &str = "__none__";

/// The Terragrunt that flags are written for.
#[derive(Clone, Copy)]
pub(crate) struct Terragrunt<'a> {
    pub(crate) style: Style,
    /// The text of a file in the checkout that it runs in.
    pub(crate) read: &'a dyn Fn(&RepoPath) -> Option<String>,
}

impl Terragrunt<'_> {
    /// The flags for `roots`, each one word, when it starts in `start`. `roots` are nodes of `graph`.
    pub(crate) fn flags(
        self,
        roots: &[&ListedRoot],
        graph: &Graph,
        start: &RepoPath,
    ) -> Vec<String> {
        let style = self.style;
        let mut globs: Vec<String> = roots
            .iter()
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
        if style == Style::Filter {
            flags.extend(stacks::generation_filters(roots, graph, start));
            flags.extend(FilterFiles::read(self, start).overriding_flags());
        }
        flags
    }

    /// A warning for each line of its own files that keeps it from running some of `roots`.
    pub(crate) fn exclusions(self, roots: &[&ListedRoot], start: &RepoPath) -> Vec<Warning> {
        let units: Vec<&RepoPath> = roots.iter().flat_map(|root| named_units(root)).collect();
        FilterFiles::read(self, start).warnings(&units)
    }
}

fn globs(listed: &ListedRoot, start: &RepoPath, style: Style) -> Vec<String> {
    match listed.root.kind {
        RootKind::Terragrunt => vec![style.escape(&listed.path().relative_to(start))],
        RootKind::TerragruntStack => stacks::globs(listed, start, style),
        RootKind::Terraform | RootKind::Stack => Vec::new(),
    }
}

/// The directories that are to run for `listed`, as far as they are known.
fn named_units(listed: &ListedRoot) -> Vec<&RepoPath> {
    match (&listed.units, listed.root.kind) {
        (Some(units), _) => units.iter().map(|unit| unit.root.dir()).collect(),
        (None, RootKind::Terragrunt) => vec![listed.path()],
        (None, _) => listed.root.units.iter().collect(),
    }
}

/// What the flags cannot do for `roots`. `is_substituted` says that they will pass through `$(…)`.
pub(crate) fn warnings(
    roots: &[&ListedRoot],
    start: &RepoPath,
    is_substituted: bool,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut with_blanks = Vec::new();
    for listed in roots {
        let root = &listed.root;
        let mut dirs = named_units(listed).into_iter().chain([&root.path]);
        if !root.kind.is_terragrunt() {
            let message = format!(
                "{} is affected but is no Terragrunt unit, so these flags leave it out. \
                 Plan it separately",
                root.path
            );
            warnings.push(Warning::new(Code::NotAUnit, message));
        } else if dirs.any(|dir| dir.relative_to(start).contains(is_blank)) {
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
pub(crate) fn not_generated(
    roots: &[&ListedRoot],
    is_on_disk: impl Fn(&RepoPath) -> bool,
    style: Style,
) -> Option<Warning> {
    if style == Style::Filter {
        return None;
    }
    let mut absent = Vec::new();
    for listed in roots {
        let named = named_units(listed);
        let beside = stacks::units_outside_generated(&listed.root);
        absent.extend(beside.filter(|unit| named.contains(unit) && !is_on_disk(unit)));
    }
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

/// For the stacks that `roots` need, that lie outside `start`, and that nobody has generated yet.
pub(crate) fn not_generated_outside(
    roots: &[&ListedRoot],
    graph: &Graph,
    start: &RepoPath,
    is_on_disk: impl Fn(&RepoPath) -> bool,
) -> Option<Warning> {
    let is_generated = |stack: &Deployment| match &stack.units[..] {
        [] => is_on_disk(&stack.path.child(Deployment::GENERATED)),
        units => units.iter().all(&is_on_disk),
    };
    let mut absent = stacks_outside(roots, graph, start);
    absent.retain(|stack| !is_generated(stack));
    if absent.is_empty() {
        return None;
    }
    let cause = format!(
        "Terragrunt generates no stack outside {start}, where it starts, and the listed units need these: {}",
        some_of(absent.iter().map(|stack| &stack.path))
    );
    let cure = "Run `terragrunt stack generate` in each first, or start in a directory that holds them too";
    Some(Warning::new(Code::NotGenerated, cause).with_cure(cure))
}
