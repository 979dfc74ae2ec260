//! Results go to stdout, and everything else to stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::AnsiColor;
use anyhow::Result;

use super::args::{Color, GlobalArgs};
use crate::plain::visible;
use crate::warning::Warning;

/// More than this would bury the rest of a log.
const MOST_WARNINGS: usize = 50;

/// Like the choice of color, this holds for the whole process.
static IS_QUIET: AtomicBool = AtomicBool::new(false);

pub(super) struct Console {
    pub(super) is_quiet: bool,
}

impl Console {
    pub(super) fn new(args: &GlobalArgs) -> Self {
        match args.color {
            Color::Auto => {}
            Color::Always => anstream::ColorChoice::Always.write_global(),
            Color::Never => anstream::ColorChoice::Never.write_global(),
        }
        if args.verbose > 0 {
            let log = tracing_subscriber::fmt()
                .with_writer(io::stderr)
                .with_target(false)
                .with_max_level(tracing::Level::DEBUG);
            log.with_timer(tracing_subscriber::fmt::time::uptime())
                .try_init()
                .ok();
        }
        IS_QUIET.store(args.quiet, Ordering::Relaxed);
        Self {
            is_quiet: args.quiet,
        }
    }

    pub(super) fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Writes a result, byte for byte.
    pub(super) fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
        write(&mut out)?;
        Ok(out.flush()?)
    }

    /// Writes a result with styles, which are dropped where color is not wanted.
    pub(super) fn print_styled(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
        write(&mut out)?;
        Ok(out.flush()?)
    }

    pub(super) fn note(&self, message: &str) {
        if !self.is_quiet {
            say(AnsiColor::Cyan, "note", message);
        }
    }

    pub(super) fn warn(&self, warnings: &[Warning]) {
        for warning in warnings
            .iter()
            .take(MOST_WARNINGS)
            .filter(|_| !self.is_quiet)
        {
            let line = warning
                .line
                .map(|line| format!(":{line}"))
                .unwrap_or_default();
            let place = warning
                .file
                .as_ref()
                .map(|file| format!("{file}{line}: "))
                .unwrap_or_default();
            say(
                AnsiColor::Yellow,
                &format!("warning[{}]", warning.code.name()),
                &format!("{place}{}", warning.message),
            );
        }
        if warnings.len() > MOST_WARNINGS {
            self.note(&format!(
                "{} more warnings; `--format json` has them all",
                warnings.len() - MOST_WARNINGS
            ));
        }
    }

    pub(super) fn error(&self, error: &anyhow::Error) {
        say(AnsiColor::Red, "error", &format!("{error:#}"));
    }
}

/// [`Console::note`], for the steps that come before there is anything to print.
pub(super) fn note(message: &str) {
    Console {
        is_quiet: IS_QUIET.load(Ordering::Relaxed),
    }
    .note(message);
}

fn say(color: AnsiColor, label: &str, message: &str) {
    let style = color.on_default().bold();
    // There is nowhere to report that stderr is closed.
    writeln!(
        anstream::stderr(),
        "{style}{label}{style:#}: {}",
        visible(message)
    )
    .ok();
}

/// The reader has all that it wants, as with `| head`.
pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
