//! Findings as SARIF 2.1.0, which code scanning takes.

use std::io::{self, Write};

use serde_json::json;

use crate::finding::{Fault, Finding};

pub(crate) fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    let rules = Fault::ALL.map(|fault| {
        json!({
            "id": fault.code(),
            "shortDescription": { "text": fault.summary() },
            "defaultConfiguration": { "level": fault.severity().name() },
        })
    });
    let results = findings.iter().map(|finding| {
        let location = json!({
            "artifactLocation": { "uri": uri(&finding.site.file.to_string()), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": finding.site.line },
        });
        json!({
            "ruleId": finding.fault.code(),
            "level": finding.fault.severity().name(),
            "message": { "text": without_links(&finding.message()) },
            "locations": [{ "physicalLocation": location }],
        })
    });
    let driver = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let run = json!({ "tool": { "driver": driver }, "results": results.collect::<Vec<_>>() });
    crate::output::json::write(out, &json!({ "version": "2.1.0", "runs": [run] }))
}

/// SARIF takes `[text](target)` in a message for a link.
fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}

fn uri(path: &str) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.bytes().map(spell).collect()
}
