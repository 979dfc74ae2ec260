//! The text at a finding: the comment that allows it, and the line that is shown.

use std::sync::LazyLock;

use regex::Regex;

use crate::finding::Fault;
use crate::load::Store;
use crate::repo::Site;
use crate::{dialect, names};

/// Whether a `tfaffected:allow CODE` comment stands at the site, within what opens there, or above its top-level block.
pub(super) fn allows(store: &Store, site: &Site, fault: Fault) -> bool {
    let Some(Ok(code)) = dialect::code_at(store, &site.file) else {
        return false;
    };
    let document = &code.document;
    if !document.text().contains("tfaffected") {
        return false;
    }
    let lines: Vec<&str> = document.text().lines().collect();
    let mut near = opened_at(&lines, site.line);
    near.extend(comments_above(&lines, site.line));
    if let Some(block) = document.items().rfind(|item| item.line() <= site.line) {
        near.extend(comments_above(&lines, block.line()));
    }
    near.iter().any(|line| allowed_in(line).contains(&fault))
}

/// Lines are numbered from 1.
fn index_of(number: u32) -> usize {
    (number as usize).saturating_sub(1)
}

/// The line with this number, and those after it that are indented further.
fn opened_at<'a>(lines: &[&'a str], number: u32) -> Vec<&'a str> {
    let Some([first, later @ ..]) = lines.get(index_of(number)..) else {
        return Vec::new();
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_within = |line: &&str| line.trim().is_empty() || indent(line) > indent(first);
    let mut opened = vec![*first];
    opened.extend(later.iter().copied().take_while(is_within));
    opened
}

/// The run of comments that ends directly above the line with this number.
fn comments_above<'a>(lines: &[&'a str], number: u32) -> impl Iterator<Item = &'a str> {
    let earlier = lines.get(..index_of(number)).unwrap_or_default();
    earlier
        .iter()
        .rev()
        .copied()
        .take_while(|line| is_comment(line))
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["#", "//", "/*", "*"]
        .iter()
        .any(|mark| line.starts_with(mark))
}

/// The codes that follow the marker. Whatever follows them is the reason.
fn allowed_in(line: &str) -> Vec<Fault> {
    static MARKER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?:#|//|\*)\s*tfaffected:\s*allow\s+").ok());
    let Some(marker) = MARKER.as_ref().and_then(|marker| marker.find(line)) else {
        return Vec::new();
    };
    line[marker.end()..]
        .split([' ', '\t', ',', ':', '*'])
        .filter(|word| !word.is_empty())
        .map_while(Fault::from_code)
        .collect()
}

/// The line at `site`, if it may be shown. A variable file may hold secrets, so there it must hold no value.
pub(crate) fn excerpt(store: &Store, site: &Site) -> Option<String> {
    let code = dialect::code_at(store, &site.file)?.ok()?;
    let line = code.document.text().lines().nth(index_of(site.line))?;
    let name = site.file.name();
    let is_code = names::is_configuration(name) || name.ends_with(".hcl");
    (is_code || only_opens_entry(line)).then(|| line.to_owned())
}

/// Such as `app-prod = {`.
fn only_opens_entry(line: &str) -> bool {
    line.split_once(['=', ':'])
        .is_some_and(|(_, value)| value.trim() == "{")
}
