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
        let annotation = Annotation {
            level,
            title: finding.fault.code(),
            file: Some(&finding.site.file),
            line: Some(finding.site.line),
            message: &finding.message(),
        };
        writeln!(out, "{annotation}")?;
    }
    Ok(())
}
