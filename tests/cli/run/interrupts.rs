//! However the interrupts come, each running command gets exactly one, and is waited for.

use std::fs;
use std::process::Command;

use nix::sys::signal::Signal::{SIGCONT, SIGHUP, SIGINT, SIGTERM};
use nix::sys::wait::{WaitPidFlag, waitpid};

use super::harness::{Running, eventually, noted, result_of, shell, units, write_script};
use crate::support::{Repo, Run};

/// Notes every signal, and goes on for as long as the file `hold` exists.
const LISTENER: &str = r#"
    for signal in INT TERM HUP; do trap "echo $signal >>'$HOME/$TFAFFECTED_ROOT'" $signal; done
    echo $$ >"$HOME/pid"
    echo listening
    while [ -e "$HOME/hold" ]; do sleep 0.02; done
    echo saved >>"$HOME/$TFAFFECTED_ROOT""#;

const WAITING: &str = "waiting for the running commands";

fn held() -> Repo {
    let repo = units(&[("a", &[]), ("b", &[]), ("c", &[])]);
    fs::write(repo.home().join("hold"), "").unwrap();
    repo
}

fn release(repo: &Repo) {
    fs::remove_file(repo.home().join("hold")).unwrap();
}

/// With one job and with two, sends `interrupts` one after the other, so that the system cannot merge them.
#[track_caller]
fn check(start: fn(Command) -> Running, interrupts: &[fn(&Running)]) {
    for busy in [&["a"][..], &["a", "b"]] {
        let repo = held();
        let mut running = start(shell(
            &repo,
            &["--all", "--keep-going", &format!("-j{}", busy.len())],
            LISTENER,
        ));
        running.await_text("listening", busy.len());
        for (earlier, interrupt) in interrupts.iter().enumerate() {
            interrupt(&running);
            running.await_text(WAITING, earlier + 1);
            assert!(eventually(|| busy
                .iter()
                .all(|root| !noted(&repo, root).is_empty())));
        }
        assert!(running.is_running());
        release(&repo);

        let shown = running.exits(1);
        for root in busy {
            assert_eq!(noted(&repo, root), "INT\nsaved\n", "{root} of {busy:?}");
        }
        assert_eq!(
            (noted(&repo, "c").as_str(), result_of(&shown, "c")),
            ("", "not started")
        );
    }
}

#[test]
fn ctrl_c_pressed_again_and_again() {
    let ctrl_c: fn(&Running) = |running| running.press("\x03");
    check(Running::on_terminal, &[ctrl_c; 3]);
}

#[test]
fn a_cancellation_sent_to_us_alone() {
    check(
        Running::piped,
        &[
            |running| running.signal(SIGINT),
            |running| running.signal(SIGTERM),
        ],
    );
}

#[test]
fn a_cancellation_sent_to_the_group() {
    check(
        Running::piped,
        &[
            |running| running.signal_group(SIGINT),
            |running| running.signal_group(SIGTERM),
        ],
    );
}

#[test]
fn a_cancellation_by_a_runner_that_gives_its_jobs_a_terminal() {
    check(
        Running::on_terminal,
        &[
            |running| running.signal_group(SIGTERM),
            |running| running.signal(SIGINT),
        ],
    );
}

#[test]
fn a_hangup() {
    check(Running::piped, &[|running| running.signal_group(SIGHUP)]);
}

#[test]
fn a_hangup_under_nohup_interrupts_nothing() {
    let repo = held();
    let mut command = repo.command("nohup");
    command.args(["tfaffected", "run", "--all", "--", "sh", "-c", LISTENER]);
    let running = Running::piped(command);
    running.await_text("listening", 1);
    running.signal_group(SIGHUP);
    release(&repo);
    running.exits(0);
    assert_eq!(["a", "c"].map(|root| noted(&repo, root)), ["saved\n"; 2]);
}

#[test]
fn a_program_is_waited_for_when_its_wrapper_dies_first() {
    let repo = held();
    // Longer than the wait for a pipe that stays open.
    write_script(
        &repo.home().join("tool"),
        &LISTENER.replace("echo saved", "sleep 2; echo saved"),
    );
    let running = Running::piped(shell(
        &repo,
        &["--all"],
        r#"exec perl -e 'fork or exec @ARGV; wait' "$HOME/tool""#,
    ));
    running.await_text("listening", 1);
    running.signal(SIGTERM);
    assert!(eventually(|| noted(&repo, "a") == "INT\n"));
    release(&repo);
    assert_eq!(result_of(&running.exits(1), "a"), "interrupted");
    assert_eq!(noted(&repo, "a"), "INT\nsaved\n");
}

#[test]
fn ctrl_backslash_kills_a_command_that_will_not_stop() {
    let repo = held();
    let running = Running::on_terminal(shell(&repo, &["--all"], LISTENER));
    running.await_text("listening", 1);
    running.press("\x03");
    running.await_text(WAITING, 1);
    running.press("\x1c");
    assert!(running.exits(1).contains("SIGKILL"));
}

#[test]
fn ctrl_z_suspends_the_command_too() {
    let repo = held();
    let running = Running::on_terminal(shell(&repo, &["--all", "a"], LISTENER));
    running.await_text("listening", 1);
    running.press("\x1a");
    waitpid(running.pid(), Some(WaitPidFlag::WUNTRACED)).unwrap();
    // A shell that is stopped between vfork and exec shows as D, so any stopped member of its session will do.
    let session = noted(&repo, "pid");
    let states = || {
        repo.command("ps")
            .args(["-o", "stat=", "-g", session.trim()])
            .run()
            .ok()
            .stdout
    };
    assert!(eventually(|| states().contains('T')), "{}", states());

    release(&repo);
    running.signal(SIGCONT);
    running.exits(0);
    assert_eq!(noted(&repo, "a"), "saved\n");
}

#[test]
fn an_interrupt_also_ends_a_command_that_is_stopped() {
    let repo = units(&[("a", &[])]);
    let script = r#"echo $$ >"$HOME/pid"; echo stopping; kill -STOP $$"#;
    let running = Running::piped(shell(&repo, &["--all"], script));
    running.await_text("stopping", 1);
    let pid = noted(&repo, "pid");
    let state = || {
        repo.command("ps")
            .args(["-o", "stat=", "-p", pid.trim()])
            .run()
            .stdout
    };
    assert!(eventually(|| state().contains('T')));
    running.signal(SIGTERM);
    assert_eq!(result_of(&running.exits(1), "a"), "interrupted");
}
