//! `tfaffected triggers`. Each format is read back and matched by its own system's rules.

use std::collections::{BTreeMap, BTreeSet};

use globset::GlobBuilder;
use serde_json::json;
use yaml_rust2::{Yaml, YamlLoader};

use crate::support::Repo;

const APP: &str = r#"variable "size" {}
variable "region" {}
module "net" { source = "../../modules/net" }
module "linked" { source = "../../current" }
locals {
  size     = file("../../data/size-${var.region}.json")
  policies = fileset("../../policies", "**/*.{yml,yaml}")
  flag     = fileexists("../../flags/on")
  notes    = file("../../odd/[a] (b){c}!.txt")
}
data "archive_file" "code" { source_dir = "../../src" }
"#;

const UNIT: &str = r#"include { path = find_in_parent_folders("root.hcl") }
terraform { source = "../../../modules//net" }
locals { shared = find_in_parent_folders("charts") }
"#;

fn estate() -> Repo {
    let repo = Repo::new();
    repo.backend("live/app")
        .backend("live/app/dns")
        .backend("live/w[1]")
        .write("live/app/main.tf", APP);
    repo.write("main.tf", "provider \"aws\" {}\n")
        .write("units/prod/db/terragrunt.hcl", UNIT);
    repo.write(
        ".tfaffected.hcl",
        "watch {\n  files = [\"ci\", \"*.version\"]\n  roots = [\"live/**\"]\n}\n",
    );
    for file in [
        "modules/net/main.tf",
        "modules/v2/main.tf",
        "modules/idle/main.tf",
        "data/size-eu.json",
        "policies/a/b.yml",
        "odd/[a] (b){c}!.txt",
        "src/main.py",
        "lib/util.py",
        "common/tags.tf",
        "units/root.hcl",
        "ci/plan.sh",
        "units/charts/one.yaml",
    ] {
        repo.write(file, "");
    }
    repo.link("current", "modules/v2")
        .link("src/lib", "../lib")
        .link("live/app/tags.tf", "../../common/tags.tf");
    repo.write("common/shared.tfvars", "size = 1\n").commit();
    repo
}

/// For each root or group, its patterns from the top of the repository.
type Filters = BTreeMap<String, Vec<String>>;

fn filters(repo: &Repo, format: &str, arguments: &[&str]) -> Filters {
    let text = repo
        .run(&[&["triggers", "-f", format], arguments].concat())
        .ok()
        .stdout;
    let yaml = || YamlLoader::load_from_str(&text).unwrap().remove(0);
    let string = |item: &Yaml| item.as_str().unwrap().to_owned();
    let strings = |list: &Yaml| {
        list.as_vec()
            .unwrap()
            .iter()
            .map(string)
            .collect::<Vec<_>>()
    };
    match format {
        "json" => yaml()["roots"]
            .clone()
            .into_iter()
            .map(|root| (string(&root["path"]), strings(&root["globs"])))
            .collect(),
        "paths-filter" => yaml()
            .as_hash()
            .unwrap()
            .iter()
            .map(|(name, list)| (string(name), strings(list)))
            .collect(),
        "hcp" => {
            let roots = hcl::from_str::<BTreeMap<String, Filters>>(&text)
                .unwrap()
                .remove("trigger_patterns")
                .unwrap();
            let from_top = |list: Vec<String>| {
                list.iter()
                    .map(|glob| glob.strip_prefix('/').unwrap().into())
                    .collect()
            };
            roots
                .into_iter()
                .map(|(root, list)| (root, from_top(list)))
                .collect()
        }
        _ => {
            let projects = yaml()["projects"].clone().into_iter().map(|project| {
                let dir = string(&project["dir"]);
                let patterns = strings(&project["autoplan"]["when_modified"]);
                (
                    dir.clone(),
                    patterns
                        .iter()
                        .map(|pattern| joined(&dir, pattern))
                        .collect(),
                )
            });
            projects.collect()
        }
    }
}

/// As Atlantis joins a project's directory and one of its patterns.
fn joined(dir: &str, pattern: &str) -> String {
    let (mark, pattern) = pattern.split_at(usize::from(pattern.starts_with('!')));
    let mut names = Vec::new();
    for name in dir
        .split('/')
        .chain(pattern.split('/'))
        .filter(|name| *name != ".")
    {
        if name == ".." {
            names.pop().unwrap();
        } else {
            names.push(name);
        }
    }
    format!("{mark}{}", names.join("/"))
}

/// The last pattern that matches decides. For Atlantis, one that matches a directory matches all within it.
fn starts(format: &str, patterns: &[String], file: &str) -> bool {
    let mut paths = Vec::new();
    if format == "atlantis" {
        paths.extend(file.match_indices('/').map(|(at, _)| &file[..at]));
    }
    paths.push(file);
    let matches = |pattern: &&String| {
        let glob = GlobBuilder::new(pattern.trim_start_matches('!'))
            .literal_separator(true)
            .build()
            .unwrap();
        paths
            .iter()
            .any(|path| glob.compile_matcher().is_match(path))
    };
    patterns
        .iter()
        .rev()
        .find(matches)
        .is_some_and(|pattern| !pattern.starts_with('!'))
}

const FORMATS: [&str; 4] = ["json", "hcp", "paths-filter", "atlantis"];

#[test]
fn every_file_that_selects_a_root_matches_its_globs() {
    let repo = estate();
    let all = FORMATS.map(|format| (format, filters(&repo, format, &[])));
    let mut selected = BTreeSet::new();
    let mut judge = |file: &str| {
        let listed = repo
            .run(&["--base", "HEAD", "--dependents", "none", "-f", "targets"])
            .ok()
            .json();
        for root in listed
            .as_array()
            .unwrap()
            .iter()
            .map(|root| root.as_str().unwrap())
        {
            // A directory that this change makes a root has no filter yet.
            for (format, patterns) in all
                .iter()
                .filter_map(|(format, filters)| Some((format, filters.get(root)?)))
            {
                assert!(
                    starts(format, patterns, file),
                    "{file} selects {root}, but {format} has {patterns:#?}"
                );
                selected.insert(file.to_owned());
            }
        }
        repo.git(&["add", "-A"]);
        repo.git(&["reset", "-q", "--hard"]);
    };
    let tracked = repo.git(&["ls-files"]);
    for file in tracked.lines().filter(|file| *file != ".tfaffected.hcl") {
        let old = std::fs::read_to_string(repo.top().join(file)).unwrap_or_default();
        repo.write(file, old.replace("size = 1", "size = 2") + "# edited\n");
        judge(file);
        repo.delete(file);
        judge(file);
    }
    let new = [
        "live/app/new/deep/file.json",
        "live/app/dns/zone.txt",
        "modules/net/files/x",
        "data/size-us/east.json",
        "data/size-.json",
        "policies/top.yaml",
        "flags/on",
        "src/.hidden",
        "lib/more.py",
        "units/prod/root.hcl",
        "units/prod/charts/two.yaml",
        "extra.tf.json",
        "env/top.tfvars",
        ".terraform.lock.hcl",
        "ci/deep/x",
        "terraform.version",
    ];
    for file in new {
        repo.write(file, "");
        judge(file);
    }
    let idle: Vec<&str> = tracked
        .lines()
        .chain(new)
        .filter(|file| !selected.contains(*file))
        .collect();
    assert_eq!(idle, [".tfaffected.hcl", "modules/idle/main.tf"]);
}

#[test]
fn the_globs_are_few_and_leave_the_rest_alone() {
    let repo = estate();
    let expected = [
        "*.version",
        "ci/**",
        "common/shared.tfvars",
        "common/tags.tf",
        "current",
        "data/size-*/**/*.json",
        "data/size-*.json",
        "flags/on",
        "lib/**",
        "live/app/**",
        "modules/net/**",
        "modules/v2/**",
        "odd/\\[a\\] (b)\\{c\\}!.txt",
        "policies/**/*.yaml",
        "policies/**/*.yml",
        "src/**",
    ];
    assert_eq!(filters(&repo, "json", &[])["live/app"], expected);
    for format in FORMATS {
        for (root, patterns) in filters(&repo, format, &[]) {
            for file in [
                "modules/idle/main.tf",
                "README.md",
                "policies/a/b.json",
                "live/app2/main.tf",
            ] {
                assert!(
                    !starts(format, &patterns, file),
                    "{format} starts {root} for {file}"
                );
            }
        }
    }
}

#[test]
fn atlantis_leaves_out_a_nested_root_unless_something_in_it_is_read() {
    let repo = Repo::new();
    repo.backend("app").backend("app/dns");
    let starts_app = |file| starts("atlantis", &filters(&repo, "atlantis", &[])["app"], file);
    assert!(!starts_app("app/dns/backend.tf"));
    assert_eq!(
        repo.run(&["triggers"]).ok().json()["roots"][0]["except"],
        json!(["app/dns/**"])
    );
    repo.write("app/main.tf", "locals { zone = file(\"dns/zone.txt\") }\n");
    assert!(starts_app("app/dns/zone.txt"));
}

fn chain() -> Repo {
    let repo = Repo::new();
    let needs = |dir| format!("dependency \"x\" {{ config_path = \"{dir}\" }}\n");
    repo.write("env/prod/app/terragrunt.hcl", needs("../db"))
        .write("env/prod/db/terragrunt.hcl", needs("../../../net"));
    repo.backend("net");
    repo
}

#[test]
fn atlantis_gets_a_whole_file_in_order() {
    let repo = chain();
    repo.write("stack/main.tfcomponent.hcl", "");
    let arguments = [
        "triggers",
        "-f",
        "atlantis",
        "--terragrunt-workflow",
        "tg",
        "--exclude",
        "env/prod/db",
    ];
    let expected = r#"version: 3
projects:
  - dir: "net"
    name: "net"
    execution_order_group: 1
    autoplan:
      enabled: true
      when_modified:
        - "**"
  - dir: "env/prod/app"
    name: "env/prod/app"
    workflow: "tg"
    execution_order_group: 2
    autoplan:
      enabled: true
      when_modified:
        - "**"
"#;
    assert_eq!(
        repo.run(&arguments).ok().says("left out: stack").stdout,
        expected
    );
    repo.run(&["triggers", "--terragrunt-workflow", "tg"])
        .exits(2)
        .says("--format atlantis");
}

#[test]
fn groups_and_dependents_join_filters() {
    let repo = chain();
    let grouped = repo
        .run(&["triggers", "-f", "paths-filter", "--group-by", "env/*"])
        .ok()
        .stdout;
    assert_eq!(
        grouped,
        "\"net\":\n  - \"net/**\"\n\"prod\":\n  - \"env/prod/app/**\"\n  - \"env/prod/db/**\"\n"
    );
    let count = |which| filters(&repo, "json", &["--dependents", which])["env/prod/app"].len();
    assert_eq!(["none", "direct", "all"].map(count), [1, 2, 3]);
}

#[test]
fn a_submodule_is_covered_by_its_pointer() {
    let repo = Repo::new();
    repo.backend("app").write(
        "app/main.tf",
        "module \"m\" { source = \"../vendor/lib/net\" }\n",
    );
    let pointer = format!("160000,{},vendor/lib", repo.commit());
    repo.git(&["update-index", "--add", "--cacheinfo", &pointer]);
    repo.git(&["commit", "-qm", "submodule"]);
    assert_eq!(
        filters(&repo, "json", &["--head", "HEAD"])["app"],
        ["app/**", "vendor/lib"]
    );
}

#[test]
fn a_version_file_is_covered_only_where_there_is_one() {
    let repo = Repo::new();
    repo.backend("live/app")
        .write(".terraform-version", "1.9.0\n");
    assert_eq!(
        filters(&repo, "json", &[])["live/app"],
        [".terraform-version", "live/app/**"]
    );
}

#[test]
fn a_root_at_the_top_is_started_by_its_backend_files() {
    let repo = Repo::new();
    repo.write("main.tf", "terraform {\n  backend \"s3\" {}\n}\n");
    let patterns = &filters(&repo, "json", &[])["."];
    assert!(starts("json", patterns, "env/prod-backend.conf"));
    assert!(!starts("json", patterns, "env/nginx.conf"));
}

#[test]
fn a_root_that_was_cut_short_takes_every_file() {
    let repo = Repo::new();
    let nested = format!(
        "locals {{\n  a = file({}\"x\"{})\n}}\n",
        "(".repeat(500),
        ")".repeat(500)
    );
    let outcome = repo
        .backend("app")
        .write("app/main.tf", nested)
        .run(&["triggers", "-f", "hcp"])
        .ok();
    assert_eq!(
        outcome.says("warning[limit]").stdout,
        "trigger_patterns = {\n  \"app\" = [\n    \"/**/*\",\n  ]\n}\n"
    );
}

#[test]
fn odd_names_stay_text() {
    let repo = Repo::new();
    let root = "!a: \"${b}\" %{c} #é\n- d";
    repo.write(&format!("{root}/terragrunt.hcl"), "");
    for format in FORMATS {
        let filters = filters(&repo, format, &[]);
        assert_eq!(Vec::from_iter(filters.keys()), [root], "{format}");
        assert!(
            format == "json" || starts(format, &filters[root], &format!("{root}/main.tf")),
            "{filters:?}"
        );
    }
}

/// Each project's `dir`, with the names in its `depends_on`.
fn atlantis_dependencies(file: &str) -> BTreeMap<String, Vec<String>> {
    let text = |value: &Yaml| value.as_str().unwrap().to_owned();
    let mut found = BTreeMap::new();
    for project in YamlLoader::load_from_str(file).unwrap()[0]["projects"].clone() {
        let names = project["depends_on"].clone().into_iter();
        found.insert(
            text(&project["dir"]),
            names.map(|name| text(&name)).collect(),
        );
    }
    found
}

#[test]
fn atlantis_is_told_of_dependencies_but_not_of_a_cycle() {
    let repo = Repo::new();
    let needs = |dirs| format!("dependencies {{ paths = {dirs} }}\n");
    repo.write(
        "app/terragrunt.hcl",
        needs(r#"["../a b", "../a_b", "../ping"]"#),
    )
    .write("a b/terragrunt.hcl", "")
    .write("a_b/terragrunt.hcl", "")
    .write("ping/terragrunt.hcl", needs(r#"["../pong"]"#))
    .write("pong/terragrunt.hcl", needs(r#"["../ping"]"#));
    let file = repo.run(&["triggers", "-f", "atlantis"]).ok().stdout;
    let dependencies = atlantis_dependencies(&file);
    assert_eq!(dependencies["app"], ["a_b_", "a_b", "ping"]);
    assert!(
        file.contains("- dir: \"a b\"\n    name: \"a_b_\"\n"),
        "{file}"
    );
    assert!(dependencies["ping"].is_empty() && dependencies["pong"].is_empty());
}

#[test]
fn atlantis_gets_no_dir_that_it_would_refuse_or_expand() {
    let repo = Repo::new();
    repo.backend("v1..2").backend("w[1]").backend("{plain}");
    let outcome = repo.run(&["triggers", "-f", "atlantis"]).ok();
    let projects = atlantis_dependencies(&outcome.says("v1..2 is left out").stdout);
    assert_eq!(Vec::from_iter(projects.keys()), [r"w\[1\]", "{plain}"]);
}

#[test]
fn a_root_gets_the_files_of_a_terramate_stack_with_no_code_that_wants_it() {
    for (stack, wanted) in [("release/stack.tm", "release/**"), ("stack.tm", "**")] {
        let repo = Repo::new();
        repo.backend("app")
            .write(stack, "stack {\n  wants = [\"/app\"]\n}\n");
        let report = repo.run(&["triggers"]).ok().json();
        let globs = report["roots"][0]["globs"].as_array().unwrap();
        assert!(globs.contains(&json!(wanted)), "{globs:?}");
        assert!(!globs.contains(&json!("")), "{globs:?}");
    }
}
