//! "Did you mean".

/// The candidate that `typed` most resembles, if any does.
pub(crate) fn nearest<S: AsRef<str>>(
    typed: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let scored = candidates.into_iter().map(|name| {
        (
            strsim::normalized_damerau_levenshtein(typed, name.as_ref()),
            name,
        )
    });
    scored
        .filter(|(score, _)| *score >= 0.5)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}
