//! A monorepo of plain Terraform roots.

use anyhow::Result;

use super::library::{self, LABELS};
use super::{Slot, Writer, blocks};

const TOP: &str = "../../../..";

pub fn monorepo(out: &mut Writer, roots: usize) -> Result<String> {
    let modules = library::modules(out, roots)?;
    let policies = roots / 50 + 1;
    for index in 0..policies {
        let policy = blocks::policy(&mut out.rng);
        out.file("policies", &format!("shared-{index}.json"), &policy)?;
    }
    for index in 0..roots {
        let slot = Slot::of(index);
        let dir = slot.dir();
        let mut head = blocks::call("labels", &format!("{TOP}/{LABELS}"));
        for call in 0..out.rng.usize(1..=3) {
            let module = &modules[out.rng.usize(..modules.len())];
            head += &blocks::call(&format!("part_{call}"), &format!("{TOP}/modules/{module}"));
        }
        if let Some(upstream) = Slot::upstream(index, &mut out.rng)
            && index % 2 == 1
        {
            head += &blocks::remote_state(&Slot::of(upstream).dir());
        }
        if index % 5 == 0 {
            head += &read_policy(&format!(
                "{TOP}/policies/shared-{}.json",
                out.rng.usize(..policies)
            ));
        } else if index % 5 == 1 {
            head += &read_policy("policies/own.json");
            let policy = blocks::policy(&mut out.rng);
            out.file(&dir, "policies/own.json", &policy)?;
        }
        if index % 3 == 0 {
            out.file(
                &dir,
                "terraform.tfvars",
                &format!("# {dir}\nenvironment = \"{}\"\n", slot.environment),
            )?;
        }
        out.file(&dir, "backend.tf", &blocks::backend(&dir))?;
        library::module(out, &dir, &head, Some(slot.environment))?;
    }
    Ok(format!("{}/main.tf", Slot::of(roots / 2).dir()))
}

fn read_policy(path: &str) -> String {
    format!(
        "resource \"aws_iam_policy\" \"main\" {{\n  policy = file(\"${{path.module}}/{path}\")\n}}\n\n"
    )
}
