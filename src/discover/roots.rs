//! Which directories are roots. That depends on what the others do with them.

use std::sync::Arc;

use rayon::prelude::*;

use super::survey::Survey;
use crate::graph::Rules;
use crate::load::{Dialect, Use, Uses};
use crate::repo::RepoPath;

#[derive(Clone)]
pub(crate) struct Root {
    pub(crate) survey: Arc<Survey>,
    pub(crate) dialect: &'static dyn Dialect,
}

/// `roots` must be sorted by path.
pub(super) fn find<'r>(roots: &'r [Root], dir: &RepoPath) -> Option<&'r Root> {
    let found = roots.binary_search_by(|root| root.survey.dir().cmp(dir));
    roots.get(found.ok()?)
}

/// Sorted by path.
pub(crate) fn roots(surveys: &[Arc<Survey>], rules: &Rules) -> Vec<Root> {
    let mut uses = Uses::default();
    for survey in surveys {
        uses.add(&survey.loaded);
        for dir in &survey.test_modules {
            uses.add_call(dir);
        }
    }
    let as_root = |survey: &Arc<Survey>| {
        Some(Root {
            dialect: standing_claim(survey, &uses, rules)?,
            survey: survey.clone(),
        })
    };
    let mut roots: Vec<Root> = surveys.par_iter().filter_map(as_root).collect();
    roots.sort_by(|a, b| a.survey.dir().cmp(b.survey.dir()));
    roots
}

fn standing_claim(survey: &Survey, uses: &Uses<'_>, rules: &Rules) -> Option<&'static dyn Dialect> {
    let mut claims = survey.claims.iter().copied();
    if rules.roots.names_dir(survey.dir()) {
        return claims.next();
    }
    if uses.has(survey.dir(), &[Use::Template]) {
        return None;
    }
    // A weaker claim may stand where the first does not: a parent `terragrunt.hcl` may lie in a plain root.
    claims.find(|dialect| dialect.is_root(&survey.own, &survey.loaded, uses))
}
