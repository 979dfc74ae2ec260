//! The line on a terminal that says how many roots, or commits, are done and which are running.

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

#[derive(Clone)]
pub(crate) struct Progress {
    bar: ProgressBar,
    total: usize,
    is_quiet: bool,
    roots: Arc<Mutex<Roots>>,
}

#[derive(Default)]
struct Roots {
    started: usize,
    running: Vec<String>,
}

impl Progress {
    pub(crate) fn new(total: usize, is_quiet: bool) -> Self {
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        Self {
            bar,
            total,
            is_quiet,
            roots: Arc::default(),
        }
    }

    /// Shows the line from now on, if stderr is a terminal.
    pub(crate) fn draw(&self) {
        if self.is_quiet {
            return;
        }
        let style =
            ProgressStyle::with_template("{spinner} {pos}/{len} done, {elapsed}  {wide_msg}");
        if let Ok(style) = style {
            self.bar.set_style(style);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(120));
        }
    }

    pub(super) fn total(&self) -> usize {
        self.total
    }

    /// Marks the root as running, and returns how many have started, counting this one.
    pub(crate) fn start(&self, name: &str) -> usize {
        let mut roots = self.roots();
        roots.started += 1;
        roots.running.push(name.to_owned());
        self.bar.set_message(roots.running.join(", "));
        roots.started
    }

    pub(crate) fn end(&self, name: &str) {
        let mut roots = self.roots();
        roots.running.retain(|running| running != name);
        self.bar.set_message(roots.running.join(", "));
        self.bar.inc(1);
    }

    pub(crate) fn finish(&self) {
        self.bar.finish_and_clear();
    }

    /// Writes a line of our own to stderr.
    pub(in crate::run) fn say(&self, text: &str) {
        self.suspend(|| writeln!(anstream::stderr(), "{text}").ok());
    }

    /// The same, for a line that `--quiet` hides.
    pub(in crate::run) fn note(&self, text: &str) {
        if !self.is_quiet {
            self.say(text);
        }
    }

    /// [`Self::say`], for another thread to keep.
    pub(in crate::run) fn speaker(&self) -> impl Fn(&str) + Send + Sync + 'static {
        let progress = self.clone();
        move |text| progress.say(text)
    }

    /// Takes the line away while `write` runs. One writer runs at a time, so lines never mix, even across streams.
    pub(super) fn suspend<R>(&self, write: impl FnOnce() -> R) -> R {
        self.bar.suspend(write)
    }

    fn roots(&self) -> MutexGuard<'_, Roots> {
        self.roots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
