//! A repository that is ready to be measured: `main` is checked out, and each scenario is a branch one commit ahead.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, fs, thread};

use anyhow::Result;
use clap::ValueEnum;

use crate::git::{Commit, git};

/// The files that `git grep` reads, as pathspecs.
pub const CONFIGURATION: [&str; 7] = [
    "*.tf",
    "*.tf.json",
    "*.tofu",
    "*.tofu.json",
    "*.hcl",
    "*.hcl.json",
    "*.tfvars",
];

const MANY_FILES: usize = 5_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Scenario {
    /// A commit to one file of one root
    OneFile,
    /// A commit to the module that every root calls; in a clone, to the most widely shared file
    Shared,
    /// A commit to 5,000 files, or to all if there are fewer
    ManyFiles,
    /// A commit that renames the folder above all roots, in the alike-roots family
    Moved,
    /// The one-file change, on disk only
    WorkTree,
}

impl Scenario {
    pub fn branch(self) -> Option<&'static str> {
        match self {
            Self::OneFile => Some("one-file"),
            Self::Shared => Some("shared"),
            Self::ManyFiles => Some("many-files"),
            Self::Moved => Some("moved"),
            Self::WorkTree => None,
        }
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.branch().unwrap_or("work-tree"))
    }
}

/// The files that the scenarios change.
pub struct Targets {
    pub one_file: String,
    pub shared: Option<String>,
    pub moved: Option<&'static str>,
}

pub struct Subject {
    pub name: String,
    pub top: PathBuf,
    /// How many roots the shared module selects, where that is known.
    pub roots: Option<usize>,
    pub uses_terragrunt: bool,
    /// Most of its files are not checked out, and `git status` alone is the measure of its work tree.
    pub is_sparse: bool,
    branches: String,
}

impl Subject {
    /// Reuses the repository `name` in `store`, or has `build` make it with `main` checked out.
    pub fn open(
        store: &Path,
        name: String,
        build: impl FnOnce(&Path) -> Result<Targets>,
    ) -> Result<Self> {
        let top = store.join(&name);
        if !top.exists() {
            eprintln!("preparing {name}");
            // Built aside, so that an interrupted run leaves nothing that a later one would trust.
            let aside = tempfile::tempdir_in(store)?;
            add_scenarios(aside.path(), &build(aside.path())?)?;
            fs::rename(aside.keep(), &top)?;
        }
        git(&top, &["checkout", "-qf", "main"])?;
        let uses_terragrunt = !git(&top, &["ls-files", "--", "*terragrunt.hcl"])?.is_empty();
        let branches = git(&top, &["branch", "--format=%(refname:short)"])?;
        Ok(Self {
            name,
            top,
            roots: None,
            uses_terragrunt,
            is_sparse: false,
            branches,
        })
    }

    pub fn has(&self, scenario: Scenario) -> bool {
        scenario
            .branch()
            .is_none_or(|wanted| self.branches.lines().any(|branch| branch == wanted))
    }

    /// Runs `measure` with the scenario's edit on disk, if that is where it lives.
    pub fn edited_on_disk<T>(&self, scenario: Scenario, measure: impl FnOnce() -> T) -> Result<T> {
        if scenario.branch().is_some() {
            return Ok(measure());
        }
        let file = git(
            &self.top,
            &["diff", "--name-only", "-z", "main", "one-file"],
        )?;
        let name = file.trim_end_matches('\0');
        let file = self.top.join(name);
        let original = fs::read(&file)?;
        fs::write(&file, edited(name, &original))?;
        // Git rereads every file that is as young as the index. Nobody's real work tree is that fresh.
        thread::sleep(Duration::from_millis(1_100));
        git(&self.top, &["status", "--porcelain"])?;
        let result = measure();
        fs::write(file, original)?;
        Ok(result)
    }

    /// Runs `measure` with the scenario's files on disk, for tools that cannot read a commit.
    pub fn checked_out<T>(&self, scenario: Scenario, measure: impl FnOnce() -> T) -> Result<T> {
        git(
            &self.top,
            &["checkout", "-qf", scenario.branch().unwrap_or("main")],
        )?;
        let result = self.edited_on_disk(scenario, measure)?;
        git(&self.top, &["checkout", "-qf", "main"])?;
        Ok(result)
    }
}

/// The native-syntax configuration files that are on disk and are not links, in path order.
pub fn editable_files(top: &Path) -> Result<Vec<String>> {
    let listing = git(top, &["ls-files", "-z", "--", "*.tf", "*.hcl"])?;
    let is_plain = |file: &&str| {
        top.join(file)
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_file())
    };
    Ok(listing
        .split_terminator('\0')
        .filter(is_plain)
        .map(str::to_owned)
        .collect())
}

fn add_scenarios(top: &Path, targets: &Targets) -> Result<()> {
    let files = editable_files(top)?;
    let count = files.len().min(MANY_FILES);
    let spread = (0..count).filter_map(|index| files.get(index * files.len() / count));
    commit_edits(top, "many-files", spread)?;
    commit_edits(top, "one-file", [&targets.one_file])?;
    if let Some(shared) = &targets.shared {
        commit_edits(top, "shared", [shared])?;
    }
    if let Some(dir) = targets.moved {
        let mut commit = Commit::start(top, "moved", Some("refs/heads/main"))?;
        commit.rename(dir, "moved")?;
        commit.finish()?;
    }
    Ok(())
}

fn commit_edits<'a>(
    top: &Path,
    branch: &str,
    files: impl IntoIterator<Item = &'a String>,
) -> Result<()> {
    let mut commit = Commit::start(top, branch, Some("refs/heads/main"))?;
    for file in files {
        commit.write(file, edited(file, &fs::read(top.join(file))?))?;
    }
    commit.finish()
}

/// The edit changes a plan wherever it can, since `--precise` has little to do for a comment.
fn edited(file: &str, content: &[u8]) -> Vec<u8> {
    let name = file.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let addition = if file.ends_with(".tf") {
        format!("resource \"terraform_data\" \"in_{name}\" {{}}")
    } else if file.ends_with("terragrunt.hcl") {
        format!(
            "generate \"in_{name}\" {{\n  path      = \"{name}.txt\"\n  if_exists = \"skip\"\n  contents  = \"\"\n}}"
        )
    } else {
        "# edited".to_owned()
    };
    [content, b"\n", addition.as_bytes(), b"\n"].concat()
}
