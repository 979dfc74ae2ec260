//! Keeps users' names from becoming markup, links or mentions in GitHub's Markdown.

use std::sync::LazyLock;

use regex::Regex;

use crate::plain::visible;

/// `text` as a code span.
pub(crate) fn code(text: &str) -> String {
    let text = visible(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    // A space keeps the text's backticks apart from the fence. Markdown drops one on each side.
    let pad = if longest_run > 0 || text.starts_with(' ') {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A sentence of ours that may hold users' names. Whatever is not a plain word becomes a code span.
pub(crate) fn prose(sentence: &str) -> String {
    // One word, which is in backticks, plain or anything else, and then its punctuation.
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?:`(?<quoted>[^`]+)`|(?<plain>[\pL\pN']+)|(?<other>[^ ]+?))(?<stop>[.,:;]?)(?: +|$)",
        )
        .expect("the pattern is valid")
    });
    let mut words = Vec::new();
    for piece in PIECE.captures_iter(sentence) {
        let part = |name| piece.name(name).map(|part| part.as_str());
        let word = match part("plain") {
            Some(plain) => plain.to_owned(),
            None => code(part("quoted").or(part("other")).unwrap_or_default()),
        };
        words.push(word + part("stop").unwrap_or_default());
    }
    words.join(" ")
}

/// A row of a table, from cells that are Markdown already. A `|` would end a cell even inside a code span.
pub(crate) fn row(cells: &[&str]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| cell.replace('|', r"\|")).collect();
    format!("| {} |", cells.join(" | "))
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
