//! Tests of whole snapshots.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{ChangeKind, MemoryFile, Question, RepoPath, Snapshot, diff};

fn path(text: &str) -> RepoPath {
    RepoPath::parse(text).unwrap()
}

fn file(text: &str) -> MemoryFile {
    MemoryFile::File(text.into())
}

fn snapshot(files: impl IntoIterator<Item = (&'static str, MemoryFile)>) -> Snapshot {
    let files: BTreeMap<_, _> = files
        .into_iter()
        .map(|(name, file)| (name.to_owned(), file))
        .collect();
    Snapshot::in_memory(&files)
}

#[test]
fn snapshots_in_memory_differ_by_content_mode_and_existence() {
    let base = snapshot([
        ("a/edited", file("1")),
        ("a/same", file("1")),
        ("gone", file("1")),
        ("script", file("1")),
    ]);
    let head = snapshot([
        ("a/edited", file("2")),
        ("a/same", file("1")),
        ("link", MemoryFile::Link("a".into())),
        ("script", MemoryFile::Executable("1".into())),
    ]);
    let changes: Vec<_> = diff(&base, &head)
        .into_iter()
        .map(|change| (change.path, change.kind))
        .collect();
    let expected = [
        (path("a/edited"), ChangeKind::Modified),
        (path("gone"), ChangeKind::Deleted),
        (path("link"), ChangeKind::Added),
        (path("script"), ChangeKind::Modified),
    ];
    assert_eq!(changes, expected);
}

#[test]
fn the_log_holds_what_was_asked_and_not_the_steps_on_the_way() {
    let snapshot = snapshot([
        (".gitignore", file("*.zip")),
        ("link", MemoryFile::Link("real".into())),
        ("real/main.tf", file("text")),
    ]);
    let resolved = snapshot.resolve(&path("link/main.tf"));
    let content = resolved.node.unwrap().file_content().unwrap();
    let bytes = snapshot.read(&resolved.path.unwrap(), content, <[u8]>::to_vec);
    assert_eq!(bytes.unwrap(), b"text");
    assert!(snapshot.node(&path("missing")).is_none());
    assert!(snapshot.dir(&path("real")).is_some());
    assert!(snapshot.ignores(&path("real/code.zip")));

    let expected = [
        Question::Entry(path("link/main.tf")),
        Question::Content(path("real/main.tf")),
        Question::Entry(path("missing")),
        Question::Listing(path("real")),
    ];
    assert_eq!(snapshot.take_questions(), expected);
    assert_eq!(snapshot.take_questions(), []);
}

#[test]
fn the_caches_of_the_tools_are_always_ignored() {
    let snapshot = snapshot([(".gitignore", file("!.terraform"))]);
    assert!(snapshot.ignores(&path("app/.terraform")));
    assert!(snapshot.ignores(&path("app/.terragrunt-cache/x/main.tf")));
    assert!(!snapshot.ignores(&path("app/.terraform.lock.hcl")));
    assert!(!snapshot.ignores(&RepoPath::top()));
}

#[test]
fn a_gitignore_that_is_a_link_is_not_followed() {
    let link = MemoryFile::Link("rules".into());
    let snapshot = snapshot([(".gitignore", link), ("rules", file("*"))]);
    assert!(!snapshot.ignores(&path("rules")));
}

fn git_succeeds(dir: &Path, arguments: &[&str]) -> bool {
    let mut git = Command::new("git");
    git.env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH"))
        .env("GIT_CONFIG_NOSYSTEM", "1");
    let status = git.current_dir(dir).args(arguments).status();
    status.unwrap().success()
}

#[test]
fn paths_are_ignored_as_git_check_ignore_says() {
    let ignore_files = [
        (
            ".gitignore",
            "\u{feff}*.zip\r\n!keep.zip\r\nbuild/\r\n!build/kept\n/top\n# note\n\\#hash\nspace \n\
             docs/**/gen\nout/*\n!out/kept\n*.{js,ts}\n[open\nv[0-9]\nplain\n!plain/\nlast\r",
        ),
        ("app/.gitignore", "!app.zip\n/local\nsub/deep\n!build\n"),
        ("build/.gitignore", "!*\n"),
        ("only/.gitignore", "*\n!*/\n!*.tf\n"),
    ];
    let paths = "a.zip keep.zip app/a.zip app/app.zip app/sub/app.zip app.zip build build/kept \
        build/x/y lib/build/x app/build/x top top/x app/top #hash space docs/gen docs/a/b/gen/x gen \
        out out/x out/kept out/kept/x a.js a.{js,ts} [open v1 vx plain plain/x last app/local local \
        app/sub/local app/sub/deep/x app/app/local only only/a only/a/main.tf only/a/b.txt main.tf";

    let dir = tempfile::tempdir().unwrap();
    let top = dir.path();
    assert!(git_succeeds(top, &["init", "--quiet"]));
    for (name, text) in ignore_files {
        fs::create_dir_all(path(name).dir().to_host(top)).unwrap();
        fs::write(top.join(name), text).unwrap();
    }
    let snapshot = snapshot(ignore_files.map(|(name, text)| (name, file(text))));

    for name in paths.split_whitespace() {
        // Git takes a path that does not exist for a file.
        let is_ignored = || git_succeeds(top, &["check-ignore", "--quiet", name]);
        let as_file = is_ignored();
        fs::create_dir_all(top.join(name)).unwrap();
        let as_directory = is_ignored();
        let expected = as_file || as_directory;
        assert_eq!(snapshot.ignores(&path(name)), expected, "{name}");
    }
}
