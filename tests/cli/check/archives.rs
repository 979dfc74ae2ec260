use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{findings, finds, holds};
use crate::support::{Repo, Run, Tool, path_with};

const MODE: &str = "output_file_mode = \"0644\"";

fn archive(output: &str, settings: &str) -> String {
    format!(
        "data \"archive_file\" \"code\" {{\n  type = \"zip\"\n  source_dir = \"../src\"\n  output_path = \"{output}\"\n  \
         {settings}\n}}\nprovider \"archive\" {{}}\noutput \"hash\" {{\n  value = data.archive_file.code.output_sha\n}}\n"
    )
}

fn repository(settings: &str) -> Repo {
    let repo = Repo::new();
    repo.write("app/main.tf", archive("code.zip", settings))
        .write("src/main.py", "")
        .write(".gitignore", ".DS_Store\n");
    repo.commit();
    repo
}

#[test]
fn an_archive_without_a_mode_is_given_both_cures() {
    let message = finds(&repository(""), &["archive-mode app/main.tf:1"]);
    for part in [
        "data.archive_file.code",
        "output_file_mode = ",
        "filesha256",
    ] {
        holds(&message, part);
    }
}

#[test]
fn a_missing_mode_is_a_note_and_fails_nothing() {
    let outcome = repository("").run(&["check", "-f", "json"]);
    assert_eq!(outcome.json()["findings"][0]["code"], "archive-mode");
    assert_eq!(outcome.json()["findings"][0]["severity"], "note");
    outcome.exits(0);
}

#[test]
fn an_archive_s_own_attributes_are_known_paths() {
    let reading = |path: &str| {
        let repo = repository(MODE);
        repo.write(
            "app/read.tf",
            format!("locals {{\n  hash = filebase64sha256({path})\n}}\n"),
        );
        repo
    };
    finds(&reading("data.archive_file.code.output_path"), &[]);
    finds(
        &reading("data.other.code.output_path"),
        &["unknown-path app/read.tf:2"],
    );

    let resource =
        archive("code.zip", &format!("{MODE}\ncount = 1")).replace("data \"", "resource \"");
    finds(
        reading("archive_file.code[0].output_path").write("app/main.tf", resource),
        &[],
    );
}

#[test]
fn a_mode_that_is_set_unknown_or_of_no_effect_is_fine() {
    finds(&repository(MODE), &[]);
    finds(&repository("output_file_mode = data.x.y.mode"), &[]);
    let inline = archive(
        "code.zip",
        "source {\n content = \"x\"\n filename = \"x\"\n }",
    )
    .replace("source_dir = \"../src\"", "");
    finds(repository("").write("app/main.tf", inline), &[]);
}

#[test]
fn untracked_and_ignored_files_are_strays_in_the_work_tree_only() {
    let repo = repository(MODE);
    repo.write("src/.DS_Store", "")
        .write("src/lib/scratch.py", "")
        .write("elsewhere/.DS_Store", "");
    holds(
        &finds(&repo, &["archive-stray app/main.tf:1"]),
        "checkouts: src/.DS_Store, src/lib/scratch.py. ",
    );
    assert_eq!(findings(&repo, &["--head", "HEAD"]), []);
}

#[test]
fn excluded_and_built_files_are_not_strays() {
    for excludes in [
        "[\"**/.DS_Store\"]",
        "[\"lib\"]",
        "data.x.y.names",
        "fileset(\"../src\", \"**/.DS_Store\")",
    ] {
        finds(
            repository(&format!("{MODE}\nexcludes = {excludes}")).write("src/lib/.DS_Store", ""),
            &[],
        );
    }
    let repo = repository(MODE);
    repo.git(&["rm", "-rq", "--cached", "src"]);
    finds(&repo, &[]);
}

#[test]
fn an_archive_must_not_pack_itself() {
    let repo = repository("");
    holds(
        &finds(
            repo.write("app/main.tf", archive("../src/code.zip", MODE)),
            &["archive-stray app/main.tf:1"],
        ),
        "code.zip",
    );
    finds(
        repo.write(
            "app/main.tf",
            archive(
                "../src/code.zip",
                &format!("{MODE}\nexcludes = [\"*.zip\"]"),
            ),
        ),
        &[],
    );
    finds(repo.write("app/main.tf", archive("../src.zip", MODE)), &[]);
}

/// The hash that the real provider gives the archive.
fn real_hash(repo: &Repo) -> String {
    let terraform = |arguments: &[&str]| {
        let mut command = repo.command(Tool::Terraform.prefix().join("bin/terraform"));
        command
            .env("PATH", path_with(&[Tool::Terraform]))
            .arg("-chdir=app")
            .args(arguments)
            .run()
            .ok()
    };
    if !repo.top().join("app/.terraform").exists() {
        terraform(&[
            "init",
            &format!(
                "-plugin-dir={}",
                Tool::ArchiveProvider.prefix().join("plugins").display()
            ),
        ]);
    }
    let plan = terraform(&["plan", "-no-color"]).stdout;
    plan.lines()
        .find(|line| line.contains("+ hash = \""))
        .unwrap_or_else(|| panic!("{plan}"))
        .to_owned()
}

#[test]
#[ignore = "needs terraform and the archive provider"]
fn the_real_hash_follows_the_umask_exactly_when_archive_mode_fires() {
    for (settings, fires) in [("", true), (MODE, false)] {
        let repo = repository(settings);
        let [strict, loose] = [0o644, 0o664].map(|mode| {
            fs::set_permissions(repo.top().join("src/main.py"), Permissions::from_mode(mode))
                .unwrap();
            real_hash(&repo)
        });
        assert_eq!(
            (strict != loose, !findings(&repo, &[]).is_empty()),
            (fires, fires)
        );
    }
}

#[test]
#[ignore = "needs terraform and the archive provider"]
fn the_real_provider_packs_exactly_the_strays_that_are_reported() {
    let excludes = r#"[".DS_Store", "*.pyc", "**/*.log", "cache", "slash/", "./dot", "tmp/*", "{a,b}.txt", "n[0-9]"]"#;
    let repo = repository(&format!("{MODE}\nexcludes = {excludes}"));
    let names = [
        ".DS_Store",
        "lib/.DS_Store",
        "x.pyc",
        "lib/y.pyc",
        "top.log",
        "lib/deep/z.log",
        "cache/deep/one",
        "lib/cache/two",
        "slash/three",
        "dot",
        "tmp/deep/four",
        "a.txt",
        "c.txt",
        "n1",
        "nx",
    ];
    for name in names {
        repo.write(&format!("src/{name}"), "");
    }
    let message = finds(&repo, &["archive-stray app/main.tf:1"]);
    real_hash(&repo);

    // Each entry's local header has the length of its name at byte 26, and the name at byte 30.
    let zip = fs::read(repo.top().join("app/code.zip")).unwrap();
    let headers = (0..zip.len()).filter(|at| zip[*at..].starts_with(b"PK\x03\x04"));
    let packed =
        headers.map(|at| String::from_utf8_lossy(&zip[at + 30..][..usize::from(zip[at + 26])]));
    let mut packed: Vec<String> = packed
        .filter(|name| name != "main.py")
        .map(|name| format!("src/{name}"))
        .collect();
    packed.sort();
    assert_eq!(packed.len(), 7, "{packed:?}");
    holds(&message, &format!("checkouts: {}. ", packed.join(", ")));
}
