mod spellings;

use super::*;
use crate::eval::{CHECKOUT, Value};

static SCHEMA: Schema = Schema {
    name: "test",
    labels: |parent, kind| match (parent, kind) {
        ("", "one") => Some(1),
        ("one", "inner") => Some(0),
        _ => None,
    },
    strings: |_, attribute| match attribute {
        "literal" => JsonString::Literal,
        "expression" => JsonString::Expression,
        _ => JsonString::Template,
    },
};

const JSON: Syntax = Syntax::Json(&SCHEMA);

fn file(text: &str, syntax: Syntax) -> Document {
    Document::new(text.as_bytes(), syntax, &Default::default())
}

fn generated(text: &str, syntax: Syntax) -> Document {
    Document::generated(text, syntax, &Default::default())
}

fn values(document: &Document) -> Vec<Expr> {
    let mut values = Vec::new();
    for item in document.items() {
        let body = &item.parsed().body;
        body.walk_attributes(&mut |attribute| values.push(attribute.value.clone()));
    }
    values
}

fn fragments(parsed: &Parsed) -> Vec<(u32, &str, &str)> {
    let fragments = parsed.fragments.iter();
    fragments
        .map(|one| (one.line, &*one.name, &*one.source))
        .collect()
}

#[test]
fn references_leave_out_what_a_for_binds() {
    let source = r#"[a.b["c"][d.e].f, { for k, v in v.w : k => g[*].h[i] if v }, k]"#;
    let references = parse_expression(source).unwrap().references();
    let written: Vec<String> = references
        .iter()
        .map(|reference| format!("{}:{}", reference.root, reference.names.join(".")))
        .collect();
    assert_eq!(written, ["a:b.c", "d:e", "v:w", "g:", "i:", "k:"]);
}

#[test]
fn a_walk_reaches_every_part() {
    let source = r#"f({ (a) = -b }, c[*].x[d], "${e}%{if g}%{endif}", [for x in h : i + j if k])"#;
    let mut names = String::new();
    parse_expression(source).unwrap().walk(&mut |expr| {
        if let Expr::Variable(name) = expr {
            names.push_str(name);
        }
    });
    assert_eq!(names, "abcdeghijk");
}

#[test]
fn a_schema_says_what_json_means() {
    let text = r#"{"one": {"a": {"literal": "${x}", "expression": "x", "b": "${x}", "c": "${"}}}"#;
    let variable = Expr::Variable("x".into());
    assert_eq!(
        values(&file(text, JSON)),
        [Expr::text("${x}"), variable.clone(), variable, Expr::lost()]
    );
}

#[test]
fn a_json_block_may_omit_its_label() {
    let document = file(r#"{"one": [{"path": "a"}, {"b": {"path": "a"}}]}"#, JSON);
    let labels: Vec<&str> = document.items().map(Item::label).collect();
    assert_eq!(labels, ["", "b"]);
}

#[test]
fn a_change_in_what_was_lost_changes_the_meaning() {
    let before = file(r#"{"a": "${1"}"#, JSON);
    assert!(!before.means_the_same_as(&file(r#"{"a": "${2"}"#, JSON)));
    assert!(before.means_the_same_as(&file(r#"{ "a" : "${1" }"#, JSON)));
}

#[test]
fn broken_json_is_one_item_with_fragments() {
    let document = file("{\n\"a\": \"${f(\\\"b\\\")}\",,", JSON);
    let item = document.item(0).unwrap();
    assert_eq!((document.items().len(), item.kind()), (1, ""));
    assert_eq!(document.whole_fault().unwrap().line, 2);
    assert!(item.parsed().fault.is_some());
    assert_eq!(
        fragments(item.parsed()),
        [(1, "", "\"a\""), (1, "a", r#""${f(\"b\")}""#)]
    );
}

#[test]
fn a_broken_item_keeps_what_parses_on_its_own() {
    let text = "b {\n  # c(\"d\")\n  e = f(g.h[0], \"i\") +\n  j = k::l(m n)\n}\n";
    let document = file(text, Syntax::Native);
    let parsed = document.item(0).unwrap().parsed();
    assert_eq!(
        fragments(parsed),
        [
            (2, "e", "f(g.h[0], \"i\")"),
            (2, "e", "g.h[0]"),
            (2, "e", "\"i\"")
        ]
    );
    assert_eq!(parsed.unparsed_calls, ["k::l".into()]);
    assert_eq!(values(&document), [Expr::lost(), Expr::lost()]);
}

#[test]
fn a_fault_says_what_is_wrong_and_where() {
    for (text, line, message) in [
        ("a {\n  b = 1\n  b = 2\n}\n", 3, "`b` is set twice"),
        ("\na {\n  b = 1\n", 2, "this block is not closed"),
        ("a = <<E\nb\n", 1, "this heredoc has no end"),
        ("a = \"b\nc = 1\n", 1, "a quote is not closed"),
        ("a = [\n  1\n  2\n]\n", 3, "expected a comma or `]`"),
        ("a =\u{a0}1\n", 1, "this character cannot stand in a name"),
        (
            "a { b = 1, c = 2 }\n",
            1,
            "expected `}`: a block on one line can hold only one attribute",
        ),
    ] {
        let document = file(text, Syntax::Native);
        let fault = document.fault().unwrap();
        assert_eq!((fault.line, &*fault.message), (line, message), "{text:?}");
    }
}

#[test]
fn deep_nesting_is_a_limit_and_no_fault_of_the_text() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("{a=", "}"),
        ("\"${", "}\""),
        ("!", ""),
        ("a?b:", ""),
        ("", "[*]"),
        ("", "+1"),
    ] {
        let text = format!("{}a{}", open.repeat(10_000), close.repeat(10_000));
        assert!(
            parse_expression(&text).unwrap_err().is_limit,
            "{open}{close}"
        );
    }
    assert!(
        parse_template(&"%{if a}".repeat(10_000))
            .unwrap_err()
            .is_limit
    );
}

#[test]
fn too_many_fragments_are_a_limit() {
    let text = format!("a = {}{} +", "f(".repeat(3_000), ")".repeat(3_000));
    assert!(fragments::Fragments::of_native(&text).is_past_limit());
}

#[test]
fn generated_text_keeps_its_markers_in_every_syntax() {
    let path = format!("{CHECKOUT}/a/\0");
    let native = format!("a = \"{path}\"\nb = \0\n");
    let json = format!("{{\"a\": \"{path}\", \"b\": \0}}");
    for (text, syntax) in [
        (&native, Syntax::Native),
        (&json, JSON),
        (&json, Syntax::JsonData),
    ] {
        let document = generated(text, syntax);
        assert_eq!(document.fault(), None);
        assert_eq!(
            values(&document),
            [Expr::text(&path), Expr::Literal(Value::Unknown)]
        );
    }
}

#[test]
fn a_hole_that_may_hide_attributes_is_a_fault() {
    for text in [
        "a = 1\n\0\nb = 2\n",
        "a {\n  \0\n}\n",
        "a {\n  \0b = 1\n}\n",
    ] {
        assert_eq!(generated(text, Syntax::Native).fault().unwrap().line, 2);
    }
    for text in ["{\"a\": 1, \0}", "{\"\0\": 1}", "\0"] {
        assert!(generated(text, Syntax::JsonData).fault().is_some());
    }
}

#[test]
fn a_file_cannot_forge_a_marker() {
    let native = file(
        "a = \"\0\u{1}\\u0000\\u0001\u{a66e}\u{a000}\"",
        Syntax::Native,
    );
    let json = file("{\"a\": \"\0\u{1}\\u0000\\u0001\u{a66e}\u{a000}\"}", JSON);
    for document in [native, json] {
        assert_eq!(values(&document), [Expr::text("␀␁␀␁\u{a66e}\u{a000}")]);
    }
    let beside_a_hole = parse_expression("\"\0\u{a000}\\uA001\"");
    assert_eq!(beside_a_hole, Ok(Expr::text("\0\u{a000}\u{a001}")));
}

#[test]
fn calls_and_objects_know_their_lines() {
    let text = "a = <<-E\n  ${b()}\n  E\nc = { /*\n*/ for d in e :\n  d => {\n    f = \"${\ng()}\"\n  }\n}\n";
    let document = file(text, Syntax::Native);
    let mut lines = Vec::new();
    for (item, value) in document.items().zip(values(&document)) {
        value.walk(&mut |expr| match expr {
            Expr::Call(call) => lines.push(item.line() + call.line),
            Expr::Object { line, .. } => lines.push(item.line() + line),
            _ => {}
        });
    }
    assert_eq!(lines, [2, 6, 8]);
}

#[test]
fn an_attribute_keeps_its_value_as_written() {
    for value in ["<<-E\n  a\n  E", "{ a = 1.50 }", "1 + /* a */ 2", "\"a\""] {
        let document = file(&format!("b = {value}\n"), Syntax::Native);
        let attribute = &document.item(0).unwrap().parsed().body.attributes[0];
        assert_eq!(&*attribute.source, value);
    }
}

#[test]
fn an_expression_may_have_layout_around_it() {
    assert_eq!(parse_expression("\n \"a\" # b"), Ok(Expr::text("a")));
    assert!(parse_expression("1) + (2").is_err());
    assert!(parse_expression("").is_err());
}

#[test]
fn a_change_in_a_number_s_last_digit_changes_the_meaning() {
    let number = |text: &str| file(&format!("a = {text}"), Syntax::Native);
    assert!(!number("9007199254740992").means_the_same_as(&number("9007199254740993")));
    assert!(!number("1e9999").means_the_same_as(&number("2e9999")));
    assert!(number("1.50").means_the_same_as(&number("15e-1")));
}
