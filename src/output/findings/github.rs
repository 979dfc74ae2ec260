//! Findings as the workflow commands that GitHub shows as annotations.

use std::io::{self, Write};

use crate::finding::{Finding, Severity};
use crate::output::annotation::Annotation;

pub(crate) fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        let level = match finding.fault.severity() {
            Severity::Note => "notice",
            severity => severity.name(),
        };
        let (title, site, message) = (finding.fault.code(), &finding.site, &finding.message());
        writeln!(
            out,
            "{}",
            Annotation {
                level,
                title,
                file: Some(&site.file),
                line: Some(site.line),
                message
            }
        )?;
    }
    Ok(())
}
