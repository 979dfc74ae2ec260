//! The two control characters that have a meaning of their own inside a [`Value::Text`].
//!
//! Keeping them in the string lets the ordinary string functions carry them along. No path or name holds either.
//! Text that a user wrote may, so it must pass through [`super::syntax::without_marks`] or [`Value::verbatim`].

use super::{LossCause, Value};

/// Stands for any run of characters that is not known, which may be empty.
pub(crate) const HOLE: char = '\0';

/// The absolute path of the repository's top. Its real place differs between machines and must not reach an answer.
pub(crate) const CHECKOUT: &str = "/\u{1}";

/// The character of [`CHECKOUT`] that stands for the name of the repository's directory.
pub(super) const CHECKOUT_NAME: char = '\u{1}';

pub(super) fn holds_markers(text: &str) -> bool {
    memchr::memchr2(HOLE as u8, CHECKOUT_NAME as u8, text.as_bytes()).is_some()
}

impl Value {
    /// A string in which every character means itself. We cannot hold one that spells a marker, so that one is lost.
    pub(crate) fn verbatim(text: &str) -> Self {
        if !holds_markers(text) {
            return Self::text(text);
        }
        Self::text(text.replace(CHECKOUT_NAME, &HOLE.to_string()))
            .marked_lost(&LossCause::Conversion.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_s_text_cannot_spell_a_marker() {
        assert_eq!(Value::verbatim("a/b"), Value::text("a/b"));
        for forged in ["/\u{1}/a", "/\0/a"] {
            let value = Value::verbatim(forged);
            assert!(value.loss().is_some());
            assert_eq!(value.without_loss(), Value::text("/\0/a"));
        }
    }
}
