//! Terraform's functions that look at files.

use std::collections::BTreeMap;

use super::describer::Describer;

use super::description::Role;
use super::expressions::{Evaluation, Names};
use super::term::{Node, Operation, Term};
use crate::eval::Value;
use crate::graph::{Aspect, Via};
use crate::limits;
use crate::load::location::Location;
use crate::load::paths::Reader;
use crate::load::view::File;
use crate::names;
use crate::repo::{RepoPath, Site};

#[derive(Clone)]
pub(crate) struct Files<'a> {
    pub(crate) describer: &'a Describer<'a>,
    pub(crate) reader: Reader<'a>,
}

impl Files<'_> {
    /// `None` when `name` is not one of these functions.
    pub(crate) fn call(&self, name: &str, arguments: &[Term], line: u32) -> Option<Term> {
        let describer = self.describer;
        let terms = describer.terms;
        let read = |path: Term, content: &dyn Fn(&File) -> Term| {
            self.read(self.reader.dir, path, line, content)
        };
        Some(match (name, arguments) {
            ("file", [path]) => read(*path, &|file| self.text(file)),
            ("templatefile", [path, variables]) => {
                let rendered = read(*path, &|file| {
                    let render = || self.within(file).render(self.text(file), *variables, None);
                    self.reader
                        .view
                        .enter(&file.real, 1, render)
                        .unwrap_or_else(|| describer.give_up())
                });
                let is_fixed = terms.value(*path).is_some() || self.is_fixed_by_start(*path);
                if is_fixed && !self.is_unread(rendered) {
                    return Some(rendered);
                }
                let operands = vec![rendered, *variables, self.unfollowed_path(line)];
                describer.residual(Operation::Other("templatefile"), operands)
            }
            ("templatestring", [text, variables]) => self.render(*text, *variables, Some(line)),
            (
                "filebase64" | "filemd5" | "filesha1" | "filesha256" | "filesha512"
                | "filebase64sha256" | "filebase64sha512",
                [path],
            ) => {
                let content = read(*path, &|file| self.bytes(file));
                describer.residual(
                    Operation::Outside("digest"),
                    vec![terms.text(name), content],
                )
            }
            ("fileexists" | "abspath", [_]) | ("fileset", [_, _]) => {
                self.ask_reader(name, arguments, line, &|values| {
                    self.reader.call(name, values, line)
                })
            }
            _ => return None,
        })
    }

    fn unfollowed_path(&self, line: u32) -> Term {
        self.describer
            .unfollowed_path(Some(&self.reader.site(line)))
    }

    /// For the calls in a template, whose positions count from the start of `file`.
    fn within(&self, file: &File) -> Self {
        let mut within = self.clone();
        within.reader.is_generated = false;
        within.reader.start = start_of(file);
        within
    }

    /// For a function whose result is made of names of files. `ask` calls it as the loader does.
    pub(crate) fn ask_reader(
        &self,
        name: &str,
        arguments: &[Term],
        line: u32,
        ask: &dyn Fn(&[Value]) -> Option<Value>,
    ) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let site = self.reader.site(line);
        describer.description.borrow_mut().searches.insert(site);
        let approximations: Vec<Value> = arguments
            .iter()
            .map(|argument| describer.approximate(*argument))
            .collect();
        let mut operands = vec![terms.text(name)];
        operands.extend(arguments);
        let answer = describer.for_each_combination(&approximations, ask);
        match &answer {
            Value::Failed if terms.values(arguments).is_some() => {
                return describer.failure("call", operands);
            }
            value
                if value.is_known()
                    && terms.values(arguments).is_some()
                    && !self.may_lack_hidden_file(name, &approximations, value) =>
            {
                return terms.known(value.clone(), describer.typing(name, &[]));
            }
            // A file that comes or goes shows among the names, unless those of several folders are pooled.
            _ if name == "fileset"
                && terms.values(arguments).is_some()
                && answer.loss().is_none() =>
            {
                operands.push(terms.text(&format!("{:?}", texts_in(&answer))));
            }
            _ => operands.extend([
                terms.text(&format!("{:?}", texts_in(&answer))),
                self.unfollowed_path(line),
            ]),
        }
        let term = describer.hazard(describer.residual(Operation::Other("files"), operands));
        describer.set_approximation(term, answer);
        term
    }

    /// Terragrunt leaves hidden files out of the copy that Terraform runs in, unless it is told otherwise.
    fn may_lack_hidden_file(&self, function: &str, arguments: &[Value], answer: &Value) -> bool {
        let is_hidden = |name: &str| name.starts_with('.') && !matches!(name, "." | "..");
        let names_hidden = |value: &Value| value.any_text(&|path| path.split('/').any(is_hidden));
        matches!(function, "fileexists" | "fileset")
            && self.reader.view.runs_in_copy(self.reader.dir)
            && arguments.iter().chain([answer]).any(names_hidden)
    }

    /// What `content` makes of the file that `path` names from `start`, or of each file that it may name.
    pub(crate) fn read(
        &self,
        start: &RepoPath,
        path: Term,
        line: u32,
        content: &dyn Fn(&File) -> Term,
    ) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let view = self.reader.view;
        let origin = self.reader.origin(Via::Read, line);
        let mut files = BTreeMap::new();
        // What stands for the content of the files that are not among those.
        let mut others = None;
        let is_fixed_by_start = self.is_fixed_by_start(path);
        let locations = view.locations(&origin, start, &describer.approximate(path));
        for location in &locations {
            match location {
                Location::Lost(_) => others = Some(self.unfollowed_path(line)),
                Location::Unknown => others = others.or(Some(describer.path_from_outside())),
                // Terraform is not started in a directory from which the path leaves the repository.
                Location::Outside if is_fixed_by_start => {}
                Location::Outside => others = others.or(Some(terms.null())),
                // A stack writes this file, and no description has its text.
                Location::Exact(file)
                    if file.name() == names::UNIT_VALUES_FILE && view.is_mounted(file) =>
                {
                    return describer.give_up();
                }
                Location::Exact(_) | Location::Pattern(..) => {
                    let found = view.find(&origin, location, Aspect::Content, None);
                    if found.is_empty()
                        && !matches!(location, Location::Exact(path) if !view.may_appear(path))
                    {
                        others = others.or(Some(terms.null()));
                    }
                    files.extend(found.into_iter().map(|file| (file.path.clone(), file)));
                }
            }
        }
        if files.len() > limits::GUESSED_FILES {
            return describer.residual(
                Operation::Other("many files"),
                vec![path, self.unfollowed_path(line)],
            );
        }
        let mut description = describer.description.borrow_mut();
        description.searches.insert(origin.site.clone());
        description.reads.extend(
            files
                .values()
                .map(|file| (origin.site.clone(), file.real.clone())),
        );
        drop(description);

        if (terms.value(path).is_some() || is_fixed_by_start) && others.is_none() {
            match &files.values().collect::<Vec<_>>()[..] {
                [] if is_fixed_by_start => others = Some(terms.null()),
                [] => return describer.failure("no such file", vec![path]),
                [file] => return content(file),
                _ => {}
            }
        }
        let mut options: Vec<(Term, Term)> = files
            .values()
            .map(|file| (terms.text(file.path.as_str()), content(file)))
            .collect();
        let labels = terms.sequence(options.iter().map(|(label, _)| *label).collect());
        describer.hazard(terms.tagged("file among", vec![path, labels]));
        if let Some(others) = others {
            let unread = terms.add(Node::Residual(
                Operation::Outside("unread file"),
                vec![path, others],
            ));
            options.push((terms.null(), unread));
        }
        describer.choice(path, options)
    }

    /// Whether `path` is `path.cwd` and then known text, so that only the directory that Terraform starts in is open.
    fn is_fixed_by_start(&self, path: Term) -> bool {
        let terms = self.describer.terms;
        let is_start = |term| {
            matches!(
                *terms.node(term),
                Node::Residual(Operation::Outside("cwd"), _)
            )
        };
        match &*terms.node(path) {
            Node::Residual(Operation::Template, parts) if let [start, rest] = parts[..] => {
                is_start(start) && terms.value(rest).is_some()
            }
            _ => false,
        }
    }

    fn is_unread(&self, content: Term) -> bool {
        matches!(*self.describer.terms.node(content), Node::Choice { .. })
            && self
                .describer
                .terms
                .node(content)
                .operands()
                .iter()
                .any(|option| {
                    matches!(
                        *self.describer.terms.node(*option),
                        Node::Residual(Operation::Outside("unread file"), _)
                    )
                })
    }

    /// The text, when it is valid and stands for the file's bytes exactly.
    pub(crate) fn text(&self, file: &File) -> Term {
        match self.reader.view.exact_text(file) {
            Some(text) => self.named(file, self.describer.terms.known(text, None)),
            None => self.describer.hazard(self.bytes(file)),
        }
    }

    /// A term that differs whenever the file's bytes do.
    pub(crate) fn bytes(&self, file: &File) -> Term {
        let terms = self.describer.terms;
        let identity = match self.reader.view.content_id(file) {
            Some(id) => terms.text(&id.to_string()),
            // The description of a generated file has its text.
            None if file.is_generated() => terms.text(file.path.as_str()),
            None => terms.unique(),
        };
        self.named(
            file,
            terms.add(Node::Residual(Operation::Outside("bytes"), vec![identity])),
        )
    }

    /// Puts the file on the route of whatever uses `content`.
    pub(crate) fn named(&self, file: &File, content: Term) -> Term {
        self.describer
            .name_once(file.real.as_str(), start_of(file), content)
    }

    /// The same for content that refers to other names.
    pub(crate) fn define_named(&self, file: &File, content: impl FnOnce() -> Term) -> Term {
        self.describer.define(
            file.real.as_str(),
            Role::Value,
            Some(start_of(file)),
            content,
        )
    }

    /// `line` is that of the call, for a template that is no file.
    fn render(&self, text: Term, variables: Term, line: Option<u32>) -> Term {
        let describer = self.describer;
        let template = describer
            .terms
            .text_of(text)
            .map(|text| self.reader.view.parse_template(&text));
        let Some(Ok(template)) = template else {
            let operands = vec![text, variables, describer.unfollowed_path(None)];
            return describer
                .hazard(describer.residual(Operation::Other("unparsed template"), operands));
        };
        // Terraform refuses a name that is not passed, even in a part that is left out.
        for reference in template.references() {
            describer.index(variables, describer.terms.text(&reference.root));
        }
        let mut files = self.clone();
        if let Some(line) = line {
            files.reader.start = self.reader.site(line);
            files.reader.is_generated = true;
        }
        let names = Template {
            files: &files,
            variables,
        };
        let rendered = Evaluation::new(describer, &names, &[]).term(&template);
        describer.terms.marked_like_parts_of(rendered, &[variables])
    }
}

impl Describer<'_> {
    /// One of what `function` gives for each combination of the alternatives of `values`.
    fn for_each_combination(
        &self,
        values: &[Value],
        function: &dyn Fn(&[Value]) -> Option<Value>,
    ) -> Value {
        let lost = || Value::lost(crate::eval::LossCause::Limit("alternatives"), None);
        let mut combinations = vec![Vec::new()];
        for value in values {
            if combinations.len() * value.alternatives().len() > limits::COMBINATIONS {
                return lost();
            }
            let extended = |front: &Vec<Value>| {
                let alternatives = value.alternatives().iter();
                alternatives
                    .map(|last| [&front[..], std::slice::from_ref(last)].concat())
                    .collect::<Vec<_>>()
            };
            combinations = combinations.iter().flat_map(extended).collect();
        }
        let answer = |arguments: &Vec<Value>| match arguments
            .iter()
            .any(|argument| argument.loss().is_some())
        {
            true => lost(),
            false => function(arguments).unwrap_or_else(lost),
        };
        Value::one_of(combinations.iter().map(answer))
    }
}

fn start_of(file: &File) -> Site {
    Site {
        file: file.real.clone(),
        line: 1,
    }
}

/// Every string within `value`, sorted.
fn texts_in(value: &Value) -> Vec<String> {
    let texts = std::cell::RefCell::new(Vec::new());
    value.any_text(&|text| {
        texts.borrow_mut().push(text.to_owned());
        false
    });
    let mut texts = texts.into_inner();
    texts.sort_unstable();
    texts
}

struct Template<'a> {
    files: &'a Files<'a>,
    variables: Term,
}

impl Names for Template<'_> {
    fn lookup(&self, root: &str, _names: &[&str]) -> (Term, usize) {
        let describer = self.files.describer;
        (
            describer.index(self.variables, describer.terms.text(root)),
            0,
        )
    }

    fn call(&self, name: &str, arguments: &[Term], line: u32) -> Option<Term> {
        self.files.call(name, arguments, line)
    }
}
