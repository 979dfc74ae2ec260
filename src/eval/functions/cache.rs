//! Remembers what a text gave, because one included file is evaluated for every unit.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::limits::VALUE_WEIGHT;

/// Belongs to one thread, and starts afresh when it holds as much as the heaviest value.
pub(super) struct Cache<T> {
    results: RefCell<FxHashMap<Arc<str>, T>>,
    weight: Cell<usize>,
    weigh: fn(&T) -> usize,
}

impl<T: Clone> Cache<T> {
    pub(super) fn new(weigh: fn(&T) -> usize) -> Self {
        Self {
            results: RefCell::default(),
            weight: Cell::new(0),
            weigh,
        }
    }

    pub(super) fn get(&self, text: Arc<str>, compute: impl FnOnce(&str) -> T) -> T {
        if let Some(result) = self.results.borrow().get(&text) {
            return result.clone();
        }
        let result = compute(&text);
        if self.weight.get() > VALUE_WEIGHT {
            self.results.borrow_mut().clear();
            self.weight.set(0);
        }
        self.weight
            .set(self.weight.get() + text.len() / 16 + (self.weigh)(&result));
        self.results.borrow_mut().insert(text, result.clone());
        result
    }
}
