//! Graphs on which a careless walk takes exponential or quadratic time.

use anyhow::Result;

use super::library::{self, LABELS};
use super::{Writer, blocks, terragrunt};

pub const DIAMOND_ROOTS: usize = 100;

/// Each layer doubles the paths to the last, which reads a file named by a variable passed all the way down.
pub fn diamonds(out: &mut Writer, layers: usize) -> Result<String> {
    let calls = |to_modules: &str, layer: usize| {
        let both = ["left", "right"]
            .map(|side| blocks::call(side, &format!("{to_modules}/layer-{layer}-{side}")));
        blocks::call("labels", &format!("{to_modules}/labels")) + &both.concat()
    };
    let read = "locals {\n  settings = file(\"${path.module}/../../config/${var.environment}.yaml\")\n}\n\n";
    for layer in 0..layers {
        let last = layer + 1 == layers;
        let head = if last {
            blocks::call("labels", "../labels") + read
        } else {
            calls("..", layer + 1)
        };
        for side in ["left", "right"] {
            library::module(out, &format!("modules/layer-{layer}-{side}"), &head, None)?;
        }
    }
    for index in 0..DIAMOND_ROOTS {
        let dir = format!("live/root-{index}");
        let environment = format!("env-{}", index % 4);
        out.file(&dir, "backend.tf", &blocks::backend(&dir))?;
        out.file(
            "config",
            &format!("{environment}.yaml"),
            &format!("name: {environment}\n"),
        )?;
        library::module(out, &dir, &calls("../../modules", 0), Some(&environment))?;
    }
    // The deepest file, so that each root's reason crosses every layer.
    Ok(format!("modules/layer-{}-left/main.tf", layers - 1))
}

pub fn state_chain(out: &mut Writer, roots: usize) -> Result<String> {
    for index in 0..roots {
        let dir = format!("live/{}", link(index));
        let upstream = index
            .checked_sub(1)
            .map(|previous| blocks::remote_state(&format!("live/{}", link(previous))));
        let head =
            blocks::call("labels", &format!("../../{LABELS}")) + &upstream.unwrap_or_default();
        out.file(&dir, "backend.tf", &blocks::backend(&dir))?;
        library::module(out, &dir, &head, Some("prod"))?;
    }
    Ok(format!("live/{}/main.tf", link(0)))
}

pub fn unit_chain(out: &mut Writer, roots: usize) -> Result<String> {
    out.file(".", "root.hcl", "inputs = {\n  environment = \"prod\"\n}\n")?;
    for index in 0..roots {
        let inputs = blocks::some(&mut out.rng, 4..=12, blocks::input);
        let text = terragrunt::unit(
            &format!("../../{LABELS}"),
            index.checked_sub(1).map(link).as_deref(),
            &inputs,
        );
        out.file(&format!("live/{}", link(index)), "terragrunt.hcl", &text)?;
    }
    Ok(format!("live/{}/terragrunt.hcl", link(0)))
}

fn link(index: usize) -> String {
    format!("link-{index}")
}
