//! `.tfaffected.hcl`.

use anyhow::{Error, Result, anyhow, bail};

use crate::dialect;
use crate::eval::syntax::{Attribute, Block, Document, Expr};
use crate::finding::Fault;
use crate::graph::{Depends, Rules, Watch};
use crate::load::Store;
use crate::names::CONFIG_FILE;
use crate::repo::{Globs, RepoPath, Site};
use crate::suggest;

const KEYS: [&str; 5] = ["roots", "exclude", "ignore", "group_by", "allow"];
const BLOCKS: [&str; 2] = ["watch", "depends"];

pub(crate) fn read_rules(store: &Store) -> Result<Rules> {
    let path = RepoPath::top().child(CONFIG_FILE);
    let mut rules = Rules::default();
    let Some(code) = dialect::code_at(store, &path) else {
        return Ok(rules);
    };
    let document = &code.map_err(|cause| anyhow!("{path} {cause}"))?.document;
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
            document,
            start: Site {
                file: path.clone(),
                line: item.line(),
            },
        };
        for attribute in &item.parsed().body.attributes {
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
        for block in &item.parsed().body.blocks {
            source.read_block(block, &mut rules)?;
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
    fn read_key(&self, attribute: &Attribute, rules: &mut Rules) -> Result<()> {
        match &*attribute.name {
            "roots" => rules.roots = self.globs(attribute)?,
            "exclude" => rules.exclude = self.globs(attribute)?,
            "ignore" => rules.ignore = self.globs(attribute)?,
            "group_by" => rules.group_by = self.globs(attribute)?,
            "allow" => rules.allow = self.faults(attribute)?,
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
                self.check_shape(block, &["roots", "on"])?;
                rules.depends.push(Depends {
                    roots: self.required(block, "roots")?,
                    on: self.required(block, "on")?,
                    site: self.start.clone(),
                });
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
    fn fault(&self, line: u32, word: &str, message: String) -> Error {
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

    fn optional(&self, block: &Block, key: &str) -> Result<Option<Globs>> {
        block
            .body
            .attribute(key)
            .map(|attribute| self.globs(attribute))
            .transpose()
    }

    fn required(&self, block: &Block, key: &str) -> Result<Globs> {
        let missing = || {
            self.fault(
                0,
                &block.kind,
                format!("a `{}` block needs `{key} = [\"…\"]`", block.kind),
            )
        };
        self.optional(block, key)?.ok_or_else(missing)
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
