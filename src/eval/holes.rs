//! Strings with holes.

use super::{HOLE, Value};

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
    let middle =
        text.strip_prefix(parts.next().unwrap_or_default()).and_then(|rest| rest.strip_suffix(parts.next_back()?));
    middle.and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

impl Value {
    /// One value that covers all the alternatives: for strings, their common ends around a hole.
    pub(super) fn blurred(&self) -> Self {
        let texts =
            self.alternatives().iter().map(|value| if let Self::Text(text) = value { Some(&**text) } else { None });
        let Some((first, others)) =
            texts.collect::<Option<Vec<&str>>>().and_then(|texts| Some((*texts.first()?, texts)))
        else {
            return Self::Unknown;
        };
        let shared = |length: &dyn Fn(&str) -> usize| others.iter().map(|other| length(other)).min().unwrap_or(0);
        let same = |(one, other): &(u8, u8)| one == other;
        let start =
            first.floor_char_boundary(shared(&|other| first.bytes().zip(other.bytes()).take_while(same).count()));
        let end =
            shared(&|other| first[start..].bytes().rev().zip(other.bytes().skip(start).rev()).take_while(same).count());
        Self::text(format!("{}{HOLE}{}", &first[..start], &first[first.ceil_char_boundary(first.len() - end)..]))
    }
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

    #[test]
    fn blurring_keeps_the_common_ends() {
        let value = Value::one_of(["../env/dev.json", "../env/dév.json", "../env/d.json"].map(Value::text));
        assert_eq!(value.blurred(), Value::text("../env/d\0.json"));
    }
}
