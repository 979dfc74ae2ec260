//! What a file is, by its name, and which directory it belongs to.

use crate::repo::{Dir, RepoPath, Snapshot};

pub(crate) const UNIT_FILES: [&str; 2] = ["terragrunt.hcl", "terragrunt.hcl.json"];
pub(super) const UNIT_STACK_FILE: &str = "terragrunt.stack.hcl";

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

fn without_json(name: &str) -> &str {
    name.strip_suffix(".json").unwrap_or(name)
}

/// A file that Terraform or OpenTofu loads as part of a module. They pass over hidden files.
pub(crate) fn is_module_file(name: &str) -> bool {
    ends_with_any(without_json(name), &[".tf", ".tofu"]) && !name.starts_with('.')
}

pub(super) fn is_tofu_file(name: &str) -> bool {
    without_json(name).ends_with(".tofu")
}

pub(super) fn is_override_file(name: &str) -> bool {
    without_json(name)
        .rsplit_once('.')
        .is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"))
}

/// A file of a Terraform stack.
pub(super) fn is_stack_file(name: &str) -> bool {
    const HCL: [&str; 3] = [".tfcomponent.hcl", ".tfstack.hcl", ".tfdeploy.hcl"];
    const JSON: [&str; 3] = [".tfcomponent.json", ".tfstack.json", ".tfdeploy.json"];
    (ends_with_any(without_json(name), &HCL) || ends_with_any(name, &JSON))
        && !name.starts_with('.')
}

pub(crate) fn is_variable_file(name: &str) -> bool {
    without_json(name).ends_with(".tfvars")
}

/// A variable file that is loaded without being named.
pub(crate) fn is_automatic_variable_file(name: &str) -> bool {
    without_json(name) == "terraform.tfvars" || without_json(name).ends_with(".auto.tfvars")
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
    ends_with_any(without_json(name), &[".tf", ".tofu", ".hcl", ".tfvars"]) || is_stack_file(name)
}

pub(super) fn is_test_file(name: &str) -> bool {
    ends_with_any(
        name,
        &[
            ".tftest.hcl",
            ".tofutest.hcl",
            ".tfmock.hcl",
            ".tftest.json",
            ".tofutest.json",
        ],
    )
}

/// Whether any folder above `file` is named `tests`.
pub(crate) fn is_under_tests(file: &RepoPath) -> bool {
    file.dir().components().any(|folder| folder == "tests")
}

/// A document or a test, which counts only when read.
pub(crate) fn is_inert(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    extension.eq_ignore_ascii_case("md")
        || matches!(
            (stem, extension),
            ("LICENSE", "" | "txt")
                | ("CODEOWNERS", "")
                | ("", "gitignore")
                | (".terraform-docs", "yml" | "yaml")
        )
        || is_test_file(name)
}

pub(super) fn holds_configuration(dir: &Dir) -> bool {
    dir.entries()
        .iter()
        .any(|entry| is_configuration(&entry.name) && !entry.node.is_dir())
}

/// The nearest directory above `file` that holds configuration.
pub(crate) fn nearest_module(snapshot: &Snapshot, file: &RepoPath) -> Option<RepoPath> {
    file.dir()
        .ancestors()
        .find(|dir| snapshot.dir(dir).is_some_and(holds_configuration))
}

/// Whether `file`, whose nearest module is `module`, counts for it without being read.
pub(super) fn counts_unread(module: &RepoPath, file: &RepoPath) -> bool {
    let (name, rest) = (file.name(), module.strip_from(file).unwrap_or_default());
    let is_own_setup =
        !rest.contains('/') && (is_configuration(name) || name == ".terraform.lock.hcl");
    !is_inert(name)
        && !rest
            .split('/')
            .rev()
            .skip(1)
            .any(|folder| folder == "tests")
        && (!module.is_top()
            || is_own_setup
            || is_variable_file(name)
            || name.ends_with(".tfbackend"))
}

/// The directory for which `file` counts without being read.
pub(crate) fn owner(snapshot: &Snapshot, file: &RepoPath) -> Option<RepoPath> {
    nearest_module(snapshot, file).filter(|module| counts_unread(module, file))
}
