//! What is refused or pointed out before anything is run.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use petgraph::graph::DiGraph;

use super::console::Console;
use super::session::Session;
use crate::graph::{Deployment, EnvironmentSource, Graph, RootKind, Rules};
use crate::names;
use crate::output::environment_blocks;
use crate::repo::{ChangeKind, Git, RepoPath, diff};
use crate::run::Task;
use crate::select::Report;
use crate::warning::some_of;

pub(super) fn refuse_cycles(tasks: &[Task]) -> Result<()> {
    let mut edges = Vec::new();
    for (index, task) in tasks.iter().enumerate() {
        for &predecessor in &task.follows {
            edges.push((index, predecessor));
        }
    }
    let groups = petgraph::algo::kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(edges));
    let Some(mut cycle) = groups.into_iter().find(|members| members.len() > 1) else {
        return Ok(());
    };
    cycle.sort_unstable();
    bail!(
        "nothing was run, because these roots form a dependency cycle: {}. Break it, or run them one at a time by \
         naming each as the PATH",
        some_of(cycle.iter().map(|member| &tasks[member.index()].name))
    )
}

/// A command can change infrastructure, so an environment's files and state must be certain. `graph` has all
/// deployments, since an environment is no safer when its sibling is not run.
pub(super) fn refuse_doubtful_environments(chosen: &[&Deployment], graph: &Graph) -> Result<()> {
    let mut doubts = Vec::new();
    let mut roots = Vec::new();
    let mut cure = "Check the blocks above";
    for deployment in chosen {
        let Some(environment) = &deployment.environment else {
            continue;
        };
        let name = deployment.name();
        if let Some(sibling) = graph.sibling_with_same_state(deployment) {
            doubts.push(format!("{name} may have the state of {}", sibling.name()));
            cure =
                "Give the blocks above the `workspace` or `backend_config` that your pipeline uses";
        } else if let Some(doubt) = &environment.doubt {
            doubts.push(format!("{name} {doubt}"));
            cure = "Make the blocks above pass what your pipeline passes";
        } else if environment.source == EnvironmentSource::Guess {
            doubts.push(format!("{name} is only a guess"));
        } else {
            continue;
        }
        roots.push(&deployment.path);
    }
    if doubts.is_empty() {
        return Ok(());
    }

    roots.sort_unstable();
    roots.dedup();
    let ids = roots.into_iter().flat_map(|root| graph.of_root(root));
    let blocks = environment_blocks(ids.map(|id| &*graph[id]));
    writeln!(io::stderr(), "{blocks}").ok();
    bail!(
        "nothing was run, because {}. {cure}, and put them in .tfaffected.hcl",
        some_of(doubts)
    )
}

/// For an output from which a person or another system goes on to plan and apply.
pub(super) fn note_doubtful_environments<'a>(
    chosen: impl IntoIterator<Item = &'a Deployment>,
    graph: &Graph,
    console: &Console,
) {
    let mut names = Vec::new();
    let mut doubts = Vec::new();
    for deployment in chosen {
        let Some(environment) = &deployment.environment else {
            continue;
        };
        if graph.sibling_with_same_state(deployment).is_some() {
            names.push(deployment.name());
        } else if let Some(doubt) = &environment.doubt {
            doubts.push(format!("{} {doubt}", deployment.name()));
        }
    }
    if !doubts.is_empty() {
        console.note(&format!(
            "{}. Before you apply, declare what your pipeline passes. \
             `tfaffected environments --format hcl` prints blocks to start from",
            some_of(doubts)
        ));
    }
    if !names.is_empty() {
        console.note(&format!(
            "nothing here keeps the states of these apart from their roots' other environments: {}. \
             Before you apply, declare the workspace or backend settings of each. \
             `tfaffected environments --format hcl` prints blocks to start from",
            some_of(names)
        ));
    }
}

/// For a command that takes each root once, whatever its environments.
pub(super) fn note_ignored_environments(report: &Report, console: &Console) {
    let mut roots = Vec::new();
    for listed in &report.roots {
        if listed.root.environment.is_none() && report.has_environments(listed.path()) {
            roots.push(listed.path());
        }
    }
    if !roots.is_empty() {
        console.note(&format!(
            "these roots have environments, and get none of their settings: {}. Pass --each-environment",
            some_of(roots)
        ));
    }
}

/// For a command that starts in a stack's own directory, from where it reaches every unit.
pub(super) fn note_whole_stacks(report: &Report, console: &Console) {
    let stacks = report.partly_listed_stacks();
    if stacks.is_empty() {
        return;
    }
    console.note(&format!(
        "these stacks are run as a whole, with units that are unaffected or excluded: {}. Pass --each-unit to start in the units instead",
        some_of(stacks)
    ));
}

/// For a command that is meant to start in units. `report` is by unit.
pub(super) fn note_undivided_stacks(report: &Report, console: &Console) {
    let mut stacks = Vec::new();
    for root in report.roots.iter().map(|listed| &listed.root) {
        if root.kind == RootKind::TerragruntStack && root.unit.is_none() {
            stacks.push(root.name());
        }
    }
    if !stacks.is_empty() {
        console.note(&format!(
            "these stacks are listed as a whole, so the command starts in their own directories, which are no units: {}. \
             Where it finds a {}, it must call `terragrunt stack run`",
            some_of(stacks),
            names::UNIT_STACK_FILE
        ));
    }
}

/// The stack's entry would say that they are applied too.
pub(super) fn refuse_excluded_units(report: &Report, rules: &Rules) -> Result<()> {
    let units = report.excluded_units(rules);
    ensure!(
        units.is_empty(),
        "nothing was recorded or run, because the record has one entry for a whole stack, and these units are \
         excluded: {}. Include them, or exclude their stack and apply it without --record",
        some_of(units)
    );
    Ok(())
}

/// The record names a commit, so that must be what runs. What `init` and `apply` leave behind does not count.
pub(super) fn refuse_uncommitted_changes(session: &Session, git: &Git) -> Result<()> {
    let mut edited = Vec::new();
    for change in diff(&session.range.head, &git.work_tree()?) {
        let name = change.path.name();
        // The rules are read from the commit, so a new file of them would be passed over in silence.
        let steers_the_run = names::is_configuration(name)
            || names::is_variable_file(name)
            || change.path == RepoPath::top().child(names::CONFIG_FILE);
        if name != names::LOCK_FILE && (change.kind != ChangeKind::Added || steers_the_run) {
            edited.push(change.path);
        }
    }
    ensure!(
        edited.is_empty(),
        "nothing was recorded or run, because these files differ from HEAD: {}. Commit them, or let git ignore them",
        some_of(edited)
    );
    Ok(())
}
