//! A monorepo of Terragrunt units.

use anyhow::Result;

use super::{Slot, Writer, blocks, library};

const ROOT: &str = r#"locals {
  account     = read_terragrunt_config(find_in_parent_folders("account.hcl")).locals
  environment = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals
}

remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config = {
    bucket = "state-${local.account.name}"
    key    = "${path_relative_to_include()}/terraform.tfstate"
    region = "eu-west-1"
  }
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<-EOT
    provider "aws" {
      region              = "eu-west-1"
      allowed_account_ids = ["${local.account.id}"]
    }
  EOT
}

inputs = {
  environment = local.environment.name
}
"#;

pub fn monorepo(out: &mut Writer, roots: usize) -> Result<String> {
    let modules = library::modules(out, roots)?;
    out.file(".", "root.hcl", ROOT)?;
    for index in 0..roots {
        let slot @ Slot {
            account,
            environment,
            ..
        } = &Slot::of(index);
        if index % Slot::SERVICES == 0 {
            let text = format!(
                "locals {{\n  name = \"{environment}\"\n  cidr = \"10.{}.0.0/16\"\n}}\n",
                out.rng.u8(..)
            );
            out.file(
                &format!("live/{account}/{environment}"),
                "env.hcl",
                &format!("# {account}\n{text}"),
            )?;
        }
        if index % (Slot::SERVICES * 4) == 0 {
            let text = format!("locals {{\n  name = \"{account}\"\n  id   = \"{index:012}\"\n}}\n");
            out.file(&format!("live/{account}"), "account.hcl", &text)?;
        }
        let module = &modules[out.rng.usize(..modules.len())];
        let upstream =
            Slot::upstream(index, &mut out.rng).map(|upstream| Slot::of(upstream).service);
        let mut inputs = blocks::some(&mut out.rng, 4..=12, blocks::input);
        if index % 5 == 0 {
            inputs += "\n  policy = file(\"policy.json\")";
            let policy = blocks::policy(&mut out.rng);
            out.file(&slot.dir(), "policy.json", &policy)?;
        }
        let source = format!("${{get_repo_root()}}/modules//{module}");
        out.file(
            &slot.dir(),
            "terragrunt.hcl",
            &unit(&source, upstream.as_deref(), &inputs),
        )?;
    }
    Ok(format!("{}/terragrunt.hcl", Slot::of(roots / 2).dir()))
}

/// A unit that includes `root.hcl` and may depend on a sibling.
pub fn unit(source: &str, upstream: Option<&str>, inputs: &str) -> String {
    let dependency = upstream.map(|sibling| {
        format!(
            "dependency \"upstream\" {{\n  config_path  = \"../{sibling}\"\n  \
             mock_outputs = {{ id = \"mock\" }}\n}}\n\n"
        )
    });
    let upstream_id = if upstream.is_some() {
        "  upstream_id = dependency.upstream.outputs.id\n"
    } else {
        ""
    };
    format!(
        r#"include "root" {{
  path = find_in_parent_folders("root.hcl")
}}

terraform {{
  source = "{source}"
}}

{}inputs = {{
{upstream_id}{inputs}
}}
"#,
        dependency.unwrap_or_default()
    )
}
