//! `why` and `graph` on roots with environments, and the marks on a guessed dependency.

use serde_json::json;

use super::{OPEN_BACKEND, two_stages};
use crate::support::Repo;

fn output(repo: &Repo, arguments: &[&str]) -> String {
    repo.run(&[arguments, &["--base", "HEAD"]].concat())
        .ok()
        .stdout
}

#[test]
fn why_gives_the_status_of_each_environment_or_the_chains_of_one() {
    let repo = two_stages();
    repo.edit("net/env/dev.tfvars");
    let whole = output(&repo, &["why", "app"]);
    assert!(
        whole.ends_with("environments: dev is dependent, prod is unchanged\n"),
        "{whole}"
    );

    let expected = "\
app:dev is dependent
└─ reads the state of net:dev, which is changed  (app/net.tf:1)
   └─ net/env/dev.tfvars is modified
";
    assert_eq!(
        output(&repo, &["why", "app", "--environment", "dev"]),
        expected
    );

    let prod = repo
        .run(&["why", "app", "--environment=prod", "--base=HEAD", "-f=json"])
        .ok()
        .json();
    assert_eq!(
        [&prod["environment"], &prod["status"]],
        ["prod", "unchanged"]
    );
    assert_eq!(
        [
            &prod["steps"][0]["target"],
            &prod["steps"][0]["environment"]
        ],
        ["net", "prod"]
    );

    repo.run(&["why", "app", "--environment=qa", "--base=HEAD"])
        .exits(2)
        .says("Name one of these: dev, prod");
    repo.run(&["why", "app:qa", "--base=HEAD"])
        .exits(2)
        .says("dev, prod");
    repo.run(&["app:dev", "--base=HEAD"])
        .exits(2)
        .says("PATH takes app, without the environment \"dev\"");
    repo.run(&["why", "dns", "--environment=dev", "--base=HEAD"])
        .exits(2)
        .says("dns has no environments");
}

#[test]
fn why_tells_a_removed_environment_from_a_removed_root() {
    let repo = two_stages();
    repo.delete("net/env/prod.tfvars")
        .delete("net/env/prod.tfbackend");
    let gone = output(&repo, &["why", "net", "--environment=prod"]);
    assert!(gone.starts_with("net:prod is removed."), "{gone}");
    let reader = output(&repo, &["why", "app"]);
    assert!(
        reader.contains("reads the state of net:prod, which is removed"),
        "{reader}"
    );

    repo.delete("net");
    let root = output(&repo, &["why", "net"]);
    assert!(root.starts_with("net is removed."), "{root}");
    for text in [
        "net/env/dev.tfvars is deleted",
        "net/env/prod.tfvars is deleted",
        "dev is removed, prod is removed",
    ] {
        assert_eq!(root.matches(text).count(), 1, "{text} in {root}");
    }
    let graph = output(&repo, &["graph"]);
    assert_eq!(
        graph.matches("has the environment dev, removed").count(),
        1,
        "{graph}"
    );
}

#[test]
fn the_graph_shows_environments_in_each_format() {
    let repo = two_stages();
    repo.edit("net/env/prod.tfvars");
    for (format, text) in [
        (
            "text",
            "has the environment prod, changed  (net/env/prod.tfbackend:1)",
        ),
        ("dot", r"app (dependent)\n:prod (dependent)\n:dev"),
        ("mermaid", "net (changed)<br>#58;prod (changed)<br>#58;dev"),
    ] {
        let graph = output(&repo, &["graph", "-f", format]);
        assert!(graph.contains(text), "{graph}");
    }
    let graph = repo.run(&["graph", "--base=HEAD", "-f=json"]).ok().json();
    assert_eq!(
        graph["roots"][0]["environments"][1],
        json!({"name": "prod", "source": "layout", "status": "dependent", "moved_to": null})
    );
}

#[test]
fn a_guessed_dependency_is_marked_in_every_format() {
    let reads = "data \"terraform_remote_state\" \"net\" {\n  backend = \"s3\"\n  \
                 config = { bucket = \"state\", key = \"net/terraform.tfstate\" }\n}\n";
    let repo = Repo::new();
    repo.write("net/main.tf", OPEN_BACKEND)
        .backend("app")
        .write("app/main.tf", reads)
        .commit();
    repo.edit("net/main.tf");
    for (arguments, mark) in [
        (["list", "-f=json"], "\"guessed_dependencies\""),
        (
            ["list", "-f=markdown"],
            "is guessed to read the state of net",
        ),
        (["why", "app"], "[guess: no state address fits"),
        (["graph", "-f=text"], "[guess: no state address fits"),
        (["graph", "-f=json"], "\"guess\": \"state-key\""),
        (["graph", "-f=dot"], "label=\"guess\""),
        (["graph", "-f=mermaid"], "-. guess .->"),
    ] {
        let text = output(&repo, &arguments);
        assert!(text.contains(mark), "{text}");
    }
    repo.run(&["--base=HEAD", "-f=matrix"])
        .ok()
        .says("app is guessed to depend on net");
}
