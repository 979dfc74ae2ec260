//! The calls in what a root has loaded, as they are written. A remote module is no input, so only these tell of it.

use std::sync::Arc;

use crate::graph::Via;
use crate::load::module::{Definition, Module, ModuleFile, Part, Written};
use crate::load::{Loaded, SourceBlock, Store, as_written};
use crate::repo::{RepoPath, Site};

/// No field ever holds the value of a variable.
pub(super) struct WrittenCall {
    /// The root or module that makes the call.
    pub(super) caller: RepoPath,
    pub(super) via: Via,
    /// The block's label. Terragrunt's `terraform` block has none.
    pub(super) name: Option<String>,
    /// The string, or the text of the expression. It may hold credentials.
    pub(super) source: Option<String>,
    pub(super) version: Option<String>,
    /// Of the `source` argument.
    pub(super) site: Site,
}

/// The root's own calls and those of every module that it reaches.
pub(super) fn of(loaded: &Loaded, store: &Store) -> Vec<WrittenCall> {
    let mut calls = Vec::new();
    for module in loaded.modules() {
        let as_stored = store.module(&module.dir);
        for part in module.parts_of("module") {
            // What Terragrunt lays over a module is the unit's, not the module's.
            let caller = if has_file(&as_stored, part.file) {
                &module.dir
            } else {
                &loaded.deployment.path
            };
            for definition in module.definitions_from(part) {
                calls.extend(WrittenCall::of_module_block(&definition, caller, loaded));
            }
        }
    }
    calls.extend(
        loaded
            .usage
            .sources
            .iter()
            .map(WrittenCall::of_source_block),
    );
    calls
}

fn has_file(module: &Module, file: &ModuleFile) -> bool {
    let is_it = |own: &ModuleFile| own.path == file.path && Arc::ptr_eq(&own.code, &file.code);
    module.files.iter().any(is_it)
}

impl WrittenCall {
    /// `None` when the block has no `source`.
    fn of_module_block(block: &Definition<'_>, caller: &RepoPath, loaded: &Loaded) -> Option<Self> {
        let shown = |written: Written<'_>| {
            unless_filled_in(as_written(written.attribute), written.part, loaded)
        };
        let source = block.attribute("source")?;
        Some(Self {
            caller: caller.clone(),
            via: Via::Module,
            name: unless_filled_in(block.base.item.label(), block.base, loaded),
            source: shown(source),
            version: block.attribute("version").and_then(shown),
            site: source.site(),
        })
    }

    fn of_source_block(block: &SourceBlock) -> Self {
        Self {
            caller: block.caller.clone(),
            via: block.via,
            name: block.name.as_deref().map(str::to_owned),
            source: Some(block.source.to_string()),
            version: block.version.as_deref().map(str::to_owned),
            site: block.site.clone(),
        }
    }

    /// Whether the source ends in the name of `dir`, or in something that is no name.
    pub(super) fn may_lead_to(&self, dir: &RepoPath) -> bool {
        let Some(source) = &self.source else {
            return true;
        };
        if source.contains("${") {
            return true;
        }
        let is_local = source.starts_with('.');
        let last = source
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        is_local && (last == dir.name() || last.starts_with('.'))
    }
}

/// A generated file has values filled in, so `text` from one is shown only if its `generate` block spells it out.
fn unless_filled_in(text: &str, part: Part<'_>, loaded: &Loaded) -> Option<String> {
    let Some(generated) = &part.file.generated else {
        return Some(text.to_owned());
    };
    let quoted = format!("\"{text}\"");
    let (_, document) = loaded
        .documents()
        .find(|(path, _)| **path == part.file.path)?;
    let is_spelled_out = document
        .items()
        .filter(|block| block.line() == generated.line)
        .any(|block| block.text().replace("\\\"", "\"").contains(&quoted));
    is_spelled_out.then(|| text.to_owned())
}
