//! Findings as a compiler shows them.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Severity};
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
        let (path, line) = (
            visible(&finding.site.file.relative_to(start)).into_owned(),
            finding.site.line as usize,
        );
        let place: Element<'_> = match excerpt(&finding.site).filter(|text| !text.trim().is_empty())
        {
            Some(text) => {
                let text = visible(text.replace('\t', "  ").trim_end()).into_owned();
                let marked =
                    AnnotationKind::Primary.span(text.len() - text.trim_start().len()..text.len());
                Snippet::source(text)
                    .path(path)
                    .line_start(line)
                    .annotation(marked)
                    .into()
            }
            None => Origin::path(path).line(line).into(),
        };
        let title = level
            .primary_title(visible(&finding.cause))
            .id(finding.fault.code());
        let group = title
            .element(place)
            .element(Level::HELP.message(visible(&finding.cure)));
        writeln!(out, "{}\n", Renderer::styled().render(&[group]))?;
    }
    Ok(())
}

/// Such as "1 error, 2 notes".
pub(crate) fn tally(findings: &[Finding]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter_map(|severity| {
            let count = findings
                .iter()
                .filter(|finding| finding.fault.severity() == severity)
                .count();
            (count > 0).then(|| {
                format!(
                    "{count} {}{}",
                    severity.name(),
                    if count == 1 { "" } else { "s" }
                )
            })
        });
    if findings.is_empty() {
        "no findings".to_owned()
    } else {
        counts.collect::<Vec<_>>().join(", ")
    }
}
