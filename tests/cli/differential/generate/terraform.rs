//! Roots that Terraform or OpenTofu plans directly.

use super::{Builder, MODULES, modules, shown};

const ROOTS: usize = 4;

pub fn write(out: &mut Builder) {
    for number in 0..ROOTS {
        let dir = format!("stacks/root-{number}");
        out.file(
            &format!("{dir}/backend.tf"),
            &format!(
                "terraform {{\n  backend \"local\" {{}}\n}}\n{}",
                shown("backend", "0")
            ),
        );
        modules::body(out, &dir, "");
        for _ in 0..out.rng.usize(1..=2) {
            let module = out.rng.usize(..MODULES);
            modules::call(out, &dir, &format!("../../lib/modules/mod-{module}"));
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
    archive(out, "stacks/root-0");
}

fn variable_files(out: &mut Builder, dir: &str) {
    let values = "env  = \"<env>\"\nnote = \"<token>\"\n";
    if out.chance(25) {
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

/// Only one root has the provider, since starting it doubles the cost of a plan.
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
