//! `--format markdown`.

use super::{four_roots, unit};
use crate::support::Repo;

fn comment(repo: &Repo) -> String {
    repo.run(&["--base", "HEAD", "-f", "markdown"]).ok().stdout
}

#[test]
fn removed_roots_come_first_and_the_rest_in_order() {
    let repo = four_roots();
    unit(&repo, "network", &[]);
    unit(&repo, "app", &["../network"]);
    let base = repo.commit();
    repo.edit("network/main.tf")
        .edit("network/terragrunt.hcl")
        .delete("a")
        .write("notes.txt", "");
    repo.git(&["mv", "b", "new"]);
    let expected = format!(
        "\
<!-- tfaffected -->
### 3 roots affected, 1 removed, 1 moved

> [!CAUTION]
> **Removed.** No plan covers these. Their resources stay until they are destroyed from the old commit, in this order.

- **`a`**

> [!IMPORTANT]
> **Moved.** Do not destroy these.

- `b` → `new`

| Wave | Root | Status | Why |
| --: | --- | --- | --- |
| 1 | `network` | changed | `network/main.tf` modified (and 1 more) |
| 1 | `new` | added | `new/backend.tf` added |
| 2 | `app` | dependent | depends on network |

<sub>Apply the waves in order. No root uses 1 changed file. Compared with {base:.10}.</sub>
"
    );
    assert_eq!(comment(&repo), expected);
}

#[test]
fn an_empty_answer_says_so_with_its_warning() {
    let text = comment(&four_roots());
    assert!(
        text.contains("### No root affected\n") && text.contains("- **no-range**: the base"),
        "{text}"
    );
    assert!(!text.contains('|'), "{text}");
}

#[test]
fn a_list_folds_past_15_lines() {
    let repo = four_roots();
    for number in 0..15 {
        repo.backend(&format!("root-{number}"));
    }
    assert!(!comment(&repo).contains("<details>"));
    assert!(
        comment(repo.backend("one-more"))
            .contains("<details><summary>16 roots</summary>\n\n| Wave")
    );
}

#[test]
fn a_huge_report_fits_a_comment_and_counts_what_it_left_out() {
    let repo = Repo::new();
    let long = "é".repeat(100);
    for number in 0..200 {
        repo.backend(&format!("old/{long}{number}"));
    }
    repo.commit();
    repo.delete("old");
    for number in 0..300 {
        unit(&repo, &format!("new/{long}{number}"), &["../nowhere"]);
    }

    let text = comment(&repo);
    assert!(
        (60_000..65_536).contains(&text.len()),
        "{} bytes",
        text.len()
    );
    for (start, total, noun) in [
        ("- **`old/", 200, "removed roots"),
        ("- **dangling", 300, "warnings"),
        ("| 1 |", 300, "roots"),
    ] {
        let shown = text.lines().filter(|line| line.starts_with(start)).count();
        assert!(
            shown > 0 && text.contains(&format!("Left out for size: {} {noun}.", total - shown)),
            "{noun}"
        );
    }
}

#[test]
fn odd_names_stay_text() {
    let repo = four_roots();
    unit(&repo, "x|`y` @team\n<b>", &[]);
    repo.delete("x|`y` @team\n<b>/main.tf");
    let row =
        r"| 1 | `` x\|`y` @team\n<b> `` | added | `` x\|`y` `` `@team\n<b>/terragrunt.hcl` added |";
    assert!(
        comment(&repo).lines().any(|line| line == row),
        "{}",
        comment(&repo)
    );
}
