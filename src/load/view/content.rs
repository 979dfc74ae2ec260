//! What is in a file that the view has found.

use std::sync::Arc;

use crate::eval::Value;
use crate::eval::syntax::{Expr, Fault, Syntax};
use crate::load::module::Code;
use crate::load::variables::VariableFile;
use crate::repo::ObjectId;

use super::door::View;
use super::doubt::unreadable;
use super::files::{File, Text};

impl View<'_> {
    /// The file's text, which is lost if it cannot be had.
    pub(crate) fn text(&self, file: &File) -> Value {
        match &file.text {
            Text::Generated(text) => text.clone(),
            Text::Stored(content) => {
                self.store
                    .text(&file.real, *content)
                    .unwrap_or_else(|cause| {
                        let loss = unreadable(&file.real, &cause);
                        Value::lost(loss.cause, loss.site)
                    })
            }
        }
    }

    /// The text, when it stands for the file's bytes exactly, so that any change to them changes it.
    pub(crate) fn exact_text(&self, file: &File) -> Option<Value> {
        let Text::Stored(content) = file.text else {
            return None;
        };
        let decode = |bytes: &[u8]| {
            let text = std::str::from_utf8(bytes).ok()?;
            let value = Value::verbatim(text);
            (value.as_exact() == Some(text)).then_some(value)
        };
        self.store.snapshot.read(&file.real, content, decode).ok()?
    }

    /// Git's id for the file's content.
    pub(crate) fn content_id(&self, file: &File) -> Option<ObjectId> {
        let snapshot = &self.store.snapshot;
        match file.text {
            Text::Stored(_) => snapshot.id(&file.real, snapshot.node(&file.real)?),
            Text::Generated(_) => None,
        }
    }

    /// The file as HCL. If it cannot be had, every file becomes an input.
    pub(crate) fn code(&self, file: &File, syntax: Syntax) -> Option<Arc<Code>> {
        match &file.text {
            Text::Stored(content) => self
                .store
                .code(&file.real, *content, syntax)
                .inspect_err(|cause| self.widen_for_unreadable(&file.real, cause))
                .ok(),
            Text::Generated(text) => Some(self.parse_generated(&text.to_text()?, syntax)),
        }
    }

    /// What stands in for a variable file that a filter hides. Its values widen only where they are used.
    pub(crate) fn filtered_variables(&self, file: &File, syntax: Syntax) -> Option<VariableFile> {
        let Text::Stored(content) = &file.text else {
            return None;
        };
        let cause = self.store.code(&file.real, *content, syntax).err()?;
        self.store.filtered_variables(&file.real, &cause)
    }

    /// [`Self::code`] for a file that is certainly loaded, so that its syntax errors are reported.
    pub(crate) fn load_code(&self, file: &File, syntax: Syntax) -> Option<Arc<Code>> {
        let code = self.code(file, syntax)?;
        if matches!(file.text, Text::Stored(_)) {
            self.record()
                .usage
                .documents
                .push((file.real.clone(), code.document.clone()));
        }
        Some(code)
    }

    /// Parses text that may have holes. This asks nothing of the repository.
    pub(crate) fn parse_generated(&self, text: &Arc<str>, syntax: Syntax) -> Arc<Code> {
        self.store.generated_code(text, syntax)
    }

    /// This asks nothing of the repository.
    pub(crate) fn parse_template(&self, text: &Arc<str>) -> Result<Arc<Expr>, Fault> {
        self.store.template(text)
    }
}
