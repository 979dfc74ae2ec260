//! `trigger-empty`, `trigger-gap` and `trigger-dead`: HCP Terraform workspaces whose runs do not start when they should.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Subject;
use super::triggers::{Kind, Trigger, certain_files, certain_inputs};
use crate::analysis::Analysis;
use crate::declared::{Filter, Workspace};
use crate::declared::{Repository, ThisRepository};
use crate::finding::{Fault, Finding};
use crate::graph::{Deployment, FileSet};
use crate::quote;
use crate::repo::Snapshot;
use crate::repo::{Node, RepoPath};
use crate::triggers::{Coverage, Glob, fewest};
use crate::warning::some_of;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    if subject.workspaces.values().iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let analysis = subject.analysis;
    let configured: BTreeSet<&RepoPath> = analysis.layout.dirs.iter().collect();
    // Every repository has a top, so there the triggers must name something that is here.
    let is_here = |workspace: &Workspace, dir: &RepoPath| {
        configured.contains(dir)
            && (!dir.is_top() || names_a_folder(&workspace.filter, &analysis.store.snapshot))
    };
    let declared = subject.workspaces.iter();
    let declared = declared.map(|(id, workspaces)| (&analysis.graph[id].path, &workspaces[..]));
    let this_repository = ThisRepository::new(declared, is_here);
    let coverage = Coverage::new(analysis);

    let mut findings = Vec::new();
    for (declarer, workspaces) in subject.workspaces.iter() {
        if subject.excluded.matches(&analysis.graph[declarer].path) {
            continue;
        }
        for workspace in workspaces
            .iter()
            .filter(|one| one.repository != Repository::None)
        {
            let dir = if this_repository.is_followed_by(&analysis.graph[declarer].path, workspace) {
                workspace.working_directory.as_ref()
            } else {
                None
            };
            // It concerns both the root that declares it and the root that it runs.
            if subject.is_reported[declarer] || dir.is_some_and(|dir| subject.covers(dir)) {
                let check = WorkspaceCheck {
                    analysis,
                    coverage: &coverage,
                    workspace,
                };
                findings.extend(check.run(dir));
            }
        }
    }
    findings
}

struct WorkspaceCheck<'a> {
    analysis: &'a Analysis,
    coverage: &'a Coverage<'a>,
    workspace: &'a Workspace,
}

/// The inputs that no trigger matches.
struct Gap {
    files: BTreeSet<RepoPath>,
    /// What would match them.
    globs: Vec<Glob>,
}

impl WorkspaceCheck<'_> {
    /// `dir` is the working directory, when that is known to be of this repository.
    fn run(&self, dir: Option<&RepoPath>) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(dir) = dir
            && self.analysis.store.snapshot.resolve(dir).node.is_none()
        {
            findings.push(self.absent_directory(dir));
        }
        let deployment = dir.and_then(|dir| self.deployment_in(dir));
        match (&self.workspace.filter, deployment.as_deref()) {
            (Filter::Empty, deployment) => findings.push(self.no_triggers(deployment)),
            (Filter::Patterns(texts), Some(deployment)) => {
                findings.extend(self.check_triggers(deployment, texts, Kind::Pattern));
            }
            (Filter::Prefixes(texts), Some(deployment)) => {
                findings.extend(self.check_triggers(deployment, texts, Kind::Prefix));
            }
            (Filter::Other, _) | (_, None) => {}
        }
        findings
    }

    fn deployment_in(&self, dir: &RepoPath) -> Option<Arc<Deployment>> {
        let resolved = self.analysis.store.snapshot.resolve(dir);
        if !resolved.node.is_some_and(Node::is_dir) {
            return None;
        }
        let dir = resolved.path?;
        Some(match self.analysis.graph.find(&dir) {
            Some(id) => self
                .own_environment(&dir)
                .unwrap_or(&self.analysis.graph[id])
                .clone(),
            // A working directory needs neither a backend nor a provider block, so it may not be found as a root.
            None => self.analysis.load_directory(&dir).deployment,
        })
    }

    /// The environment of `root` that runs in this workspace, or failing that has its name.
    fn own_environment(&self, root: &RepoPath) -> Option<&Arc<Deployment>> {
        let graph = &self.analysis.environments;
        let name = Some(self.workspace.name.as_str());
        let runs_here = |deployment: &&Arc<Deployment>| {
            let environment = deployment.environment.as_ref();
            environment.and_then(|one| one.settings.workspace.as_deref()) == name
        };
        let all = || graph.of_root(root).map(|id| &graph[id]);
        all()
            .find(runs_here)
            .or_else(|| all().find(|deployment| deployment.environment_name() == name))
    }

    /// The inputs that count. With no telling which environment of a root this is, they are those that all have.
    fn certain_inputs<'d>(&'d self, deployment: &'d Deployment) -> FxHashSet<&'d FileSet> {
        let rules = &self.analysis.rules;
        let mut inputs = certain_inputs(deployment, rules);
        if deployment.environment.is_some() {
            return inputs;
        }
        let graph = &self.analysis.environments;
        for id in graph.of_root(&deployment.path) {
            if graph[id].environment.is_some() {
                let own = certain_inputs(&graph[id], rules);
                inputs.retain(|files| {
                    own.contains(files) || files.module() == Some(&deployment.path)
                });
            }
        }
        inputs
    }

    fn check_triggers(
        &self,
        deployment: &Deployment,
        texts: &[String],
        kind: Kind,
    ) -> Vec<Finding> {
        // What a negation does is not documented.
        if texts.iter().any(|text| text.starts_with('!')) {
            return Vec::new();
        }
        let needed = self.coverage.of_deployment(deployment);
        let mut findings = Vec::new();
        let mut live = Vec::new();
        for text in texts {
            let trigger = Trigger::new(text, kind);
            if self.is_live(&trigger, &needed) {
                live.push(trigger);
            } else {
                findings.push(self.dead_trigger(text, kind));
            }
        }
        let gap = self.gap(deployment, &live, kind);
        if !gap.files.is_empty() {
            findings.push(self.missed_inputs(&deployment.path, &gap, &live, kind));
        }
        findings
    }

    /// Whether it matches a file, or the place of one that the root looks for.
    fn is_live(&self, trigger: &Trigger<'_>, needed: &[Glob]) -> bool {
        trigger
            .globs
            .iter()
            .any(|glob| needed.iter().any(|input| glob.covers(input)) || self.matches_a_file(glob))
    }

    fn matches_a_file(&self, glob: &Glob) -> bool {
        let snapshot = &self.analysis.store.snapshot;
        let Some(base) = snapshot.node(&glob.base) else {
            return false;
        };
        let mut found = false;
        snapshot.for_each_leaf(&glob.base, base, &mut |file, _| {
            found = found || glob.matches(&file);
        });
        found
    }

    fn gap(&self, deployment: &Deployment, triggers: &[Trigger<'_>], kind: Kind) -> Gap {
        let root = &deployment.path;
        let starts_a_run = |file: &RepoPath| {
            let is_in_working_directory = kind == Kind::Prefix && root.contains(file);
            is_in_working_directory || triggers.iter().any(|trigger| trigger.matches(file))
        };
        let mut files = BTreeSet::new();
        let mut globs = Vec::new();
        for input in self.certain_inputs(deployment) {
            let mut missed = certain_files(self.analysis, input, root);
            missed.retain(|file| !starts_a_run(file));
            for glob in self.coverage.of_files(input) {
                if missed.iter().any(|file| glob.matches(file)) {
                    globs.push(glob);
                }
            }
            files.extend(missed);
        }
        Gap {
            files,
            globs: fewest(globs),
        }
    }

    fn absent_directory(&self, dir: &RepoPath) -> Finding {
        self.finding(
            Fault::TriggerDead,
            &format!("has the working directory {dir}, which is not in this repository"),
            "Correct working_directory, or remove the workspace",
        )
    }

    fn no_triggers(&self, deployment: Option<&Deployment>) -> Finding {
        let setting = match deployment {
            Some(deployment) => {
                let globs = self.coverage.of_deployment(deployment);
                let patterns: Vec<String> = globs.iter().map(Glob::for_hcp).collect();
                assignment(Kind::Pattern, &patterns)
            }
            None => Kind::Pattern.argument().to_owned(),
        };
        self.finding(
            Fault::TriggerEmpty,
            "has file triggers on but neither patterns nor prefixes, so its runs may stop without a word",
            &format!(
                "Set `{setting}`. If the working directory alone is meant, \
                 say so with `# tfaffected:allow trigger-empty`"
            ),
        )
    }

    fn dead_trigger(&self, text: &str, kind: Kind) -> Finding {
        let argument = kind.argument();
        self.finding(
            Fault::TriggerDead,
            &format!("has {text:?} among its {argument}, which matches nothing in this repository"),
            "Correct it or remove it. It starts at the repository's top",
        )
    }

    /// The cure keeps the `live` triggers, except for those that a new pattern makes needless.
    fn missed_inputs(
        &self,
        root: &RepoPath,
        gap: &Gap,
        live: &[Trigger<'_>],
        kind: Kind,
    ) -> Finding {
        let is_covered = |old: &Glob| gap.globs.iter().any(|new| new.covers(old));
        let mut entries = Vec::new();
        for trigger in live {
            if kind == Kind::Prefix || !trigger.globs.iter().all(is_covered) {
                entries.push(trigger.text.to_owned());
            }
        }
        entries.extend(gap.globs.iter().map(|glob| kind.entry_for(glob)));

        let files = some_of(&gap.files);
        self.finding(
            Fault::TriggerGap,
            &format!("starts no run for these inputs of {root}: {files}"),
            &format!("Set `{}`", assignment(kind, &entries)),
        )
    }

    /// `cause` goes on from the workspace's name.
    fn finding(&self, fault: Fault, cause: &str, cure: &str) -> Finding {
        let Workspace { name, site, .. } = self.workspace;
        Finding::new(fault, site, format!("workspace {name:?} {cause}"), cure)
    }
}

/// Such as `trigger_patterns = ["/live/app/**/*"]`.
fn assignment(kind: Kind, entries: &[String]) -> String {
    let quoted: Vec<String> = entries.iter().map(|entry| quote::hcl(entry)).collect();
    format!("{} = [{}]", kind.argument(), quoted.join(", "))
}

/// Whether a pattern or prefix starts with a folder at the top of `snapshot`.
fn names_a_folder(filter: &Filter, snapshot: &Snapshot) -> bool {
    let (Filter::Patterns(texts) | Filter::Prefixes(texts)) = filter else {
        return false;
    };
    texts
        .iter()
        .filter_map(|text| text.split('/').find(|name| !matches!(*name, "" | ".")))
        .any(|first| snapshot.dir(&RepoPath::top().child(first)).is_some())
}
