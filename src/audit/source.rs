//! The text at a finding: the comment that allows it, and the line that is shown.

use std::sync::LazyLock;

use regex::Regex;

use crate::finding::Fault;
use crate::load::{Store, names};
use crate::repo::Site;

/// Whether a `tfaffected:allow CODE` comment stands at the site, within what opens there, or above its top-level block.
pub(super) fn allows(store: &Store, site: &Site, fault: Fault) -> bool {
    let Some(Ok(document)) = store.document(&site.file) else {
        return false;
    };
    if !document.text().contains("tfaffected") {
        return false;
    }
    let lines: Vec<&str> = document.text().lines().collect();
    let before = |line: u32| {
        lines
            .get(..(line as usize).saturating_sub(1))
            .unwrap_or_default()
    };
    let above = |line: u32| {
        before(line)
            .iter()
            .rev()
            .take_while(|text| is_comment(text))
    };
    let block = document
        .items()
        .map(|item| item.line())
        .take_while(|line| *line <= site.line)
        .last();

    let mut onward = lines.iter().skip(before(site.line).len());
    let own = onward.next();
    let indent = |text: &str| text.len() - text.trim_start().len();
    let within = onward.take_while(|text| {
        text.trim().is_empty() || Some(indent(text)) > own.map(|own| indent(own))
    });
    let mut near = own
        .into_iter()
        .chain(within)
        .chain(above(site.line))
        .chain(block.into_iter().flat_map(above));
    near.any(|text| allowed_in(text).any(|allowed| allowed == fault))
}

fn is_comment(line: &str) -> bool {
    ["#", "//", "/*", "*"]
        .iter()
        .any(|mark| line.trim_start().starts_with(mark))
}

/// The codes that follow the marker. Whatever follows them is the reason.
fn allowed_in(line: &str) -> impl Iterator<Item = Fault> {
    static MARKER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?:#|//|\*)\s*tfaffected:\s*allow\s+(.*)").ok());
    let codes = MARKER
        .as_ref()
        .and_then(|marker| marker.captures(line)?.get(1))
        .map_or("", |codes| codes.as_str());
    codes
        .split([' ', '\t', ',', ':', '*'])
        .filter(|word| !word.is_empty())
        .map_while(Fault::from_code)
}

/// The line at `site`. Outside configuration, as in a variable file, only one that opens an entry: it holds no value.
pub(crate) fn excerpt(store: &Store, site: &Site) -> Option<String> {
    let document = store.document(&site.file)?.ok()?;
    let line = document
        .text()
        .lines()
        .nth((site.line as usize).checked_sub(1)?)?;
    let opens_entry = line
        .split_once(['=', ':'])
        .is_some_and(|(_, rest)| rest.trim() == "{");
    let name = site.file.name();
    (names::is_configuration(name) || name.ends_with(".hcl") || opens_entry)
        .then(|| line.to_owned())
}
