//! Keeps users' names from becoming markup, links or mentions in GitHub's Markdown.

use std::sync::LazyLock;

use regex::Regex;

use crate::plain::visible;

/// `text` as a code span.
pub(crate) fn code(text: &str) -> String {
    let text = visible(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    // One space on each side is dropped when it is shown.
    let pad = if longest_run > 0 || text.starts_with(' ') {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A sentence of ours that may hold users' names. Whatever is not a plain word becomes a code span.
pub(crate) fn prose(sentence: &str) -> String {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?:`(?<quoted>[^`]+)`|(?<plain>[\pL\pN']+)|(?<other>[^ ]+?))(?<stop>[.,:;]?)(?: +|$)",
        )
        .expect("the pattern is valid")
    });
    let pieces = PIECE.captures_iter(sentence).map(|piece| {
        let part = |name| piece.name(name).map(|part| part.as_str());
        let word = part("plain")
            .map(str::to_owned)
            .or_else(|| part("quoted").or(part("other")).map(code));
        word.unwrap_or_default() + part("stop").unwrap_or_default()
    });
    pieces.collect::<Vec<_>>().join(" ")
}

/// A row of a table, from cells that are Markdown already. A `|` would end a cell even inside a code span.
pub(crate) fn row(cells: &[String]) -> String {
    format!(
        "| {} |",
        cells
            .iter()
            .map(|cell| cell.replace('|', r"\|"))
            .collect::<Vec<_>>()
            .join(" | ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_span_outlasts_the_backticks_in_it() {
        assert_eq!(code("a/b"), "`a/b`");
        assert_eq!(code("``a`\n"), r"``` ``a`\n ```");
    }

    #[test]
    fn only_plain_words_stay_outside_code_spans() {
        assert_eq!(
            prose("a/b.tf isn't read. Pass `--base REV`."),
            "`a/b.tf` isn't read. Pass `--base REV`."
        );
        assert_eq!(
            prose("@team <b> [x](y), a`b :+1:"),
            "`@team` `<b>` `[x](y)`, `` a`b `` `:+1`:"
        );
    }
}
