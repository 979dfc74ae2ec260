//! What a unit hands to Terraform, for `--precise`.

mod configuration;
mod merge;
mod names;

use self::configuration::{Configuration, ReadFiles};
use super::config::{Part, Placement};
use super::unit::{self, Unit, block_with_source};
use crate::eval::Value;
use crate::eval::syntax::Name;
use crate::load::Request;
use crate::load::residual::{Describer, Role, RootModule, Term};
use crate::load::sources::{Callee, Callees, Expected, FoundBy, GitUrl};
use crate::load::view::{OpenedModule, View};

pub(super) fn unit(
    view: &View<'_>,
    placement: &Placement<'_>,
    request: &Request<'_>,
    describer: &Describer<'_>,
) {
    unit::for_each_spelling(view, placement, request, &|unit| {
        let read_files = ReadFiles::default();
        let configuration = Configuration::new(describer, unit.config, &read_files);
        let code = code_of(unit);
        let may_differ = !(describer.has_only_code_changed
            && view.takes_shortcuts()
            && configuration.is_plain());
        if may_differ {
            configuration.evaluate_all();
            configuration.describe_settings();
            configuration.inputs();
            describe_generated_files(unit, &configuration, &code);
        }

        let source = match &code {
            Code::Own => None,
            Code::Source(source) | Code::SourceOrRelease(source) => Some(source),
            Code::Hidden => {
                describer.note_hidden_module();
                describer.define("terraform.source", Role::Resource, None, || {
                    configuration.inputs()
                });
                return;
            }
        };
        // Terragrunt evaluates its own files before it makes the working copy.
        let mounts = view.mount_count();
        let inputs = || view.beneath_mounts(mounts, || configuration.inputs());

        // The module gets the inputs as terms, so their values are not needed.
        unit.in_working_copy(source, Value::Null, |run, module, _, variables| {
            if may_differ {
                describer.define("hooks", Role::Setting, None, || {
                    if configuration.has_hook_that_reads_inputs(run.dir) {
                        inputs()
                    } else {
                        describer.terms.null()
                    }
                });
            }
            if matches!(code, Code::SourceOrRelease(_)) {
                describer.define("terraform.source", Role::Resource, None, || {
                    let own = view.beneath_mounts(mounts, || configuration.own_inputs());
                    let is_declared = |key: &str| !module.definitions("variable", key).is_empty();
                    describer.without_keys(own, &is_declared)
                });
            }
            let root = RootModule {
                run,
                module,
                variables,
                inputs: Some(&inputs),
            };
            root.describe(describer);
        });
    });
}

/// The module that Terraform starts in.
enum Code {
    Own,
    Source(OpenedModule),
    /// The pipeline may pick a release of this module in its place, which is taken to use the same inputs. An input that
    /// the unit itself sets and the module does not declare can only be meant for a release.
    SourceOrRelease(OpenedModule),
    /// It is in another repository, or it may be one of several.
    Hidden,
}

fn code_of(unit: &Unit<'_>) -> Code {
    let part = match unit.config.in_force(block_with_source)[..] {
        [] => return Code::Own,
        [part] => part,
        _ => return Code::Hidden,
    };
    // Terragrunt runs the generated files even in a directory that has no code of its own.
    let Callees { modules, is_opaque } = unit.follow_source(part, Expected::AnyDirectory);
    match <[Callee; 1]>::try_from(modules) {
        Ok([only]) if only.found_by != FoundBy::Path => Code::Hidden,
        Ok([only]) if !is_opaque => Code::Source(only.opened),
        Ok([only]) if are_others_releases_of(unit, part, &only.opened) => {
            Code::SourceOrRelease(only.opened)
        }
        _ => Code::Hidden,
    }
}

/// Whether each other source that `part` may give is the directory of `local`, at a ref that the pipeline chooses.
///
/// A ref that is written out stays where it is while the local code moves on, so it is other code.
fn are_others_releases_of(unit: &Unit<'_>, part: Part<'_>, local: &OpenedModule) -> bool {
    let is_release = |source: &Value| {
        let text = source.to_text().unwrap_or_default();
        GitUrl::parse(&text).is_some_and(|url| {
            url.subdir == local.module.dir
                && url.has_unknown_reference()
                && url.may_name_this_repository(unit.config.view)
        })
    };
    let sources = unit.config.argument(part, "source");
    let others = sources
        .alternatives()
        .iter()
        .filter(|source| !is_release(source));
    others.count() == 1
}

fn describe_generated_files(unit: &Unit<'_>, configuration: &Configuration<'_>, code: &Code) {
    let describer = configuration.describer;
    for (label, block) in configuration.generate_blocks() {
        let name = format!("generate.{label}");
        let rest = match code {
            Code::Hidden => None,
            _ => without_known_code(unit, describer, block.term),
        };
        // The module's description shows what the code does, so the rest can only make Terragrunt fail.
        let role = if rest.is_some() {
            Role::Check
        } else {
            Role::Setting
        };
        describer.define(&name, role, Some(block.site), || {
            describer.note_use(&block.name);
            rest.unwrap_or(block.term)
        });
    }
}

/// The `generate` block without its contents, when those are code that is described as a part of the module.
fn without_known_code(unit: &Unit<'_>, describer: &Describer<'_>, block: Term) -> Option<Term> {
    let terms = describer.terms;
    let mut arguments = describer.entries(block)?;
    let path: Name = terms.text_of(*arguments.get("path")?)?;
    let contents = terms.text_of(arguments.remove("contents")?)?;
    let mut files = unit.generated.modules.iter();
    files
        .any(|file| *file.name == *path && file.document().text() == &*contents)
        .then(|| terms.mapping(arguments))
}
