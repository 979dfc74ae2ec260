//! The record of all that a deployment asked of the repository. If no answer differs, it is unaffected.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::file_set::FileSet;
use super::via::Via;
use crate::repo::Site;

/// What an input belongs to: the root itself, or a module instance, include or template that another input opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ScopeId(u32);

impl ScopeId {
    pub(crate) const ROOT: Self = Self(0);

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Which differences in a file count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aspect {
    /// Only a link or submodule that changes where the path leads.
    Route,
    Existence,
    /// The values of these variables in a variable file, or of these tools in a version file.
    Keys(Arc<[Arc<str>]>),
    /// Its content, but under `--ignore-cosmetic` not its comments or layout.
    Syntax,
    Content,
    ContentAndMode,
}

impl Aspect {
    /// Whether it matters if one of `files` is executable. It does for a module's files, since a script may be run.
    pub(crate) fn sees_mode(&self, files: &FileSet) -> bool {
        *self == Self::ContentAndMode || files.module().is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub(crate) scope: ScopeId,
    /// The scope of what these files ask for in their turn. Several inputs may open one scope.
    pub(crate) opens: Option<ScopeId>,
    pub(crate) via: Via,
    /// `None` where no line asks for the files: for a module's own, and for `--watch`.
    pub(crate) site: Option<Site>,
    pub(crate) files: FileSet,
    pub(crate) aspect: Aspect,
    /// The files may not be used at all. A root that only guesses select is `assumed`.
    pub(crate) is_guess: bool,
    /// Nobody expects a file here, so listings of inputs leave it out. A change here still selects.
    pub(crate) is_incidental: bool,
}

impl Input {
    /// Whether it comes from a guess about a loose file.
    pub(crate) fn is_loose(&self) -> bool {
        self.is_guess && matches!(self.via, Via::Variable | Via::Backend | Via::VarFile)
    }

    /// Whether discovery gives it to the root, and no code of the root asks for it.
    pub(crate) fn is_given(&self) -> bool {
        matches!(self.files, FileSet::Watched(_)) || (self.is_loose() && !self.is_incidental)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inputs {
    all: Vec<Input>,
    /// How many scopes there are besides the root.
    opened: u32,
}

impl Inputs {
    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Input> {
        self.all.iter()
    }

    /// Those that are worth showing to a person.
    pub(crate) fn listed(&self) -> impl Iterator<Item = &Input> {
        self.iter().filter(|input| !input.is_incidental)
    }

    pub(crate) fn push(&mut self, input: Input) {
        self.all.push(input);
    }

    /// `keep` may also change an input. It must keep those that open a scope.
    pub(crate) fn retain_mut(&mut self, keep: impl FnMut(&mut Input) -> bool) {
        self.all.retain_mut(keep);
    }

    pub(crate) fn new_scope(&mut self) -> ScopeId {
        self.opened += 1;
        ScopeId(self.opened)
    }

    /// Adds inputs that were recorded apart, with `scope` in the place of their root.
    pub(crate) fn absorb(&mut self, other: &Self, scope: ScopeId) {
        let shift = self.opened;
        let moved = |own: ScopeId| {
            if own == ScopeId::ROOT {
                scope
            } else {
                ScopeId(own.0 + shift)
            }
        };
        for input in other.iter() {
            self.all.push(Input {
                scope: moved(input.scope),
                opens: input.opens.map(moved),
                ..input.clone()
            });
        }
        self.opened += other.opened;
    }

    /// Drops repeats and sorts by position, so that no reason depends on the order of evaluation.
    pub(crate) fn tidy(&mut self) {
        self.all
            .sort_by(|a, b| (&a.site, a.via).cmp(&(&b.site, b.via)));
        let mut is_first = Vec::with_capacity(self.all.len());
        let mut seen = FxHashSet::default();
        for run in self
            .all
            .chunk_by(|a, b| (a.via, &a.site) == (b.via, &b.site))
        {
            // Most lines ask one question, which needs no hashing.
            is_first.extend(run.iter().map(|input| run.len() == 1 || seen.insert(input)));
        }
        let mut is_first = is_first.into_iter();
        self.all.retain(|_| is_first.next().unwrap_or(true));
        self.all.shrink_to_fit();
    }

    /// The best chain to each scope: one without a guess if there is one, and then the shortest.
    pub(crate) fn chains(&self) -> Chains<'_> {
        let scopes = self.opened as usize + 1;
        let mut opening: Vec<Vec<&Input>> = vec![Vec::new(); scopes];
        for input in self.iter().filter(|input| input.opens.is_some()) {
            opening[input.scope.index()].push(input);
        }
        let mut search = ChainSearch {
            opening,
            ends: vec![ChainEnd::default(); scopes],
            reached: vec![ScopeId::ROOT],
        };
        search.spread(Guesses::Avoided);
        search.spread(Guesses::Taken);
        Chains { ends: search.ends }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Guesses {
    Avoided,
    Taken,
}

/// A breadth-first search over scopes.
struct ChainSearch<'a> {
    /// For each scope, its inputs that open another.
    opening: Vec<Vec<&'a Input>>,
    ends: Vec<ChainEnd<'a>>,
    reached: Vec<ScopeId>,
}

impl<'a> ChainSearch<'a> {
    fn spread(&mut self, guesses: Guesses) {
        let mut next = 0;
        while let Some(&scope) = self.reached.get(next) {
            for input in self.opening[scope.index()].clone() {
                if !input.is_guess || guesses == Guesses::Taken {
                    self.reach(input, guesses);
                }
            }
            next += 1;
        }
    }

    fn reach(&mut self, first: &'a Input, guesses: Guesses) {
        let mut pending = vec![first];
        while let Some(input) = pending.pop() {
            let Some(scope) = input.opens else { continue };
            if scope == ScopeId::ROOT || self.ends[scope.index()].opener.is_some() {
                continue;
            }
            self.ends[scope.index()] = ChainEnd {
                opener: Some(input),
                length: self.ends[input.scope.index()].length + usize::from(input.via != Via::Own),
                is_guess: guesses == Guesses::Taken,
                position: self.reached.len(),
            };
            self.reached.push(scope);
            // A scope that this one only repeats is no step further away.
            let inner = self.opening[scope.index()].iter();
            pending.extend(inner.filter(|input| input.via == Via::Own));
        }
    }
}

/// How each input is reached from the root.
pub(crate) struct Chains<'a> {
    ends: Vec<ChainEnd<'a>>,
}

#[derive(Clone, Default)]
struct ChainEnd<'a> {
    opener: Option<&'a Input>,
    length: usize,
    is_guess: bool,
    /// How many scopes the search reached before this one.
    position: usize,
}

impl<'a> Chains<'a> {
    /// `last`, and then each input on the way back to the root.
    pub(crate) fn back_from(&self, last: &'a Input) -> impl Iterator<Item = &'a Input> {
        std::iter::successors(Some(last), |input| self.ends[input.scope.index()].opener)
    }

    /// How many steps a reason that ends in `last` has.
    pub(crate) fn length(&self, last: &Input) -> usize {
        self.ends[last.scope.index()].length + usize::from(last.via != Via::Own)
    }

    /// Orders chains of one length by where their first steps are written.
    pub(crate) fn position(&self, last: &Input) -> usize {
        self.ends[last.scope.index()].position
    }

    pub(crate) fn is_guess(&self, last: &Input) -> bool {
        last.is_guess || self.ends[last.scope.index()].is_guess
    }
}
