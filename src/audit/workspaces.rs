//! `trigger-empty`, `trigger-gap` and `trigger-dead`: HCP Terraform workspaces whose runs do not start when they should.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Subject;
use super::repositories::Ours;
use crate::analysis::Analysis;
use crate::finding::{Fault, Finding};
use crate::graph::{Filter, Root, Target, Workspace};
use crate::load::{Candidate, names};
use crate::quote;
use crate::repo::{Node, RepoPath};
use crate::triggers::{Coverage, Glob, fewest};
use crate::warning::some_of;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let analysis = subject.analysis;
    if analysis
        .roots
        .iter()
        .all(|root| root.workspaces().is_empty())
    {
        return Vec::new();
    }
    let (ours, rules) = (
        Ours::new(analysis),
        Rules {
            analysis,
            coverage: Coverage::new(analysis),
        },
    );
    let mut findings = Vec::new();
    for (index, declarer) in analysis
        .roots
        .iter()
        .enumerate()
        .filter(|(_, by)| !subject.is_excluded(&by.root.path))
    {
        for workspace in declarer.workspaces() {
            let dir = workspace
                .working_directory
                .as_ref()
                .filter(|_| ours.has(index, workspace));
            // It concerns both the root that declares it and the root that it runs.
            if subject.is_reported[index] || dir.is_some_and(|dir| subject.covers(dir)) {
                findings.extend(rules.check(workspace, dir));
            }
        }
    }
    findings
}

struct Rules<'a> {
    analysis: &'a Analysis,
    coverage: Coverage<'a>,
}

/// One of a workspace's patterns or prefixes.
struct Trigger<'a> {
    text: &'a str,
    globs: Vec<Glob>,
}

impl<'a> Trigger<'a> {
    /// Where the documentation is silent, the reading is the one that matches more.
    fn new(text: &'a str, is_prefix: bool) -> Self {
        let bare = text
            .trim()
            .trim_start_matches("./")
            .trim_start_matches('/')
            .replace('?', "*");
        let start = if is_prefix && !bare.ends_with('/') {
            format!("{bare}*")
        } else {
            bare
        };
        let mut globs = Glob::covering(&RepoPath::top(), &start);
        if is_prefix || globs.iter().all(Glob::is_exact) {
            globs.extend(Glob::covering(&RepoPath::top(), &format!("{start}/**")));
        }
        Self { text, globs }
    }

    fn matches(&self, path: &RepoPath) -> bool {
        self.globs.iter().any(|glob| glob.matches(path))
    }
}

impl Rules<'_> {
    /// `dir` is the working directory, when that is known to be of this repository.
    fn check(&self, workspace: &Workspace, dir: Option<&RepoPath>) -> Vec<Finding> {
        let (name, mut findings) = (&workspace.name, Vec::new());
        let mut report = |fault, cause: String, cure: String| {
            findings.push(Finding::new(
                fault,
                &workspace.site,
                format!("workspace {name:?} {cause}"),
                cure,
            ));
        };
        let place = dir.map(|dir| self.analysis.store.snapshot.resolve(dir));
        if let Some(dir) = dir.filter(|_| place.as_ref().is_some_and(|place| place.node.is_none()))
        {
            let cause = format!("has the working directory {dir}, which is not in this repository");
            report(
                Fault::TriggerDead,
                cause,
                "Correct working_directory, or remove the workspace".to_owned(),
            );
        }
        let dir = place
            .filter(|place| place.node.is_some_and(Node::is_dir))
            .and_then(|place| place.path);
        let root = dir.map(|dir| self.root_in(&dir));
        let (key, texts) = match &workspace.filter {
            Filter::Other => return findings,
            Filter::Empty => {
                let cause = "has file triggers on but neither patterns nor prefixes, so its runs may stop without a word";
                report(
                    Fault::TriggerEmpty,
                    cause.to_owned(),
                    self.cure_for_empty(root.as_deref()),
                );
                return findings;
            }
            Filter::Patterns(texts) => ("trigger_patterns", texts),
            Filter::Prefixes(texts) => ("trigger_prefixes", texts),
        };
        // What a negation does is not documented.
        let Some(root) = root.filter(|_| !texts.iter().any(|text| text.starts_with('!'))) else {
            return findings;
        };
        let is_prefix = matches!(workspace.filter, Filter::Prefixes(_));
        let triggers = texts.iter().map(|text| Trigger::new(text, is_prefix));
        let needed = self.coverage.of_root(&root);
        let (live, dead): (Vec<_>, Vec<_>) =
            triggers.partition(|trigger| self.is_live(trigger, &needed));
        for Trigger { text, .. } in dead {
            let cause =
                format!("has {text:?} among its {key}, which matches nothing in this repository");
            report(
                Fault::TriggerDead,
                cause,
                "Correct it or remove it. It starts at the repository's top".to_owned(),
            );
        }

        let is_seen = |file: &RepoPath| {
            (is_prefix && root.path.contains(file))
                || live.iter().any(|trigger| trigger.matches(file))
        };
        let (mut missed, mut additions) = (BTreeSet::new(), Vec::new());
        for (files, globs) in self.inputs(&root) {
            let unseen: Vec<RepoPath> = files.into_iter().filter(|file| !is_seen(file)).collect();
            additions.extend(
                globs
                    .into_iter()
                    .filter(|glob| unseen.iter().any(|file| glob.matches(file))),
            );
            missed.extend(unseen);
        }
        if !missed.is_empty() {
            let additions = fewest(additions);
            let is_replaced = |trigger: &Trigger<'_>| {
                trigger
                    .globs
                    .iter()
                    .all(|old| additions.iter().any(|new| !is_prefix && new.covers(old)))
            };
            let kept = live
                .iter()
                .filter(|trigger| !is_replaced(trigger))
                .map(|trigger| trigger.text.to_owned());
            let added = additions.iter().map(|glob| {
                if is_prefix {
                    format!("/{}", glob.base.as_str())
                } else {
                    glob.for_hcp()
                }
            });
            let cause = format!(
                "starts no run for these inputs of {}: {}",
                root.path,
                some_of(missed)
            );
            report(
                Fault::TriggerGap,
                cause,
                format!("Set `{key} = {}`", list(kept.chain(added))),
            );
        }
        findings
    }

    /// A working directory needs neither a backend nor a provider block, so it may not have been found as a root.
    fn root_in(&self, dir: &RepoPath) -> Arc<Root> {
        match self.analysis.graph.find(dir) {
            Some(index) => self.analysis.graph.roots[index].clone(),
            None => Candidate::of_directory(&self.analysis.store, dir).root,
        }
    }

    fn cure_for_empty(&self, root: Option<&Root>) -> String {
        let patterns = root.map(|root| list(self.coverage.of_root(root).iter().map(Glob::for_hcp)));
        format!(
            "Set `trigger_patterns{}`. If the working directory alone is meant, say so with `# tfaffected:allow trigger-empty`",
            patterns
                .map(|patterns| format!(" = {patterns}"))
                .unwrap_or_default()
        )
    }

    /// Whether it matches a file, or the place of one that the root looks for.
    fn is_live(&self, trigger: &Trigger<'_>, needed: &[Glob]) -> bool {
        let is_awaited = |glob: &Glob| needed.iter().any(|input| glob.covers(input));
        trigger.globs.iter().any(|glob| {
            is_awaited(glob) || !self.files(&glob.base, |file| glob.matches(file)).is_empty()
        })
    }

    /// For each input, the files that certainly bear on the plan, and the globs that cover it.
    fn inputs(&self, root: &Root) -> Vec<(Vec<RepoPath>, Vec<Glob>)> {
        let targets = root
            .inputs
            .looks
            .iter()
            .map(|look| &look.target)
            .filter(|target| !target.has_unknown_part());
        let mut inputs: Vec<_> = targets
            .map(|target| (self.files_of(target, root), self.coverage.of_target(target)))
            .collect();
        // A `watch` for all roots is for the files of a pipeline, which HCP Terraform does not run.
        let (graph, index) = (&self.analysis.graph, self.analysis.graph.find(&root.path));
        for watch in &self.analysis.rules.watches {
            if watch
                .roots
                .as_ref()
                .zip(index)
                .is_some_and(|(roots, index)| graph.named_by(roots).contains(&index))
            {
                let files = self.files(&RepoPath::top(), |file| watch.files.covers(file));
                inputs.push((files, self.coverage.of_watch(watch)));
            }
        }
        inputs
    }

    fn files_of(&self, target: &Target, root: &Root) -> Vec<RepoPath> {
        let snapshot = &self.analysis.store.snapshot;
        match target {
            Target::Module(path) | Target::File(path)
                if let Some(submodule) = self.coverage.submodule_around(path) =>
            {
                vec![submodule]
            }
            // A module owns other files too, but nothing shows that they matter unless they are read.
            Target::Module(dir) => {
                let is_settings = |name: &str| {
                    names::is_automatic_variable_file(name) || name == ".terraform.lock.hcl"
                };
                let is_loaded = |name: &str| {
                    names::is_module_file(name) || (*dir == root.path && is_settings(name))
                };
                let entries = snapshot.dir(dir).into_iter().flat_map(|dir| dir.entries());
                entries
                    .filter(|entry| is_loaded(&entry.name))
                    .map(|entry| dir.child(&entry.name))
                    .collect()
            }
            Target::File(path) => self.files(path, |file| file == path),
            Target::Files(files) => self.files(&files.base, |file| files.contains(file)),
            Target::Upward { .. } => Vec::new(),
        }
    }

    fn files(&self, base: &RepoPath, is_wanted: impl Fn(&RepoPath) -> bool) -> Vec<RepoPath> {
        let (snapshot, mut files) = (&self.analysis.store.snapshot, Vec::new());
        if let Some(node) = snapshot.node(base) {
            snapshot.for_each_leaf(base, node, &mut |file, _| {
                files.extend(is_wanted(&file).then_some(file))
            });
        }
        files
    }
}

fn list(texts: impl Iterator<Item = String>) -> String {
    format!(
        "[{}]",
        texts
            .map(|text| quote::hcl(&text))
            .collect::<Vec<_>>()
            .join(", ")
    )
}
