//! HCL's JSON syntax. Only a schema tells its blocks from its attributes, so the blocks that we act on are listed.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::parse::{parse_expression, parse_template};
use super::{Attribute, Block, Body, Expr, Fault};
use crate::eval::Value;

const DEEPEST: usize = 64;

/// How many labels a block of `kind` has inside a block of kind `parent`; `None` for an attribute.
fn labels(parent: &str, kind: &str) -> Option<usize> {
    Some(match (parent, kind) {
        ("", "resource" | "data" | "ephemeral" | "action" | "orchestrate" | "store")
        | ("check", "data") => 2,
        (
            "",
            "module" | "variable" | "output" | "provider" | "check" | "component" | "deployment"
            | "run",
        ) => 1,
        (
            "",
            "deployment_group" | "deployment_auto_approve" | "upstream_input" | "publish_output",
        ) => 1,
        ("", "include" | "dependency" | "generate" | "unit" | "stack" | "feature") => 1,
        (
            "",
            "terraform" | "locals" | "remote_state" | "dependencies" | "removed" | "import"
            | "moved",
        ) => 0,
        (
            "terraform",
            "backend" | "extra_arguments" | "before_hook" | "after_hook" | "error_hook",
        ) => 1,
        ("resource" | "data" | "provider" | "content" | "removed", "provisioner" | "dynamic") => 1,
        ("terraform", "cloud") | ("cloud" | "backend", "workspaces") | ("dynamic", "content") => 0,
        ("resource", "vcs_repo" | "lifecycle")
        | ("run", "module")
        | ("orchestrate" | "deployment_auto_approve", "check") => 0,
        _ => return None,
    })
}

/// Each top-level block or attribute, with the part of `text` that holds it. `is_data` marks a variable file.
pub(super) fn items(
    text: &str,
    is_data: bool,
    keeps_layout: bool,
) -> Result<Vec<(Range<usize>, Body)>, Fault> {
    let fault = |line: usize, message| Fault {
        line: line.saturating_sub(1) as u32,
        message,
        is_limit: false,
    };
    let whole: &RawValue =
        serde_json::from_str(text).map_err(|error| fault(error.line(), error.to_string()))?;
    let objects = elements(whole).unwrap_or_else(|| vec![whole]);
    let members = objects.into_iter().map(members).collect::<Option<Vec<_>>>();
    let members = members.ok_or_else(|| fault(1, "the file must hold a JSON object".to_owned()))?;

    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes())
        .filter(|_| keeps_layout)
        .collect();
    let file = Json {
        text,
        newlines: &newlines,
        first_line: 0,
        keeps_layout,
    };
    let mut items = Vec::new();
    for (name, value) in members
        .into_iter()
        .flatten()
        .filter(|(name, _)| name != "//")
    {
        let blocks = labels("", &name)
            .filter(|_| !is_data)
            .map(|count| labelled(&name, value, count));
        for (labels, value) in blocks.clone().unwrap_or_else(|| vec![(Vec::new(), value)]) {
            let (item, mut body) = (
                Json {
                    first_line: file.line(value),
                    ..file
                },
                Body::default(),
            );
            match blocks {
                Some(_) => body.blocks.push(item.block(&name, labels, value, 0)),
                None => body.attributes.push(item.attribute(&name, value, is_data)),
            }
            items.push((
                file.offset(value)..file.offset(value) + value.get().len(),
                body,
            ));
        }
    }
    Ok(items)
}

#[derive(Clone, Copy)]
struct Json<'a> {
    text: &'a str,
    newlines: &'a [usize],
    first_line: u32,
    keeps_layout: bool,
}

impl Json<'_> {
    fn offset(&self, value: &RawValue) -> usize {
        value.get().as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn line(&self, value: &RawValue) -> u32 {
        self.newlines.partition_point(|at| *at < self.offset(value)) as u32 - self.first_line
    }

    fn block(
        &self,
        kind: &str,
        block_labels: Vec<String>,
        value: &RawValue,
        depth: usize,
    ) -> Block {
        let mut body = Body::default();
        for (name, value) in members(value)
            .into_iter()
            .flatten()
            .filter(|(name, _)| name != "//")
        {
            match labels(kind, &name).filter(|_| depth < DEEPEST) {
                Some(count) => {
                    let blocks = labelled(&name, value, count).into_iter();
                    body.blocks.extend(
                        blocks.map(|(labels, value)| self.block(&name, labels, value, depth + 1)),
                    );
                }
                None => {
                    let mut attribute = self.attribute(&name, value, kind == "variable");
                    let written_type = attribute
                        .value
                        .as_literal()
                        .filter(|_| kind == "variable" && name == "type");
                    attribute.value = written_type
                        .and_then(|text| parse_expression(text).ok())
                        .unwrap_or(attribute.value);
                    body.attributes.push(attribute);
                }
            }
        }
        Block {
            kind: kind.into(),
            labels: block_labels.into_iter().map(Into::into).collect(),
            body,
            line: self.line(value),
        }
    }

    fn attribute(&self, name: &str, value: &RawValue, is_data: bool) -> Attribute {
        let source = if self.keeps_layout { value.get() } else { "" };
        Attribute::new(
            name,
            self.expression(value, is_data, 0),
            self.line(value),
            source,
        )
    }

    fn expression(&self, value: &RawValue, is_data: bool, depth: usize) -> Expr {
        let string = |text: &str| match is_data {
            true => Expr::text(text),
            false => parse_template(text).unwrap_or_else(|_| Expr::text(text)),
        };
        let inner = |value| self.expression(value, is_data, depth + 1);
        if depth > DEEPEST {
            // As text, so that a change in here still compares unequal.
            Expr::Conditional(Box::new([
                Expr::Literal(Value::Bool(true)),
                Expr::Literal(Value::Unknown),
                Expr::text(value.get()),
            ]))
        } else if let Some(members) = members(value) {
            Expr::Object {
                items: members
                    .into_iter()
                    .map(|(key, value)| (string(&key), inner(value)))
                    .collect(),
                line: self.line(value),
            }
        } else if let Some(elements) = elements(value) {
            Expr::Tuple(elements.into_iter().map(inner).collect())
        } else if let Ok(text) = serde_json::from_str::<String>(value.get()) {
            string(&text)
        } else {
            parse_expression(value.get()).unwrap_or_else(|_| Expr::text(value.get()))
        }
    }
}

/// The bodies under `count` levels of labels. An array repeats a level.
fn labelled<'a>(kind: &str, value: &'a RawValue, count: usize) -> Vec<(Vec<String>, &'a RawValue)> {
    let repeats = elements(value).unwrap_or_else(|| vec![value]);
    let found = repeats
        .into_iter()
        .filter_map(|value| Some((value, members(value)?)))
        .flat_map(|(value, members)| {
            let is_bare_include = kind == "include"
                && members
                    .iter()
                    .any(|(name, value)| name == "path" && value.get().starts_with('"'));
            if count == 0 || is_bare_include {
                return vec![(Vec::new(), value)];
            }
            let nested = members.into_iter().flat_map(|(label, value)| {
                labelled(kind, value, count - 1)
                    .into_iter()
                    .map(move |(rest, body)| ([vec![label.clone()], rest].concat(), body))
            });
            nested.collect()
        });
    found.collect()
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    value
        .get()
        .starts_with('[')
        .then(|| serde_json::from_str(value.get()).ok())?
}

/// In order and with repeated keys, which stand for repeated blocks.
fn members(value: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    struct Members;
    impl<'de> Visitor<'de> for Members {
        type Value = Vec<(String, &'de RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    value.get().starts_with('{').then(|| {
        serde_json::Deserializer::from_str(value.get())
            .deserialize_map(Members)
            .ok()
    })?
}
