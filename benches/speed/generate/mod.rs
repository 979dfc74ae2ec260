//! Generated repositories. One family and size always give the same commits.

mod blocks;
mod growth;
mod library;
mod shapes;
mod terraform;
mod terragrunt;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;

use crate::git::{Commit, git};
use crate::subject::{Subject, Targets};

const SPARSE_ROOTS: usize = 20;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Family {
    /// Twelve Terraform roots
    Small,
    /// Roots that call shared modules, read files and read each other's state
    Terraform,
    /// Units with includes, shared values, local sources and dependencies
    Terragrunt,
    /// Layers of two modules that each call both of the next layer
    Diamonds,
    /// Terraform roots that each read the state of the one before
    StateChain,
    /// Terragrunt units that each depend on the one before
    UnitChain,
    /// One root with many resources of one type, and an override file
    Overrides,
    /// Roots that each read a path with an unknown directory in front
    UnknownFront,
    /// A `watch` and a `depends` block for each root
    Rules,
    /// Roots with nearly the same files, for the scenario `moved`
    AlikeRoots,
    /// Roots that all have one state key, leave the bucket open and read that key
    SameKey,
    /// One root with many environments
    Environments,
    /// A loose variable file for each root
    LooseFiles,
    /// Four roots with many files each
    LargeRoots,
    /// Twenty roots among many other files, which are not checked out
    Sparse,
}

impl Family {
    /// How many roots call the shared module.
    fn roots(self, size: usize) -> usize {
        match self {
            Self::Diamonds => shapes::DIAMOND_ROOTS,
            Self::Overrides | Self::Environments => 1,
            Self::LargeRoots => growth::LARGE_ROOTS,
            Self::Sparse => SPARSE_ROOTS,
            _ => size,
        }
    }
}

pub fn subject(family: Family, size: usize, store: &Path) -> Result<Subject> {
    ensure!(size > 0, "a size must be at least 1");
    let name = format!(
        "{}-{size}",
        family
            .to_possible_value()
            .context("the family has no name")?
            .get_name()
    );
    let mut subject = Subject::open(store, name, |top| {
        git(top, &["init", "-qb", "main"])?;
        let mut out = Writer {
            commit: Commit::start(top, "main", None)?,
            rng: Rng::with_seed(1),
        };
        let one_file = match family {
            Family::Small | Family::Terraform => terraform::monorepo(&mut out, size),
            Family::Terragrunt => terragrunt::monorepo(&mut out, size),
            Family::Diamonds => shapes::diamonds(&mut out, size),
            Family::StateChain => shapes::state_chain(&mut out, size),
            Family::UnitChain => shapes::unit_chain(&mut out, size),
            Family::Overrides => growth::overrides(&mut out, size),
            Family::UnknownFront => growth::unknown_front(&mut out, size),
            Family::Rules => growth::rules(&mut out, size),
            Family::AlikeRoots => growth::alike_roots(&mut out, size),
            Family::SameKey => growth::same_key(&mut out, size),
            Family::Environments => growth::environments(&mut out, size),
            Family::LooseFiles => growth::loose_files(&mut out, size),
            Family::LargeRoots => growth::large_roots(&mut out, size),
            Family::Sparse => {
                growth::other_code(&mut out, size)?;
                terraform::monorepo(&mut out, SPARSE_ROOTS)
            }
        }?;
        library::labels(&mut out)?;
        out.commit.finish()?;
        if family == Family::Sparse {
            git(
                top,
                &[
                    "sparse-checkout",
                    "set",
                    "config",
                    "live",
                    "modules",
                    "policies",
                ],
            )?;
        } else {
            // One pack with deltas, as a clone has.
            git(top, &["repack", "-adfq"])?;
        }
        git(top, &["checkout", "-qf", "main"])?;
        Ok(Targets {
            one_file,
            shared: Some(format!("{}/main.tf", library::LABELS)),
            moved: (family == Family::AlikeRoots).then_some("live"),
        })
    })?;
    subject.roots = Some(family.roots(size));
    subject.is_sparse = family == Family::Sparse;
    Ok(subject)
}

/// Each family writes its files here, and returns the one that the one-file scenario edits.
struct Writer {
    commit: Commit,
    rng: Rng,
}

impl Writer {
    fn file(&mut self, dir: &str, name: &str, content: &str) -> Result<()> {
        self.commit
            .write(format!("{dir}/{name}").trim_start_matches("./"), content)
    }
}

/// Where the root with this number lives: ten services in each of four environments make an account.
struct Slot {
    account: String,
    environment: &'static str,
    service: String,
}

impl Slot {
    const SERVICES: usize = 10;

    fn of(index: usize) -> Self {
        let environment = ["dev", "test", "staging", "prod"][index / Self::SERVICES % 4];
        let account = format!("account-{:03}", index / Self::SERVICES / 4);
        Self {
            account,
            environment,
            service: format!("service-{}", index % Self::SERVICES),
        }
    }

    /// The number of a root that this one depends on: an earlier service of its environment.
    fn upstream(index: usize, rng: &mut Rng) -> Option<usize> {
        let earlier = index % Self::SERVICES;
        (earlier > 0).then(|| index - rng.usize(1..=earlier.min(3)))
    }

    fn dir(&self) -> String {
        format!(
            "live/{}/{}/{}",
            self.account, self.environment, self.service
        )
    }
}
