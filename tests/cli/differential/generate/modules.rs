//! The shared modules and the calls to them. All have one interface, so that an edit can swap one for another.

use serde_json::json;

use super::values::{self, Imports};
use super::{Builder, MODULES, reads, shown, top_from};

/// Calls nothing, and no edit makes it a unit's source.
pub const LEAF: &str = "lib/modules/leaf";

/// The modules from this number on are the targets of the link `lib/modules/current`.
const LINKED: usize = MODULES - 2;

pub fn write(out: &mut Builder) {
    for shared in ["one", "two"] {
        let data = reads::data_from_root(out);
        let read = reads::expression(out, &data);
        out.file(&format!("shared/{shared}.tf"), &shown("linked", &read));
    }
    out.link(
        "lib/modules/current",
        (LINKED..MODULES).map(|number| format!("mod-{number}")),
    );
    module(out, LEAF);
    for number in 0..MODULES {
        let dir = format!("lib/modules/mod-{number}");
        module(out, &dir);
        if number < LINKED && out.chance(25) {
            call(out, &dir, "../current");
        } else if let Some(later) = out.rng.choice(number + 1..MODULES)
            && out.chance(60)
        {
            call(out, &dir, &format!("../mod-{later}"));
        } else if out.chance(40) {
            call(out, &dir, "../leaf");
        }
    }
}

fn module(out: &mut Builder, dir: &str) {
    let outputs = format!(
        "output \"text\" {{\n  value = var.env == \"<env>\" ? \"<text>\" : \"<text>\"\n}}\n\
         output \"settings\" {{\n  value = \"${{path.module}}/{}/data/tree/${{var.env}}/settings.json\"\n}}\n",
        top_from(dir)
    );
    let mut imports = Imports::default();
    if dir != LEAF && out.chance(30) {
        imports.module = Some("../leaf".to_owned());
    }
    body(out, dir, &outputs, &imports);
}

/// What roots and modules have alike: the variables, some values and some reads.
pub fn body(out: &mut Builder, dir: &str, more: &str, imports: &Imports) {
    let variables = "variable \"env\" {\n  default = \"<env>\"\n}\nvariable \"note\" {\n  default = \"\"\n}\n\
                     variable \"extra\" {\n  default = \"\"\n}\nvariable \"document\" {\n  default = null\n}\n";
    let shown_variables = shown(
        "main",
        "var.env, var.note, var.extra, var.document == null ? \"\" : file(var.document)",
    );
    out.file(
        &format!("{dir}/main.tf"),
        &[variables, &shown_variables, more].concat(),
    );
    values::write(out, dir, imports);
    for percent in [100, 60] {
        reads::write(out, dir, percent);
    }
    if out.chance(25) {
        out.link(
            &format!("{dir}/linked.tf"),
            ["one", "two"].map(|name| format!("{}/shared/{name}.tf", top_from(dir))),
        );
    }
}

/// Adds to `dir` a file that calls the module at `source`.
pub fn call(out: &mut Builder, dir: &str, source: &str) {
    let name = out.name();
    let data = reads::data_from(out, dir);
    let block = |source: &str, arguments: &str| {
        format!(
            "module \"{name}\" {{\n  source = \"{source}\"\n  note = \"<token>\"\n  {arguments}\n}}\n"
        )
    };
    let passed = out.pick(&["env = var.env", "env = var.env", "env = \"<env>\"", ""]);
    let text = match out.rng.u8(..9) {
        0 => {
            let call = json!({ "module": { &name: { "source": source, "note": "<token>", "env": "${var.env}" } } });
            return out.file(&format!("{dir}/{name}.tf.json"), &format!("{call:#}\n"));
        }
        1 => block(
            source,
            "for_each = toset([var.env, \"<env>\"])\n  env = each.value",
        ),
        2 => block(
            source,
            &format!("{passed}\n  document = \"{data}/text/<text>.txt\""),
        ),
        3 => block(source, passed) + &shown(&name, &format!("file(module.{name}.settings)")),
        4 => {
            block(source, passed)
                + &shown(
                    &name,
                    &format!("file(\"{data}/text/${{module.{name}.text}}.txt\")"),
                )
        }
        5 => {
            format!("locals {{\n  {name} = \"{source}\"\n}}\n")
                + &block(&format!("${{local.{name}}}"), passed)
        }
        6 => {
            let replaced = format!(
                "module \"{name}\" {{\n  source = \"{}/{LEAF}\"\n}}\n",
                top_from(dir)
            );
            out.file_or_spare(&format!("{dir}/{name}_override.tf"), &replaced, 50);
            block(source, passed)
        }
        _ => block(source, passed),
    };
    out.file(&format!("{dir}/{name}.tf"), &text);
}
