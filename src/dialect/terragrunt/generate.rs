//! `generate` blocks, which write files beside the module's own before Terraform runs.

use super::config::{Config, Part};
use super::sections::section;
use crate::eval::{HOLE, Value};
use crate::load::module::{Generated, MODULE_SCHEMA, ModuleFile, syntax_of};
use crate::load::variables::VariableFile;
use crate::load::view::{Mount, View};
use crate::names;
use crate::repo::{RepoPath, Site};

#[derive(Default)]
pub(super) struct GeneratedFiles {
    pub(super) modules: Vec<ModuleFile>,
    pub(super) variables: Vec<VariableFile>,
    /// `modules` does not show what Terraform loads: one is for another folder, or is an override that may be absent.
    pub(super) has_misplaced_code: bool,
    /// The files that make Terragrunt fail, or may, if the module has them already.
    pub(super) must_be_new: Vec<String>,
    /// Every file by its path from where Terraform runs, for whatever reads it as text.
    texts: Vec<(String, Value)>,
}

/// One file that a block may write.
struct Request<'a> {
    name: &'a str,
    /// Each alternative of the text.
    contents: &'a Value,
    /// It certainly takes the place of a file with this name.
    replaces: bool,
    site: &'a Site,
}

impl GeneratedFiles {
    pub(super) fn of(config: &Config<'_>) -> Self {
        let mut files = Self::default();
        let mut settled: Vec<Value> = Vec::new();
        for file in config.merged_files() {
            let blocks = section(config, file, "generate");
            let is_certain = file.is_certain() && blocks.alternatives().len() == 1;
            let mut own_labels = Vec::new();
            for round in blocks
                .alternatives()
                .iter()
                .filter_map(Value::rounds)
                .flatten()
            {
                // A block replaces one with the same label in an include.
                if settled.contains(&round.key) {
                    continue;
                }
                let is_named = |part: &Part<'_>| round.key.as_exact() == Some(part.item.label());
                let Some(part) = file
                    .parts_of("generate")
                    .find(is_named)
                    .or(file.parts_of("generate").next())
                else {
                    continue;
                };
                files.add_block(config.view, &round.value, &part.site(0));
                if is_certain && round.is_certain {
                    own_labels.push(round.key);
                }
            }
            settled.extend(own_labels);
        }
        files
    }

    pub(super) fn mounts(&self, run_dir: &RepoPath) -> Vec<Mount> {
        let mount = |(name, text): &(String, Value)| {
            Some(Mount::Generated {
                path: run_dir.join(name)?,
                text: text.clone(),
            })
        };
        self.texts.iter().filter_map(mount).collect()
    }

    fn add_block(&mut self, view: &View<'_>, block: &Value, site: &Site) {
        let disable = block.get("disable");
        if disable.to_bool() == Some(true) {
            return;
        }
        let paths = block.get("path");
        let if_exists = block.get("if_exists");
        let replaces = paths.is_known()
            && disable.is_known()
            && if_exists.is_known()
            && if_exists.as_exact() != Some("skip");
        for path in paths.alternatives().iter().filter_map(Value::to_text) {
            let name = path.trim_start_matches("./");
            // With its ending unknown, it may be code.
            let name = if name.ends_with(HOLE) {
                "generated.tf"
            } else {
                name
            };
            if !matches!(if_exists.as_exact(), Some("overwrite" | "skip")) {
                self.must_be_new.push(name.to_owned());
            }
            let request = Request {
                name,
                contents: &block.get("contents"),
                replaces,
                site,
            };
            self.add_file(view, &request);
        }
    }

    fn add_file(&mut self, view: &View<'_>, request: &Request<'_>) {
        let Request { name, site, .. } = *request;
        self.texts.push((name.to_owned(), request.contents.clone()));
        if !names::is_module_file(name) && !names::is_variable_file(name) {
            return;
        }
        for (index, contents) in request.contents.alternatives().iter().enumerate() {
            let Some(text) = contents.to_text() else {
                continue;
            };
            if !view.budget.spend(text.len() / 16) {
                return;
            }
            let code = view.parse_generated(&text, syntax_of(name, &MODULE_SCHEMA));
            let loss = contents.loss().cloned();
            // A lost part inside a value matters only if it reaches a path. Anywhere else, it may be any code.
            if let Some(loss) = &loss
                && code.document.fault().is_some()
            {
                view.widen(loss, site);
            }
            if names::is_variable_file(name) {
                let file = VariableFile::new(site.file.clone(), code);
                self.variables.push(VariableFile { loss, ..file });
                continue;
            }
            // Alternatives stand side by side, under names of their own. So does a file that may be kept.
            let replaces = request.replaces && index == 0;
            self.has_misplaced_code |=
                name.contains('/') || (names::is_override_file(name) && !replaces);
            let unique = format!("{}-{name}", self.modules.len());
            self.modules.push(ModuleFile {
                name: if replaces { name.into() } else { unique.into() },
                path: site.file.clone(),
                generated: Some(Generated {
                    line: site.line,
                    loss,
                }),
                code,
            });
        }
    }
}
