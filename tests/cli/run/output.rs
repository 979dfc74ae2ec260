//! What the user sees of the commands.

use std::fs;
use std::io::{self, Read};
use std::process::Stdio;

use serde_json::{Value, json};

use super::harness::{Running, noted, result_of, shell, units};
use crate::support::{Repo, Run};

fn pair() -> Repo {
    units(&[("a", &[]), ("b", &[])])
}

/// Shell text that waits until both roots of the pair have come this far.
const MEET: &str = r#"touch "$HOME/$TFAFFECTED_ROOT"
    for _ in $(seq 3000); do [ -e "$HOME/a" ] && [ -e "$HOME/b" ] && break; sleep 0.02; done"#;

#[test]
fn parallel_lines_stay_whole_and_name_their_root() {
    let script = format!(
        "printf 'half '; {MEET}; echo \"of $TFAFFECTED_ROOT\"; echo trouble >&2; printf unended"
    );
    let outcome = shell(&pair(), &["--all", "-j2"], &script)
        .run()
        .ok()
        .says("[a] trouble\n")
        .says("[b] trouble\n");
    let mut lines = outcome.lines();
    lines.sort_unstable();
    assert_eq!(
        lines,
        [
            "[a] half of a",
            "[a] unended",
            "[b] half of b",
            "[b] unended"
        ]
    );
}

#[test]
fn on_github_each_root_folds_into_one_group() {
    let script =
        format!("echo \"$TFAFFECTED_ROOT out\"; {MEET}; printf \"$TFAFFECTED_ROOT err\" >&2");
    let outcome = shell(&pair(), &["--all", "-j2"], &script)
        .env("GITHUB_ACTIONS", "true")
        .run()
        .ok();
    let [a, b] =
        ["a", "b"].map(|root| format!("::group::{root}\n{root} out\n{root} err\n::endgroup::\n"));
    assert!(
        [format!("{a}{b}"), format!("{b}{a}")].contains(&outcome.stdout),
        "{}",
        outcome.stdout
    );
}

#[test]
fn a_hostile_root_name_stays_text() {
    let repo = Repo::new();
    repo.backend("::error::x\n::error::y\x1b[2J").commit();
    for (jobs, github) in [("-j1", "true"), ("-j1", "false"), ("-j2", "false")] {
        let outcome = shell(&repo, &["--all", jobs], "echo hello")
            .env("GITHUB_ACTIONS", github)
            .run()
            .ok();
        let all = outcome.stdout + &outcome.stderr;
        assert!(
            !all.contains('\x1b')
                && !all
                    .lines()
                    .any(|line| line.trim_start().starts_with("::error")),
            "{all}"
        );
    }
}

#[test]
fn one_job_passes_input_and_bytes_through() {
    let outcome = shell(&pair(), &["--all"], r#"read -r word; printf '%s,' "$word""#)
        .run_with_input(b"one\ntwo\n");
    assert_eq!(outcome.ok().says("==> b (2/2)").stdout, "one,two,");
}

#[test]
fn streams_that_meet_keep_their_order() {
    let script = "for n in $(seq 200); do echo out; echo err >&2; done";
    let shown = Running::piped(shell(&pair(), &["--all", "a"], script)).exits(0);
    assert!(shown.contains(&"out\nerr\n".repeat(200)), "{shown}");
}

#[test]
fn one_job_can_prompt_on_the_terminal() {
    let script = r#"[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && printf 'Sure? ' && read -r word && echo "$word" >>"$HOME/said""#;
    let repo = pair();
    let running = Running::on_terminal(shell(&repo, &["--all"], script));
    for (turn, answer) in [(1, "yes\n"), (2, "no\n")] {
        running.await_text("Sure? ", turn);
        running.press(answer);
    }
    running.exits(0);
    assert_eq!(noted(&repo, "said"), "yes\nno\n");
}

#[test]
fn a_terminal_shows_the_progress_of_parallel_roots() {
    let repo = pair();
    fs::write(repo.home().join("hold"), "").unwrap();
    let script = r#"while [ "$TFAFFECTED_ROOT" = b ] && [ -e "$HOME/hold" ]; do sleep 0.02; done"#;
    let running = Running::on_terminal(shell(&repo, &["--all", "-j2"], script));
    running.await_text("1/2 done", 1);
    fs::remove_file(repo.home().join("hold")).unwrap();
    assert_eq!(result_of(&running.exits(0), "b"), "ok");
}

#[test]
fn a_reader_that_leaves_ends_no_command() {
    for jobs in ["-j1", "-j2"] {
        let repo = pair();
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let mut command = shell(
            &repo,
            &["--all", jobs],
            r#"seq 100000 && seq 100000 >&2 && echo done >>"$HOME/ran""#,
        );
        let status = command
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        assert_eq!(
            (status.code(), noted(&repo, "ran").as_str()),
            (Some(0), "done\ndone\n")
        );
    }
}

#[test]
fn a_daemon_that_keeps_the_pipe_does_not_hold_up_the_run() {
    let repo = pair();
    fs::write(repo.home().join("hold"), "").unwrap();
    let script = r#"(for _ in $(seq 1200); do [ -e "$HOME/hold" ] || exit; sleep 0.1; done; echo >"$HOME/outwaited") &"#;
    shell(&repo, &["--all", "-j2"], script).run().ok();
    assert_eq!(noted(&repo, "outwaited"), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_hundred_megabytes_pass_through_without_being_held() {
    const BYTES: u64 = 100_000_000;
    // `b` prints one endless line while `a`, which on GitHub may have the log, is still running. Then it notes the
    // peak memory of its parent, which is the program under test, before and after.
    let script = format!(
        r#"peak() {{ awk '/VmHWM/ {{ print $2 }}' /proc/$PPID/status >>"$HOME/peaks"; }}
        if [ "$TFAFFECTED_ROOT" = b ]; then peak; head -c {BYTES} /dev/zero; peak; fi
        [ "$JOBS" = -j1 ] || {{ {MEET}; }}"#
    );
    for (jobs, github) in [("-j1", "false"), ("-j2", "false"), ("-j2", "true")] {
        let repo = pair();
        let mut command = shell(&repo, &["--all", jobs], &script);
        command
            .envs([("JOBS", jobs), ("GITHUB_ACTIONS", github)])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let passed = io::copy(&mut child.stdout.take().unwrap().by_ref(), &mut io::sink()).unwrap();
        assert!(child.wait().unwrap().success());
        assert!((BYTES..BYTES + 1000).contains(&passed), "{passed} bytes");
        let peaks: Vec<u64> = noted(&repo, "peaks")
            .lines()
            .map(|kib| kib.parse::<u64>().unwrap() << 10)
            .collect();
        assert!(
            peaks[1] - peaks[0] < BYTES / 2,
            "{jobs}, GitHub {github}: {peaks:?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_ends_no_command_and_fails_the_run() {
    for (jobs, github) in [("-j1", "false"), ("-j2", "false"), ("-j2", "true")] {
        let repo = pair();
        let output = shell(
            &repo,
            &["--all", jobs],
            r#"echo plan && echo done >>"$HOME/ran""#,
        )
        .env("GITHUB_ACTIONS", github)
        .stdout(fs::File::options().write(true).open("/dev/full").unwrap())
        .output()
        .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        assert!(
            stderr.contains("cannot write the commands' output"),
            "{stderr}"
        );
        assert_eq!(noted(&repo, "ran"), "done\ndone\n");
    }
}

#[test]
fn json_has_stdout_to_itself_and_tells_an_accepted_exit_code() {
    let repo = units(&[("a", &[]), ("b", &["a"]), ("c", &["b"])]);
    let script = r#"echo chatter; [ "$TFAFFECTED_ROOT" = a ] && exit 2; exit 1"#;
    for (jobs, github) in [("-j1", "false"), ("-j2", "false"), ("-j2", "true")] {
        let report = shell(&repo, &["--all", jobs, "-fjson", "--accept-exit=2"], script)
            .env("GITHUB_ACTIONS", github)
            .run()
            .exits(1)
            .says("chatter")
            .json();
        let roots = report["roots"].as_array().unwrap().iter();
        let rows = roots.map(|root| {
            json!([
                root["path"],
                root["result"],
                root["exit_code"],
                root["reason"]
            ])
        });
        assert_eq!(
            Value::from_iter(rows),
            json!([
                ["a", "ok", 2, "exit 2"],
                ["b", "failed", 1, "exit 1"],
                ["c", "skipped", null, "needs b"]
            ])
        );
    }
    let nothing = shell(&repo, &["--base=HEAD", "-fjson"], script).run().ok();
    assert_eq!(nothing.json(), json!({"schema": 1, "roots": []}));
}
