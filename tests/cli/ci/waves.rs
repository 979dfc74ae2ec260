//! `--wave`, and a matrix for each wave.

use serde_json::{Value, json};

use super::{step_outputs, unit};
use crate::support::{Repo, Run};

/// `network` and `app` have two environments each, and `edge` comes last.
fn chain() -> Repo {
    let repo = Repo::new();
    unit(&repo, "network", &[]);
    unit(&repo, "app", &["../network"]);
    unit(&repo, "edge", &["../app"]);
    unit(&repo, "alone", &[]);
    let block = "environments {\n  roots = [\"network\", \"app\"]\n  names = [\"dev\", \"prod\"]\n  workspace = name\n}\n";
    repo.write(".tfaffected.hcl", block).commit();
    repo
}

#[test]
fn each_entry_is_in_exactly_one_wave() {
    let repo = chain();
    for entries in [&["--all"][..], &["--all", "--each-environment"]] {
        let wave = |number: &str| {
            repo.tfaffected(entries)
                .args(["--wave", number])
                .run()
                .ok()
                .says(&match number {
                    "4" => "wave 4 is empty, since the last is wave 3".to_owned(),
                    _ => format!("this is wave {number} of 3"),
                })
                .stdout
        };
        let waves = ["1", "2", "3", "4"].map(wave);
        assert_eq!(waves.concat(), repo.run(entries).ok().stdout);
        assert!(
            waves[1].lines().all(|line| line.starts_with("app")) && waves[2].starts_with("edge"),
            "{waves:?}"
        );
    }
    repo.run(&["--base=HEAD", "--wave=1"])
        .ok()
        .says("wave 1 is empty, since no root is listed");
    repo.run(&["--since-applied", "--wave=2"])
        .exits(2)
        .says("--wave");
}

#[test]
fn the_step_has_a_matrix_for_each_wave_or_fails() {
    let repo = chain();
    let file = repo.home().join("outputs");
    let step = |waves| {
        let mut command =
            repo.tfaffected(&["--all", "--each-environment", "--github-output", waves]);
        command
            .env("GITHUB_OUTPUT", &file)
            .env("RUNNER_TEMP", repo.home())
            .run()
    };
    step("--waves=2").exits(2).says("need 3 waves");
    assert!(!step_outputs(&file).contains_key("waves"));

    step("--waves=4").ok();
    let waves: Vec<Value> = serde_json::from_str(&step_outputs(&file)["waves"]).unwrap();
    let jobs = |matrix: &Value| -> Value {
        let entries = matrix["include"].as_array().unwrap().iter();
        entries
            .map(|job| json!([job["path"], job["environment"], job["wave"]]))
            .collect()
    };
    assert_eq!(
        Value::from_iter(waves.iter().map(jobs)),
        json!([
            [
                ["alone", "default", 1],
                ["network", "dev", 1],
                ["network", "prod", 1]
            ],
            [["app", "dev", 2], ["app", "prod", 2]],
            [["edge", "default", 3]],
            [],
        ])
    );
}
