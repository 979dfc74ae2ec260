//! Which directories of `.tf` files are roots. Nothing in the language says so.

use crate::eval::Value;
use crate::eval::syntax::{Block, Body, Expr};
use crate::load::module::{Module, Part};
use crate::load::{Use, Uses};
use crate::names;
use crate::repo::Unreadable;

/// A reason for a directory to be a root, which what others do with it may overrule.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Backend,
    /// A backend block with no settings, which a wrapper may fill in.
    EmptyBackend,
    /// A provider block or an automatic variable file.
    Provider,
}

pub(super) fn claim(own: &Module) -> Option<Claim> {
    let is_in_library = names::is_in_library(&own.dir);
    if let Some(&(part, backend)) = own.backends().first() {
        if is_in_library && has_placeholder(part, backend) {
            return None;
        }
        let is_empty = backend.body == Body::default();
        return Some(if is_empty {
            Claim::EmptyBackend
        } else {
            Claim::Backend
        });
    }
    if is_in_library {
        return None;
    }
    let has_provider = own.parts_of("provider").next().is_some();
    let has_values = !own.files.is_empty() && own.automatic_variable_files().next().is_some();
    (has_provider || has_values || may_hide_backend(own)).then_some(Claim::Provider)
}

/// A file that is too large to read or cannot be split into blocks may hold anything, and so may a broken `terraform` block.
fn may_hide_backend(own: &Module) -> bool {
    let mut causes = own.listing.unreadable.iter().map(|(_, cause)| cause);
    causes.any(|cause| *cause != Unreadable::Absent)
        || own
            .files
            .iter()
            .any(|file| file.document().whole_fault().is_some())
        || own.parts_of("terraform").any(Part::is_broken)
}

/// Whether something must be filled in before the backend can be used: `{{name}}`, `$name`, `${name}` or `@NAME@`.
fn has_placeholder(part: Part<'_>, backend: &Block) -> bool {
    // A backend takes no variables, so here even `${name}` is left for something else to fill in.
    let is_placeholder = |text: &str| names::has_placeholder(text) || text.contains("${");
    let mut found = part.is_broken();
    backend.body.walk_attributes(&mut |attribute| {
        attribute.value.walk(&mut |node| {
            found |= matches!(node, Expr::Literal(Value::Text(text)) if is_placeholder(text));
        });
        found |= attribute
            .value
            .references()
            .iter()
            .any(|reference| reference.names.is_empty());
    });
    found
}

pub(super) fn stands(claim: Claim, own: &Module, uses: &Uses<'_>) -> bool {
    let dir = &own.dir;
    let is_only_quoted =
        !own.files.is_empty() && own.files.iter().all(|file| uses.is_quoted(&file.path));
    match claim {
        // A complete root stays one, even if another root reads all of its text.
        Claim::Backend if is_only_quoted && !uses.has_work_of_its_own(own) => false,
        Claim::Backend => !uses.has(dir, &[Use::Source]),
        _ if is_only_quoted => false,
        Claim::EmptyBackend => !uses.has(dir, &[Use::Source, Use::PinnedSource]),
        Claim::Provider if uses.has(dir, &[Use::Called, Use::Source, Use::PinnedSource]) => false,
        Claim::Provider => {
            let is_linked = own
                .files
                .iter()
                .any(|file| file.path.dir() == *dir && uses.is_linked(&file.path));
            // Shared files are not kept beside values for one deployment of them.
            let has_own_values = own
                .automatic_variable_files()
                .any(|file| !uses.is_linked(file));
            !is_linked || has_own_values || uses.has_work_of_its_own(own)
        }
    }
}
