//! Files as people save them give the same answer as clean ones.

use crate::support::{Repo, Run};

/// Each root reads `data/été.txt` by way of another kind of file.
const FILES: [(&str, &str); 9] = [
    (
        "tf/main.tf",
        "# Réseau\nprovider \"aws\" {}\nlocals {\n  a = <<-EOT\n    é\n  EOT\n  b = file(\"../data/été.txt\")\n}\n",
    ),
    (
        "json/main.tf.json",
        "{\n\"provider\": {\"aws\": {}},\n\"locals\": {\"b\": \"${file(\\\"../data/été.txt\\\")}\"}\n}\n",
    ),
    (
        "vars/main.tf",
        "variable \"name\" {}\nlocals { b = file(\"../data/${var.name}.txt\") }\n",
    ),
    ("vars/terraform.tfvars", "# Saison\nname = \"été\"\n"),
    (
        "jsonvars/main.tf",
        "variable \"name\" {}\nlocals { b = file(\"../data/${var.name}.txt\") }\n",
    ),
    ("jsonvars/a.auto.tfvars.json", "{\n\"name\": \"été\"\n}\n"),
    (
        "unit/terragrunt.hcl",
        "inputs = {\n  b = file(\"../data/été.txt\")\n}\n",
    ),
    (
        "jsonunit/terragrunt.hcl.json",
        "{\n\"inputs\": {\"b\": \"${file(\\\"../data/été.txt\\\")}\"}\n}\n",
    ),
    (
        ".tfaffected.hcl",
        "# Règles\nwatch {\n  files = [\"data/été.txt\"]\n  roots = [\"watcher\"]\n}\n",
    ),
];

#[test]
fn line_endings_marks_and_spacing_change_nothing() {
    let savings: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().to_owned(),
        |text| {
            format!(
                "\n\t\n{}",
                text.replace(" = ", "\t=  ")
                    .replace("file(", "file (")
                    .replace("}\n", "}  \n")
            )
        },
    ];
    for save in savings {
        let repo = Repo::new();
        for (name, text) in FILES {
            repo.write(name, save(text));
        }
        repo.backend("watcher")
            .write("data/été.txt", "")
            .write("data/other.txt", "")
            .commit();
        assert_eq!(
            repo.edit("data/other.txt").run(&["--strict"]).ok().stdout,
            ""
        );
        let listed = repo.edit("data/été.txt").run(&["--strict"]).ok();
        assert_eq!(
            listed.lines(),
            [
                "json", "jsonunit", "jsonvars", "tf", "unit", "vars", "watcher"
            ]
        );
    }
}

#[test]
fn utf16_is_named_as_the_cause() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let repo = Repo::new();
    repo.backend("a").commit();
    repo.write("a/main.tf", utf16("locals {}\n"))
        .run(&[])
        .ok()
        .says("a/main.tf:1")
        .says("UTF-16");
    repo.tfaffected(&["--changed-files", "-"])
        .run_with_input(&utf16("a/main.tf\n"))
        .exits(2)
        .says("UTF-16");
    repo.write(".tfaffected.hcl", utf16("roots = []\n"))
        .run(&[])
        .exits(2)
        .says("UTF-16");
}

#[test]
fn carriage_returns_alone_are_named_as_the_cause() {
    let repo = Repo::new();
    repo.backend("a").commit();
    for (rules, line) in [
        ("# Rules\rexclude = [\"a\"]\r", 1),
        ("exclude = [\"a\"]\rprecise = true\r", 1),
        ("precise = true\n// Rules\rexclude = [\"a\"]\n", 2),
    ] {
        repo.write(".tfaffected.hcl", rules)
            .run(&["--all"])
            .exits(2)
            .says(&format!(".tfaffected.hcl:{line}: "))
            .says("carriage return");
    }
}

#[test]
fn lists_of_changes_in_every_spelling() {
    let repo = Repo::new();
    repo.backend("[a]*")
        .backend("café")
        .backend("two words")
        .backend("other")
        .commit();
    repo.edit("[a]*/backend.tf")
        .edit("café/backend.tf")
        .edit("two words/backend.tf");
    let from_git = repo.git(&["diff", "--name-only"]);
    assert!(from_git.contains("\"caf\\303\\251/backend.tf\""));
    for list in [
        from_git.as_str(),
        "\u{feff}./[a]*/backend.tf\r\n\r\n./café/backend.tf\r\n  two words/backend.tf \r\n",
        "[a]*\\backend.tf\ncafé//backend.tf\n\ntwo words/",
        "[a]*/backend.tf\0café/backend.tf\0two words/backend.tf\0",
    ] {
        let listed = repo
            .tfaffected(&["--changed-files", "-", "--strict"])
            .run_with_input(list.as_bytes())
            .ok();
        assert_eq!(listed.lines(), ["[a]*", "café", "two words"], "{list:?}");
    }
}

#[test]
fn glob_characters_in_directory_names_are_only_characters() {
    let repo = Repo::new();
    repo.backend("[x]")
        .write(
            "[x]/main.tf",
            "locals { a = fileset(path.module, \"../data/*.txt\") }\n",
        )
        .commit();
    assert_eq!(repo.write("x/new.txt", "").run(&[]).ok().stdout, "");
    assert_eq!(
        repo.write("data/new.txt", "").run(&["[x]"]).ok().lines(),
        ["[x]"]
    );
}

#[test]
fn a_byte_order_mark_counts_for_precise_only_where_it_does_for_terraform() {
    let listed = |decode: &str, before: &str, after: &str| {
        let repo = Repo::new();
        let output =
            format!("output \"used\" {{\n  value = {decode}(file(\"../values\")).used\n}}\n");
        repo.backend("app")
            .write("app/main.tf", output)
            .write("values", before)
            .commit();
        repo.write("values", after);
        repo.run(&["--base=HEAD", "--precise"]).ok().stdout
    };
    let yaml = "\u{feff}used: 1\r\nidle: 1\r\n";
    assert_eq!(
        listed("yamldecode", yaml, &yaml.replace("idle: 1", "idle: 2")),
        ""
    );
    assert_eq!(
        listed("yamldecode", yaml, &yaml.replace("used: 1", "used: 2")),
        "app\n"
    );
    // Terraform refuses JSON with the mark.
    assert_eq!(
        listed("jsondecode", "{\"used\": 1}", "\u{feff}{\"used\": 1}"),
        "app\n"
    );
}
