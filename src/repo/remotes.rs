//! What a clone's remotes tell about which repository it is.

use super::config::Config;

/// The default value knows of no remote, so it rules nothing out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remotes {
    /// The repositories that the remotes name on other machines.
    paths: Vec<HostedPath>,
    /// The branches that the remotes' `HEAD`s point at, where the clone knows them.
    default_branches: Vec<String>,
    /// Every branch of the clone and of its remotes, when none is known to be the default.
    branches: Vec<String>,
}

impl Remotes {
    /// `symbolic_target` gives the ref that a symbolic ref points at, and `branches` the full name of every branch.
    pub(super) fn new(
        config: &Config,
        symbolic_target: impl Fn(&str) -> Option<String>,
        branches: impl Fn() -> Vec<String>,
    ) -> Self {
        let mut remotes = Self::default();
        for name in config.remotes() {
            // Either the URL as it is written or what `insteadOf` makes of it may be the one that others use.
            if let Some(written) = config.text(&format!("remote.{name}.url")) {
                remotes.paths.extend(HostedPath::of_remote(written));
                remotes
                    .paths
                    .extend(HostedPath::of_remote(&config.rewrite_url(written)));
            }
            remotes
                .default_branches
                .extend(recorded_default_branch(name, &symbolic_target));
        }
        if remotes.default_branches.is_empty() {
            remotes.branches = branches()
                .iter()
                .filter_map(|name| branch_of(name))
                .collect();
        }
        remotes
    }

    /// Whether the git URL may name this repository. Hosts are not compared: mirrors and ssh aliases rename them.
    ///
    /// `url` has no `git::`, `//subdir` or query, and may be a shorthand such as `github.com/owner/name`.
    pub(crate) fn may_be(&self, url: &str) -> bool {
        if self.paths.is_empty() {
            return true;
        }
        let Some((host, path)) = split_host(url).or_else(|| url.split_once('/')) else {
            return false;
        };
        let wanted = HostedPath::new(host, path);
        self.paths.iter().any(|known| known.is_same(&wanted))
    }

    pub(crate) fn is_default_branch(&self, name: &str) -> bool {
        if name == "HEAD" {
            return true;
        }
        let name = name.strip_prefix("refs/heads/").unwrap_or(name);
        if self.default_branches.is_empty() {
            USUAL_DEFAULT_BRANCHES.contains(&name)
                || self.branches.iter().any(|branch| branch == name)
        } else {
            self.default_branches.iter().any(|branch| branch == name)
        }
    }
}

/// What to assume when no remote says, the likelier first.
pub(super) const USUAL_DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];

/// The branch that `HEAD` of `remote` pointed at when the clone last asked.
pub(super) fn recorded_default_branch(
    remote: &str,
    symbolic_target: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let prefix = format!("refs/remotes/{remote}/");
    let target = symbolic_target(&format!("{prefix}HEAD"))?;
    target.strip_prefix(&prefix).map(str::to_owned)
}

/// The `main` of `refs/heads/main` and of `refs/remotes/origin/main`.
fn branch_of(full_name: &str) -> Option<String> {
    let name = match full_name.strip_prefix("refs/remotes/") {
        Some(rest) => rest.split_once('/')?.1,
        None => full_name.strip_prefix("refs/heads/")?,
    };
    Some(name.to_owned())
}

/// The host, with any user and port, and the path of `scheme://host/path` or `host:path`. `None` for a local path.
fn split_host(url: &str) -> Option<(&str, &str)> {
    if let Some((scheme, rest)) = url.split_once("://") {
        let (host, path) = rest.split_once('/')?;
        if scheme == "file" || host.is_empty() {
            return None;
        }
        return Some((host, path));
    }
    let (host, path) = url.split_once(':')?;
    let is_drive_letter = host.len() == 1;
    if is_drive_letter || host.contains('/') {
        return None;
    }
    Some((host, path))
}

/// The names that lead to a repository on its host, in lower case: `["owner", "name"]`.
#[derive(Clone, Debug)]
struct HostedPath(Vec<String>);

impl HostedPath {
    fn of_remote(url: &str) -> Option<Self> {
        let (host, path) = split_host(url)?;
        Some(Self::new(host, path))
    }

    fn new(host: &str, path: &str) -> Self {
        let path = path.to_lowercase();
        let path = path.trim_end_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path);
        let mut names: Vec<&str> = path.split('/').filter(|name| !name.is_empty()).collect();

        // Azure DevOps has `v3/org/project/name` over ssh, and these over https. The project may be
        // left out when the repository is named after it.
        names.retain(|name| *name != "defaultcollection");
        let starts_with_organization = host.to_lowercase().contains("dev.azure.com");
        let names = match names[..] {
            ["_git", name] => vec![name, name],
            [organization, "_git", name] if starts_with_organization => {
                vec![organization, name, name]
            }
            [ref project @ .., "_git" | "_ssh", name] => [project, &[name]].concat(),
            _ => names,
        };
        Self(names.into_iter().map(str::to_owned).collect())
    }

    /// A host may put names in front of the owner for one protocol only, as in `v3/` and Bitbucket's `scm/`.
    fn is_same(&self, other: &Self) -> bool {
        let both_have_an_owner = self.0.len() >= 2 && other.0.len() >= 2;
        if both_have_an_owner {
            self.0.ends_with(&other.0) || other.0.ends_with(&self.0)
        } else {
            self.0 == other.0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(urls: &[&str]) -> Config {
        let setting =
            |(index, url): (usize, &&str)| (format!("remote.r{index}.url"), Some(url.to_string()));
        Config::new(urls.iter().enumerate().map(setting).collect())
    }

    fn remotes(urls: &[&str]) -> Remotes {
        Remotes::new(&config(urls), |_| None, Vec::new)
    }

    #[test]
    fn a_url_also_counts_as_the_longest_instead_of_rewrites_it() {
        let settings = [
            ("remote.origin.url", "work:infra"),
            ("url.https://example.com/other/.insteadof", "work"),
            ("url.https://example.com/acme/.insteadof", "work:"),
        ];
        let settings = settings.map(|(key, value)| (key.to_owned(), Some(value.to_owned())));
        let remotes = Remotes::new(&Config::new(settings.into()), |_| None, Vec::new);
        assert!(remotes.may_be("example.com/acme/infra"));
        assert!(!remotes.may_be("example.com/other/infra"));
    }

    #[test]
    fn spellings_of_one_repository_match_each_other_and_no_other() {
        let repositories: [&[&str]; 6] = [
            &[
                "https://github.com/acme/infra",
                "https://user:token@example.com:8443/Acme/Infra.git/",
                "git@github.com:acme/infra.git",
                "ssh://git@alias:22/acme/infra.git",
            ],
            &["https://github.com/other/infra.git"],
            &["git@gitlab.com:one/team/live.git"],
            &["git@gitlab.com:two/team/live.git"],
            &[
                "https://org@dev.azure.com/org/project/_git/name",
                "git@ssh.dev.azure.com:v3/org/project/name",
                "https://org.visualstudio.com/DefaultCollection/project/_git/name",
            ],
            &[
                "https://dev.azure.com/org/_git/name",
                "https://org.visualstudio.com/_git/name",
                "org@vs-ssh.visualstudio.com:v3/org/name/name",
            ],
        ];
        for ours in repositories {
            for remote in ours {
                let remotes = remotes(&[remote]);
                for url in repositories.concat() {
                    assert_eq!(remotes.may_be(url), ours.contains(&url), "{remote}, {url}");
                }
            }
        }
    }

    #[test]
    fn a_shorthand_may_name_any_of_the_remotes() {
        let remotes = remotes(&["git@github.com:me/infra", "https://github.com/acme/infra"]);
        assert!(remotes.may_be("github.com/acme/infra"));
        assert!(!remotes.may_be("github.com/acme/modules"));
    }

    #[test]
    fn local_remotes_rule_nothing_out() {
        let remotes = remotes(&["/srv/a:b", "../infra", "file:///srv/infra", "C:/infra"]);
        assert!(remotes.may_be("github.com/acme/modules"));
    }

    #[test]
    fn the_default_branch_is_guessed_only_until_it_is_known() {
        let config = config(&["git@github.com:acme/infra"]);
        let defaults = |target: Option<&str>| {
            let remotes = Remotes::new(&config, |_| target.map(str::to_owned), Vec::new);
            let mut names = vec!["HEAD", "main", "refs/heads/master", "refs/heads/trunk"];
            names.retain(|name| remotes.is_default_branch(name));
            names
        };
        assert_eq!(defaults(None), ["HEAD", "main", "refs/heads/master"]);
        assert_eq!(
            defaults(Some("refs/remotes/r0/trunk")),
            ["HEAD", "refs/heads/trunk"]
        );
    }
}
