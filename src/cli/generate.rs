//! `tfaffected completions`, `man` and `schema`: what a package ships beside the program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::Outcome;
use super::args::Cli;
use super::console::Console;
use super::place::Place;
use crate::output::json;

pub(super) fn completions(shell: Shell, console: &Console) -> Result<Outcome> {
    // The generator panics when a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tfaffected", &mut script);
    console.print(|out| out.write_all(&script))?;
    Ok(Outcome::Fine)
}

pub(super) fn man(directory: &Path, place: &Place) -> Result<Outcome> {
    let target = place.start.join(directory);
    fs::create_dir_all(&target)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &target))
        .with_context(|| format!("cannot write the man pages to {}", directory.display()))?;
    Ok(Outcome::Fine)
}

pub(super) fn schema(console: &Console) -> Result<Outcome> {
    let generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    console.print(|out| json::write(out, &generator.into_root_schema_for::<json::Report>()))?;
    Ok(Outcome::Fine)
}
