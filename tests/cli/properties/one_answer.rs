//! One change gives one answer, wherever it is kept and on any number of threads.

use serde_json::Value;

use super::for_each_edit;
use crate::support::{Repo, Run};

/// The report and the digests, without the name of the head.
fn answers(repo: &Repo, head: &[&str], threads: &str) -> [Value; 2] {
    [&["list", "--base", "HEAD"][..], &["hash"]].map(|command| {
        let mut command = repo.tfaffected(&[command, head, &["--format", "json"]].concat());
        let mut answer = command.env("RAYON_NUM_THREADS", threads).run().ok().json();
        answer["head"].take();
        answer
    })
}

#[test]
fn on_disk_staged_and_committed_agree_on_any_number_of_threads() {
    for_each_edit(|trial| {
        let repo = trial.repo;
        let title = &trial.title;
        let on_disk = answers(repo, &[], "1");
        repo.git(&["add", "-A"]);
        assert_eq!(
            answers(repo, &[], "3"),
            on_disk,
            "{title}: staged, on 3 threads"
        );
        let commit = repo.git(&[
            "commit-tree",
            "-p",
            "HEAD",
            "-m",
            "step",
            &repo.git(&["write-tree"]),
        ]);
        trial.before.write_over(trial.after, repo);
        repo.git(&["reset", "-q"]);
        assert_eq!(
            answers(repo, &["--head", &commit], "16"),
            on_disk,
            "{title}: committed, on 16 threads"
        );
        trial.after.write_over(trial.before, repo);
    });
}
