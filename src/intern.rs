//! Shared strings for text that comes up again and again, such as a name in HCL or the path of an included file.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

const SLOTS: usize = 1024;

thread_local! {
    /// Each text has one slot, from which a later one may push it out. So this needs no lock and never grows.
    static RECENT: RefCell<Vec<Option<Arc<str>>>> = RefCell::new(vec![None; SLOTS]);
}

/// `text` as a shared string, which is most often one that exists already.
pub(crate) fn shared(text: &str) -> Arc<str> {
    RECENT.with_borrow_mut(|recent| {
        match &mut recent[FxBuildHasher.hash_one(text) as usize % SLOTS] {
            Some(earlier) if **earlier == *text => earlier.clone(),
            slot => slot.insert(text.into()).clone(),
        }
    })
}
