//! The answer of `environments`: each environment that was found, and from what.

use std::io::{self, Write};

use anstyle::Style;
use serde::Serialize;

use super::environment::Environment;
use super::json;
use super::text::column_width;
use crate::graph::{self, Deployment};
use crate::plain::visible;
use crate::repo::RepoPath;

#[derive(Serialize)]
struct Document {
    schema: u32,
    environments: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    /// The root's.
    path: String,
    #[serde(flatten)]
    environment: Environment,
    /// The block that declares it, or the start of its first file.
    file: String,
    line: u32,
}

/// Paths are relative to the top of the repository.
pub(crate) fn json(out: &mut dyn Write, deployments: &[&Deployment]) -> io::Result<()> {
    let entries = with_environments(deployments).map(|(root, environment)| Entry {
        path: root.to_string(),
        environment: Environment::new(environment, &RepoPath::top()),
        file: environment.site.file.to_string(),
        line: environment.site.line,
    });
    let document = Document {
        schema: 1,
        environments: entries.collect(),
    };
    json::write(out, &document)
}

/// Paths are relative to `start`.
pub(crate) fn table(
    out: &mut dyn Write,
    deployments: &[&Deployment],
    start: &RepoPath,
) -> io::Result<()> {
    let mut rows = Vec::new();
    for (root, environment) in with_environments(deployments) {
        let cells = [
            &root.relative_to(start),
            &*environment.name,
            environment.settings.workspace.as_deref().unwrap_or("-"),
            environment.source.name(),
            &evidence(environment, start),
        ];
        rows.push(cells.map(|cell| visible(cell).into_owned()));
    }
    if rows.is_empty() {
        return Ok(());
    }

    let headings = ["ROOT", "ENVIRONMENT", "WORKSPACE", "SOURCE", "FROM"].map(str::to_owned);
    let line = |cells: &[String; 5], widths: &[usize]| {
        let mut text = String::new();
        for (cell, width) in cells.iter().zip(widths) {
            text += &format!("{cell:width$}  ");
        }
        text.trim_end().to_owned()
    };
    let mut widths = Vec::new();
    for (column, heading) in headings.iter().enumerate() {
        widths.push(column_width(heading, rows.iter().map(|row| &row[column])));
    }

    let bold = Style::new().bold();
    writeln!(out, "{bold}{}{bold:#}", line(&headings, &widths))?;
    for row in &rows {
        writeln!(out, "{}", line(row, &widths))?;
    }
    Ok(())
}

fn with_environments<'a>(
    deployments: &[&'a Deployment],
) -> impl Iterator<Item = (&'a RepoPath, &'a graph::Environment)> {
    deployments
        .iter()
        .filter_map(|deployment| Some((&deployment.path, deployment.environment.as_deref()?)))
}

/// The place that states it, if there is one, and the files that it passes.
fn evidence(environment: &graph::Environment, start: &RepoPath) -> String {
    let mut places = Vec::new();
    if !environment.source.is_from_files() {
        let site = &environment.site;
        places.push(format!("{}:{}", site.file.relative_to(start), site.line));
    }
    for file in environment.settings.files() {
        let file = file.relative_to(start);
        if !places.contains(&file) {
            places.push(file);
        }
    }
    places.join(", ")
}
