//! How a command ends.

use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    /// An answer, even an empty one.
    Fine,
    /// Findings, drift, a failed command, or `--exit-code`.
    Flagged,
    /// No answer.
    Failed,
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Fine => Self::SUCCESS,
            Outcome::Flagged => Self::from(1),
            Outcome::Failed => Self::from(2),
        }
    }
}
