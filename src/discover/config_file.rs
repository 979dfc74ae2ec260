//! `.tfaffected.hcl`.

use std::sync::Arc;

use anyhow::{Error, Result, anyhow, bail};

use super::environments::BLOCK_KEYS;

use crate::eval::Value;
use crate::eval::syntax::{Attribute, Block, Body, Document, Expr};
use crate::finding::Fault;
use crate::graph::{Depends, Effect, Independent, Rules, Watch};
use crate::load::Store;
use crate::names::CONFIG_FILE;
use crate::repo::{Globs, RepoPath, Site};
use crate::suggest;

const KEYS: [&str; 6] = ["roots", "exclude", "ignore", "group_by", "allow", "precise"];
const BLOCKS: [&str; 4] = ["watch", "depends", "independent", "environments"];

/// `None` when there is no such file.
pub(super) fn document(store: &Store) -> Result<Option<Arc<Document>>> {
    let Some(code) = store.configuration() else {
        return Ok(None);
    };
    let document = &code
        .map_err(|cause| anyhow!("{CONFIG_FILE} {cause}"))?
        .document;
    // HCL ends a comment only at a line feed, so one would take in all the rules after it.
    for (number, line) in (1..).zip(document.text().lines()) {
        if line.trim_end().contains('\r') {
            bail!(
                "{CONFIG_FILE}:{number}: a line ends in a carriage return alone, which HCL does not take for a line \
                 ending. Save the file with LF or CRLF"
            );
        }
    }
    if let Some(fault) = document.fault() {
        bail!(
            "{CONFIG_FILE}:{}: this is not valid HCL: {}",
            fault.line,
            fault.message
        );
    }
    Ok(Some(document.clone()))
}

pub(super) fn items(document: &Document) -> impl Iterator<Item = ItemOfFile<'_>> {
    document.items().map(|item| ItemOfFile {
        document,
        body: &item.parsed().body,
        start: Site {
            file: RepoPath::top().child(CONFIG_FILE),
            line: item.line(),
        },
    })
}

pub(crate) fn read_rules(store: &Store) -> Result<Rules> {
    let mut rules = Rules::default();
    let Some(document) = document(store)? else {
        return Ok(rules);
    };
    let mut seen = Vec::new();
    for source in items(&document) {
        for attribute in &source.body.attributes {
            let name = &attribute.name;
            source.read_key(attribute, &mut rules)?;
            if seen.contains(name) {
                return Err(source.fault(
                    0,
                    name,
                    format!("`{name}` is set twice. Join the two lists"),
                ));
            }
            seen.push(name.clone());
        }
        for block in &source.body.blocks {
            source.read_block(block, &mut rules)?;
        }
    }
    Ok(rules)
}

/// One item of the file.
pub(super) struct ItemOfFile<'a> {
    document: &'a Document,
    pub(super) body: &'a Body,
    pub(super) start: Site,
}

impl ItemOfFile<'_> {
    fn read_key(&self, attribute: &Attribute, rules: &mut Rules) -> Result<()> {
        match &*attribute.name {
            "roots" => rules.roots = self.globs(attribute)?,
            "exclude" => rules.exclude = self.globs(attribute)?,
            "ignore" => rules.ignore = self.globs(attribute)?,
            "group_by" => rules.group_by = self.globs(attribute)?,
            "allow" => rules.allow = self.faults(attribute)?,
            "precise" => rules.is_precise = self.switch(attribute)?,
            name if BLOCKS.contains(&name) => {
                return Err(self.fault(0, name, format!("`{name}` is a block. Remove the `=`")));
            }
            name => return Err(self.unknown(0, name, &[&KEYS[..], &BLOCKS].concat())),
        }
        Ok(())
    }

    fn read_block(&self, block: &Block, rules: &mut Rules) -> Result<()> {
        match &*block.kind {
            "watch" => {
                self.check_shape(block, &["files", "roots"])?;
                rules.watches.push(Watch {
                    files: self.required(block, "files")?,
                    roots: self.optional(block, "roots")?,
                    site: Some(self.start.clone()),
                });
            }
            "depends" => {
                self.check_shape(block, &["roots", "on", "order_only"])?;
                rules.depends.push(Depends {
                    roots: self.required(block, "roots")?,
                    on: self.required(block, "on")?,
                    effect: self.effect(block)?,
                    site: self.start.clone(),
                });
            }
            "independent" => {
                self.check_shape(block, &["roots", "of"])?;
                rules.independent.push(Independent {
                    roots: self.required(block, "roots")?,
                    of: self.required(block, "of")?,
                    site: self.start.clone(),
                });
            }
            "environments" => {
                self.check_shape(block, &BLOCK_KEYS)?;
                let roots = self.required(block, "roots")?;
                rules.environment_roots.push((roots, self.start.clone()));
                if block.body.attribute("names").is_none() {
                    return Err(self.missing(block, "names"));
                }
            }
            kind if KEYS.contains(&kind) => {
                return Err(self.fault(
                    0,
                    kind,
                    format!("`{kind}` is not a block. Write `{kind} = [\"…\"]`"),
                ));
            }
            kind => return Err(self.unknown(0, kind, &[&BLOCKS[..], &KEYS].concat())),
        }
        Ok(())
    }

    /// An error at `word` on a line of the item.
    pub(super) fn fault(&self, line: u32, word: &str, message: String) -> Error {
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

    fn unknown(&self, line: u32, name: &str, valid: &[&str]) -> Error {
        let hint = did_you_mean(name, valid);
        let message = format!(
            "`{name}` is not a key here.{hint} The valid keys are {}",
            valid.join(", ")
        );
        self.fault(line, name, message)
    }

    /// A block may hold only the `keys`.
    fn check_shape(&self, block: &Block, keys: &[&str]) -> Result<()> {
        if let Some(label) = block.labels.first() {
            return Err(self.fault(
                0,
                label,
                format!("a `{}` block takes no label. Remove it", block.kind),
            ));
        }
        if let Some(inner) = block.body.blocks.first() {
            return Err(self.unknown(inner.line, &inner.kind, keys));
        }
        match block
            .body
            .attributes
            .iter()
            .find(|attribute| !keys.contains(&&*attribute.name))
        {
            Some(stray) => Err(self.unknown(stray.line, &stray.name, keys)),
            None => Ok(()),
        }
    }

    fn effect(&self, depends: &Block) -> Result<Effect> {
        let Some(attribute) = depends.body.attribute("order_only") else {
            return Ok(Effect::SelectsAndOrders);
        };
        match attribute.value {
            Expr::Literal(Value::Bool(true)) => Ok(Effect::Orders),
            Expr::Literal(Value::Bool(false)) => Ok(Effect::SelectsAndOrders),
            _ => {
                let message = "`order_only` takes `true` or `false`".to_owned();
                Err(self.fault(attribute.line, &attribute.name, message))
            }
        }
    }

    fn optional(&self, block: &Block, key: &str) -> Result<Option<Globs>> {
        block
            .body
            .attribute(key)
            .map(|attribute| self.globs(attribute))
            .transpose()
    }

    pub(super) fn required(&self, block: &Block, key: &str) -> Result<Globs> {
        self.optional(block, key)?
            .ok_or_else(|| self.missing(block, key))
    }

    fn missing(&self, block: &Block, key: &str) -> Error {
        let article = if block.kind.starts_with(['e', 'i']) {
            "an"
        } else {
            "a"
        };
        let message = format!("{article} `{}` block needs `{key} = [\"…\"]`", block.kind);
        self.fault(0, &block.kind, message)
    }

    fn switch(&self, attribute: &Attribute) -> Result<bool> {
        let name = &attribute.name;
        match attribute.value {
            Expr::Literal(Value::Bool(is_on)) => Ok(is_on),
            _ => Err(self.fault(
                attribute.line,
                name,
                format!("`{name}` takes `true` or `false`, without quotes"),
            )),
        }
    }

    /// One string or a list of them.
    fn strings<'a>(&self, attribute: &'a Attribute) -> Result<Vec<&'a str>> {
        let items = match &attribute.value {
            Expr::Tuple(items) => items,
            single => std::slice::from_ref(single),
        };
        let strings: Option<Vec<&str>> = items.iter().map(Expr::as_literal).collect();
        strings.ok_or_else(|| {
            let message = format!(
                "`{}` takes quoted strings, such as [\"live/*\"]",
                attribute.name
            );
            self.fault(attribute.line, &attribute.name, message)
        })
    }

    fn faults(&self, attribute: &Attribute) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        for code in self.strings(attribute)? {
            let Some(fault) = Fault::from_code(code) else {
                let codes = Fault::ALL.map(Fault::code);
                let hint = did_you_mean(code, &codes);
                let message = format!(
                    "{code:?} is not a code of `check`.{hint} The codes are {}",
                    codes.join(", ")
                );
                return Err(self.fault(attribute.line, code, message));
            };
            faults.push(fault);
        }
        Ok(faults)
    }

    fn globs(&self, attribute: &Attribute) -> Result<Globs> {
        Globs::new(self.strings(attribute)?)
            .map_err(|error| self.fault(attribute.line, &attribute.name, error.to_string()))
    }
}

fn did_you_mean(typed: &str, valid: &[&str]) -> String {
    match suggest::nearest(typed, valid) {
        Some(name) => format!(" Did you mean `{name}`?"),
        None => String::new(),
    }
}
