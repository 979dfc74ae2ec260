//! Edits to values, in code and in data.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

use super::{pick_text, replace_one};
use crate::differential::generate::{ENVIRONMENTS, KEYS, MODULES, TEXTS, token};
use crate::differential::tree::World;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"v\d{6}").unwrap());

fn any_file(_: &str) -> bool {
    true
}

/// Whether it holds values by key, of which each root may use only some.
fn is_keyed(path: &str) -> bool {
    path.ends_with(".tfvars") || path.starts_with("data/settings.")
}

/// The same, in a format that has a key on each line.
fn has_a_key_per_line(path: &str) -> bool {
    is_keyed(path) && !path.ends_with(".json")
}

pub fn modify(world: &mut World, rng: &mut Rng) -> Option<String> {
    replace_one(world, rng, any_file, &TOKEN, |_, rng| Some(token(rng)))
}

pub fn modify_key(world: &mut World, rng: &mut Rng) -> Option<String> {
    replace_one(world, rng, is_keyed, &TOKEN, |_, rng| Some(token(rng)))
}

/// Makes a value too short for a validation or a precondition, if it meets one.
pub fn shorten(world: &mut World, rng: &mut Rng) -> Option<String> {
    replace_one(world, rng, is_keyed, &TOKEN, |_, _| Some("x".to_owned()))
}

pub fn flip(world: &mut World, rng: &mut Rng) -> Option<String> {
    static SWITCH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(true|false)\b").unwrap());
    replace_one(world, rng, any_file, &SWITCH, |old, _| {
        Some((old == "false").to_string())
    })
}

/// Changes a word from which a path or a source is made.
pub fn redirect(world: &mut World, rng: &mut Rng) -> Option<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let environments = ENVIRONMENTS.map(|name| format!("\"{name}\"")).join("|");
        Regex::new(&format!(r"{environments}|{}|mod-\d", TEXTS.join("|"))).unwrap()
    });
    replace_one(world, rng, any_file, &WORD, |old, rng| {
        match old.strip_prefix("mod-") {
            // Calls only ever go to a higher number, so that there is no cycle.
            Some(number) => rng
                .choice(number.parse::<usize>().ok()? + 1..MODULES)
                .map(|later| format!("mod-{later}")),
            None if TEXTS.contains(&old) => rng.choice(TEXTS).map(str::to_owned),
            None => rng.choice(ENVIRONMENTS).map(|name| format!("\"{name}\"")),
        }
    })
}

/// The key is a new one or a variable's, which the file may have already.
pub fn add_key(world: &mut World, rng: &mut Rng) -> Option<String> {
    let (path, text) = pick_text(world, rng, |path, _| has_a_key_per_line(path))?;
    let key = if rng.bool() {
        rng.choice(KEYS)?.to_owned()
    } else {
        format!("key_{}", rng.u16(..))
    };
    let separator = if path.ends_with(".yaml") { ":" } else { " =" };
    *text += &format!("{key}{separator} \"{}\"\n", token(rng));
    Some(format!("{path}: {key}"))
}

pub fn drop_key(world: &mut World, rng: &mut Rng) -> Option<String> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r".+\n").unwrap());
    replace_one(world, rng, has_a_key_per_line, &LINE, |_, _| {
        Some(String::new())
    })
}
