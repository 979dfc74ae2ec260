//! A root with environments, taken as a whole.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::graph::{Deployment, EnvironmentSource, FileSet, Inputs, ScopeId, Via};
use crate::load::Loaded;

/// `plain` is the root loaded with no environment.
///
/// Unless the user has declared them, the root may be run in other ways than `environments` too, so it keeps all the
/// inputs of `plain`.
pub(super) fn whole_root(plain: &Loaded, environments: &[Arc<Loaded>]) -> Loaded {
    let is_declared = |loaded: &Arc<Loaded>| {
        let environment = loaded.deployment.environment.as_ref();
        environment.is_some_and(|environment| environment.source == EnvironmentSource::Declared)
    };
    let mut whole = Deployment {
        references: Vec::new(),
        states: Vec::new(),
        warnings: Vec::new(),
        unknown_paths: Vec::new(),
        ..Deployment::clone(&plain.deployment)
    };
    if environments.iter().all(is_declared) {
        whole.inputs = own_files(&plain.deployment);
        whole.widenings.clear();
        whole.units.clear();
    }

    let mut usage = plain.usage.clone();
    let mut covered: FxHashSet<_> = whole
        .inputs
        .iter()
        .map(|input| (input.files.clone(), input.aspect.clone()))
        .collect();
    for loaded in environments {
        let deployment = &loaded.deployment;
        let mut inputs = deployment.inputs.clone();
        // The root has these already, or gets them from discovery.
        inputs.retain_mut(|input| {
            !matches!(input.files, FileSet::PartOfModule(_)) && !input.is_given()
        });
        let mut adds_something = false;
        for input in inputs.iter() {
            adds_something |= covered.insert((input.files.clone(), input.aspect.clone()));
        }
        if adds_something {
            whole.inputs.absorb(&inputs, ScopeId::ROOT);
            usage
                .called_modules
                .extend_from_slice(&loaded.usage.called_modules);
        }
        add_new(&mut whole.references, &deployment.references);
        add_new(&mut whole.states, &deployment.states);
        add_new(&mut whole.warnings, &deployment.warnings);
        add_new(&mut whole.unknown_paths, &deployment.unknown_paths);
        add_new(&mut whole.widenings, &deployment.widenings);
        add_new(&mut whole.units, &deployment.units);
        usage.documents.extend_from_slice(&loaded.usage.documents);
    }
    whole.inputs.tidy();
    Loaded {
        deployment: Arc::new(whole),
        usage,
    }
}

fn own_files(root: &Deployment) -> Inputs {
    let mut own = Inputs::default();
    for input in root.inputs.iter() {
        if input.scope == ScopeId::ROOT && input.via == Via::Own && input.opens.is_none() {
            own.push(input.clone());
        }
    }
    own
}

fn add_new<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !all.contains(item) {
            all.push(item.clone());
        }
    }
}
