//! Waves respect every dependency, whichever way it is declared and whichever roots are listed.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::{for_each_seed, report};
use crate::support::Repo;

const ROOTS: usize = 14;

/// For each root, those that it depends on.
type Needs = Vec<BTreeSet<usize>>;

fn name(root: usize) -> String {
    format!("r{root:02}")
}

/// Even roots are Terragrunt units. Mostly an order exists, and it has nothing to do with the names.
fn write(repo: &Repo, rng: &mut Rng) -> Needs {
    let mut ranks = Vec::from_iter(0..ROOTS);
    rng.shuffle(&mut ranks);
    let mut needs = Needs::new();
    let mut rules = String::new();
    for root in 0..ROOTS {
        let chance = |other: usize| if ranks[other] < ranks[root] { 20 } else { 1 };
        let needed = BTreeSet::from_iter(
            (0..ROOTS).filter(|other| *other != root && rng.u8(..100) < chance(*other)),
        );
        let own = name(root);
        let mut module = String::new();
        let mut unit = String::new();
        for (other, are_units) in needed
            .iter()
            .map(|other| (name(*other), root % 2 == 0 && other % 2 == 0))
        {
            match rng.u8(..4) {
                0 => {
                    rules +=
                        &format!("depends {{\n  roots = [\"{own}\"]\n  on = [\"{other}\"]\n}}\n")
                }
                1 | 2 if are_units => {
                    unit += &format!("dependency \"{other}\" {{ config_path = \"../{other}\" }}\n")
                }
                _ => {
                    let config =
                        format!("config = {{ bucket = \"state\", key = \"{other}.tfstate\" }}");
                    module += &format!(
                        "data \"terraform_remote_state\" \"{other}\" {{\nbackend = \"s3\"\n{config}\n}}\n"
                    );
                }
            }
        }
        repo.backend(&own).write(&format!("{own}/main.tf"), module);
        if root % 2 == 0 {
            repo.write(&format!("{own}/terragrunt.hcl"), unit);
        }
        needs.push(needed);
    }
    repo.write(".tfaffected.hcl", rules).commit();
    needs
}

/// Adds what each root depends on through others.
fn closure(mut needs: Needs) -> Needs {
    for through in 0..ROOTS {
        let further = needs[through].clone();
        for needed in needs.iter_mut().filter(|needed| needed.contains(&through)) {
            needed.extend(&further);
        }
    }
    needs
}

#[test]
fn a_root_comes_in_the_first_wave_after_all_that_it_depends_on() {
    for_each_seed(10, |seed, rng| {
        let repo = Repo::new();
        let needs = closure(write(&repo, rng));
        let edited = BTreeSet::from_iter((0..5).map(|_| rng.usize(..ROOTS)));
        for root in &edited {
            repo.edit(&format!("{}/main.tf", name(*root)));
        }
        let dependents =
            (0..ROOTS).filter(|root| edited.contains(root) || !needs[*root].is_disjoint(&edited));
        let dependencies = edited
            .iter()
            .flat_map(|root| needs[*root].iter().chain([root]))
            .copied();
        for (options, want) in [
            (&["--all"][..], BTreeSet::from_iter(0..ROOTS)),
            (&[], dependents.collect()),
            (&["--dependents", "none"], edited.clone()),
            (
                &["--dependents", "none", "--dependencies"],
                dependencies.collect(),
            ),
        ] {
            let report = report(&repo, &[&["--base", "HEAD"], options].concat());
            let listed = Vec::from_iter(report["roots"].as_array().unwrap().iter().map(|root| {
                (
                    root["wave"].as_u64().unwrap(),
                    root["path"].as_str().unwrap()[1..]
                        .parse::<usize>()
                        .unwrap(),
                )
            }));
            assert!(listed.is_sorted(), "seed {seed}, {options:?}: {listed:?}");
            let waves = BTreeMap::from_iter(listed.into_iter().map(|(wave, root)| (root, wave)));
            assert_eq!(
                BTreeSet::from_iter(waves.keys().copied()),
                want,
                "seed {seed}, {options:?}"
            );
            for (root, wave) in &waves {
                // The members of a cycle share a wave.
                let before = needs[*root]
                    .iter()
                    .filter(|other| !needs[**other].contains(root));
                let latest = before
                    .filter_map(|other| waves.get(other))
                    .max()
                    .unwrap_or(&0);
                assert_eq!(
                    *wave,
                    latest + 1,
                    "seed {seed}, {options:?}: {} among {waves:?}",
                    name(*root)
                );
            }
        }
    });
}
