//! Repositories of dependent roots, and a command that is still running: behind pipes or on a terminal.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use nix::pty::{Winsize, openpty};
use nix::sys::signal::{SigHandler, Signal, kill, killpg, signal};
use nix::unistd::{Pid, setsid};

use crate::support::Repo;

/// Committed Terragrunt units, each given with those it depends on.
pub fn units(units: &[(&str, &[&str])]) -> Repo {
    let repo = Repo::new();
    for (name, dependencies) in units {
        let paths: Vec<String> = dependencies
            .iter()
            .map(|other| format!("../{other}"))
            .collect();
        repo.write(
            &format!("{name}/terragrunt.hcl"),
            format!("dependencies {{\n  paths = {paths:?}\n}}\n"),
        );
        repo.write(&format!("{name}/main.tf"), "");
    }
    repo.commit();
    repo
}

/// `tfaffected run OPTIONS -- sh -c SCRIPT`.
pub fn shell(repo: &Repo, options: &[&str], script: &str) -> Command {
    repo.tfaffected(&[&["run"], options, &["--", "sh", "-c", script]].concat())
}

pub fn write_script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Written by another process: a file that one of our threads has open while another forks cannot be executed.
    let text = format!("#!/bin/sh\n{body}\n");
    let written = Command::new("sh")
        .args(["-c", r#"printf %s "$1" >"$0""#])
        .arg(path)
        .arg(text)
        .status();
    assert!(written.unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A file that the commands wrote in their `HOME`, or nothing.
pub fn noted(repo: &Repo, name: &str) -> String {
    fs::read_to_string(repo.home().join(name)).unwrap_or_default()
}

/// The result that the closing table gives for `root`.
#[track_caller]
pub fn result_of<'a>(stderr: &'a str, root: &str) -> &'a str {
    let row = stderr
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix(root)?.strip_prefix("  "));
    row.unwrap_or_else(|| panic!("no row for {root} in:\n{stderr}"))
        .trim()
        .split("  ")
        .next()
        .unwrap()
}

/// The limit only keeps a fault from hanging the tests.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !holds() {
        if started.elapsed() > Duration::from_secs(120) {
            return false;
        }
        thread::sleep(Duration::from_millis(10));
    }
    true
}

/// A command that leads a process group of its own, as a shell's job or a CI step does.
pub struct Running {
    child: Child,
    shown: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
    keyboard: Option<File>,
}

impl Running {
    pub fn piped(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer);
        Self::start(command, reader, None)
    }

    /// In the foreground of a new pseudo-terminal, which is its controlling one.
    pub fn on_terminal(mut command: Command) -> Self {
        nix::ioctl_write_int_bad!(take_control, nix::libc::TIOCSCTTY);
        let pty = openpty(
            &Winsize {
                ws_row: 40,
                ws_col: 120,
                ws_xpixel: 0,
                ws_ypixel: 0,
            },
            None,
        )
        .unwrap();
        // Copies, unlike the originals, are closed on exec, so that no other test's command keeps them.
        let master = File::from(pty.master.try_clone().unwrap());
        let slave = || pty.slave.try_clone().unwrap();
        command
            .env("TERM", "xterm")
            .stdin(slave())
            .stdout(slave())
            .stderr(slave());
        let terminal = pty.slave.as_raw_fd();
        // SAFETY: both calls are async-signal-safe, and `terminal` stays open until the command has started.
        unsafe {
            command
                .pre_exec(move || Ok(setsid().and_then(|_| take_control(terminal, 0)).map(drop)?))
        };
        Self::start(command, master.try_clone().unwrap(), Some(master))
    }

    fn start(
        mut command: Command,
        mut output: impl Read + Send + 'static,
        keyboard: Option<File>,
    ) -> Self {
        // When the tests run under `nohup`, the command would inherit that a hangup is ignored.
        // SAFETY: `signal` is async-signal-safe, and the default installs no handler.
        unsafe { command.pre_exec(|| Ok(signal(Signal::SIGHUP, SigHandler::SigDfl).map(drop)?)) };
        let shown = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&shown);
        let reader = thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                sink.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self {
            child: command.spawn().unwrap(),
            shown,
            reader: Some(reader),
            keyboard,
        }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    pub fn signal_group(&self, signal: Signal) {
        killpg(self.pid(), signal).unwrap();
    }

    pub fn press(&self, keys: &str) {
        self.keyboard
            .as_ref()
            .unwrap()
            .write_all(keys.as_bytes())
            .unwrap();
    }

    /// All its output so far, without colours.
    pub fn shown(&self) -> String {
        let text = String::from_utf8_lossy(&self.shown.lock().unwrap()).replace('\r', "\n");
        anstream::adapter::strip_str(&text).to_string()
    }

    /// Waits until the output holds `text` that many times.
    #[track_caller]
    pub fn await_text(&self, text: &str, times: usize) {
        assert!(
            eventually(|| self.shown().matches(text).count() >= times),
            "no {text:?} in:\n{}",
            self.shown()
        );
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Waits for it to end with `code`, and gives all its output.
    #[track_caller]
    pub fn exits(mut self, code: i32) -> String {
        assert!(
            eventually(|| !self.is_running()),
            "it never ended:\n{}",
            self.shown()
        );
        self.reader.take().unwrap().join().unwrap();
        assert_eq!(
            self.child.wait().unwrap().code(),
            Some(code),
            "{}",
            self.shown()
        );
        self.shown()
    }
}

impl Drop for Running {
    /// After a failed assertion, SIGQUIT makes it kill its commands.
    fn drop(&mut self) {
        if self.is_running() {
            self.signal(Signal::SIGCONT);
            self.signal(Signal::SIGQUIT);
        }
    }
}
