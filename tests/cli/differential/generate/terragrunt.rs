//! Terragrunt units, and the files that they include and read.

use super::modules::{self, LEAF};
use super::values::{self, Imports};
use super::{Builder, KEYS, MODULES, OUTPUTS, reads, shown};
use crate::differential::pipeline::{CONFIGURATION, Pipeline, SHARED_VALUES, STAGES, STATES};
use crate::differential::tree::Entry;
use crate::support::Tool;

const UNITS: [&str; 3] = ["live/east/app", "live/east/db", "live/west/app"];

/// What a unit or an included file can read. `TOP` stands for the way to the top from the file, and `../../..` is
/// the way from the unit.
const READS: [&str; 9] = [
    r#"file("TOP/data/text/<text>.txt")"#,
    r#"file("${get_repo_root()}/data/env/${local.region.locals.env}.yaml")"#,
    r#"file("${get_terragrunt_dir()}/../../../data/live/settings.json")"#,
    r#"yamldecode(file(find_in_parent_folders("region.yaml")))"#,
    r#"[for name in fileset("TOP/data/set", "*.yaml") : file("TOP/data/set/${name}")]"#,
    r#"try(file("TOP/data/optional/one.txt"), "none")"#,
    r#"read_terragrunt_config("../../../common/values.hcl").locals"#,
    r#"read_terragrunt_config("${get_repo_root()}/common/optional.hcl", { locals = {} }).locals"#,
    r#"read_tfvars_file("../../../vars/one.tfvars")"#,
];

/// How a unit hands variables to Terraform, other than by `inputs`.
const ARGUMENTS: [&str; 6] = [
    r#"required_var_files = ["${get_repo_root()}/vars/one.tfvars"]"#,
    r#"optional_var_files = ["${get_terragrunt_dir()}/../../../vars/optional.tfvars"]"#,
    r#"arguments = ["-var-file=${get_terragrunt_dir()}/../../../vars/two.tfvars"]"#,
    r#"arguments = ["-var-file", "../../../vars/two.tfvars"]"#,
    r#"arguments = ["-var", format("env=%s", "<env>")]"#,
    r#"env_vars = { TF_VAR_document = "${get_repo_root()}/data/text/<text>.txt" }"#,
];

const REGION: &str =
    "locals {\n  region = read_terragrunt_config(find_in_parent_folders(\"region.hcl\"))\n";

pub fn write(out: &mut Builder) {
    shared_values(out);
    // Environments double the cost of each unit.
    let (units, of_environment) = if out.chance(30) {
        (&UNITS[1..], environments(out))
    } else {
        (&UNITS[..], "{}")
    };
    let mut root = state_and_inputs(out, of_environment);
    root += &generate_from_read(out, ".");
    if out.chance(40) {
        root += &generate(
            "leaf",
            &format!(
                "module \"generated\" {{\n  source = \"../../../{LEAF}\"\n  env = var.env\n}}\n"
            ),
        );
    }
    out.file("root.hcl", &root);
    let app = format!(
        "{REGION}  text = \"<text>\"\n}}\nterraform {{\n  source = {}\n}}\n",
        source(out)
    );
    let app = app + &generate_from_read(out, "..");
    out.file("common/app.hcl", &app);
    for (position, dir) in units.iter().enumerate() {
        unit(out, dir, &units[..position]);
    }
    if out.setup.pipeline == Pipeline::Stated {
        drop_loose_files(out);
    }
}

/// Takes out the variable files that no unit has come to name.
fn drop_loose_files(out: &mut Builder) {
    let text_of = |path: &str| match out.world.tree.0.get(path) {
        Some(Entry::File { text, .. }) => text.as_str(),
        _ => "",
    };
    let mut loaded = text_of("root.hcl").to_owned();
    loaded.extend(UNITS.map(|dir| text_of(&format!("{dir}/terragrunt.hcl"))));
    if loaded.contains("common/app.hcl") {
        loaded += text_of("common/app.hcl");
    }
    for name in ["one", "two", "optional"] {
        let path = format!("vars/{name}.tfvars");
        if !loaded.contains(&path) {
            out.world.tree.0.remove(&path);
            out.world.spare.0.remove(&path);
        }
    }
}

/// Declares the environments, and gives the expression of the values that differ between them.
fn environments(out: &mut Builder) -> &'static str {
    out.file(
        CONFIGURATION,
        &format!("environments {{\n  roots = [\"live/**\"]\n  names = {STAGES:?}\n  env = {{ STAGE = name }}\n}}\n"),
    );
    for stage in STAGES {
        let values = format!("extra = \"<token>\"\n{}", values::assignments(out, 50));
        out.file(&format!("vars/env/{stage}.tfvars"), &values);
    }
    r#"jsondecode(read_tfvars_file("../../../vars/env/${get_env("STAGE")}.tfvars"))"#
}

/// Every unit gets all the shared values, whether or not it uses them.
fn state_and_inputs(out: &mut Builder, of_environment: &str) -> String {
    let values = values::assignments(out, 80) + "retired = \"<token>\"\n";
    out.file(SHARED_VALUES, &values);
    format!(
        r#"{REGION}  shared = jsondecode(read_tfvars_file("../../../{SHARED_VALUES}"))
  state = "${{replace(path_relative_to_include(), "/", "-")}}-${{get_env("STAGE", "only")}}.tfstate"
}}
remote_state {{
  backend = "local"
  generate = {{ path = "backend.tf", if_exists = "overwrite" }}
  config = {{ path = "${{get_parent_terragrunt_dir()}}/{STATES}/${{local.state}}" }}
}}
inputs = merge(local.shared, {of_environment}, {{
  env = local.region.locals.env
  note = local.region.locals.note
}})
"#
    )
}

/// The block by which a unit depends on the one in `dir`, and the inputs that it takes from there.
fn dependency(out: &mut Builder, dir: &str) -> (String, String) {
    if out.chance(10) {
        return (
            format!("dependencies {{\n  paths = [\"../../../{dir}\"]\n}}\n"),
            String::new(),
        );
    }
    let name = out.name();
    let outputs = format!("dependency.{name}.outputs");
    let output = out.pick(&OUTPUTS);
    let value = match out.rng.u8(..8) {
        0 => format!("md5(jsonencode({outputs}))"),
        1 => format!("try({outputs}.{output}, \"<token>\")"),
        _ => format!("{outputs}.{output}"),
    };
    // Every module shows `note` in its plan. Some use a given key, and none declares `retired`.
    let other = out.pick(&[&KEYS[..], &["retired"]].concat());
    let inputs = format!(
        "note = {value}\n  {other} = {outputs}.{}",
        out.pick(&OUTPUTS)
    );
    (
        format!("dependency \"{name}\" {{\n  config_path = \"../../../{dir}\"\n}}\n"),
        inputs,
    )
}

/// `live/west` finds the farther files until an edit adds its own.
fn shared_values(out: &mut Builder) {
    for (dir, percent) in [("live", 100), ("live/east", 80), ("live/west", 20)] {
        let values = "locals {\n  env  = \"<env>\"\n  note = \"<token>\"\n}\n";
        out.file_or_spare(&format!("{dir}/region.hcl"), values, percent);
        out.file_or_spare(&format!("{dir}/region.yaml"), "note: <token>\n", percent);
    }
    let values = "locals {\n  note = \"<token>\"\n  text = file(\"../data/text/<text>.txt\")\n  \
                  more = read_terragrunt_config(\"more.hcl\").locals\n}\n";
    out.file("common/values.hcl", values);
    out.file("common/more.hcl", "locals {\n  note = \"<token>\"\n}\n");
    out.file_or_spare(
        "common/optional.hcl",
        "locals {\n  note = \"<token>\"\n}\n",
        40,
    );
    for (name, percent) in [("one", 100), ("two", 100), ("optional", 40)] {
        out.file_or_spare(
            &format!("vars/{name}.tfvars"),
            "env   = \"<env>\"\nextra = \"<token>\"\n",
            percent,
        );
    }
}

fn unit(out: &mut Builder, dir: &str, earlier: &[&str]) {
    let root = out.pick(&[
        r#"find_in_parent_folders("root.hcl")"#,
        r#""${get_repo_root()}/root.hcl""#,
        r#""../../../root.hcl""#,
    ]);
    let mut text = format!("include \"root\" {{\n  path = {root}\n}}\n{REGION}}}\n");
    let mut inputs = out
        .pick(&[
            "",
            "",
            "env = \"<env>\"",
            "document = \"../../../data/text/<text>.txt\"",
        ])
        .to_owned();
    let mut terraform = String::new();
    match out.rng.u8(..5) {
        // From 1.0 on, a unit with no source cannot reach outside its own directory.
        0 if out.setup.terragrunt != Some(Tool::Terragrunt10) => {
            modules::body(out, dir, "", &Imports::default());
            let module = out.rng.usize(..MODULES);
            modules::call(out, dir, &format!("../../../lib/modules/mod-{module}"));
        }
        1 | 2 => {
            let strategy = out.pick(&["shallow", "deep"]);
            text += &format!(
                "include \"app\" {{\n  path = \"../../../common/app.hcl\"\n  expose = true\n  merge_strategy = \"{strategy}\"\n}}\n"
            );
            if out.chance(50) {
                inputs =
                    "document = \"${get_repo_root()}/data/text/${include.app.locals.text}.txt\""
                        .to_owned();
            }
        }
        _ => terraform = format!("  source = {}\n", source(out)),
    }
    if out.chance(70) {
        let arguments = out.pick(&ARGUMENTS);
        terraform += &format!(
            "  extra_arguments \"values\" {{\n    commands = [\"plan\", \"apply\"]\n    {arguments}\n  }}\n"
        );
    }
    if let Some(previous) = earlier.last()
        && out.chance(75)
    {
        let (block, taken) = dependency(out, previous);
        text += &block;
        inputs += &format!("\n  {taken}");
    }
    text += &format!("terraform {{\n{terraform}}}\ninputs = {{\n  {inputs}\n}}\n");
    text += &generate_from_read(out, "../../..");
    out.file(&format!("{dir}/terragrunt.hcl"), &text);
    // These are laid over the source's files.
    reads::write(out, dir, 40);
    out.file_or_spare(
        &format!("{dir}/terraform.tfvars"),
        "env = \"<env>\"\nextra = \"<token>\"\n",
        15,
    );
}

/// The whole repository comes before `//`, so that the modules find `data` in the copy.
fn source(out: &mut Builder) -> String {
    let source = out.pick(&[
        r#""../../..//lib/modules/mod-N""#,
        r#""${get_repo_root()}//lib/modules/mod-N""#,
        r#""${dirname(find_in_parent_folders("root.hcl"))}//lib/modules/mod-N""#,
        r#""${get_path_to_repo_root()}//lib/modules/${local.region.locals.env == "<env>" ? "mod-N" : "mod-2"}""#,
    ]);
    source.replace('N', &out.rng.usize(..MODULES - 2).to_string())
}

/// A `generate` block that puts the digest of something read in the plan.
fn generate_from_read(out: &mut Builder, top: &str) -> String {
    let name = out.name();
    let read = out.pick(&READS).replace("TOP", top);
    generate(
        &name,
        &shown(&name, &format!("\"${{md5(jsonencode({read}))}}\"")),
    )
}

fn generate(name: &str, contents: &str) -> String {
    format!(
        "generate \"{name}\" {{\n  path = \"{name}.tf\"\n  if_exists = \"overwrite\"\n  contents = <<EOT\n{contents}EOT\n}}\n"
    )
}
