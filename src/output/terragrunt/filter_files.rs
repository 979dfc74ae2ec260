//! `.terragrunt-filters` and `.terragrunt-excludes`, which Terragrunt joins to our flags unasked.

use super::{Style, Terragrunt};
use crate::repo::{PathPattern, RepoPath, Site};
use crate::warning::{Code, Warning, some_of};

/// Those in the directory where Terragrunt starts.
pub(super) struct FilterFiles {
    start: RepoPath,
    filters: Vec<Line>,
    excludes: Vec<Line>,
}

struct Line {
    text: String,
    site: Site,
}

impl FilterFiles {
    pub(super) fn read(terragrunt: Terragrunt<'_>, start: &RepoPath) -> Self {
        let filters = match terragrunt.style {
            Style::Filter => lines(terragrunt, &start.child(".terragrunt-filters")),
            Style::IncludeDir | Style::Queue => Vec::new(),
        };
        Self {
            start: start.clone(),
            filters,
            excludes: lines(terragrunt, &start.child(".terragrunt-excludes")),
        }
    }

    /// Turns off a filters file that would add units, and repeats the lines with which it takes some away.
    pub(super) fn overriding_flags(&self) -> Vec<String> {
        if self.filters.iter().all(Line::is_negation) {
            return Vec::new();
        }
        let mut flags = vec!["--no-filters-file".to_owned()];
        for line in self.filters.iter().filter(|line| line.is_negation()) {
            flags.push(format!("--filter={}", without_padding(&line.text)));
        }
        flags
    }

    pub(super) fn warnings(&self, units: &[&RepoPath]) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for line in self.filters.iter().filter(|line| line.is_negation()) {
            let query = without_padding(&line.text);
            let terms: Vec<Term> = query.split('|').filter_map(Term::parse).collect();
            warnings.extend(self.warning(line, &terms, units));
        }
        for line in &self.excludes {
            let term = Term {
                is_negated: true,
                test: Test::Path(pattern(&line.text)),
            };
            warnings.extend(self.warning(line, &[term], units));
        }
        warnings
    }

    /// A unit runs only if all the `terms` of `line` hold for it.
    fn warning(&self, line: &Line, terms: &[Term], units: &[&RepoPath]) -> Option<Warning> {
        let mut excluded = units.to_vec();
        excluded.retain(|unit| !terms.iter().all(|term| term.holds_for(unit, &self.start)));
        if excluded.is_empty() {
            return None;
        }
        let cause = format!(
            "this keeps Terragrunt from running units that are affected: {}",
            some_of(excluded)
        );
        let cure = "Plan them separately, or name them under `exclude` in .tfaffected.hcl";
        Some(
            Warning::new(Code::Excluded, cause)
                .with_cure(cure)
                .at(&line.site),
        )
    }
}

impl Line {
    fn is_negation(&self) -> bool {
        self.text.starts_with('!')
    }
}

/// All but comments and empty lines.
fn lines(terragrunt: Terragrunt<'_>, file: &RepoPath) -> Vec<Line> {
    let content = (terragrunt.read)(file).unwrap_or_default();
    let mut lines = Vec::new();
    for (line, text) in (1..).zip(content.trim_start_matches('\u{feff}').lines()) {
        let text = text.trim();
        if !text.is_empty() && !text.starts_with('#') {
            let site = Site {
                file: file.clone(),
                line,
            };
            lines.push(Line {
                text: text.to_owned(),
                site,
            });
        }
    }
    lines
}

/// Spaces around an operator mean nothing, and would not survive `$(…)`.
fn without_padding(query: &str) -> String {
    const OPERATORS: [char; 3] = ['|', '!', '='];
    let mut tight = String::new();
    for piece in query.split_inclusive(OPERATORS) {
        let operand = piece.trim_end_matches(OPERATORS);
        tight.push_str(operand.trim());
        tight.push_str(&piece[operand.len()..]);
    }
    tight
}

/// One of the parts of a filter that `|` joins.
struct Term {
    is_negated: bool,
    test: Test,
}

enum Test {
    Path(PathPattern),
    Name(PathPattern),
    IsUnit,
    IsStack,
}

impl Term {
    /// `None` for one that asks about git, the graph or what a unit reads.
    fn parse(text: &str) -> Option<Self> {
        let operand = text.trim_start_matches('!');
        let braced = operand
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'));
        let test = match (braced, operand.split_once('=')) {
            (Some(path), _) => Test::Path(pattern(path)),
            _ if operand.contains("...") || operand.starts_with('[') => return None,
            (_, Some(("name", name))) => Test::Name(pattern(name)),
            (_, Some(("type", "unit"))) => Test::IsUnit,
            (_, Some(("type", "stack"))) => Test::IsStack,
            (_, Some(_)) => return None,
            _ if operand.contains('/') => Test::Path(pattern(operand)),
            _ => Test::Name(pattern(operand)),
        };
        Some(Self {
            is_negated: text.starts_with('!'),
            test,
        })
    }

    fn holds_for(&self, unit: &RepoPath, start: &RepoPath) -> bool {
        let passes = match &self.test {
            Test::Path(pattern) => pattern.matches(&unit.relative_to(start)),
            Test::Name(pattern) => pattern.matches(unit.name()),
            Test::IsUnit => true,
            Test::IsStack => false,
        };
        passes != self.is_negated
    }
}

/// To Terragrunt, `**` is any text, so `**/a` needs a folder in front of `a`.
fn pattern(glob: &str) -> PathPattern {
    let glob = glob.trim_start_matches("./").trim_end_matches('/');
    PathPattern::glob(glob.replace("**", &format!("*{}", PathPattern::ANYTHING)))
}
