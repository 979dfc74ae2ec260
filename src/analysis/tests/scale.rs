//! The rules that keep the work linear must not cost the answer anything.

use super::{listed, report};
use crate::limits;
use crate::select::Status;
use crate::warning::Code;

/// `count` roots that all write one key and read it.
fn readers_of_one_key(count: usize) -> String {
    let root = |index| {
        format!(
            r#"-- live/{index}/main.tf --
terraform {{
  backend "s3" {{ key = "app.tfstate" }}
}}
data "terraform_remote_state" "app" {{
  backend = "s3"
  config  = {{ bucket = "state", key = "app.tfstate" }}
}}
"#
        )
    };
    let roots: String = (0..count).map(root).collect();
    format!("local apart\n{roots}== change ==\nedit live/0/main.tf")
}

#[test]
fn ambiguous_reads_are_edges_up_to_the_limit_and_widen_past_it() {
    for (count, status, code) in [
        (limits::AMBIGUOUS_STATES, Status::Dependent, Code::Cycle),
        (limits::AMBIGUOUS_STATES + 1, Status::Assumed, Code::Limit),
    ] {
        let report = report(&readers_of_one_key(count));
        let others = report.roots.iter().filter(|root| root.status == status);
        assert_eq!((report.roots.len(), others.count()), (count, count - 1));
        assert!(report.warnings.iter().any(|warning| warning.code == code));
    }
}

#[test]
fn each_of_many_equal_roots_moves_to_its_namesake() {
    const COUNT: usize = 100;
    let root = |index| {
        format!("-- old/app-{index}/prod/main.tf --\nterraform {{\n  backend \"s3\" {{}}\n}}\n")
    };
    let roots: String = (0..COUNT).map(root).collect();
    let rename = |index| format!("move old/app-{index}/prod new/app-{index}/production\n");
    let renames: String = (0..COUNT).map(rename).collect();
    let report = report(&format!("{roots}== change ==\n{renames}"));
    assert_eq!(report.removed.len(), COUNT);
    for removed in &report.removed {
        let moved_to = removed.moved_to.as_ref().map(ToString::to_string);
        assert_eq!(
            moved_to,
            Some(format!("new/{}/production", removed.path.dir().name()))
        );
    }
}

#[test]
fn a_rule_finds_its_roots_among_names_that_sort_between_them() {
    let report = report(
        r#"
local app app-2 app/inner app0 apps/a
create data/x
-- .tfaffected.hcl --
watch {
  files = ["data"]
  roots = ["app/**", "ap?s/*"]
}
== change ==
edit data/x
"#,
    );
    assert_eq!(
        listed(&report),
        ["1 app changed", "1 app/inner changed", "1 apps/a changed"]
    );
}
