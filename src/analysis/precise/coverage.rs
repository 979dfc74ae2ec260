//! Whether a deployment's descriptions show all that each changed file can do to it.
//!
//! They show code, variables, the files that expressions read, and which resources are handed a file. They cannot show
//! what a hook or a tool makes of a file, so equal descriptions prove nothing when one of those has changed.

use super::edits::Edits;
use crate::graph::{Aspect, ChangeSet, ChangedFile, Deployment, FileSet, Hit, Input, Via};
use crate::load::residual::{Describer, Description, Terms};
use crate::names;
use crate::repo::{ChangeKind, RepoPath, Site};
use crate::select::Doubt;

pub(super) struct Coverage<'a> {
    changes: &'a ChangeSet,
    uses: Vec<(Hit<'a>, Use)>,
    /// The places on the way to each changed file that is asked for.
    asking_sites: Vec<&'a Site>,
}

/// What a deployment does with a changed file.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// Terraform loads it, as a module's file or as a variable file.
    Terraform,
    Wrapper,
    /// An expression or a data source asks for it.
    Asked,
    /// A block gives its path to a provider.
    Handed,
    /// A module owns it. That is covered only if it is also used in a way that is.
    Owned,
}

impl<'a> Coverage<'a> {
    /// Fails when no description could cover one of `hits`.
    pub(super) fn new(
        deployment: &'a Deployment,
        changes: &'a ChangeSet,
        edits: &Edits,
        hits: &[Hit<'a>],
    ) -> Result<Self, Doubt> {
        let chains = deployment.inputs.chains();
        let mut uses = Vec::new();
        for hit in hits {
            let file = &changes[hit.change];
            let is_guessed_code =
                |input: &Input| input.is_guess && input.opens.is_some() && input.via != Via::Read;
            let is_plain = |how: &Use| {
                (*how == Use::Handed || !edits.changes_nature(hit.change))
                    && !chains.back_from(hit.input).any(is_guessed_code)
            };
            match use_of(deployment, hit, file, edits).filter(is_plain) {
                Some(how) => uses.push((*hit, how)),
                None => return Err(Doubt::File(file.path().clone())),
            }
        }

        let used = uses.iter().filter(|(_, how)| *how != Use::Owned);
        let used: rustc_hash::FxHashSet<_> = used.map(|(hit, _)| hit.change).collect();
        if let Some((hit, _)) = uses.iter().find(|(hit, _)| !used.contains(&hit.change)) {
            return Err(Doubt::File(changes[hit.change].path().clone()));
        }

        let asking = uses.iter().filter(|(_, how)| *how == Use::Asked);
        let on_the_way = asking.flat_map(|(hit, _)| chains.back_from(hit.input));
        let asking_sites = on_the_way.filter_map(|input| input.site.as_ref()).collect();
        Ok(Self {
            changes,
            uses,
            asking_sites,
        })
    }

    /// A describer that knows whether a path which it cannot follow may name a changed file.
    pub(super) fn describer<'t>(&self, terms: &'t Terms) -> Describer<'t> {
        let mut describer = Describer::new(terms);
        for site in &self.asking_sites {
            describer.note_changed_data(Site::clone(site));
        }
        for (hit, _) in self.uses.iter().filter(|(_, how)| *how == Use::Handed) {
            if let Some(site) = &hit.input.site {
                describer.note_handed_file(site.clone(), self.changes[hit.change].path().clone());
            }
        }
        if self.uses.iter().any(|(_, how)| *how == Use::Owned) {
            describer.note_changed_own_data();
        }
        describer.has_only_code_changed = self.uses.iter().all(|(hit, how)| {
            let file = &self.changes[hit.change];
            *how == Use::Terraform
                && names::is_module_file(file.path().name())
                && !file.leaf.redirects
        });
        describer
    }

    pub(super) fn check_against(&self, old: &Description, new: &Description) -> Result<(), Doubt> {
        for (hit, how) in &self.uses {
            let is_covered = match how {
                Use::Terraform | Use::Owned => !old.has_hidden_module && !new.has_hidden_module,
                Use::Asked => self.is_asked_by_expression(hit, old, new),
                Use::Handed => hit
                    .input
                    .site
                    .as_ref()
                    .is_some_and(|site| new.handing_sites.contains(site)),
                Use::Wrapper => true,
            };
            if !is_covered {
                return Err(Doubt::File(self.changes[hit.change].path().clone()));
            }
        }
        Ok(())
    }

    fn is_asked_by_expression(&self, hit: &Hit<'_>, old: &Description, new: &Description) -> bool {
        let file = &self.changes[hit.change];
        let Some(site) = &hit.input.site else {
            return false;
        };
        if hit.input.aspect == Aspect::Existence || file.leaf.redirects {
            return new.searches.contains(site);
        }
        if file.kind == ChangeKind::Deleted {
            return new.searches.contains(site)
                && old.reads.iter().any(|(_, read)| read == file.path());
        }
        new.reads.contains(&(site.clone(), file.path().clone()))
    }
}

/// `None` for a use that no description shows.
fn use_of(
    deployment: &Deployment,
    hit: &Hit<'_>,
    file: &ChangedFile,
    edits: &Edits,
) -> Option<Use> {
    let (input, path) = (hit.input, file.path());
    let as_values = || edits.has_plain_values(hit.change).then_some(Use::Terraform);
    let settings = deployment
        .environment
        .as_ref()
        .map(|environment| &environment.settings);
    // Terraform goes by the name of a link, and not by that of its target.
    let loaded_as = match (input.via, &input.site) {
        (Via::Symlink, Some(link)) => &link.file,
        _ => path,
    };
    let name = loaded_as.name();
    match input.via {
        _ if settings
            .is_some_and(|settings| settings.backend_files().any(|file| file == loaded_as)) =>
        {
            None
        }
        Via::Read | Via::Search => Some(Use::Asked),
        Via::Archive | Via::Argument => Some(Use::Handed),
        Via::Include => Some(Use::Wrapper),
        // A link on the way to a module, whose code is described wherever it leads.
        Via::Module if file.leaf.redirects && matches!(input.files, FileSet::File(_)) => {
            Some(Use::Terraform)
        }
        Via::VarFile | Via::Variable => as_values(),
        Via::Own | Via::Module | Via::Source | Via::Unit | Via::Symlink => {
            let is_passed = settings.is_some_and(|settings| settings.var_files.contains(loaded_as));
            if names::is_module_file(name) {
                Some(Use::Terraform)
            } else if is_wrappers_own(deployment, loaded_as) {
                Some(Use::Wrapper)
            } else if is_passed
                || (names::is_automatic_variable_file(name) && is_beside_code(input, loaded_as))
            {
                as_values()
            } else {
                (name != names::LOCK_FILE).then_some(Use::Owned)
            }
        }
        _ => None,
    }
}

/// Whether `file` is the configuration of the unit, or of a stack or a template that generates it.
fn is_wrappers_own(deployment: &Deployment, file: &RepoPath) -> bool {
    let is_unit_file = names::UNIT_FILES.contains(&file.name());
    match deployment.unit {
        Some(_) => is_unit_file || file.name() == names::UNIT_STACK_FILE,
        None => is_unit_file && file.dir() == deployment.path,
    }
}

/// In a folder below a module, Terraform loads no variable file unasked.
fn is_beside_code(input: &Input, file: &RepoPath) -> bool {
    input.files.module().is_none_or(|dir| *dir == file.dir())
}
