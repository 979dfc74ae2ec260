//! What the literal text of a template means, once escapes, `~` markers and indentation are taken out.

use hcl::edit::parser;

use super::tokens::{Kind, Token};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// In quotes, with backslash escapes.
    Quoted,
    /// A heredoc or a template file.
    Lines,
    /// A heredoc that starts with `<<-`.
    IndentedLines,
}

/// A run of text between interpolations and directives.
pub(super) struct Literal {
    /// Its offset in the source.
    pub(super) start: usize,
    pub(super) text: String,
}

/// Outside quotes each line is a piece of its own, as it is to Terraform. So `~` reaches no further than one line.
enum Piece {
    Text(Literal),
    /// An interpolation or a directive.
    Sequence,
}

/// `tokens` are the template's text and the two ends of each sequence in it.
/// The error is the offset of text that holds an invalid escape.
pub(super) fn literals(source: &str, form: Form, tokens: &[&Token]) -> Result<Vec<Literal>, usize> {
    let mut pieces = Vec::new();
    let mut follows_marker = false;
    for token in tokens {
        let start = token.range.start;
        let written = &source[token.range.clone()];
        match token.kind {
            Kind::Text => {
                let mut text = unescape(written, form).ok_or(start)?;
                if follows_marker {
                    text = text.trim_start().to_owned();
                }
                pieces.push(Piece::Text(Literal { start, text }));
            }
            Kind::SequenceStart => {
                if written.ends_with('~')
                    && let Some(Piece::Text(Literal { text, .. })) = pieces.last_mut()
                {
                    text.truncate(text.trim_end().len());
                }
                pieces.push(Piece::Sequence);
            }
            _ => {}
        }
        follows_marker = token.kind == Kind::SequenceEnd && written.starts_with('~');
    }
    if form == Form::IndentedLines {
        remove_indentation(&mut pieces);
    }
    Ok(join(pieces))
}

fn unescape(written: &str, form: Form) -> Option<String> {
    if form == Form::Quoted && written.contains('\\') {
        let string = parser::parse_expr(&format!("\"{written}\"")).ok()?;
        return string.as_str().map(str::to_owned);
    }
    Some(written.replace("$${", "${").replace("%%{", "%{"))
}

/// Takes from each line as much space as the least indented one has. Blank lines neither count nor change.
fn remove_indentation(pieces: &mut [Piece]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        match piece {
            Piece::Sequence if starts_line => return,
            Piece::Sequence => {}
            Piece::Text(Literal { text, .. }) => {
                let ends_line = text.ends_with('\n');
                if starts_line && !(ends_line && text.trim().is_empty()) {
                    lines.push(text);
                }
                starts_line = ends_line;
            }
        }
    }
    let indentation = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
    let least = lines.iter().map(|line| indentation(line)).min();
    for line in lines {
        *line = line.chars().skip(least.unwrap_or(0)).collect();
    }
}

fn join(pieces: Vec<Piece>) -> Vec<Literal> {
    let mut literals = Vec::new();
    let mut open: Option<Literal> = None;
    for piece in pieces {
        match (piece, &mut open) {
            (Piece::Text(line), Some(literal)) => literal.text.push_str(&line.text),
            (Piece::Text(line), None) => open = Some(line),
            (Piece::Sequence, _) => literals.extend(open.take()),
        }
    }
    literals.extend(open);
    literals
}
