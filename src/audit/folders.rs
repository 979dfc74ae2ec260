//! The folders in which configuration is not meant to be deployed.

use crate::names;
use crate::repo::RepoPath;

/// Whether a directory that is no root is a sample, a test or a document. A root in `test` is usually a real
/// environment, so this is not asked of roots.
pub(super) fn is_example_or_test(dir: &RepoPath) -> bool {
    names::is_in_samples(dir)
        || names::is_under_any(dir, &["test", "doc"])
        || dir.components().any(|name| name.ends_with("-template"))
}
