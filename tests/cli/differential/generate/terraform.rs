//! Roots that Terraform or OpenTofu plans directly.

use super::values::{self, Imports};
use super::{Builder, MODULES, modules, shown};
use crate::differential::pipeline::{CONFIGURATION, Pipeline, SHARED_VALUES, STAGES, STATES};

const ROOTS: usize = 3;

pub fn write(out: &mut Builder) {
    let staged: Vec<usize> = (0..ROOTS).filter(|_| out.chance(45)).collect();
    environments(out, &staged);
    for number in 0..ROOTS {
        let dir = format!("stacks/root-{number}");
        let settings = if staged.contains(&number) {
            String::new()
        } else {
            format!("path = \"{}\"", state(number, "only"))
        };
        out.file(
            &format!("{dir}/backend.tf"),
            &format!(
                "terraform {{\n  backend \"local\" {{\n    {settings}\n  }}\n}}\n{}",
                shown("backend", "0")
            ),
        );
        let imports = Imports {
            module: Some(any_module(out)),
            states: states_read_by(out, number, &staged),
        };
        modules::body(out, &dir, "", &imports);
        if out.chance(70) {
            let source = any_module(out);
            modules::call(out, &dir, &source);
        }
        if out.chance(30) {
            out.link(
                &format!("{dir}/vendored"),
                (1..4).map(|number| format!("../../lib/modules/mod-{number}")),
            );
            modules::call(out, &dir, "./vendored");
        }
        variable_files(out, &dir);
    }
    if out.chance(40) {
        archive(out, "stacks/root-0");
    }
}

fn any_module(out: &mut Builder) -> String {
    format!("../../lib/modules/mod-{}", out.rng.usize(..MODULES))
}

/// The path of a state, from any root.
fn state(root: usize, environment: &str) -> String {
    format!("../../{STATES}/root-{root}-{environment}.tfstate")
}

/// A root mostly reads the one before it, and sometimes an earlier one.
fn states_read_by(out: &mut Builder, reader: usize, staged: &[usize]) -> Vec<String> {
    let mut states = Vec::new();
    for writer in 0..reader {
        let percent = if writer + 1 == reader { 80 } else { 35 };
        let environment = match (staged.contains(&writer), staged.contains(&reader)) {
            (false, _) => "only",
            (true, false) => "prod",
            (true, true) => "${var.env}",
        };
        if out.chance(percent) {
            states.push(state(writer, environment));
        }
    }
    states
}

/// The `staged` roots have environments. They are declared and share a file, or only their layout shows them.
fn environments(out: &mut Builder, staged: &[usize]) {
    for number in staged {
        for stage in STAGES {
            let stem = format!("stacks/root-{number}/env/{stage}");
            let values = format!("env = \"{stage}\"\n{}", values::assignments(out, 35));
            out.file(&format!("{stem}.tfvars"), &values);
            out.file(
                &format!("{stem}.tfbackend"),
                &format!("path = \"{}\"\n", state(*number, stage)),
            );
        }
    }
    if staged.is_empty() || out.chance(40) {
        for number in staged {
            let values = values::assignments(out, 60);
            out.file(&format!("stacks/root-{number}/env/common.tfvars"), &values);
        }
        return;
    }
    let values = values::assignments(out, 80) + "retired = \"<token>\"\n";
    out.file(SHARED_VALUES, &values);
    // The star lets a root keep its environments when it is moved.
    let roots: Vec<String> = staged
        .iter()
        .map(|number| format!("stacks/root-{number}*"))
        .collect();
    out.file(
        CONFIGURATION,
        &format!(
            "environments {{\n  roots = {roots:?}\n  names = {STAGES:?}\n  \
             var_files = [\"/{SHARED_VALUES}\", \"env/${{name}}.tfvars\"]\n  \
             backend_config = [\"env/${{name}}.tfbackend\"]\n}}\n"
        ),
    );
}

fn variable_files(out: &mut Builder, dir: &str) {
    let values = &format!(
        "env  = \"<env>\"\nnote = \"<token>\"\n{}",
        values::assignments(out, 60)
    );
    if out.setup.pipeline == Pipeline::Stated {
        out.file(&format!("{dir}/terraform.tfvars"), values);
    } else if out.chance(25) {
        let targets = ["one", "two"].map(|name| format!("../../vars/{name}.tfvars"));
        for target in &targets {
            out.file(target.trim_start_matches("../"), values);
        }
        out.link(&format!("{dir}/terraform.tfvars"), targets);
    } else {
        out.file_or_spare(&format!("{dir}/terraform.tfvars"), values, 50);
    }
    match out.rng.u8(..3) {
        0 => out.file_or_spare(
            &format!("{dir}/a.auto.tfvars"),
            "env   = \"<env>\"\nextra = \"<token>\"\n",
            50,
        ),
        1 => out.file_or_spare(
            &format!("{dir}/a.auto.tfvars.json"),
            r#"{"env": "<env>", "extra": "<token>"}"#,
            50,
        ),
        _ => {}
    }
}

/// Few roots have the provider, since starting it triples the cost of a plan.
fn archive(out: &mut Builder, dir: &str) {
    for (file, percent) in [
        ("api/main.py", 100),
        ("api/README.md", 60),
        ("api/tests/test_main.py", 60),
        ("api/util/cache.pyc", 50),
        ("api/util/text.py", 50),
        ("one/common.py", 100),
        ("two/common.py", 100),
    ] {
        out.file_or_spare(&format!("src/{file}"), "# <token>\n", percent);
    }
    out.link("src/api/common", ["../one", "../two"].map(str::to_owned));
    let mut text = "terraform {\n  required_providers {\n    \
                    archive = { source = \"registry.terraform.io/hashicorp/archive\" }\n  }\n}\n"
        .to_owned();
    let excludes = out.pick(&[
        "[]",
        r#"["tests"]"#,
        r#"["**/*.pyc", "README.md"]"#,
        r#"["util/*", "tests/**"]"#,
    ]);
    for (name, source) in [
        (
            "api",
            format!("source_dir = \"${{path.module}}/../../src/api\"\n  excludes = {excludes}"),
        ),
        (
            "single",
            "source_file = \"../../src/one/common.py\"".to_owned(),
        ),
    ] {
        let mode = out.pick(&["", "", "output_file_mode = \"0644\""]);
        text += &format!(
            "data \"archive_file\" \"{name}\" {{\n  type = \"zip\"\n  output_path = \"{name}.zip\"\n  {source}\n  {mode}\n}}\n"
        );
        text += &shown(name, &format!("data.archive_file.{name}.output_sha"));
    }
    out.file(&format!("{dir}/archive.tf"), &text);
}
