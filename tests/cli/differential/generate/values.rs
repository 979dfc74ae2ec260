//! Code in which values flow at random from variables, shared data and other roots to resources and outputs. Many
//! reach neither.

use super::{Builder, KEYS, OUTPUTS, SWITCHES, reads};
use crate::differential::pipeline::Pipeline;

/// `STRING`, `SWITCH` and `MAP` each stand for a reference of that type.
const EXPRESSIONS: [&str; 13] = [
    "STRING",
    "STRING",
    r#""${STRING}-<token>""#,
    r#""${STRING}/${STRING}""#,
    "upper(STRING)",
    "SWITCH ? STRING : STRING",
    r#"SWITCH && !SWITCH ? STRING : "<token>""#,
    r#"lookup(MAP, "team", STRING)"#,
    r#"try(MAP["cost"], "<token>")"#,
    r#"lookup({ dev = STRING, prod = STRING }, var.env, "<token>")"#,
    "jsonencode(merge(MAP, { team = STRING }))",
    r#"join(",", [for name, value in MAP : value if name != "team"])"#,
    r#""%{ if SWITCH }${STRING}%{ else }<token>%{ endif }""#,
];

/// The references that the next expression can make, by type.
struct Scope {
    strings: Vec<String>,
    switches: Vec<String>,
    maps: Vec<String>,
}

/// What a module takes from elsewhere, beside its variables.
#[derive(Default)]
pub struct Imports {
    /// The source of a module to call.
    pub module: Option<String>,
    /// The paths of other roots' states.
    pub states: Vec<String>,
}

/// The lines of a variable file that sets each variable so many times in a hundred.
pub fn assignments(out: &mut Builder, percent: u8) -> String {
    let mut lines = Vec::from(KEYS.map(|key| format!("{key} = \"<token>\"\n")));
    lines.extend(SWITCHES.map(|switch| format!("{switch} = <bool>\n")));
    lines.push("service = { name = \"<token>\" }\n".to_owned());
    lines.push("tags = { team = \"<token>\", cost = \"<token>\" }\n".to_owned());
    let is_stated = out.setup.pipeline == Pipeline::Stated;
    lines.retain(|line| out.chance(percent) || (is_stated && line.contains("<bool>")));
    lines.concat()
}

pub fn write(out: &mut Builder, dir: &str, imports: &Imports) {
    let mut scope = variables(out, dir);
    let mut text = String::new();
    if out.chance(60) {
        text += &settings(out, dir, &mut scope);
    }
    for state in &imports.states {
        text += &remote_state(out, state, &mut scope);
    }
    for _ in 0..2 {
        text += &local(out, &mut scope);
    }
    if let Some(source) = &imports.module {
        text += &call(out, source, &mut scope);
    }
    let mut results = Vec::new();
    for _ in 0..3 {
        let (block, result) = resource(out, &scope);
        text += &block;
        scope.strings.push(result.clone());
        results.push(result);
    }
    out.file(&format!("{dir}/values.tf"), &text);

    let mut outputs = String::new();
    for (name, result) in OUTPUTS.iter().zip(results) {
        let value = if out.chance(60) {
            result
        } else {
            scope.expression(out)
        };
        outputs += &format!("output \"{name}\" {{\n  value = {value}\n}}\n");
    }
    out.file(&format!("{dir}/outputs.tf"), &outputs);
}

fn variables(out: &mut Builder, dir: &str) -> Scope {
    let mut text = String::new();
    for key in KEYS {
        let more = match out.rng.u8(..8) {
            0 | 1 => format!("validation {}", long_enough(&format!("var.{key}"))),
            2 => "sensitive = false".to_owned(),
            _ => format!("description = \"The {key}.\""),
        };
        text += &format!(
            "variable \"{key}\" {{\n  type = string\n  default = \"<token>\"\n  {more}\n}}\n"
        );
    }
    for switch in SWITCHES {
        text += &format!("variable \"{switch}\" {{\n  type = bool\n  default = <bool>\n}}\n");
    }
    text += "variable \"service\" {\n  type = object({ name = string, port = optional(string, \"<token>\") })\n  \
             default = { name = \"<token>\" }\n}\n\
             variable \"tags\" {\n  type = map(string)\n  default = { team = \"<token>\" }\n}\n";
    out.file(&format!("{dir}/variables.tf"), &text);

    let strings = KEYS.iter().chain(&["service.name", "service.port"]);
    Scope {
        strings: strings.map(|name| format!("var.{name}")).collect(),
        switches: SWITCHES.map(|name| format!("var.{name}")).into(),
        maps: vec!["var.tags".to_owned()],
    }
}

/// The body of a condition that every generated value meets.
fn long_enough(value: &str) -> String {
    format!(
        "{{\n      condition = length({value}) != 1\n      error_message = \"It is too short.\"\n    }}"
    )
}

fn settings(out: &mut Builder, dir: &str, scope: &mut Scope) -> String {
    let data = reads::data_from(out, dir);
    let format = out.pick(&["yaml", "yaml", "json"]);
    let entry = |key: &str| format!("local.settings.{key}");
    scope.strings.extend(KEYS.map(entry));
    scope.switches.extend(SWITCHES.map(entry));
    scope.maps.push(entry("tags"));
    format!("locals {{\n  settings = {format}decode(file(\"{data}/settings.{format}\"))\n}}\n")
}

/// A resource uses one output, or now and then all. Later expressions may use the others.
fn remote_state(out: &mut Builder, path: &str, scope: &mut Scope) -> String {
    let name = out.name();
    let mut text = format!(
        "data \"terraform_remote_state\" \"{name}\" {{\n  backend = \"local\"\n  config = {{ path = \"{path}\" }}\n}}\n"
    );
    let mut outputs = format!("data.terraform_remote_state.{name}.outputs");
    if out.chance(30) {
        text += &format!("locals {{\n  {name} = {outputs}\n}}\n");
        outputs = format!("local.{name}");
    }
    let output = out.pick(&OUTPUTS);
    let used = match out.rng.u8(..8) {
        0 => format!("jsonencode({outputs})"),
        1 => format!("lookup({outputs}, \"{output}\", \"<token>\")"),
        2 => format!("try({outputs}[\"{output}\"], \"<token>\")"),
        _ => format!("{outputs}.{output}"),
    };
    scope.strings.push(format!("terraform_data.{name}.output"));
    scope
        .strings
        .extend(OUTPUTS.map(|output| format!("{outputs}.{output}")));
    text + &format!("resource \"terraform_data\" \"{name}\" {{\n  input = {used}\n}}\n")
}

fn local(out: &mut Builder, scope: &mut Scope) -> String {
    let name = out.name();
    let value = scope.expression(out);
    scope.strings.push(format!("local.{name}"));
    format!("locals {{\n  {name} = {value}\n}}\n")
}

fn call(out: &mut Builder, source: &str, scope: &mut Scope) -> String {
    let name = out.name();
    let mut arguments = vec!["env = var.env".to_owned()];
    arguments.extend(KEYS.map(|key| format!("{key} = STRING")));
    arguments.extend(SWITCHES.map(|switch| format!("{switch} = SWITCH")));
    arguments.extend([
        "tags = MAP".to_owned(),
        "service = { name = STRING }".to_owned(),
    ]);
    arguments.retain(|_| out.chance(60));
    let mut result = format!("module.{name}.OUTPUT");
    if out.chance(30) {
        arguments.push("count = SWITCH ? 1 : 0".to_owned());
        result = format!("join(\"\", module.{name}[*].OUTPUT)");
    }
    let arguments = scope.fill(out, &arguments.join("\n  "));
    scope
        .strings
        .extend(OUTPUTS.map(|output| result.replace("OUTPUT", output)));
    format!("module \"{name}\" {{\n  source = \"{source}\"\n  {arguments}\n}}\n")
}

/// A block, and a string that is made of its attributes.
fn resource(out: &mut Builder, scope: &Scope) -> (String, String) {
    let name = out.name();
    let value = scope.expression(out);
    let (body, result) = match out.rng.u8(..12) {
        0..=2 => (
            format!("count = SWITCH ? 1 : 0\n  input = {value}"),
            "join(\"\", ADDRESS[*].output)",
        ),
        3 => (
            "for_each = MAP\n  input = each.value".to_owned(),
            "join(\",\", [for each in ADDRESS : each.output])",
        ),
        4 => (
            format!("for_each = SWITCH ? MAP : {{}}\n  input = [each.key, {value}]"),
            "join(\",\", keys(ADDRESS))",
        ),
        5 => (format!("triggers_replace = {value}"), "ADDRESS.id"),
        // As with most real resources, an update keeps the id.
        6 => (format!("input = {value}"), "ADDRESS.id"),
        7 => (
            format!(
                "input = {value}\n  lifecycle {{\n    precondition {}\n  }}",
                long_enough("STRING")
            ),
            "ADDRESS.output",
        ),
        _ => (format!("input = {value}"), "ADDRESS.output"),
    };
    let body = scope.fill(out, &body);
    (
        format!("resource \"terraform_data\" \"{name}\" {{\n  {body}\n}}\n"),
        result.replace("ADDRESS", &format!("terraform_data.{name}")),
    )
}

impl Scope {
    fn expression(&self, out: &mut Builder) -> String {
        let pattern = out.pick(&EXPRESSIONS);
        self.fill(out, pattern)
    }

    fn fill(&self, out: &mut Builder, pattern: &str) -> String {
        let mut text = pattern.to_owned();
        for (blank, references) in [
            ("STRING", &self.strings),
            ("SWITCH", &self.switches),
            ("MAP", &self.maps),
        ] {
            while text.contains(blank) {
                text = text.replacen(blank, out.rng.choice(references).unwrap(), 1);
            }
        }
        text
    }
}
