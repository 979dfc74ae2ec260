//! What only running discovery on both sides can tell.

use super::{listed, report};
use crate::select::Report;
use crate::warning::Code;

/// Each removed root, with an arrow to where it has moved.
fn removed(report: &Report) -> Vec<String> {
    let describe = |root: &crate::select::RemovedRoot| match &root.moved_to {
        Some(new) => format!("{} -> {new}", root.path),
        None => root.path.to_string(),
    };
    report.removed.iter().map(describe).collect()
}

#[test]
fn removed_roots_come_before_what_they_depended_on() {
    let report = report(
        r#"
-- a/terragrunt.hcl --
inputs = {}
-- b/terragrunt.hcl --
dependency "a" { config_path = "../a" }
== change ==
delete a b
"#,
    );
    assert_eq!(removed(&report), ["b", "a"]);
    assert!(report.unmatched.is_empty());
}

#[test]
fn the_same_state_under_a_new_path_is_a_move() {
    let report = report("backend old\n== change ==\nmove old new");
    assert_eq!(listed(&report), ["1 new added"]);
    assert_eq!(removed(&report), ["old -> new"]);
    assert!(report.warnings.is_empty());
}

#[test]
fn a_state_that_a_shared_file_moves_is_reported() {
    let report = report(
        r#"
-- key.txt --
one
-- app/terragrunt.hcl --
remote_state {
  backend = "s3"
  config  = { bucket = "state", key = trimspace(file("../key.txt")) }
}
== change ==
replace key.txt one two
"#,
    );
    assert_eq!(report.warnings[0].code, Code::StateChanged);
}

#[test]
fn a_value_that_leaves_a_loose_file_selects_the_root_that_had_it() {
    let report = report(
        r#"
local a b
-- a/variables.tf --
variable "size" { default = 1 }
-- b/variables.tf --
variable "zone" {}
-- values/all.tfvars --
size = 2
zone = "east"
== change ==
replace values/all.tfvars "size = 2\n" ""
"#,
    );
    assert_eq!(listed(&report), ["1 a assumed"]);
}
