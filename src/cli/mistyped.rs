//! A mistyped command, which would pass for a PATH of the default one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::args::Cli;
use crate::suggest;

/// For a command line that has failed. It cannot be told earlier, since a PATH may exist only in another commit.
pub(super) fn hint(words: &[OsString]) -> Option<String> {
    let mut command = Cli::command().ignore_errors(true);
    let matches = command.try_get_matches_from_mut(words).ok()?;
    let typed = matches.get_one::<PathBuf>("paths")?;
    let start = match matches.get_one::<PathBuf>("directory") {
        Some(dir) => dir,
        None => Path::new("."),
    };
    if matches.subcommand().is_some() || start.join(typed).exists() {
        return None;
    }
    let typed = typed.to_str()?;
    let names = command.get_subcommands().map(clap::Command::get_name);
    let name = suggest::nearest(typed, names)?;
    Some(format!(
        "`{typed}` is no command. Did you mean `tfaffected {name}`?"
    ))
}
