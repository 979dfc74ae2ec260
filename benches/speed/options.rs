use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};

use crate::generate::Family;
use crate::rival::Rival;
use crate::subject::Scenario;

/// Times tfaffected beside git grep, on generated repositories and on clones.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench speed --")]
pub struct Options {
    /// The repositories to generate [default: all, or none with --clone]
    #[arg(long, value_delimiter = ',')]
    families: Vec<Family>,
    /// Sizes of the families that have many roots, and of the overrides family
    #[arg(long, value_delimiter = ',', default_value = "1000,10000")]
    roots: Vec<usize>,
    /// Sizes of the diamond family
    #[arg(long, value_delimiter = ',', default_value = "15,150")]
    layers: Vec<usize>,
    /// Sizes of the environments and large-roots families
    #[arg(long, value_delimiter = ',', default_value = "100,1000")]
    parts: Vec<usize>,
    /// Sizes of the sparse family
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    files: Vec<usize>,
    /// The changes to time
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "one-file,shared,many-files,moved,work-tree"
    )]
    pub scenarios: Vec<Scenario>,
    /// Measure this repository's HEAD, in a scratch clone; repeatable
    #[arg(long, value_name = "DIR")]
    pub clone: Vec<PathBuf>,
    /// Time --since-applied on an old record instead
    #[arg(long, conflicts_with_all = ["families", "roots", "layers", "parts", "files", "scenarios", "clone"])]
    pub record: bool,
    /// Keep the repositories in DIR, and reuse those already there
    #[arg(long, value_name = "DIR")]
    pub keep: Option<PathBuf>,
    /// Timed runs of each command, after one that warms the caches
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    pub runs: u16,
    /// Seconds after which a command is stopped
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    limit: u64,
    /// Also time `--precise`
    #[arg(long)]
    pub precise: bool,
    /// Also time `terragrunt find`, version 1.0 or later
    #[arg(long, value_name = "PATH", value_parser = existing)]
    terragrunt: Option<PathBuf>,
    /// The build of tfaffected to time
    #[arg(long, value_name = "PATH", value_parser = existing)]
    #[arg(default_value = env!("CARGO_BIN_EXE_tfaffected"), hide_default_value = true)]
    pub binary: PathBuf,
    /// Passed by `cargo bench`.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

/// Absolute, since commands start in the measured repository.
fn existing(path: &str) -> std::io::Result<PathBuf> {
    std::fs::canonicalize(path)
}

impl Options {
    pub fn families(&self) -> Vec<Family> {
        let unchosen = self.families.is_empty() && self.clone.is_empty();
        if unchosen {
            Family::value_variants().to_vec()
        } else {
            self.families.clone()
        }
    }

    pub fn sizes(&self, family: Family) -> Vec<usize> {
        match family {
            Family::Small => vec![12],
            Family::Diamonds => self.layers.clone(),
            Family::Environments | Family::LargeRoots => self.parts.clone(),
            Family::Sparse => self.files.clone(),
            _ => self.roots.clone(),
        }
    }

    pub fn limit(&self) -> Duration {
        Duration::from_secs(self.limit)
    }

    pub fn rivals(&self) -> impl Iterator<Item = Rival<'_>> {
        self.terragrunt
            .iter()
            .flat_map(|path| [false, true].map(|dependents| Rival { path, dependents }))
    }
}
