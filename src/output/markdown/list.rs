//! A list or table that folds when it is long and keeps within a size.

use crate::output::words::count;

/// As many lines as a reader takes in without scrolling.
const MOST_UNFOLDED: usize = 15;

/// Room for the fold and for the note on what is left out.
const FRAME_BYTES: usize = 256;

/// The first `most` of a list's `items`, and one that counts the rest.
pub(crate) fn shortened(mut items: Vec<String>, most: usize, indent: &str) -> String {
    if items.len() > most {
        let rest = items.len() - most;
        items.truncate(most);
        items.push(format!("{indent}- {rest} more in `--format json`\n"));
    }
    items.concat()
}

pub(super) struct List<'a> {
    /// What one line is about, such as "root".
    noun: &'a str,
    /// The head of a table with its newline, or nothing.
    head: &'a str,
    lines: Vec<String>,
    most_unfolded: usize,
}

impl<'a> List<'a> {
    pub(super) fn bullets(noun: &'a str, lines: Vec<String>) -> Self {
        Self::table(noun, "", lines)
    }

    pub(super) fn table(noun: &'a str, head: &'a str, lines: Vec<String>) -> Self {
        Self {
            noun,
            head,
            lines,
            most_unfolded: MOST_UNFOLDED,
        }
    }

    /// Folds it however short it is.
    pub(super) fn folded(self) -> Self {
        Self {
            most_unfolded: 0,
            ..self
        }
    }

    /// A block of at most `bytes` that ends with an empty line, or nothing when there are no lines.
    pub(super) fn render(&self, bytes: usize) -> String {
        if self.lines.is_empty() {
            return String::new();
        }
        let mut text = self.head.to_owned();
        let mut shown = 0;
        for line in &self.lines {
            if text.len() + line.len() + FRAME_BYTES > bytes {
                break;
            }
            text.extend([line, "\n"]);
            shown += 1;
        }
        if shown > self.most_unfolded {
            text = format!(
                "<details><summary>{}</summary>\n\n{text}\n</details>\n",
                count(shown, self.noun)
            );
        }
        match self.lines.len() - shown {
            0 => text + "\n",
            rest => format!(
                "{text}\n**Left out for size: {}.** The JSON report has all.\n\n",
                count(rest, self.noun)
            ),
        }
    }
}
