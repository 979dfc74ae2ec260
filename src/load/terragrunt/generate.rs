//! `generate` blocks, whose text Terraform loads beside the module's own files.

use super::config::Config;
use crate::eval::Value;
use crate::eval::syntax::Hints;
use crate::load::names;
use crate::load::terraform::ModuleFile;

impl Config<'_> {
    /// The module and variable files that `generate` blocks write, as far as they can matter.
    pub(super) fn generated_files(&self) -> Vec<ModuleFile> {
        let (mut files, mut settled) = (Vec::new(), Vec::new());
        for file in self.merged_files() {
            let sections = self.section(file, "generate");
            for round in sections
                .alternatives()
                .iter()
                .flat_map(|section| section.rounds().into_iter().flatten())
            {
                let (label, block) = (round.key.as_exact().unwrap_or_default(), round.value);
                let part = file
                    .parts_of("generate")
                    .find(|part| part.item.label() == label)
                    .or(file.parts_of("generate").next());
                let Some(part) = part.filter(|_| !settled.contains(&round.key)) else {
                    continue;
                };
                settled.extend(
                    file.include
                        .as_ref()
                        .is_none_or(|include| include.is_certain)
                        .then(|| round.key.clone()),
                );
                let name = block
                    .get("path")
                    .as_exact()
                    .unwrap_or("generated.tf")
                    .trim_start_matches("./")
                    .to_owned();
                if block.get("disable") == Value::Bool(true)
                    || !(names::is_module_file(&name) || names::is_variable_file(&name))
                {
                    continue;
                }
                let contents = block.get("contents");
                for (index, text) in contents
                    .alternatives()
                    .iter()
                    .filter_map(Value::to_text)
                    .enumerate()
                {
                    if (names::is_variable_file(&name) || !is_only_providers(&text))
                        && self.view.budget.spend(text.len() / 16)
                    {
                        let start = self.reader(part).start;
                        let document = self.view.store.generated(&name, &text);
                        // Alternatives stand side by side, under names of their own. So does a file that may be kept.
                        let replaces =
                            index == 0 && !block.get("if_exists").any_text(&|rule| rule == "skip");
                        let name = if replaces {
                            name.clone()
                        } else {
                            format!("{index}_{name}")
                        };
                        files.push(ModuleFile {
                            name: name.into(),
                            path: start.file,
                            generated_at: Some(start.line),
                            document,
                        });
                    }
                }
            }
        }
        files
    }
}

/// Most generated files configure providers, and name nothing in the repository.
fn is_only_providers(text: &str) -> bool {
    const TELLING: [&str; 8] = [
        "backend", "cloud", "module", "data", "resource", "locals", "variable", "output",
    ];
    let starts_telling = |line: &str| {
        TELLING
            .iter()
            .any(|word| line.trim_ascii_start().starts_with(word))
    };
    !text.trim_ascii_start().starts_with('{')
        && !Hints::of(text).any()
        && !text.contains("var.")
        && !text.split(['\n', '{']).any(starts_telling)
}
