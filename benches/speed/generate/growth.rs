//! Repositories in which one thing is repeated, so that work for each pair of them would show.

use anyhow::Result;

use super::library::{self, LABELS};
use super::{Writer, blocks};

const CALL: &str =
    "module \"labels\" {\n  source      = \"../../modules/labels\"\n  environment = \"prod\"\n}\n";

fn root_dir(index: usize) -> String {
    format!("live/root-{index}")
}

/// A root with a state of its own, which calls the shared module and has `code` besides.
fn small_root(out: &mut Writer, dir: &str, code: &str) -> Result<String> {
    out.file(dir, "backend.tf", &blocks::backend(dir))?;
    out.file(dir, "main.tf", &format!("{CALL}{code}"))?;
    Ok(format!("{dir}/main.tf"))
}

fn first_root() -> Result<String> {
    Ok(format!("{}/main.tf", root_dir(0)))
}

pub fn overrides(out: &mut Writer, resources: usize) -> Result<String> {
    let record =
        |index| format!("resource \"aws_route53_record\" \"r{index}\" {{\n  name = \"x\"\n}}\n");
    let records = |step| (0..resources).step_by(step).map(record).collect::<String>();
    out.file(&root_dir(0), "override.tf", &records(10))?;
    small_root(out, &root_dir(0), &records(1))
}

pub fn unknown_front(out: &mut Writer, roots: usize) -> Result<String> {
    for index in 0..roots {
        let code = format!(
            "variable \"top\" {{}}\n\nlocals {{\n  settings = file(\"${{var.top}}/config/s{index}.hcl\")\n}}\n"
        );
        small_root(out, &root_dir(index), &code)?;
        out.file("config", &format!("s{index}.hcl"), "size = 1\n")?;
    }
    first_root()
}

pub fn rules(out: &mut Writer, roots: usize) -> Result<String> {
    let mut rules = String::new();
    for index in 0..roots {
        let dir = root_dir(index);
        small_root(out, &dir, "")?;
        out.file(&format!("src/{index}"), "app.hcl", "size = 1\n")?;
        rules += &format!("watch {{\n  files = [\"src/{index}/**\"]\n  roots = [\"{dir}\"]\n}}\n");
        rules += &format!(
            "depends {{\n  roots = [\"{dir}\"]\n  on    = [\"{}\"]\n}}\n",
            root_dir(0)
        );
    }
    out.file(".", ".tfaffected.hcl", &rules)?;
    first_root()
}

/// The roots have most of their files in common, and no state that tells them apart.
pub fn alike_roots(out: &mut Writer, roots: usize) -> Result<String> {
    for index in 0..roots {
        let dir = root_dir(index);
        out.file(&dir, "backend.tf", "terraform {\n  backend \"s3\" {}\n}\n")?;
        out.file(&dir, "main.tf", CALL)?;
        out.file(&dir, "notes.tf", &format!("# {index}\n"))?;
    }
    first_root()
}

pub fn same_key(out: &mut Writer, roots: usize) -> Result<String> {
    const STATE: &str = r#"terraform {
  backend "s3" {
    key = "app.tfstate"
  }
}

data "terraform_remote_state" "app" {
  backend = "s3"
  config  = { bucket = "example-state", key = "app.tfstate" }
}
"#;
    for index in 0..roots {
        out.file(&root_dir(index), "state.tf", STATE)?;
        out.file(&root_dir(index), "main.tf", CALL)?;
    }
    first_root()
}

pub fn environments(out: &mut Writer, environments: usize) -> Result<String> {
    let dir = root_dir(0);
    out.file(&dir, "backend.tf", "terraform {\n  backend \"s3\" {}\n}\n")?;
    for index in 0..environments {
        let name = format!("tenant{index}");
        out.file(
            &dir,
            &format!("env/{name}.tfvars"),
            &format!("environment = \"{name}\"\n"),
        )?;
        let backend = format!("bucket = \"example-state\"\nkey    = \"{name}.tfstate\"\n");
        out.file(&dir, &format!("env/{name}.tfbackend"), &backend)?;
        out.file("config", &format!("{name}.yaml"), "zones: 3\n")?;
    }
    let read = "locals {\n  settings = file(\"${path.module}/../../config/${var.environment}.yaml\")\n}\n\n";
    let head = blocks::call("labels", &format!("../../{LABELS}")) + read;
    library::module(out, &dir, &head, None)?;
    first_root()
}

pub fn loose_files(out: &mut Writer, roots: usize) -> Result<String> {
    for index in 0..roots {
        small_root(out, &root_dir(index), "variable \"size\" {}\n")?;
        out.file(
            "values",
            &format!("root-{index}.tfvars"),
            &format!("size = {index}\n"),
        )?;
    }
    first_root()
}

pub const LARGE_ROOTS: usize = 4;

/// Each root has `files` files of about ten blocks, which refer to variables and locals of the others.
pub fn large_roots(out: &mut Writer, files: usize) -> Result<String> {
    for root in 0..LARGE_ROOTS {
        let dir = root_dir(root);
        out.file(&dir, "backend.tf", &blocks::backend(&dir))?;
        let head = blocks::call("labels", &format!("../../{LABELS}"));
        library::module(out, &dir, &head, Some("prod"))?;
        let mut values = String::new();
        for index in 0..files {
            let resources = blocks::some(&mut out.rng, 6..=10, blocks::resource);
            let text = format!(
                r#"variable "name_{index}" {{}}

locals {{
  policy_{index} = "${{path.module}}/policies/${{var.name_{index}}}.json"
}}

resource "aws_iam_policy" "part_{index}" {{
  policy = file(local.policy_{index})
}}

{resources}"#
            );
            out.file(&dir, &format!("part-{index}.tf"), &text)?;
            let policy = blocks::policy(&mut out.rng);
            out.file(&dir, &format!("policies/p{index}.json"), &policy)?;
            values += &format!("name_{index} = \"p{index}\"\n");
        }
        out.file(&dir, "terraform.tfvars", &values)?;
    }
    first_root()
}

/// Twenty files to a directory, none of which has to do with Terraform.
pub fn other_code(out: &mut Writer, files: usize) -> Result<()> {
    for index in 0..files {
        let dir = format!("apps/team-{}/package-{}", index / 2_000, index / 20);
        out.file(
            &dir,
            &format!("source_{index}.go"),
            &format!("package p{}\n", index % 1_000),
        )?;
    }
    Ok(())
}
