//! The many ways in which Terraform comes to read a file.

use serde_json::json;

use super::{Builder, shown, top_from};
use crate::support::Tool;

/// `DATA` stands for a path to the `data` directory.
const READS: [&str; 24] = [
    r#"file("DATA/text/<text>.txt")"#,
    r#"filesha256("DATA/text/<text>.txt")"#,
    r#"filebase64("DATA/env/${var.env}.yaml")"#,
    r#"file(format("%s/tree/%s/settings.json", "DATA", lower(upper(var.env))))"#,
    r#"file(join("/", ["DATA", "text", "${lookup({ dev = "<text>", prod = "<text>" }, var.env, "<text>")}.txt"]))"#,
    r#"file(var.env == "<env>" ? "DATA/text/<text>.txt" : "DATA/env/${var.env}.yaml")"#,
    r#"filemd5(replace("DATA/tree/NAME/settings.json", "NAME", coalesce(var.env, "<env>")))"#,
    r#"[for name in ["<text>", "<text>"] : file("DATA/text/${name}.txt")]"#,
    r#"[for name in ["dev", "prod", "qa"] : file("DATA/env/${name}.yaml") if name != var.env]"#,
    r#"file("DATA/text/${yamldecode(file("DATA/env/${var.env}.yaml")).next}.txt")"#,
    r#"[for name in jsondecode(file("DATA/tree/${var.env}/settings.json")).texts : file("DATA/text/${name}.txt")]"#,
    r#"{ for name in fileset("DATA/set", "*.yaml") : name => file("DATA/set/${name}") }"#,
    r#"[for name in fileset("DATA", "set/**/a.*") : filesha1("DATA/${name}")]"#,
    r#"fileset("DATA/set", "{b,c}.*")"#,
    r#"[for name in fileset("DATA/live", "*.json") : file("DATA/live/${name}")]"#,
    r#"fileexists("DATA/optional/one.txt")"#,
    r#"fileexists("DATA/optional/two.txt") ? file("DATA/optional/two.txt") : "none""#,
    r#"try(file("DATA/optional/one.txt"), file("DATA/text/<text>.txt"))"#,
    r#"templatefile("DATA/plain.tftpl", {})"#,
    r#"templatefile("DATA/computed.tftpl", { dir = "DATA", names = [var.env] })"#,
    r#"file("DATA/current.txt")"#,
    r#"file("DATA/live/settings.json")"#,
    r#"file("${dirname("DATA/text/unused")}/${trimsuffix(basename("x/<text>.md"), ".md")}.txt")"#,
    r#"file("DATA/spaces/${terraform.workspace}.txt")"#,
];

/// A path to `data` that holds in any module.
pub fn data_from_root(out: &mut Builder) -> String {
    format!(
        "{}{}/data",
        out.pick(&["", "${path.root}/", "${path.cwd}/"]),
        out.top_from_root()
    )
}

/// A path to `data` that holds in the module `dir`.
pub fn data_from(out: &mut Builder, dir: &str) -> String {
    match out.rng.u8(..5) {
        0 => data_from_root(out),
        1 => format!("${{abspath(path.module)}}/{}/data", top_from(dir)),
        _ => format!("${{path.module}}/{}/data", top_from(dir)),
    }
}

pub fn expression(out: &mut Builder, data: &str) -> String {
    out.pick(&READS).replace("DATA", data)
}

/// Adds to `dir` a file that reads something, so many times in a hundred.
pub fn write(out: &mut Builder, dir: &str, percent: u8) {
    let name = out.name();
    let data = data_from(out, dir);
    let read = expression(out, &data);
    let repeated = |repeat: &str, path: &str| {
        shown(&name, &format!("file(\"{data}/{path}\")")).replacen(
            '\n',
            &format!("\n  {repeat}\n"),
            1,
        )
    };
    let (extension, text) = match out.rng.u8(..12) {
        0 | 1 => {
            let resource = json!({ "terraform_data": { &name: { "input": ["<token>", format!("${{{read}}}")] } } });
            (
                "tf.json",
                format!("{:#}\n", json!({ "resource": resource })),
            )
        }
        2 if out.setup.engine == Tool::OpenTofu => ("tofu", shown(&name, &read)),
        3 => (
            "tf",
            repeated(
                r#"for_each = toset([var.env, "<env>"])"#,
                "env/${each.key}.yaml",
            ),
        ),
        4 => (
            "tf",
            repeated(
                "count = 2",
                r#"text/${element(["<text>", "<text>", "<text>"], count.index)}.txt"#,
            ),
        ),
        5 => {
            let local = format!("locals {{\n  {name} = \"<text>\"\n}}\n");
            if percent == 100 {
                out.file_or_spare(&format!("{dir}/{name}_override.tf"), &local, 50);
            }
            (
                "tf",
                local
                    + &shown(
                        &name,
                        &format!("local.{name}, file(\"{data}/text/${{local.{name}}}.txt\")"),
                    ),
            )
        }
        6 if dir.starts_with("lib/") => {
            let own = out.pick(&["README.md", "files/own.txt", "tests/sample.txt"]);
            out.file(&format!("{dir}/{own}"), "<token>\n");
            (
                "tf",
                shown(&name, &format!("file(\"${{path.module}}/{own}\")")),
            )
        }
        _ => ("tf", shown(&name, &read)),
    };
    out.file_or_spare(&format!("{dir}/{name}.{extension}"), &text, percent);
}
