//! Every function that this module has, by name.

use super::{
    Outcome, conversions, encoding, format, json, lists, maps, numbers, paths, regexes, search,
    sets, strings, trimming, yaml,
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
        _ => row(name).map_or(Anywhere, |(_, _, origin)| *origin),
    }
}

pub(super) fn find(name: &str) -> Option<Function> {
    row(name).map(|(_, function, _)| *function)
}

fn row(name: &str) -> Option<&'static Row> {
    let position = FUNCTIONS.binary_search_by_key(&name, |row| row.0).ok()?;
    FUNCTIONS.get(position)
}

type Row = (&'static str, Function, TextOrigin);

/// Sorted by name.
pub(super) const FUNCTIONS: &[Row] = &[
    (
        "abs",
        Unary(|number| numbers::apply(number, f64::abs)),
        Arguments,
    ),
    ("alltrue", Unary(search::alltrue), Arguments),
    ("anytrue", Unary(search::anytrue), Arguments),
    ("base64decode", Unary(encoding::base64decode), Anywhere),
    ("base64encode", Unary(encoding::base64encode), Anywhere),
    ("basename", Unary(paths::basename), Arguments),
    (
        "ceil",
        Unary(|number| numbers::apply(number, f64::ceil)),
        Arguments,
    ),
    ("chomp", Unary(trimming::chomp), Arguments),
    ("chunklist", Binary(lists::chunklist), Arguments),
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
    (
        "ephemeralasnull",
        Unary(|value| Ok(value.clone())),
        Arguments,
    ),
    ("flatten", Unary(lists::flatten), Arguments),
    (
        "floor",
        Unary(|number| numbers::apply(number, f64::floor)),
        Arguments,
    ),
    ("format", Variadic(format::format), Arguments),
    ("formatlist", Variadic(format::formatlist), Arguments),
    ("indent", Binary(strings::indent), Arguments),
    ("index", Binary(search::index), Arguments),
    ("join", Variadic(strings::join), Arguments),
    ("jsondecode", Unary(json::decode), Anywhere),
    ("jsonencode", Unary(json::encode), Arguments),
    ("keys", Unary(maps::keys), Arguments),
    ("length", Unary(lists::length), Arguments),
    ("lookup", Variadic(maps::lookup), Arguments),
    ("lower", Unary(strings::lower), Arguments),
    ("matchkeys", Ternary(search::matchkeys), Arguments),
    (
        "max",
        Variadic(|numbers| numbers::reduce(numbers, f64::max)),
        Arguments,
    ),
    ("merge", Variadic(maps::merge), Arguments),
    (
        "min",
        Variadic(|numbers| numbers::reduce(numbers, f64::min)),
        Arguments,
    ),
    ("nonsensitive", Unary(|value| Ok(value.clone())), Arguments),
    ("one", Unary(lists::one), Arguments),
    ("parseint", Binary(numbers::parseint), Arguments),
    ("pathexpand", Unary(paths::pathexpand), Arguments),
    ("pow", Binary(numbers::pow), Arguments),
    ("range", Variadic(numbers::range), Arguments),
    ("regex", Binary(regexes::regex), Anywhere),
    ("regexall", Binary(regexes::regexall), Anywhere),
    ("replace", Ternary(strings::replace), Arguments),
    ("reverse", Unary(lists::reverse), Arguments),
    ("sensitive", Unary(|value| Ok(value.clone())), Arguments),
    (
        "setintersection",
        Variadic(sets::setintersection),
        Arguments,
    ),
    ("setproduct", Variadic(sets::setproduct), Arguments),
    ("setsubtract", Binary(sets::setsubtract), Arguments),
    ("setunion", Variadic(sets::setunion), Arguments),
    ("signum", Unary(numbers::signum), Arguments),
    ("slice", Ternary(lists::slice), Arguments),
    ("sort", Unary(lists::sort), Arguments),
    ("split", Binary(strings::split), Arguments),
    ("startswith", Binary(search::startswith), Arguments),
    ("strcontains", Binary(search::strcontains), Arguments),
    ("strrev", Unary(strings::strrev), Arguments),
    ("substr", Ternary(strings::substr), Arguments),
    ("sum", Unary(numbers::sum), Arguments),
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
    ("urlencode", Unary(encoding::urlencode), Arguments),
    ("values", Unary(maps::values), Arguments),
    ("yamldecode", Unary(yaml::decode), Anywhere),
    ("zipmap", Binary(maps::zipmap), Anywhere),
];
