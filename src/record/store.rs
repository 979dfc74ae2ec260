//! The record in the remote. Jobs that write at once each retry on top of what the others wrote.

use std::hash::{BuildHasher, RandomState};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::Record;
use crate::repo::{Git, ObjectId, SharedFile};

const REFERENCE: &str = "refs/tfaffected/record";
const FILE: &str = "record.json";

/// Each push that loses a race means that another job's has won, so this is enough for the largest matrix.
const MOST_PUSHES: u64 = 600;

/// A push can also fail for a moment while another holds the remote's lock.
const MOST_OTHER_FAILURES: usize = 4;

pub(crate) struct Store {
    file: SharedFile,
    /// The commit that holds `record`.
    version: ObjectId,
    record: Record,
}

impl Store {
    pub(crate) fn open(git: &Git) -> Result<Self> {
        let file = SharedFile::new(git, REFERENCE, FILE)?;
        let (version, record) = fetch(&file)?;
        Ok(Self {
            file,
            version,
            record,
        })
    }

    /// Fails if there is a record already.
    pub(crate) fn create(git: &Git, record: &Record) -> Result<()> {
        let file = SharedFile::new(git, REFERENCE, FILE)?;
        let remote = file.remote();
        ensure!(
            file.read()
                .with_context(|| cannot("read", &file))?
                .is_none(),
            "{remote} has a record of applies already. To start again and lose what it says of failed applies and \
             removed roots, first run `git push {remote} :{REFERENCE}`"
        );
        file.replace(None, &serde_json::to_vec_pretty(&record.stored())?)
            .with_context(|| cannot("write", &file))?;
        Ok(())
    }

    /// As it was when it was last read or written.
    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    /// Makes `change` to the newest record. It may be called several times, and nothing is written if it fails.
    pub(crate) fn update<T>(&mut self, change: impl Fn(&mut Record) -> Result<T>) -> Result<T> {
        let mut other_failures = 0;
        for round in 0..MOST_PUSHES {
            let mut record = self.record.clone();
            let answer = change(&mut record)?;
            let json = serde_json::to_vec_pretty(&record.stored())?;
            let error = match self.file.replace(Some(self.version), &json) {
                Ok(version) => {
                    self.version = version;
                    self.record = record;
                    return Ok(answer);
                }
                Err(error) => error,
            };

            wait_at_random(round);
            let former = self.version;
            (self.version, self.record) = fetch(&self.file)?;
            if self.version != former {
                other_failures = 0;
            } else if other_failures < MOST_OTHER_FAILURES {
                other_failures += 1;
            } else {
                bail!(
                    "{}: {error:#}. Check that this job may push",
                    cannot("write", &self.file)
                );
            }
        }
        bail!(
            "{}: other jobs keep changing it",
            cannot("write", &self.file)
        )
    }
}

fn fetch(file: &SharedFile) -> Result<(ObjectId, Record)> {
    let Some(version) = file.read().with_context(|| cannot("read", file))? else {
        bail!(
            "{} has no record of applies. Run `tfaffected record init` at a commit that is fully applied",
            file.remote()
        );
    };
    let record = Record::parse(&version.content).with_context(|| cannot("read", file))?;
    Ok((version.commit, record))
}

fn cannot(verb: &str, file: &SharedFile) -> String {
    format!(
        "cannot {verb} the record of applies, {REFERENCE} of {}",
        file.remote()
    )
}

/// Spreads out the jobs that lost the same race, further in each round.
fn wait_at_random(round: u64) {
    let longest = 50 << round.min(7);
    let milliseconds = RandomState::new().hash_one(round) % longest;
    thread::sleep(Duration::from_millis(milliseconds));
}
