//! Base64, URL and CSV encodings.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};

use super::arguments::{exact, text};
use super::budget::{self, append};
use super::documents::without_byte_order_mark;
use super::holes::CHECKOUT_NAME;
use super::{Outcome, Stop};
use crate::eval::{Entries, HOLE, Value};

pub(super) fn base64encode(string: &Value) -> Outcome {
    let string = exact(string)?;
    if string.contains(CHECKOUT_NAME) {
        Err(Stop::Unknown)
    } else {
        Ok(Value::text(STANDARD.encode(&*string)))
    }
}

pub(super) fn base64decode(string: &Value) -> Outcome {
    const AS_IN_GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        PAD.with_decode_allow_trailing_bits(true),
    );
    let encoded = without_byte_order_mark(&exact(string)?).replace(['\r', '\n'], "");
    let bytes = AS_IN_GO.decode(encoded).map_err(|_| Stop::Failed)?;
    String::from_utf8(bytes)
        .map(Value::text)
        .map_err(|_| Stop::Failed)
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

pub(super) fn csvdecode(string: &Value) -> Outcome {
    let string = without_byte_order_mark(&exact(string)?).replace("\r\n", "\n");
    budget::Budget::default().spend(string.matches(',').count())?;
    let mut reader = csv::Reader::from_reader(string.as_bytes());
    let names: Vec<Arc<str>> = reader
        .headers()
        .map_err(|_| Stop::Failed)?
        .iter()
        .map(Into::into)
        .collect();
    if names.is_empty() || names.iter().collect::<rustc_hash::FxHashSet<_>>().len() < names.len() {
        return Err(Stop::Failed);
    }
    let rows = reader.records().map(|record| {
        let record = record.map_err(|_| Stop::Failed)?;
        Ok(Value::map(
            names
                .iter()
                .cloned()
                .zip(record.iter().map(Value::text))
                .collect::<Entries>(),
        ))
    });
    budget::collect(rows).map(Value::list)
}
