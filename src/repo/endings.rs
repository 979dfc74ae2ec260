//! Finds among many paths those that end in a given text.

/// The positions of some paths, sorted by the paths as they read backwards.
#[derive(Debug, Default)]
pub(crate) struct Endings(Vec<usize>);

impl Endings {
    /// `path_at` gives the path at each position up to `count`.
    pub(crate) fn new<'p>(count: usize, path_at: impl Fn(usize) -> &'p str) -> Self {
        let backwards = |position: &usize| path_at(*position).bytes().rev();
        let mut positions: Vec<usize> = (0..count).collect();
        positions.sort_unstable_by(|one, other| backwards(one).cmp(backwards(other)));
        Self(positions)
    }

    /// The positions of the paths that end in `ending`. `path_at` must be as it was for [`Self::new`].
    pub(crate) fn find<'p>(&self, ending: &str, path_at: impl Fn(usize) -> &'p str) -> &[usize] {
        let is_before =
            |position: &usize| path_at(*position).bytes().rev().lt(ending.bytes().rev());
        let rest = &self.0[self.0.partition_point(is_before)..];
        &rest[..rest.partition_point(|position| path_at(*position).ends_with(ending))]
    }
}
