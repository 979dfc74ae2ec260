//! The claim that nothing is missed: whatever an evaluation learns of the repository is among its inputs.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::format::{File, Tree};
use super::{all_repositories, analyse, assert_none, base_repositories, snapshot};

use crate::analysis::{Analysis, Comparison, Cosmetic};
use crate::discover::Survey;
use crate::graph::{ChangeSet, ChangedFile, Deployment, Inputs};
use crate::load::{self, Request, Shortcuts, Store};
use crate::names::CONFIG_FILE;
use crate::repo::{Question, RepoPath, diff};

fn assert_no_faults(repositories: Vec<(String, Tree)>, find: fn(&Tree) -> Vec<String>) {
    let faults: Vec<String> = repositories
        .into_par_iter()
        .flat_map_iter(|(name, tree)| {
            let faults = find(&tree).into_iter();
            faults.map(move |fault| format!("{name}: {fault}"))
        })
        .collect();
    assert_none(&faults);
}

#[test]
fn every_question_to_the_repository_is_covered_by_an_input() {
    assert_no_faults(all_repositories(), unrecorded_questions);
}

#[test]
fn a_change_that_no_input_sees_leaves_the_evaluation_as_it_was() {
    assert_no_faults(base_repositories(), unseen_differences);
}

/// The check above must be able to fail.
#[test]
fn a_question_is_not_covered_by_the_inputs_of_another_root() {
    let mut tree = Tree::new();
    for root in ["a", "b"] {
        tree.insert(
            format!("{root}/main.tf"),
            File::Plain(b"provider \"aws\" {}\n".to_vec()),
        );
    }
    let analysis = analyse(&tree, Shortcuts::On);
    let [a, b] = analysis.graph.deployments.values() else {
        panic!("there should be two roots");
    };
    let question = Question::Content(a.path.child("main.tf"));
    assert!(is_covered(&analysis, a, &question));
    assert!(!is_covered(&analysis, b, &question));
}

/// What evaluating `dir` asks of the snapshot, with a store that remembers no earlier answer.
fn questions_of(analysis: &Analysis, dir: &RepoPath) -> (Vec<Question>, Deployment) {
    let snapshot = &analysis.store.snapshot;
    let store = Store::new(snapshot.clone(), Shortcuts::Off);
    let dialect = analysis.dialect_of(dir);
    snapshot.take_questions();
    let loaded = load::load(&store, dialect, &Request::plain(dir, &analysis.rules));
    (
        snapshot.take_questions(),
        Deployment::clone(&loaded.deployment),
    )
}

fn unrecorded_questions(tree: &Tree) -> Vec<String> {
    let analysis = analyse(tree, Shortcuts::On);
    let mut faults = Vec::new();
    for dir in analysis.graph.root_paths() {
        let (questions, deployment) = questions_of(&analysis, dir);
        assert!(!questions.is_empty());
        for question in BTreeSet::from_iter(questions) {
            if !is_covered(&analysis, &deployment, &question) {
                faults.push(format!("{dir} does not record {question:?}"));
            }
        }
    }
    faults
}

/// Whether an input would see another answer: new content, or a link in the place of whatever is there.
fn is_covered(analysis: &Analysis, deployment: &Deployment, question: &Question) -> bool {
    let (Question::Entry(path) | Question::Listing(path) | Question::Content(path)) = question;
    if path.is_top() {
        return true;
    }
    let owner = analysis.rules.owner_of(&analysis.store.snapshot, path);
    let mut change = ChangedFile::edit(path.clone(), owner);
    change.leaf.redirects = !matches!(question, Question::Content(_));
    change.leaf.hides_target = change.leaf.redirects;
    // Beneath a link, the link answers for the path.
    if let Some(link) = analysis.store.snapshot.resolve(path).links.first() {
        change.leaf.path = link.clone();
    }
    !ChangeSet::new(vec![change])
        .hits(deployment.inputs.iter())
        .is_empty()
}

/// Spoils, deletes and creates one file at a time, and evaluates every directory again.
fn unseen_differences(tree: &Tree) -> Vec<String> {
    let before = analyse(tree, Shortcuts::On);
    let mut faults = Vec::new();
    for (what, changed) in variations(tree, &before) {
        let store = before.store.beside(snapshot(&changed));
        // Seen from the original, the variation is the base.
        let changes = diff(&store.snapshot, &before.store.snapshot);
        let comparison = Comparison::new(
            &before,
            Some(store.snapshot.clone()),
            changes,
            Cosmetic::Counts,
        );
        for survey in &before.surveys {
            let deployment = &survey.loaded.deployment;
            if !comparison
                .evidence
                .changes
                .hits(deployment.inputs.iter())
                .is_empty()
            {
                continue;
            }
            let again = Survey::of_each(&store, std::slice::from_ref(survey.dir()), &before.rules);
            if again.first().map(|again| results(&again.loaded.deployment))
                != Some(results(deployment))
            {
                faults.push(format!("{} differs unseen after {what}", survey.dir()));
            }
        }
    }
    faults
}

/// All that loading found. Incidental inputs only watch for what may come, so they may differ.
fn results(deployment: &Deployment) -> Deployment {
    let mut inputs = Inputs::default();
    for input in deployment.inputs.listed() {
        inputs.push(input.clone());
    }
    Deployment {
        inputs,
        ..deployment.clone()
    }
}

fn variations(tree: &Tree, analysis: &Analysis) -> Vec<(String, Tree)> {
    const OTHER_TEXT: &[u8] = b"other = \"../elsewhere/x.json\"\n";
    // These are knowledge about the pipeline, and no inputs.
    let is_input = |path: &&String| *path != CONFIG_FILE && !path.ends_with(".gitignore");
    let mut variations = Vec::new();
    for path in tree.keys().filter(is_input) {
        let mut edited = tree.clone();
        edited.insert(path.clone(), File::Plain(OTHER_TEXT.to_vec()));
        variations.push((format!("an edit to {path}"), edited));

        let mut without = tree.clone();
        without.remove(path);
        variations.push((format!("the deletion of {path}"), without));
    }
    for path in places_asked_in_vain(analysis) {
        let mut with = tree.clone();
        with.insert(path.to_string(), File::Plain(OTHER_TEXT.to_vec()));
        variations.push((format!("the creation of {path}"), with));
    }
    variations
}

/// The paths that some root asks about, and where a file could be made.
fn places_asked_in_vain(analysis: &Analysis) -> BTreeSet<RepoPath> {
    let snapshot = &analysis.store.snapshot;
    let is_free = |path: &RepoPath| {
        let nearest = path
            .ancestors()
            .find_map(|above| Some((snapshot.node(&above)?, above)));
        nearest.is_some_and(|(node, above)| node.is_dir() && above != *path)
    };
    let mut places = BTreeSet::new();
    for dir in analysis.graph.root_paths() {
        for question in questions_of(analysis, dir).0 {
            let (Question::Entry(path) | Question::Listing(path) | Question::Content(path)) =
                question;
            places.insert(path);
        }
    }
    places.retain(is_free);
    places
}
