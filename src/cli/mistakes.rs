//! Mistakes in the repository or its clone that put an answer in doubt. The grave ones are errors.

use anyhow::{Result, bail};

use super::range::Range;
use crate::analysis::Analysis;
use crate::names::{self, CONFIG_FILE};
use crate::repo::{RepoPath, Unreadable};
use crate::select::{Selection, group_dir};
use crate::suggest;
use crate::warning::{Code, Warning, some_of};

/// A root that an `environments` block fails to name would be run with none of its settings.
pub(super) fn check_environment_roots(analysis: &Analysis) -> Result<()> {
    let graph = &analysis.graph;
    for (globs, site) in &analysis.rules.environment_roots {
        for (text, glob) in globs.each() {
            let matcher = graph.matcher(&glob);
            if graph.root_paths().any(|root| matcher.matches(root)) {
                continue;
            }
            let cure = match suggest::nearest(text, graph.root_paths().map(RepoPath::as_str)) {
                Some(root) => format!("Did you mean {root:?}?"),
                None => "Correct it or remove it".to_owned(),
            };
            bail!("{site}: in this `environments` block, {text:?} names no root. {cure}");
        }
    }
    Ok(())
}

/// Without Atmos's configuration, its components cannot be told from other modules, so nothing can stand in for them.
///
/// A change that leaves it unreadable is refused. One that finds it so gets a warning, since the cure is not its author's.
pub(super) fn check_atmos(
    analysis: &Analysis,
    range: &Range,
    selection: &Selection,
) -> Result<Vec<Warning>> {
    const CAUSE: &str =
        "this file cannot be read as Atmos's configuration, so its components may be missed";
    let cure = format!(
        "Correct its YAML. If Atmos does not use it, name it under `ignore` in {CONFIG_FILE}"
    );

    let mut warnings = Vec::new();
    for atmos in &analysis.atmos {
        let Some(file) = &atmos.undecodable else {
            continue;
        };
        let is_sample = names::is_in_samples(&atmos.dir) || names::is_under_tests(file);
        let mut modules = analysis.layout.dirs.iter();
        let matters = modules.any(|dir| atmos.dir.contains(dir) && selection.covers(dir));
        if is_sample || !matters || analysis.rules.ignores(file) {
            continue;
        }
        if range.changes.iter().any(|change| change.path == *file) {
            bail!("{file}: {CAUSE}. {cure}");
        }
        let warning = Warning::new(Code::Unparsable, CAUSE).with_cure(&cure);
        warnings.push(warning.in_file(file));
    }
    Ok(warnings)
}

/// A partial clone may lack files. Without configuration there is no answer, but a lack of data is only a warning.
pub(super) fn check_absent_objects(range: &Range) -> Result<Vec<Warning>> {
    const CURE: &str = "Pass `--fetch`, or check the commit out in full";
    let mut snapshots = [&range.head].into_iter().chain(&range.base);
    if snapshots.any(|snapshot| snapshot.withheld().contains_key(&RepoPath::top())) {
        bail!("this partial clone lacks directories of the commits to compare. {CURE}");
    }
    let mut absent = range.head.withheld();
    absent.retain(|_, cause| *cause == Unreadable::Absent);
    let configuration: Vec<&RepoPath> = absent
        .keys()
        .filter(|path| names::is_hcl(path.name()))
        .collect();
    if !configuration.is_empty() {
        let files = some_of(configuration);
        bail!("this partial clone lacks {files}. {CURE}");
    }
    let message =
        format!("this partial clone lacks this file, so any path in it goes unseen. {CURE}");
    let warnings = absent
        .keys()
        .map(|path| Warning::new(Code::Unreadable, &message).in_file(path));
    Ok(warnings.collect())
}

pub(super) fn check_groups(analysis: &Analysis) -> Option<Warning> {
    let rules = &analysis.rules;
    let mut roots = analysis.graph.root_paths();
    if rules.group_by.is_empty() || roots.any(|root| group_dir(root, rules).is_some()) {
        return None;
    }
    let message = format!(
        "no root is in or under a directory that `{}` matches, so each is a group of its own. \
         Start that glob at the top of the repository",
        rules.group_by.texts().join("` or `")
    );
    Some(Warning::new(Code::NoGroups, message))
}
