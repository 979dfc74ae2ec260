//! Times `--since-applied` on an old record, beside the plain answer for the last commit.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::generate::{self, Family};
use crate::git::{Commit, git, git_with_input, isolated, output};
use crate::measure::{Job, Stopwatch};
use crate::options::Options;

const ROOTS: usize = 1_000;
const COMMITS: usize = 200;
const RECORD: &str = "refs/tfaffected/record";

/// The clone's remote is the clone itself, so the time of a network is left out.
pub fn compare(store: &Path, options: &Options, stopwatch: &Stopwatch) -> Result<()> {
    let subject = generate::subject(Family::Terraform, ROOTS, store)?;
    let top = &subject.top;
    age(top, &options.binary)?;
    println!(
        "Medians of {} runs: {ROOTS} roots, last applied at {COMMITS} different commits.\n",
        options.runs
    );

    for scenario in ["one-file", "shared"] {
        let head = format!("aged-{scenario}");
        let file = git(top, &["diff", "--name-only", "main", scenario])?;
        let mut commit = Commit::start(top, &head, Some("refs/heads/aged"))?;
        commit.write(
            file.trim(),
            git(top, &["show", &format!("{scenario}:{}", file.trim())])?,
        )?;
        commit.finish()?;

        let jobs = ["--since-applied", "--base=aged"]
            .map(|base| Job::new(top, &options.binary, &[base, "--head", &head]));
        let medians = stopwatch.medians(&jobs, options.runs);
        git(top, &["branch", "-qD", &head])?;
        let Ok([ours, plain]) = medians.as_deref() else {
            bail!("{scenario}: tfaffected gave no answer");
        };
        ensure!(
            ours.lines == plain.lines && ours.lines > 0,
            "{scenario}: {} roots listed, not {}",
            ours.lines,
            plain.lines
        );
        println!(
            "{scenario:10} {:>5} listed  {:>5} ms  plain {:>5} ms  {:.1}x",
            ours.lines,
            ours.time.as_millis(),
            plain.time.as_millis(),
            ours.time.div_duration_f64(plain.time)
        );
    }
    Ok(())
}

/// Makes the branch `aged`, each of whose commits edits a few roots and is the last one applied there.
fn age(top: &Path, binary: &Path) -> Result<()> {
    let tfaffected = |arguments: &[&str]| output(isolated(top, binary).args(arguments));
    // The record is kept in a remote, and the repository can be its own.
    git(top, &["config", "remote.origin.url", "."])?;
    git(top, &["update-ref", "-d", RECORD])?;
    git(top, &["update-ref", "refs/heads/aged", "main"])?;
    let listing = tfaffected(&["--all", "--head=main"])?;
    // Dependencies come first, so no later commit affects the roots of an earlier one.
    let roots: Vec<&str> = listing.lines().collect();
    let mut applied_at = std::collections::HashMap::new();
    for batch in roots.chunks(ROOTS / COMMITS) {
        let mut commit = Commit::start(top, "aged", Some("refs/heads/aged"))?;
        for root in batch {
            commit.write(&format!("{root}/aged.tf"), "locals {\n  aged = true\n}\n")?;
        }
        commit.finish()?;
        let id = git(top, &["rev-parse", "aged"])?.trim().to_owned();
        applied_at.extend(batch.iter().map(|root| (*root, id.clone())));
    }

    // This gives the record that 200 runs would, in far less time.
    tfaffected(&["record", "init", "--head=aged"])?;
    let mut record: Value =
        serde_json::from_str(&tfaffected(&["record", "show", "--format=json"])?)?;
    for root in record["roots"]
        .as_array_mut()
        .context("the record has no roots")?
    {
        let commit = root["path"].as_str().and_then(|path| applied_at.get(path));
        root["applied"] = commit.context("a root was never edited")?.as_str().into();
    }
    let blob = git_with_input(top, &["hash-object", "-w", "--stdin"], &record.to_string())?;
    let tree = git_with_input(
        top,
        &["mktree"],
        &format!("100644 blob {}\trecord.json\n", blob.trim()),
    )?;
    let identity = [
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.com",
    ];
    let commit = git(
        top,
        &[&identity[..], &["commit-tree", "-m", "aged", tree.trim()]].concat(),
    )?;
    git(top, &["update-ref", RECORD, commit.trim()])?;
    git(top, &["repack", "-adq"])?;
    Ok(())
}
