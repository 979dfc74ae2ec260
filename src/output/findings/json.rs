//! Findings as JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::finding;

#[derive(Serialize)]
struct Document {
    schema: u32,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    code: &'static str,
    severity: &'static str,
    message: String,
    file: String,
    line: u32,
}

pub(crate) fn write(out: &mut dyn Write, findings: &[finding::Finding]) -> io::Result<()> {
    let findings = findings.iter().map(|finding| Finding {
        code: finding.fault.code(),
        severity: finding.fault.severity().name(),
        message: finding.message(),
        file: finding.site.file.to_string(),
        line: finding.site.line,
    });
    let document = Document {
        schema: 1,
        findings: findings.collect(),
    };
    crate::output::json::write(out, &document)
}
