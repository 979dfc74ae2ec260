//! `terragrunt.stack.hcl`: each unit is a copy of a template, evaluated in the place that it is copied to.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{Autoinclude, Config, ConfigFile, Key, Original, Part, Placement};
use super::source::SourceArgument;
use super::{excerpts, sections, unit};
use crate::eval::syntax::Expr;
use crate::eval::{CHECKOUT, HOLE, Value, may_be};
use crate::graph::{Aspect, Deployment, FileGlob, Reference, Referent, Relation, Template, Via};
use crate::limits;
use crate::load::location::{Location, absolute};
use crate::load::module::{Listing, Module};
use crate::load::paths::PathArguments;
use crate::load::sources::{Callees, Expected};
use crate::load::view::{File, Mount, OpenedModule, Origin, View};
use crate::load::{Request, Use};
use crate::names::UNIT_STACK_FILE;
use crate::repo::{PathPattern, RepoPath, Site};

/// The files that a unit from another repository may include or read in the folders above its stack.
const SHARED_FILES: &str = "*.{hcl,json,yaml,yml,tfvars,toml,csv,txt,tpl,tftpl}";

/// A `unit` or `stack` block.
struct Component<'a> {
    config: &'a Config<'a>,
    part: Part<'a>,
    origin: Origin,
    /// Where it is generated.
    dir: RepoPath,
    templates: Callees,
    values: Value,
}

pub(super) fn load(view: &View<'_>, placement: &Placement<'_>, request: &Request<'_>) {
    let original = Original::new(placement.dir);
    let own = placement.own_file(view, UNIT_STACK_FILE);
    let config = Config::placed(
        view,
        placement,
        &original,
        own.as_ref(),
        "terragrunt.autoinclude.stack.hcl",
    );
    if own.is_none() || !config.files.iter().all(ConfigFile::is_plain_text) {
        view.keep_units_together();
    }
    let blocks = components(&config);
    evaluate_shared(&config, &blocks);

    let component = |part| Component::new(&config, part, &placement.own.dir);
    let all: Vec<Component<'_>> =
        view.looking_ahead(|| blocks.iter().copied().map(component).collect());
    let first_remote = all.iter().find(|component| component.templates.is_opaque);
    let copies = copies(&all);
    for part in blocks {
        view.for_some_units(|| {
            if view.separates_units() {
                view.record().excerpts.extend(excerpts::of(&config, part));
            }
            sections::evaluate_part(&config, part);
            let component = component(part);
            if component.templates.is_opaque
                && let Some(first) = first_remote
            {
                take_in_folders_above(view, &first.origin);
            }
            view.with_mounts(vec![copies.clone()], || component.generate(request));
        });
    }
}

/// Evaluates what any unit may depend on: all but the `blocks`, and of those what the others can see.
///
/// A value that is remembered records its inputs only once, so none may first be worked out for one unit.
fn evaluate_shared(config: &Config<'_>, blocks: &[Part<'_>]) {
    let is_block: FxHashSet<Site> = blocks.iter().map(|part| part.site(0)).collect();
    for part in config.files.iter().flat_map(ConfigFile::parts) {
        let is_component = matches!(part.item.kind(), "unit" | "stack");
        if !is_component || !is_block.contains(&part.site(0)) {
            sections::evaluate_part(config, part);
        }
    }
    for &part in blocks {
        absolute_generated_dir(config, part);
        config.argument(part, "source");
        part.item.parsed().body.walk_attributes(&mut |attribute| {
            let references = attribute.value.references();
            if references
                .iter()
                .any(|reference| &*reference.root == "values")
            {
                config.evaluate_in(part, &Expr::Variable("values".into()));
            }
        });
    }
}

/// All are generated before any runs, so one may read another's files.
fn copies(components: &[Component<'_>]) -> Mount {
    let mut copies = FxHashMap::default();
    for component in components {
        let templates = component.templates.modules.iter();
        let dirs: Vec<RepoPath> = templates
            .map(|callee| callee.opened.module.dir.clone())
            .collect();
        if !dirs.is_empty() {
            copies.insert(component.dir.clone(), dirs);
        }
    }
    Mount::Copies(Arc::new(copies))
}

/// The `unit` and `stack` blocks in force. One in an autoinclude replaces one of the same name.
pub(super) fn components<'c>(config: &'c Config<'_>) -> Vec<Part<'c>> {
    let mut seen = FxHashSet::default();
    let mut components = Vec::new();
    for part in config.merged_files().flat_map(|file| file.parts()) {
        if !matches!(part.item.kind(), "unit" | "stack") {
            continue;
        }
        let is_new = seen.insert((part.item.kind(), part.item.label()));
        if is_new || part.file.include.is_some() {
            components.push(part);
        }
    }
    components
}

pub(super) fn absolute_generated_dir(config: &Config<'_>, part: Part<'_>) -> Value {
    part.file.remembered(
        Key::GeneratedDir(part.item.kind().into(), part.item.label().into()),
        || absolute(&generated_dir(config, part)),
    )
}

fn generated_dir(config: &Config<'_>, part: Part<'_>) -> RepoPath {
    let is_beside = config.argument(part, "no_dot_terragrunt_stack");
    let parent = if is_beside.to_bool() == Some(true) {
        config.dir.clone()
    } else {
        config.dir.child(Deployment::GENERATED)
    };
    let path = config.argument(part, "path");
    if path.as_exact().is_none() || !is_beside.is_known() {
        config.view.keep_units_together();
    }
    if let Some(loss) = path.loss() {
        config.view.widen(loss, &part.site(0));
    }
    // An unknown part stands for one name, so that paths from the unit climb as far as they should.
    let texts = path.alternatives().iter().filter_map(Value::to_text);
    let best = texts.min_by_key(|text| text.contains(HOLE));
    best.and_then(|text| parent.join(&text.replace(HOLE, part.item.label())))
        .unwrap_or_else(|| parent.child(part.item.label()))
}

fn take_in_folders_above(view: &View<'_>, origin: &Origin) {
    let origin = origin.with_via(Via::Read).guessed();
    let pattern = Arc::new(PathPattern::glob(SHARED_FILES));
    // A stack owns the files in its own folder, unless that is the top.
    for dir in view
        .root
        .ancestors()
        .filter(|dir| dir != view.root || dir.is_top())
    {
        let glob = FileGlob {
            excludes: Arc::new([PathPattern::glob(".*")]),
            ..FileGlob::matching(dir, pattern.clone())
        };
        view.take_in(&origin, &glob, Aspect::Syntax);
    }
}

impl<'a> Component<'a> {
    /// `own_dir` holds the stack's file: it is its template, when another stack generates it.
    fn new(config: &'a Config<'a>, part: Part<'a>, own_dir: &RepoPath) -> Self {
        let origin = part.origin(
            Via::Unit,
            part.attribute("source").map_or(0, |source| source.line),
        );
        let source = config.argument(part, "source");
        let leads_somewhere = |start| match source
            .as_exact()
            .map(|source| Location::of_text(start, source))
        {
            Some(Location::Exact(dir)) => config.view.exists(&origin, &dir),
            _ => false,
        };
        // Releases differ on where a nested stack's relative source starts, so take the place from which it can work.
        let starts_in_copy =
            config.dir != *own_dir && leads_somewhere(&config.dir) && !leads_somewhere(own_dir);
        let argument = SourceArgument {
            config,
            part,
            own_dir,
            via: Via::Unit,
            expected: expected_of_template(config, part),
        };
        Self {
            config,
            part,
            dir: generated_dir(config, part),
            templates: argument.follow(if starts_in_copy { &config.dir } else { own_dir }),
            values: config.argument(part, "values"),
            origin,
        }
    }

    fn generate(&self, request: &Request<'_>) {
        let view = self.config.view;
        view.record().units.push(self.dir.clone());
        if view.record().units.len() > limits::INSTANCES {
            view.budget.exceed("generated units");
        }
        view.check_budget(|| self.origin.site.clone());
        if view.budget.exceeded().is_some() {
            return;
        }
        self.in_each_copy(|template| {
            if !template.module.holds_configuration() {
                let files = FileGlob::all_of(template.module.dir.clone());
                view.take_in(&self.origin, &files, Aspect::ContentAndMode);
            }
            // A unit that comes or goes within the template changes the copy that holds it too.
            self.nested_unit_files(template);
        });
        let is_unit = self.part.item.kind() == "unit";
        if is_unit || self.templates.is_opaque {
            let template = if self.templates.is_opaque {
                Template::Unseen
            } else {
                Template::Seen
            };
            view.load_unit(&self.dir, template, || {
                self.in_each_copy(|template| self.run(template, request));
                if self.templates.is_opaque {
                    self.run_unseen(request);
                }
            });
        } else {
            self.in_each_copy(|template| self.run(template, request));
        }
        self.in_each_copy(|template| self.run_nested_units(template, request));
    }

    fn in_each_copy(&self, work: impl Fn(&OpenedModule)) {
        for template in &self.templates.modules {
            let copy = Mount::copy(&self.dir, &template.opened.module.dir);
            self.config
                .view
                .with_mounts(vec![copy], || work(&template.opened));
        }
    }

    /// Of a template from another repository, we have only what the stack gives it.
    fn run_unseen(&self, request: &Request<'_>) {
        if let Some(describer) = request.describer {
            describer.give_up();
        }
        let view = self.config.view;
        if self.autoinclude().is_some() {
            let unseen = OpenedModule {
                module: Arc::new(Module::new(
                    self.dir.clone(),
                    Vec::new(),
                    Listing::default(),
                )),
                scope: self.part.file.scope,
            };
            self.run(&unseen, request);
        }
        let paths = PathArguments {
            view,
            origin: &self.origin.with_via(Via::Argument),
            dir: &self.dir,
            own_dir: &self.config.dir,
        };
        paths.note_each(&self.values);
        self.refer(Relation::MayNeed, view.root.clone());
        self.refer_to_paths(&self.values);
    }

    /// Such a template is usually told where its dependencies are through its values.
    fn refer_to_paths(&self, value: &Value) {
        for value in value.alternatives() {
            match value {
                Value::Text(text) if text.starts_with("../") || text.starts_with(CHECKOUT) => {
                    if let Location::Exact(dir) = Location::of_text(&self.dir, text)
                        && !dir.contains(&self.dir)
                    {
                        self.refer(Relation::Needs, dir);
                    }
                }
                Value::List(_) | Value::Map(_) => {
                    for round in value.rounds().into_iter().flatten() {
                        self.refer_to_paths(&round.value);
                    }
                }
                _ => {}
            }
        }
    }

    fn refer(&self, relation: Relation, dir: RepoPath) {
        self.config.view.record().references.push(Reference {
            to: Referent::Directory(dir),
            relation,
            site: self.origin.site.clone(),
            is_optional: true,
        });
    }

    fn autoinclude(&self) -> Option<Autoinclude<'a>> {
        let block = self.part.block()?.body.blocks("autoinclude").next()?;
        Some(Autoinclude {
            config: self.config,
            part: self.part,
            body: &block.body,
        })
    }

    fn run(&self, template: &OpenedModule, request: &Request<'_>) {
        let view = self.config.view;
        let placement = Placement {
            dir: &self.dir,
            own: &template.module,
            scope: template.scope,
            values: &self.values,
            autoinclude: self.autoinclude(),
        };
        view.record_lock_file(&Origin::own_in(template.scope, &self.dir), &self.dir);
        if self.part.item.kind() == "unit" {
            unit::load(view, &placement, request);
        } else {
            // Terragrunt never ends on a stack that generates itself.
            view.enter(&template.module.dir.child(UNIT_STACK_FILE), 1, || {
                load(view, &placement, request)
            });
        }
    }

    /// The template is copied whole, so Terragrunt also finds the units that lie deeper in it.
    fn nested_unit_files(&self, template: &OpenedModule) -> Vec<File> {
        if template.module.holds_configuration() && self.part.item.kind() != "unit" {
            // The folders of a stack's template are where it keeps the templates of its own units.
            return Vec::new();
        }
        let origin = self.origin_within(template).incidental();
        let nested = Location::Pattern(
            template.module.dir.clone(),
            Arc::new(PathPattern::glob("*/**/terragrunt.hcl{,.json}")),
        );
        self.config
            .view
            .find(&origin, &nested, Aspect::Existence, None)
    }

    fn origin_within(&self, template: &OpenedModule) -> Origin {
        Origin::new(template.scope, Via::Unit, self.origin.site.clone())
    }

    fn run_nested_units(&self, template: &OpenedModule, request: &Request<'_>) {
        let view = self.config.view;
        let top = &template.module.dir;
        let origin = self.origin_within(template);
        for file in self.nested_unit_files(template) {
            let written_in = file.path.dir();
            let generated_in = top
                .strip_from(&written_in)
                .and_then(|rest| self.dir.join(rest));
            let Some(dir) = generated_in else { continue };
            view.load_unit(&dir, Template::Seen, || {
                let Some(opened) = view.open_module(&origin, &written_in) else {
                    return;
                };
                view.record().units.push(dir.clone());
                view.record()
                    .usage
                    .uses
                    .push((opened.module.dir.clone(), Use::Template));
                let placement = Placement {
                    dir: &dir,
                    scope: opened.scope,
                    ..Placement::committed(&opened.module)
                };
                unit::load(view, &placement, request);
            });
        }
    }
}

/// Terragrunt checks that a template holds a configuration, unless it is told not to or generates it in place.
fn expected_of_template(config: &Config<'_>, part: Part<'_>) -> Expected {
    let may_be_set = |name| {
        let flag = config.argument(part, name);
        flag != Value::Null && may_be(&flag, true)
    };
    if may_be_set("no_validation") || may_be_set("no_dot_terragrunt_stack") {
        Expected::AnyDirectory
    } else {
        Expected::Configuration
    }
}
