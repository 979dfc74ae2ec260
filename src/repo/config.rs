//! Git's configuration, as far as it bears on reading a repository.

/// Every setting, the weakest first. Git writes a key's section and its last name in lower case.
#[derive(Clone, Default)]
pub(super) struct Config {
    /// A key that stands alone has no value.
    settings: Vec<(String, Option<String>)>,
}

impl Config {
    pub(super) fn new(settings: Vec<(String, Option<String>)>) -> Self {
        Self { settings }
    }

    fn last(&self, key: &str) -> Option<&Option<String>> {
        let (_, value) = self.settings.iter().rfind(|(other, _)| other == key)?;
        Some(value)
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.last(key)?.as_deref()
    }

    pub(super) fn switch(&self, key: &str) -> Option<bool> {
        let Some(value) = self.last(key)? else {
            return Some(true);
        };
        let value = value.to_lowercase();
        Some(!matches!(&*value, "false" | "no" | "off" | "0" | ""))
    }

    /// Each `NAME` that has a key `section.NAME.setting` for one of `settings`, once.
    fn subsections(&self, section: &str, settings: &[&str]) -> Vec<&str> {
        let mut names = Vec::new();
        for (key, _) in &self.settings {
            if let Some((first, rest)) = key.split_once('.')
                && let Some((name, setting)) = rest.rsplit_once('.')
                && first == section
                && settings.contains(&setting)
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
        names
    }

    pub(super) fn filters(&self) -> Vec<&str> {
        self.subsections("filter", &["clean", "smudge", "process", "required"])
    }

    pub(super) fn remotes(&self) -> Vec<&str> {
        self.subsections("remote", &["url", "pushurl"])
    }

    /// The remote that has what a partial clone left out.
    pub(super) fn promisor(&self) -> Option<&str> {
        let mut remotes = self.remotes().into_iter();
        remotes
            .find(|name| self.switch(&format!("remote.{name}.promisor")) == Some(true))
            .or_else(|| self.text("extensions.partialclone"))
    }

    pub(super) fn is_partial_clone(&self) -> bool {
        self.promisor().is_some()
    }

    /// `url` after the longest `url.BASE.insteadOf` that starts it.
    pub(super) fn rewrite_url(&self, url: &str) -> String {
        let mut rewritten = url.to_owned();
        let mut longest = 0;
        for (key, value) in &self.settings {
            if let Some(rest) = key.strip_prefix("url.")
                && let Some(base) = rest.strip_suffix(".insteadof")
                && let Some(prefix) = value
                && let Some(tail) = url.strip_prefix(prefix)
                && prefix.len() > longest
            {
                longest = prefix.len();
                rewritten = format!("{base}{tail}");
            }
        }
        rewritten
    }
}
