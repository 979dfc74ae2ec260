//! Whether a program that runs during a plan reads a wrapper's inputs, which it gets as `TF_VAR_` variables.

use rustc_hash::FxHashSet;

use super::describer::Describer;
use super::term::{Node, Term};
use crate::eval::Value;
use crate::limits;
use crate::load::Role;
use crate::load::paths::PathArguments;
use crate::load::pipeline::VARIABLE_PREFIX;
use crate::load::view::{File, Origin, View};
use crate::repo::RepoPath;

/// These read `TF_VAR_` variables without naming one.
const READING_PROGRAMS: [&str; 4] = ["terraform", "tofu", "terragrunt", "tflint"];

/// A hook or an `external` data source.
pub(crate) struct Program<'a> {
    pub(crate) describer: &'a Describer<'a>,
    pub(crate) view: &'a View<'a>,
    /// The directories that it may start in.
    pub(crate) dirs: &'a [&'a RepoPath],
    /// Its words, as a list.
    pub(crate) command: Term,
    /// Its `working_dir` argument.
    pub(crate) working_dir: Option<Term>,
}

impl Program<'_> {
    /// Whether its command names such a variable, or a file that does, by way of any number of other files.
    pub(crate) fn may_read_inputs(&self) -> bool {
        let command = self.describer.approximate(self.command);
        let words = command.rounds().unwrap_or_default();
        let Some(program) = words.first().and_then(|word| word.value.as_exact()) else {
            return true;
        };
        if READING_PROGRAMS.contains(&program) || self.spells_variable() {
            return true;
        }
        let working_dir = self
            .working_dir
            .map_or(Value::Null, |dir| self.describer.approximate(dir));

        let Some(mut pending) = self.files_named(&command, &working_dir, None) else {
            return true;
        };
        let mut seen = FxHashSet::default();
        while let Some(file) = pending.pop() {
            if !seen.insert(file.real.clone()) {
                continue;
            }
            let text = self.view.text(&file);
            if seen.len() > limits::GUESSED_FILES || !text.is_known() || names_variable(&text) {
                return true;
            }
            match self.files_named(&text, &working_dir, Some(&file.path.dir())) {
                Some(files) => pending.extend(files),
                None => return true,
            }
        }
        false
    }

    /// Whether any known part of the command names such a variable.
    fn spells_variable(&self) -> bool {
        let mut pending = vec![self.command];
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            let node = self.describer.terms.node(term);
            if matches!(&*node, Node::Known(value, _) if names_variable(value)) {
                return true;
            }
            if seen.insert(term) {
                pending.extend(node.operands());
            }
        }
        false
    }

    /// The files that the words of `command` name. A script's words may also start in its own directory, `script_dir`.
    fn files_named(
        &self,
        command: &Value,
        working_dir: &Value,
        script_dir: Option<&RepoPath>,
    ) -> Option<Vec<File>> {
        self.view.files_taken_in(|view| {
            for dir in self.dirs.iter().copied().chain(script_dir) {
                let paths = PathArguments {
                    view,
                    origin: &Origin::own(dir),
                    dir,
                    own_dir: dir,
                };
                paths.note_as(Role::Command, command);
                paths.note_command_in(working_dir, command);
            }
        })
    }
}

fn names_variable(value: &Value) -> bool {
    value.any_text(&|text| text.contains(VARIABLE_PREFIX))
}
