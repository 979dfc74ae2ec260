//! `tfaffected hash`. The properties compare it with `list` on generated repositories.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use crate::support::{Repo, Run};

const APP: &str = r#"
module "net" { source = "../modules/net" }
module "vendored" { source = "../vendor/kit/net" }
variable "size" {}
output "policy" { value = file("../data/current") }
output "flag" { value = fileexists("../data/flag") }
output "names" { value = fileset("../data/names", "*.txt") }
data "archive_file" "loose" {
  source_dir = "../src/loose"
  excludes   = ["*.log"]
}
data "archive_file" "fixed" {
  source_dir       = "../src/fixed"
  output_file_mode = "0644"
}
"#;

fn repo() -> Repo {
    let repo = Repo::new();
    repo.backend("app")
        .backend("other")
        .write("app/main.tf", APP)
        .write("other/main.tf", "variable \"zone\" {}\n");
    repo.write(
        ".tfaffected.hcl",
        "ignore = [\"**/*.png\"]\nwatch {\n  files = [\"ci/*\"]\n  roots = [\"other\"]\n}\n",
    );
    repo.write("vars/common.tfvars", "size = 1\nzone = \"a\"\n")
        .link("data/current", "one.json");
    for file in [
        "modules/net/main.tf",
        "modules/net/setup.sh",
        "data/one.json",
        "data/two.json",
        "data/names/a.txt",
    ] {
        repo.write(file, "# same\n");
    }
    repo.write("src/loose/main.py", "")
        .write("src/fixed/main.py", "")
        .write("ci/plan.yml", "")
        .commit();
    repo
}

fn set_mode(repo: &Repo, file: &str, mode: u32) {
    fs::set_permissions(repo.top().join(file), fs::Permissions::from_mode(mode)).unwrap();
}

fn hash(repo: &Repo, arguments: &[&str]) -> String {
    repo.run(&[&["hash"], arguments].concat()).ok().stdout
}

/// The roots whose line in `after` is not in `before`.
fn differing(before: &str, after: &str) -> String {
    let lines = after.lines().filter(|line| !before.contains(line));
    lines
        .map(|line| line.split_once("  ").unwrap().1)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_digest_changes_just_when_the_root_is_selected() {
    type Change = fn(&Repo);
    let changes: [(&str, &str, Change); 19] = [
        ("a module", "app", |repo| {
            repo.edit("modules/net/main.tf");
        }),
        ("a name", "app", |repo| {
            repo.delete("modules/net/setup.sh")
                .write("modules/net/start.sh", "# same\n");
        }),
        ("a script's run bit", "app", |repo| {
            set_mode(repo, "modules/net/setup.sh", 0o755)
        }),
        ("a document", "", |repo| {
            repo.write("modules/net/README.md", "");
        }),
        ("an ignored file", "", |repo| {
            repo.write("app/diagram.png", "");
        }),
        ("a link's target", "app", |repo| {
            repo.edit("data/one.json");
        }),
        ("a link", "app", |repo| {
            repo.link("data/current", "two.json");
        }),
        ("an unread file", "", |repo| {
            repo.edit("data/two.json");
        }),
        ("a read file's run bit", "", |repo| {
            set_mode(repo, "data/one.json", 0o755)
        }),
        ("an absent file", "app", |repo| {
            repo.write("data/flag", "");
        }),
        ("a new match", "app", |repo| {
            repo.write("data/names/b.txt", "");
        }),
        ("a match that is only listed", "", |repo| {
            repo.edit("data/names/a.txt");
        }),
        ("an excluded file", "", |repo| {
            repo.write("src/loose/debug.log", "");
        }),
        ("an archived run bit", "app", |repo| {
            set_mode(repo, "src/loose/main.py", 0o755)
        }),
        ("a run bit that the archive overrides", "", |repo| {
            set_mode(repo, "src/fixed/main.py", 0o755)
        }),
        ("a watched file", "other", |repo| {
            repo.edit("ci/plan.yml");
        }),
        ("a loose value", "other", |repo| {
            repo.write("vars/common.tfvars", "size = 1\nzone = \"b\"\n");
        }),
        ("a loose file's layout", "", |repo| {
            repo.write("vars/common.tfvars", "# Hi\nzone=\"a\"\nsize=1\n");
        }),
        ("a loose file's removal", "app other", |repo| {
            repo.delete("vars");
        }),
    ];
    let repo = repo();
    let before = hash(&repo, &[]);
    for (title, want, change) in changes {
        change(&repo);
        assert_eq!(differing(&before, &hash(&repo, &[])), want, "{title}");
        assert_eq!(
            repo.run(&["--base", "HEAD"]).ok().lines().join(" "),
            want,
            "list, for {title}"
        );
        repo.git(&["add", "-A"]);
        repo.git(&["reset", "-q", "--hard"]);
    }
}

#[test]
fn the_checkout_does_not_count() {
    let repo = repo();
    let want = hash(&repo, &["--head", "HEAD", "-f", "json"])
        .replace(&format!("\"{}\"", repo.git(&["rev-parse", "HEAD"])), "null");
    let clone = repo.clone_with(&["-c", "core.autocrlf=true"]);
    assert_eq!(
        fs::read(clone.top().join("data/one.json")).unwrap(),
        b"# same\r\n"
    );
    set_mode(&clone, "src/loose/main.py", 0o600);
    set_mode(&clone, "modules/net/setup.sh", 0o666);
    fs::File::open(clone.top().join("app/main.tf"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    assert_eq!(hash(&clone, &["-f", "json"]), want);
    // Now every file is untracked, and so is read from the disk.
    clone.git(&["rm", "-rq", "--cached", "."]);
    assert_eq!(hash(&clone, &["-f", "json"]), want);
}

#[test]
fn each_archive_has_a_digest_of_its_own() {
    let repo = repo();
    let archives =
        || repo.run(&["hash", "app", "-f", "json"]).ok().json()["roots"][0]["archives"].take();
    let before = archives();
    assert_eq!(
        (&before[0]["address"], &before[0]["sources"][0]),
        (&"data.archive_file.loose".into(), &"src/loose".into())
    );
    repo.edit("app/main.tf")
        .write("src/loose/debug.log", "")
        .edit("src/fixed/main.py");
    let after = archives();
    assert_eq!(after[0], before[0]);
    assert_ne!(after[1]["digest"], before[1]["digest"]);
}

#[test]
fn a_submodule_counts_by_its_commit() {
    let repo = repo();
    let kit = |arguments: &[&str]| repo.git(&[&["-C", "vendor/kit"], arguments].concat());
    repo.write("vendor/kit/net/main.tf", "").write(
        ".gitmodules",
        "[submodule \"kit\"]\npath = vendor/kit\nurl = ./kit\n",
    );
    kit(&["init", "-q"]);
    kit(&["add", "-A"]);
    kit(&["commit", "-qm", "one"]);
    repo.commit();
    let before = hash(&repo, &[]);
    repo.edit("vendor/kit/net/main.tf");
    repo.run(&["hash"])
        .exits(2)
        .says("the submodule vendor/kit");
    assert_eq!(differing(&before, &hash(&repo, &["other"])), "");
    kit(&["commit", "-qam", "two"]);
    let on_disk = hash(&repo, &[]);
    assert_eq!(differing(&before, &on_disk), "app");
    assert_eq!(hash(&repo, &["--head", &repo.commit()]), on_disk);
}

#[test]
fn every_file_counts_for_a_root_that_passed_a_limit() {
    let repo = repo();
    repo.write(
        "other/deep.tf",
        format!(
            "output \"x\" {{ value = {}file(\"a\"){} }}\n",
            "[".repeat(99),
            "]".repeat(99)
        ),
    );
    let before = repo.run(&["hash"]).ok().says("warning[limit]").stdout;
    repo.write("notes.txt", "");
    assert_eq!(differing(&before, &hash(&repo, &[])), "other");
    repo.run(&["hash", "--strict"]).exits(2);
}

#[test]
fn options_choose_the_roots_and_the_commit() {
    let repo = repo();
    let before = hash(&repo, &[]);
    let (digest, path) = before.lines().next().unwrap().split_once("  ").unwrap();
    assert_eq!((digest.len(), path), (64, "app"));
    let inside = repo
        .tfaffected(&["hash"])
        .current_dir(repo.top().join("app"))
        .run()
        .ok();
    assert_eq!(inside.stdout, format!("{digest}  .\n"));
    assert_eq!(
        hash(&repo, &["--exclude", "other"]),
        format!("{digest}  app\n")
    );
    assert_eq!(
        differing(&before, &hash(&repo, &["--watch", "data/two.json"])),
        "app other"
    );
    repo.edit("app/main.tf");
    assert_eq!(hash(&repo, &["--head", "HEAD"]), before);
    repo.run(&["hash", "--head", "nowhere"])
        .exits(2)
        .says("nowhere");
}
