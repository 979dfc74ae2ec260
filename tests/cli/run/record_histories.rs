//! Random histories of commits, reverts, failures and kills. An empty `--since-applied` must mean that all is applied.

use std::fs;

use fastrand::Rng;

use super::harness::{noted, shell};
use super::record::start_record;
use crate::support::{Repo, Run};

/// Each root, with the one that it depends on.
const ROOTS: [(&str, Option<&str>); 3] = [("a", None), ("b", Some("a")), ("c", None)];

/// `a` and `c` read the shared file.
const FILES: [&str; 4] = ["a/own.txt", "b/own.txt", "c/own.txt", "shared.txt"];

/// Stands for an apply. The root's state becomes its inputs and the state of its dependency, but it is `broken` while
/// the apply runs. `$FATE` names a root and what happens there. The kill hits `tfaffected`, whose child this is.
const APPLY: &str = r#"
state=$HOME/$TFAFFECTED_ROOT.state
[ "$FATE" != "$TFAFFECTED_ROOT killed before" ] || { kill -KILL $PPID; exit; }
echo broken >"$state"
[ "$FATE" != "$TFAFFECTED_ROOT fails" ] || exit 1
if [ "$TFAFFECTED_ROOT" = b ]; then cat own.txt "$HOME/a.state"; else cat own.txt ../shared.txt; fi >"$state"
[ "$FATE" != "$TFAFFECTED_ROOT killed after" ] || kill -KILL $PPID"#;

fn estate() -> Repo {
    let repo = Repo::new();
    for (root, dependency) in ROOTS {
        let unit = match dependency {
            Some(other) => format!("dependencies {{\n  paths = [\"../{other}\"]\n}}\n"),
            None => "inputs = { shared = file(\"../shared.txt\") }\n".to_owned(),
        };
        repo.write(&format!("{root}/terragrunt.hcl"), unit)
            .write(&format!("{root}/main.tf"), "");
    }
    for file in FILES {
        repo.write(file, "0\n");
    }
    repo.commit();
    for (root, _) in ROOTS {
        fs::write(
            repo.home().join(format!("{root}.state")),
            wanted(&repo, root),
        )
        .unwrap();
    }
    start_record(&repo);
    repo
}

fn wanted(repo: &Repo, root: &str) -> String {
    let read = |file: &str| fs::read_to_string(repo.top().join(file)).unwrap();
    let rest = if root == "b" {
        wanted(repo, "a")
    } else {
        read("shared.txt")
    };
    read(&format!("{root}/own.txt")) + &rest
}

/// Gives whether nothing is outstanding.
fn check(repo: &Repo, story: &[String]) -> bool {
    let outcome = repo.run(&["--since-applied"]).ok();
    for (root, _) in ROOTS {
        let state = noted(repo, &format!("{root}.state"));
        assert!(
            outcome.lines().contains(&root) || state == wanted(repo, root),
            "{root} has {state:?} and is not listed after {story:#?}"
        );
    }
    outcome.stdout.is_empty()
}

#[test]
fn a_root_that_is_not_listed_has_the_state_of_the_head() {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let repo = estate();
        let mut story = vec![format!("seed {seed}")];
        for _ in 0..20 {
            let (root, _) = ROOTS[rng.usize(..ROOTS.len())];
            match rng.u8(..10) {
                0..3 => {
                    // With so few values, a file often returns to an earlier one.
                    let file = FILES[rng.usize(..FILES.len())];
                    let value = rng.u8(..3);
                    repo.write(file, format!("{value}\n")).commit();
                    story.push(format!("{file} becomes {value}"));
                }
                3..5 if repo.git(&["rev-list", "--count", "HEAD"]) != "1" => {
                    repo.git(&["checkout", "HEAD~1", "--", "."]);
                    repo.commit();
                    story.push("revert".to_owned());
                }
                _ => {
                    let fates = ["fails", "killed before", "killed after", "succeeds"];
                    let fate = format!("{root} {}", fates[rng.usize(..fates.len())]);
                    let options = ["--since-applied", "--record", "--keep-going"];
                    let outcome = shell(&repo, &options, APPLY).env("FATE", &fate).run();
                    assert_ne!(outcome.code, Some(2), "{}", outcome.stderr);
                    story.push(format!("apply, where {fate}"));
                }
            }
            check(&repo, &story);
        }
        shell(&repo, &["--since-applied", "--record"], APPLY)
            .run()
            .ok();
        assert!(
            check(&repo, &story),
            "a success leaves something after {story:#?}"
        );
    }
}
