//! Reads the manual's Markdown into code blocks, links and anchors.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

pub struct Page {
    /// From the top of the project.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
}

pub struct Block {
    /// The file and the line, for messages.
    pub place: String,
    pub language: String,
    pub text: String,
    /// The text of the HTML comments directly above it, which readers do not see.
    pub comments: Vec<String>,
}

impl Block {
    /// The commands on these pages run the project's own tests and benchmarks.
    pub fn is_for_contributors(&self) -> bool {
        let pages = [
            "docs/architecture.md",
            "docs/evidence.md",
            "docs/performance.md",
        ];
        pages.iter().any(|page| self.place.starts_with(page))
    }
}

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files under docs/ with one of these extensions, from the top of the project.
pub fn documents(extensions: &[&str]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(project().join("docs")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let extension = path.extension().unwrap_or_default();
        if extensions.iter().any(|wanted| extension == *wanted) {
            paths.push(path.strip_prefix(project()).unwrap().to_owned());
        }
    }
    paths
}

pub fn all() -> Vec<Page> {
    let mut pages = vec![Page::read(Path::new("README.md"))];
    for path in documents(&["md"]) {
        pages.push(Page::read(&path));
    }
    pages
}

/// The blocks of all pages in one language. There is at least one, so that no test passes for want of examples.
pub fn blocks(language: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = all().into_iter().flat_map(|page| page.blocks).collect();
    blocks.retain(|block| block.language == language);
    assert!(!blocks.is_empty(), "no page has a block of {language}");
    blocks
}

impl Page {
    pub fn read(path: &Path) -> Self {
        let source = fs::read_to_string(project().join(path)).unwrap();
        let mut page = Self {
            path: path.to_owned(),
            blocks: Vec::new(),
            links: Vec::new(),
            anchors: Vec::new(),
        };
        // The text of the heading or code block that is open.
        let mut text = String::new();
        let mut language = String::new();
        let mut comments = Vec::new();
        for (event, span) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Paragraph) => comments.clear(),
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = match kind {
                        CodeBlockKind::Fenced(name) => name.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::Text(piece) | Event::Code(piece) => text += &piece,
                Event::Html(line) => comments.extend(comment_text(&line)),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    let line = source[..span.start].lines().count() + 1;
                    page.blocks.push(Block {
                        place: format!("{}:{line}", path.display()),
                        language: language.clone(),
                        text: text.clone(),
                        comments: std::mem::take(&mut comments),
                    });
                }
                _ => {}
            }
        }
        page
    }
}

fn comment_text(line: &str) -> Option<String> {
    let inner = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    Some(inner.trim().to_owned())
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
    anchor
}
