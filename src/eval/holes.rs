//! Strings with holes.

use super::HOLE;

/// Whether some filling of the holes makes the two strings equal.
pub(crate) fn may_be_equal(one: &str, other: &str) -> bool {
    match (known_ends(one), known_ends(other)) {
        (None, None) => one == other,
        (Some(_), None) => fits(one, other),
        (None, Some(_)) => fits(other, one),
        // Each one's holes can take in the other's middle, so only the ends decide.
        (Some((start, end)), Some((other_start, other_end))) => {
            (start.starts_with(other_start) || other_start.starts_with(start))
                && (end.ends_with(other_end) || other_end.ends_with(end))
        }
    }
}

/// The text before the first hole and after the last.
fn known_ends(text: &str) -> Option<(&str, &str)> {
    Some((text.split_once(HOLE)?.0, text.rsplit_once(HOLE)?.1))
}

fn fits(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split(HOLE);
    let middle = text
        .strip_prefix(parts.next().unwrap_or_default())
        .and_then(|rest| rest.strip_suffix(parts.next_back()?));
    middle
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_stand_for_any_text() {
        assert!(may_be_equal("a\0b\0c", "a-b-c"));
        assert!(may_be_equal("prod/\0", "\0/app"));
        assert!(!may_be_equal("ab\0bc", "abc"));
        assert!(!may_be_equal("prod/\0", "dev/\0"));
    }
}
