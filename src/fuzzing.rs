//! What the fuzz targets in `fuzz/` call. It is compiled only for them and for its own test.

use crate::eval::syntax::{Document, JsonString, Schema, Syntax, parse_expression, parse_template};
use crate::eval::{Budget, Constants, Value, call_function, evaluate};
use crate::load::facts::Facts;
use crate::repo::PathPattern;

/// Has blocks with each number of labels, and strings of each meaning.
static SCHEMA: Schema = Schema {
    name: "fuzzing",
    labels: |_, kind| match kind {
        "locals" => Some(0),
        "variable" => Some(1),
        "resource" => Some(2),
        _ => None,
    },
    strings: |_, attribute| match attribute {
        "type" => JsonString::Expression,
        "default" => JsonString::Literal,
        _ => JsonString::Template,
    },
};

/// Longer globs take too long to compile.
const LONGEST_GLOB: usize = 200;

/// Splitting, parsing and salvage, of a file and of generated text.
pub fn syntax(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let cache = Default::default();
    for syntax in [Syntax::Native, Syntax::Json(&SCHEMA), Syntax::JsonData] {
        check_document(&Document::new(bytes, syntax, &cache));
        check_document(&Document::generated(&text, syntax, &cache));
    }
}

fn check_document(document: &Document) {
    let is_valid = document.fault().is_none();
    assert_eq!(document.meaning().is_some(), is_valid);
    for item in document.items() {
        let header = (item.kind(), item.label());
        let parsed = item.parsed();
        assert!(parsed.fault.is_none() || !is_valid);
        // What is read from the text alone must be what the parser finds.
        if is_valid && let Some(block) = parsed.block() {
            assert_eq!(header, (&*block.kind, block.label()));
        }
    }
}

/// The scan of an item's text, which decides whether to parse it, must say at least what its tree does.
pub fn facts(bytes: &[u8]) {
    let document = Document::new(bytes, Syntax::Native, &Default::default());
    for item in document.items() {
        if item.parsed().fault.is_none()
            && let Some(of_text) = Facts::of_text(item)
        {
            let of_tree = Facts::of_item(item);
            assert!(
                of_text.covers(&of_tree),
                "{:?}: {of_text:?} against {of_tree:?}",
                item.text()
            );
        }
    }
}

/// Expressions, templates and documents, with every name unknown. A string that comes out is tried as a glob.
pub fn evaluator(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for decoder in ["csvdecode", "jsondecode", "yamldecode"] {
        call_function(decoder, &[Value::text(&*text)]);
    }
    for tree in [parse_expression(&text), parse_template(&text)]
        .iter()
        .flatten()
    {
        let scope = Constants {
            budget: &Budget::default(),
            start: None,
        };
        if let Value::Text(path) = evaluate(tree, &scope, &[])
            && path.len() < LONGEST_GLOB
        {
            check_glob(&path);
        }
    }
}

fn check_glob(path: &str) {
    PathPattern::glob(path).matches("a/b.txt");
    let escaped = PathPattern::glob(PathPattern::escape(path));
    assert!(escaped.matches(path) || path.contains("\0/"));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    const SEEDS: [&str; 4] = [
        "a \"b\" {\n  c = { d = e(\"${f.0}é\"), g : -1.5 }\n  h = <<-E\n  %{if i~} j %{endif}\n  E\n}\nk = [for l in m : l]\n",
        r#"{"resource": {"a": {"b": [{"c": "${d}", "type": "e(f)"}]}}, "g": [1, null]}"#,
        "[\"a/${upper(\"b\")}\", { c = 1 }.c][0]",
        "a: &b [c, \"d\"]\ne: |\n  f\ng: *b\n",
    ];

    /// Mostly valid, and mostly harmless, so that the scan gets far enough to go wrong.
    fn expressions() -> impl Strategy<Value = String> {
        const LEAVES: [&str; 22] = [
            "1",
            "true",
            "a",
            "a.b",
            "\"w\"",
            "\"w\"",
            "var.a",
            "local.b",
            "module.c.d",
            "var . a",
            "var[\"a\"]",
            "var",
            "local.*.a",
            "path.module",
            "data.x.y",
            "data.local_file.y",
            "data[\"local_file\"].y",
            "\"a/b\"",
            "\"$${a}\"",
            "\"\\u002f\"",
            "1e999",
            "a.0.b",
        ];
        const FORMS: [&str; 22] = [
            "lower(A)",
            "file(A)",
            "[lower\n(A)]",
            "[file # c\n(A)]",
            "[file /* c */ (A)]",
            "a::lower(A)",
            "[A, B]",
            "(A)",
            "A[B]",
            "A + B",
            "A == B",
            "A ? B : 1",
            "\"x${A}\"",
            "\"${A}${B}\"",
            "\"%{ if A }x%{ endif }\"",
            "{ k = A }",
            "{ \"k\" : A, file = B }",
            "{ A = B }",
            "{ (A) = B }",
            "{\n k = A\n j = B\n}",
            "[for x in A : B]",
            "{ for k, v in A : k => B }",
        ];
        let leaf = prop::sample::select(&LEAVES[..]).prop_map(str::to_owned);
        leaf.prop_recursive(3, 8, 2, |inner| {
            let form = prop::sample::select(&FORMS[..]);
            (form, inner.clone(), inner)
                .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2_000,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_targets_hold_on_damaged_text(
            seed in prop::sample::select(&SEEDS[..]),
            edits in prop::collection::vec(
                (any::<prop::sample::Index>(), 0..3_usize, r#"[aE1é \n\r"{}()\[\],=:$%#/*.<~\\\x00\x01-]{0,2}"#),
                0..4,
            ),
        ) {
            let mut bytes = seed.as_bytes().to_vec();
            for (position, removed, added) in edits {
                let start = position.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + removed), added.bytes());
            }
            super::syntax(&bytes);
            super::evaluator(&bytes);
            super::facts(&bytes);
        }

        #[test]
        fn the_text_of_any_expression_says_at_least_what_its_tree_does(expression in expressions()) {
            super::facts(format!("block {{\n  setting = {expression}\n}}\n").as_bytes());
        }
    }
}
