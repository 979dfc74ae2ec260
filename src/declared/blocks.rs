//! Finds the instances of one kind of block in a deployment.

use std::cell::RefCell;

use crate::eval::Value;
use crate::eval::syntax::Name;
use crate::load::Loaded;
use crate::load::module::{Definition, Module};
use crate::load::walk::{Instance, Observer};

/// Something that a block declares, once for each of its instances.
pub(super) trait Declared: Sized {
    /// Whether blocks of this type and first label can declare one. Asking parses nothing.
    fn has_header(kind: &str, label: &str) -> bool;

    /// Whether a block with such a header has the arguments for it. Asking evaluates nothing.
    fn has_arguments(definition: &Definition<'_>) -> bool;

    fn of(block: &BlockInstance<'_>) -> Option<Self>;
}

/// One of the instances that `for_each` or `count` make of a block, or its only one.
pub(super) struct BlockInstance<'a> {
    pub(super) module: &'a Instance<'a>,
    pub(super) definition: &'a Definition<'a>,
    pub(super) bindings: &'a [(Name, Value)],
}

/// `evaluate` must evaluate the root of `loaded` again, and show its blocks to the observer.
pub(super) fn find<T: Declared>(loaded: &Loaded, evaluate: impl FnOnce(&dyn Observer)) -> Vec<T> {
    if !loaded.modules().any(may_declare::<T>) {
        return Vec::new();
    }
    let collector = Collector(RefCell::default());
    evaluate(&collector);
    collector.0.into_inner()
}

fn may_declare<T: Declared>(module: &Module) -> bool {
    module
        .parts()
        .filter(|part| T::has_header(part.item.kind(), part.item.label()))
        .flat_map(|part| module.definitions_from(part))
        .any(|definition| T::has_arguments(&definition))
}

struct Collector<T>(RefCell<Vec<T>>);

impl<T: Declared> Observer for Collector<T> {
    fn wants(&self, kind: &str, label: &str) -> bool {
        T::has_header(kind, label)
    }

    fn observe(&self, module: &Instance<'_>, definition: &Definition<'_>) {
        if !T::has_arguments(definition) {
            return;
        }
        for bindings in module.instances(definition) {
            let block = BlockInstance {
                module,
                definition,
                bindings: &bindings,
            };
            if let Some(declared) = T::of(&block) {
                self.0.borrow_mut().push(declared);
            }
        }
    }
}

impl BlockInstance<'_> {
    /// Null when it is not set.
    pub(super) fn argument(&self, name: &str) -> Value {
        self.module.argument(self.definition, name, self.bindings)
    }

    /// An argument that is missing from a block that did not parse may be there all the same.
    pub(super) fn is_broken(&self) -> bool {
        self.definition.parts().any(|part| part.is_broken())
    }

    /// The block's address within its module, such as `data.archive_file.lambda`.
    pub(super) fn block_address(&self) -> String {
        let part = self.definition.base;
        let mut names = Vec::new();
        if part.item.kind() != "resource" {
            names.push(part.item.kind());
        }
        if let Some(block) = part.block() {
            names.extend(block.labels.iter().map(|label| &**label));
        }
        names.join(".")
    }

    /// The block's address, followed by the instance's key or index if that is known.
    pub(super) fn address(&self) -> String {
        let block = self.block_address();
        let Some((_, each_or_count)) = self.bindings.first() else {
            return block;
        };
        if let Some(key) = each_or_count.get("key").as_exact() {
            return format!("{block}[{key:?}]");
        }
        match each_or_count.get("index").to_number() {
            Some(index) => format!("{block}[{index}]"),
            None => block,
        }
    }
}

/// Providers take an empty string for an argument that is not set.
pub(super) fn is_unset(value: &Value) -> bool {
    *value == Value::Null || value.as_exact() == Some("")
}
