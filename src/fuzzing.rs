//! What the fuzz targets in `fuzz/` call. It is compiled only for them.

use crate::eval::syntax::{Document, Syntax, parse_template};
use crate::eval::{Budget, Constants, Value, evaluate};
use crate::repo::PathPattern;

/// The scanner, the repairs, the lowering and the salvage.
pub fn syntax(bytes: &[u8]) {
    for syntax in [Syntax::Native, Syntax::JsonData] {
        let document = Document::new(bytes, syntax, &Default::default());
        let is_whole = document.fault().is_none();
        for item in document.items() {
            let (kind, label, parsed) = (item.kind(), item.label(), item.parsed());
            // What is read from the text alone must be what the parser finds.
            if let Some(block) = parsed.block().filter(|_| is_whole) {
                assert_eq!((kind, label), (&*block.kind, block.label()));
            }
        }
        assert_eq!(document.meaning().is_some(), is_whole);
    }
}

/// Expressions and templates, with every name unknown. A string that comes out is tried as a glob.
pub fn evaluator(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for template in [
        parse_template(&format!("${{{text}}}")),
        parse_template(&text),
    ]
    .into_iter()
    .flatten()
    {
        let value = evaluate(
            &template,
            &Constants {
                budget: &Budget::default(),
                start: None,
            },
            &[],
        );
        if let Value::Text(path) = value
            && path.len() < 200
        {
            PathPattern::glob(&*path).matches("a/b.txt");
            assert!(
                PathPattern::glob(PathPattern::escape(&path)).matches(&path)
                    || path.contains("\0/")
            );
        }
    }
}
