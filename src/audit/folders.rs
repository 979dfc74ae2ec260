//! The folders in which configuration is not meant to be deployed.

use crate::repo::RepoPath;

/// Whether `dir` lies in a folder whose contents are there to be read or copied.
pub(super) fn is_example(dir: &RepoPath) -> bool {
    is_under_any(dir, &["example", "fixture", "testdata", "template"])
}

/// The same for what is no root, where tests and documents count too. A root in `test` is usually a real environment.
pub(super) fn is_example_or_test(dir: &RepoPath) -> bool {
    is_example(dir)
        || is_under_any(dir, &["test", "doc"])
        || dir.components().any(|name| name.ends_with("-template"))
}

/// `example` also stands for `examples`, `_examples` and `.examples`.
fn is_under_any(dir: &RepoPath, folders: &[&str]) -> bool {
    dir.components()
        .map(|name| name.trim_matches(['_', '.']).trim_end_matches('s'))
        .any(|name| folders.contains(&name))
}
