//! Real Terragrunt, given the flags of `--format terragrunt` by a real shell, plans the listed units and no others.

use std::fs;

use crate::support::{Outcome, Repo, Run, Tool, path_with};

/// Every unit includes this file. Its hook runs only after a plan that succeeded.
const ROOT: &str = r#"
terraform {
  after_hook "note" {
    commands = ["plan"]
    execute  = ["sh", "-c", "printf '%s\\0' \"$0\" >>\"$HOME/planned\"", get_terragrunt_dir()]
  }
}
"#;

const INCLUDE: &str = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
const ON_NETWORK: &str =
    "dependency \"network\" {\n  config_path  = \"../network\"\n  skip_outputs = true\n}\n";

#[derive(Clone, Copy, Debug)]
struct Version {
    tool: Tool,
    engine: Tool,
    /// The style that this version's flags have.
    style: &'static str,
    /// The command that plans every unit; flags go at its end.
    plan_all: &'static str,
}

const V0_67: Version = Version {
    tool: Tool::Terragrunt067,
    engine: Tool::Terraform,
    style: "include-dir",
    plan_all: "run-all plan",
};
const V0_85: Version = Version {
    tool: Tool::Terragrunt085,
    engine: Tool::Terraform,
    style: "queue",
    plan_all: "run-all plan",
};
const V1_0: Version = Version {
    tool: Tool::Terragrunt10,
    engine: Tool::OpenTofu,
    style: "filter",
    plan_all: "run --all plan",
};

impl Version {
    /// Runs a shell line in `live`, and gives the units that were planned, relative to it.
    fn shell(self, repo: &Repo, line: &str) -> (Outcome, Vec<String>) {
        let live = repo.top().join("live");
        let log = repo.home().join("planned");
        fs::write(&log, "").unwrap();
        let mut shell = repo.command("sh");
        let outcome = shell
            .args(["-c", line])
            .current_dir(&live)
            .env("PATH", path_with(&[self.tool, self.engine]))
            .run();
        let prefix = format!("{}/", live.display());
        let log = fs::read_to_string(log).unwrap();
        let mut planned: Vec<String> = log
            .split_terminator('\0')
            .map(|unit| unit.replace(&prefix, ""))
            .collect();
        planned.sort();
        repo.git(&["clean", "-qffdx"]);
        (outcome, planned)
    }

    /// `terragrunt … $(tfaffected …)`.
    fn substituting(self, repo: &Repo, arguments: &str) -> (Outcome, Vec<String>) {
        self.shell(
            repo,
            &format!(
                "terragrunt {} $(tfaffected --format terragrunt {arguments})",
                self.plan_all
            ),
        )
    }

    /// `tfaffected -0 … | xargs -0 terragrunt …`.
    fn piping(self, repo: &Repo, arguments: &str) -> (Outcome, Vec<String>) {
        self.shell(
            repo,
            &format!(
                "tfaffected --format terragrunt -0 {arguments} | xargs -0 terragrunt {}",
                self.plan_all
            ),
        )
    }

    /// The version's own style by name, and as `auto` finds it.
    fn styles(self) -> [String; 2] {
        [self.style, "auto"].map(|style| format!("--base HEAD --terragrunt-style {style}"))
    }
}

#[track_caller]
fn assert_plans((outcome, planned): (Outcome, Vec<String>), want: &[&str]) {
    let mut want = want.to_vec();
    want.sort_unstable();
    assert_eq!(planned, want, "stderr:\n{}", outcome.stderr);
    outcome.ok();
}

fn source(module: &str) -> String {
    format!("terraform {{\n  source = \"${{get_repo_root()}}/modules//{module}\"\n}}\n")
}

/// `root.hcl` and three modules, of which `app` calls `service`.
fn library() -> Repo {
    let repo = Repo::new();
    repo.write("root.hcl", ROOT).write(
        "modules/app/main.tf",
        "module \"service\" {\n  source = \"../service\"\n}\n",
    );
    for module in ["service", "network"] {
        repo.write(
            &format!("modules/{module}/main.tf"),
            format!("output \"name\" {{\n  value = \"{module}\"\n}}\n"),
        );
    }
    repo
}

/// `app` depends on `network`. `app-data` starts with the same name, and `app/nested` lies beneath it.
fn units() -> Repo {
    let repo = library();
    repo.write(
        "live/app/terragrunt.hcl",
        [INCLUDE, &source("app"), ON_NETWORK].concat(),
    );
    repo.write(
        "live/network/terragrunt.hcl",
        [INCLUDE, &source("network")].concat(),
    );
    for unit in ["app-data", "app/nested"] {
        repo.write(&format!("live/{unit}/terragrunt.hcl"), INCLUDE)
            .write(&format!("live/{unit}/main.tf"), "locals {}\n");
    }
    repo.commit();
    repo
}

fn a_module_change_plans_its_units(version: Version) {
    let repo = units();
    repo.edit("modules/service/main.tf");
    for style in version.styles() {
        assert_plans(version.substituting(&repo, &style), &["app"]);
    }
    repo.commit();
    repo.edit("modules/network/main.tf");
    assert_plans(
        version.substituting(&repo, "--base HEAD"),
        &["app", "network"],
    );
}

fn an_empty_answer_plans_nothing(version: Version) {
    let repo = units();
    // The danger that the flags must avert.
    let unflagged = version.shell(&repo, &format!("terragrunt {}", version.plan_all));
    assert_plans(unflagged, &["app", "app-data", "app/nested", "network"]);
    repo.write("README.md", "# Infrastructure\n").commit();
    for style in version.styles() {
        assert_plans(
            version.substituting(&repo, &style.replace("HEAD", "HEAD~1")),
            &[],
        );
    }
    assert_plans(version.piping(&repo, "--base HEAD~1"), &[]);
}

fn an_error_stops_terragrunt(version: Version) {
    let repo = units();
    repo.edit("modules/service/main.tf");
    for (arguments, cause) in [
        ("--base no-such-branch", "no-such-branch"),
        ("--base HEAD no-such-folder", "no-such-folder"),
        ("--base HEAD --no-such-flag", "--no-such-flag"),
        (
            "--base HEAD --terragrunt-style no-such-style",
            "no-such-style",
        ),
    ] {
        for (outcome, planned) in [
            version.substituting(&repo, arguments),
            version.piping(&repo, arguments),
        ] {
            assert_eq!(planned, [""; 0], "{arguments}");
            assert_ne!(outcome.says(cause).code, Some(0), "{arguments}");
        }
    }
}

fn awkward_names_select_only_themselves(version: Version) {
    let mut awkward = vec![
        "two words",
        "st*r",
        "wh?",
        "[ab]",
        "a=b",
        "!(not)",
        "x|y",
        "^up",
        "more...",
        "café",
    ];
    // 0.67 finds no Terraform files in these two, however they are selected.
    if version.tool != Tool::Terragrunt067 {
        awkward.extend(["{c,d}", "$HOME"]);
    }
    // What those names would select if they were taken as patterns or filters.
    let bystanders = ["two", "star", "who", "a", "c", "x", "more"];
    let repo = library();
    for unit in awkward.iter().chain(&bystanders) {
        repo.write(
            &format!("live/{unit}/terragrunt.hcl"),
            [INCLUDE, &source("network")].concat(),
        );
    }
    repo.commit();
    repo.edit("live/two words/terragrunt.hcl");
    let (outcome, planned) = version.substituting(&repo, "--base HEAD");
    assert_plans((outcome.says("xargs -0"), planned), &["two words"]);
    for unit in &awkward {
        repo.edit(&format!("live/{unit}/terragrunt.hcl"));
    }
    assert_plans(version.piping(&repo, "--base HEAD"), &awkward);
}

/// Terragrunt 1.0 runs every unit in its cache, from where such a call cannot reach the module.
fn a_unit_without_a_source_calls_a_module(version: Version) {
    let repo = library();
    for (unit, extra) in [("app", ON_NETWORK), ("network", "")] {
        let calls = format!(
            "terraform {{\n  backend \"local\" {{}}\n}}\nmodule \"m\" {{\n  source = \"../../modules/{unit}\"\n}}\n"
        );
        repo.write(
            &format!("live/{unit}/terragrunt.hcl"),
            [INCLUDE, extra].concat(),
        );
        repo.write(&format!("live/{unit}/main.tf"), calls);
    }
    repo.commit();
    repo.edit("modules/service/main.tf");
    assert_plans(version.substituting(&repo, "--base HEAD"), &["app"]);
}

fn a_listed_stack_plans_its_units(version: Version) {
    let repo = library();
    repo.write(".gitignore", ".terragrunt-stack\nbeside\n");
    for module in ["app", "network"] {
        repo.write(
            &format!("catalog/{module}/terragrunt.hcl"),
            [INCLUDE, &source(module)].concat(),
        );
    }
    let network = block("unit", "network", "path = \"network\"");
    repo.write("catalog/inner/terragrunt.stack.hcl", &network);
    let listed = [
        block("unit", "app", "path = \"services/app\""),
        block(
            "unit",
            "network",
            "path = \"beside\"\n  no_dot_terragrunt_stack = true",
        ),
        block("stack", "inner", "path = \"inner\""),
    ];
    repo.write("live/dev/terragrunt.stack.hcl", listed.concat())
        .write("live/dev-2/terragrunt.stack.hcl", &network);
    // A unit of its own, which only happens to lie beneath the listed stack.
    repo.write(
        "live/dev/plain/terragrunt.hcl",
        [INCLUDE, &source("network")].concat(),
    );
    repo.commit();
    repo.edit("live/dev/terragrunt.stack.hcl");
    let want = [
        "dev/.terragrunt-stack/services/app",
        "dev/.terragrunt-stack/inner/.terragrunt-stack/network",
        "dev/beside",
    ];
    let (outcome, planned) = version.substituting(&repo, "--base HEAD");
    match version.tool {
        // It cannot be told of a unit outside `.terragrunt-stack` before that exists.
        Tool::Terragrunt085 => assert_plans(
            (outcome.says("terragrunt stack generate"), planned),
            &want[..2],
        ),
        _ => assert_plans((outcome, planned), &want),
    }
    let regenerating = format!(
        "terragrunt stack generate && terragrunt {} $(tfaffected --format terragrunt --base HEAD)",
        version.plan_all
    );
    assert_plans(version.shell(&repo, &regenerating), &want);
}

/// A block of a stack, whose template lies in `catalog`.
fn block(kind: &str, name: &str, rest: &str) -> String {
    format!(
        "{kind} \"{name}\" {{\n  source = \"${{get_repo_root()}}/catalog/{name}\"\n  {rest}\n}}\n"
    )
}

/// Two stacks, each with `app` and a nested stack. That needs `values`, so its template cannot be generated in place.
fn stacks() -> Repo {
    let repo = library();
    repo.write(".gitignore", ".terragrunt-stack\n");
    for module in ["app", "network"] {
        repo.write(
            &format!("catalog/{module}/terragrunt.hcl"),
            [INCLUDE, &source(module)].concat(),
        );
    }
    let network = block(
        "unit",
        "network",
        "path = \"network\"\n  values = { n = values.n }",
    );
    repo.write("catalog/inner/terragrunt.stack.hcl", network);
    for stack in ["hub", "edge"] {
        repo.write(
            &format!("live/{stack}/terragrunt.stack.hcl"),
            stack_with(1, 1),
        );
    }
    repo.commit();
    repo
}

fn stack_with(app: u32, inner: u32) -> String {
    let with = |kind, name, n| {
        block(
            kind,
            name,
            &format!("path = \"{name}\"\n  values = {{ n = {n} }}"),
        )
    };
    with("unit", "app", app) + &with("stack", "inner", inner)
}

const HUB_APP: &str = "hub/.terragrunt-stack/app";
const HUB_NETWORK: &str = "hub/.terragrunt-stack/inner/.terragrunt-stack/network";

fn one_unit_of_a_stack_is_planned_alone(version: Version) {
    let repo = stacks();
    repo.write("live/hub/terragrunt.stack.hcl", stack_with(2, 1))
        .commit();
    assert_plans(version.substituting(&repo, "--base HEAD~1"), &[HUB_APP]);

    repo.write("live/hub/terragrunt.stack.hcl", stack_with(2, 2))
        .commit();
    assert_plans(version.substituting(&repo, "--base HEAD~1"), &[HUB_NETWORK]);

    repo.edit("modules/service/main.tf");
    assert_plans(
        version.substituting(&repo, "--base HEAD"),
        &[HUB_APP, "edge/.terragrunt-stack/app"],
    );
}

fn run_and_plan_take_one_unit_of_a_stack(version: Version) {
    let repo = stacks();
    repo.write("live/hub/terragrunt.stack.hcl", stack_with(1, 2));
    repo.commit();
    let run = "tfaffected run --base HEAD~1 --each-unit -- terragrunt plan";
    assert_plans(version.shell(&repo, run), &[HUB_NETWORK]);

    let (outcome, _) = version.shell(&repo, "tfaffected plan --base HEAD~1 -f json");
    let results = outcome.ok().json();
    let [plan] = &results["roots"].as_array().unwrap()[..] else {
        panic!("{results}");
    };
    assert_eq!(plan["path"], format!("live/{HUB_NETWORK}"));
    assert_eq!(plan["changes"][0]["address"], "output.name");
}

fn a_unit_that_leaves_its_stack_is_reported_and_plans_nothing(version: Version) {
    let repo = stacks();
    let only_app = block("unit", "app", "path = \"app\"\n  values = { n = 1 }");
    repo.write("live/hub/terragrunt.stack.hcl", only_app);
    let (outcome, planned) = version.substituting(&repo, "--base HEAD");
    assert_plans(
        (outcome.says(&format!("{HUB_NETWORK} was removed")), planned),
        &[],
    );
}

fn only_the_stacks_that_are_needed_are_generated(version: Version) {
    let repo = stacks();
    let on_edge = ON_NETWORK.replace("../network", "../edge/.terragrunt-stack/app");
    repo.write(
        "live/plain/terragrunt.hcl",
        [INCLUDE, &source("network"), &on_edge].concat(),
    )
    .write(".terragrunt-filters", "./live/**\n")
    .commit();
    let from_the_top = format!(
        "cd .. && terragrunt {} $(tfaffected -f terragrunt --base HEAD~1) >&2 && find live catalog -name .terragrunt-stack -prune",
        version.plan_all
    );
    for (file, generated, want) in [
        (
            "live/hub/terragrunt.stack.hcl",
            &["live/hub/.terragrunt-stack"][..],
            &[HUB_APP, HUB_NETWORK][..],
        ),
        (
            "live/plain/terragrunt.hcl",
            &["live/edge/.terragrunt-stack"],
            &["plain"],
        ),
        (".gitignore", &[], &[]),
    ] {
        repo.edit(file).commit();
        let (outcome, planned) = version.shell(&repo, &from_the_top);
        assert_eq!(outcome.lines(), generated, "{file}: {}", outcome.stderr);
        assert_plans((outcome, planned), want);
    }
}

fn run_and_drift_generate_the_stack_that_a_unit_depends_on(version: Version) {
    let repo = stacks();
    let on_edge = ON_NETWORK.replace("../network", "../edge/.terragrunt-stack/app");
    repo.write(
        "live/plain/terragrunt.hcl",
        [INCLUDE, &source("network"), &on_edge].concat(),
    )
    .commit();
    let run = "tfaffected run --base HEAD~1 -- terragrunt plan";
    assert_plans(version.shell(&repo, run), &["plain"]);

    let (outcome, _) = version.shell(&repo, "tfaffected drift plain -f json");
    assert_eq!(outcome.exits(1).json()["roots"][0]["status"], "drifted");
}

/// This is why the flags generate more than the listed stacks.
fn a_dependency_on_a_stack_that_is_not_generated_stops_terragrunt(version: Version) {
    let repo = stacks();
    let on_edge = ON_NETWORK.replace("../network", "../edge/.terragrunt-stack/app");
    repo.write(
        "live/plain/terragrunt.hcl",
        [INCLUDE, &source("network"), &on_edge].concat(),
    )
    .commit();
    let line = format!(
        "terragrunt {} --filter=./plain '--filter=./__none__|type=stack'",
        version.plan_all
    );
    let (outcome, planned) = version.shell(&repo, &line);
    assert_eq!(planned, [""; 0]);
    outcome.exits(1).says("edge/.terragrunt-stack/app");
}

fn a_filters_file_adds_nothing_and_its_exclusions_stand(version: Version) {
    let repo = units();
    repo.write(
        "live/.terragrunt-filters",
        "./app-data\n./network\n! ./app | type=unit\n",
    )
    .commit();
    // The danger that the flags must avert.
    let joined = version.shell(
        &repo,
        &format!("terragrunt {} --filter=./__none__", version.plan_all),
    );
    assert_plans(joined, &["app-data", "network"]);
    assert_plans(version.substituting(&repo, "--base HEAD~1"), &[]);

    repo.edit("modules/network/main.tf");
    let (outcome, planned) = version.substituting(&repo, "--base HEAD");
    assert_plans((outcome.says("affected: live/app."), planned), &["network"]);
}

fn a_unit_in_the_excludes_file_is_reported(version: Version) {
    let repo = units();
    repo.write("live/.terragrunt-excludes", "app\n").commit();
    repo.edit("modules/network/main.tf");
    let (outcome, planned) = version.substituting(&repo, "--base HEAD");
    assert_plans((outcome.says("affected: live/app."), planned), &["network"]);
}

/// One test for each version and behaviour, so that a failure names both.
macro_rules! tests {
    ($module:ident, $version:ident: $($behaviour:ident),+ $(,)?) => {
        mod $module {
            $(
                #[test]
                #[ignore = "needs Terragrunt"]
                fn $behaviour() {
                    super::$behaviour(super::$version);
                }
            )+
        }
    };
}

tests!(v0_67, V0_67:
    a_module_change_plans_its_units,
    an_empty_answer_plans_nothing,
    an_error_stops_terragrunt,
    awkward_names_select_only_themselves,
    a_unit_without_a_source_calls_a_module,
    a_unit_in_the_excludes_file_is_reported,
);
tests!(v0_85, V0_85:
    a_module_change_plans_its_units,
    an_empty_answer_plans_nothing,
    an_error_stops_terragrunt,
    awkward_names_select_only_themselves,
    a_unit_without_a_source_calls_a_module,
    a_listed_stack_plans_its_units,
    one_unit_of_a_stack_is_planned_alone,
    run_and_plan_take_one_unit_of_a_stack,
);
tests!(v1_0, V1_0:
    a_module_change_plans_its_units,
    an_empty_answer_plans_nothing,
    an_error_stops_terragrunt,
    awkward_names_select_only_themselves,
    a_listed_stack_plans_its_units,
    one_unit_of_a_stack_is_planned_alone,
    run_and_plan_take_one_unit_of_a_stack,
    a_unit_that_leaves_its_stack_is_reported_and_plans_nothing,
    only_the_stacks_that_are_needed_are_generated,
    run_and_drift_generate_the_stack_that_a_unit_depends_on,
    a_dependency_on_a_stack_that_is_not_generated_stops_terragrunt,
    a_filters_file_adds_nothing_and_its_exclusions_stand,
    a_unit_in_the_excludes_file_is_reported,
);
