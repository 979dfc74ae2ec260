//! A graph and changed paths in, one [`Report`] out. Knows nothing of git, HCL or formats.

mod answer;
mod direct;
mod evidence;
mod followers;
mod groups;
mod outstanding;
mod precision;
mod report;
mod selection;
mod spread;
mod tally;
mod unite;
mod units;
mod waves;

pub(crate) use answer::{Graphs, select};
pub(crate) use evidence::{Evidence, History};
pub(crate) use groups::{Groups, group_dir};
pub(crate) use outstanding::Outstanding;
pub(crate) use precision::{Doubt, Precision, Proof, Route, Skipped, Verdict, Waypoint};
pub(crate) use report::{
    ListedRoot, Program, Reason, RemovedEnvironment, RemovedRoot, Report, Status, Step, Tool,
    distinct_roots,
};
pub(crate) use selection::{Dependents, Entries, Selection};
pub(crate) use spread::stranded_dependencies;
pub(crate) use tally::{Answers, FileTally, Plans, Tally};
