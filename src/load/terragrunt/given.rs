//! What a stack gives to the units and stacks that it generates: `values` and `autoinclude`.
//!
//! Terragrunt writes each to a file beside the configuration, so a committed file of that name counts the same.

use super::Place;
use super::config::{At, Config, ConfigFile, Original, Part};
use super::unit::own_file;
use crate::eval::Value;
use crate::eval::syntax::Body;
use crate::graph::{Sense, Via};
use crate::load::locate::Located;
use crate::load::view::View;

pub(super) const VALUES_FILE: &str = "terragrunt.values.hcl";

/// An `autoinclude` block, in the `unit` or `stack` block `part` of the stack `config`.
#[derive(Clone, Copy)]
pub(super) struct Autoinclude<'a> {
    pub(super) config: &'a Config<'a>,
    pub(super) part: Part<'a>,
    pub(super) body: &'a Body,
}

impl<'a> Config<'a> {
    /// The configuration at `place`, under its autoinclude. That may be all we have of a remote template.
    pub(super) fn at(
        view: &'a View<'a>,
        place: &Place<'a>,
        original: &'a Original,
        names: &[&str],
        autoinclude_name: &str,
    ) -> Self {
        let own = own_file(view, place.dir, names);
        let mut config = own
            .and_then(|file| Self::open(view, &file, place.holder, original, place.values))
            .unwrap_or_else(|| Self::empty(view, place.dir, original, place.values));
        let winner = match place.autoinclude {
            Some(Autoinclude {
                config: stack,
                part,
                body,
            }) => {
                config.stack = Some((stack, part.file));
                Some(ConfigFile::injected(part, body))
            }
            None => own_file(view, place.dir, &[autoinclude_name])
                .and_then(|file| ConfigFile::new(view, &file, place.holder, None)),
        };
        config.files.splice(..0, winner);
        config
    }

    /// Where the names and functions in `file` get their meaning. An autoinclude is evaluated in its stack.
    pub(super) fn written_in<'c>(
        &'c self,
        file: &'c ConfigFile,
    ) -> (&'c Config<'c>, &'c ConfigFile) {
        match self.stack {
            Some((stack, written)) if file.is_injected => stack.written_in(written),
            _ => (self, file),
        }
    }

    /// Each file has the values beside it: an include does not see the unit's.
    pub(super) fn values_of(&self, part: Part<'_>) -> Value {
        At {
            config: self,
            file: part.file,
            reader: self.reader(part),
        }
        .values()
    }
}

impl At<'_> {
    pub(super) fn values(&self) -> Value {
        let (view, is_beside) = (self.reader.view, self.file.dir == self.config.dir);
        if is_beside && *self.config.values != Value::Null {
            return self.config.values.clone();
        }
        self.file.remembered("..values", || {
            let (origin, path) = (
                self.reader.origin(Via::Read, 0),
                self.file.dir.child(VALUES_FILE),
            );
            let found = view
                .look(&origin, &Located::Exact(path), Sense::Parsed, None)
                .pop();
            let Some(file) =
                found.and_then(|file| ConfigFile::new(view, &file, self.file.holder, None))
            else {
                // A pipeline may write the file of a unit that no stack generates.
                return if is_beside && !view.has_mounts() {
                    Value::Unknown
                } else {
                    Value::Failed
                };
            };
            // The file has no values of its own to refer to.
            file.remembered("..values", || Value::Failed);
            self.config.whole(&file)
        })
    }
}
