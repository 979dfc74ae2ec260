//! The result of loading a directory.

use std::sync::Arc;

use super::module::Module;
use super::record::Usage;
use crate::eval::syntax::Document;
use crate::graph::{Deployment, RootKind};
use crate::repo::{RepoPath, Site};

pub(crate) struct Loaded {
    pub(crate) deployment: Arc<Deployment>,
    pub(crate) usage: Usage,
}

impl Loaded {
    pub(crate) fn modules(&self) -> impl Iterator<Item = &Module> {
        let all = self
            .usage
            .root_modules
            .iter()
            .chain(&self.usage.called_modules);
        all.map(|module| &**module)
    }

    /// Every HCL file of the repository that it loads.
    pub(crate) fn documents(&self) -> impl Iterator<Item = (&RepoPath, &Document)> {
        let of_modules = self
            .modules()
            .flat_map(|module| &module.files)
            .filter(|file| file.generated.is_none())
            .map(|file| (&file.path, file.document()));
        let others = self.usage.documents.iter();
        of_modules.chain(others.map(|(path, document)| (path, &**document)))
    }

    /// Whether the root cannot be planned unless the pipeline gives the variable `name` a value.
    pub(crate) fn requires(&self, name: &str) -> bool {
        let modules = self.usage.root_modules.iter();
        let mut declarations = modules.flat_map(|module| module.definitions("variable", name));
        self.deployment.kind == RootKind::Terraform
            && declarations.any(|declared| declared.attribute("default").is_none())
    }

    /// The variables that a pipeline's `-var-file` can set, with where each is declared.
    pub(crate) fn variables(&self) -> Vec<(&str, Site)> {
        if !matches!(
            self.deployment.kind,
            RootKind::Terraform | RootKind::Terragrunt
        ) {
            return Vec::new();
        }
        let modules = self.usage.root_modules.iter();
        modules
            .flat_map(|module| module.parts_of("variable"))
            .map(|part| (part.item.label(), part.site(0)))
            .collect()
    }
}
