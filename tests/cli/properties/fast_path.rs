//! No shortcut changes an answer.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{for_each_edit, for_each_seed, journeys, report};
use crate::support::{Repo, Run};

/// The report on the work tree, which must be the same when every expression is evaluated.
fn agreed_report(repo: &Repo, title: &str) -> Value {
    let arguments = ["--base", "HEAD", "--format", "json"];
    let exhaustive = repo
        .tfaffected(&arguments)
        .env("TFAFFECTED_EXHAUSTIVE", "1")
        .run()
        .ok()
        .json();
    let fast = report(repo, &["--base", "HEAD"]);
    assert_eq!(
        fast["unmatched"], exhaustive["unmatched"],
        "{title}: the fast path (left) differs"
    );
    assert_eq!(fast, exhaustive, "{title}: the fast path (left) differs");
    fast
}

#[test]
fn both_paths_agree_on_any_edit() {
    for_each_edit(|trial| {
        agreed_report(trial.repo, &trial.title);
    });
}

#[test]
fn both_paths_follow_a_path_wherever_it_travels() {
    for_each_seed(20, |seed, rng| {
        let repo = Repo::new();
        let journeys = journeys::generate(rng);
        for (file, text) in &journeys.files {
            repo.write(file, text);
        }
        repo.commit();
        for (file, _) in &journeys.ends {
            repo.edit(file);
        }
        let report = agreed_report(&repo, &format!("seed {seed}"));
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let found = report["roots"].as_array().unwrap().iter().flat_map(|root| {
            root["reasons"]
                .as_array()
                .unwrap()
                .iter()
                .map(|reason| (text(&reason["file"]), text(&root["path"])))
        });
        let found = BTreeSet::from_iter(found);
        let ends = BTreeSet::from_iter(journeys.ends);
        assert_eq!(
            Vec::from_iter(found.symmetric_difference(&ends)),
            [] as [&(String, String); 0],
            "seed {seed}"
        );
        assert_eq!(report["warnings"], Value::Array(Vec::new()), "seed {seed}");
    });
}
