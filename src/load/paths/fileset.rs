//! Terraform's `fileset`.

use std::sync::LazyLock;

use regex::Regex;

use crate::eval::{HOLE, Value};
use crate::graph::Aspect;
use crate::load::location::{Location, split_at_wildcard};
use crate::load::view::{Origin, View};
use crate::repo::RepoPath;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// `start` is where a relative `dir` starts.
pub(super) fn fileset(
    view: &View<'_>,
    origin: &Origin,
    start: &RepoPath,
    dir: &Value,
    pattern: &Value,
) -> Value {
    if let Some(loss) = dir.loss().or(pattern.loss()) {
        view.widen(loss, &origin.site);
        return Value::many(Value::Unknown).marked_lost(loss);
    }
    let (Some(dir), Some(written)) = (dir.to_text(), pattern.to_text()) else {
        return Value::Failed;
    };
    // Terraform joins the two arguments and globs the whole, so the directory may have wildcards too.
    let (plain_dir, wild_dir) = split_at_wildcard(&dir, &WILDCARDS);
    let whole = if wild_dir.is_empty() {
        written.to_string()
    } else {
        format!("{wild_dir}/{written}")
    };
    let glob = with_either_meaning(&whole);
    let location = Location::of_glob(start, plain_dir, &glob);
    let files = view.find(origin, &location, Aspect::Existence, None);

    let names_start = Location::of_text(start, &dir);
    let mut names = Vec::new();
    if let Location::Exact(dir) = &names_start {
        names.extend(
            files
                .iter()
                .map(|file| Value::text(file.path.relative_to(dir))),
        );
    }
    // A pattern that matches nothing here is most likely for files that the pipeline makes.
    let is_complete = !names.is_empty()
        && matches!(names_start, Location::Exact(_))
        && !written.contains(HOLE)
        && !may_gain_files(view, &location);
    if !is_complete {
        let front = if wild_dir.is_empty() {
            String::new()
        } else {
            HOLE.to_string()
        };
        names.push(Value::text(front + &with_holes(&written)));
    }
    if is_complete && glob == whole {
        Value::set(names)
    } else {
        Value::many(Value::one_of(names))
    }
}

/// In `[!a]`, Terraform takes the `!` for a member of the class and OpenTofu for a negation. `?` covers both.
fn with_either_meaning(glob: &str) -> String {
    static CLASS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\[![^\]]*\]").ok());
    match &*CLASS {
        Some(class) if glob.contains("[!") => class.replace_all(glob, "?").into_owned(),
        _ => glob.to_owned(),
    }
}

/// A string that stands for every name that `glob` can match.
fn with_holes(glob: &str) -> String {
    static WILDCARD: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(\*\*/|[*?]|\[[^\]]*\]|\{.*\}|\\.)+").ok());
    match &*WILDCARD {
        Some(wildcard) => wildcard.replace_all(glob, HOLE.to_string()).into_owned(),
        None => HOLE.to_string(),
    }
}

/// Whether the pipeline may make files that match, judged by a typical name for each choice in the pattern.
fn may_gain_files(view: &View<'_>, location: &Location) -> bool {
    let (base, glob) = match location {
        Location::Exact(path) => return view.may_appear(path),
        Location::Pattern(base, pattern) => (base, pattern.text()),
        Location::Outside | Location::Unknown | Location::Lost(_) => return true,
    };
    let choices: Vec<String> = match glob
        .rsplit_once('{')
        .and_then(|(front, rest)| Some((front, rest.split_once('}')?)))
    {
        Some((front, (group, end))) => group
            .split(',')
            .map(|choice| format!("{front}{choice}{end}"))
            .collect(),
        None => vec![glob.to_owned()],
    };
    choices
        .iter()
        .filter_map(|choice| base.join(&with_holes(choice).replace(HOLE, "x")))
        .any(|typical| view.may_appear(&typical))
}
