//! Times the whole `tfaffected` process beside `git grep`, the least that a tool with no cache must do.
//! `cargo bench --bench speed -- --help` lists the options.

mod clone;
mod generate;
mod git;
mod measure;
mod options;
mod record;
mod rival;
mod subject;
mod table;

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, bail, ensure};
use clap::Parser;

use measure::{Failure, Job, Stopwatch};
use options::Options;
use subject::{CONFIGURATION, Scenario, Subject};
use table::Row;

fn main() -> Result<()> {
    if env::args_os()
        .nth(1)
        .is_some_and(|first| first == measure::WATCH)
    {
        return measure::watch(env::args_os().skip(2));
    }
    let options = Options::parse();
    let scratch = tempfile::tempdir()?;
    let store = std::path::absolute(options.keep.as_deref().unwrap_or(scratch.path()))?;
    fs::create_dir_all(&store)?;
    let stopwatch = Stopwatch {
        scratch: scratch.path().to_owned(),
        limit: options.limit(),
    };

    if options.record {
        return record::compare(&store, &options, &stopwatch);
    }

    table::print_header(options.runs);
    for family in options.families() {
        let mut by_size = Vec::new();
        for size in options.sizes(family) {
            by_size.push((
                size,
                compare_all(
                    &generate::subject(family, size, &store)?,
                    &options,
                    &stopwatch,
                )?,
            ));
        }
        table::print_growth(&by_size);
    }
    for path in &options.clone {
        compare_all(
            &clone::subject(path, &store, &options.binary)?,
            &options,
            &stopwatch,
        )?;
    }
    Ok(())
}

fn compare_all(subject: &Subject, options: &Options, stopwatch: &Stopwatch) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &scenario in options
        .scenarios
        .iter()
        .filter(|&&scenario| subject.has(scenario))
    {
        let row = compare(subject, scenario, options, stopwatch)?;
        row.print(&subject.name);
        for rival in options
            .rivals()
            .filter(|rival| rival.applies(subject, scenario))
        {
            let result = subject.checked_out(scenario, || {
                rival.time(subject, scenario, stopwatch, options.runs)
            })?;
            row.print_rival(rival.name(), &result);
        }
        rows.push(row);
    }
    Ok(rows)
}

fn compare(
    subject: &Subject,
    scenario: Scenario,
    options: &Options,
    stopwatch: &Stopwatch,
) -> Result<Row> {
    let job = |program: &Path, arguments: &[&str]| Job::new(&subject.top, program, arguments);
    let git = Path::new("git");
    let grep = |revision: &[&str]| {
        job(
            git,
            &[&["grep", "-c", "source"], revision, &["--"], &CONFIGURATION].concat(),
        )
    };
    let mut range = vec!["--base", "main"];
    range.extend(scenario.branch().iter().flat_map(|head| ["--head", head]));
    let mut jobs = vec![job(&options.binary, &range)];
    let status = || job(git, &["status", "--porcelain"]);
    match scenario.branch() {
        Some(head) => jobs.push(grep(&[head])),
        None if subject.is_sparse => jobs.push(status()),
        None => jobs.extend([grep(&[]), status()]),
    }
    if options.precise {
        range.push("--precise");
        jobs.push(job(&options.binary, &range));
    }
    let mut medians = match subject
        .edited_on_disk(scenario, || stopwatch.medians(&jobs, options.runs))?
    {
        Ok(medians) => medians,
        Err(Failure::TimedOut) => bail!("{}, {scenario}: no answer within --limit", subject.name),
        Err(Failure::Failed(cause)) => bail!("{}, {scenario}: {cause}", subject.name),
    };
    let precise = medians.pop_if(|_| options.precise);
    let [ours, floor @ ..] = medians.as_slice() else {
        bail!("nothing was measured")
    };
    // A fast wrong answer is worth nothing.
    ensure!(
        ours.lines > 0,
        "{}, {scenario}: tfaffected listed no root",
        subject.name
    );
    if let Some(want) = subject.roots
        && scenario == Scenario::Shared
    {
        ensure!(
            ours.lines == want,
            "{}, {scenario}: {} roots listed, not {want}",
            subject.name,
            ours.lines
        );
    }
    Ok(Row {
        scenario,
        ours: *ours,
        precise,
        floor: floor.iter().map(|part| part.time).sum(),
    })
}
