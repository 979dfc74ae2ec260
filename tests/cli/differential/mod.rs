//! Applies generated repositories with the real tools, edits them at random, and requires that every deployment whose
//! plan is then not empty is listed. `docs/evidence.md` gives the results of a long run.

mod answer;
pub mod edit;
pub mod generate;
pub mod pipeline;
pub mod plan;
mod rollout;
mod tally;
pub mod tree;
mod trial;

use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

use fastrand::Rng;
use rayon::prelude::*;

use crate::support::Repo;
use answer::Answers;
use pipeline::Pipeline;
use plan::{Plan, Setup};
use rollout::Rollout;
use tally::Tally;
use tree::Tree;
use trial::Trial;

/// The kinds of `via` step without which even the default seeds must show a miss.
const VITAL_EDGES: [&str; 6] = [
    "dependency",
    "include",
    "module",
    "read",
    "remote-state",
    "source",
];
/// How many in a hundred of the plans that `--precise` lists may be empty, apart from those that check a text.
const MOST_EMPTY_PERCENT: f64 = 5.0;
/// In a shorter run, a single edit that reaches every root can pass that share.
const EDITS_FOR_A_SHARE: usize = 500;

#[test]
#[ignore = "needs Terraform, OpenTofu, Terragrunt and the archive provider"]
fn nothing_is_missed_and_little_is_extra_when_the_pipeline_is_stated() {
    let tally = tally_without_misses(Pipeline::Stated);
    if tally.0.len() >= EDITS_FOR_A_SHARE {
        assert!(
            tally.empty_percent() <= MOST_EMPTY_PERCENT,
            "--precise lists too many empty plans"
        );
    }
}

#[test]
#[ignore = "needs Terraform, OpenTofu, Terragrunt and the archive provider"]
fn nothing_is_missed_when_the_pipeline_is_unstated() {
    let tally = tally_without_misses(Pipeline::Unstated);
    if seeds().start == 0 && seeds().end >= Setup::COUNT {
        for kind in VITAL_EDGES {
            assert!(
                tally.missed_without(kind) > 0,
                "the test would not notice the loss of every {kind:?} edge"
            );
        }
    }
}

/// Runs every seed, prints the results, and requires that no deployment was missed.
fn tally_without_misses(pipeline: Pipeline) -> Tally {
    let tally = Tally(
        Vec::from_iter(seeds())
            .into_par_iter()
            .with_max_len(1)
            .flat_map_iter(|seed| trials(seed, Setup::of(seed, pipeline)))
            .collect(),
    );
    println!("{pipeline:?} pipelines:\n{tally}");
    let misses = tally.misses();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    tally
}

/// `DIFFERENTIAL_SEEDS=FROM..TO`, or one seed for each setup.
fn seeds() -> Range<u64> {
    let Ok(range) = env::var("DIFFERENTIAL_SEEDS") else {
        return 0..Setup::COUNT;
    };
    let bounds = range
        .split_once("..")
        .and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    bounds
        .filter(|range| !range.is_empty())
        .expect("DIFFERENTIAL_SEEDS must be a range such as 0..60")
}

/// `DIFFERENTIAL_EDITS=N`, or as many as keep the default seeds under a minute.
fn edits_per_seed() -> usize {
    match env::var("DIFFERENTIAL_EDITS") {
        Ok(count) => count.parse().expect("DIFFERENTIAL_EDITS must be a number"),
        Err(_) => 6,
    }
}

/// `DIFFERENTIAL_KEEP=DIR` keeps the plans, and each seed's commits with the tags `edit-1`, `edit-2` and so on.
fn kept_in() -> Option<PathBuf> {
    let dir = env::var_os("DIFFERENTIAL_KEEP")?;
    fs::create_dir_all(&dir).unwrap();
    Some(fs::canonicalize(dir).unwrap())
}

/// Commits and applies the first tree. A second plan must then be empty, or no later plan would say anything.
fn apply_base(seed: u64, setup: Setup, repo: &Repo, tree: &Tree) -> Rollout {
    let nothing = Tree::default();
    tree.write_over(&nothing, repo);
    repo.commit();
    let all = tree.difference(&nothing);
    let applied = Rollout::default().next(repo, setup, tree, &all);
    let again = applied.next(repo, setup, tree, &all);
    for (deployment, plan) in &again.plans {
        assert_eq!(*plan, Plan::Empty, "seed {seed}, {deployment}");
    }
    again
}

/// A chain of edits, in which the states after one are the states before the next.
fn trials(seed: u64, setup: Setup) -> Vec<Trial> {
    let mut rng = Rng::with_seed(seed);
    let repo = Repo::new();
    let mut world = generate::world(setup, &mut rng);
    let mut applied = apply_base(seed, setup, &repo, &world.tree);
    let mut trials = Vec::new();
    for number in 1..=edits_per_seed() {
        let (edit, edited) = edit::random(&world, setup, &mut rng);
        let answers = Answers::to_change(&repo, &world.tree, &edited.tree);
        repo.git(&["tag", &format!("edit-{number}")]);
        let changed = edited.tree.difference(&world.tree);
        let rollout = applied.next(&repo, setup, &edited.tree, &changed);
        let mut trial = Trial::new(seed, number, edit, answers, &applied, &rollout);
        trial.explain_empty_plans(&repo);
        if rollout.has_failure() || rollout.plans.len() < applied.plans.len() {
            // Later edits would teach nothing about a root that stays broken or gone. The repair is a change too.
            trial.repair = Some(Answers::to_change(&repo, &edited.tree, &world.tree));
        } else {
            world = edited;
            applied = rollout;
        }
        trials.push(trial);
    }
    if let Some(dir) = kept_in() {
        let bundle = dir.join(format!("{:?}-{seed}.bundle", setup.pipeline).to_lowercase());
        repo.git(&["bundle", "create", bundle.to_str().unwrap(), "--all"]);
    }
    trials
}
