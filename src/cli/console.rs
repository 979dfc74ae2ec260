//! Results go to stdout, and everything else to stderr.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstyle::AnsiColor;
use anyhow::{Result, bail};
use clap::ValueEnum;

use super::options::OnWarning;
use crate::plain::visible;
use crate::warning::Warning;

/// More than this would bury the rest of a log.
const MOST_WARNINGS: usize = 50;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

pub(super) struct Console {
    verbosity: Verbosity,
}

impl Console {
    /// The choice of color and the log hold for the whole process.
    pub(super) fn new(color: Color, verbosity: Verbosity) -> Self {
        match color {
            Color::Auto => {}
            Color::Always => anstream::ColorChoice::Always.write_global(),
            Color::Never => anstream::ColorChoice::Never.write_global(),
        }
        if verbosity == Verbosity::Verbose {
            tracing_subscriber::fmt()
                .with_writer(io::stderr)
                .with_target(false)
                .with_max_level(tracing::Level::DEBUG)
                .with_timer(tracing_subscriber::fmt::time::uptime())
                .try_init()
                .ok();
        }
        Self { verbosity }
    }

    pub(super) fn is_quiet(&self) -> bool {
        self.verbosity == Verbosity::Quiet
    }

    pub(super) fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Writes a result, byte for byte.
    pub(super) fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
        write(&mut out)?;
        Ok(out.flush()?)
    }

    /// Writes a result with styles, which are dropped where color is not wanted.
    pub(super) fn print_styled(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, anstream::stdout().lock());
        write(&mut out)?;
        Ok(out.flush()?)
    }

    /// The same for a result that the exit code sums up. A reader that leaves early must not turn that into success.
    pub(super) fn print_verdict(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        allow_closed_pipe(self.print_styled(write))
    }

    pub(super) fn note(&self, message: &str) {
        if !self.is_quiet() {
            say(AnsiColor::Cyan, "note", message);
        }
    }

    pub(super) fn warn(&self, warnings: &[Warning]) {
        if !self.is_quiet() {
            self.say_warnings(warnings);
        }
    }

    /// Shows the warnings, and under `--strict` refuses to go on after any.
    pub(super) fn warn_or_fail(&self, warnings: &[Warning], on_warning: OnWarning) -> Result<()> {
        if on_warning == OnWarning::Fail && !warnings.is_empty() {
            // They are the cause of the error, so `--quiet` does not hide them.
            self.say_warnings(warnings);
            bail!("--strict allows no warning. Cure those above, or leave the option out");
        }
        self.warn(warnings);
        Ok(())
    }

    pub(super) fn error(&self, error: &anyhow::Error) {
        say(AnsiColor::Red, "error", &format!("{error:#}"));
    }

    fn say_warnings(&self, warnings: &[Warning]) {
        let most = match self.verbosity {
            Verbosity::Verbose => usize::MAX,
            Verbosity::Quiet | Verbosity::Normal => MOST_WARNINGS,
        };
        for warning in warnings.iter().take(most) {
            let label = format!("warning[{}]", warning.code.name());
            say(AnsiColor::Yellow, &label, &warning.message_with_place());
        }
        if warnings.len() > most {
            let rest = warnings.len() - most;
            let message = format!("{rest} more warnings; --verbose shows them all");
            say(AnsiColor::Cyan, "note", &message);
        }
    }
}

fn say(color: AnsiColor, label: &str, message: &str) {
    let style = color.on_default().bold();
    let message = visible(message);
    // There is nowhere to report that stderr is closed.
    writeln!(anstream::stderr(), "{style}{label}{style:#}: {message}").ok();
}

/// What the user may have meant by a command line that has failed. Like the error, it shows under `--quiet`.
pub(super) fn hint(message: &str) {
    say(AnsiColor::Cyan, "hint", message);
}

/// For a command whose exit code must still tell the result when the reader of stdout has left.
pub(super) fn allow_closed_pipe(printed: Result<()>) -> Result<()> {
    match printed {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        result => result,
    }
}

/// Whether the reader of stdout left early, as `| head` does once it has all that it wants.
pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
