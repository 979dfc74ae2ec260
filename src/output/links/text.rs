//! For a person.

use anstyle::{AnsiColor, Style};

use crate::explain::{Changed, Guess, Link, Standing};
use crate::graph::Via;
use crate::output::text::{change_name, status_style};
use crate::output::tree::Row;
use crate::plain::visible;
use crate::repo::Site;

pub(in crate::output) const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CHANGE: Style = AnsiColor::Yellow.on_default();
const GUESS: Style = AnsiColor::Magenta.on_default();

/// A link, and beneath it the changes that it sees. A change to its very target goes on the same line.
pub(in crate::output) fn link_rows(
    depth: usize,
    link: &Link,
    remark: &str,
    changes: &[Changed],
) -> Vec<Row> {
    let is_target = |change: &Changed| change.file.as_str() == link.target;
    let mut text = match link.via {
        Via::Limit | Via::Unevaluated if link.target == Link::ANY_FILE => {
            "may use any file".to_owned()
        }
        via => format!("{} {}", verb(via), visible(&link.target)),
    };
    if let Some(environment) = &link.environment {
        text += &format!(":{}", visible(environment));
    }
    if let Some(change) = changes.iter().find(|change| is_target(change)) {
        text += &format!(", {CHANGE}{}{CHANGE:#}", change_name(change.kind));
    }
    text += remark;
    text += &position(link.site.as_ref());
    if let Some(guess) = link.guess {
        text += &format!("  {GUESS}[guess: {}]{GUESS:#}", explained(guess, link.via));
    }

    let mut rows = vec![Row::new(depth, text)];
    for change in changes {
        if !is_target(change) {
            rows.push(Row::new(depth + 1, changed(change)));
        }
    }
    rows
}

/// Where a reference is written. Only `--watch` makes one that is in no file.
pub(in crate::output) fn position(site: Option<&Site>) -> String {
    let location = match site {
        Some(site) => site.to_string(),
        None => "--watch".to_owned(),
    };
    format!("  {DIM}({}){DIM:#}", visible(&location))
}

pub(in crate::output) fn changed(change: &Changed) -> String {
    format!(
        "{} is {CHANGE}{}{CHANGE:#}",
        visible(change.file.as_str()),
        change_name(change.kind)
    )
}

pub(in crate::output) fn standing(standing: &Standing) -> String {
    let (style, text) = match standing {
        Standing::Present(status) => (status_style(*status), status.name().to_owned()),
        Standing::Removed(None) => (AnsiColor::Red.on_default(), "removed".to_owned()),
        Standing::Removed(Some(new)) => (
            AnsiColor::Red.on_default(),
            format!("moved to {}", visible(&new.to_string())),
        ),
    };
    format!("{style}{text}{style:#}")
}

pub(in crate::output) fn verb(via: Via) -> &'static str {
    match via {
        Via::Own => "owns",
        Via::Module => "calls",
        Via::Source => "runs",
        Via::Include => "includes",
        Via::Read => "reads",
        Via::Search => "searches for",
        Via::Archive => "archives",
        Via::Argument => "names",
        Via::VarFile => "takes variables from",
        Via::Backend => "takes backend settings from",
        Via::Environment => "has its environment defined by",
        Via::Hook => "runs a command with",
        Via::Symlink => "links to",
        Via::Unit => "generates from",
        Via::Component => "has the component",
        Via::Watch => "watches",
        Via::Variable => "declares a variable set in",
        Via::Limit | Via::Unevaluated => "may use",
        Via::Version => "takes a tool's version from",
        Via::Dependency | Via::Depends => "depends on",
        Via::RemoteState => "reads the state of",
        Via::Trigger => "is triggered by",
        Via::After => "runs after",
        Via::WantedBy => "is wanted by",
        Via::Manifest => "may take values from",
        Via::NeededBy => "is needed by",
    }
}

fn explained(guess: Guess, via: Via) -> &'static str {
    match guess {
        Guess::Wildcard if via == Via::RemoteState => "a part of the state's address is unknown",
        Guess::Wildcard => "a part of the path is unknown",
        Guess::StateKey => "no state address fits, and the key names this root's folder",
        Guess::LooseFile if via == Via::Backend => "no root owns this backend file",
        Guess::LooseFile => "no root owns or reads this variable file",
        Guess::Limit => "analysis passed a limit here",
        Guess::Unevaluated => "a path could not be worked out here",
        Guess::Possible => "it may not be used",
    }
}
