//! Hashes and name-based UUIDs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::Digest;
use uuid::Uuid;

use super::arguments::portable;
use super::{Outcome, Stop};
use crate::eval::Value;

pub(super) fn hex<Hash: Digest>(string: &Value) -> Outcome {
    let digest = Hash::digest(portable(string)?.as_bytes());
    let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(Value::text(digits))
}

pub(super) fn base64<Hash: Digest>(string: &Value) -> Outcome {
    let digest = Hash::digest(portable(string)?.as_bytes());
    Ok(Value::text(STANDARD.encode(digest)))
}

pub(super) fn uuidv5(namespace: &Value, name: &Value) -> Outcome {
    let namespace = match &*portable(namespace)? {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => Uuid::parse_str(other).map_err(|_| Stop::Failed)?,
    };
    let uuid = Uuid::new_v5(&namespace, portable(name)?.as_bytes());
    Ok(Value::text(uuid.to_string()))
}
