//! A stack's files cut into the smallest things that can change alone, as one deployment sees them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::components::instances_of;
use super::entries::Locals;
use super::files::calls_module;
use super::references;
use super::scope::StackScope;
use crate::eval::Value;
use crate::eval::syntax::{Attribute, Block, Body};
use crate::load::module::Part;
use crate::repo::{RepoPath, Site};

/// By the name that references use. Those of deployment files start with [`DEPLOYMENT_SIDE`].
pub(crate) type Pieces = BTreeMap<String, Piece>;

const DEPLOYMENT_SIDE: &str = "deploy:";
/// What the deployment in view is called, whatever its label.
const THIS: &str = "deploy:this";
/// Stands for the key of an input whose name is not known.
const ANY_KEY: &str = "*";

/// What it means for the deployment when a piece changes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// Nothing, unless another piece takes it up.
    Ingredient,
    /// The deployment has something new to plan, though no component may have.
    Setting,
    Component(String),
    /// Every component is planned anew, as for `destroy`.
    Everything,
}

pub(crate) struct Piece {
    pub(crate) role: Role,
    /// Its syntax, without comments or layout.
    written: Vec<Body>,
    pub(crate) references: Vec<String>,
    /// When this is known and the same as before, the piece is too, however it came about.
    value: Value,
    /// Where it is written. What is read from these lines goes into it.
    spans: Vec<Span>,
}

impl Piece {
    fn new(role: Role, written: Body) -> Self {
        let references = references::in_body(&written);
        Self {
            role,
            written: vec![written],
            references,
            value: Value::Unknown,
            spans: Vec::new(),
        }
    }

    fn of_attribute(
        role: Role,
        part: Part<'_>,
        attribute: &Attribute,
        plain: Attribute,
        value: Value,
    ) -> Self {
        let spans = vec![span(part, attribute.line, &attribute.source)];
        Self {
            value,
            spans,
            ..Self::new(
                role,
                Body {
                    attributes: vec![plain],
                    blocks: Vec::new(),
                },
            )
        }
    }

    pub(crate) fn is_written_like(&self, other: &Self) -> bool {
        self.written == other.written && self.references == other.references
    }

    pub(crate) fn has_value_of(&self, other: &Self) -> bool {
        self.value.is_known() && self.value == other.value
    }

    pub(crate) fn holds(&self, site: &Site) -> bool {
        self.spans
            .iter()
            .any(|(file, lines)| *file == site.file && lines.contains(&site.line))
    }

    /// Where it starts.
    pub(super) fn position(&self) -> Option<(&RepoPath, u32)> {
        self.spans
            .first()
            .map(|(file, lines)| (file, *lines.start()))
    }
}

pub(super) type Span = (RepoPath, RangeInclusive<u32>);

pub(super) fn span(part: Part<'_>, line: u32, text: &str) -> Span {
    let first = part.item.line() + line;
    (
        part.file.path.clone(),
        first..=first + text.trim_end().matches('\n').count() as u32,
    )
}

/// `in_checks` are the names that the deployment's approval waits on.
pub(super) fn cut(stack: &StackScope<'_>, deployment: &str, in_checks: Vec<String>) -> Pieces {
    let mut cutter = Cutter {
        stack,
        deployment,
        pieces: Pieces::new(),
        side: "",
        locals: Locals::default(),
    };
    for (side, module) in [
        ("", &stack.files.components),
        (DEPLOYMENT_SIDE, &stack.files.deployments),
    ] {
        let bodies = module.files.iter().flat_map(|file| {
            let salvaged = || {
                file.document()
                    .items()
                    .map(|item| item.parsed().body.clone())
                    .collect()
            };
            file.document().meaning().unwrap_or_else(salvaged)
        });
        let items: Vec<(Part<'_>, Body)> = module.parts().zip(bodies).collect();
        (cutter.side, cutter.locals) = (side, Locals::among(&items));
        items
            .into_iter()
            .for_each(|(part, plain)| cutter.item(part, plain));
    }
    let references = in_checks
        .into_iter()
        .filter(|name| name.starts_with("local."))
        .collect();
    cutter.add(
        "checks",
        Piece {
            references,
            ..Piece::new(Role::Setting, Body::default())
        },
        Vec::new(),
    );
    cutter.pieces
}

struct Cutter<'a> {
    stack: &'a StackScope<'a>,
    deployment: &'a str,
    pieces: Pieces,
    /// What names start with in the file that is being cut.
    side: &'static str,
    locals: Locals,
}

impl Cutter<'_> {
    /// Adds a piece that is also made of the pieces `parts`, and gives its full name.
    fn add(&mut self, name: &str, mut piece: Piece, parts: Vec<String>) -> String {
        piece
            .references
            .iter_mut()
            .for_each(|reference| reference.insert_str(0, self.side));
        piece.references.extend(parts);
        piece.references.sort_unstable();
        piece.references.dedup();
        let name = [self.side, name].concat();
        // A component and its `removed` block share a name.
        if let Some(earlier) = self.pieces.remove(&name) {
            piece.written.extend(earlier.written);
            piece.references.extend(earlier.references);
            piece.spans.extend(earlier.spans);
            piece.value = Value::list([earlier.value, piece.value]);
        }
        self.pieces.insert(name.clone(), piece);
        name
    }

    fn item(&mut self, part: Part<'_>, mut plain: Body) {
        let whole = |role, plain| Piece {
            spans: vec![span(part, 0, part.item.text())],
            ..Piece::new(role, plain)
        };
        let Some((block, mut plain_block)) = part.block().zip(plain.blocks.pop()) else {
            // JSON syntax gives the blocks whose labels it cannot count as one attribute.
            let name = if part.item.kind() == "required_providers" {
                "provider"
            } else {
                part.item.kind()
            };
            self.add(name, whole(Role::Ingredient, plain), Vec::new());
            return;
        };
        let name = [&block.kind]
            .into_iter()
            .chain(&block.labels)
            .map(|name| &**name)
            .collect::<Vec<_>>()
            .join(".");
        match &*block.kind {
            "locals" => self.attributes("local", part, block, plain_block),
            "required_providers" => self.attributes("provider", part, block, plain_block),
            "variable" => self.variable(part, plain_block),
            "deployment" if block.label() == self.deployment => {
                self.deployment(part, block, plain_block)
            }
            // What the rules come to is compared, not how they are written.
            "deployment" | "deployment_group" | "deployment_auto_approve" | "orchestrate" => {}
            kind if calls_module(kind) => {
                let (name, label) = component_name(block, name);
                let parts = self.arguments(&name, Role::Ingredient, part, block, &mut plain_block);
                let has_no_instance = instances_of(self.stack, part, block).is_empty();
                let value = if has_no_instance {
                    Value::Null
                } else {
                    Value::Unknown
                };
                self.add(
                    &name,
                    Piece {
                        value,
                        ..whole(Role::Component(label), plain_block.body)
                    },
                    parts,
                );
            }
            kind => {
                let own = format!("deployment.{}", self.deployment);
                let is_output = kind == "output" || references::in_body(&block.body).contains(&own);
                self.add(
                    &name,
                    whole(
                        if is_output {
                            Role::Setting
                        } else {
                            Role::Ingredient
                        },
                        plain_block.body,
                    ),
                    vec![],
                );
            }
        }
    }

    fn attributes(&mut self, root: &str, part: Part<'_>, block: &Block, plain: Block) {
        for (attribute, plain) in block.body.attributes.iter().zip(plain.body.attributes) {
            let value = self.stack.evaluate(part, attribute, &[]);
            let piece = Piece::of_attribute(Role::Ingredient, part, attribute, plain, value);
            self.add(&format!("{root}.{}", attribute.name), piece, Vec::new());
        }
    }

    /// Its value is a piece apart, so that a new default is nothing to a deployment that sets the variable.
    fn variable(&mut self, part: Part<'_>, mut plain: Block) {
        let name = part.item.label();
        plain
            .body
            .attributes
            .retain(|attribute| &*attribute.name != "description");
        let attributes = plain
            .body
            .attributes
            .extract_if(.., |attribute| &*attribute.name == "default")
            .collect();
        let value = Piece {
            value: self.stack.variable(name),
            spans: vec![span(part, 0, part.item.text())],
            ..Piece::new(
                Role::Ingredient,
                Body {
                    attributes,
                    blocks: Vec::new(),
                },
            )
        };
        let inputs = [name, ANY_KEY].map(|key| format!("{THIS} inputs.{key}"));
        let value = self.add(&format!("var.{name} value"), value, inputs.into());
        self.add(
            &format!("var.{name}"),
            Piece::new(Role::Ingredient, plain.body),
            vec![value],
        );
    }

    fn deployment(&mut self, part: Part<'_>, block: &Block, mut plain: Block) {
        let name = THIS.trim_start_matches(DEPLOYMENT_SIDE);
        plain
            .body
            .attributes
            .retain(|attribute| &*attribute.name != "deployment_group");
        let mut parts = self.arguments(name, Role::Setting, part, block, &mut plain);
        parts.retain(|piece| !piece.starts_with(&format!("{THIS} inputs.")));
        self.add(name, Piece::new(Role::Everything, plain.body), parts);
    }

    /// Takes the arguments out of `plain` and makes a piece of each, and of each key of `inputs`.
    fn arguments(
        &mut self,
        owner: &str,
        role: Role,
        part: Part<'_>,
        block: &Block,
        plain: &mut Block,
    ) -> Vec<String> {
        let mut names = Vec::new();
        for plain in std::mem::take(&mut plain.body.attributes) {
            let Some(attribute) = block.body.attribute(&plain.name) else {
                continue;
            };
            let piece =
                |plain, value| Piece::of_attribute(role.clone(), part, attribute, plain, value);
            let pieces = match (&*plain.name, self.stack.evaluate(part, attribute, &[])) {
                ("inputs", Value::Map(map)) if map.rest.is_none() => {
                    let entries = map.entries.iter().map(|(key, value)| {
                        let (written, spans) = self.locals.entry(&plain.value, key);
                        let written = Attribute {
                            name: key.clone(),
                            value: written,
                            source: "".into(),
                            ..plain
                        };
                        let mut piece = piece(written, value.clone());
                        piece.spans.extend(spans);
                        (format!("inputs.{key}"), piece)
                    });
                    entries.collect()
                }
                ("inputs", value) => vec![(format!("inputs.{ANY_KEY}"), piece(plain, value))],
                (name, value) => vec![(name.to_owned(), piece(plain, value))],
            };
            names.extend(
                pieces
                    .into_iter()
                    .map(|(name, piece)| self.add(&format!("{owner} {name}"), piece, vec![])),
            );
        }
        names
    }
}

/// The name that references use, and the one for the report. A `removed` block has those of what it removes.
pub(super) fn component_name(block: &Block, own: String) -> (String, String) {
    let from =
        block
            .body
            .attribute("from")
            .into_iter()
            .flat_map(|from| match from.value.as_literal() {
                Some(text) => text.split('[').take(1).map(str::to_owned).collect(),
                None => references::in_expression(&from.value),
            });
    let name = from
        .into_iter()
        .find(|name| name.contains('.'))
        .unwrap_or(own);
    let label = name
        .split_once('.')
        .map_or(&*name, |(_, label)| label)
        .to_owned();
    (name, label)
}
