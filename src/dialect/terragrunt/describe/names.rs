//! The terms of the names and functions in a Terragrunt file.

use super::configuration::Configuration;
use super::merge;
use crate::dialect::terragrunt::config::{Config, ConfigFile, Part};
use crate::dialect::terragrunt::functions::{self, FROM_OUTSIDE, variables_as_json};
use crate::eval::Value;
use crate::eval::syntax::Expr;
use crate::graph::Via;
use crate::load::location::Location;
use crate::load::residual::{Files, Names, Node, Operation, Term};
use crate::load::variables::{VariableFile, holds_only_values};
use crate::load::view::File;
use crate::names::UNIT_STACK_FILE;

/// Their results follow from where files are.
const ABOUT_PATHS: [&str; 9] = [
    "find_in_parent_folders",
    "get_original_terragrunt_dir",
    "get_parent_terragrunt_dir",
    "get_path_from_repo_root",
    "get_path_to_repo_root",
    "get_repo_root",
    "get_terragrunt_dir",
    "path_relative_from_include",
    "path_relative_to_include",
];

pub(super) struct FileNames<'a> {
    configuration: &'a Configuration<'a>,
    part: Part<'a>,
    expr: &'a Expr,
    files: Files<'a>,
}

impl<'a> FileNames<'a> {
    /// For `expr`, which stands in `part`.
    pub(super) fn new(
        configuration: &'a Configuration<'a>,
        part: Part<'a>,
        expr: &'a Expr,
    ) -> Self {
        Self {
            configuration,
            part,
            expr,
            files: Files {
                describer: configuration.describer,
                reader: configuration.config.reader(part),
            },
        }
    }

    /// `include.LABEL.…`, or `include.…` for an include without a label.
    fn exposed(&self, names: &[&str]) -> (Term, usize) {
        let configuration = self.configuration;
        let labelled = |label: &str| -> Option<&ConfigFile> {
            let mut files = configuration.config.files.iter();
            files.find(|file| {
                file.include
                    .as_ref()
                    .is_some_and(|include| &*include.label == label)
            })
        };
        let by_label = names.first().and_then(|label| labelled(label));
        let Some(file) = by_label.or_else(|| labelled("")) else {
            return (configuration.describer.give_up(), 0);
        };
        let skipped = usize::from(by_label.is_some());
        configuration.require_exposed(if by_label.is_some() { names[0] } else { "" });
        match names[skipped..] {
            ["locals", name, ..] => (configuration.local(file, name), skipped + 2),
            [kind, ..] => (configuration.exposed_section(file, kind), skipped + 1),
            [] => (configuration.whole(file), skipped),
        }
    }

    /// What a stack gives the unit. It writes them to a file, so nothing but the values themselves arrives.
    fn values(&self) -> Term {
        let (describer, config) = (self.configuration.describer, self.configuration.config);
        let is_given = self.part.file.dir == config.dir && *config.values != Value::Null;
        if !is_given || !config.values.is_known() {
            return describer.give_up();
        }
        describer.terms.known(config.values.clone(), None)
    }

    /// A value that the pipeline may set, and otherwise is one of `defaults`.
    fn settable(&self, kind: &'static str, name: Term, defaults: &[Term]) -> Term {
        let terms = self.configuration.describer.terms;
        let operands = [terms.tagged(kind, vec![name])]
            .into_iter()
            .chain(defaults.iter().copied());
        terms.add(Node::Residual(Operation::Variable, operands.collect()))
    }

    fn feature(&self, name: &str) -> Term {
        let configuration = self.configuration;
        let describer = configuration.describer;
        let [name, default] = [name, "default"].map(|key| describer.terms.text(key));
        let mut defaults = Vec::new();
        for file in &configuration.config.files {
            let features = describer.entries(configuration.section(file, "feature"));
            let block = features
                .and_then(|features| features.get(&describer.terms.text_of(name)?).copied());
            defaults.extend(block.map(|block| describer.index(block, default)));
        }
        describer.hazard(self.settable("feature", name, &defaults))
    }

    fn environment_variable(&self, name: Term, default: &[Term]) -> Term {
        let describer = self.configuration.describer;
        let view = self.files.reader.view;
        let known = describer
            .terms
            .text_of(name)
            .and_then(|name| view.environment_variable(&name));
        match known {
            Some(value) => describer.terms.known(value, None),
            // Terragrunt fails without it.
            None if default.is_empty() => {
                describer.hazard(self.settable("environment", name, default))
            }
            None => self.settable("environment", name, default),
        }
    }

    /// Terragrunt's own functions start at the unit, and not at the file that they stand in.
    fn read(&self, path: Term, line: u32, content: &dyn Fn(&File) -> Term) -> Term {
        self.files
            .read(&self.configuration.config.dir, path, line, content)
    }

    fn read_variables(&self, path: Term, line: u32) -> Term {
        let describer = self.configuration.describer;
        let reader = &self.files.reader;
        self.read(path, line, &|file| {
            let is_accepted = VariableFile::read(reader.view, file)
                .is_some_and(|variables| holds_only_values(&variables.code.document));
            match variables_as_json(reader.view, &reader.origin(Via::Read, line), file) {
                json @ Value::Text(_) if is_accepted && json.is_known() => {
                    self.files.named(file, describer.terms.known(json, None))
                }
                _ => describer.hazard(self.files.bytes(file)),
            }
        })
    }

    fn read_configuration(&self, path: Term, default: Option<&Term>, line: u32) -> Term {
        let describer = self.configuration.describer;
        let terms = describer.terms;
        let reader = &self.files.reader;
        let origin = reader.origin(Via::Read, line);
        let locations = Location::all(&self.configuration.config.dir, &describer.approximate(path));
        let is_directory = |location: &Location| matches!(location, Location::Exact(dir) if reader.view.is_dir(&origin, dir));
        if locations.iter().any(is_directory) {
            return describer.give_up();
        }
        let found = self.read(path, line, &|file| self.configuration_in(file));
        match (default, &*terms.node(found)) {
            (Some(default), Node::Failure(_)) => *default,
            (Some(default), Node::Choice { .. } | Node::Residual(..)) => {
                let options = [("found", found), ("missing", *default)];
                describer.choice(
                    path,
                    options
                        .map(|(label, term)| (terms.text(label), term))
                        .into(),
                )
            }
            _ => found,
        }
    }

    fn configuration_in(&self, file: &File) -> Term {
        let outer = self.configuration;
        let describer = outer.describer;
        // Terragrunt gives a stack's file another form, with its units' values.
        if file.path.name() == UNIT_STACK_FILE {
            return describer.give_up();
        }
        let known = outer.read_files.borrow().get(&file.path).copied();
        let term = match known {
            Some(Some(term)) => return self.files.named(file, term),
            Some(None) => return describer.give_up(),
            None => {
                outer
                    .read_files
                    .borrow_mut()
                    .insert(file.path.clone(), None);
                self.files.define_named(file, || {
                    let config = Config::read(outer.config.view, file, outer.config.original);
                    let inner = Configuration::new(describer, &config, outer.read_files);
                    inner.evaluate_all();
                    inner.as_value()
                })
            }
        };
        outer
            .read_files
            .borrow_mut()
            .insert(file.path.clone(), Some(term));
        term
    }
}

impl Names for FileNames<'_> {
    fn lookup(&self, root: &str, names: &[&str]) -> (Term, usize) {
        let configuration = self.configuration;
        let files = || configuration.config.merged_files();
        match (root, names) {
            ("local", [name, ..]) => (configuration.local(self.part.file, name), 1),
            ("local", []) => (configuration.section(self.part.file, "locals"), 0),
            ("include", _) => self.exposed(names),
            ("values", _) => (self.values(), 0),
            ("feature", [name, "value", ..]) => (self.feature(name), 2),
            ("dependency", [label] | [label, "outputs", ..]) => {
                (configuration.dependency(files(), label), 1)
            }
            ("dependency", []) => (configuration.dependencies(&files().collect::<Vec<_>>()), 0),
            _ => (configuration.describer.give_up(), 0),
        }
    }

    fn call(&self, name: &str, arguments: &[Term], line: u32) -> Option<Term> {
        let describer = self.configuration.describer;
        let from_outside = |more: Option<Term>| {
            let operands = [describer.terms.text(name)]
                .into_iter()
                .chain(arguments.iter().copied());
            describer.residual(Operation::Outside("call"), operands.chain(more).collect())
        };
        Some(match (name, arguments) {
            ("get_env", [name, default @ ..]) => self.environment_variable(*name, default),
            ("read_tfvars_file", [path]) => self.read_variables(*path, line),
            ("read_terragrunt_config", [path, default @ ..]) => {
                self.read_configuration(*path, default.first(), line)
            }
            ("sops_decrypt_file", [path]) => {
                let content = self.read(*path, line, &|file| self.files.bytes(file));
                describer.hazard(from_outside(Some(content)))
            }
            ("deep_merge", [first, rest @ ..]) => rest
                .iter()
                .fold(*first, |under, over| merge::deeply(describer, under, *over)),
            ("run_cmd", _) => describer.hazard(from_outside(Some(describer.path_from_outside()))),
            _ if FROM_OUTSIDE.contains(&name) => from_outside(None),
            _ if ABOUT_PATHS.contains(&name) => {
                let scope = self.configuration.config.scope_of(self.part, self.expr);
                let ask = |values: &[Value]| functions::call(&scope, name, values, line);
                self.files.ask_reader(name, arguments, line, &ask)
            }
            _ => return self.files.call(name, arguments, line),
        })
    }
}
