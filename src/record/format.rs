//! The record as it is stored. Releases of different ages share one record, so this changes only with its version.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Applied, Entry, Record};
use crate::graph::DeploymentName;
use crate::repo::{ObjectId, RepoPath};

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    version: u32,
    roots: Vec<StoredEntry>,
    #[serde(default)]
    destroyed: Vec<StoredDestroy>,
}

#[derive(Serialize, Deserialize)]
struct StoredDestroy {
    path: String,
    environment: Option<String>,
    commit: String,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    path: String,
    environment: Option<String>,
    applied: Option<String>,
    fingerprint: Option<String>,
    attempt: Option<String>,
    #[serde(default)]
    pending: bool,
    moved_to: Option<StoredName>,
}

#[derive(Serialize, Deserialize)]
struct StoredName {
    path: String,
    environment: Option<String>,
}

impl Record {
    pub(super) fn parse(json: &[u8]) -> Result<Self> {
        let Header { version } = serde_json::from_slice(json)?;
        ensure!(
            version == VERSION,
            "it has version {version}, and this release knows only {VERSION}. Upgrade tfaffected"
        );
        let stored: StoredRecord = serde_json::from_slice(json)?;

        let mut record = Self::default();
        for root in stored.roots {
            let mut entry = Entry {
                is_pending: root.pending,
                ..Entry::default()
            };
            if let Some(id) = &root.applied {
                entry.applied = Some(Applied {
                    commit: commit(id)?,
                    fingerprint: root.fingerprint,
                });
            }
            if let Some(id) = &root.attempt {
                entry.attempt = Some(commit(id)?);
            }
            if let Some(new) = root.moved_to {
                entry.moved_to = Some(name(&new.path, new.environment)?);
            }
            ensure!(
                entry.commits().next().is_some(),
                "{:?} has no commit",
                root.path
            );
            record
                .entries
                .insert(name(&root.path, root.environment)?, entry);
        }
        for root in stored.destroyed {
            record
                .destroyed
                .insert(name(&root.path, root.environment)?, commit(&root.commit)?);
        }
        Ok(record)
    }

    /// What is stored, which `record show` also prints.
    pub(crate) fn stored(&self) -> impl Serialize + use<> {
        let mut roots = Vec::new();
        for (name, entry) in &self.entries {
            let StoredName { path, environment } = StoredName::new(name);
            let applied = entry.applied.as_ref();
            roots.push(StoredEntry {
                path,
                environment,
                applied: applied.map(|applied| applied.commit.to_string()),
                fingerprint: applied.and_then(|applied| applied.fingerprint.clone()),
                attempt: entry.attempt.map(|commit| commit.to_string()),
                pending: entry.is_pending,
                moved_to: entry.moved_to.as_ref().map(StoredName::new),
            });
        }
        let mut destroyed = Vec::new();
        for (name, commit) in &self.destroyed {
            let StoredName { path, environment } = StoredName::new(name);
            destroyed.push(StoredDestroy {
                path,
                environment,
                commit: commit.to_string(),
            });
        }
        StoredRecord {
            version: VERSION,
            roots,
            destroyed,
        }
    }
}

impl StoredName {
    fn new(name: &DeploymentName) -> Self {
        Self {
            path: name.root.to_string(),
            environment: name.environment.as_deref().map(str::to_owned),
        }
    }
}

fn name(path: &str, environment: Option<String>) -> Result<DeploymentName> {
    Ok(DeploymentName {
        root: RepoPath::parse(path)
            .with_context(|| format!("{path:?} is no path in the repository"))?,
        environment: environment.map(Arc::from),
        unit: None,
    })
}

fn commit(id: &str) -> Result<ObjectId> {
    ObjectId::from_hex(id).with_context(|| format!("{id:?} is not the id of a commit"))
}
