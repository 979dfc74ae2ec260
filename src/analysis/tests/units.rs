//! A stack's units, loaded apart, against the stack loaded as a whole.

use rustc_hash::FxHashSet;

use super::{all_repositories, analyse, assert_none};
use crate::load::{Shortcuts, WhichUnits};

#[test]
fn units_ask_all_that_their_stack_asks_and_are_the_same_when_loaded_alone() {
    let mut faults = Vec::new();
    let mut stacks = 0;
    for (name, tree) in all_repositories() {
        if !tree
            .keys()
            .any(|path| path.ends_with("terragrunt.stack.hcl"))
        {
            continue;
        }
        let analysis = analyse(&tree, Shortcuts::On);
        for (id, root) in analysis.loaded.iter() {
            if root.units.is_none() {
                continue;
            }
            stacks += 1;
            let units = root.deployments().iter();
            let inputs = units.flat_map(|unit| unit.deployment.inputs.iter());
            let asked: FxHashSet<_> = inputs.map(|input| (&input.files, &input.aspect)).collect();
            for input in root.whole.deployment.inputs.iter() {
                if !asked.contains(&(&input.files, &input.aspect)) {
                    faults.push(format!("{name}: no unit asks for {}", input.files));
                }
            }
            for unit in root.units.iter().flatten() {
                let dir = unit.deployment.dir();
                let only = WhichUnits::Only(dir.clone());
                let alone =
                    analysis.setups[id].load_units(&analysis.store, &analysis.rules, only, None);
                if !matches!(alone.as_deref(), Some([alone]) if alone.deployment == unit.deployment)
                {
                    faults.push(format!("{name}: {dir} differs when it is loaded alone"));
                }
            }
        }
    }
    assert!(stacks > 0);
    assert_none(&faults);
}
