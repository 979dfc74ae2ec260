//! Divides the roots among the nights, with no stored state.

use std::num::NonZeroU32;
use std::time::SystemTime;

use anyhow::ensure;
use sha2::{Digest, Sha256};

use crate::repo::RepoPath;

/// Slice `number` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slice {
    pub(crate) number: NonZeroU32,
    pub(crate) count: NonZeroU32,
}

impl Slice {
    pub(crate) fn new(number: NonZeroU32, count: NonZeroU32) -> anyhow::Result<Self> {
        ensure!(
            number <= count,
            "there is no slice {number} of {count}: --slice goes from 1 to the value of --slices"
        );
        Ok(Self { number, count })
    }

    /// The slice of the UTC day that holds `time`. Days are counted from 1970, so the slices take turns across months and years.
    pub(crate) fn of_day(time: SystemTime, count: NonZeroU32) -> Self {
        let seconds = time
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        Self::wrapping(seconds / (24 * 60 * 60), count)
    }

    /// Whether the root is in this slice. Users' schedules rest on this hash, so it must never change.
    pub(crate) fn holds(self, root: &RepoPath) -> bool {
        let digest = Sha256::digest(root.to_string());
        // The first eight bytes, as a big-endian number.
        let hash = digest
            .iter()
            .take(8)
            .fold(0, |hash, &byte| hash << 8 | u64::from(byte));
        self == Self::wrapping(hash, self.count)
    }

    fn wrapping(value: u64, count: NonZeroU32) -> Self {
        let before = (value % u64::from(count.get())) as u32;
        Self {
            number: NonZeroU32::MIN.saturating_add(before),
            count,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEVEN: NonZeroU32 = NonZeroU32::new(7).unwrap();

    #[test]
    fn the_slice_turns_at_midnight_and_rounds_across_a_new_year() {
        let on = |time: &str| {
            Slice::of_day(humantime::parse_rfc3339(time).unwrap(), SEVEN)
                .number
                .get()
        };
        assert_eq!(on("2025-12-31T00:00:00Z"), 7);
        assert_eq!(on("2025-12-31T23:59:59Z"), 7);
        let week: Vec<u32> = (1..=7)
            .map(|day| on(&format!("2026-01-0{day}T00:00:00Z")))
            .collect();
        assert_eq!(week, [1, 2, 3, 4, 5, 6, 7]);
    }

    #[test]
    fn a_root_is_in_the_one_slice_that_sha256sum_gives() {
        let slices = |root: &str| -> Vec<u32> {
            let root = RepoPath::parse(root).unwrap();
            (0..7)
                .map(|n| Slice::wrapping(n, SEVEN))
                .filter(|s| s.holds(&root))
                .map(|s| s.number.get())
                .collect()
        };
        assert_eq!(slices("."), [1]);
        assert_eq!(slices("env/staging/network"), [7]);
        assert_eq!(slices("env/prod/réseau"), [6]);
    }
}
