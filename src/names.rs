//! What a file is, by its name, and which directory it belongs to.

use std::sync::LazyLock;

use regex::Regex;

use crate::repo::{Dir, RepoPath, Snapshot};

pub(crate) const CONFIG_FILE: &str = ".tfaffected.hcl";
pub(crate) const DEFAULT_WORKSPACE: &str = "default";
pub(crate) const LOCK_FILE: &str = ".terraform.lock.hcl";
pub(crate) const UNIT_FILES: [&str; 2] = ["terragrunt.hcl", "terragrunt.hcl.json"];
pub(crate) const UNIT_STACK_FILE: &str = "terragrunt.stack.hcl";
/// A stack writes the `values` of each unit to this file, so a committed one counts the same.
pub(crate) const UNIT_VALUES_FILE: &str = "terragrunt.values.hcl";

pub(crate) const TERRAMATE_TRIGGERS: &str = ".tmtriggers";
/// The last is where a repository keeps the file that its container image has in `/usr/local/etc`.
pub(crate) const ATMOS_FILES: [&str; 3] = [
    "atmos.yaml",
    ".atmos.yaml",
    "rootfs/usr/local/etc/atmos/atmos.yaml",
];

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

pub(crate) fn without_json(name: &str) -> &str {
    name.strip_suffix(".json").unwrap_or(name)
}

/// A file that Terraform or OpenTofu loads as part of a module. They pass over hidden files.
pub(crate) fn is_module_file(name: &str) -> bool {
    ends_with_any(without_json(name), &[".tf", ".tofu"]) && !name.starts_with('.')
}

pub(crate) fn is_tofu_file(name: &str) -> bool {
    without_json(name).ends_with(".tofu")
}

pub(crate) fn is_override_file(name: &str) -> bool {
    match without_json(name).rsplit_once('.') {
        Some((stem, _)) => stem == "override" || stem.ends_with("_override"),
        None => false,
    }
}

/// A file of a Terraform stack.
pub(crate) fn is_stack_file(name: &str) -> bool {
    const NATIVE: [&str; 3] = [".tfcomponent.hcl", ".tfstack.hcl", ".tfdeploy.hcl"];
    const JSON: [&str; 3] = [".tfcomponent.json", ".tfstack.json", ".tfdeploy.json"];
    (ends_with_any(without_json(name), &NATIVE) || ends_with_any(name, &JSON))
        && !name.starts_with('.')
}

pub(crate) fn is_terramate_file(name: &str) -> bool {
    ends_with_any(name, &[".tm", ".tm.hcl"])
}

pub(crate) fn is_atmos_file(name: &str) -> bool {
    ATMOS_FILES.contains(&name)
}

pub(crate) fn is_variable_file(name: &str) -> bool {
    without_json(name).ends_with(".tfvars")
}

/// A variable file that Terraform loads without being told to.
pub(crate) fn is_automatic_variable_file(name: &str) -> bool {
    without_json(name) == "terraform.tfvars" || without_json(name).ends_with(".auto.tfvars")
}

/// A file that is there to be copied and filled in, such as `template.tfvars`.
pub(crate) fn is_scaffold_file(name: &str) -> bool {
    name.split(['.', '-', '_'])
        .any(|word| matches!(word, "template" | "example" | "sample"))
}

/// Whether `dir` lies in a folder whose contents are there to be read or copied, and not to be deployed.
pub(crate) fn is_in_samples(dir: &RepoPath) -> bool {
    is_under_any(
        dir,
        &["example", "template", "fixture", "testdata", "boilerplate"],
    )
}

/// `example` also stands for `examples`, `_examples` and `.examples`.
pub(crate) fn is_under_any(dir: &RepoPath, folders: &[&str]) -> bool {
    dir.components()
        .map(|name| name.trim_matches(['_', '.']).trim_end_matches('s'))
        .any(|name| folders.contains(&name))
}

/// Whether `dir` lies in a folder whose contents are for others to call or copy.
pub(crate) fn is_in_library(dir: &RepoPath) -> bool {
    is_in_samples(dir)
        || dir
            .components()
            .any(|name| matches!(name, "modules" | "_modules"))
}

/// Whether a string of a scaffold has a part to be filled in, such as `{{name}}`, `$name` or `@NAME@`.
pub(crate) fn has_placeholder(text: &str) -> bool {
    static PLACEHOLDER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"\{\{.*\}\}|\$[A-Za-z_]|@[A-Za-z_]+@|__[A-Z_]+__|<[A-Za-z_ -]+>").ok()
    });
    PLACEHOLDER
        .as_ref()
        .is_some_and(|placeholder| placeholder.is_match(text))
}

/// Whether a pipeline may pass the file as `-backend-config`, judged by its name and its folder's.
pub(crate) fn may_be_backend_file(path: &RepoPath) -> bool {
    const ENDINGS: [&str; 8] = [
        ".hcl",
        ".conf",
        ".config",
        ".cfg",
        ".tfvars",
        ".tfvars.json",
        ".backend",
        ".txt",
    ];
    let name = path.name();
    if name.ends_with(".tfbackend") {
        return true;
    }
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    let is_named_so = name.contains("backend");
    let may_hold_settings = ends_with_any(name, &ENDINGS)
        || extension.is_none_or(is_stage_word)
        || (is_named_so && extension == Some("json"));
    let folder = path.as_str().rsplit('/').nth(1).unwrap_or_default();
    (is_named_so || folder.contains("backend"))
        && may_hold_settings
        && !is_configuration(name)
        && name != LOCK_FILE
}

/// A file of values that a pipeline may pass to Terraform.
pub(crate) fn may_be_settings_file(path: &RepoPath) -> bool {
    is_variable_file(path.name()) || may_be_backend_file(path)
}

/// A quick test that the name of every such file in `dir` passes, for a walk that would otherwise make a path for each.
pub(crate) fn settings_names_in(dir: &RepoPath) -> impl Fn(&str) -> bool + use<> {
    let is_for_backends = dir.name().contains("backend");
    move |name| is_for_backends || is_variable_file(name) || name.contains("backend")
}

/// A word by which environments are commonly named.
pub(crate) fn is_stage_word(word: &str) -> bool {
    matches!(
        word,
        "dev"
            | "development"
            | "test"
            | "testing"
            | "qa"
            | "uat"
            | "integration"
            | "sandbox"
            | "stage"
            | "staging"
            | "stg"
            | "preprod"
            | "nonprod"
            | "prod"
            | "prd"
            | "production"
            | "live"
    )
}

/// A file that makes its directory own the files beneath it.
pub(crate) fn is_configuration(name: &str) -> bool {
    is_module_file(name)
        || UNIT_FILES.contains(&name)
        || name == UNIT_STACK_FILE
        || is_stack_file(name)
}

/// A file in HCL's native or JSON syntax.
pub(crate) fn is_hcl(name: &str) -> bool {
    ends_with_any(without_json(name), &[".tf", ".tofu", ".hcl", ".tfvars"])
        || is_stack_file(name)
        || is_terramate_file(name)
}

pub(crate) fn is_test_file(name: &str) -> bool {
    const ENDINGS: [&str; 5] = [
        ".tftest.hcl",
        ".tofutest.hcl",
        ".tfmock.hcl",
        ".tftest.json",
        ".tofutest.json",
    ];
    ends_with_any(name, &ENDINGS)
}

/// An `.hcl` file that some other program reads, such as TFLint, Packer, Nomad or Docker.
pub(crate) fn is_other_tools_hcl(name: &str) -> bool {
    const ENDINGS: [&str; 5] = [
        ".pkr.hcl",
        ".pkrvars.hcl",
        ".nomad.hcl",
        "-policy.hcl",
        ".policy.hcl",
    ];
    let is_hidden = name.starts_with('.') && name.ends_with(".hcl");
    is_hidden || name.starts_with("docker-bake") || ends_with_any(name, &ENDINGS)
}

/// Whether any folder above `file` is named `tests`.
pub(crate) fn is_under_tests(file: &RepoPath) -> bool {
    file.dir().components().any(|folder| folder == "tests")
}

/// A file that no plan loads unasked: a document, a test or a query. It counts only when it is read.
///
/// The lock file is among them because Terraform reads only the root's, which the root's loader records.
pub(crate) fn is_inert(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_document = extension.eq_ignore_ascii_case("md")
        || matches!(
            (stem, extension),
            ("LICENSE", "" | "txt")
                | ("CODEOWNERS", "")
                | ("", "gitignore")
                | (".terraform-docs", "yml" | "yaml")
        );
    is_document
        || is_test_file(name)
        || ends_with_any(name, &[".tfquery.hcl", ".tfquery.json"])
        || name == LOCK_FILE
}

pub(crate) fn holds_configuration(dir: &Dir) -> bool {
    *dir.holds_configuration.get_or_init(|| {
        dir.entries()
            .iter()
            .any(|entry| is_configuration(&entry.name) && !entry.node.is_dir())
    })
}

/// The nearest directory above `file` that holds configuration.
pub(crate) fn nearest_module(snapshot: &Snapshot, file: &RepoPath) -> Option<RepoPath> {
    file.dir()
        .ancestors()
        .find(|dir| snapshot.dir(dir).is_some_and(holds_configuration))
}

/// For whom a file counts without being read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    Module(RepoPath),
    /// The top of the repository is its nearest module, but the top holds much that is not Terraform's.
    Top,
    Nobody,
}

impl Owner {
    pub(crate) fn of(snapshot: &Snapshot, file: &RepoPath) -> Self {
        match nearest_module(snapshot, file) {
            Some(module) => Self::beneath(module, file),
            None => Self::Nobody,
        }
    }

    /// The owner of `file`, whose nearest module is `module`.
    pub(crate) fn beneath(module: RepoPath, file: &RepoPath) -> Self {
        let name = file.name();
        let rest = module.strip_from(file).unwrap_or_default();
        let is_in_tests = rest
            .split('/')
            .rev()
            .skip(1)
            .any(|folder| folder == "tests");
        if is_inert(name) || is_in_tests {
            return Self::Nobody;
        }
        let is_setup = is_configuration(name) || may_be_settings_file(file);
        if module.is_top() && !is_setup {
            return Self::Top;
        }
        Self::Module(module)
    }

    pub(crate) fn module(&self) -> Option<&RepoPath> {
        match self {
            Self::Module(dir) => Some(dir),
            Self::Top | Self::Nobody => None,
        }
    }
}

/// `text` as part of a project's name. Atlantis refuses what a URL would have to escape.
pub(crate) fn for_atlantis_name(text: &str) -> String {
    text.replace(
        |c: char| !c.is_ascii_alphanumeric() && !"/-_.~".contains(c),
        "_",
    )
}

/// What stands before the environment in the name of a project that `triggers` writes for `root`.
pub(crate) fn atlantis_prefix(root: &RepoPath) -> String {
    if root.is_top() {
        String::new()
    } else {
        format!("{}--", for_atlantis_name(root.as_str()))
    }
}
