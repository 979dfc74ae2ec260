//! Shows the children's output, and how far the run has come.
//!
//! A failure to write stops nothing: a full disk, or a reader that went away, must not end an `apply`.

mod groups;
mod outlet;
mod progress;

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anstyle::Style;

use self::groups::Groups;
use self::outlet::Outlet;
pub(crate) use self::progress::Progress;
use super::child::{Output, Stream, Wiring};
use super::lines::Lines;
use crate::graph::DeploymentName;
use crate::plain::visible;

/// How the children's output reaches the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Relay {
    /// One root at a time, under a heading, byte for byte.
    Direct,
    /// Whole lines, each after its root's name.
    Prefixed,
    /// One of GitHub's folding groups for each root, on stdout.
    Grouped { alone: bool },
}

impl Relay {
    pub(super) fn for_jobs(jobs: NonZeroUsize) -> Self {
        let alone = jobs.get() == 1;
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            Self::Grouped { alone }
        } else if alone {
            Self::Direct
        } else {
            Self::Prefixed
        }
    }

    fn wiring(self, output_to: Stream) -> Wiring {
        match self {
            Self::Direct => Wiring {
                inherits_input: true,
                output: match output_to {
                    Stream::Out => direct_output(),
                    Stream::Err => Output::Merged,
                },
            },
            Self::Prefixed => Wiring::PIPED,
            Self::Grouped { alone } => Wiring {
                inherits_input: alone,
                output: Output::Merged,
            },
        }
    }
}

/// A child inherits a stream only if it is a terminal. In `… | tee log`, Ctrl-C kills the `tee`, and a
/// Terraform that wrote to that pipe itself would die at its next line.
fn direct_output() -> Output {
    let inherits_out = io::stdout().is_terminal();
    let inherits_err = io::stderr().is_terminal();
    if !inherits_out && streams_meet() {
        Output::Merged
    } else {
        Output::Apart {
            inherits_out,
            inherits_err,
        }
    }
}

/// Whether stdout and stderr lead to the same place, as after `2>&1`.
fn streams_meet() -> bool {
    #[cfg(unix)]
    if let Ok(out) = nix::sys::stat::fstat(io::stdout())
        && let Ok(err) = nix::sys::stat::fstat(io::stderr())
    {
        return (out.st_dev, out.st_ino) == (err.st_dev, err.st_ino);
    }
    false
}

pub(super) struct Console {
    relay: Relay,
    wiring: Wiring,
    progress: Progress,
    out: Outlet,
    err: Outlet,
    groups: Mutex<Groups<Outlet>>,
}

impl Console {
    /// `output_to` takes the children's standard output.
    pub(super) fn new(relay: Relay, output_to: Stream, roots: usize, is_quiet: bool) -> Self {
        let progress = Progress::new(roots, is_quiet);
        if relay == Relay::Prefixed {
            progress.draw();
        }
        let out = Outlet::new(output_to);
        Self {
            relay,
            wiring: relay.wiring(output_to),
            progress,
            groups: Mutex::new(Groups::new(out.clone())),
            out,
            err: Outlet::new(Stream::Err),
        }
    }

    pub(super) fn wiring(&self) -> Wiring {
        self.wiring
    }

    pub(super) fn lost_output(&self) -> Option<String> {
        self.out.failure().or(self.err.failure()).map(str::to_owned)
    }

    pub(super) fn speaker(&self) -> impl Fn(&str) + Send + Sync + 'static {
        self.progress.speaker()
    }

    pub(super) fn open(&self, deployment: &DeploymentName) -> Log<'_> {
        let name = visible(&deployment.to_string()).into_owned();
        let number = self.progress.start(&name);
        match self.relay {
            Relay::Direct => {
                let bold = Style::new().bold();
                let total = self.progress.total();
                self.progress
                    .note(&format!("{bold}==> {name} ({number}/{total}){bold:#}"));
            }
            Relay::Prefixed => {}
            Relay::Grouped { .. } => self.groups().open(number, &name),
        }
        Log {
            console: self,
            name,
            number,
            out: Lines::default(),
            err: Lines::default(),
        }
    }

    pub(super) fn finish(&self) {
        self.progress.finish();
    }

    fn groups(&self) -> MutexGuard<'_, Groups<Outlet>> {
        self.groups.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn print(&self, stream: Stream, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        let mut outlet = match stream {
            Stream::Out => self.out.clone(),
            Stream::Err => self.err.clone(),
        };
        self.progress.suspend(|| outlet.write_all(bytes)).ok();
    }
}

/// The output of one root.
pub(super) struct Log<'a> {
    console: &'a Console,
    name: String,
    number: usize,
    out: Lines,
    err: Lines,
}

impl Log<'_> {
    pub(super) fn write(&mut self, stream: Stream, bytes: &[u8]) {
        match self.console.relay {
            Relay::Direct => self.console.print(stream, bytes),
            Relay::Grouped { .. } => self.console.groups().write(self.number, bytes),
            Relay::Prefixed => {
                let mut batch = Vec::new();
                let lines = match stream {
                    Stream::Out => &mut self.out,
                    Stream::Err => &mut self.err,
                };
                lines.feed(bytes, |line| push_prefixed(&mut batch, &self.name, line));
                self.console.print(stream, &batch);
            }
        }
    }

    pub(super) fn close(mut self) {
        for (stream, lines) in [(Stream::Out, &mut self.out), (Stream::Err, &mut self.err)] {
            let mut batch = Vec::new();
            lines.finish(|line| push_prefixed(&mut batch, &self.name, line));
            self.console.print(stream, &batch);
        }
        if let Relay::Grouped { .. } = self.console.relay {
            self.console.groups().close(self.number);
        }
        self.console.progress.end(&self.name);
    }
}

fn push_prefixed(batch: &mut Vec<u8>, name: &str, line: &[u8]) {
    for part in [b"[", name.as_bytes(), b"] ", line, b"\n"] {
        batch.extend_from_slice(part);
    }
}
