//! Under any ignore rules, the changed files are those that `git status` shows.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::{Repo, Run};

const SEEDS: u64 = 60;
const DIRECTORIES: [&str; 4] = ["a", "b", "env", "x y"];
const FILES: [&str; 7] = ["f", "g.log", "keep.log", "ab.txt", "#h", "!i", "é.txt"];
const WILDCARDS: [&str; 15] = [
    "a**",
    "*",
    "**",
    "*.log",
    "*.txt",
    "?",
    "a*",
    "[a-f]",
    "[!a]*",
    "*.{log,txt}",
    "\\#h",
    "\\!i",
    "x\\ y",
    "[[:alpha:]]",
    ".gitignore",
];

fn pick(rng: &mut Rng, names: &[&'static str]) -> &'static str {
    names[rng.usize(..names.len())]
}

/// Empty, or ending in a slash.
fn directory(rng: &mut Rng) -> String {
    let mut path = String::new();
    for _ in 0..rng.usize(..=3) {
        path += pick(rng, &DIRECTORIES);
        path += "/";
    }
    path
}

fn file(rng: &mut Rng) -> String {
    directory(rng) + pick(rng, &FILES)
}

fn rule(rng: &mut Rng, negations: &[&'static str]) -> String {
    let mut names = Vec::new();
    for _ in 0..[1, 1, 1, 2, 2, 3][rng.usize(..6)] {
        let kinds: [&[&str]; 3] = [&DIRECTORIES, &FILES[..5], &WILDCARDS];
        let kind = kinds[rng.usize(..kinds.len())];
        names.push(pick(rng, kind));
    }
    [
        pick(rng, negations),
        pick(rng, &["", "", "", "/", "**/"]),
        &names.join("/"),
        pick(rng, &["", "", "", "", "/", "/**", " "]),
        // These are rare, since one of them sends the whole repository to git.
        if rng.usize(..30) == 0 {
            pick(rng, &["\t", "\\", "/**/"])
        } else {
            ""
        },
        pick(rng, &["\n", "\n", "\r\n"]),
    ]
    .concat()
}

fn random_work_tree(seed: u64) -> Repo {
    let rng = &mut Rng::with_seed(seed);
    let repo = Repo::new();
    let tracked: BTreeSet<String> = (0..10).map(|_| file(rng)).collect();
    for path in &tracked {
        repo.write(path, "old");
    }
    repo.commit();

    // Without a negation libgit2 answers, so half of the repositories have none.
    let negations: &[&str] = if seed.is_multiple_of(2) {
        &[""]
    } else {
        &["", "!"]
    };
    let mut ignore_files = vec![
        ".gitignore".to_owned(),
        ".git/info/exclude".to_owned(),
        "../home/.config/git/ignore".to_owned(),
    ];
    ignore_files.extend((0..5).map(|_| directory(rng) + ".gitignore"));
    for path in ignore_files {
        let mut rules = pick(rng, &["", "", "", "\u{feff}"]).to_owned();
        for _ in 0..rng.usize(..=3) {
            rules += &rule(rng, negations);
        }
        repo.write(&path, rules);
    }
    for _ in 0..80 {
        repo.write(&file(rng), "newer");
    }
    repo.delete(tracked.first().unwrap());
    repo
}

fn all_rules(repo: &Repo) -> String {
    let mut grep = repo.command("grep");
    grep.args(["-r", "--include=*ignore", "--include=exclude", "", ".."]);
    grep.run().stdout.replace(' ', "·")
}

#[test]
fn changed_files_are_those_of_git_status() {
    // Seed 608 has the rule `*/` alone at the top, which few others do.
    for seed in (0..SEEDS).chain([608]) {
        let repo = random_work_tree(seed);
        let status = repo.git(&["status", "--porcelain", "-z", "--untracked-files=all"]);
        let expected: BTreeSet<&str> = status
            .split_terminator('\0')
            .map(|record| record.trim_start().split_once(' ').unwrap().1)
            .collect();

        // With no root, every changed file is unmatched.
        let report = repo.run(&["--base", "HEAD", "-f", "json"]).ok().json();
        let unmatched = report["unmatched"].as_array().unwrap();
        let found: BTreeSet<&str> = unmatched
            .iter()
            .map(|path| path.as_str().unwrap())
            .collect();
        let differing: Vec<_> = found.symmetric_difference(&expected).collect();
        assert!(
            differing.is_empty(),
            "seed {seed}: {differing:?}\n{}",
            all_rules(&repo)
        );
    }
}
