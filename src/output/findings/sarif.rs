//! Findings as SARIF 2.1.0, which code scanning takes.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::finding::{Fault, Finding};

/// All but the separator and the characters that a URI leaves unreserved.
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(crate) fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Fault::ALL.map(rule),
    });
    let results: Vec<Value> = findings.iter().map(result).collect();
    let run = json!({ "tool": { "driver": driver }, "results": results });
    crate::output::json::write(out, &json!({ "version": "2.1.0", "runs": [run] }))
}

fn rule(fault: Fault) -> Value {
    json!({
        "id": fault.code(),
        "shortDescription": { "text": fault.summary() },
        "defaultConfiguration": { "level": fault.severity().name() },
    })
}

fn result(finding: &Finding) -> Value {
    let uri = utf8_percent_encode(&finding.site.file.to_string(), ESCAPED_IN_URI).to_string();
    let location = json!({
        "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": finding.site.line },
    });
    json!({
        "ruleId": finding.fault.code(),
        "level": finding.fault.severity().name(),
        "message": { "text": without_links(&finding.message()) },
        "locations": [{ "physicalLocation": location }],
    })
}

/// SARIF takes `[text](target)` in a message for a link.
fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}
