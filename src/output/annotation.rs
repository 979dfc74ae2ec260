//! GitHub's annotations: lines of a log that the runner shows beside the code.

use std::fmt;

use crate::plain::visible;
use crate::repo::RepoPath;

pub(crate) struct Annotation<'a> {
    /// `error`, `warning` or `notice`.
    pub(crate) level: &'static str,
    pub(crate) title: &'a str,
    pub(crate) file: Option<&'a RepoPath>,
    pub(crate) line: Option<u32>,
    pub(crate) message: &'a str,
}

impl fmt::Display for Annotation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = |text: &str| visible(text).replace('%', "%25");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        write!(f, "::{} title={}", self.level, property(self.title))?;
        if let Some(file) = self.file {
            write!(f, ",file={}", property(file.as_str()))?;
        }
        if let Some(line) = self.line {
            write!(f, ",line={line}")?;
        }
        write!(f, "::{}", data(self.message))
    }
}
