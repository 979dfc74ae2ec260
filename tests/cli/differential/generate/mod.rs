//! Seeded repositories that apply offline. `reads` makes the ways to come by a file, and `values` the ways in which a
//! value reaches a plan or does not. No root reads a file in the directory of another.

mod data;
mod modules;
mod reads;
mod terraform;
mod terragrunt;
mod values;

use fastrand::Rng;

use super::plan::Setup;
use super::tree::{Entry, World};

pub const ENVIRONMENTS: [&str; 3] = ["dev", "prod", "qa"];
/// The stems of the files in `data/text`.
pub const TEXTS: [&str; 4] = ["alpha", "bravo", "delta", "kilo"];
/// The modules are `lib/modules/mod-0` and so on.
pub const MODULES: usize = 4;
/// The string variables of every module, which are also keys of the shared data.
pub const KEYS: [&str; 4] = ["image", "owner", "domain", "tier"];
/// The same for booleans.
pub const SWITCHES: [&str; 2] = ["audit", "canary"];
/// Every module has these outputs.
pub const OUTPUTS: [&str; 3] = ["address", "label", "handle"];

pub fn token(rng: &mut Rng) -> String {
    format!("v{:06}", rng.u32(..1_000_000))
}

pub fn world(setup: Setup, rng: &mut Rng) -> World {
    let mut builder = Builder {
        setup,
        rng,
        world: World::default(),
        names: 0,
    };
    data::write(&mut builder);
    modules::write(&mut builder);
    if setup.terragrunt.is_some() {
        terragrunt::write(&mut builder)
    } else {
        terraform::write(&mut builder)
    }
    builder.world
}

struct Builder<'a> {
    setup: Setup,
    rng: &'a mut Rng,
    world: World,
    names: usize,
}

impl Builder<'_> {
    /// Fills the blanks of a pattern: `<token>`, `<bool>`, `<env>` and `<text>`, each time anew.
    fn fill(&mut self, pattern: &str) -> String {
        let mut text = pattern.to_owned();
        while ["<token>", "<bool>", "<env>", "<text>"]
            .iter()
            .any(|blank| text.contains(blank))
        {
            text = text.replacen("<token>", &token(self.rng), 1);
            text = text.replacen("<bool>", self.pick(&["true", "false"]), 1);
            text = text
                .replacen("<env>", self.pick(&ENVIRONMENTS), 1)
                .replacen("<text>", self.pick(&TEXTS), 1);
        }
        text
    }

    fn file(&mut self, path: &str, pattern: &str) {
        self.file_or_spare(path, pattern, 100);
    }

    /// Writes the file so many times in a hundred, and otherwise leaves it for an edit to add.
    fn file_or_spare(&mut self, path: &str, pattern: &str, percent: u8) {
        let entry = Entry::file(self.fill(pattern));
        let tree = if self.chance(percent) {
            &mut self.world.tree
        } else {
            &mut self.world.spare
        };
        tree.0.insert(path.to_owned(), entry);
    }

    fn link(&mut self, path: &str, targets: impl IntoIterator<Item = String>) {
        let mut targets = Vec::from_iter(targets);
        self.rng.shuffle(&mut targets);
        self.world
            .tree
            .0
            .insert(path.to_owned(), Entry::Link { targets });
    }

    /// An identifier that nothing else in the repository has.
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    /// The way from a root to the top. A unit's module lies as deep as the unit, so this also holds in its copy.
    fn top_from_root(&self) -> &'static str {
        if self.setup.terragrunt.is_some() {
            "../../.."
        } else {
            "../.."
        }
    }
}

/// The way from `dir` to the top.
fn top_from(dir: &str) -> String {
    vec![".."; dir.split('/').count()].join("/")
}

/// A resource that puts a token and `value` in the plan.
fn shown(name: &str, value: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  input = [\"<token>\", {value}]\n}}\n")
}
