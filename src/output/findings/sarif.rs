//! Findings as SARIF 2.1.0, which code scanning takes.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::finding::{Fault, Finding};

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
    let uri = percent_encoded(&finding.site.file.to_string());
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

fn percent_encoded(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}
