//! Terragrunt's own functions.

use std::sync::Arc;

use super::config::ConfigFile;
use super::read_config::read_config;
use super::scope::ExpressionScope;
use crate::eval::syntax::Name;
use crate::eval::{CHECKOUT, HOLE, Value, call_function, deep_merge};
use crate::graph::{Aspect, FileGlob, Via};
use crate::load::Role;
use crate::load::location::{Location, absolute};
use crate::load::paths::PathArguments;
use crate::load::variables::VariableFile;
use crate::load::view::{File, Origin, Sharing, View};
use crate::names::UNIT_FILES;
use crate::repo::RepoPath;

/// Their results come from the machine, the cloud or the command line.
pub(super) const FROM_OUTSIDE: [&str; 15] = [
    "constraint_check",
    "get_aws_account_alias",
    "get_aws_account_id",
    "get_aws_caller_identity_arn",
    "get_aws_caller_identity_user_id",
    "get_default_retryable_errors",
    "get_platform",
    "get_terraform_cli_args",
    "get_terraform_command",
    "get_terraform_commands_that_need_input",
    "get_terraform_commands_that_need_locking",
    "get_terraform_commands_that_need_parallelism",
    "get_terraform_commands_that_need_vars",
    "get_terragrunt_source_cli_flag",
    "get_working_dir",
];

/// `None` when `name` is not one of them.
pub(super) fn call(
    at: &ExpressionScope<'_>,
    name: &str,
    arguments: &[Value],
    line: u32,
) -> Option<Value> {
    let (view, dir) = (at.reader.view, &at.config.dir);
    let location = |path: &Value| Location::of(dir, path).unwrap_or(Location::Outside);
    let origin = |via| at.reader.origin(via, line);
    Some(match (name, arguments) {
        ("get_terragrunt_dir", []) => absolute(dir),
        ("get_original_terragrunt_dir", []) => {
            at.config.original.has_mattered.set(true);
            absolute(&at.config.original.dir)
        }
        ("get_parent_terragrunt_dir", _) => for_include(at, arguments, absolute),
        ("path_relative_to_include", _) => {
            for_include(at, arguments, |parent| Value::text(dir.relative_to(parent)))
        }
        ("path_relative_from_include", _) => {
            for_include(at, arguments, |parent| Value::text(parent.relative_to(dir)))
        }
        ("get_repo_root", []) => absolute(&RepoPath::top()),
        ("get_path_from_repo_root", []) => Value::text(dir.to_string()),
        ("get_path_to_repo_root", []) => Value::text(RepoPath::top().relative_to(dir)),
        ("get_env", [name, default @ ..]) => {
            let known = name
                .as_exact()
                .and_then(|name| view.environment_variable(name));
            // The default is what most runs get, and its paths are worth knowing.
            known.unwrap_or_else(|| Value::one_of([Value::Unknown].iter().chain(default).cloned()))
        }
        ("deep_merge", _) => deep_merge(arguments),
        ("find_in_parent_folders", _) => {
            find_in_parents(view, &origin(Via::Search), dir, arguments)
        }
        ("read_terragrunt_config", [path, default @ ..]) => {
            read_config(at, &origin(Via::Read), location(path), default.first())
        }
        ("read_tfvars_file", [path]) => {
            let origin = origin(Via::Read);
            at.reader
                .read(&origin, &location(path), Aspect::Syntax, None, |file| {
                    variables_as_json(view, &origin, file)
                })
        }
        ("sops_decrypt_file", [path]) => at.reader.read(
            &origin(Via::Read),
            &location(path),
            Aspect::Content,
            None,
            |_| Value::Unknown,
        ),
        ("mark_as_read", [path]) => {
            mark_as_read(view, &origin(Via::Read), &location(path));
            path.clone()
        }
        ("mark_glob_as_read", [.., glob]) => mark_glob_as_read(view, &origin(Via::Read), dir, glob),
        ("run_cmd", _) => {
            for start in [dir, &at.file.dir] {
                let paths = PathArguments {
                    view,
                    origin: &origin(Via::Hook),
                    dir: start,
                    own_dir: dir,
                };
                paths.note_as(Role::Command, &Value::list(arguments.iter().cloned()));
            }
            Value::Unknown
        }
        _ if FROM_OUTSIDE.contains(&name) => Value::Unknown,
        _ => return None,
    })
}

/// Applies `answer` to the directory of the include that a function means: the one it stands in, or the one named.
fn for_include(
    at: &ExpressionScope<'_>,
    arguments: &[Value],
    answer: impl Fn(&RepoPath) -> Value,
) -> Value {
    if at.file.include.is_some() {
        return answer(&at.file.dir);
    }
    let label = arguments.first().and_then(Value::as_exact);
    let is_meant = |file: &&ConfigFile| {
        file.include
            .as_ref()
            .is_some_and(|include| label.is_none_or(|label| label == &*include.label))
    };
    let answers: Vec<Value> = at
        .config
        .files
        .iter()
        .filter(is_meant)
        .map(|file| answer(&file.dir))
        .collect();
    if answers.is_empty() {
        answer(&at.config.dir)
    } else {
        Value::one_of(answers)
    }
}

/// The search starts above the unit in `dir`.
fn find_in_parents(view: &View<'_>, origin: &Origin, dir: &RepoPath, arguments: &[Value]) -> Value {
    let fallback = arguments.get(1).cloned().unwrap_or(Value::Failed);
    let names: Arc<[Name]> = match arguments.first() {
        Some(Value::Lost(lost)) => return Value::Unknown.marked_lost(&lost.loss),
        Some(name) => name.to_text().into_iter().collect(),
        None => UNIT_FILES.map(Name::from).into(),
    };
    // No snapshot holds git's own directory.
    if names.iter().any(|name| &**name == ".git") {
        return absolute(&RepoPath::top().child(".git"));
    }
    let Some(start) = dir.parent() else {
        return fallback;
    };
    let is_clean = |name: &str| {
        !name.contains(['\\', HOLE]) && name.split('/').all(|part| !matches!(part, "" | "." | ".."))
    };
    if let [name] = &names[..]
        && !is_clean(name)
    {
        return find_by_trying(view, origin, &start, name, fallback);
    }
    let nearest = view.nearest(origin, &names, &start);
    let result = nearest.path.as_ref().map_or(fallback, absolute);
    if nearest.may_be_overtaken {
        Value::one_of([Value::Unknown, result])
    } else {
        result
    }
}

/// The same search for a name that has an unknown part or climbs.
fn find_by_trying(
    view: &View<'_>,
    origin: &Origin,
    start: &RepoPath,
    name: &str,
    fallback: Value,
) -> Value {
    let mut guesses = Vec::new();
    for dir in start.ancestors() {
        let location = Location::of_text(&dir, &format!("./{name}"));
        let files = view.find(origin, &location, Aspect::Existence, None);
        if let Location::Exact(path) = &location
            && view.exists(origin, path)
        {
            return absolute(path);
        }
        // The pipeline may write a file that git ignores.
        if matches!(&location, Location::Exact(path) if view.may_appear(path)) {
            guesses.push(Value::Unknown);
        }
        guesses.extend(files.iter().map(|file| absolute(&file.path)));
    }
    // With nothing that fits yet, what is known of the name still says which file may come.
    if guesses.is_empty() && name.contains(HOLE) {
        guesses.push(Value::text(format!("{CHECKOUT}/{name}")));
    }
    guesses.push(fallback);
    Value::one_of(guesses)
}

struct VariablesAsJson(Value);

pub(super) fn variables_as_json(view: &View<'_>, origin: &Origin, file: &File) -> Value {
    let encoded = view.share(file, origin.scope, |view| {
        let values =
            VariableFile::load(view, file).map_or(Value::Unknown, |file| file.values(view.budget));
        (
            VariablesAsJson(call_function("jsonencode", &[values])),
            Sharing::AnyDeployment,
        )
    });
    encoded.0.clone()
}

fn mark_as_read(view: &View<'_>, origin: &Origin, location: &Location) {
    match location {
        // It may be a directory.
        Location::Exact(path) => {
            view.take_in(origin, &FileGlob::all_of(path.clone()), Aspect::Content);
        }
        other => {
            view.find(origin, other, Aspect::Content, None);
        }
    }
}

fn mark_glob_as_read(view: &View<'_>, origin: &Origin, dir: &RepoPath, glob: &Value) -> Value {
    if let Some(loss) = glob.loss() {
        view.widen(loss, &origin.site);
        return Value::Unknown.marked_lost(loss);
    }
    let Some(glob) = glob.to_text() else {
        return Value::Failed;
    };
    // Here `**` crosses directories inside a name too, as in `**.yaml`.
    let spell = |name: &str| {
        if name == "**" {
            name.to_owned()
        } else {
            name.replace("**", &format!("*{HOLE}"))
        }
    };
    let spelled = glob.split('/').map(spell).collect::<Vec<_>>().join("/");
    let files = view.find(
        origin,
        &Location::of_wildcards(dir, &spelled),
        Aspect::Content,
        None,
    );
    Value::list(files.iter().map(|file| absolute(&file.path)))
}
