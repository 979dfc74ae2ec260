//! Prints each result as soon as it is known.

use std::time::Duration;

use crate::measure::{Failure, Sample};
use crate::subject::Scenario;

pub struct Row {
    pub scenario: Scenario,
    pub ours: Sample,
    pub precise: Option<Sample>,
    /// `git grep`, with `git status` for the work tree.
    pub floor: Duration,
}

pub fn print_header(runs: u16) {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!(
        "Medians of {runs} runs on {cores} cores. `git` is git grep, plus git status for the work tree.\n"
    );
    print_line(
        "repository",
        "scenario",
        ["listed", "time", "git", "ratio", "peak"],
    );
}

impl Row {
    pub fn print(&self, subject: &str) {
        let Self {
            scenario,
            ours,
            precise,
            floor,
        } = self;
        let figures = [
            ours.lines.to_string(),
            time(ours.time),
            time(*floor),
            ratio(ours.time, *floor),
            peak(ours),
        ];
        print_line(subject, &scenario.to_string(), figures);
        if let Some(precise) = precise {
            let figures = [
                precise.lines.to_string(),
                time(precise.time),
                String::new(),
                ratio(precise.time, ours.time),
                peak(precise),
            ];
            print_line("  --precise, against the default", "", figures);
        }
    }

    /// The rival's ratio is to git too. Its output is not counted, since each has a format of its own.
    pub fn print_rival(&self, name: &str, result: &Result<Sample, Failure>) {
        let name = format!("  {name}");
        match result {
            Ok(its) => print_line(
                &name,
                "",
                [
                    "",
                    &time(its.time),
                    "",
                    &ratio(its.time, self.floor),
                    &peak(its),
                ],
            ),
            Err(Failure::TimedOut) => println!("{name:<38} no answer within --limit"),
            Err(Failure::Failed(cause)) => println!("{name:<38} failed, {}", cause.escape_debug()),
        }
    }
}

/// How the time and memory of each scenario grew from the first size to the last.
pub fn print_growth(by_size: &[(usize, Vec<Row>)]) {
    let [(from, small), .., (to, large)] = by_size else {
        return;
    };
    let label = format!("  growth for {:.0}x the size", *to as f64 / *from as f64);
    for (small, large) in small.iter().zip(large) {
        let peaks = large.ours.peak_bytes.zip(small.ours.peak_bytes);
        let memory = peaks
            .map(|(large, small)| format!("{:.2}x", large as f64 / small as f64))
            .unwrap_or_default();
        let [ours, floor] = [
            ratio(large.ours.time, small.ours.time),
            ratio(large.floor, small.floor),
        ];
        print_line(
            &label,
            &small.scenario.to_string(),
            ["", &ours, &floor, "", &memory],
        );
    }
}

fn print_line(subject: &str, scenario: &str, figures: [impl AsRef<str>; 5]) {
    let figures = figures
        .map(|figure| format!("{:>11}", figure.as_ref()))
        .concat();
    println!("{subject:<38} {scenario:<10}{figures}");
}

fn time(duration: Duration) -> String {
    format!("{:.1} ms", duration.as_secs_f64() * 1e3)
}

fn ratio(measured: Duration, reference: Duration) -> String {
    format!("{:.2}x", measured.div_duration_f64(reference))
}

fn peak(sample: &Sample) -> String {
    sample
        .peak_bytes
        .map(|bytes| format!("{:.0} MB", bytes as f64 / 1e6))
        .unwrap_or_default()
}
