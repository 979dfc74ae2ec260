//! From the `source` of a call to the modules of this repository that it may lead to.

use std::sync::Arc;

use super::location::Location;
use super::view::{OpenedModule, Origin, View};
use crate::eval::syntax::Expr;
use crate::eval::{CHECKOUT, HOLE, Value};
use crate::graph::Aspect;
use crate::repo::{PathPattern, RepoPath};
use crate::warning::{Code, Warning};

#[derive(Default)]
pub(crate) struct Callees {
    pub(crate) modules: Vec<Callee>,
    /// It may also lead to a module that we cannot see.
    pub(crate) is_opaque: bool,
}

pub(crate) struct Callee {
    pub(crate) opened: OpenedModule,
    pub(crate) found_by: FoundBy,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FoundBy {
    Path,
    /// A path with an unknown part.
    Pattern,
    /// A git URL that may name this repository.
    Url,
}

/// What must be at a local source for it to work.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expected {
    Configuration,
    /// The caller brings the configuration, or only copies the files.
    AnyDirectory,
}

/// Why a source cannot work.
#[derive(PartialEq)]
enum Fault {
    Outside,
    BrokenLink,
    NoConfiguration,
}

/// One `source` argument.
pub(crate) struct Source<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) origin: &'a Origin,
    /// Where a relative path starts.
    pub(crate) start: &'a RepoPath,
    pub(crate) written: &'a Expr,
    pub(crate) expected: Expected,
}

/// To Terraform, a source is local only when it says so. Registry and git sources are not.
pub(crate) fn is_local_source(source: &str) -> bool {
    let first = source.split(['/', '\\']).next().unwrap_or_default();
    matches!(first, "." | "..")
        || source.starts_with(CHECKOUT)
        || (first.starts_with(HOLE) && !source.contains(['?', ':']))
}

impl Source<'_> {
    /// Follows `value` by Terraform's rule for what is local.
    pub(crate) fn follow(&self, value: &Value) -> Callees {
        self.follow_with(value, |text| is_local_source(text).then_some(text))
    }

    /// Follows `value`. `as_path` gives the path in a source that is local.
    pub(crate) fn follow_with(
        &self,
        value: &Value,
        as_path: impl Fn(&str) -> Option<&str>,
    ) -> Callees {
        let mut callees = Callees::default();
        let mut faults = Vec::new();
        let mut may_work = false;
        for alternative in value.alternatives() {
            if let Value::Lost(lost) = alternative
                && !is_certainly_pinned(&lost.text)
            {
                self.view.widen(&lost.loss, &self.origin.site);
                callees.is_opaque = true;
                continue;
            }
            let Some(text) = alternative.to_text().filter(|text| !text.is_empty()) else {
                continue;
            };
            let found = match as_path(&text) {
                Some(path) => self.follow_path(&Location::of_text(self.start, path)),
                None => Ok(Vec::from_iter(self.follow_url(&text))),
            };
            may_work |= found.is_ok();
            let found = found.unwrap_or_else(|fault| {
                faults.push(fault);
                Vec::new()
            });
            let is_seen = |callee: &Callee| {
                let module = &callee.opened.module;
                let is_complete =
                    module.holds_configuration() || self.expected == Expected::AnyDirectory;
                callee.found_by != FoundBy::Url && is_complete && !module.listing.is_in_submodule
            };
            callees.is_opaque |= found.is_empty() || !found.iter().all(is_seen);
            callees.modules.extend(found);
        }
        // One arm may be for a developer who has another repository checked out beside this one.
        if may_work {
            faults.retain(|fault| *fault != Fault::Outside);
        }
        if let Some(fault) = faults.first() {
            self.warn(fault);
        }
        callees
    }

    fn follow_path(&self, location: &Location) -> Result<Vec<Callee>, Fault> {
        match location {
            Location::Exact(path) => self.follow_exact_path(path).map(Vec::from_iter),
            Location::Pattern(base, pattern) => Ok(self.follow_pattern(base, pattern)),
            Location::Outside => Err(Fault::Outside),
            Location::Unknown | Location::Lost(_) => {
                self.view.note_unknown_path(self.origin);
                Ok(Vec::new())
            }
        }
    }

    /// A source that leads nowhere still opens an empty module, whose absence is an input.
    fn follow_exact_path(&self, path: &RepoPath) -> Result<Option<Callee>, Fault> {
        let view = self.view;
        let opened = view
            .open_module(self.origin, path)
            .ok_or(Fault::BrokenLink)?;
        if opened.module.holds_configuration()
            || (self.expected == Expected::AnyDirectory && view.is_dir(self.origin, path))
        {
            return Ok(Some(Callee {
                opened,
                found_by: FoundBy::Path,
            }));
        }
        let is_archive = view
            .open(&self.origin.optional(), path, Aspect::Content)
            .is_some();
        // `init` or the pipeline may download the module to a place that git ignores.
        if is_archive || view.may_appear(path) || view.is_ignored(&path.child("main.tf")) {
            return Ok(None);
        }
        Err(Fault::NoConfiguration)
    }

    fn follow_pattern(&self, base: &RepoPath, pattern: &PathPattern) -> Vec<Callee> {
        let configuration =
            PathPattern::glob(format!("{}/*.{{tf,tofu,hcl}}{{,.json}}", pattern.text()));
        let location = Location::Pattern(base.clone(), Arc::new(configuration));
        let files = self
            .view
            .find(self.origin, &location, Aspect::Existence, None);
        let mut dirs: Vec<RepoPath> = files.iter().map(|file| file.path.dir()).collect();
        dirs.sort_unstable();
        dirs.dedup();
        dirs.iter()
            .filter_map(|dir| self.view.open_module(&self.origin.optional(), dir))
            .filter(|opened| opened.module.holds_configuration())
            .map(|opened| Callee {
                opened,
                found_by: FoundBy::Pattern,
            })
            .collect()
    }

    /// A URL that follows the default branch of this very repository gets whatever is merged here.
    fn follow_url(&self, source: &str) -> Option<Callee> {
        let url = GitUrl::parse(source)?;
        let may_be_default = |name: &str| {
            name.chars().all(|c| c == HOLE) || self.view.remotes().is_default_branch(name)
        };
        if !url.may_name_this_repository(self.view) || !url.reference.is_none_or(may_be_default) {
            return None;
        }
        let opened = self
            .view
            .open_module(&self.origin.guessed().optional(), &url.subdir)?;
        opened.module.holds_configuration().then_some(Callee {
            opened,
            found_by: FoundBy::Url,
        })
    }

    fn warn(&self, fault: &Fault) {
        let fault = match fault {
            Fault::Outside => "lies outside the repository",
            Fault::BrokenLink => "is a link that leaves the repository or loops",
            Fault::NoConfiguration => "holds no configuration",
        };
        let cause = match self.written.as_literal() {
            Some(text) => format!("the source {text:?} {fault}"),
            None => format!("the source {fault}"),
        };
        let warning =
            Warning::new(Code::Dangling, cause).with_cure("Correct the path or restore the module");
        self.view.warn(warning.at(&self.origin.site));
    }
}

/// Whether the known start of a source shows that it is fetched from a registry or an archive.
fn is_certainly_pinned(source: &str) -> bool {
    ["tfr:", "oci:", "s3::", "gcs::"]
        .iter()
        .any(|scheme| source.starts_with(scheme))
}

/// A source that names a directory within a git repository.
#[derive(Debug, PartialEq)]
pub(crate) struct GitUrl<'a> {
    repository: &'a str,
    pub(crate) subdir: RepoPath,
    reference: Option<&'a str>,
}

impl<'a> GitUrl<'a> {
    pub(crate) fn may_name_this_repository(&self, view: &View<'_>) -> bool {
        let is_on_disk = self.repository.starts_with('.') || self.repository.contains(CHECKOUT);
        is_on_disk || self.repository.contains(HOLE) || view.remotes().may_be(self.repository)
    }

    pub(crate) fn has_unknown_reference(&self) -> bool {
        self.reference.is_some_and(|name| name.contains(HOLE))
    }

    pub(crate) fn parse(source: &'a str) -> Option<Self> {
        const HOSTS: [&str; 3] = ["github.com/", "gitlab.com/", "bitbucket.org/"];
        let (address, query) = source.split_once('?').unwrap_or((source, ""));
        let forced = address.strip_prefix("git::");
        let address = forced.unwrap_or(address);
        let is_shorthand = HOSTS.iter().any(|host| address.starts_with(host));
        let after_scheme = address.find("://").map_or(0, |at| at + 3);
        let end = match address[after_scheme..].find("//") {
            Some(at) => after_scheme + at,
            // In `github.com/owner/name/dir`, the rest is the directory.
            None if is_shorthand => address.match_indices('/').nth(2)?.0,
            None => return None,
        };
        let (repository, subdir) = address.split_at(end);
        let is_git = forced.is_some()
            || is_shorthand
            || repository.starts_with(HOLE)
            || repository.starts_with("git@")
            || repository.ends_with(".git");
        let subdir = RepoPath::parse(subdir).filter(|dir| !dir.is_top())?;
        is_git.then(|| Self {
            repository,
            subdir,
            reference: query
                .split('&')
                .find_map(|parameter| parameter.strip_prefix("ref=")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_git_urls_with_a_directory_are_taken_apart() {
        let parts = |source| {
            let url = GitUrl::parse(source)?;
            Some((url.repository, url.subdir.to_string(), url.reference))
        };
        let vpc = || "modules/vpc".to_owned();
        assert_eq!(
            parts("git::https://example.com/x.git//modules/vpc?depth=1&ref=v1"),
            Some(("https://example.com/x.git", vpc(), Some("v1")))
        );
        assert_eq!(
            parts("git@example.com:us/x//modules/vpc"),
            Some(("git@example.com:us/x", vpc(), None))
        );
        assert_eq!(
            parts("github.com/us/x/modules/vpc"),
            Some(("github.com/us/x", vpc(), None))
        );
        assert_eq!(parts("git@example.com:us/x.git"), None);
        assert_eq!(parts("us/vpc/aws//modules/vpc"), None);
        assert_eq!(parts("tfr:///us/vpc/aws//modules/vpc?version=1"), None);
    }
}
