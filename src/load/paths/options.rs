//! The options among the words of Terraform's command line.

use crate::eval::{HOLE, Value};

/// Each `-option=value` and `-option value`, without the dashes.
pub(crate) fn options(words: &[Value]) -> Vec<(String, Value)> {
    let mut options = Vec::new();
    for (index, word) in words.iter().enumerate() {
        for text in word.alternatives().iter().filter_map(Value::to_text) {
            if !text.starts_with('-') {
                continue;
            }
            if let Some((option, value)) = text.trim_start_matches('-').split_once(['=', ' ']) {
                options.push((option.to_owned(), Value::text(value)));
                continue;
            }
            // In a list of unknown length, one element stands for all the words, so any of them may come next.
            let next = words.get(index + 1).unwrap_or(word);
            let option = text.trim_matches(['-', HOLE]);
            let values = next
                .alternatives()
                .iter()
                .filter(|value| !value.any_text(&|text| text.starts_with('-')));
            options.extend(values.map(|value| (option.to_owned(), value.clone())));
        }
    }
    options
}
