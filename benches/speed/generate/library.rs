//! The modules that roots share.

use anyhow::Result;

use super::{Writer, blocks};

/// The module that every root reaches.
pub const LABELS: &str = "modules/labels";

pub fn labels(out: &mut Writer) -> Result<()> {
    let text = r#"variable "environment" {
  type = string
}

output "tags" {
  value = { Environment = var.environment, ManagedBy = "terraform" }
}
"#;
    out.file(LABELS, "main.tf", text)
}

/// Writes one module for every twenty roots and gives their names. Some call others, and some read files.
pub fn modules(out: &mut Writer, roots: usize) -> Result<Vec<String>> {
    let names: Vec<String> = (0..roots / 20 + 3)
        .map(|_| blocks::name(&mut out.rng))
        .collect();
    for (index, name) in names.iter().enumerate() {
        let dir = format!("modules/{name}");
        let mut head = blocks::call("labels", "../labels");
        if index % 3 == 2 {
            head += &blocks::call("inner", &format!("../{}", names[index / 2]));
        }
        if index % 4 == 0 {
            head += "resource \"aws_launch_template\" \"main\" {\n  user_data = base64encode(templatefile(\
                     \"${path.module}/templates/boot.sh.tftpl\", { environment = var.environment }))\n}\n\n";
            out.file(
                &dir,
                "templates/boot.sh.tftpl",
                &format!("#!/bin/sh\nstart {name} --env ${{environment}}\n"),
            )?;
        }
        if index % 8 == 1 {
            head += "locals {\n  settings = yamldecode(file(\"${path.module}/../../config/${var.environment}.yaml\"))\n}\n\n";
        }
        module(out, &dir, &head, None)?;
        out.file(
            &dir,
            "README.md",
            &format!("# {name}\n\nThe resources of one {name} service.\n"),
        )?;
    }
    for environment in ["dev", "test", "staging", "prod"] {
        out.file(
            "config",
            &format!("{environment}.yaml"),
            &format!("domain: {environment}.example.com\nzones: 3\n"),
        )?;
    }
    Ok(names)
}

/// `main.tf`, which starts with `head`, `variables.tf` and `outputs.tf`: about 4 kB in all.
pub fn module(out: &mut Writer, dir: &str, head: &str, environment: Option<&str>) -> Result<()> {
    let resources = blocks::some(&mut out.rng, 3..=10, blocks::resource);
    out.file(dir, "main.tf", &format!("{head}{resources}"))?;
    let default = environment
        .map(|name| format!("  default = \"{name}\"\n"))
        .unwrap_or_default();
    let variables = blocks::some(&mut out.rng, 3..=9, blocks::variable);
    out.file(
        dir,
        "variables.tf",
        &format!("variable \"environment\" {{\n  type    = string\n{default}}}\n\n{variables}"),
    )?;
    let outputs = blocks::some(&mut out.rng, 1..=5, blocks::output);
    out.file(dir, "outputs.tf", &outputs)
}
