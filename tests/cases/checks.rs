//! Compares a report with what the checks of a change ask for.

use serde::Deserialize;
use serde_json::Value;

use crate::format::Section;

/// The part of `--format json` that cases check.
#[derive(Deserialize)]
struct Report {
    roots: Vec<Root>,
    removed: Vec<Removed>,
    warnings: Vec<Warning>,
}

#[derive(Deserialize)]
struct Root {
    path: String,
    status: String,
    wave: u32,
    reasons: Vec<Reason>,
    #[serde(default)]
    environments: Vec<Environment>,
    units: Option<Vec<Unit>>,
}

#[derive(Deserialize)]
struct Unit {
    path: String,
}

#[derive(Deserialize)]
struct Reason {
    file: String,
    via: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    kind: String,
}

#[derive(Deserialize)]
struct Environment {
    name: String,
}

#[derive(Deserialize)]
struct Removed {
    path: String,
    moved_to: Option<String>,
}

#[derive(Deserialize)]
struct Warning {
    code: String,
    message: String,
}

impl Report {
    fn root(&self, path: &str) -> Option<&Root> {
        self.roots.iter().find(|root| root.path == path)
    }
}

/// One sentence for each way in which `report` is not what `change` states.
pub fn faults(change: &Section, report: &Value) -> Vec<String> {
    let report = match Report::deserialize(report) {
        Ok(report) => report,
        Err(error) => return vec![format!("not a report: {error}")],
    };
    let mut comparison = Comparison {
        change,
        report: &report,
        faults: Vec::new(),
    };
    comparison.statuses();
    comparison.removals();
    comparison.environments();
    comparison.units();
    comparison.order();
    comparison.reasons();
    comparison.warnings();
    comparison.faults
}

struct Comparison<'a> {
    change: &'a Section,
    report: &'a Report,
    faults: Vec<String>,
}

impl Comparison<'_> {
    fn same_set(&mut self, check: &str, mut got: Vec<&str>) {
        let mut want = self.change.check(check);
        want.sort_unstable();
        got.sort_unstable();
        if got != want {
            self.faults
                .push(format!("{check}: want {want:?}, got {got:?}"));
        }
    }

    fn statuses(&mut self) {
        let either = self.change.check("either");
        let check_for = |root: &Root| match root.status.as_str() {
            "added" | "changed" | "assumed" if either.contains(&root.path.as_str()) => {
                Some("either")
            }
            "added" | "changed" => Some("expect"),
            "assumed" => Some("assumed"),
            "dependent" | "dependency" => Some("dependent"),
            _ => None,
        };
        for check in ["expect", "assumed", "either", "dependent"] {
            let roots = self.report.roots.iter();
            let paths = roots
                .filter(|root| check_for(root) == Some(check))
                .map(|root| root.path.as_str());
            self.same_set(check, paths.collect());
        }
    }

    fn removals(&mut self) {
        let mut removed = Vec::new();
        let mut moved = Vec::new();
        for root in &self.report.removed {
            removed.push(root.path.as_str());
            if let Some(destination) = &root.moved_to {
                moved.extend([root.path.as_str(), destination]);
            }
        }
        self.same_set("removed", removed);
        let want = self.change.check("moved");
        if moved != want {
            self.faults
                .push(format!("moved: want {want:?}, got {moved:?}"));
        }
    }

    fn environments(&mut self) {
        if !self.change.has_check("environments") {
            return;
        }
        let mut listed = Vec::new();
        for root in &self.report.roots {
            for environment in &root.environments {
                listed.push(format!("{}:{}", root.path, environment.name));
            }
        }
        self.same_set("environments", listed.iter().map(String::as_str).collect());
    }

    fn units(&mut self) {
        if !self.change.has_check("units") {
            return;
        }
        let mut listed = Vec::new();
        for root in &self.report.roots {
            match &root.units {
                Some(units) => listed.extend(
                    units
                        .iter()
                        .map(|unit| unit.path.replace("/.terragrunt-stack/", ":")),
                ),
                None => listed.push(root.path.clone()),
            }
        }
        self.same_set("units", listed.iter().map(String::as_str).collect());
    }

    fn order(&mut self) {
        let paths = self.change.check("order");
        let waves: Vec<Option<u32>> = paths
            .iter()
            .map(|path| self.report.root(path).map(|root| root.wave))
            .collect();
        if waves.contains(&None) || !waves.is_sorted_by(|earlier, later| earlier < later) {
            self.faults
                .push(format!("order: {paths:?} have waves {waves:?}"));
        }
    }

    fn reasons(&mut self) {
        for root in &self.report.roots {
            if root.status == "changed" && root.reasons.is_empty() {
                self.faults.push(format!("{} has no reason", root.path));
            }
        }
        for line in self.change.check_lines("reason") {
            let [path, _file, ..] = line[..] else {
                panic!("`reason` needs a root and a file, and has {line:?}");
            };
            let want = &line[1..];
            let got: Vec<Vec<&str>> = match self.report.root(path) {
                Some(root) => root.reasons.iter().map(Reason::words).collect(),
                None => Vec::new(),
            };
            if !got.iter().any(|reason| reason == want) {
                self.faults
                    .push(format!("reason of {path}: want {want:?}, got {got:?}"));
            }
        }
    }

    fn warnings(&mut self) {
        let warnings = &self.report.warnings;
        for code in self.change.check("warn") {
            if !warnings.iter().any(|warning| warning.code == code) {
                self.faults.push(format!("no warning {code}"));
            }
        }
        if self.change.has_check("quiet") {
            for Warning { code, message } in warnings {
                self.faults.push(format!("quiet: got {code}: {message}"));
            }
        }
    }
}

impl Reason {
    /// As the check `reason` spells it: the file, then the kind of each step.
    fn words(&self) -> Vec<&str> {
        let mut words = vec![self.file.as_str()];
        words.extend(self.via.iter().map(|step| step.kind.as_str()));
        words
    }
}
