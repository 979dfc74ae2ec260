//! Stacks in the pull-request comment.

use crate::support::Repo;

const DEPLOYMENTS: &str = r#"
deployment "production" {}
deployment "dev" { destroy = true }
deployment "@qa|1" {}
orchestrate "auto_approve" "dev" {
  check { condition = context.plan.deployment == deployment.dev }
}
orchestrate "auto_approve" "safe" {
  check { condition = context.plan.changes.remove == 0 || context.plan.changes.total < 2 }
  check { condition = context.plan.deployment != deployment.production }
}
orchestrate "replan" "again" {
  check { condition = context.plan.deployment == deployment.production }
}
"#;

#[test]
fn the_comment_shows_what_is_applied_unattended() {
    let repo = Repo::new();
    repo.write(
        "pets/main.tfcomponent.hcl",
        "component \"pet\" { source = \"./pet\" }\n",
    )
    .write("pets/pet/main.tf", "");
    repo.write(
        "pets/main.tfdeploy.hcl",
        "deployment \"production\" {}\ndeployment \"old\" {}\n",
    )
    .commit();
    let comment = |arguments: &[&str]| {
        repo.run(&[&["-f", "markdown"], arguments].concat())
            .ok()
            .stdout
    };
    assert!(!comment(&["--all"]).contains("production"));

    repo.edit("pets/pet/main.tf");
    let attended = comment(&["--base", "HEAD"]);
    assert!(
        attended.contains("| `pets` | `old` | manual | no |") && !attended.contains("unattended"),
        "{attended}"
    );

    repo.write("pets/main.tfdeploy.hcl", DEPLOYMENTS);
    let want = r"> **Applied unattended.** A merge can apply the deployments marked automatic.

| Stack | Deployment | Approval | Replan |
| --- | --- | --- | --- |
| `pets` | `dev` **destroyed** | **automatic** | no |
| `pets` | `@qa\|1` | **automatic** if `context.plan.changes.remove == 0 \|\| context.plan.changes.total < 2` | no |
| `pets` | `production` | manual | possible |
| `pets` | `old` **removed** |  |  |

- Components of `pets`, in order: `pet`
";
    let unattended = comment(&["--base", "HEAD"]);
    assert!(unattended.contains(want), "{unattended}");
}

#[test]
fn the_comment_marks_what_a_removed_block_takes_away() {
    let repo = Repo::new();
    let component = |name: &str| format!("component \"{name}\" {{ source = \"./pet\" }}\n");
    let removed =
        |from: &str| format!("removed {{\n  from = component.{from}\n  source = \"./pet\"\n}}\n");
    repo.write(
        "pets/main.tfcomponent.hcl",
        ["cat", "dog", "fish"].map(component).concat(),
    );
    repo.write("pets/main.tfdeploy.hcl", "deployment \"production\" {}\n")
        .write("pets/pet/main.tf", "")
        .commit();
    let blocks = [
        component("cat"),
        removed("dog"),
        component("fish"),
        removed("fish[\"old\"]"),
    ];
    repo.write("pets/main.tfcomponent.hcl", blocks.concat())
        .edit("pets/pet/main.tf");
    let comment = repo.run(&["-f", "markdown", "--base", "HEAD"]).ok().stdout;
    assert!(
        comment.contains("in order: `cat`, `dog` **removed**, `fish` **partly removed**\n"),
        "{comment}"
    );
}
