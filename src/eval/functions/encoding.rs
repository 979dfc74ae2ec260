//! Base64, URL and CSV encodings.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};
use regex::Regex;
use rustc_hash::FxHashSet;

use super::allowance::{self, Allowance, append};
use super::arguments::text;
use super::cache::Cache;
use super::documents::{self, UNDECODED, partly_known, unmask};
use super::maps::MapBuilder;
use super::{Outcome, Stop};
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::{HOLE, Value};

thread_local! {
    static DECODED_CSV: Cache<Outcome> = documents::new_cache();
}

pub(super) fn base64encode(string: &Value) -> Outcome {
    let string = text(string)?;
    if string.contains([HOLE, CHECKOUT_NAME]) {
        return Err(partly_known(&string));
    }
    Ok(Value::text(STANDARD.encode(&*string)))
}

pub(super) fn base64decode(string: &Value) -> Outcome {
    const AS_IN_GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        PAD.with_decode_allow_trailing_bits(true),
    );
    let encoded = text(string)?.replace(['\r', '\n'], "");
    if encoded.contains(HOLE) {
        // Any known digit may encode part of a path.
        let has_digits = encoded.contains(|c| c != HOLE && c != '=');
        return Err(if has_digits { UNDECODED } else { Stop::Unknown });
    }
    let bytes = AS_IN_GO.decode(encoded).map_err(|_| Stop::Failed)?;
    let decoded = String::from_utf8(bytes).map_err(|_| Stop::Failed)?;
    Ok(Value::verbatim(&decoded))
}

pub(super) fn urlencode(string: &Value) -> Outcome {
    let mut encoded = String::new();
    for byte in text(string)?.bytes() {
        match char::from(byte) {
            ' ' => encoded.push('+'),
            HOLE | CHECKOUT_NAME => encoded.push(HOLE),
            c if c.is_ascii_alphanumeric() || "-_.~".contains(c) => encoded.push(c),
            _ => append(&mut encoded, &format!("%{byte:02X}"))?,
        }
    }
    Ok(Value::text(encoded))
}

pub(super) fn csvdecode(document: &Value) -> Outcome {
    DECODED_CSV.with(|cache| documents::decode(document, cache, parse_csv))
}

fn parse_csv(document: &str) -> Outcome {
    // Terraform keeps a byte order mark in the first name, and our reader would drop it.
    if document.starts_with('\u{feff}') {
        return Err(UNDECODED);
    }
    let document = document
        .strip_suffix('\r')
        .unwrap_or(document)
        .replace("\r\n", "\n");
    Allowance::default().spend(document.matches(',').count())?;
    if has_stray_quote(&document) {
        return Err(Stop::Failed);
    }
    let mut reader = csv::ReaderBuilder::new()
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(document.as_bytes());
    let header = reader.headers().map_err(|_| Stop::Failed)?;
    let names: Vec<Arc<str>> = header.iter().map(unmask).collect();
    let distinct: FxHashSet<&Arc<str>> = names.iter().collect();
    if names.is_empty() || distinct.len() < names.len() {
        return Err(Stop::Failed);
    }
    let rows = reader.records().map(|record| {
        let record = record.map_err(|_| Stop::Failed)?;
        let mut row = MapBuilder::default();
        for (name, field) in names.iter().zip(&record) {
            row.insert(name.clone(), Value::text(unmask(field)))?;
        }
        Ok(row.finish())
    });
    allowance::collect(rows).map(Value::list)
}

/// Terraform refuses a quote that does not enclose a whole field, which the csv crate lets pass.
fn has_stray_quote(document: &str) -> bool {
    static VALID: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let field = r#"(?:"(?:[^"]|"")*"|[^",\n]*)"#;
        Regex::new(&format!(r"^{field}(?:[,\n]{field})*$")).ok()
    });
    VALID
        .as_ref()
        .is_some_and(|valid| !valid.is_match(document))
}
