//! Reads the `.case` files that `fixtures/cases/README.md` describes, and applies their changes to a
//! tree in memory.
//!
//! The library's unit tests include this file too, so it uses nothing else of this test program.
//! A case that makes no sense is a fault in the tests, and panics.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum File {
    Plain(Vec<u8>),
    Executable(Vec<u8>),
    /// A symbolic link, with its target as written.
    Link(String),
}

/// Files by their path from the top of the repository. As in git, a directory exists only while it
/// holds a file.
pub type Tree = BTreeMap<String, File>;

/// One repository, and some changes that each start from it.
#[derive(Clone, Debug)]
pub struct Case {
    /// The name of the file, without `.case`.
    pub name: String,
    pub base: Section,
    pub changes: Vec<Section>,
}

/// The base of a case, or one of its changes.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Empty for the base.
    pub title: String,
    files: Vec<InlineFile>,
    commands: Vec<Command>,
    checks: Vec<Check>,
}

#[derive(Clone, Debug)]
struct InlineFile {
    path: String,
    text: String,
}

#[derive(Clone, Debug)]
struct Command {
    verb: String,
    arguments: Vec<String>,
}

#[derive(Clone, Debug)]
struct Check {
    name: String,
    words: Vec<String>,
}

const CHECKS: [&str; 14] = [
    "args",
    "assumed",
    "cd",
    "dependent",
    "either",
    "environments",
    "units",
    "expect",
    "moved",
    "order",
    "quiet",
    "reason",
    "removed",
    "warn",
];

impl Case {
    /// Every case in `fixtures/cases`, sorted by name.
    pub fn all() -> Vec<Case> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases");
        let mut cases = Vec::new();
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let file_name = path.file_name().unwrap().to_string_lossy();
            if let Some(name) = file_name.strip_suffix(".case") {
                cases.push(Case::parse(name, &fs::read_to_string(&path).unwrap()));
            }
        }
        cases.sort_by(|left, right| left.name.cmp(&right.name));
        cases
    }

    pub fn parse(name: &str, text: &str) -> Case {
        let mut base = Section::default();
        let mut changes: Vec<Section> = Vec::new();
        for line in text.lines() {
            if let Some(title) = between(line, "== ", " ==") {
                let is_repeated = changes.iter().any(|change| change.title == title);
                assert!(!is_repeated, "{name} has two changes called {title:?}");
                changes.push(Section {
                    title: title.to_owned(),
                    checks: base.checks.clone(),
                    ..Section::default()
                });
            } else {
                let section = changes.last_mut().unwrap_or(&mut base);
                section.add_line(name, line);
            }
        }
        assert!(!changes.is_empty(), "{name} has no change");
        assert!(
            base.checks.iter().all(|check| check.name == "args"),
            "{name} has a check other than `args` before its first change"
        );
        Case {
            name: name.to_owned(),
            base,
            changes,
        }
    }
}

fn between<'a>(line: &'a str, opening: &str, closing: &str) -> Option<&'a str> {
    line.strip_prefix(opening)?.strip_suffix(closing)
}

impl Section {
    fn add_line(&mut self, case_name: &str, line: &str) {
        if let Some(path) = between(line, "-- ", " --") {
            self.files.push(InlineFile {
                path: path.to_owned(),
                text: String::new(),
            });
            return;
        }
        if let Some(file) = self.files.last_mut() {
            file.text.push_str(line);
            file.text.push('\n');
            return;
        }
        let Some(words) = shlex::split(line) else {
            panic!("{case_name} has an unclosed quote in {line:?}");
        };
        let Some((first, rest)) = words.split_first() else {
            return;
        };
        if CHECKS.contains(&first.as_str()) {
            self.checks.push(Check {
                name: first.clone(),
                words: rest.to_vec(),
            });
        } else {
            self.commands.push(Command {
                verb: first.clone(),
                arguments: rest.to_vec(),
            });
        }
    }

    /// The words of all the lines that start with `name`. A change's `args` begin with the base's.
    pub fn check(&self, name: &str) -> Vec<&str> {
        self.check_lines(name).concat()
    }

    /// The words of each line that starts with `name`.
    pub fn check_lines(&self, name: &str) -> Vec<Vec<&str>> {
        assert!(CHECKS.contains(&name), "there is no check called {name:?}");
        self.checks
            .iter()
            .filter(|check| check.name == name)
            .map(|check| check.words.iter().map(String::as_str).collect())
            .collect()
    }

    /// Whether a line starts with `name`, even if nothing follows it.
    pub fn has_check(&self, name: &str) -> bool {
        !self.check_lines(name).is_empty()
    }

    /// Writes the files and then runs the commands, so that a command can act on those files.
    pub fn apply(&self, tree: &mut Tree) {
        for file in &self.files {
            // Blank lines before the next marker only lay out the case.
            let text = format!("{}\n", file.text.trim_end_matches('\n'));
            write(tree, &file.path, &text);
        }
        for command in &self.commands {
            command.apply(tree);
        }
    }
}

impl Command {
    fn apply(&self, tree: &mut Tree) {
        let for_each_path: fn(&mut Tree, &str) = match (self.verb.as_str(), &self.arguments[..]) {
            ("link", [path, target]) => return insert(tree, path, File::Link(target.clone())),
            ("move", [from, to]) => return rename(tree, from, to),
            ("replace", [path, old, new]) => return replace(tree, path, old, new),
            ("backend", [_, ..]) => add_s3_backend,
            ("local", [_, ..]) => add_local_backend,
            ("create", [_, ..]) => create,
            ("edit", [_, ..]) => append_blank_line,
            ("delete", [_, ..]) => delete,
            ("chmod", [_, ..]) => make_executable,
            ("windows", [_, ..]) => save_for_windows,
            ("latin1", [_, ..]) => save_as_latin1,
            _ => panic!("unknown command, or wrong number of arguments: {self:?}"),
        };
        for path in &self.arguments {
            for_each_path(tree, path);
        }
    }
}

fn add_s3_backend(tree: &mut Tree, dir: &str) {
    let key = format!("{dir}.tfstate")
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace("${", "$${");
    let text = format!(
        r#"terraform {{
  backend "s3" {{
    bucket = "state"
    key    = "{key}"
  }}
}}
"#
    );
    write(tree, &format!("{dir}/backend.tf"), &text);
}

fn add_local_backend(tree: &mut Tree, dir: &str) {
    let text = "terraform {\n  backend \"local\" {}\n}\n";
    write(tree, &format!("{dir}/backend.tf"), text);
}

fn create(tree: &mut Tree, path: &str) {
    write(tree, path, &format!("# {path}\n"));
}

fn append_blank_line(tree: &mut Tree, path: &str) {
    content(tree, path).push(b'\n');
}

fn replace(tree: &mut Tree, path: &str, old: &str, new: &str) {
    let old = old.replace("\\n", "\n");
    let new = new.replace("\\n", "\n");
    let text = text(tree, path);
    assert!(text.contains(&old), "{path} does not hold {old:?}");
    *content(tree, path) = text.replace(&old, &new).into_bytes();
}

fn delete(tree: &mut Tree, path: &str) {
    take(tree, path);
}

fn rename(tree: &mut Tree, from: &str, to: &str) {
    let from = normalize(from);
    for (path, file) in take(tree, &from) {
        let rest = &path[from.len()..];
        insert(tree, &format!("{to}{rest}"), file);
    }
}

fn make_executable(tree: &mut Tree, path: &str) {
    let bytes = content(tree, path).clone();
    insert(tree, path, File::Executable(bytes));
}

fn save_for_windows(tree: &mut Tree, path: &str) {
    let with_crlf = text(tree, path).replace('\n', "\r\n");
    *content(tree, path) = format!("\u{feff}{with_crlf}").into_bytes();
}

fn save_as_latin1(tree: &mut Tree, path: &str) {
    let mut bytes = Vec::new();
    for character in text(tree, path).chars() {
        let Ok(byte) = u8::try_from(character) else {
            panic!("{path} holds {character:?}, which Latin-1 lacks");
        };
        bytes.push(byte);
    }
    *content(tree, path) = bytes;
}

fn write(tree: &mut Tree, path: &str, text: &str) {
    insert(tree, path, File::Plain(text.as_bytes().to_vec()));
}

/// Replaces any file or link at `path`, and refuses a tree that no disk could hold.
fn insert(tree: &mut Tree, path: &str, file: File) {
    let path = normalize(path);
    for other in tree.keys() {
        assert!(
            !is_below(other, &path) && !is_below(&path, other),
            "{path} and {other} cannot both be files"
        );
    }
    tree.insert(path, file);
}

/// Removes and returns the file at `path`, or all the files below it.
fn take(tree: &mut Tree, path: &str) -> Tree {
    let path = normalize(path);
    let taken: Tree = tree
        .extract_if(.., |other, _| *other == path || is_below(other, &path))
        .collect();
    assert!(!taken.is_empty(), "there is nothing at {path}");
    taken
}

fn content<'a>(tree: &'a mut Tree, path: &str) -> &'a mut Vec<u8> {
    match tree.get_mut(&normalize(path)) {
        Some(File::Plain(bytes) | File::Executable(bytes)) => bytes,
        Some(File::Link(_)) => panic!("{path} is a link: name the file that it leads to"),
        None => panic!("there is no file {path}"),
    }
}

fn text(tree: &mut Tree, path: &str) -> String {
    match String::from_utf8(content(tree, path).clone()) {
        Ok(text) => text,
        Err(_) => panic!("{path} is not UTF-8"),
    }
}

/// Drops `.` and empty components, so that `backend .` writes `backend.tf`.
fn normalize(path: &str) -> String {
    let components: Vec<&str> = path
        .split('/')
        .filter(|component| !matches!(*component, "" | "."))
        .collect();
    components.join("/")
}

fn is_below(path: &str, dir: &str) -> bool {
    path.strip_prefix(dir)
        .is_some_and(|rest| rest.starts_with('/'))
}
