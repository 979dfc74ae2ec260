//! Terragrunt's own functions. Those that would run a program or read the environment give unknowns.

use std::sync::Arc;

use super::config::{At, ConfigFile};
use crate::eval::{Budget, HOLE, Value, call_function};
use crate::graph::{Sense, Via};
use crate::load::arguments::PathArguments;
use crate::load::locate::{Located, absolute, locate, locate_each};
use crate::load::names::UNIT_FILES;
use crate::load::terraform::VariableFile;
use crate::load::view::Opened;
use crate::repo::RepoPath;

impl At<'_> {
    pub(super) fn terragrunt_function(
        &self,
        name: &str,
        arguments: &[Value],
        line: u32,
    ) -> Option<Value> {
        let (view, dir) = (self.reader.view, &self.config.dir);
        let text = |index: usize| arguments.get(index).and_then(Value::to_text);
        let located = || text(0).map_or(Located::Outside, |path| locate(dir, &path, ""));
        let origin = |via| self.reader.origin(via, line);
        Some(match name {
            "get_terragrunt_dir" => absolute(dir),
            "get_original_terragrunt_dir" => {
                self.config.original.has_mattered.set(true);
                absolute(&self.config.original.dir)
            }
            "get_parent_terragrunt_dir" => self.for_include(text(0), absolute),
            "path_relative_to_include" => {
                self.for_include(text(0), |parent| Value::text(dir.relative_to(parent)))
            }
            "path_relative_from_include" => {
                self.for_include(text(0), |parent| Value::text(parent.relative_to(dir)))
            }
            "get_repo_root" => absolute(&RepoPath::top()),
            "get_path_from_repo_root" => Value::text(dir.to_string()),
            "get_path_to_repo_root" => Value::text(RepoPath::top().relative_to(dir)),
            // The default is what most runs get, and its paths are worth knowing.
            "get_env" => Value::one_of(
                [Value::Unknown]
                    .into_iter()
                    .chain(arguments.get(1).cloned()),
            ),
            "find_in_parent_folders" => {
                let names: Vec<Arc<str>> =
                    text(0).map_or_else(|| UNIT_FILES.map(Arc::from).to_vec(), |name| vec![name]);
                let fallback = arguments.get(1).cloned().unwrap_or(Value::Failed);
                self.config
                    .find_in_parents(&origin(Via::Search), &names, fallback)
            }
            "read_terragrunt_config" => {
                self.read_config(&origin(Via::Read), located(), arguments.get(1))
            }
            "read_tfvars_file" => self.reader.read(
                &origin(Via::Read),
                &located(),
                Sense::Parsed,
                None,
                |file| self.tfvars_as_json(file),
            ),
            "sops_decrypt_file" => {
                self.reader
                    .read(&origin(Via::Read), &located(), Sense::Bytes, None, |_| {
                        Value::Unknown
                    })
            }
            "mark_as_read" => {
                for located in locate_each(dir, arguments.first()?) {
                    match located {
                        Located::Exact(path) => drop(view.look_beneath(
                            &origin(Via::Read),
                            &path,
                            None,
                            &Arc::from([]),
                            Sense::Bytes,
                            None,
                        )),
                        other => drop(view.look(&origin(Via::Read), &other, Sense::Bytes, None)),
                    }
                }
                arguments.first()?.clone()
            }
            "mark_glob_as_read" => {
                // Here `**` crosses directories inside a name too, as in `**.yaml`.
                let spell = |name: &str| {
                    if name == "**" {
                        name.to_owned()
                    } else {
                        name.replace("**", &format!("*{HOLE}"))
                    }
                };
                let glob = arguments
                    .last()?
                    .to_text()?
                    .split('/')
                    .map(spell)
                    .collect::<Vec<_>>()
                    .join("/");
                let (start, glob) = glob.split_at(
                    glob.find(['*', '?', '[', '{'])
                        .and_then(|at| glob[..at].rfind('/'))
                        .unwrap_or(0),
                );
                let located = if start.is_empty() && glob.starts_with('/') {
                    locate(dir, glob, "")
                } else {
                    locate(dir, start, glob)
                };
                Value::list(
                    view.look(&origin(Via::Read), &located, Sense::Bytes, None)
                        .iter()
                        .map(|file| absolute(&file.path)),
                )
            }
            "run_cmd" => {
                let command = Value::list(arguments.iter().cloned());
                for start in [dir, &self.file.dir] {
                    PathArguments {
                        view,
                        origin: origin(Via::Hook),
                        trail: None,
                        dir: start,
                        own_dir: dir,
                    }
                    .note("execute", &command);
                }
                Value::Unknown
            }
            _ => return None,
        })
    }

    /// Applies `answer` to the directory of the include that a function means: the one it stands in, or the one named.
    fn for_include(&self, label: Option<Arc<str>>, answer: impl Fn(&RepoPath) -> Value) -> Value {
        if self.file.include.is_some() {
            return answer(&self.file.dir);
        }
        let is_meant = |file: &&ConfigFile| {
            file.include
                .as_ref()
                .is_some_and(|include| label.as_ref().is_none_or(|label| *label == include.label))
        };
        let answers: Vec<Value> = self
            .config
            .files
            .iter()
            .filter(is_meant)
            .map(|file| answer(&file.dir))
            .collect();
        if answers.is_empty() {
            answer(&self.config.dir)
        } else {
            Value::one_of(answers)
        }
    }

    fn tfvars_as_json(&self, file: &Opened) -> Value {
        let view = self.reader.view;
        let Some(document) = view.document(file) else {
            return Value::Unknown;
        };
        // With a budget of its own, since every unit that reads the file shares the result.
        let encoded = view.store.variables_as_json.get(file.real.clone(), || {
            let budget = Budget::default();
            let values = VariableFile {
                path: file.real.clone(),
                document,
            }
            .values(&budget);
            Some(call_function("jsonencode", &[values])).filter(|_| budget.exceeded().is_none())
        });
        encoded.unwrap_or_else(|| {
            view.budget.exceed("the size of a value");
            Value::Unknown
        })
    }
}
