//! From changes to roots, their order and their reasons.

use super::{listed, report};
use crate::graph::Via;
use crate::warning::Code;

const CHAIN: &str = r#"
-- network/terragrunt.hcl --
inputs = {}
-- database/terragrunt.hcl --
dependency "network" { config_path = "../network" }
-- app/terragrunt.hcl --
dependency "database" { config_path = "../database" }
-- apart/terragrunt.hcl --
inputs = {}
"#;

#[test]
fn dependents_follow_in_waves() {
    let report = report(&format!("{CHAIN}== change ==\nedit network/terragrunt.hcl"));
    assert_eq!(
        listed(&report),
        [
            "1 network changed",
            "2 database dependent",
            "3 app dependent"
        ]
    );
    assert_eq!(report.predecessors(), [vec![], vec![0], vec![1]]);
}

#[test]
fn a_reason_is_the_chain_from_the_root_to_the_file() {
    let report = report(
        r#"
local app
create modules/policy/policy.json
-- app/main.tf --
module "policy" { source = "../modules/policy" }
-- modules/policy/main.tf --
locals {
  text = file("${path.module}/../../shared/policy.json")
}
== change ==
create shared/policy.json
"#,
    );
    let steps: Vec<(Via, String)> = report.roots[0].reasons[0]
        .via
        .iter()
        .map(|step| (step.via, step.target.to_string()))
        .collect();
    assert_eq!(
        steps,
        [
            (Via::Module, "modules/policy".to_owned()),
            (Via::Read, "shared/policy.json".to_owned())
        ]
    );
}

fn reading(path: &str, changed: &str) -> crate::select::Report {
    report(&format!(
        "local app\n-- app/main.tf --\nvariable \"name\" {{}}\nlocals {{\n  text = file({path})\n}}\n\
         == change ==\ncreate {changed}"
    ))
}

#[test]
fn a_value_from_outside_stays_within_the_known_part_of_its_path() {
    let path = r#""../data/${var.name}.json""#;
    assert_eq!(listed(&reading(path, "data/x.json")), ["1 app changed"]);
    assert!(reading(path, "elsewhere/x.json").roots.is_empty());
}

#[test]
fn a_value_that_was_lost_may_lead_anywhere_and_says_where_it_was_lost() {
    let path = r#""../data/${next_years_function()}.json""#;
    let report = reading(path, "elsewhere/x.json");
    assert_eq!(listed(&report), ["1 app assumed"]);
    let [warning] = &report.warnings[..] else {
        panic!("there should be one warning: {:?}", report.warnings);
    };
    assert_eq!((warning.code, warning.line), (Code::Unevaluated, Some(3)));
    assert!(warning.cause.contains("next_years_function"));
    assert!(reading(path, "elsewhere/x.txt").roots.is_empty());
}

#[test]
fn a_cycle_shares_one_wave_and_is_reported() {
    let report = report(&format!(
        "{CHAIN}== change ==\n-- network/terragrunt.hcl --\ndependencies {{ paths = [\"../app\"] }}"
    ));
    assert_eq!(
        listed(&report),
        [
            "1 app dependent",
            "1 database dependent",
            "1 network changed"
        ]
    );
    assert_eq!(report.warnings[0].code, Code::Cycle);
}
