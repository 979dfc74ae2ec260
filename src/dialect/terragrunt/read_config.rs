//! `read_terragrunt_config`. A file that thousands of units read is evaluated once.

use std::sync::Arc;

use super::config::{Config, Original, WrittenDependency};
use super::scope::ExpressionScope;
use super::{dependencies, sections};
use crate::eval::Value;
use crate::eval::syntax::{Expr, Step};
use crate::graph::{Aspect, ScopeId};
use crate::load::Use;
use crate::load::location::Location;
use crate::load::view::{File, Origin, Sharing};
use crate::names::UNIT_FILES;
use crate::names::UNIT_VALUES_FILE;

struct ReadConfig {
    value: Value,
    /// Their outputs are in the value, outside its locals.
    dependencies: Vec<WrittenDependency>,
    /// Those of the configurations that it reads in its turn, which may be among its locals.
    nested_dependencies: Vec<WrittenDependency>,
}

pub(super) fn read_config(
    at: &ExpressionScope<'_>,
    origin: &Origin,
    location: Location,
    default: Option<&Value>,
) -> Value {
    let view = at.reader.view;
    let location = match location {
        // A stack writes this file only when it generates the unit.
        Location::Exact(path)
            if path == at.config.dir.child(UNIT_VALUES_FILE)
                && *at.config.values != Value::Null =>
        {
            return at.config.values.clone();
        }
        // Any part of the stack's files may have a say in the values of another unit.
        Location::Exact(path) if path.name() == UNIT_VALUES_FILE && view.is_mounted(&path) => {
            view.keep_units_together();
            Location::Exact(path)
        }
        Location::Exact(dir) if !dir.name().ends_with(".hcl") && view.is_dir(origin, &dir) => {
            let mut files = UNIT_FILES.iter().map(|name| dir.child(name));
            let found = files.find(|file| view.exists(origin, file));
            Location::Exact(found.unwrap_or_else(|| dir.child(UNIT_FILES[0])))
        }
        other => other,
    };
    let scope = view.scope_for(origin, &location.base());
    let value = at
        .reader
        .read(origin, &location, Aspect::Syntax, Some(scope), |file| {
            // Terragrunt never ends on files that read each other.
            let Some(read) = evaluate_file(at, file, scope) else {
                return Value::Unknown;
            };
            if UNIT_FILES.contains(&file.real.name()) {
                view.record().usage.uses.push((file.real.dir(), Use::Read));
            }
            take_dependencies(at, &read, scope);
            read.value.clone()
        });
    let Some(default) = default else { return value };
    value.each(|value| match value {
        Value::Failed => default.clone(),
        // A file that the pipeline may make may also be missing.
        Value::Unknown => Value::one_of([Value::Unknown, default.clone()]),
        found => found.clone(),
    })
}

/// `None` when the file is being read already, further out.
fn evaluate_file(at: &ExpressionScope<'_>, file: &File, scope: ScopeId) -> Option<Arc<ReadConfig>> {
    let (view, outer) = (at.reader.view, at.config.original);
    let original = Original::new(&outer.dir);
    let read = view.enter(&file.real, 1, || {
        view.share(file, scope, |view| {
            let config = Config::read(view, file, &original);
            sections::evaluate_all(&config);
            let read = ReadConfig {
                value: if config.files.is_empty() {
                    Value::Unknown
                } else {
                    sections::as_value(&config)
                },
                dependencies: dependencies::written(&config),
                nested_dependencies: config.passed_over.take(),
            };
            let sharing = if original.has_mattered.get() {
                Sharing::ThisOneOnly
            } else {
                Sharing::AnyDeployment
            };
            (read, sharing)
        })
    });
    // What is read inside a loop depends on where the loop was entered.
    if original.has_mattered.get() || read.is_none() {
        outer.has_mattered.set(true);
    }
    read
}

/// Another configuration's dependencies matter only to a reader that can get at their outputs.
fn take_dependencies(at: &ExpressionScope<'_>, read: &ReadConfig, scope: ScopeId) {
    if read.dependencies.is_empty() && read.nested_dependencies.is_empty() {
        return;
    }
    let takes_all = !takes_only_locals(at);
    let takes_nested = takes_all || names_outputs(at.config);
    for (written, is_taken) in [
        (&read.dependencies, takes_all),
        (&read.nested_dependencies, takes_nested),
    ] {
        for dependency in written {
            if is_taken {
                dependencies::record(at.reader.view, scope, dependency);
            } else {
                at.config.passed_over.borrow_mut().push(dependency.clone());
            }
        }
    }
}

/// Whether the configurations that `at`'s expression reads are certainly used for their locals alone.
fn takes_only_locals(at: &ExpressionScope<'_>) -> bool {
    let is_read =
        |expr: &Expr| matches!(expr, Expr::Call(call) if &*call.name == "read_terragrunt_config");
    let mut reads = 0;
    let mut reads_of_locals = 0;
    let mut takes_other_section = false;
    at.expr.walk(&mut |node| match node {
        Expr::Traversal(start, steps) if is_read(start) => match steps.first() {
            Some(Step::Attribute(name)) if &**name == "locals" => reads_of_locals += 1,
            _ => takes_other_section = true,
        },
        _ => reads += usize::from(is_read(node)),
    });
    if takes_other_section || reads == reads_of_locals {
        return !takes_other_section;
    }
    // Otherwise it must be kept in a local, and every use of that local must go on with `.locals`.
    let locals = at.file.parts_of("locals").filter_map(|part| part.block());
    let mut attributes = locals.flat_map(|block| &block.body.attributes);
    let Some(holder) = attributes.find(|local| std::ptr::eq(&local.value, at.expr)) else {
        return false;
    };
    dependencies::name_references(at.config)
        .iter()
        .all(|reference| {
            let names = &reference.names;
            let local_names = match &*reference.root {
                "local" => &names[..],
                "include" if at.file.include.is_some() => {
                    match names.iter().position(|name| &**name == "locals") {
                        Some(locals) => &names[locals + 1..],
                        None => return names.len() > 1,
                    }
                }
                _ => return true,
            };
            match local_names {
                [] => false,
                [name, rest @ ..] => {
                    *name != holder.name || rest.first().is_some_and(|next| &**next == "locals")
                }
            }
        })
}

/// Whether any reference goes through a `dependency` or `inputs` of some configuration.
fn names_outputs(config: &Config<'_>) -> bool {
    let references = dependencies::name_references(config);
    let mut names = references.iter().flat_map(|reference| &reference.names);
    names.any(|name| matches!(&**name, "dependency" | "inputs"))
}
