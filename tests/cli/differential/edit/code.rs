//! Edits to the names and blocks in code.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

use super::{pick_text, replace_one};
use crate::differential::generate::{KEYS, OUTPUTS, SWITCHES, token};
use crate::differential::tree::{Entry, World};

/// The name of a key, a variable, an output, a local, a resource or a call, however often it has been renamed.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = [&KEYS[..], &SWITCHES, &OUTPUTS].concat().join("|");
    Regex::new(&format!(r"\b(n\d+|{words})(_new)*\b")).unwrap()
});

static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?ms)^(resource|locals|output|variable|module) .*?^\}\n").unwrap()
});

/// `NAME` stands for a new name, and `TOKEN` for a new value.
const BLOCKS: [&str; 5] = [
    "locals {\n  NAME = \"TOKEN\"\n}\n",
    "variable \"NAME\" {\n  default = \"TOKEN\"\n}\n",
    "output \"NAME\" {\n  value = \"TOKEN\"\n}\n",
    "resource \"terraform_data\" \"NAME\" {\n  input = \"TOKEN\"\n}\n",
    "resource \"terraform_data\" \"NAME\" {\n  count = 0\n  input = \"TOKEN\"\n}\n",
];

/// Each makes a plan fail although nothing refers to it.
const MISTAKES: [&str; 8] = [
    "locals {\n  NAME = local.missing\n}\n",
    "locals {\n  NAME = { present = \"TOKEN\" }[\"missing\"]\n}\n",
    "locals {\n  NAME = tonumber(\"TOKEN\")\n}\n",
    "locals {\n  NAME = file(\"missing.txt\")\n}\n",
    "variable \"NAME\" {\n  type = string\n}\n",
    "variable \"NAME\" {\n  type = number\n  default = \"TOKEN\"\n}\n",
    "variable \"note\" {\n  default = \"\"\n}\n",
    "locals {\n  NAME =\n}\n",
];

fn is_terraform(path: &str) -> bool {
    path.ends_with(".tf")
}

/// Renames everywhere, or forgets all other directories. A resource may get a `moved` block.
pub fn rename(world: &mut World, rng: &mut Rng) -> Option<String> {
    let (path, text) = pick_text(world, rng, |_, text| NAME.is_match(text))?;
    let names: Vec<&str> = NAME.find_iter(text).map(|name| name.as_str()).collect();
    let old = rng.choice(names)?.to_owned();
    let new = format!("{old}_new");
    let is_resource = text.contains(&format!("resource \"terraform_data\" \"{old}\""));

    let within = match path.rsplit_once('/') {
        Some((dir, _)) if rng.u8(..4) == 0 => format!("{dir}/"),
        _ => String::new(),
    };
    let word = Regex::new(&format!(r"\b{old}\b")).unwrap();
    for (other, entry) in world.tree.0.iter_mut().chain(&mut world.spare.0) {
        if let Entry::File { text, .. } = entry
            && other.starts_with(&within)
        {
            *text = word.replace_all(text, &new).into_owned();
        }
    }

    if is_resource
        && is_terraform(&path)
        && rng.bool()
        && let Some(Entry::File { text, .. }) = world.tree.0.get_mut(&path)
    {
        *text +=
            &format!("moved {{\n  from = terraform_data.{old}\n  to = terraform_data.{new}\n}}\n");
    }
    Some(format!("{old} of {path}, in /{within}"))
}

/// Makes one reference name what another in its file does.
pub fn swap_reference(world: &mut World, rng: &mut Rng) -> Option<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let holder =
            r"var|local|local\.settings|(data\.terraform_remote_state|dependency)\.\w+\.outputs";
        Regex::new(&format!(r"\b({holder})\.{}", NAME.as_str())).unwrap()
    });
    let (path, text) = pick_text(world, rng, |_, text| REFERENCE.is_match(text))?;
    let references: Vec<_> = REFERENCE.find_iter(text).collect();
    let old = rng.choice(&references)?;
    let new = rng.choice(&references)?.as_str().to_owned();
    let detail = format!("{path}: {} to {new}", old.as_str());
    let range = old.range();
    text.replace_range(range, &new);
    Some(detail)
}

/// Changes what an output gives. It prefers a Terraform root's own, so that only a dependency leads to its readers.
pub fn change_output(world: &mut World, rng: &mut Rng) -> Option<String> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?m)^  value = .+").unwrap());
    let with_suffix = |line: &str, rng: &mut Rng| {
        let (_, value) = line.split_once(" = ")?;
        Some(format!("  value = format(\"%s-{}\", {value})", token(rng)))
    };
    let is_of_root = |path: &str| path.starts_with("stacks/") && path.ends_with("outputs.tf");
    let is_of_any = |path: &str| path.ends_with("outputs.tf");
    replace_one(world, rng, is_of_root, &VALUE, with_suffix)
        .or_else(|| replace_one(world, rng, is_of_any, &VALUE, with_suffix))
}

pub fn add_block(world: &mut World, rng: &mut Rng) -> Option<String> {
    append_one_of(world, rng, &BLOCKS)
}

pub fn add_mistake(world: &mut World, rng: &mut Rng) -> Option<String> {
    append_one_of(world, rng, &MISTAKES)
}

fn append_one_of(world: &mut World, rng: &mut Rng, blocks: &[&str]) -> Option<String> {
    let (path, text) = pick_text(world, rng, |path, _| is_terraform(path))?;
    let block = rng
        .choice(blocks)?
        .replace("NAME", &format!("n{}", rng.u32(1000..1_000_000)))
        .replace("TOKEN", &token(rng));
    *text += &block;
    Some(format!("{path}: {}", block.replace('\n', " ")))
}

pub fn drop_block(world: &mut World, rng: &mut Rng) -> Option<String> {
    replace_one(world, rng, is_terraform, &BLOCK, |_, _| Some(String::new()))
}

/// Moves a block to a new file in the same directory.
pub fn move_block(world: &mut World, rng: &mut Rng) -> Option<String> {
    let (path, text) = pick_text(world, rng, |path, text| {
        is_terraform(path) && BLOCK.is_match(text)
    })?;
    let range = rng
        .choice(BLOCK.find_iter(text).collect::<Vec<_>>())?
        .range();
    let block: String = text.drain(range).collect();
    let detail = format!("{path}: {}", block.lines().next()?);
    let (dir, _) = path.rsplit_once('/')?;
    let destination = format!("{dir}/split-{}.tf", rng.u32(..));
    world.tree.0.insert(destination, Entry::file(block));
    Some(detail)
}

/// Adds a comment, or rewords a description.
pub fn comment(world: &mut World, rng: &mut Rng) -> Option<String> {
    static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| Regex::new("description = \"").unwrap());
    if rng.u8(..3) == 0 {
        return replace_one(world, rng, is_terraform, &DESCRIPTION, |start, _| {
            Some(format!("{start}Reworded. "))
        });
    }
    let (path, text) = pick_text(world, rng, |path, _| {
        let extensions = [".tf", ".hcl", ".tfvars", ".yaml"];
        extensions.iter().any(|extension| path.ends_with(extension))
    })?;
    text.insert_str(0, "# A comment.\n\n");
    Some(path)
}
