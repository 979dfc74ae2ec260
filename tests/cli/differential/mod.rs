//! Edits generated repositories at random, has the real tools plan every root before and after, and requires that
//! every root whose plan differs is listed. `docs/evidence.md` gives the results of a long run.

mod answer;
pub mod edit;
pub mod generate;
pub mod plan;
mod tally;
pub mod tree;

use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

use fastrand::Rng;
use rayon::prelude::*;

use crate::support::Repo;
use answer::Answer;
use plan::{Plans, Setup};
use tally::{Tally, Trial};
use tree::Tree;

const EDITS_PER_SEED: usize = 10;

/// The kinds of `via` step without which even the default seeds must show a miss.
const VITAL_EDGES: [&str; 6] = ["archive", "include", "module", "read", "source", "symlink"];

#[test]
#[ignore = "needs Terraform, OpenTofu, Terragrunt and the archive provider"]
fn every_root_whose_plan_differs_is_listed() {
    let tally = Tally(
        Vec::from_iter(seeds())
            .into_par_iter()
            .with_max_len(1)
            .flat_map_iter(trials)
            .collect(),
    );
    println!("{tally}");
    let misses = tally.misses();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    if seeds().start == 0 && seeds().end >= Setup::COUNT {
        for kind in VITAL_EDGES {
            assert!(
                tally.missed_without(kind) > 0,
                "the test would not notice the loss of every {kind:?} edge"
            );
        }
    }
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

/// `DIFFERENTIAL_KEEP=DIR` keeps the plans, and each seed's commits.
fn kept_in() -> Option<PathBuf> {
    let dir = env::var_os("DIFFERENTIAL_KEEP")?;
    fs::create_dir_all(&dir).unwrap();
    Some(fs::canonicalize(dir).unwrap())
}

/// A chain of edits, in which the plans after one are the plans before the next.
fn trials(seed: u64) -> Vec<Trial> {
    let setup = Setup::of(seed);
    let mut rng = Rng::with_seed(seed);
    let repo = Repo::new();
    let mut world = generate::world(setup, &mut rng);
    world.tree.write_over(&Tree::default(), &repo);
    repo.commit();
    let mut plans = Plans::of(&repo, setup, &world.tree);
    assert_eq!(
        plans.failure(),
        None,
        "seed {seed} generates a repository that does not plan"
    );

    let mut trials = Vec::new();
    for _ in 0..EDITS_PER_SEED {
        let (edit, edited) = edit::random(&world, setup, &mut rng);
        let answer = Answer::to_change(&repo, &world.tree, &edited.tree);
        let after = Plans::of(&repo, setup, &edited.tree);
        let differing = plans.differing(&after);
        if after.failure().is_none() && after.count() >= plans.count() {
            (world, plans) = (edited, after);
            trials.push(Trial {
                seed,
                edit,
                differing,
                roots: plans.count(),
                answer,
            });
        } else {
            // Later edits would teach nothing about a root that stays broken or gone. The repair is a change too.
            let repair = Answer::to_change(&repo, &edited.tree, &world.tree);
            let undo = edit.undone();
            let roots = plans.count();
            trials.push(Trial {
                seed,
                edit,
                differing: differing.clone(),
                roots,
                answer,
            });
            trials.push(Trial {
                seed,
                edit: undo,
                differing,
                roots,
                answer: repair,
            });
        }
    }
    if let Some(dir) = kept_in() {
        repo.git(&[
            "bundle",
            "create",
            dir.join(format!("seed-{seed}.bundle")).to_str().unwrap(),
            "HEAD",
            "main",
        ]);
    }
    trials
}
