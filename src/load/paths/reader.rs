//! Terraform's functions that look at files, which every dialect shares.

use std::sync::LazyLock;

use regex::Regex;

use super::arguments::PathArguments;
use super::fileset::fileset;
use crate::eval::syntax::{Expr, Item, Syntax};
use crate::eval::{Budget, HOLE, LossCause, Scope, Value, call_function, evaluate};
use crate::graph::{Aspect, ScopeId, Via};
use crate::limits;
use crate::load::facts::is_type_constructor;
use crate::load::location::{Location, absolute};
use crate::load::role::Role;
use crate::load::variables::VariableFile;
use crate::load::view::{File, Origin, View};
use crate::names;
use crate::repo::{RepoPath, Site};

/// The place from which the expressions of one block or template look at files.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) scope: ScopeId,
    /// The block's first line.
    pub(crate) start: Site,
    /// The block was generated, so its own lines mean nothing in `start.file`.
    pub(crate) is_generated: bool,
    /// Where relative paths start.
    pub(crate) dir: &'a RepoPath,
}

impl Reader<'_> {
    pub(crate) fn site(&self, line: u32) -> Site {
        let mut site = self.start.clone();
        if !self.is_generated {
            site.line += line;
        }
        site
    }

    pub(crate) fn origin(&self, via: Via, line: u32) -> Origin {
        Origin::new(self.scope, via, self.site(line))
    }

    /// `None` when `name` is not one of these functions.
    pub(crate) fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        let value = self.call_from(self.dir, name, arguments, line)?;
        let path = arguments
            .first()
            .and_then(Value::to_text)
            .unwrap_or_default();
        let starts = self
            .view
            .starts_of(&self.origin(Via::Read, line), self.dir, &path);
        let others = starts
            .iter()
            .skip(1)
            .filter_map(|start| self.call_from(start, name, arguments, line));
        Some(Value::one_of(others.chain([value])))
    }

    fn call_from(
        &self,
        start: &RepoPath,
        name: &str,
        arguments: &[Value],
        line: u32,
    ) -> Option<Value> {
        let origin = || self.origin(Via::Read, line);
        let location = |path: &Value| Location::of(start, path).unwrap_or(Location::Outside);
        Some(match (name, arguments) {
            ("file", [path]) => self.read_text(&origin(), &location(path)),
            ("templatefile", [path, variables]) => {
                self.render_files(&origin(), &location(path), variables)
            }
            ("templatestring", [text, variables]) => {
                let reader = Reader {
                    start: self.site(line),
                    is_generated: true,
                    ..self.clone()
                };
                reader.render_text(text, variables)
            }
            ("filebase64", [path]) => {
                self.read(&origin(), &location(path), Aspect::Content, None, |file| {
                    call_function("base64encode", &[self.view.text(file)])
                })
            }
            (
                "filemd5" | "filesha1" | "filesha256" | "filesha512" | "filebase64sha256"
                | "filebase64sha512",
                [path],
            ) => self.read(&origin(), &location(path), Aspect::Content, None, |_| {
                Value::Unknown
            }),
            ("fileexists", [path]) => self.file_exists(&origin(), &location(path)),
            ("fileset", [dir, pattern]) => fileset(self.view, &origin(), start, dir, pattern),
            ("abspath", [path]) => self.absolute_path(path),
            ("provider::terraform::decode_tfvars", [text]) => self.decode_variables(text, line),
            _ => return None,
        })
    }

    /// A function that we do not know may read whatever its arguments name.
    pub(crate) fn note_unknown_call(&self, name: &str, arguments: &[Value], line: u32) {
        if is_type_constructor(name) {
            return;
        }
        let paths = PathArguments {
            view: self.view,
            origin: &self.origin(Via::Argument, line).guessed(),
            dir: self.dir,
            own_dir: self.dir,
        };
        for argument in arguments {
            // The result of one unknown function is often the argument of the next, and seldom a path.
            paths.note_as(Role::Path, &argument.without_loss());
        }
    }

    /// Makes up for a top-level block that did not parse. `evaluate` evaluates in that block's scope.
    pub(crate) fn note_broken_item(
        &self,
        item: Item<'_>,
        own_dir: &RepoPath,
        evaluate: impl Fn(&Expr) -> Value,
    ) {
        let parsed = item.parsed();
        let Some(fault) = &parsed.fault else { return };
        if fault.is_limit {
            return self.view.widen(&fault.cause().into(), &self.start);
        }
        if parsed
            .unparsed_calls
            .iter()
            .any(|name| is_named_like_reader(name))
        {
            self.view
                .widen(&LossCause::Syntax.into(), &self.site(fault.line));
        }
        for fragment in &parsed.fragments {
            let paths = PathArguments {
                view: self.view,
                origin: &self.origin(Via::Argument, fragment.line),
                dir: self.dir,
                own_dir,
            };
            paths.note(&fragment.name, &evaluate(&fragment.value).without_loss());
        }
    }

    /// What `content` makes of the file at `location`, or of each file that it may be.
    pub(crate) fn read(
        &self,
        origin: &Origin,
        location: &Location,
        aspect: Aspect,
        opens: Option<ScopeId>,
        content: impl FnMut(&File) -> Value,
    ) -> Value {
        let files = self.view.find(origin, location, aspect, opens);
        if files.len() > limits::GUESSED_FILES {
            let cause = LossCause::Limit("files that one path may name");
            if opens.is_some() {
                self.view.widen(&cause.clone().into(), &origin.site);
            }
            return Value::lost(cause, Some(origin.site.clone()));
        }
        let mut values: Vec<Value> = files.iter().map(content).collect();
        match location {
            Location::Exact(_) if !values.is_empty() => {}
            Location::Exact(path) if !self.view.may_appear(path) => values.push(Value::Failed),
            // The unknown part may also name a file that is not there.
            Location::Pattern(..) if !values.is_empty() => values.push(Value::Failed),
            Location::Lost(lost) => values.push(Value::Unknown.marked_lost(&lost.loss)),
            _ => values.push(Value::Unknown),
        }
        Value::one_of(values)
    }

    fn read_text(&self, origin: &Origin, location: &Location) -> Value {
        self.read(origin, location, Aspect::Content, None, |file| {
            self.note_quoted(location, file);
            self.view.text(file)
        })
    }

    /// A `.tf` file that is read as text may be a snippet, and then its directory is no root.
    fn note_quoted(&self, location: &Location, file: &File) {
        if matches!(location, Location::Exact(_)) && names::is_module_file(file.real.name()) {
            self.view
                .record()
                .usage
                .quoted_files
                .push(file.real.clone());
        }
    }

    fn file_exists(&self, origin: &Origin, location: &Location) -> Value {
        let is_there = !self
            .view
            .find(origin, location, Aspect::Existence, None)
            .is_empty();
        match location {
            Location::Exact(path) if !self.view.may_appear(path) => Value::Bool(is_there),
            _ => Value::Unknown,
        }
    }

    fn absolute_path(&self, path: &Value) -> Value {
        let (Some(location), Some(text)) = (Location::of(self.dir, path), path.to_text()) else {
            return Value::Failed;
        };
        match location {
            Location::Exact(path) => absolute(&path),
            Location::Pattern(..) if !text.starts_with([HOLE, '/']) => {
                let start = absolute(self.dir).to_text().unwrap_or_default();
                Value::text(format!("{start}/{text}"))
            }
            Location::Outside if !text.starts_with('/') => Value::text(format!("/{HOLE}")),
            _ => path.clone(),
        }
    }

    fn decode_variables(&self, text: &Value, line: u32) -> Value {
        let source = match text {
            Value::Text(source) => source.clone(),
            Value::Lost(lost) => lost.text.clone(),
            _ => return Value::Unknown,
        };
        let code = self.view.parse_generated(&source, Syntax::Native);
        let values = VariableFile::new(self.site(line).file, code).values(self.view.budget);
        match text.loss() {
            Some(loss) => Value::one_of([values, Value::Unknown]).marked_lost(loss),
            None => values,
        }
    }

    fn render_files(&self, origin: &Origin, location: &Location, variables: &Value) -> Value {
        let scope = self.view.scope_for(origin, &location.base());
        self.read(origin, location, Aspect::Content, Some(scope), |file| {
            self.note_quoted(location, file);
            let reader = Reader {
                scope,
                start: Site {
                    file: file.real.clone(),
                    line: 1,
                },
                is_generated: false,
                ..self.clone()
            };
            let text = self.view.text(file);
            let render = |variables: &Value| text.each(|text| reader.render_text(text, variables));
            // A template that includes itself is rendered once more with its variables lost, which covers every round.
            let lost = Value::lost(
                LossCause::Limit("templates that include themselves"),
                Some(reader.site(0)),
            );
            self.view
                .enter(&file.real, 1, || render(variables))
                .or_else(|| self.view.enter(&file.real, 2, || render(&lost)))
                .unwrap_or(lost)
        })
    }

    fn render_text(&self, text: &Value, variables: &Value) -> Value {
        if let Some(loss) = text.loss() {
            // The part that we lost may read any file.
            self.view.widen(loss, &self.start);
            return Value::Unknown.marked_lost(loss);
        }
        let Value::Text(text) = text else {
            return Value::Unknown;
        };
        match self.view.parse_template(text) {
            Ok(template) => evaluate(
                &template,
                &Template {
                    reader: self,
                    variables,
                },
                &[],
            ),
            Err(fault) => {
                let cause = fault.cause();
                let site = self.site(fault.line);
                if may_call_reader(text) {
                    self.view.widen(&cause.clone().into(), &site);
                }
                Value::lost(cause, Some(site))
            }
        }
    }
}

/// For a call that did not parse, so that only its name is known.
fn is_named_like_reader(function: &str) -> bool {
    const PARTS: [&str; 5] = ["file", "template", "read", "run_cmd", "parent_folders"];
    PARTS.iter().any(|part| function.contains(part))
}

/// For a template that did not parse, so that there is no tree to ask.
fn may_call_reader(template: &str) -> bool {
    static CALL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"([0-9A-Za-z_]+)\s*(\(|/\*)").ok());
    let Some(call) = &*CALL else { return true };
    let mut names = call
        .captures_iter(template)
        .filter_map(|found| found.get(1));
    names.any(|name| is_named_like_reader(name.as_str()))
}

/// A scope whose only functions that look at files are those of a [`Reader`].
pub(crate) trait ReadingScope {
    fn reader(&self) -> &Reader<'_>;

    /// As [`Scope::lookup`].
    fn value_of(&self, root: &str, names: &[&str]) -> (Value, usize);
}

impl<T: ReadingScope> Scope for T {
    fn budget(&self) -> &Budget {
        self.reader().view.budget
    }

    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize) {
        self.value_of(root, names)
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        self.reader().call(name, arguments, line)
    }

    fn unknown_call(&self, name: &str, arguments: &[Value], line: u32) {
        self.reader().note_unknown_call(name, arguments, line);
    }

    fn site(&self, line: u32) -> Option<Site> {
        Some(self.reader().site(line))
    }
}

struct Template<'a> {
    reader: &'a Reader<'a>,
    variables: &'a Value,
}

impl ReadingScope for Template<'_> {
    fn reader(&self) -> &Reader<'_> {
        self.reader
    }

    fn value_of(&self, root: &str, _names: &[&str]) -> (Value, usize) {
        (self.variables.get(root), 0)
    }
}
