//! Takes out of a module's source what may be a secret.

const HIDDEN: &str = "***";

/// The parameters that say which module is meant. Others carry keys, tokens and signatures.
const PLAIN_PARAMETERS: [&str; 5] = ["ref", "version", "depth", "archive", "checksum"];

/// `source` without the user, password and unknown parameters of its URL. `None` when they cannot be told apart.
pub(super) fn without_credentials(source: &str) -> Option<String> {
    let safe = without_parameters(&without_user(source));
    // In an expression such as `format("https://%s@host", "token")`, the secret is not where the URL has its place.
    let is_compound = source
        .split("${")
        .next()
        .is_some_and(|start| start.contains(['"', '\n']));
    let may_hold_secret = safe != source || source.contains('@');
    if is_compound && may_hold_secret {
        return None;
    }
    Some(safe)
}

fn without_user(source: &str) -> String {
    let start = source
        .find("://")
        .map(|at| at + 3)
        .or(source.find("::").map(|at| at + 2))
        .unwrap_or(0);
    let (scheme, rest) = source.split_at(start);
    let authority = rest.split('/').next().unwrap_or_default();
    // A password or an expression may hold a slash, and then the user's part ends further on.
    let has_password = authority
        .split_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let goes_on = !authority.contains('@') && (has_password || authority.contains("${"));
    let user_and_host = if goes_on { rest } else { authority };
    match user_and_host.rsplit_once('@') {
        Some((user, _)) if user != "git" => format!("{scheme}{HIDDEN}{}", &rest[user.len()..]),
        _ => source.to_owned(),
    }
}

fn without_parameters(source: &str) -> String {
    let Some((address, query)) = source.split_once('?') else {
        return source.to_owned();
    };
    let parameters = query
        .split('&')
        .map(|parameter| match parameter.split_once('=') {
            Some((name, value)) if PLAIN_PARAMETERS.contains(&name) => {
                format!("{name}={}", without_parameters_in(value))
            }
            Some((name, _)) => format!("{name}={HIDDEN}"),
            // The `?` of a conditional expression.
            None if parameter.starts_with(' ') => parameter.to_owned(),
            None => HIDDEN.to_owned(),
        });
    format!("{address}?{}", parameters.collect::<Vec<_>>().join("&"))
}

/// A second `?` is a common slip for `&`.
fn without_parameters_in(value: &str) -> String {
    value
        .split_once('?')
        .map_or(value.to_owned(), |(start, _)| format!("{start}?{HIDDEN}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_sources_stay_as_they_are() {
        for source in [
            "../modules/@scope/x",
            "terraform-aws-modules/vpc/aws",
            "git@example.com:us/x.git//vpc?ref=v1&depth=1",
            "git::ssh://git@example.com:22/us/x.git?ref=vpc@1.0",
            "git::https://example.com:8443/us/x.git?ref=vpc@1.0",
            "tfr:///us/vpc/aws?version=1.0",
            "${get_repo_root()}/modules//vpc",
            "local.is_new ? \"../new\" : \"../old\"",
        ] {
            assert_eq!(without_credentials(source).as_deref(), Some(source));
        }
    }

    #[test]
    fn secrets_are_hidden() {
        for (source, expected) in [
            (
                "git::https://me:secret@example.com/x?ref=v1",
                Some("git::https://***@example.com/x?ref=v1"),
            ),
            (
                "https://secret@example.com/x",
                Some("https://***@example.com/x"),
            ),
            (
                "https://me:se@cret@example.com/x",
                Some("https://***@example.com/x"),
            ),
            (
                "https://me:se/c?ret@example.com/x",
                Some("https://***@example.com/x"),
            ),
            (
                "git::me:secret@example.com/x",
                Some("git::***@example.com/x"),
            ),
            (
                "https://${get_env(\"T\", \"se/cret\")}@example.com/x",
                Some("https://***@example.com/x"),
            ),
            (
                "git@example.com:x?sshkey=secret==&ref=v1",
                Some("git@example.com:x?sshkey=***&ref=v1"),
            ),
            (
                "https://example.com/x.zip?secret",
                Some("https://example.com/x.zip?***"),
            ),
            (
                "example.com/x?ref=v1?token=secret",
                Some("example.com/x?ref=v1?***"),
            ),
            ("format(\"https://%s@example.com/x\", \"secret\")", None),
        ] {
            assert_eq!(without_credentials(source).as_deref(), expected, "{source}");
        }
    }
}
