//! What a clone's remotes tell about which repository it is.

use git2::Repository;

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
    pub(super) fn of(repository: &Repository) -> Self {
        let mut remotes = Self::default();
        let Ok(names) = repository.remotes() else {
            return remotes;
        };
        for name in names.iter_bytes() {
            let name = String::from_utf8_lossy(name);
            for url in urls_of(repository, &name) {
                remotes.paths.extend(HostedPath::of_remote(&url));
            }
            let default_branch = default_branch_of(repository, &name);
            remotes.default_branches.extend(default_branch);
        }
        if remotes.default_branches.is_empty() {
            remotes.branches = branches_of(repository);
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
fn default_branch_of(repository: &Repository, remote: &str) -> Option<String> {
    let prefix = format!("refs/remotes/{remote}/");
    let head = repository.find_reference(&format!("{prefix}HEAD")).ok()?;
    let target = String::from_utf8_lossy(head.symbolic_target_bytes()?);
    target.strip_prefix(&prefix).map(str::to_owned)
}

fn branches_of(repository: &Repository) -> Vec<String> {
    let mut names = Vec::new();
    for reference in repository.references().into_iter().flatten().flatten() {
        let full = String::from_utf8_lossy(reference.name_bytes());
        let of_remote = full
            .strip_prefix("refs/remotes/")
            .and_then(|rest| Some(rest.split_once('/')?.1));
        names.extend(
            full.strip_prefix("refs/heads/")
                .or(of_remote)
                .map(str::to_owned),
        );
    }
    names
}

/// The URL as it is written and as `insteadOf` rewrites it, since either may be the one that others use.
fn urls_of(repository: &Repository, remote: &str) -> Vec<String> {
    let mut urls = Vec::new();
    if let Ok(config) = repository.config()
        && let Ok(written) = config.get_string(&format!("remote.{remote}.url"))
    {
        urls.push(written);
    }
    if let Ok(remote) = repository.find_remote(remote) {
        urls.push(String::from_utf8_lossy(remote.url_bytes()).into_owned());
    }
    urls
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

    fn clone_of(urls: &[&str]) -> (tempfile::TempDir, Repository) {
        let dir = tempfile::tempdir().unwrap();
        let repository = Repository::init(dir.path()).unwrap();
        for (index, url) in urls.iter().enumerate() {
            repository.remote(&format!("r{index}"), url).unwrap();
        }
        (dir, repository)
    }

    fn remotes(urls: &[&str]) -> Remotes {
        let (_dir, repository) = clone_of(urls);
        Remotes::of(&repository)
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
        let (_dir, repository) = clone_of(&["git@github.com:acme/infra"]);
        let defaults = || {
            let remotes = Remotes::of(&repository);
            let mut names = vec!["HEAD", "main", "refs/heads/master", "refs/heads/trunk"];
            names.retain(|name| remotes.is_default_branch(name));
            names
        };
        assert_eq!(defaults(), ["HEAD", "main", "refs/heads/master"]);
        repository
            .reference_symbolic("refs/remotes/r0/HEAD", "refs/remotes/r0/trunk", false, "")
            .unwrap();
        assert_eq!(defaults(), ["HEAD", "refs/heads/trunk"]);
    }
}
