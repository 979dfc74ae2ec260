//! Links and anchors resolve.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use super::assert_none;
use super::pages::{self, Page, project};

/// What is wrong with `link`, which is written in the file `from`.
fn fault(from: &Path, link: &str) -> Option<String> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => from.to_owned(),
        _ => from.with_file_name(file),
    };
    if !project().join(&target).exists() {
        return Some(format!("{link} names no file"));
    }
    if !anchor.is_empty() && !Page::read(&target).anchors.iter().any(|one| one == anchor) {
        return Some(format!("{link} names no heading"));
    }
    None
}

#[test]
fn the_links_of_each_page_resolve() {
    let mut faults = Vec::new();
    for page in pages::all() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            if let Some(fault) = fault(&page.path, link) {
                faults.push(format!("{}: {fault}", page.path.display()));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn the_pages_that_the_code_names_exist() {
    let mention = Regex::new(r"\bdocs/[\w/-]+\.md(#[\w-]+)?").unwrap();
    let mut mentions = 0;
    let mut faults = Vec::new();
    for place in ["src", "action", "action.yml", "docs/recipes", ".ci"] {
        for entry in WalkDir::new(project().join(place)) {
            let path = entry.unwrap().into_path();
            if path.is_dir() {
                continue;
            }
            for link in mention.find_iter(&fs::read_to_string(&path).unwrap()) {
                mentions += 1;
                if let Some(fault) = fault(Path::new("README.md"), link.as_str()) {
                    faults.push(format!("{}: {fault}", path.display()));
                }
            }
        }
    }
    assert!(mentions > 0);
    assert_none(&faults);
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read(Path::new("README.md"));
    let mut unlinked = Vec::new();
    for path in pages::documents(&["md"]) {
        let path = path.display().to_string();
        if !readme.links.contains(&path) {
            unlinked.push(path);
        }
    }
    assert_none(&unlinked);
}
