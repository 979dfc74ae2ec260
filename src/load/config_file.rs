//! `.tfaffected.hcl`.

use anyhow::{Result, anyhow, bail};

use super::store::Store;
use crate::eval::syntax::{Attribute, Block, Document, Expr};
use crate::finding::Fault;
use crate::graph::{Depends, Rules, Watch};
use crate::repo::{Globs, RepoPath, Site};
use crate::suggest;

pub(crate) const CONFIG_FILE: &str = ".tfaffected.hcl";

const KEYS: [&str; 5] = ["roots", "exclude", "ignore", "group_by", "allow"];
const BLOCKS: [&str; 2] = ["watch", "depends"];

pub(crate) fn read_rules(store: &Store) -> Result<Rules> {
    let (path, mut rules) = (RepoPath::top().child(CONFIG_FILE), Rules::default());
    let Some(document) = store.document(&path) else {
        return Ok(rules);
    };
    let document = document.map_err(|cause| anyhow!("{path} {cause}"))?;
    if let Some(fault) = document.fault() {
        bail!(
            "{path}:{}: this is not valid HCL: {}",
            fault.line,
            fault.message
        );
    }
    let mut seen = Vec::new();
    for item in document.items() {
        let source = Source {
            document: &document,
            start: Site {
                file: path.clone(),
                line: item.line(),
            },
        };
        for attribute in &item.parsed().body.attributes {
            match &*attribute.name {
                "roots" => rules.roots = source.globs(attribute)?,
                "exclude" => rules.exclude = source.globs(attribute)?,
                "ignore" => rules.ignore = source.globs(attribute)?,
                "group_by" => rules.group_by = source.globs(attribute)?,
                "allow" => rules.allow = source.faults(attribute)?,
                name if BLOCKS.contains(&name) => {
                    return Err(source.fault(
                        0,
                        name,
                        format!("`{name}` is a block. Remove the `=`"),
                    ));
                }
                name => return Err(source.unknown(0, name, &[&KEYS[..], &BLOCKS].concat())),
            }
            if seen.contains(&attribute.name) {
                return Err(source.fault(
                    0,
                    &attribute.name,
                    format!("`{}` is set twice. Join the two lists", attribute.name),
                ));
            }
            seen.push(attribute.name.clone());
        }
        for block in &item.parsed().body.blocks {
            match &*block.kind {
                "watch" => {
                    let [files, roots] = source.settings(block, ["files", "roots"])?;
                    rules.watches.push(Watch {
                        files: source.required(block, "files", files)?,
                        roots,
                        site: Some(source.start.clone()),
                    });
                }
                "depends" => {
                    let [roots, on] = source.settings(block, ["roots", "on"])?;
                    let (roots, on) = (
                        source.required(block, "roots", roots)?,
                        source.required(block, "on", on)?,
                    );
                    rules.depends.push(Depends {
                        roots,
                        on,
                        site: source.start.clone(),
                    });
                }
                kind if KEYS.contains(&kind) => {
                    return Err(source.fault(
                        0,
                        kind,
                        format!("`{kind}` is not a block. Write `{kind} = [\"…\"]`"),
                    ));
                }
                kind => return Err(source.unknown(0, kind, &[&BLOCKS[..], &KEYS].concat())),
            }
        }
    }
    Ok(rules)
}

/// One item of the file.
struct Source<'a> {
    document: &'a Document,
    start: Site,
}

impl Source<'_> {
    /// An error at `word` on a line of the item.
    fn fault(&self, line: u32, word: &str, message: String) -> anyhow::Error {
        let line = self.start.line + line;
        let text = self
            .document
            .text()
            .lines()
            .nth(line as usize - 1)
            .unwrap_or_default();
        let column = text
            .split_once(word)
            .map_or(0, |(before, _)| before.chars().count())
            + 1;
        anyhow!("{}:{line}:{column}: {message}", self.start.file)
    }

    fn unknown(&self, line: u32, name: &str, valid: &[&str]) -> anyhow::Error {
        let nearest = suggest::nearest(name, valid)
            .map(|key| format!(" Did you mean `{key}`?"))
            .unwrap_or_default();
        self.fault(
            line,
            name,
            format!(
                "`{name}` is not a key here.{nearest} The valid keys are {}",
                valid.join(", ")
            ),
        )
    }

    fn settings(&self, block: &Block, keys: [&str; 2]) -> Result<[Option<Globs>; 2]> {
        if let Some(label) = block.labels.first() {
            return Err(self.fault(
                0,
                label,
                format!("a `{}` block takes no label. Remove it", block.kind),
            ));
        }
        if let Some(inner) = block.body.blocks.first() {
            return Err(self.unknown(inner.line, &inner.kind, &keys));
        }
        if let Some(stray) = block
            .body
            .attributes
            .iter()
            .find(|attribute| !keys.contains(&&*attribute.name))
        {
            return Err(self.unknown(stray.line, &stray.name, &keys));
        }
        let [first, second] = keys.map(|key| {
            block
                .body
                .attribute(key)
                .map(|attribute| self.globs(attribute))
                .transpose()
        });
        Ok([first?, second?])
    }

    fn required(&self, block: &Block, key: &str, globs: Option<Globs>) -> Result<Globs> {
        globs.ok_or_else(|| {
            self.fault(
                0,
                &block.kind,
                format!("a `{}` block needs `{key} = [\"…\"]`", block.kind),
            )
        })
    }

    /// One string or a list of them.
    fn strings<'a>(&self, attribute: &'a Attribute) -> Result<Vec<&'a str>> {
        let items = if let Expr::Tuple(items) = &attribute.value {
            items
        } else {
            std::slice::from_ref(&attribute.value)
        };
        items
            .iter()
            .map(Expr::as_literal)
            .collect::<Option<_>>()
            .ok_or_else(|| {
                self.fault(
                    attribute.line,
                    &attribute.name,
                    format!(
                        "`{}` takes quoted strings, such as [\"live/*\"]",
                        attribute.name
                    ),
                )
            })
    }

    fn faults(&self, attribute: &Attribute) -> Result<Vec<Fault>> {
        let unknown = |code: &str| {
            let codes = Fault::ALL.map(Fault::code);
            let nearest =
                suggest::nearest(code, codes).map(|code| format!(" Did you mean `{code}`?"));
            let (nearest, codes) = (nearest.unwrap_or_default(), codes.join(", "));
            self.fault(
                attribute.line,
                code,
                format!("{code:?} is not a code of `check`.{nearest} The codes are {codes}"),
            )
        };
        self.strings(attribute)?
            .into_iter()
            .map(|code| Fault::from_code(code).ok_or_else(|| unknown(code)))
            .collect()
    }

    fn globs(&self, attribute: &Attribute) -> Result<Globs> {
        Globs::new(self.strings(attribute)?)
            .map_err(|error| self.fault(attribute.line, &attribute.name, error.to_string()))
    }
}
