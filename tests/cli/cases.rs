//! Runs `fixtures/cases/*.case`, whose format `fixtures/cases/README.md` describes.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rayon::prelude::*;
use serde::Deserialize;

use crate::support::{Repo, Run};

const CHECKS: [&str; 9] = [
    "cd",
    "args",
    "expect",
    "assumed",
    "dependent",
    "removed",
    "moved",
    "warn",
    "order",
];

#[test]
fn every_change_gives_its_answer() {
    let cases: Vec<Case> = case_files().iter().map(|file| Case::read(file)).collect();
    let changes: Vec<_> = cases
        .iter()
        .flat_map(|case| case.changes.iter().map(move |change| (case, change)))
        .collect();
    assert!(!changes.is_empty(), "no case matches CASE");
    let failures: Vec<String> = changes
        .par_iter()
        .filter_map(|(case, change)| {
            let faults = faults_of(&case.base, change);
            (!faults.is_empty()).then(|| {
                format!(
                    "{}: {}\n    {}",
                    case.name,
                    change.title,
                    faults.join("\n    ")
                )
            })
        })
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {} changes failed:\n{}",
        failures.len(),
        changes.len(),
        failures.join("\n")
    );
}

fn case_files() -> Vec<PathBuf> {
    let wanted = env::var("CASE").unwrap_or_default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases");
    let mut files: Vec<PathBuf> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.retain(|file| {
        let name = file.file_name().unwrap().to_string_lossy();
        name.ends_with(".case") && name.contains(&wanted)
    });
    files.sort();
    files
}

/// Asks three times, since one change must give one answer wherever it is kept.
fn faults_of(base: &Section, change: &Section) -> Vec<String> {
    let repo = Repo::new();
    base.apply(&repo);
    repo.commit();
    let ask = |state: &str, revisions: &[&str]| -> Vec<String> {
        change
            .judge(&repo, revisions)
            .iter()
            .map(|fault| format!("{state}: {fault}"))
            .collect()
    };
    change.apply(&repo);
    let on_disk = ask("on disk", &["--base", "HEAD"]);
    repo.git(&["add", "-A"]);
    let staged = ask("staged", &["--base", "HEAD"]);
    repo.commit();
    repo.git(&["checkout", "-q", "HEAD~1"]);
    let committed = ask("committed", &["--base", "HEAD", "--head", "main"]);
    [on_disk, staged, committed].concat()
}

struct Case {
    name: String,
    base: Section,
    changes: Vec<Section>,
}

impl Case {
    fn read(file: &Path) -> Self {
        let name = file.file_name().unwrap().to_string_lossy().into_owned();
        let mut sections = vec![Section::default()];
        for line in fs::read_to_string(file).unwrap().lines() {
            let between = |mark: &str| {
                line.strip_prefix(&format!("{mark} "))?
                    .strip_suffix(&format!(" {mark}"))
            };
            let section = sections.last_mut().unwrap();
            if let Some(title) = between("==") {
                sections.push(Section {
                    title: title.to_owned(),
                    ..Section::default()
                });
            } else if let Some(path) = between("--") {
                section.files.push((path.to_owned(), String::new()));
            } else if let Some((_, content)) = section.files.last_mut() {
                content.extend([line, "\n"]);
            } else {
                section.add(
                    shlex::split(line)
                        .unwrap_or_else(|| panic!("{name}: unclosed quote in {line:?}")),
                );
            }
        }
        let base = sections.remove(0);
        assert!(!sections.is_empty(), "{name} has no change");
        assert!(
            base.checks.is_empty(),
            "{name} has a check before its first change"
        );
        Self {
            name,
            base,
            changes: sections,
        }
    }
}

#[derive(Default)]
struct Section {
    title: String,
    files: Vec<(String, String)>,
    commands: Vec<(String, Vec<String>)>,
    checks: BTreeMap<String, Vec<String>>,
}

impl Section {
    fn add(&mut self, words: Vec<String>) {
        let mut words = words.into_iter();
        match words.next() {
            Some(check) if CHECKS.contains(&check.as_str()) => {
                self.checks.entry(check).or_default().extend(words)
            }
            Some(verb) => self.commands.push((verb, words.collect())),
            None => {}
        }
    }

    fn check(&self, name: &str) -> Vec<&str> {
        self.checks
            .get(name)
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect()
    }

    fn apply(&self, repo: &Repo) {
        for (path, content) in &self.files {
            repo.write(path, format!("{}\n", content.trim_end_matches('\n')));
        }
        for (verb, arguments) in &self.commands {
            match (verb.as_str(), arguments.as_slice()) {
                ("link", [path, target]) => _ = repo.link(path, target),
                ("move", [from, to]) => fs::rename(repo.top().join(from), repo.fresh(to)).unwrap(),
                (verb, paths) => paths.iter().for_each(|path| act_on(repo, verb, path)),
            }
        }
    }

    fn judge(&self, repo: &Repo, revisions: &[&str]) -> Vec<String> {
        let mut command = repo.tfaffected(
            &[
                &["list", "--format", "json"],
                revisions,
                &self.check("args"),
            ]
            .concat(),
        );
        let outcome = command
            .current_dir(repo.top().join(self.check("cd").first().unwrap_or(&".")))
            .run();
        if outcome.code != Some(0) {
            return vec![format!(
                "exit {:?}: {}",
                outcome.code,
                outcome.stderr.trim()
            )];
        }
        match serde_json::from_str(&outcome.stdout) {
            Ok(report) => self.compare(&report),
            Err(error) => vec![format!("no report: {error}")],
        }
    }

    fn compare(&self, report: &Report) -> Vec<String> {
        let mut faults = Vec::new();
        for (check, mut got) in [
            ("expect", report.having(&["added", "changed"])),
            ("assumed", report.having(&["assumed"])),
            ("dependent", report.having(&["dependent", "dependency"])),
            (
                "removed",
                report
                    .removed
                    .iter()
                    .map(|root| root.path.as_str())
                    .collect(),
            ),
        ] {
            let mut want = self.check(check);
            want.sort_unstable();
            got.sort_unstable();
            if got != want {
                faults.push(format!("{check}: want {want:?}, got {got:?}"));
            }
        }
        let moves = report
            .removed
            .iter()
            .filter_map(|root| Some([root.path.as_str(), root.moved_to.as_deref()?]));
        let moved: Vec<&str> = moves.flatten().collect();
        if moved != self.check("moved") {
            faults.push(format!(
                "moved: want {:?}, got {moved:?}",
                self.check("moved")
            ));
        }
        let unwarned = self
            .check("warn")
            .into_iter()
            .filter(|code| !report.warnings.iter().any(|it| it.code == *code));
        faults.extend(unwarned.map(|code| format!("no warning {code}")));
        let wave_of = |path: &&str| {
            report
                .roots
                .iter()
                .find(|root| root.path == *path)
                .map(|root| root.wave)
        };
        let waves: Vec<Option<u32>> = self.check("order").iter().map(wave_of).collect();
        if waves.contains(&None) || !waves.is_sorted_by(|earlier, later| earlier < later) {
            faults.push(format!(
                "order: {:?} have waves {waves:?}",
                self.check("order")
            ));
        }
        let unexplained = report
            .roots
            .iter()
            .filter(|root| root.status == "changed" && root.reasons.is_empty());
        faults.extend(unexplained.map(|root| format!("{} has no reason", root.path)));
        faults
    }
}

fn act_on(repo: &Repo, verb: &str, name: &str) {
    let path = repo.top().join(name);
    let text = || fs::read_to_string(&path).unwrap();
    match verb {
        "backend" => _ = repo.backend(name),
        "create" => _ = repo.write(name, format!("# {name}\n")),
        "edit" => _ = repo.edit(name),
        "delete" => _ = repo.delete(name),
        "chmod" => fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap(),
        "windows" => fs::write(&path, format!("\u{feff}{}", text().replace('\n', "\r\n"))).unwrap(),
        "latin1" => fs::write(
            &path,
            Vec::from_iter(text().chars().map(|it| u8::try_from(it).unwrap())),
        )
        .unwrap(),
        _ => panic!("unknown command, or wrong number of arguments: {verb} {name}"),
    }
}

/// The part of `--format json` that cases check.
#[derive(Deserialize)]
struct Report {
    roots: Vec<Root>,
    removed: Vec<Removed>,
    warnings: Vec<Warning>,
}

impl Report {
    fn having(&self, statuses: &[&str]) -> Vec<&str> {
        self.roots
            .iter()
            .filter(|root| statuses.contains(&&*root.status))
            .map(|root| root.path.as_str())
            .collect()
    }
}

#[derive(Deserialize)]
struct Root {
    path: String,
    status: String,
    wave: u32,
    reasons: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Removed {
    path: String,
    moved_to: Option<String>,
}

#[derive(Deserialize)]
struct Warning {
    code: String,
}
