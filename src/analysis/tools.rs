//! Which program runs a root, and which version of it the repository asks for.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Analysis;
use crate::graph::{Deployment, RootKind, Via};
use crate::load::versions;
use crate::names;
use crate::repo::RepoPath;
use crate::select::{Program, Report, Tool};

/// A version that a file gives to a tool.
struct Pin {
    /// How many folders the file and the root have in common.
    nearness: usize,
    version: String,
}

impl Analysis {
    pub(super) fn name_tools(&self, report: &mut Report) {
        report.roots.par_iter_mut().for_each(|listed| {
            let tool = self.tool_of(&listed.root);
            let units = listed.units.iter_mut().flatten();
            for part in units.chain(&mut listed.environments) {
                part.tool = Some(tool.clone());
            }
            listed.tool = Some(tool);
        });
    }

    fn tool_of(&self, root: &Deployment) -> Tool {
        let (program, name) = match root.kind {
            RootKind::Terragrunt | RootKind::TerragruntStack => (Program::Terragrunt, "terragrunt"),
            RootKind::Terraform if self.is_for_opentofu(root) => (Program::Tofu, "opentofu"),
            RootKind::Terraform | RootKind::Stack => (Program::Terraform, "terraform"),
        };
        Tool {
            program,
            version: self.pin(root, name).map(|pin| pin.version),
        }
    }

    fn is_for_opentofu(&self, root: &Deployment) -> bool {
        let nearness = |tool| self.pin(root, tool).map(|pin| pin.nearness);
        root.has_tofu_files
            || nearness("opentofu") > nearness("terraform")
            || self.is_locked_by_opentofu(&root.path)
    }

    fn is_locked_by_opentofu(&self, root: &RepoPath) -> bool {
        let Some(Ok(code)) = crate::dialect::code_at(&self.store, &root.child(names::LOCK_FILE))
        else {
            return false;
        };
        let mut providers = code.document.items();
        providers.any(|provider| provider.label().starts_with("registry.opentofu.org/"))
    }

    /// From the nearest of the root's version files that names `tool`.
    fn pin(&self, root: &Deployment, tool: &str) -> Option<Pin> {
        let mut files = Vec::new();
        for input in root.inputs.listed() {
            if input.via == Via::Version
                && let Some(site) = &input.site
            {
                let folders = site.file.components().zip(root.path.components());
                let nearness = folders.take_while(|(ours, theirs)| ours == theirs).count();
                files.push((nearness, &site.file));
            }
        }
        files.sort_by_key(|(nearness, file)| (Reverse(*nearness), versions::rank(file)));

        files.into_iter().find_map(|(nearness, file)| {
            let text = self.store.text_at(file)?.ok()?;
            let version = versions::version_of(tool, file, text.as_exact()?)?;
            Some(Pin { nearness, version })
        })
    }
}
