//! How far analysis goes before it widens the answer and warns. docs/limits.md states the same figures.

/// The largest file that is parsed or whose text enters a value.
pub(crate) const FILE_BYTES: usize = 16 << 20;

/// The heaviest value, counting one for each value within and one for each 16 bytes of text.
pub(crate) const VALUE_WEIGHT: usize = 1_000_000;

/// The deepest nesting of collections in a value.
pub(crate) const VALUE_DEPTH: usize = 128;

/// The most combinations of alternatives that one operation tries.
pub(crate) const COMBINATIONS: usize = 4_096;

/// The weight that all the combinations of one operation may have together, unless each is as light as a path.
pub(crate) const COMBINED_WEIGHT: usize = 20_000;

/// The most variants of one value that `jsonencode` and the other encoders write out.
pub(crate) const ENCODED_VARIANTS: usize = 64;

/// The deepest nesting of expressions, counted through locals, variables, templates and read files.
pub(crate) const EVALUATION_DEPTH: usize = 1_000;

/// Evaluation steps for one root.
pub(crate) const EVALUATION_STEPS: usize = 5_000_000;

/// Steps of `--precise` for one deployment at one commit. Past it the deployment is listed.
pub(crate) const DESCRIPTION_STEPS: usize = 2_000_000;

/// Distinct module instances, and generated units, in one root.
pub(crate) const INSTANCES: usize = 10_000;

/// The longest chain of module calls, includes, read files or stacks.
pub(crate) const NESTING: usize = 200;

/// The most deployments that may each read a state which this many others may write. With more, the number of edges
/// would grow with the square of theirs.
pub(crate) const AMBIGUOUS_STATES: usize = 100;

/// Links followed for one path, as on Linux.
pub(crate) const LINKS: usize = 40;

/// The deepest nesting of blocks, brackets, conditionals and directives that is parsed.
pub(crate) const WRITTEN_NESTING: usize = 64;

/// The most operators in one expression that is parsed, apart from those in brackets.
pub(crate) const CHAINED_OPERATORS: usize = 128;

/// The largest top-level block that is parsed. Its tree takes many times as much memory as its text.
pub(crate) const ITEM_BYTES: usize = 4 << 20;

/// The most files that a path with an unknown part is read from. Past it their content is lost.
pub(crate) const GUESSED_FILES: usize = 1_000;

/// Links met while walking one directory for a glob or an archive.
pub(crate) const FOLLOWED_LINKS: usize = 100_000;
