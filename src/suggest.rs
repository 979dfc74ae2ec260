//! "Did you mean".

/// On a scale from 0, for nothing in common, to 1, for the same text.
const LEAST_SIMILARITY: f64 = 0.5;

/// The candidate that `typed` most resembles, if any does. The first wins a tie.
pub(crate) fn nearest<S: AsRef<str>>(
    typed: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let mut best = None;
    let mut best_similarity = 0.0;
    for candidate in candidates {
        let similarity = strsim::normalized_damerau_levenshtein(typed, candidate.as_ref());
        if similarity >= LEAST_SIMILARITY && similarity > best_similarity {
            best = Some(candidate);
            best_similarity = similarity;
        }
    }
    best
}
