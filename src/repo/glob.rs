//! The globs that users give, in options and in `.tfaffected.hcl`.

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::path::RepoPath;

/// The characters that have a meaning in a glob.
pub(super) const SPECIAL: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

/// Globs from the top of the repository, in which `*` stops at `/` and `**` does not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    texts: Vec<String>,
    set: GlobSet,
}

impl Globs {
    pub(crate) fn new<S: AsRef<str>>(globs: impl IntoIterator<Item = S>) -> Result<Self> {
        let mut texts = Vec::new();
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            let given = glob.as_ref();
            let text = given.trim_start_matches("./").trim_matches('/');
            let text = if text == "." { "" } else { text };
            let built = GlobBuilder::new(text)
                .literal_separator(true)
                .backslash_escape(true)
                .build()
                .map_err(|error| anyhow!("{given:?} is not a valid glob: {}", error.kind()))?;
            set.add(built);
            texts.push(text.to_owned());
        }
        Ok(Self {
            texts,
            set: set.build()?,
        })
    }

    pub(crate) fn texts(&self) -> &[String] {
        &self.texts
    }

    /// Each glob on its own, with its text.
    pub(crate) fn each(&self) -> impl Iterator<Item = (&str, Self)> {
        let alone = |text| Self::new([text]).ok();
        self.texts
            .iter()
            .filter_map(move |text| Some((text.as_str(), alone(text)?)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub(crate) fn matches(&self, path: &RepoPath) -> bool {
        self.matches_name(path.as_str())
    }

    /// For text that is no path, such as the name of an environment.
    pub(crate) fn matches_name(&self, name: &str) -> bool {
        !self.is_empty() && self.set.is_match(name)
    }

    /// The globs that hold no wildcard.
    pub(crate) fn plain_paths(&self) -> impl Iterator<Item = RepoPath> {
        self.texts
            .iter()
            .filter(|text| !text.contains(SPECIAL))
            .filter_map(|text| RepoPath::parse(text))
    }

    /// The positions in `sorted` of at least those paths at or beneath which a glob matches something, in order.
    ///
    /// A repository may have a rule for each root, and trying each rule on each root would take quadratic time.
    pub(crate) fn candidates<T>(
        &self,
        sorted: &[T],
        path_of: impl Fn(&T) -> &RepoPath,
    ) -> Vec<usize> {
        let mut positions = Vec::new();
        for text in &self.texts {
            // All that a glob matches lies in the directory before its first wildcard.
            let plain = match text.split_once(SPECIAL) {
                Some((start, _)) => start.rsplit_once('/').map_or("", |(dir, _)| dir),
                None => text,
            };
            let Some(dir) = RepoPath::parse(plain) else {
                continue;
            };
            positions.extend(dir.positions_within(sorted, &path_of));
            for above in dir.ancestors().skip(1) {
                positions.extend(above.positions_in(sorted, &path_of));
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// Whether a glob matches the file, or a plain path names a directory above it.
    pub(crate) fn covers(&self, file: &RepoPath) -> bool {
        self.matches(file) || self.plain_paths().any(|dir| dir.contains(file))
    }

    /// Whether a glob names the directory `dir`. `live/**` names `live` too, and only `.` and `**` name the top.
    pub(crate) fn names_dir(&self, dir: &RepoPath) -> bool {
        let mut texts = self.texts.iter().map(String::as_str);
        if dir.is_top() {
            return texts.any(|text| matches!(text, "" | "**"));
        }
        self.matches(dir) || texts.any(|text| text.strip_suffix("/**") == Some(dir.as_str()))
    }
}
