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
        describe_working_copy(unit, placement, &code, describer);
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

/// What decides which files Terraform finds, apart from those that the module's own description has.
fn describe_working_copy(
    unit: &Unit<'_>,
    placement: &Placement<'_>,
    code: &Code,
    describer: &Describer<'_>,
) {
    if unit.generated.has_misplaced_code || may_exclude_from_copy(unit) {
        describer.give_up();
    }
    // Another template may have other data files and scripts under the same names.
    let template = &placement.own.dir;
    if template != placement.dir {
        describer.define("template", Role::Anything, None, || {
            describer.terms.text(template.as_str())
        });
    }
    let source = match code {
        Code::Source(source) | Code::SourceOrRelease(source) => &source.module.files[..],
        Code::Own | Code::Hidden => &[],
    };
    for file in source.iter().chain(&placement.own.files) {
        if unit
            .generated
            .must_be_new
            .iter()
            .any(|name| **name == *file.name)
        {
            describer.mistake("in the way of a generated file", &file.name);
        }
    }
}

/// Whether `exclude_from_copy` may leave out more than hidden files, which are not copied anyway, and Markdown.
fn may_exclude_from_copy(unit: &Unit<'_>) -> bool {
    let may_matter = |pattern: &str| {
        let name = pattern.trim_start_matches("**/");
        !name.ends_with(".md") && (!name.starts_with('.') || name.starts_with("./"))
    };
    let files = unit.config.merged_files();
    files
        .flat_map(|file| file.parts_of("terraform"))
        .any(|part| {
            let patterns = unit.config.argument(part, "exclude_from_copy");
            !patterns.is_known() || patterns.any_text(&may_matter)
        })
}

fn describe_generated_files(unit: &Unit<'_>, configuration: &Configuration<'_>, code: &Code) {
    let describer = configuration.describer;
    for (label, block) in configuration.generate_blocks() {
        let name = format!("generate.{label}");
        let (role, term) = match (code, as_code(describer, block.term)) {
            (Code::Hidden, _) => (Role::Setting, block.term),
            // The module's description shows what the code does, so the rest can only make Terragrunt fail.
            (_, Some(generated)) if generated.is_among_files_of(unit, describer) => {
                (Role::Check, generated.rest)
            }
            (_, Some(_)) => (Role::Setting, block.term),
            (_, None) => (Role::Anything, block.term),
        };
        describer.define(&name, role, Some(block.site), || {
            describer.note_use(&block.name);
            term
        });
    }
}

/// A `generate` block for a module's file, of which only the contents may be unknown.
struct GeneratedCode {
    path: Name,
    contents: Term,
    /// The block without its contents.
    rest: Term,
}

fn as_code(describer: &Describer<'_>, block: Term) -> Option<GeneratedCode> {
    let terms = describer.terms;
    let mut arguments = describer.entries(block)?;
    let path = terms.text_of(*arguments.get("path")?)?;
    let contents = arguments.remove("contents")?;
    let rest = terms.mapping(arguments);
    let is_certain = crate::names::is_module_file(&path) && terms.value(rest).is_some();
    is_certain.then_some(GeneratedCode {
        path,
        contents,
        rest,
    })
}

impl GeneratedCode {
    /// Whether all its contents are known, and are described as a part of the module.
    fn is_among_files_of(&self, unit: &Unit<'_>, describer: &Describer<'_>) -> bool {
        let Some(contents) = describer.terms.text_of(self.contents) else {
            return false;
        };
        let mut files = unit.generated.modules.iter();
        files.any(|file| *file.name == *self.path && file.document().text() == &*contents)
    }
}
