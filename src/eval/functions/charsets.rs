//! Decoding a URL, and Base64 in other character encodings than UTF-8.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;

use super::arguments::{exact, portable, text};
use super::{Outcome, Stop};
use crate::eval::{HOLE, LossCause, Value};

enum Charset {
    Utf8,
    Latin1,
    Utf16LittleEndian,
    Utf16BigEndian,
}

impl Charset {
    fn named(name: &Value) -> Outcome<Self> {
        match exact(name)?.to_ascii_uppercase().as_str() {
            "UTF-8" => Ok(Self::Utf8),
            "ISO-8859-1" => Ok(Self::Latin1),
            "UTF-16LE" => Ok(Self::Utf16LittleEndian),
            "UTF-16BE" => Ok(Self::Utf16BigEndian),
            _ => Err(Stop::Unsupported),
        }
    }
}

pub(super) fn textencodebase64(string: &Value, charset: &Value) -> Outcome {
    let string = portable(string)?;
    let bytes: Vec<u8> = match Charset::named(charset)? {
        Charset::Utf8 => string.as_bytes().to_vec(),
        Charset::Latin1 => {
            let bytes = string.chars().map(u8::try_from);
            bytes.collect::<Result<_, _>>().map_err(|_| Stop::Failed)?
        }
        Charset::Utf16LittleEndian => string.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Charset::Utf16BigEndian => string.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    };
    Ok(Value::text(STANDARD.encode(bytes)))
}

pub(super) fn textdecodebase64(string: &Value, charset: &Value) -> Outcome {
    // Go's decoder forgives more than this one, so a refusal is no certain failure.
    let bytes = STANDARD
        .decode(&*exact(string)?)
        .map_err(|_| Stop::Unsupported)?;
    let utf16 = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => {
            String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok()
        }
        _ => None,
    };
    let decoded = match Charset::named(charset)? {
        Charset::Utf8 => String::from_utf8(bytes).ok(),
        Charset::Latin1 => Some(bytes.into_iter().map(char::from).collect()),
        Charset::Utf16LittleEndian => utf16(u16::from_le_bytes),
        Charset::Utf16BigEndian => utf16(u16::from_be_bytes),
    };
    Ok(Value::verbatim(&decoded.ok_or(Stop::Failed)?))
}

pub(super) fn urldecode(string: &Value) -> Outcome {
    let string = text(string)?.replace('+', " ");
    for after_percent in string.split('%').skip(1) {
        match after_percent.as_bytes() {
            // These two would spell our markers.
            [b'0', b'0' | b'1', ..] => return Err(Stop::Lost(LossCause::Conversion)),
            [high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {}
            _ if string.contains(HOLE) => return Err(Stop::Unsupported),
            _ => return Err(Stop::Failed),
        }
    }
    let decoded = percent_decode_str(&string).decode_utf8();
    Ok(Value::text(decoded.map_err(|_| Stop::Unsupported)?))
}
