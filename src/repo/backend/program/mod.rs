//! The back end that runs the user's `git`.

mod batch;
mod command;
mod locate;
mod status;

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use bstr::{BStr, ByteSlice};

use super::{
    Backend, FileHasher, Hidden, IndexEntry, Location, ObjectStore, OpenError, Status, Unstaged,
};
use crate::repo::config::Config;
use crate::repo::id::ObjectId;
pub(in crate::repo) use command::output_of;
use command::{complaint, run};

/// Git's words for an object that it found and could not read.
const SIGNS_OF_DAMAGE: [&str; 3] = ["corrupt", "unable to unpack", "is empty"];

#[derive(Clone)]
pub(in crate::repo) struct Program {
    location: Location,
    config: Config,
}

impl Program {
    pub(super) fn open(start: &Path) -> Result<Self, OpenError> {
        Self::at(locate::around(start)?).map_err(OpenError::Unusable)
    }

    /// For a repository that has been found and is trusted.
    pub(in crate::repo) fn at(location: Location) -> Result<Self> {
        let mut git = location.offline_git();
        let listing = output_of(git.args(["config", "--list", "-z"]), b"")?;
        let mut settings = Vec::new();
        for setting in listing.to_str_lossy().split_terminator('\0') {
            settings.push(match setting.split_once('\n') {
                Some((key, value)) => (key.to_owned(), Some(value.to_owned())),
                None => (setting.to_owned(), None),
            });
        }
        let config = Config::new(settings);
        for filter in config.filters() {
            if filter.contains('=') {
                bail!("git's filter `{filter}` cannot be turned off. Give it a name without `=`");
            }
        }
        Ok(Self { location, config })
    }

    /// A command that runs no filter. A pull request can name any of the user's filters in `.gitattributes`.
    pub(in crate::repo) fn git(&self) -> Command {
        let mut git = self.location.offline_git();
        for filter in self.config.filters() {
            for setting in ["clean=", "smudge=", "process=", "required=false"] {
                git.arg("-c").arg(format!("filter.{filter}.{setting}"));
            }
        }
        git
    }

    fn lines(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let output = output_of(self.git().args(arguments), b"")?;
        Ok(output.to_str_lossy().lines().map(str::to_owned).collect())
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        self.lines(arguments).ok()?.pop()
    }

    fn object_named(&self, revision: &str) -> Result<Option<ObjectId>> {
        // Git would take it for an option.
        if revision.starts_with('-') {
            return Ok(None);
        }
        match self.lines(&["rev-parse", "--verify", "--quiet", revision]) {
            Ok(lines) => Ok(lines.first().and_then(|line| ObjectId::from_hex(line))),
            Err(error) => {
                // Git may quote the revision, which can hold any word.
                let complaint = error.to_string().replace(revision, "");
                if SIGNS_OF_DAMAGE.iter().any(|sign| complaint.contains(sign)) {
                    return Err(error);
                }
                Ok(None)
            }
        }
    }
}

impl Backend for Program {
    fn location(&self) -> &Location {
        &self.location
    }

    fn config(&self) -> &Config {
        &self.config
    }

    fn object_store(&self) -> Result<Box<dyn ObjectStore>> {
        Ok(Box::new(batch::Readers::new(self.clone())))
    }

    fn file_hasher(&self) -> Result<Box<dyn FileHasher>> {
        Ok(Box::new(self.clone()))
    }

    fn head(&self) -> Option<ObjectId> {
        self.object_named("HEAD").ok()?
    }

    fn commit_named(&self, revision: &str) -> Result<Option<ObjectId>> {
        // After a colon, as in `:/text`, a suffix would be read as more text.
        if revision.contains(':') {
            return match self.object_named(revision)? {
                Some(object) => self.commit_named(&object.to_string()),
                None => Ok(None),
            };
        }
        self.object_named(&format!("{revision}^{{commit}}"))
    }

    fn symbolic_target(&self, name: &str) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", name])
    }

    fn branches(&self) -> Vec<String> {
        let format = "--format=%(refname)";
        self.lines(&["for-each-ref", format, "refs/heads", "refs/remotes"])
            .unwrap_or_default()
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        let mut git = self.git();
        git.args(["merge-base", &one.to_string(), &other.to_string()]);
        let output = run(&mut git, b"")?;
        // With no common ancestor git fails too, but in silence.
        if !output.status.success() && !output.stderr.is_empty() {
            bail!("{}", complaint(&output));
        }
        Ok(ObjectId::from_hex(output.stdout.to_str_lossy().trim()))
    }

    fn commits(&self, tips: &[ObjectId], hidden: &Hidden) -> Result<Vec<ObjectId>> {
        let mut git = self.git();
        git.args(["rev-list", "--topo-order"])
            .args(tips.iter().map(ObjectId::to_string))
            .arg("--not");
        match hidden {
            Hidden::Nothing => {}
            Hidden::Commit(commit) => {
                git.arg(commit.to_string());
            }
            Hidden::Refs(glob) => {
                git.arg(format!("--glob={glob}"));
            }
        }
        let output = output_of(git.arg("--"), b"")?;
        let output = output.to_str_lossy();
        Ok(output.lines().filter_map(ObjectId::from_hex).collect())
    }

    fn depth(&self, tip: ObjectId) -> usize {
        let tip = tip.to_string();
        let count = self.line(&["rev-list", "--first-parent", "--count", &tip, "--"]);
        count.and_then(|count| count.parse().ok()).unwrap_or(0)
    }

    fn index(&self) -> Result<Vec<IndexEntry>> {
        status::index(self)
    }

    fn status(&self) -> Result<Status> {
        status::read(self)
    }

    fn submodule(&self, path: &BStr) -> Result<Option<Unstaged>> {
        status::read_submodule(self, path)
    }
}

impl FileHasher for Program {
    fn hash(&self, file: &Path) -> Option<ObjectId> {
        let output = output_of(self.git().args(["hash-object", "--"]).arg(file), b"").ok()?;
        ObjectId::from_hex(output.to_str_lossy().trim())
    }
}
