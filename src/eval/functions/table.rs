//! Every function that this module has, by name.

use std::sync::LazyLock;

use md5::Md5;
use rustc_hash::FxHashMap;
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::arguments::portable;
use super::{
    Outcome, Stop, charsets, conversions, encoding, format, hashes, json, lists, maps, networks,
    numbers, paths, regexes, search, sets, strings, times, trimming, write_hcl, write_yaml, yaml,
};
use crate::eval::Value;
use Function::{Binary, Ternary, Unary, Variadic};
use TextOrigin::{Anywhere, Arguments};

#[derive(Clone, Copy)]
pub(super) enum Function {
    Unary(fn(&Value) -> Outcome),
    Binary(fn(&Value, &Value) -> Outcome),
    Ternary(fn(&Value, &Value, &Value) -> Outcome),
    Variadic(fn(&[Value]) -> Outcome),
}

/// Where the path separators and the map keys in a function's result can come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextOrigin {
    /// The result holds a `/` or a `\` only if a string or a key in the arguments holds one, and each key of a map in it
    /// is a key of a map in the arguments. The backslash of an escape, as `jsonencode` writes them, does not count.
    Arguments,
    Anywhere,
}

pub(crate) fn text_origin(name: &str) -> TextOrigin {
    match name {
        "try" | "can" => Arguments,
        _ => definition(name).map_or(Anywhere, |(_, _, origin)| *origin),
    }
}

pub(super) fn find(name: &str) -> Option<Function> {
    definition(name).map(|(_, function, _)| *function)
}

fn definition(name: &str) -> Option<&'static Definition> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Definition>> = LazyLock::new(|| {
        FUNCTIONS
            .iter()
            .map(|definition| (definition.0, definition))
            .collect()
    });
    BY_NAME.get(name).copied()
}

type Definition = (&'static str, Function, TextOrigin);

/// Sorted by name.
pub(super) const FUNCTIONS: &[Definition] = &[
    ("abs", Unary(numbers::abs), Arguments),
    ("alltrue", Unary(search::alltrue), Arguments),
    ("anytrue", Unary(search::anytrue), Arguments),
    ("base64decode", Unary(encoding::base64decode), Anywhere),
    ("base64encode", Unary(encoding::base64encode), Anywhere),
    ("base64gunzip", Unary(unmodelled), Anywhere),
    ("base64gzip", Unary(unmodelled), Anywhere),
    ("base64sha256", Unary(hashes::base64::<Sha256>), Anywhere),
    ("base64sha512", Unary(hashes::base64::<Sha512>), Anywhere),
    ("basename", Unary(paths::basename), Arguments),
    ("bcrypt", Variadic(from_outside), Arguments),
    ("ceil", Unary(numbers::ceil), Arguments),
    ("chomp", Unary(trimming::chomp), Arguments),
    ("chunklist", Binary(lists::chunklist), Arguments),
    ("cidrcontains", Binary(networks::cidrcontains), Arguments),
    ("cidrhost", Binary(networks::cidrhost), Arguments),
    ("cidrnetmask", Unary(networks::cidrnetmask), Arguments),
    ("cidrsubnet", Ternary(networks::cidrsubnet), Anywhere),
    ("cidrsubnets", Variadic(networks::cidrsubnets), Anywhere),
    ("coalesce", Variadic(search::coalesce), Arguments),
    ("coalescelist", Variadic(search::coalescelist), Arguments),
    ("compact", Unary(lists::compact), Arguments),
    ("concat", Variadic(lists::concat), Arguments),
    ("contains", Binary(search::contains), Arguments),
    ("csvdecode", Unary(encoding::csvdecode), Anywhere),
    ("dirname", Unary(paths::dirname), Arguments),
    ("distinct", Unary(lists::distinct), Arguments),
    ("element", Binary(lists::element), Arguments),
    ("endswith", Binary(search::endswith), Arguments),
    ("ephemeralasnull", Unary(unchanged), Arguments),
    ("flatten", Unary(lists::flatten), Arguments),
    ("floor", Unary(numbers::floor), Arguments),
    ("format", Variadic(format::format), Arguments),
    ("formatdate", Binary(times::formatdate), Arguments),
    ("formatlist", Variadic(format::formatlist), Arguments),
    ("indent", Binary(strings::indent), Arguments),
    ("index", Binary(search::index), Arguments),
    ("issensitive", Variadic(from_outside), Arguments),
    ("join", Variadic(strings::join), Arguments),
    ("jsondecode", Unary(json::decode), Anywhere),
    ("jsonencode", Unary(json::encode), Arguments),
    ("keys", Unary(maps::keys), Arguments),
    ("length", Unary(lists::length), Arguments),
    ("log", Binary(numbers::log), Arguments),
    ("lookup", Variadic(maps::lookup), Arguments),
    ("lower", Unary(strings::lower), Arguments),
    ("matchkeys", Ternary(search::matchkeys), Arguments),
    ("max", Variadic(numbers::max), Arguments),
    ("md5", Unary(hashes::hex::<Md5>), Arguments),
    ("merge", Variadic(maps::merge), Arguments),
    ("min", Variadic(numbers::min), Arguments),
    ("nonsensitive", Unary(unchanged), Arguments),
    ("one", Unary(lists::one), Arguments),
    ("parseint", Binary(numbers::parseint), Arguments),
    ("pathexpand", Unary(paths::pathexpand), Arguments),
    ("plantimestamp", Variadic(from_outside), Arguments),
    ("pow", Binary(numbers::pow), Arguments),
    (
        "provider::terraform::encode_expr",
        Unary(write_hcl::encode_expr),
        Arguments,
    ),
    (
        "provider::terraform::encode_tfvars",
        Unary(write_hcl::encode_tfvars),
        Arguments,
    ),
    ("range", Variadic(numbers::range), Arguments),
    ("regex", Binary(regexes::regex), Anywhere),
    ("regexall", Binary(regexes::regexall), Anywhere),
    ("replace", Ternary(strings::replace), Arguments),
    ("reverse", Unary(lists::reverse), Arguments),
    ("rsadecrypt", Variadic(from_outside), Arguments),
    ("sensitive", Unary(unchanged), Arguments),
    (
        "setintersection",
        Variadic(sets::setintersection),
        Arguments,
    ),
    ("setproduct", Variadic(sets::setproduct), Arguments),
    ("setsubtract", Binary(sets::setsubtract), Arguments),
    ("setunion", Variadic(sets::setunion), Arguments),
    ("sha1", Unary(hashes::hex::<Sha1>), Arguments),
    ("sha256", Unary(hashes::hex::<Sha256>), Arguments),
    ("sha512", Unary(hashes::hex::<Sha512>), Arguments),
    ("signum", Unary(numbers::signum), Arguments),
    ("slice", Ternary(lists::slice), Arguments),
    ("sort", Unary(lists::sort), Arguments),
    ("split", Binary(strings::split), Arguments),
    ("startswith", Binary(search::startswith), Arguments),
    ("strcontains", Binary(search::strcontains), Arguments),
    ("strrev", Unary(strings::strrev), Arguments),
    ("substr", Ternary(strings::substr), Arguments),
    ("sum", Unary(numbers::sum), Arguments),
    (
        "textdecodebase64",
        Binary(charsets::textdecodebase64),
        Anywhere,
    ),
    (
        "textencodebase64",
        Binary(charsets::textencodebase64),
        Anywhere,
    ),
    ("timeadd", Binary(times::timeadd), Arguments),
    ("timecmp", Binary(times::timecmp), Arguments),
    ("timestamp", Variadic(from_outside), Arguments),
    ("title", Unary(strings::title), Arguments),
    ("tobool", Unary(conversions::tobool), Arguments),
    ("tolist", Unary(conversions::tolist), Arguments),
    ("tomap", Unary(conversions::tomap), Arguments),
    ("tonumber", Unary(conversions::tonumber), Arguments),
    ("toset", Unary(conversions::toset), Arguments),
    ("tostring", Unary(conversions::tostring), Arguments),
    ("transpose", Unary(maps::transpose), Anywhere),
    ("trim", Binary(trimming::trim), Arguments),
    ("trimprefix", Binary(trimming::trimprefix), Arguments),
    ("trimspace", Unary(trimming::trimspace), Arguments),
    ("trimsuffix", Binary(trimming::trimsuffix), Arguments),
    ("upper", Unary(strings::upper), Arguments),
    ("urldecode", Unary(charsets::urldecode), Anywhere),
    ("urlencode", Unary(encoding::urlencode), Arguments),
    ("uuid", Variadic(from_outside), Arguments),
    ("uuidv5", Binary(hashes::uuidv5), Arguments),
    ("values", Unary(maps::values), Arguments),
    ("yamldecode", Unary(yaml::decode), Anywhere),
    ("yamlencode", Unary(write_yaml::yamlencode), Arguments),
    ("zipmap", Binary(maps::zipmap), Anywhere),
];

/// These pass elements on without reading their text, so a loss within a collection stays where it is.
pub(super) fn only_moves_elements(name: &str) -> bool {
    matches!(
        name,
        "coalesce"
            | "coalescelist"
            | "concat"
            | "element"
            | "flatten"
            | "keys"
            | "length"
            | "lookup"
            | "merge"
            | "nonsensitive"
            | "one"
            | "reverse"
            | "sensitive"
            | "slice"
            | "tolist"
            | "tomap"
            | "toset"
            | "values"
    )
}

fn unchanged(value: &Value) -> Outcome {
    Ok(value.clone())
}

/// The result depends on the clock, on chance or on a secret. `issensitive` is here because we keep no such marks.
fn from_outside(_arguments: &[Value]) -> Outcome {
    Err(Stop::Unknown)
}

fn unmodelled(string: &Value) -> Outcome {
    portable(string)?;
    Err(Stop::Unsupported)
}
