//! Input past a limit widens the answer and says so. Loops and diamonds need no limit at all.

use crate::support::Repo;

/// Commits what `fill` adds to the root `a`, and gives its status and the warnings after a change elsewhere.
fn after_unrelated_change(fill: impl FnOnce(&Repo)) -> (Option<String>, Vec<String>) {
    let repo = Repo::new();
    repo.backend("a").backend("b");
    fill(&repo);
    repo.commit();
    let report = repo.edit("b/backend.tf").run(&["-f", "json"]).ok().json();
    let status = report["roots"]
        .as_array()
        .unwrap()
        .iter()
        .find(|root| root["path"] == "a")
        .map(|root| &root["status"]);
    let codes = report["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| &warning["code"]);
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    (status.map(text), codes.map(text).collect())
}

#[track_caller]
fn assert_widens(fill: impl FnOnce(&Repo)) {
    assert_eq!(
        after_unrelated_change(fill),
        (Some("assumed".to_owned()), vec!["limit".to_owned()])
    );
}

#[track_caller]
fn assert_exact(fill: impl FnOnce(&Repo)) {
    assert_eq!(after_unrelated_change(fill), (None, Vec::new()));
}

/// A root whose one read depends on `local.x`.
fn reading(locals: &str) -> impl FnOnce(&Repo) {
    move |repo| {
        repo.write(
            "a/main.tf",
            format!("locals {{\n{locals}\n}}\noutput \"o\" {{ value = file(\"../d/${{length(local.x)}}\") }}\n"),
        );
    }
}

/// 40 layers in which each module calls the next twice, with the arguments that `passed` gives for `l` and `r`.
fn doubling(passed: fn(&str) -> String) -> impl FnOnce(&Repo) {
    move |repo| {
        repo.write(
            "a/main.tf",
            "module \"m\" {\n  source = \"../m0\"\n  name = \"x\"\n}\n",
        );
        for layer in 0..40 {
            let call = |side| {
                format!(
                    "module \"{side}\" {{\n  source = \"../m{}\"\n  name = {}\n}}\n",
                    layer + 1,
                    passed(side)
                )
            };
            repo.write(
                &format!("m{layer}/main.tf"),
                format!("variable \"name\" {{}}\n{}{}", call("l"), call("r")),
            );
        }
        repo.write(
            "m40/main.tf",
            "variable \"name\" {}\nlocals { a = file(\"../d/${var.name}\") }\n",
        );
    }
}

#[test]
fn a_huge_file() {
    assert_widens(|repo| {
        repo.write("a/main.tf", "# padding\n".repeat(3_400_000));
    });
}

#[test]
fn an_object_with_a_hundred_thousand_keys() {
    let object = format!(
        "x = {{\n{}}}",
        (0..100_000)
            .map(|key| format!("k{key} = 1\n"))
            .collect::<String>()
    );
    assert_exact(reading(&object));
}

#[test]
fn doubling_module_calls() {
    assert_exact(doubling(|_| "var.name".to_owned()));
    assert_widens(doubling(|side| format!("\"${{var.name}}{side}\"")));
}

#[test]
fn huge_values() {
    assert_widens(reading(
        "x = setproduct(range(1000), range(1000), range(1000))",
    ));
    assert_widens(reading(
        "x = [for a in range(1000) : length([for b in range(1000) : length([for c in range(1000) : c])])]",
    ));
    let doubled = |double: fn(usize) -> String| {
        (0..60)
            .map(|n| format!("l{} = {}\n", n + 1, double(n)))
            .collect::<String>()
            + "l0 = \"a\"\nx = local.l60"
    };
    assert_widens(reading(&doubled(|n| format!("[local.l{n}, local.l{n}]"))));
    assert_widens(reading(&doubled(|n| {
        format!("\"${{local.l{n}}}${{local.l{n}}}\"")
    })));
    // Terraform refuses this itself.
    assert_exact(reading("x = range(1000000000000)"));
}

#[test]
fn deep_nesting() {
    assert_widens(reading(&format!(
        "x = {}1{}",
        "[".repeat(100_000),
        "]".repeat(100_000)
    )));
    let chain: String = (0..5_000)
        .map(|n| format!("l{} = lower(local.l{n})\n", n + 1))
        .collect();
    assert_widens(reading(&(chain + "l0 = \"a\"\nx = local.l5000")));
}

#[test]
fn things_that_refer_to_themselves() {
    assert_exact(reading("x = local.y\ny = local.x"));
    assert_exact(|repo| {
        repo.write(
            "a/main.tf",
            "locals { a = templatefile(\"../t.tftpl\", {}) }\n",
        );
        repo.write(
            "t.tftpl",
            "${templatefile(\"../t.tftpl\", {})}${templatefile(\"../t.tftpl\", {})}",
        );
    });
    assert_exact(|repo| {
        repo.write(
            "a/main.tf",
            "locals {\n  a = file(\"../d/one\")\n  b = fileset(\"../d\", \"**\")\n}\n",
        );
        repo.link("d/one", "two")
            .link("d/two", "one")
            .link("d/here", ".")
            .link("d/e/up", "..")
            .link("a/self.tf", "self.tf");
    });
    assert_exact(|repo| {
        let reads = |name| {
            format!(
                "include {{ path = \"../{name}\" }}\nlocals {{ a = read_terragrunt_config(\"../{name}\") }}\n"
            )
        };
        repo.write("a/terragrunt.hcl", reads("c/x.hcl"))
            .write("c/x.hcl", reads("c/y.hcl"))
            .write("c/y.hcl", reads("c/x.hcl"));
    });
    assert_exact(|repo| {
        let nested = "stack \"s\" {\n  source = \"${get_repo_root()}/c\"\n  path = \"s\"\n}\n";
        repo.write("a/terragrunt.stack.hcl", nested)
            .write("c/terragrunt.stack.hcl", nested);
    });
}
