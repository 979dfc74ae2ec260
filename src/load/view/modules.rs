//! Directories that are opened as modules.

use std::sync::Arc;

use super::origin::Origin;
use crate::graph::{Aspect, FileGlob, FileSet, ScopeId, Via};
use crate::load::module::Module;
use crate::names;
use crate::repo::{RepoPath, Site};

use super::door::View;

pub(crate) struct OpenedModule {
    pub(crate) module: Arc<Module>,
    /// What the module itself asks for is recorded in this scope.
    pub(crate) scope: ScopeId,
}

impl View<'_> {
    /// The files of the root's own directory.
    pub(crate) fn own_module(&self) -> Arc<Module> {
        let module = self.store.module(self.root);
        let site = Site {
            file: self.root.clone(),
            line: 1,
        };
        let origin = Origin::new(ScopeId::ROOT, Via::Own, site);
        self.add_input(
            &origin,
            FileSet::Module(self.root.clone()),
            Aspect::Syntax,
            None,
        );
        self.add_module_links(&module, ScopeId::ROOT);
        module
    }

    /// The module at `path`, which is empty when nothing is there. `None` when a link leaves the repository or loops.
    pub(crate) fn open_module(&self, origin: &Origin, path: &RepoPath) -> Option<OpenedModule> {
        let (dir, _) = self.follow(origin, path)?;
        let module = self.store.module(&dir);
        let key = (origin.clone(), dir.clone());
        if let Some(&scope) = self.scopes.borrow().get(&key) {
            return Some(OpenedModule { module, scope });
        }
        let scope = self.scope_for(origin, &dir);
        let origin = if module.holds_configuration() {
            origin.clone()
        } else {
            origin.in_vain()
        };
        self.add_input(&origin, FileSet::Module(dir), Aspect::Syntax, Some(scope));
        self.add_module_links(&module, scope);
        Some(OpenedModule { module, scope })
    }

    /// Says that the module in `scope` asks for just what it asked for in `earlier`.
    pub(crate) fn repeat_scope(&self, scope: ScopeId, earlier: ScopeId, dir: &RepoPath) {
        if scope != earlier {
            let files = FileSet::Module(dir.clone());
            self.add_input(
                &Origin::own_in(scope, dir),
                files,
                Aspect::Syntax,
                Some(earlier),
            );
        }
    }

    /// Terraform reads the lock file of the directory that it runs in, and no other.
    pub(crate) fn record_lock_file(&self, origin: &Origin, dir: &RepoPath) {
        self.open(origin, &dir.child(names::LOCK_FILE), Aspect::Syntax);
    }

    /// Records what the module's links lead to, and widens for its files that cannot be read.
    fn add_module_links(&self, module: &Module, scope: ScopeId) {
        for (path, cause) in &module.listing.unreadable {
            self.widen_for_unreadable(path, cause);
        }
        let snapshot = &self.store.snapshot;
        for link in &module.listing.links {
            let site = Site {
                file: link.clone(),
                line: 1,
            };
            let origin = Origin::new(scope, Via::Symlink, site);
            let resolved = snapshot.resolve(link);
            let Some(dir) = resolved.node.and_then(|node| snapshot.open(node)) else {
                let is_hcl = names::is_hcl(link.name());
                let aspect = if is_hcl {
                    Aspect::Syntax
                } else {
                    Aspect::ContentAndMode
                };
                if let Some(target) = self.open(&origin, link, aspect)
                    && is_hcl
                {
                    self.record().usage.linked_files.push(target.real);
                }
                continue;
            };
            // A module behind a link counts when it is called, and a link to a parent would take in everything.
            let is_parent = resolved.path.is_some_and(|target| target.contains(link));
            if is_parent || names::holds_configuration(dir) {
                self.resolve(&origin.incidental(), link);
            } else {
                self.take_in(
                    &origin,
                    &FileGlob::all_of(link.clone()),
                    Aspect::ContentAndMode,
                );
            }
        }
    }
}
