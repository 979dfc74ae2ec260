//! The results of `plan`, in each of its formats.

pub(crate) mod markdown;
mod results;
pub(crate) mod text;

pub(crate) use results::Results;

use self::results::{Name, Plan, Status};

/// Terraform's actions on a resource, the gravest first, each with its verb.
const ACTIONS: [(&str, &str); 4] = [
    ("delete", "destroy"),
    ("replace", "replace"),
    ("update", "change"),
    ("create", "add"),
];

fn verb(action: &str) -> &str {
    match ACTIONS.iter().find(|(known, _)| *known == action) {
        Some((_, verb)) => verb,
        None => action,
    }
}

impl Results {
    fn with_status(&self, status: Status) -> impl Iterator<Item = &Plan> {
        self.roots.iter().filter(move |plan| plan.status == status)
    }

    /// Such as `Plans: 1 failed, 2 with changes, 30 with no changes`.
    fn headline(&self) -> String {
        let mut counts = Vec::new();
        for (status, words) in [
            (Status::Failed, "failed"),
            (Status::Changes, "with changes"),
            (Status::Skipped, "skipped"),
            (Status::Clean, "with no changes"),
        ] {
            let plans = self.with_status(status).count();
            if plans > 0 {
                counts.push(format!("{plans} {words}"));
            }
        }
        if !self.removed.is_empty() {
            counts.push(format!("{} removed", self.removed.len()));
        }
        if counts.is_empty() {
            "No root to plan".to_owned()
        } else {
            format!("Plans: {}", counts.join(", "))
        }
    }
}

impl Plan {
    /// Such as `1 to destroy, 2 to add`.
    fn tally(&self) -> String {
        let counts = &self.counts;
        let mut parts = Vec::new();
        for (number, words) in [
            (counts.destroy, "to destroy"),
            (counts.replace, "to replace"),
            (counts.change, "to change"),
            (counts.add, "to add"),
            (counts.other, "other"),
        ] {
            if number > 0 {
                parts.push(format!("{number} {words}"));
            }
        }
        parts.join(", ")
    }

    /// The sentence for a plan that was made before what it depends on is applied. `spell` writes a name.
    fn caveat(&self, spell: impl Fn(&Name) -> String) -> Option<String> {
        if self.read_old_state_of.is_empty() {
            return None;
        }
        let names = crate::warning::some_of(self.read_old_state_of.iter().map(spell));
        Some(format!(
            "This plan read the old state of {names}, and may differ once that is applied."
        ))
    }
}
