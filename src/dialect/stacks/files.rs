//! The files of one stack.

use crate::eval::syntax::{Block, Schema};
use crate::graph::{Aspect, ScopeId};
use crate::load::module::{
    Listing, Module, ModuleFile, Part, module_labels, module_strings, syntax_of,
};
use crate::load::view::{Origin, View};
use crate::names;
use crate::repo::RepoPath;

pub(super) static SCHEMA: Schema = Schema {
    name: "stack",
    labels,
    strings: module_strings,
};

fn labels(parent: &str, kind: &str) -> Option<usize> {
    match (parent, kind) {
        ("", "orchestrate" | "store") => Some(2),
        (
            "",
            "component" | "stack" | "deployment" | "deployment_group" | "deployment_auto_approve",
        ) => Some(1),
        ("", "upstream_input" | "publish_output") => Some(1),
        ("orchestrate" | "deployment_auto_approve", "check") => Some(0),
        _ => module_labels(parent, kind),
    }
}

/// The component files and the deployment files, each with a namespace of their own.
pub(super) struct StackFiles {
    pub(super) components: Module,
    pub(super) deployments: Module,
}

impl StackFiles {
    /// `own` is the stack's directory, which was opened as `scope`.
    pub(super) fn read(view: &View<'_>, own: &Module, scope: ScopeId) -> Self {
        let origin = Origin::own_in(scope, &own.dir);
        let mut files = Vec::new();
        for name in own
            .listing
            .other_configuration
            .iter()
            .filter(|name| names::is_stack_file(name))
        {
            if let Some(file) = view.open(&origin, &own.dir.child(name), Aspect::Syntax)
                && let Some(code) = view.load_code(&file, syntax_of(name, &SCHEMA))
            {
                files.push(ModuleFile {
                    name: name.clone(),
                    path: file.real,
                    generated: None,
                    code,
                });
            }
        }
        let (deployments, components) = files.into_iter().partition(is_deployment_file);
        Self {
            components: Module::new(own.dir.clone(), components, Listing::default()),
            deployments: Module::new(own.dir.clone(), deployments, Listing::default()),
        }
    }

    pub(super) fn dir(&self) -> &RepoPath {
        &self.components.dir
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &ModuleFile> {
        self.components.files.iter().chain(&self.deployments.files)
    }

    pub(super) fn deployment_blocks(&self) -> impl Iterator<Item = Part<'_>> {
        self.deployments.parts_of("deployment")
    }
}

pub(super) fn is_deployment_file(file: &ModuleFile) -> bool {
    file.name.contains(".tfdeploy.")
}

pub(super) fn calls_module(kind: &str) -> bool {
    matches!(kind, "component" | "removed" | "stack")
}

/// The address by which references name a block that calls a module. A `removed` block has that of what it removes.
pub(super) fn component_address(block: &Block) -> String {
    let own = || format!("{}.{}", block.kind, block.label());
    let Some(from) = block.body.attribute("from") else {
        return own();
    };
    // JSON has addresses as strings.
    if let Some(text) = from.value.as_literal() {
        return text.split('[').next().unwrap_or(text).to_owned();
    }
    match from.value.references().first() {
        Some(removed) if let [label, ..] = &removed.names[..] => {
            format!("{}.{label}", removed.root)
        }
        _ => own(),
    }
}
