//! What selects a stack, and where it stands among the others.

use std::sync::Arc;

use super::files::{self, ConfigFile, Part};
use super::scope::Globals;
use crate::eval::LossCause;
use crate::graph::{Aspect, FileGlob, Label, Reference, Referent, Relation, Via};
use crate::load::view::View;
use crate::names::TERRAMATE_TRIGGERS;
use crate::repo::{PathPattern, RepoPath, Site};

const RELATIONS: [(&str, Relation); 4] = [
    ("after", Relation::After),
    ("before", Relation::Before),
    ("wants", Relation::Wants),
    ("wanted_by", Relation::WantedBy),
];

pub(super) fn record(view: &View<'_>) {
    let mut files = files::own(view);
    let Some(site) = stack_block(&files).map(|stack| stack.site("")) else {
        return record_hidden_stack(view, &files);
    };
    let inherited = files::inherited(view, &site);
    for parent in inherited.iter().filter(|file| file.has_stack()) {
        let parent = Referent::Directory(parent.path.dir());
        refer(view, Relation::After, parent, site.clone());
    }
    files.extend(inherited);
    files::add_imports(view, &mut files);

    let globals = Globals {
        view,
        files: &files,
    };
    if let Some(stack) = stack_block(&files) {
        record_labels(&globals, stack);
        record_watched_files(&globals, stack);
        record_triggers(view, stack);
        record_relations(&globals, stack);
    }
    for input in files.iter().flat_map(|file| file.parts_of("input")) {
        for id in globals.strings(input, "from_stack_id") {
            let source = Referent::Labelled {
                with: vec![Label::Id(id.to_lowercase())],
                without: Vec::new(),
            };
            refer(view, Relation::Needs, source, input.site("from_stack_id"));
        }
    }
}

/// A `stack` block that a syntax error hides may watch any file, and want any stack.
fn record_hidden_stack(view: &View<'_>, files: &[ConfigFile]) {
    for site in files.iter().filter_map(ConfigFile::hiding_fault) {
        view.widen(&LossCause::Syntax.into(), &site);
        want_all(view, site);
    }
}

fn want_all(view: &View<'_>, site: Site) {
    let all = Referent::Directories(Arc::new(FileGlob::all_of(RepoPath::top())));
    refer(view, Relation::Wants, all, site);
}

fn stack_block(files: &[ConfigFile]) -> Option<Part<'_>> {
    files.iter().find_map(|file| file.parts_of("stack").next())
}

fn record_labels(globals: &Globals<'_>, stack: Part<'_>) {
    for id in globals.strings(stack, "id") {
        let label = Label::Id(id.to_lowercase());
        globals.view.record().labels.push(label);
    }
    for tag in globals.strings(stack, "tags") {
        globals.view.record().labels.push(Label::Tag(tag));
    }
}

fn record_watched_files(globals: &Globals<'_>, stack: Part<'_>) {
    let view = globals.view;
    let origin = stack.origin(Via::Watch, "watch");
    for written in globals.strings(stack, "watch") {
        if let Some(path) = place_of(view.root, &written) {
            view.open(&origin, &path, Aspect::ContentAndMode);
        }
    }
}

/// A trigger that tells Terramate to ignore a change takes nothing away, since the plan may differ all the same.
fn record_triggers(view: &View<'_>, stack: Part<'_>) {
    let Some(dir) = RepoPath::top()
        .child(TERRAMATE_TRIGGERS)
        .join(view.root.as_str())
    else {
        return;
    };
    let triggers = FileGlob {
        excludes: Arc::new([PathPattern::glob("ignore-change-*")]),
        ..FileGlob::matching(dir, Arc::new(PathPattern::glob("*")))
    };
    let origin = stack.origin(Via::Trigger, "").incidental();
    view.take_in(&origin, &triggers, Aspect::Content);
}

fn record_relations(globals: &Globals<'_>, stack: Part<'_>) {
    let view = globals.view;
    for (argument, relation) in RELATIONS {
        for written in globals.strings(stack, argument) {
            for others in stacks_named(view.root, &written) {
                refer(view, relation, others, stack.site(argument));
            }
        }
    }
    // To select this stack for any change makes up for every other lost argument, but not for this one.
    if globals.value(stack, "wants").loss().is_some() {
        want_all(view, stack.site("wants"));
    }
}

/// A path stands for every stack at or beneath it. In a query such as `tag:a:~b,c`, `:` is "and" and `,` is "or".
fn stacks_named(start: &RepoPath, written: &str) -> Vec<Referent> {
    if let Some(query) = written.strip_prefix("tag:") {
        return query.split(',').map(stacks_tagged).collect();
    }
    match place_of(start, written) {
        Some(dir) => vec![Referent::Directories(Arc::new(FileGlob::all_of(dir)))],
        None => Vec::new(),
    }
}

fn stacks_tagged(tags: &str) -> Referent {
    let mut with = Vec::new();
    let mut without = Vec::new();
    for tag in tags.split(':') {
        match tag.strip_prefix('~') {
            Some(tag) => without.push(Label::Tag(tag.to_owned())),
            None => with.push(Label::Tag(tag.to_owned())),
        }
    }
    Referent::Labelled { with, without }
}

/// A leading `/` is the top of the repository.
fn place_of(start: &RepoPath, written: &str) -> Option<RepoPath> {
    if written.starts_with('/') {
        RepoPath::parse(written)
    } else {
        start.join(written)
    }
}

/// A stack need not hold anything that is a root to us, so no reference is a mistake.
fn refer(view: &View<'_>, relation: Relation, to: Referent, site: Site) {
    view.record().references.push(Reference {
        to,
        relation,
        site,
        is_optional: true,
    });
}
