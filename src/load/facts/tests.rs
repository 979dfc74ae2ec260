//! That the text's facts cover the tree's is a property, which `crate::fuzzing` holds. These are examples of each side.

use super::{Facts, Symbol};
use crate::eval::syntax::{Document, Syntax};

/// The facts of the one item in `text`, from its text and from its tree.
fn facts(text: &str) -> (Facts, Facts) {
    let document = Document::new(text.as_bytes(), Syntax::Native, &Default::default());
    let item = document.item(0).unwrap();
    assert!(item.parsed().fault.is_none(), "{text} does not parse");
    (
        Facts::of_text(item).unwrap_or_else(Facts::anything),
        Facts::of_item(item),
    )
}

#[test]
fn plain_settings_need_no_parsing() {
    for text in [
        "resource \"a\" \"b\" {\n  size = 3\n  zone = lower(\"East\")\n}",
        "resource \"a\" \"b\" {\n  # file(\"../x\")\n  name = \"x-${aws_vpc.main.id}\"\n}",
    ] {
        let (of_text, of_tree) = facts(text);
        assert!(!of_text.is_source() && !of_tree.is_source(), "{text}");
    }
}

#[test]
fn whatever_may_read_or_spell_a_path_is_a_source() {
    for text in [
        "a = file(b)",
        "a = next_years_function()",
        "a = provider::x::y()",
        "a = [file # why\n(b)]",
        "a = \"b/c\"",
        "a = \"b\\u002fc\"",
        "a = path.module",
        "filename = \"b\"",
        "a = { (b) = \"c\" }",
        "a = data.local_file.b.content",
    ] {
        let (of_text, of_tree) = facts(text);
        assert!(of_tree.is_source(), "{text}");
        assert!(of_text.covers(&of_tree), "{text}");
    }
}

#[test]
fn references_are_found_on_both_sides() {
    let (of_text, of_tree) = facts("a = \"${var.b}-${local.c.d}\"");
    let expected = [Symbol::variable("b"), Symbol::local("c")];
    assert_eq!(of_text.references, expected);
    assert!(
        expected
            .iter()
            .all(|symbol| of_tree.references.contains(symbol))
    );
}

#[test]
fn fewer_facts_do_not_cover_more() {
    let (plain, _) = facts("a = 1");
    for text in ["a = var.b", "a = \"b/c\"", "a = file(b)"] {
        assert!(!plain.covers(&facts(text).1), "{text}");
    }
}
