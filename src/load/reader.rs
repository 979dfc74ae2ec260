//! Terraform's functions that look at files, which every dialect shares.

use std::sync::Arc;

use super::locate::{Located, absolute, locate};
use super::terraform::VariableFile;
use super::view::{Opened, Origin, View};
use crate::eval::syntax::Expr;
use crate::eval::{Budget, HOLE, Scope, Value, evaluate};
use crate::graph::{Holder, Sense, Via};
use crate::limits;
use crate::repo::{RepoPath, Site};

/// The place from which one item's expressions look at files.
#[derive(Clone)]
pub(super) struct Reader<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) holder: Option<Holder>,
    /// The item's first line.
    pub(super) start: Site,
    /// The item was generated, so its own lines mean nothing in `start.file`.
    pub(super) is_generated: bool,
    /// Where relative paths start.
    pub(super) dir: &'a RepoPath,
}

impl Reader<'_> {
    pub(super) fn site(&self, line: u32) -> Site {
        Site {
            file: self.start.file.clone(),
            line: self.start.line + if self.is_generated { 0 } else { line },
        }
    }

    pub(super) fn origin(&self, via: Via, line: u32) -> Origin {
        Origin {
            holder: self.holder,
            via,
            site: self.site(line),
        }
    }

    pub(super) fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        let text = |index: usize| arguments.get(index).and_then(Value::to_text);
        let located = || text(0).map_or(Located::Outside, |path| locate(self.dir, &path, ""));
        let origin = || self.origin(Via::Read, line);
        let variables = || arguments.get(1).unwrap_or(&Value::Unknown);
        Some(match name {
            "file" => self.read(&origin(), &located(), Sense::Bytes, None, |file| {
                self.view.text(file).map_or(Value::Unknown, Value::text)
            }),
            "templatefile" => {
                let holder = self.view.new_holder(&origin());
                self.read(&origin(), &located(), Sense::Bytes, holder, |file| {
                    self.render_file(file, variables(), holder)
                })
            }
            "templatestring" => {
                let template = text(0)
                    .filter(|text| !text.contains(HOLE))
                    .and_then(|text| self.view.store.template(&text).ok());
                let reader = Reader {
                    start: self.site(line),
                    is_generated: true,
                    ..self.clone()
                };
                template.map_or(Value::Unknown, |template| {
                    reader.render(&template, variables())
                })
            }
            "filebase64" | "filemd5" | "filesha1" | "filesha256" | "filesha512"
            | "filebase64sha256" | "filebase64sha512" => {
                self.read(&origin(), &located(), Sense::Bytes, None, |_| {
                    Value::Unknown
                })
            }
            "fileexists" => match located() {
                Located::Exact(path) if !self.view.is_hidden(&path) => Value::Bool(
                    !self
                        .view
                        .look(&origin(), &Located::Exact(path), Sense::Existence, None)
                        .is_empty(),
                ),
                located => self
                    .read(&origin(), &located, Sense::Existence, None, |_| {
                        Value::Unknown
                    })
                    .each(|_| Value::Unknown),
            },
            "fileset" => text(0).zip(text(1)).map_or(Value::Failed, |(dir, glob)| {
                self.fileset(&origin(), &dir, &glob)
            }),
            "abspath" => match (located(), text(0)) {
                (Located::Exact(path), _) => absolute(&path),
                (Located::Pattern(..), Some(path)) if !path.starts_with([HOLE, '/']) => {
                    Value::text(format!("{}/{path}", absolute(self.dir).to_text()?))
                }
                (Located::Outside, Some(path)) if !path.starts_with('/') => {
                    Value::text(format!("/{HOLE}"))
                }
                _ => arguments.first()?.clone(),
            },
            "provider::terraform::decode_tfvars" => text(0)
                .filter(|text| !text.contains(HOLE))
                .map_or(Value::Unknown, |text| {
                    let document = self.view.store.generated("decoded.tfvars", &text);
                    VariableFile {
                        path: self.start.file.clone(),
                        document,
                    }
                    .values(self.view.budget)
                }),
            _ => return None,
        })
    }

    /// Looks at a path and gives what `content` makes of the file, or of each file that it may be.
    pub(super) fn read(
        &self,
        origin: &Origin,
        located: &Located,
        sense: Sense,
        opens: Option<Holder>,
        content: impl FnMut(&Opened) -> Value,
    ) -> Value {
        let files = self.view.look(origin, located, sense, opens);
        match located {
            Located::Exact(path) if files.is_empty() && !self.view.is_hidden(path) => Value::Failed,
            Located::Exact(_) => Value::one_of(files.iter().map(content)),
            _ if files.len() > limits::GUESSED_FILES => Value::Unknown,
            // The file may also be one that is made later, or none.
            _ => Value::one_of(files.iter().map(content).chain([if files.is_empty() {
                Value::Unknown
            } else {
                Value::Failed
            }])),
        }
    }

    fn fileset(&self, origin: &Origin, dir: &str, glob: &str) -> Value {
        let located = locate(self.dir, dir, glob);
        let (names, base) = match &located {
            Located::Pattern(base, pattern) => (
                self.view.look_beneath(
                    origin,
                    base,
                    Some(pattern),
                    &Arc::from([]),
                    Sense::Existence,
                    None,
                ),
                base.clone(),
            ),
            other => (
                self.view
                    .look(origin, other, Sense::Existence, None)
                    .iter()
                    .map(|file| file.path.as_str().into())
                    .collect(),
                RepoPath::top(),
            ),
        };
        match locate(self.dir, dir, "") {
            Located::Exact(dir)
                if !glob.contains(HOLE)
                    && !self.view.is_hidden(&base)
                    && located != Located::Outside =>
            {
                Value::set(
                    names
                        .iter()
                        .filter_map(|name| Some(Value::text(base.join(name)?.relative_to(&dir)))),
                )
            }
            // Each name still ends as the pattern does.
            _ => Value::many(Value::text(format!(
                "{HOLE}{}",
                glob.rsplit(['*', '?', ']', '}', '/', HOLE])
                    .next()
                    .unwrap_or_default()
            ))),
        }
    }

    fn render_file(&self, file: &Opened, variables: &Value, holder: Option<Holder>) -> Value {
        let start = Site {
            file: file.real.clone(),
            line: 1,
        };
        let template = match self
            .view
            .store
            .text(&file.real, file.content)
            .map(|text| self.view.store.template(&text))
        {
            Ok(Ok(template)) => template,
            Ok(Err(fault)) if fault.is_limit => {
                self.view.cut_short(&start, &fault.message);
                return Value::Unknown;
            }
            _ => return Value::Unknown,
        };
        let reader = Reader {
            holder,
            start,
            is_generated: false,
            ..self.clone()
        };
        // A template that includes itself is rendered once more with nothing known, which covers every later round.
        let once = self
            .view
            .enter(&file.real, 1, || reader.render(&template, variables));
        once.or_else(|| {
            self.view
                .enter(&file.real, 2, || reader.render(&template, &Value::Unknown))
        })
        .unwrap_or(Value::Unknown)
    }

    fn render(&self, template: &Expr, variables: &Value) -> Value {
        evaluate(
            template,
            &Template {
                reader: self,
                variables,
            },
            &[],
        )
    }
}

struct Template<'a> {
    reader: &'a Reader<'a>,
    variables: &'a Value,
}

impl Scope for Template<'_> {
    fn budget(&self) -> &Budget {
        self.reader.view.budget
    }

    fn lookup(&self, root: &str, _names: &[&str]) -> (Value, usize) {
        (self.variables.get(root), 0)
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        self.reader.call(name, arguments, line)
    }
}
