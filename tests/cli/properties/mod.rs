//! What must hold for any repository and any change, tried on seeded ones. `PROPERTY_SEEDS=0..500` tries more.

mod digests;
mod fast_path;
mod growth;
mod journeys;
mod one_answer;
mod waves;

use std::collections::BTreeSet;
use std::env;

use fastrand::Rng;
use serde_json::Value;

use crate::differential::pipeline::Pipeline;
use crate::differential::plan::Setup;
use crate::differential::tree::Tree;
use crate::differential::{edit, generate};
use crate::support::Repo;

const EDITS_PER_SEED: usize = 4;

fn for_each_seed(count: u64, mut check: impl FnMut(u64, &mut Rng)) {
    let seeds = env::var("PROPERTY_SEEDS").unwrap_or(format!("0..{count}"));
    let (first, end) = seeds
        .split_once("..")
        .expect("PROPERTY_SEEDS is a range such as 0..500");
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    assert!(!seeds.is_empty(), "PROPERTY_SEEDS holds no seed");
    for seed in seeds {
        check(seed, &mut Rng::with_seed(seed));
    }
}

/// A repository whose `HEAD` holds `before` and whose work tree holds `after`.
struct Trial<'a> {
    repo: &'a Repo,
    before: &'a Tree,
    after: &'a Tree,
    title: String,
    rng: Rng,
}

/// Each edit builds on the last, so later ones meet dangling calls and missing files.
fn for_each_edit(mut check: impl FnMut(&mut Trial<'_>)) {
    for_each_seed(Setup::COUNT, |seed, rng| {
        let repo = Repo::new();
        let setup = Setup::of(seed, Pipeline::Unstated);
        let mut world = generate::world(setup, rng);
        world.tree.write_over(&Tree::default(), &repo);
        for _ in 0..EDITS_PER_SEED {
            repo.commit();
            let (edit, edited) = edit::random(&world, setup, rng);
            edited.tree.write_over(&world.tree, &repo);
            let title = format!("seed {seed}, {} {}", edit.kind, edit.detail);
            check(&mut Trial {
                repo: &repo,
                before: &world.tree,
                after: &edited.tree,
                title,
                rng: rng.fork(),
            });
            world = edited;
        }
    });
}

fn report(repo: &Repo, arguments: &[&str]) -> Value {
    repo.run(&[arguments, &["--format", "json"]].concat())
        .ok()
        .json()
}

fn paths(roots: &Value) -> BTreeSet<String> {
    roots
        .as_array()
        .unwrap()
        .iter()
        .map(|root| root["path"].as_str().unwrap().to_owned())
        .collect()
}
