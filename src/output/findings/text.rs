//! Findings as a compiler shows them.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Severity};
use crate::output::words::count;
use crate::plain::visible;
use crate::repo::{RepoPath, Site};

/// Paths are relative to `start`. `excerpt` gives the line at a site, where it may be shown.
pub(crate) fn write(
    out: &mut dyn Write,
    findings: &[Finding],
    start: &RepoPath,
    excerpt: impl Fn(&Site) -> Option<String>,
) -> io::Result<()> {
    for finding in findings {
        let level = match finding.fault.severity() {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let location = location(&finding.site, start, excerpt(&finding.site));
        let title = level
            .primary_title(visible(&finding.cause))
            .id(finding.fault.code());
        let group = title
            .element(location)
            .element(Level::HELP.message(visible(&finding.cure)));
        writeln!(out, "{}\n", Renderer::styled().render(&[group]))?;
    }
    Ok(())
}

/// The site's file and line, with the line's text underlined if there is any.
fn location(site: &Site, start: &RepoPath, excerpt: Option<String>) -> Element<'static> {
    let path = visible(&site.file.relative_to(start)).into_owned();
    let line = site.line as usize;
    let excerpt = excerpt.unwrap_or_default();
    if excerpt.trim().is_empty() {
        return Origin::path(path).line(line).into();
    }
    let text = visible(excerpt.replace('\t', "  ").trim_end()).into_owned();
    let indent = text.len() - text.trim_start().len();
    let underline = AnnotationKind::Primary.span(indent..text.len());
    Snippet::source(text)
        .path(path)
        .line_start(line)
        .annotation(underline)
        .into()
}

/// Such as "1 error, 2 notes".
pub(crate) fn tally(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return "no findings".to_owned();
    }
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let number = findings
            .iter()
            .filter(|finding| finding.fault.severity() == severity)
            .count();
        if number > 0 {
            counts.push(count(number, severity.name()));
        }
    }
    counts.join(", ")
}
