//! `tfaffected completions`, `man` and `schema`: what a package ships beside the program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::console::Console;
use super::outcome::Outcome;
use super::working_dir::WorkingDir;
use crate::output::json;

pub(super) fn completions(
    mut command: Command,
    shell: Shell,
    console: &Console,
) -> Result<Outcome> {
    // The generator panics when a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "tfaffected", &mut script);
    console.print(|out| out.write_all(&script))?;
    Ok(Outcome::Fine)
}

pub(super) fn man(command: Command, typed: &Path, dir: &WorkingDir) -> Result<Outcome> {
    let target = dir.start.join(typed);
    fs::create_dir_all(&target)
        .and_then(|()| clap_mangen::generate_to(command, &target))
        .with_context(|| format!("cannot write the man pages to {}", typed.display()))?;
    Ok(Outcome::Fine)
}

pub(super) fn schema(console: &Console) -> Result<Outcome> {
    let generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    console.print(|out| json::write(out, &generator.into_root_schema_for::<json::Report>()))?;
    Ok(Outcome::Fine)
}
