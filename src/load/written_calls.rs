//! The calls in what a root has loaded, as they are written. Evaluation passes over remote ones, so this reads them.

use std::sync::Arc;

use super::candidate::{Candidate, Claim};
use super::names;
use super::store::Store;
use super::terraform::{Module, ModuleFile, Part};
use crate::eval::syntax::{Attribute, Document};
use crate::graph::{Target, Via};
use crate::repo::{RepoPath, Site};

#[derive(Clone, Debug)]
pub(crate) struct WrittenCall {
    /// The root or module that makes the call.
    pub(crate) caller: RepoPath,
    pub(crate) via: Via,
    /// The block's label. Terragrunt's `terraform` block has none.
    pub(crate) name: Option<String>,
    /// The string, or the text of the expression. It may hold credentials.
    pub(crate) source: Option<String>,
    pub(crate) version: Option<String>,
    /// Of the `source` argument.
    pub(crate) site: Site,
}

impl Candidate {
    /// Evaluates a module that no root reaches as if it were a root.
    pub(crate) fn of_unused_module(store: &Store, dir: &RepoPath) -> Option<Self> {
        (!store.module(dir).files.is_empty()).then(|| Self::evaluate(store, dir, Claim::Named, &[]))
    }

    /// Its own calls and those of every module that it reaches, local or not.
    pub(crate) fn written_calls(&self, store: &Store) -> Vec<WrittenCall> {
        let mut calls = Vec::new();
        for module in self
            .usage
            .top_modules
            .iter()
            .chain(&self.usage.called_modules)
        {
            // What Terragrunt lays over a module is the unit's, not the module's.
            let plain = store.module(&module.dir);
            let is_its_own = |file: &ModuleFile| {
                plain
                    .files
                    .iter()
                    .any(|own| own.path == file.path && Arc::ptr_eq(&own.document, &file.document))
            };
            let caller = |file: &ModuleFile| {
                if is_its_own(file) {
                    &module.dir
                } else {
                    &self.root.path
                }
                .clone()
            };
            calls.extend(self.module_blocks(module, caller));
        }
        for (path, document) in &self.usage.documents {
            calls.extend(self.source_arguments(path, document));
        }
        calls
    }

    fn module_blocks(
        &self,
        module: &Module,
        caller: impl Fn(&ModuleFile) -> RepoPath,
    ) -> Vec<WrittenCall> {
        let blocks = module.parts().filter(|part| part.item.kind() == "module");
        let calls = blocks
            .flat_map(|part| module.definitions_from(part))
            .filter_map(|call| {
                let (part, source) = call.attribute("source")?;
                let line = part
                    .file
                    .generated_at
                    .unwrap_or(part.item.line() + source.line);
                let version = call.attribute("version");
                Some(WrittenCall {
                    caller: caller(call.base.file),
                    via: Via::Module,
                    name: self.unless_evaluated(call.base, call.base.item.label()),
                    source: self.unless_evaluated(part, as_written(source)),
                    version: version.and_then(|(part, version)| {
                        self.unless_evaluated(part, as_written(version))
                    }),
                    site: Site {
                        file: part.file.path.clone(),
                        line,
                    },
                })
            });
        calls.collect()
    }

    /// A generated file has values filled in, so its text is given only when the `generate` block holds it too.
    fn unless_evaluated(&self, part: Part<'_>, text: &str) -> Option<String> {
        let quoted = format!("\"{text}\"");
        let holds_it = |(path, document): &(RepoPath, Arc<Document>)| {
            let mut blocks = document
                .items()
                .filter(|item| Some(item.line()) == part.file.generated_at);
            *path == part.file.path
                && blocks.any(|item| item.text().replace("\\\"", "\"").contains(&quoted))
        };
        (part.file.generated_at.is_none() || self.usage.documents.iter().any(holds_it))
            .then(|| text.to_owned())
    }

    /// The sources in a file of Terragrunt or of a Terraform stack.
    fn source_arguments(&self, path: &RepoPath, document: &Document) -> Vec<WrittenCall> {
        let calls = document.items().filter_map(|item| {
            let via = match item.kind() {
                "component" | "removed" | "stack" if names::is_stack_file(path.name()) => {
                    Via::Component
                }
                "unit" | "stack" => Via::Unit,
                "terraform" => Via::Source,
                _ => return None,
            };
            let block = item.parsed().block()?;
            let source = block.body.attribute("source")?;
            let site = Site {
                file: path.clone(),
                line: item.line() + source.line,
            };
            (via == Via::Component || self.usage.sources.contains(&site)).then(|| WrittenCall {
                caller: self
                    .template_that_holds(path)
                    .unwrap_or(self.root.path.clone()),
                via,
                name: block.labels.first().map(|label| label.to_string()),
                source: Some(as_written(source).to_owned()),
                version: block
                    .body
                    .attribute("version")
                    .map(|version| as_written(version).to_owned()),
                site,
            })
        });
        calls.collect()
    }

    fn template_that_holds(&self, file: &RepoPath) -> Option<RepoPath> {
        let dir = Target::Module(file.dir());
        self.root
            .inputs
            .looks
            .iter()
            .any(|look| look.via == Via::Unit && look.target == dir)
            .then(|| file.dir())
    }
}

fn as_written(attribute: &Attribute) -> &str {
    let text = attribute.source.trim_start().trim_start_matches('=').trim();
    attribute
        .value
        .as_literal()
        .or_else(|| text.strip_prefix('"')?.strip_suffix('"'))
        .unwrap_or(text)
}
