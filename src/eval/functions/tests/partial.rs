//! Results for arguments that are only partly known. The name `x` is unknown, and `TOP` is the repository's path.

use crate::eval::functions::{call, deep_merge};
use crate::eval::{CHECKOUT, Entries, HOLE, Value, evaluate_constant, may_be_equal};
use crate::repo::{RepoPath, Site};

/// Writes `?` for an unknown value, `*` for a hole, `|` between alternatives and `...` for any number of elements.
fn show(value: &Value) -> String {
    let all =
        |items: &[Value], separator| items.iter().map(show).collect::<Vec<_>>().join(separator);
    match value {
        Value::Unknown => "?".to_owned(),
        Value::Lost(_) if value.is_opaque() => "lost".to_owned(),
        Value::Lost(_) => format!("lost {}", show(&value.without_loss())),
        Value::Failed => "error".to_owned(),
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => format!("'{}'", text.replace(CHECKOUT, "TOP").replace(HOLE, "*")),
        Value::List(items) | Value::Set(items) => format!("[{}]", all(items, ", ")),
        Value::Many(items) => format!("[{} ...]", all(items, "")),
        Value::OneOf(items) => all(items, " | "),
        Value::Map(map) => {
            let entries = map
                .entries
                .iter()
                .map(|(key, value)| format!("{key} = {}", show(value)));
            let rest = map.rest.iter().map(|rest| format!("... = {}", show(rest)));
            format!("{{{}}}", entries.chain(rest).collect::<Vec<_>>().join(", "))
        }
    }
}

fn check(table: &str) {
    let mut wrong = Vec::new();
    for row in table.trim().lines() {
        let (expression, expected) = row.trim().split_once(" ==> ").unwrap();
        let result = show(&evaluate_constant(&expression.replace("TOP", "/\u{1}")));
        if result != expected {
            wrong.push(format!("{expression} gives {result}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn strings_keep_their_known_text() {
    check(
        r#"
        format("%s/x.json", x) ==> '*/x.json'
        format("a/%03d-%5s", x, "b${x}") ==> 'a/*-*b*'
        format("${x}/%s.json", "a") ==> '*/a.json'
        format("${x}/%s.json", "a", "b") ==> '*/*.json'
        formatlist("%s/%s", x, ["a", "b"]) ==> ['*/a', '*/b']
        formatlist("../%s", x) ==> ['../*' ...]
        formatlist("../%s", concat(x, ["a"])) ==> ['../*' | '../a' ...]
        upper("a/${x}") ==> 'A/*'
        trim("/a/${x}/b/", "/") ==> 'a/*/b'
        trimprefix("live/${x}/a", "live/") ==> '*/a'
        trimsuffix("envs/${x}.yaml", ".yaml") ==> 'envs/*'
        trimsuffix("envs/${x}", ".yaml") ==> 'envs/*'
        replace("a_b/${x}.tpl", "_", "-") ==> 'a-b/*.tpl'
        replace("a/${x}.tpl", ".tpl", ".json") ==> 'a/*.json'
        replace("a/ENV.json", "ENV", x) ==> 'a/*.json'
        replace("a/${x}.tpl", "/\\.tpl$/", ".json") ==> 'a/*.json' | ?
        join("/", ["a", x, "b"]) ==> 'a/*/b'
        join("/", [x ? "a" : "b", x ? "c" : "d"]) ==> 'a/c' | 'a/d' | 'b/c' | 'b/d'
        join("/", ["a"], x) ==> 'a/*' | 'a'
        join("/", x) ==> ?
        join("/", compact(["a", x, "b"])) ==> 'a/*/b' | 'a/b'
        split("/", "a/${x}/b") ==> ['a' | ? | 'b' ...]
        basename("${x}/a.json") ==> 'a.json'
        basename("a/b${x}.json") ==> '*.json'
        dirname("a/${x}/b") ==> 'a/*'
        dirname("a/${x}.json") ==> 'a' | 'a/*'
        pathexpand("~/.ssh/key") ==> '*/.ssh/key'
        urlencode("a/${x}") ==> 'a%2F*'
        length("a${x}") ==> ?
        substr("a${x}", 0, 2) ==> 'a*'
        regex("b", "a${x}") ==> ?
        "#,
    );
}

#[test]
fn predicates_answer_when_the_known_part_decides() {
    check(
        r#"
        startswith("ab${x}", "a") ==> true
        startswith("ab${x}", "b") ==> false
        startswith("ab${x}", "abc") ==> ?
        endswith("${x}.json", ".yaml") ==> false
        strcontains("${x}/prod/${x}", "prod") ==> true
        strcontains("a${x}", "prod") ==> ?
        contains([x, "a"], "a") ==> true
        contains([x, "a"], "b") ==> ?
        contains(["dev", "test"], "prod-${x}") ==> false
        contains([x ? "a" : "b"], "a") ==> ?
        try([] == [], "failed") ==> ? | 'failed'
        alltrue([x, false]) ==> false
        anytrue([x, true]) ==> true
        anytrue([x, false]) ==> ?
        "#,
    );
}

#[test]
fn the_repository_s_path_stays_whole() {
    check(
        r#"
        basename("TOP") ==> ?
        basename("TOP/live") ==> 'live'
        dirname("TOP/live") ==> 'TOP'
        join("/", slice(split("/", "TOP/live/prod"), 0, 3)) ==> 'TOP/live'
        trimprefix("TOP/live", "TOP/") ==> 'live'
        replace("TOP/live/prod", "TOP/", "") ==> '//live/prod'
        replace("TOP/live/prod", "/live.*/", "modules") ==> 'TOP/modules'
        regex("^([\\w/]+)/live/(.*)", "TOP/live/prod") ==> ['TOP', 'prod']
        can(regex("/infrastructure/(.*)", "TOP/prod")) ==> true | false
        regexall("prod", "TOP/dev") ==> []
        jsondecode(jsonencode(["TOP/a"])) ==> ['TOP/a']
        yamldecode("a: TOP/b") ==> {a = 'TOP/b'}
        "#,
    );
}

#[test]
fn collections_keep_their_known_elements() {
    check(
        r#"
        merge(x, { a = 1 }) ==> {a = 1, ... = ?}
        merge({ a = 1 }, x) ==> {a = 1 | ?, ... = ?}
        concat(x, ["../x"]) ==> [? | '../x' ...]
        flatten([["a"], x]) ==> ['a' | ? ...]
        flatten([["a${x}"], x ? "b" : "c"]) ==> ['a*', 'b' | 'c']
        flatten([x ? ["a"] : [], "b"]) ==> ['a' | 'b' ...]
        lookup({ a = 1, b = 2 }, x, 3) ==> 1 | 2 | 3
        try(lookup({ dev-a = 1, prod-a = 2 }, "prod-${x}"), 3) ==> 2 | 3
        lookup(x, "a", "b") ==> ? | 'b'
        element(["a", "b"], x) ==> 'a' | 'b'
        element(concat(x, ["a"]), 5) ==> ? | 'a'
        index([x, "a"], "a") ==> 0 | 1
        coalesce(x, "a", "b") ==> ? | 'a'
        coalescelist(x, ["a"]) ==> ? | ['a']
        keys(merge(x, { a = 1 })) ==> ['a' | ? ...]
        values({ a = x, b = 1 }) ==> [?, 1]
        zipmap(["a", x], [1, 2]) ==> {a = 1 | 2, ... = 2}
        zipmap([x, "a"], [1, 2]) ==> {a = 2, ... = 1}
        zipmap(["a", "b"], x) ==> {a = ?, b = ?}
        toset(["a", x]) ==> ['a' | ? ...]
        distinct(["a", x]) ==> ['a' | ? ...]
        slice(["a", "b", "c"], 1, x) ==> [] | ['b'] | ['b', 'c']
        setproduct(["a", "b"], x) ==> [['a', ?] | ['b', ?] ...]
        setintersection(x, ["a"]) ==> ['a' ...]
        setsubtract(["a", "b"], ["b", x]) ==> ['a' ...]
        one(concat(x, ["a"])) ==> ? | 'a' | null
        "#,
    );
}

#[test]
fn deep_merge_joins_maps_and_appends_lists() {
    let merged = |maps: &str| match evaluate_constant(maps) {
        Value::List(maps) => show(&deep_merge(&maps)),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        merged("[{ a = { b = 1, c = [1] } }, null, { a = { c = [2], d = 3 } }]"),
        "{a = {b = 1, c = [1, 2], d = 3}}"
    );
    assert_eq!(
        merged(r#"[{ a = "b", c = 1, d = {} }, { a = "", c = null, d = 2 }]"#),
        "{a = '', c = null, d = 2}"
    );
    assert_eq!(
        merged(r#"[{ a = ["b"] }, { a = x }]"#),
        "{a = ['b' | ? ...] | ?}"
    );
    assert_eq!(merged("[x, { a = 1 }]"), "{a = 1, ... = ?}");
    assert_eq!(merged(r#"[{}, "a"]"#), "error");
}

#[test]
fn what_is_made_of_a_lost_value_is_lost() {
    check(
        r#"
        novel() ==> lost
        lower("a", "b") ==> lost
        "a/${novel()}.json" ==> lost 'a/*.json'
        upper("a/${novel()}") ==> lost 'A/*'
        novel() + 1 ==> lost
        novel().a[0] ==> lost
        novel()[*].a ==> lost
        max(novel()...) ==> lost
        [for k, v in novel() : "${k}/a"] ==> [lost '*/a' ...]
        [for k, v in { (novel()) = 1 } : k] ==> [lost ...]
        keys({ for v in novel() : v => 1 }) ==> [lost ...]
        coalesce(novel(), "a") ==> lost | 'a'
        try(novel(), "a") ==> lost | 'a'
        "#,
    );
}

#[test]
fn a_loss_in_a_collection_does_not_spread_to_its_neighbours() {
    check(
        r#"
        merge({ a = novel() }, { b = x }) ==> {a = lost, b = ?}
        values({ a = novel(), b = x }) ==> [lost, ?]
        merge({ a = 1 }, novel()) ==> {a = 1 | lost, ... = lost}
        flatten([["a"], novel()]) ==> ['a' | lost ...]
        "#,
    );
}

#[test]
fn functions_that_we_lack_are_lost_unless_their_result_comes_from_outside() {
    check(
        r#"
        provider::aws::arn_parse("arn:a") ==> lost
        provider::aws::arn_parse(x) ==> ?
        novel(x) ==> lost
        base64gzip("a") ==> lost
        base64gzip(x) ==> ?
        md5("a${x}") ==> ?
        md5("TOP") ==> ?
        uuid() ==> ?
        formatdate("YYYY/MM", timestamp()) ==> '*/*'
        cidrsubnet(x...) ==> ?
        "#,
    );
}

/// The results are those of OpenTofu 1.11, and of Terraform 1.15 with its built-in provider.
#[test]
fn functions_that_the_plain_terraform_console_lacks() {
    check(
        r#"
        urldecode("a+b%2Fc") ==> 'a b/c'
        can(urldecode("%zz")) ==> false
        urldecode("%2F%01") ==> lost
        cidrcontains("10.0.0.0/8", "10.1.0.0/16") ==> true
        cidrcontains("10.0.0.0/8", "11.0.0.1") ==> false
        can(cidrcontains("10.0.0.0/8", "fd00::1")) ==> false
        "#,
    );
    assert_eq!(
        evaluate_constant(
            "provider::terraform::encode_expr({ a = 1, bbb = [1, 2], c = { d = 1 }, ee = 2, f = 3 })"
        ),
        Value::text("{\n  a   = 1\n  bbb = [1, 2]\n  c = {\n    d = 1\n  }\n  ee = 2\n  f  = 3\n}")
    );
    assert_eq!(
        evaluate_constant(
            r#"provider::terraform::encode_tfvars({ a = "x$${y}\n", long = [1, { b = 2 }] })"#
        ),
        Value::text("a = \"x$${y}\\n\"\nlong = [1, {\n  b = 2\n}]\n")
    );
}

#[test]
fn lists_of_unknown_length_keep_their_ends() {
    check(
        r#"
        join("/", concat(["..", "..", "shared"], split("-", x), ["c.json"])) ==> '../../shared/*/c.json' | '../../shared/c.json'
        join("/", [for part in ["..", x, "c.json"] : part if part != ""]) ==> '../*/c.json' | '../c.json'
        split("/", "a/b/${x}")[1] ==> 'b'
        join("/", sort(["..", x])) ==> '..' | lost '../*' | ? | lost '*/*'
        "#,
    );
}

#[test]
fn keys_that_are_not_known_keep_their_text() {
    check(
        r#"
        keys({ "../${x}.json" = 1 }) ==> ['../*.json' ...]
        keys(zipmap(concat(x, ["../a"]), x)) ==> [? | '../a' ...]
        keys(transpose({ a = ["../b", x] })) ==> ['../b' | ? ...]
        [for key, _ in toset(["../a", x]) : key] ==> [? | '../a' ...]
        [for key, _ in concat(["../a"], x) : key] ==> [? ...]
        "#,
    );
}

#[test]
fn encoders_keep_alternatives_and_the_elements_of_open_collections() {
    check(
        r#"
        jsondecode(jsonencode({ a = x ? "../b" : "../c" })).a ==> '../b' | '../c'
        jsondecode(jsonencode(merge(x, { a = "../b" }))).a ==> '../b' | ?
        jsondecode(jsonencode(concat(x, ["../b"]))) ==> [?, '../b'] | ?
        jsondecode(jsonencode([for i in range(7) : x ? "../b" : "../c"]))[0] ==> lost '../*'
        yamldecode("a:\n  ${indent(2, yamlencode({ b = "../${x}", c = x }))}") ==> {a = {b = '../*', c = ?}}
        "#,
    );
}

#[test]
fn an_attempt_with_anything_unknown_in_it_may_fail() {
    check(
        r#"
        try(x.a ? "a" : "b", "c") ==> 'a' | 'b' | 'c'
        try(length([x.a]), 0) ==> 1 | 0
        try(try({ a = 1 }[x]), 2) ==> 1 | 2
        try({ a = 1 }.a, 2) ==> 1
        "#,
    );
}

#[test]
fn an_arm_that_is_not_taken_converts_by_its_syntax() {
    check(
        r#"
        true ? 1 : 0 ==> 1
        true ? 1 : "a${x}" ==> '1'
        true ? { a = 1 } : x ==> {a = 1 | '1'}
        true ? ["b", "a"] : toset(x) ==> ['a', 'b']
        true ? ["b", "a"] : x ==> ['b', 'a'] | ['a', 'b']
        "#,
    );
}

#[test]
fn a_few_dozen_alternatives_in_each_part_of_a_path_stay_exact() {
    let names = r#"[for i in range(50) : "name-${i}"]"#;
    let paths = evaluate_constant(&format!(
        r#""../environments/${{{names}[x]}}/regions/${{{names}[y]}}.json""#
    ));
    assert_eq!(paths.alternatives().len(), 2_500);
    assert!(paths.alternatives().iter().all(Value::is_known));
}

#[test]
fn too_many_alternatives_are_lost_and_not_cut_off() {
    let paths = evaluate_constant(r#"join("", ["a/"], [for i in range(13) : x ? "b" : "c"])"#);
    assert!(
        paths
            .alternatives()
            .iter()
            .all(|path| path.loss().is_some())
    );
    assert!(paths.any_text(&|path| may_be_equal(path, "a/cbcbcbcbcbcbc")));
}

#[test]
fn choosing_by_a_lost_value_loses_nothing() {
    check(
        r#"
        novel() ? "a" : "b" ==> 'a' | 'b'
        { a = "1", b = "2" }[novel()] ==> '1' | '2'
        lookup({ a = "1" }, novel(), "2") ==> '1' | '2'
        [novel(), "a"][1] ==> 'a'
        "#,
    );
}

#[test]
fn documents_may_have_holes_and_byte_order_marks() {
    check(
        r#"
        jsonencode({ a = "../${x}", b = x }) ==> '{"a":"../*","b":*}'
        jsondecode("{\"a\": \"../${x}\", \"b\": ${x}}") ==> {a = '../*', b = ?}
        jsondecode("{${x}}") ==> ?
        yamldecode("a: ../${x}\nb: ${x}\nc${x}: 1") ==> {a = '../*', b = ?, ... = 1}
        yamldecode("a: b\n${x}: c") ==> {a = 'b' | 'c', ... = 'c'} | ?
        yamldecode("a: &a {b: 1}\n<<: [*a, {b: 2, c: 3}]") ==> lost
        yamldecode("a: [b:,]") ==> lost
        yamldecode("a: [b/${x}") ==> lost
        yamldecode("a: [b${x}") ==> ?
        yamldecode("a: \"\\0\\x01\"") ==> {a = '␀␁'}
        csvdecode("a,b\n../${x},TOP") ==> [{a = '../*', b = 'TOP'}]
        csvdecode("a,b\n../${x}") ==> lost
        base64decode("Li4v${x}") ==> lost
        base64decode(x) ==> ?
        base64encode("../${x}") ==> lost
        "#,
    );
}

#[test]
fn maps_remember_where_they_were_written() {
    let site = |line| Site {
        file: RepoPath::default(),
        line,
    };
    let map = |line: Option<u32>| Value::open_map(Entries::new(), None, line.map(site));
    let origin = |name, arguments: &[Value]| match call(name, arguments) {
        Value::Map(map) => map.origin.clone(),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        origin(
            "merge",
            &[map(Some(1)), map(Some(2)), map(None), Value::Unknown]
        ),
        Some(site(2))
    );
    assert_eq!(origin("tomap", &[map(Some(1))]), Some(site(1)));
}
