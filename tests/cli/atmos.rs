//! An Atmos configuration that cannot be read, in a repository whose components lie in a folder of its own choosing.

use crate::support::Repo;

const SOUND: &str = "import: [more.yaml]\ncomponents:\n  terraform:\n    base_path: parts\n";
const BROKEN: &str = "components: [\n";

fn repository() -> Repo {
    let repo = Repo::new();
    repo.write("infra/atmos.yaml", SOUND)
        .write("infra/more.yaml", "logs: {}\n")
        .write("infra/parts/queue/main.tf", "")
        .write("infra/stacks/dev.yaml", "vars: {}\n")
        .backend("bootstrap")
        .commit();
    repo
}

#[test]
fn a_change_that_breaks_it_is_refused() {
    for file in ["infra/atmos.yaml", "infra/more.yaml"] {
        let repo = repository();
        repo.write(file, BROKEN);
        let outcome = repo.run(&["--base=HEAD"]).exits(2);
        outcome.says(&format!("{file}: this file cannot be read"));
        repo.run(&["--base=HEAD", "bootstrap"]).ok();
    }
}

#[test]
fn later_changes_get_a_warning_until_it_is_mended() {
    let repo = repository();
    repo.write("infra/atmos.yaml", BROKEN).commit();
    repo.edit("infra/stacks/dev.yaml");
    repo.run(&["--base=HEAD"])
        .ok()
        .says("warning[unparsable]: infra/atmos.yaml");

    repo.write("infra/atmos.yaml", SOUND);
    let outcome = repo.run(&["--base=HEAD", "--strict"]).ok();
    assert_eq!(outcome.lines(), ["infra/parts/queue"]);
}

#[test]
fn no_warning_about_it_speaks_of_a_path() {
    let repo = repository();
    repo.write("infra/components/terraform/vpc/main.tf", "")
        .write("infra/atmos.yaml", BROKEN)
        .commit();
    repo.edit("infra/stacks/dev.yaml");
    let outcome = repo.run(&["--base=HEAD"]).ok().says("is well formed");
    assert!(!outcome.stderr.contains("Write the path"));
}

#[test]
fn a_file_that_is_ignored_stops_nothing_and_removes_nothing() {
    let repo = repository();
    repo.write(".tfaffected.hcl", "ignore = [\"infra/atmos.yaml\"]\n")
        .write("infra/atmos.yaml", BROKEN);
    let report = repo.run(&["--base=HEAD", "-fjson"]).ok().json();
    assert_eq!(report["removed"], serde_json::json!([]));
    assert_eq!(report["warnings"][0]["code"], "no-longer-root");
}
