//! Generated repositories. One family and size always give the same commits.

mod blocks;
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

#[derive(Clone, Copy, ValueEnum)]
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
        }?;
        library::labels(&mut out)?;
        out.commit.finish()?;
        // One pack with deltas, as a clone has.
        git(top, &["repack", "-adfq"])?;
        git(top, &["checkout", "-qf", "main"])?;
        Ok(Targets {
            one_file,
            shared: Some(format!("{}/main.tf", library::LABELS)),
        })
    })?;
    subject.roots = Some(if matches!(family, Family::Diamonds) {
        shapes::DIAMOND_ROOTS
    } else {
        size
    });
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
