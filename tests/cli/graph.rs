//! `tfaffected graph`.

use serde_json::{Value, json};

use crate::support::{Outcome, Repo};
use crate::why::{ODD_NAME, assert_inert, calls, diamond, oddly_named, unit};

const FORMATS: [&str; 4] = ["text", "json", "dot", "mermaid"];

fn graph(repo: &Repo, arguments: &[&str]) -> Outcome {
    repo.run(&[&["graph"], arguments].concat()).ok()
}

fn json_graph(repo: &Repo, arguments: &[&str]) -> Value {
    graph(repo, &[arguments, &["-f", "json"]].concat()).json()
}

/// One field of each element.
fn each(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|element| element[field].clone())
        .collect()
}

#[test]
fn it_shows_everything_and_needs_no_base() {
    let repo = diamond();
    repo.write("modules/unused/main.tf", calls(&["us/vpc/aws"]))
        .git(&["branch", "-m", "unusual"]);
    let expected = "\
app: terraform root
├─ calls modules/left as m0  (app/main.tf:2)
└─ calls modules/right as m1  (app/main.tf:5)

other: terraform root

modules/base: module
└─ reads data/x.json  (modules/base/main.tf:2)

modules/left: module
└─ calls modules/base as m0  (modules/left/main.tf:2)

modules/right: module
└─ calls modules/base as m0  (modules/right/main.tf:2)

modules/unused: module
└─ calls us/vpc/aws as m0  (modules/unused/main.tf:2)
";
    let answer = graph(&repo, &[]);
    assert_eq!(
        (answer.stdout.as_str(), answer.stderr.as_str()),
        (expected, "")
    );
    assert_eq!(
        each(&json_graph(&repo, &[])["roots"], "status"),
        json!([null, null])
    );
    repo.run(&["graph", "--affected"]).exits(2).says("--base");
}

#[test]
fn paths_exclusions_and_edges_narrow_it() {
    let repo = diamond();
    assert_eq!(graph(&repo, &["other"]).lines(), ["other: terraform root"]);
    assert_eq!(
        each(&json_graph(&repo, &["--exclude", "other"])["roots"], "path"),
        json!(["app"])
    );
    let reads = [
        "app: terraform root",
        "└─ reads data/x.json  (modules/base/main.tf:2)",
    ];
    assert_eq!(graph(&repo, &["app", "--edges", "reads"]).lines(), reads);
    assert!(
        !graph(&repo, &["--edges", "calls,dependencies"])
            .stdout
            .contains("reads")
    );
}

#[test]
fn calls_have_name_source_and_position() {
    let repo = Repo::new();
    let main = "locals { which = \"net\" }\nmodule \"vpc\" {\n  version = \"~> 5.0\"\n  source = \"us/vpc/aws\"\n}\n\
                module \"net\" {\n  source = \"../${local.which}\"\n}\nmodule \"old\" {\n  source = \"us/old/aws\"\n}\n";
    repo.backend("app")
        .write("app/main.tf", main)
        .write("net/main.tf", "");
    repo.write(
        "app/override.tf",
        "module \"old\" {\n  source = \"us/new/aws\"\n}\n",
    );
    repo.write(
        "app/x.tf.json",
        r#"{"module": {"a": {"source": "../net"}, "b": {"source": "us/b/aws"}}}"#,
    );
    let call = |name, source, version: Option<&str>, file, line, targets: &[&str]| {
        json!({"kind": "module", "name": name, "source": source, "version": version,
               "file": file, "line": line, "targets": targets})
    };
    let expected = json!([
        call("vpc", "us/vpc/aws", Some("~> 5.0"), "app/main.tf", 4, &[]),
        call("net", "../${local.which}", None, "app/main.tf", 7, &["net"]),
        call("old", "us/new/aws", None, "app/override.tf", 2, &[]),
        call("a", "../net", None, "app/x.tf.json", 1, &["net"]),
        call("b", "us/b/aws", None, "app/x.tf.json", 1, &[]),
    ]);
    assert_eq!(json_graph(&repo, &[])["roots"][0]["calls"], expected);
}

#[test]
fn terragrunt_and_stacks_have_calls_too() {
    let repo = Repo::new();
    let source = |source: &str| format!("terraform {{\n  source = \"{source}\"\n}}\n");
    repo.write("root.hcl", source("tfr:///us/overridden/aws"))
        .write("m/main.tf", "");
    repo.write(
        "a/terragrunt.hcl",
        source("../m") + "include {\n  path = \"../root.hcl\"\n}\n",
    );
    repo.write("a/extra.tf", calls(&["us/extra/aws"]))
        .write("template/terragrunt.hcl", source("tfr:///us/x/aws"));
    repo.write(
        "b/terragrunt.stack.hcl",
        "unit \"u\" {\n  source = \"../template\"\n  path = \"u\"\n}\n",
    );
    repo.write(
        "c/x.tfcomponent.hcl",
        "component \"k\" {\n  source = \"us/k/aws\"\n}\n",
    );
    let answer = json_graph(&repo, &[]);
    let of = |list: &str, field| -> Value {
        answer[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|node| each(&node["calls"], field))
            .collect()
    };
    assert_eq!(
        of("roots", "source"),
        json!([["us/extra/aws", "../m"], ["../template"], ["us/k/aws"]])
    );
    assert_eq!(
        of("roots", "kind"),
        json!([["module", "source"], ["unit"], ["component"]])
    );
    assert_eq!(of("modules", "source"), json!([[], ["tfr:///us/x/aws"]]));
}

#[test]
fn no_format_shows_a_value_or_credentials() {
    let repo = Repo::new();
    let remote = [
        "git::https://me:SECRET@example.com/x.git?ref=v1",
        "git@example.com:x.git?sshkey=SECRET",
    ];
    repo.backend("app").write("app/main.tf", calls(&remote));
    let unit = "locals { v = \"SECRET\" }\nterraform {\n  source = \"git::https://example.com/x.git?ref=${local.v}\"\n}\n\
                generate \"g\" {\n  path = \"g.tf\"\n  contents = <<E\n\
                module \"a\" {\n  source = \"us/${local.v}/aws\"\n}\nmodule \"b\" {\n  source = \"us/b/aws\"\n}\nE\n}\n";
    repo.write("unit/terragrunt.hcl", unit);
    for format in FORMATS {
        let answer = graph(&repo, &["-f", format]);
        assert!(
            answer.stdout.contains("example") && !format!("{answer:?}").contains("SECRET"),
            "{answer:?}"
        );
    }
    let roots = &json_graph(&repo, &[])["roots"];
    let hidden = json!([
        "git::https://***@example.com/x.git?ref=v1",
        "git@example.com:x.git?sshkey=***"
    ]);
    assert_eq!(each(&roots[0]["calls"], "source"), hidden);
    let written = json!([
        "git::https://example.com/x.git?ref=${local.v}",
        null,
        "us/b/aws"
    ]);
    assert_eq!(each(&roots[1]["calls"], "source"), written);
}

#[test]
fn a_base_marks_changes_and_affected_leaves_out_the_rest() {
    let repo = diamond();
    repo.write("top/terragrunt.hcl", unit(&["app", "other"]))
        .backend("gone")
        .commit();
    repo.edit("modules/left/main.tf").delete("gone");
    let marked = json_graph(&repo, &["--base", "HEAD"]);
    assert_eq!(
        each(&marked["roots"], "status"),
        json!(["changed", "removed", "unchanged", "dependent"])
    );
    let expected = "\
app: terraform root, changed
└─ calls modules/left as m0  (app/main.tf:2)

gone: terraform root, removed
└─ gone/backend.tf is deleted

top: terragrunt root, dependent
└─ depends on app  (top/terragrunt.hcl:2)

modules/left: module, changed
└─ modules/left/main.tf is modified
";
    assert_eq!(graph(&repo, &["--affected"]).stdout, expected);
    for format in ["dot", "mermaid"] {
        let picture = graph(&repo, &["--affected", "-f", format]).stdout;
        for label in [
            "\"app (changed)\"",
            "\"gone (removed)\"",
            "\"top (dependent)\"",
            "\"modules/left (changed)\"",
        ] {
            assert!(picture.contains(label), "no {label} in {picture}");
        }
    }
    repo.commit();
    graph(&repo, &["--affected"]).says("no root is affected");
}

#[test]
fn a_crowded_picture_is_folded() {
    let repo = Repo::new();
    repo.write("root.hcl", "").write("m/main.tf", "");
    for index in 0..50 {
        let text =
            "include {\n  path = \"../../root.hcl\"\n}\nterraform {\n  source = \"../../m\"\n}\n";
        repo.write(&format!("env{}/u{index}/terragrunt.hcl", index % 5), text);
    }
    let count = |format, words| graph(&repo, &["-f", format]).stdout.matches(words).count();
    assert_eq!(
        [
            count("dot", "subgraph"),
            count("dot", " -> "),
            count("dot", "ltail"),
            count("dot", "→ m")
        ],
        [5, 5, 5, 50]
    );
    assert_eq!(
        [
            count("mermaid", "subgraph"),
            count("mermaid", "-.->"),
            count("mermaid", "-->")
        ],
        [5, 5, 0]
    );
    assert_eq!(
        graph(&repo, &["env0", "--edges", "calls", "-f", "dot"])
            .stdout
            .matches("→")
            .count(),
        0
    );
}

#[test]
fn a_diagram_too_large_for_mermaid_is_noted() {
    let repo = Repo::new();
    let names: Vec<String> = (0..33).map(|index| format!("u{index}")).collect();
    for (index, name) in names.iter().enumerate() {
        let earlier: Vec<&str> = names[..index].iter().map(String::as_str).collect();
        repo.write(&format!("{name}/terragrunt.hcl"), unit(&earlier));
    }
    graph(&repo, &["-f", "mermaid"]).says("larger than Mermaid draws");
    assert_eq!(graph(&repo, &["u1", "-f", "mermaid"]).stderr, "");
}

#[test]
fn names_stay_text() {
    let repo = oddly_named();
    let [text, json, dot, mermaid] =
        FORMATS.map(|format| graph(&repo, &["--affected", "-f", format]));
    for answer in [&text, &json, &dot, &mermaid] {
        assert_inert(&answer.stdout);
    }
    assert_eq!(text.lines().len(), 5);
    assert_eq!(
        json.json()["roots"][0]["calls"][0]["source"],
        format!("../{ODD_NAME}.m")
    );
    let label =
        r#"[label="::a\\n::error::\"q\" `t` $(s) | \\u{1b}[31m<b>&amp;amp; ]} end (changed)","#;
    assert!(dot.stdout.contains(label), "{}", dot.stdout);
    let boxes: Vec<&str> = mermaid
        .stdout
        .lines()
        .filter(|line| line.contains("error"))
        .collect();
    assert_eq!(boxes.len(), 2);
    for line in boxes {
        let parts: Vec<&str> = line.split('"').collect();
        assert!(
            parts.len() == 3 && !parts[1].contains(['`', '$', '|', '<', '&', ':', '\\', ']']),
            "{line}"
        );
    }
}
