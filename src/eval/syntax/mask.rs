//! How the markers that values hold, [`HOLE`] and the name in [`CHECKOUT`], get through the JSON parser.
//!
//! A marker is always the raw character. Files are cleared of those when they are read, and an escape never makes one.
//!
//! [`CHECKOUT`]: crate::eval::CHECKOUT

use std::borrow::Cow;

use crate::eval::markers::{CHECKOUT_NAME, HOLE, holds_markers};

/// Text that a user wrote, with Unicode's pictures in place of the two control characters that serve as markers.
pub(crate) fn without_marks(text: &str) -> Cow<'_, str> {
    if !holds_markers(text) {
        return text.into();
    }
    text.replace(HOLE, "\u{2400}")
        .replace(CHECKOUT_NAME, "\u{2401}")
        .into()
}

/// The letters that stand for the markers of one text while it is parsed, since JSON refuses control characters.
#[derive(Clone, Copy, Default)]
pub(super) struct Mask {
    /// For a hole, then for the checkout. `None` when the text holds no marker.
    letters: Option<[char; 2]>,
}

impl Mask {
    /// Picks letters that `text` neither holds nor spells as an escape.
    pub(super) fn for_text(text: &str) -> Self {
        if !holds_markers(text) {
            return Self::default();
        }
        let lowercase = text.to_ascii_lowercase();
        let yi_syllables = '\u{a000}'..='\u{a48c}';
        let mut unused = yi_syllables.filter(|letter| {
            !text.contains(*letter) && !lowercase.contains(&format!("{:x}", u32::from(*letter)))
        });
        Self {
            letters: unused.next().zip(unused.next()).map(Into::into),
        }
    }

    pub(super) fn hide(self, text: &str) -> Cow<'_, str> {
        let Some([hole, checkout]) = self.letters else {
            return text.into();
        };
        text.replace(HOLE, &hole.to_string())
            .replace(CHECKOUT_NAME, &checkout.to_string())
            .into()
    }

    /// A string or name that the parser gave, with its markers back in place.
    pub(super) fn reveal(self, parsed: &str) -> Cow<'_, str> {
        let parsed = without_marks(parsed);
        let Some([hole, checkout]) = self.letters else {
            return parsed;
        };
        parsed
            .replace(hole, &HOLE.to_string())
            .replace(checkout, &CHECKOUT_NAME.to_string())
            .into()
    }
}
