//! The wall time and peak memory of whole processes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use crate::git::{isolated, output};

/// The first argument of the benchmark's own child, which starts one command and reports on it. A process inherits
/// its parent's peak memory, so the parent has to be a fresh, small one.
pub const WATCH: &str = "--watch-one-command";

pub struct Job {
    top: PathBuf,
    program: PathBuf,
    arguments: Vec<String>,
}

impl Job {
    pub fn new(top: &Path, program: &Path, arguments: &[&str]) -> Self {
        let arguments = arguments
            .iter()
            .map(|&argument| argument.to_owned())
            .collect();
        Self {
            top: top.to_owned(),
            program: program.to_owned(),
            arguments,
        }
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Sample {
    pub time: Duration,
    pub peak_bytes: Option<u64>,
    /// Lines of standard output.
    pub lines: usize,
}

#[derive(Deserialize, Serialize)]
pub enum Failure {
    TimedOut,
    Failed(String),
}

pub struct Stopwatch {
    pub scratch: PathBuf,
    pub limit: Duration,
}

impl Stopwatch {
    /// Each job's median time and highest peak. The jobs take turns, so that a busy spell slows them all alike.
    pub fn medians(&self, jobs: &[Job], runs: u16) -> Result<Vec<Sample>, Failure> {
        let mut samples = vec![Vec::new(); jobs.len()];
        for _ in 0..=runs {
            for (job, samples) in jobs.iter().zip(&mut samples) {
                samples.push(self.once(job)?);
            }
        }
        Ok(samples
            .into_iter()
            .filter_map(|samples| median(samples.into_iter().skip(1).collect()))
            .collect())
    }

    pub fn once(&self, job: &Job) -> Result<Sample, Failure> {
        let watched = || -> Result<Result<Sample, Failure>> {
            let folder = tempfile::tempdir_in(&self.scratch)?;
            let mut watcher = isolated(&job.top, std::env::current_exe()?);
            watcher
                .envs([("HOME", folder.path()), ("TMPDIR", folder.path())])
                .env("CHECKPOINT_DISABLE", "1");
            watcher
                .arg(WATCH)
                .arg(self.limit.as_secs().to_string())
                .arg(&job.program)
                .args(&job.arguments);
            Ok(serde_json::from_str(&output(&mut watcher)?)?)
        };
        watched().unwrap_or_else(|error| Err(Failure::Failed(format!("{error:#}"))))
    }
}

fn median(mut samples: Vec<Sample>) -> Option<Sample> {
    samples.sort_by_key(|sample| sample.time);
    let peak_bytes = samples.iter().filter_map(|sample| sample.peak_bytes).max();
    Some(Sample {
        peak_bytes,
        ..*samples.get(samples.len() / 2)?
    })
}

/// Takes `SECONDS PROGRAM ARGUMENT...` and prints the outcome as JSON.
pub fn watch(mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let limit = Duration::from_secs(
        arguments
            .next()
            .context("no limit")?
            .to_string_lossy()
            .parse()?,
    );
    let mut command = Command::new(arguments.next().context("no program")?);
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| std::env::temp_dir().join(name));
    command
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?);

    let start = Instant::now();
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot start {command:?}"))?;
    let status = child.wait_timeout(limit)?;
    let time = start.elapsed();

    let text = |file| fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let outcome = match status {
        Some(status) if status.success() => Ok(Sample {
            time,
            peak_bytes: peak_bytes(),
            lines: text(stdout)?.lines().count(),
        }),
        Some(status) => {
            let stderr = text(stderr)?;
            Err(Failure::Failed(format!(
                "{status}: {:.200}",
                stderr.trim().lines().last().unwrap_or_default()
            )))
        }
        None => {
            child.kill()?;
            child.wait()?;
            Err(Failure::TimedOut)
        }
    };
    println!("{}", serde_json::to_string(&outcome)?);
    Ok(())
}

#[cfg(unix)]
fn peak_bytes() -> Option<u64> {
    use nix::sys::resource::{UsageWho, getrusage};
    let unit = if cfg!(target_vendor = "apple") {
        1
    } else {
        1024
    };
    Some(u64::try_from(getrusage(UsageWho::RUSAGE_CHILDREN).ok()?.max_rss()).ok()? * unit)
}

#[cfg(not(unix))]
fn peak_bytes() -> Option<u64> {
    None
}
