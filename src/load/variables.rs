//! Variable files, and where a root's own variables get their values.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::facts::{Symbol, may_hold_path};
use super::module::{Code, MODULE_SCHEMA, Module, syntax_of};
use super::pipeline::Pipeline;
use super::view::{File, Origin, View};
use crate::eval::syntax::{Attribute, Body, Document, Expr, Item, Name, parse_expression};
use crate::eval::{Budget, Constants, Entries, Loss, LossCause, Value, call_function, evaluate};
use crate::graph::{Aspect, Rules, ScopeId};
use crate::names;
use crate::repo::{RepoPath, Site};

/// Where a module's variables get their values.
pub(crate) trait Arguments {
    fn value(&self, variable: &Declaration<'_>) -> Value;

    /// At least the variables whose values may hold a path.
    fn path_holders(&self) -> Vec<Symbol>;

    /// Where a caller writes them.
    fn site(&self) -> Option<Site> {
        None
    }
}

/// What a `variable` block says.
pub(crate) struct Declaration<'a> {
    pub(crate) name: &'a str,
    pub(crate) written_type: Option<&'a Expr>,
    pub(crate) default: &'a dyn Fn() -> Option<Value>,
}

#[derive(Clone)]
pub(crate) struct VariableFile {
    pub(crate) path: RepoPath,
    pub(crate) code: Arc<Code>,
    /// Sorted. When it is set, the other variables in the file are meant for other roots.
    pub(crate) only: Option<Arc<[Name]>>,
    /// Set when the file is generated, and the holes in its text are parts that we lost.
    pub(crate) loss: Option<Loss>,
    /// Set when only ciphertext or a pointer can be had. Then `code` is empty, and any variable may get any value.
    pub(crate) filtered: Option<Loss>,
}

/// Terraform refuses a variable file with a block, a repeated name, a reference or a call, even for a variable that
/// the root does not declare. So does Terragrunt's `read_tfvars_file`.
pub(crate) fn holds_only_values(document: &Document) -> bool {
    let mut names = FxHashSet::default();
    let mut is_plain = document.fault().is_none();
    for item in document.items() {
        is_plain &= names.insert(item.kind()) && item.parsed().block().is_none();
        for attribute in &item.parsed().body.attributes {
            is_plain &= attribute.value.references().is_empty();
            attribute
                .value
                .walk(&mut |part| is_plain &= !matches!(part, Expr::Call(_)));
        }
    }
    is_plain
}

impl VariableFile {
    pub(crate) fn new(path: RepoPath, code: Arc<Code>) -> Self {
        Self {
            path,
            code,
            only: None,
            loss: None,
            filtered: None,
        }
    }

    /// For a file that is certainly loaded, whose syntax errors are therefore reported.
    pub(crate) fn load(view: &View<'_>, file: &File) -> Option<Self> {
        let syntax = syntax_of(file.path.name(), &MODULE_SCHEMA);
        view.filtered_variables(file, syntax)
            .or_else(|| Some(Self::new(file.real.clone(), view.load_code(file, syntax)?)))
    }

    /// For a file that the pipeline may pass or not.
    pub(crate) fn read(view: &View<'_>, file: &File) -> Option<Self> {
        let syntax = syntax_of(file.path.name(), &MODULE_SCHEMA);
        view.filtered_variables(file, syntax)
            .or_else(|| Some(Self::new(file.real.clone(), view.code(file, syntax)?)))
    }

    /// Everything that it sets, as a map.
    pub(crate) fn values(&self, budget: &Budget) -> Value {
        if let Some(loss) = &self.filtered {
            return Value::Unknown.marked_lost(loss);
        }
        let items = self.code.document.items();
        Value::map(
            items
                .map(|item| (item.kind().into(), self.item_value(item, budget)))
                .collect(),
        )
    }

    /// The variables that it may give a path.
    pub(crate) fn path_holders(&self) -> impl Iterator<Item = &str> {
        let items = self.code.items_with_facts();
        items
            .filter(|(_, facts)| facts.is_source())
            .map(|(item, _)| item.kind())
    }

    /// Those that it sets for this root.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        let names = self.code.document.items().map(|item| item.kind());
        names.filter(|name| self.is_meant(name))
    }

    fn is_meant(&self, name: &str) -> bool {
        let only = self.only.as_ref();
        only.is_none_or(|only| only.binary_search_by(|other| (**other).cmp(name)).is_ok())
    }

    pub(super) fn assignment(&self, name: &str) -> Option<Item<'_>> {
        if !self.is_meant(name) {
            return None;
        }
        self.code.assignment(name)
    }

    fn item_value(&self, item: Item<'_>, budget: &Budget) -> Value {
        let start = Site {
            file: self.path.clone(),
            line: item.line(),
        };
        let parsed = item.parsed();
        if let Some(fault) = &parsed.fault
            && fault.is_limit
        {
            return Value::lost(
                LossCause::Limit("the size of a variable's value"),
                Some(start),
            );
        }
        let scope = Constants {
            budget,
            start: Some(start.clone()),
        };
        let value_of = |attribute: &Attribute| evaluate(&attribute.value, &scope, &[]);
        let value = match (parsed.body.attributes.first(), parsed.block()) {
            (Some(attribute), _) => value_of(attribute),
            (None, Some(block)) => body_value(&block.body, &value_of),
            (None, None) => Value::lost(LossCause::Syntax, None),
        };
        match &self.loss {
            Some(loss) => value.marked_lost(loss),
            None => value.located(Some(&start)),
        }
    }
}

/// A block's arguments as a map, with each nested block as a map under its type.
pub(crate) fn body_value(body: &Body, value_of: &dyn Fn(&Attribute) -> Value) -> Value {
    let mut entries = Entries::new();
    for block in &body.blocks {
        entries.insert(block.kind.clone(), body_value(&block.body, value_of));
    }
    for attribute in &body.attributes {
        entries.insert(attribute.name.clone(), value_of(attribute));
    }
    Value::map(entries)
}

/// How values that no file holds reach Terraform.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Values,
    /// As the text of `TF_VAR_` variables.
    Text,
}

/// Where one of a root's variables is given a value.
pub(super) struct Sources<'a> {
    pub(super) winner: Option<(&'a VariableFile, Item<'a>)>,
    /// Its `TF_VAR_` variable, or the `-var` option that beats all else.
    pub(super) text: Option<&'a str>,
    /// In the files that may be passed.
    pub(super) possible: Vec<(&'a VariableFile, Item<'a>)>,
    /// An option, or a file that is encrypted or unseen, may give it another value.
    pub(super) is_doubtful: bool,
}

impl Sources<'_> {
    /// Whether the same files say the same.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let is_same = |(one, other): (&(&VariableFile, Item<'_>), &(&VariableFile, Item<'_>))| {
            let [parsed, other_parsed] = [one.1.parsed(), other.1.parsed()];
            one.0.path == other.0.path
                && parsed.fault.is_none()
                && other_parsed.fault.is_none()
                && parsed.body == other_parsed.body
        };
        (self.text, self.is_doubtful) == (other.text, other.is_doubtful)
            && self.winner.is_some() == other.winner.is_some()
            && self.winner.iter().zip(&other.winner).all(is_same)
            && self.possible.len() == other.possible.len()
            && self.possible.iter().zip(&other.possible).all(is_same)
    }
}

pub(crate) struct RootVariables<'a> {
    budget: &'a Budget,
    /// What a wrapper passes, as a map. Every file beats it.
    inputs: Value,
    passing: Passing,
    /// The files that Terraform loads unasked. A later one wins.
    automatic: Vec<VariableFile>,
    /// The files that are certainly on its command line. They beat those, and a later one wins.
    passed: Vec<VariableFile>,
    /// Files that may be passed.
    optional: Vec<VariableFile>,
    pipeline: &'a Pipeline,
    /// The text of `-var` options that may be passed.
    options: Vec<(Name, Value)>,
    /// The names in those of `options` that are certainly passed.
    certain_options: Vec<Name>,
    /// A file that we cannot see is passed last, so any variable may get any value.
    has_unseen_file: bool,
}

impl<'a> RootVariables<'a> {
    pub(crate) fn new(budget: &'a Budget, pipeline: &'a Pipeline) -> Self {
        Self {
            budget,
            inputs: Value::map(Entries::new()),
            passing: Passing::Values,
            automatic: Vec::new(),
            optional: Vec::new(),
            pipeline,
            passed: pipeline.var_files.clone(),
            options: Vec::new(),
            certain_options: Vec::new(),
            has_unseen_file: pipeline.may_outrank_files,
        }
    }

    /// Adds the variable files that `module` owns. They take the place of earlier ones with the same names.
    pub(crate) fn add_files_of(
        &mut self,
        view: &View<'_>,
        module: &Module,
        scope: ScopeId,
        rules: &Rules,
    ) {
        let origin = Origin::own_in(scope, &module.dir);
        let files = self.pipeline.claimed_files.left_in(module);
        let automatic: Vec<&RepoPath> = files
            .iter()
            .filter(|file| module.loads_unasked(file))
            .collect();
        self.automatic
            .retain(|file| automatic.iter().all(|path| path.name() != file.path.name()));
        for path in files
            .iter()
            .filter(|path| names::is_variable_file(path.name()))
        {
            let is_automatic = automatic.contains(&path);
            if !is_automatic && rules.ignores(path) {
                continue;
            }
            let Some(file) = view.open(&origin, path, Aspect::Syntax) else {
                continue;
            };

            // Terraform goes by the name of a link, not by that of its target.
            let named = |read: VariableFile| VariableFile {
                path: path.clone(),
                ..read
            };
            if is_automatic {
                self.automatic
                    .extend(VariableFile::load(view, &file).map(named));
            } else {
                self.optional
                    .extend(VariableFile::read(view, &file).map(named));
            }
        }
        self.automatic.sort_by_cached_key(|file| {
            (
                file.path.name().contains(".auto."),
                file.path.name().to_owned(),
            )
        });
    }

    pub(crate) fn set_inputs(&mut self, inputs: Value, passing: Passing) {
        self.inputs = inputs;
        self.passing = passing;
    }

    pub(crate) fn add_certain_file(&mut self, file: VariableFile) {
        self.passed.push(file);
    }

    pub(crate) fn add_optional_file(&mut self, file: VariableFile) {
        self.optional.push(file);
    }

    pub(crate) fn add_unseen_file(&mut self) {
        self.has_unseen_file = true;
    }

    pub(crate) fn add_certain_option(&mut self, name: Name, text: Value) {
        self.certain_options.push(name.clone());
        self.add_option(name, text);
    }

    pub(crate) fn add_option(&mut self, name: Name, text: Value) {
        self.options.push((name, text));
    }

    /// The values in its files and options that may hold a path, by the name of their variable.
    pub(crate) fn possible_paths(&self) -> Vec<(Name, Value)> {
        let mut values = self.options.clone();
        for file in self
            .automatic
            .iter()
            .chain(&self.passed)
            .chain(&self.optional)
        {
            for name in file.path_holders() {
                let given = self.possible_values(std::slice::from_ref(file), name);
                values.extend(given.into_iter().map(|value| (name.into(), value)));
            }
        }
        values
    }

    /// The assignment that beats all others among the files that are certainly loaded.
    fn winner(&self, name: &str) -> Option<(&VariableFile, Item<'_>)> {
        let mut files = self.automatic.iter().chain(&self.passed).rev();
        files.find_map(|file| Some((file, file.assignment(name)?)))
    }

    /// All that may give the variable `name` a value, apart from a wrapper's inputs.
    pub(super) fn sources(&self, name: &str) -> Sources<'_> {
        let optional = self.optional.iter().chain(&self.pipeline.loose_files);
        let possible: Vec<_> = optional
            .filter_map(|file| Some((file, file.assignment(name)?)))
            .collect();
        let has_unknown_file = self.has_unseen_file || self.filtered_files().next().is_some();
        if let Some(text) = self.winning_option(name) {
            return Sources {
                winner: None,
                text: Some(text),
                possible,
                is_doubtful: has_unknown_file,
            };
        }
        Sources {
            winner: self.winner(name),
            text: self.pipeline.text_for(name).map(String::as_str),
            possible,
            is_doubtful: has_unknown_file || self.option_names().any(|option| option == name),
        }
    }

    /// The text of a `-var` option, when nothing else on the command line sets `name`, so that no order matters.
    fn winning_option(&self, name: &str) -> Option<&str> {
        let mut options = self.options.iter().filter(|(option, _)| &**option == name);
        let (option, text) = options.next()?;
        let is_alone = options.next().is_none()
            && self
                .passed
                .iter()
                .all(|file| file.assignment(name).is_none());
        if is_alone && self.certain_options.contains(option) {
            return text.as_exact();
        }
        None
    }

    pub(super) fn option_names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|(name, _)| &**name)
    }

    fn filtered_files(&self) -> impl Iterator<Item = (&VariableFile, &Loss)> {
        let own = self
            .automatic
            .iter()
            .chain(&self.passed)
            .chain(&self.optional);
        own.chain(&self.pipeline.loose_files)
            .filter_map(|file| Some((file, file.filtered.as_ref()?)))
    }

    /// What each of `files` gives the variable. A value that does not parse is a scaffold's, which nobody can pass.
    fn possible_values(&self, files: &[VariableFile], name: &str) -> Vec<Value> {
        let mut values = Vec::new();
        for file in files {
            let Some(item) = file.assignment(name) else {
                continue;
            };
            let is_scaffold = item
                .parsed()
                .fault
                .as_ref()
                .is_some_and(|fault| !fault.is_limit)
                && file.loss.is_none();
            if !is_scaffold {
                values.push(file.item_value(item, self.budget));
            }
        }
        values
    }

    fn input_or_default(&self, variable: &Declaration<'_>) -> Vec<Value> {
        // A wrapper does not replace a `TF_VAR_` variable that is set already.
        if let Some(text) = self.pipeline.text_for(variable.name) {
            let text = Value::verbatim(text);
            return vec![
                self.through_text(&text, variable.written_type)
                    .unwrap_or(text),
            ];
        }
        let mut values = Vec::new();
        let mut may_be_unset = false;
        for given in self.inputs.get(variable.name).alternatives() {
            // Inputs that are not known may leave the variable out.
            may_be_unset |= *given == Value::Null || given.is_opaque();
            if *given != Value::Null {
                values.push(given.clone());
                if self.passing == Passing::Text {
                    values.extend(self.through_text(given, variable.written_type));
                }
            }
        }
        // An input that is null may reach Terraform as such, or be left out.
        let is_null_in = |inputs: &Value| match inputs {
            Value::Map(map) => {
                let given = map.entries.get(variable.name);
                given.is_some_and(|given| given.alternatives().contains(&Value::Null))
            }
            _ => false,
        };
        if self.inputs.alternatives().iter().any(is_null_in) {
            values.push(Value::Null);
        }
        if may_be_unset {
            values.extend((variable.default)());
        }
        values
    }

    /// What `given` becomes when it is passed as text, where that differs.
    ///
    /// Anything but a string is written as JSON.
    fn through_text(&self, given: &Value, written_type: Option<&Expr>) -> Option<Value> {
        let is_parsed = is_parsed_from_text(written_type);
        match given {
            Value::Text(text) if is_parsed => {
                let scope = Constants {
                    budget: self.budget,
                    start: None,
                };
                let parsed = evaluate(&parse_expression(text).ok()?, &scope, &[]);
                // A bare word reads as a reference, which Terraform refuses here.
                (parsed != Value::Unknown).then_some(parsed)
            }
            Value::Text(_) | Value::Unknown | Value::Lost(_) => None,
            _ if is_parsed => None,
            _ => Some(call_function("jsonencode", std::slice::from_ref(given))),
        }
    }
}

/// Terraform parses the text of a `TF_VAR_` variable or `-var` option unless the variable has a primitive type or none.
pub(super) fn is_parsed_from_text(written_type: Option<&Expr>) -> bool {
    match written_type {
        None => false,
        Some(Expr::Variable(name)) => !matches!(&**name, "string" | "number" | "bool"),
        Some(other) => other.as_literal() != Some("string"),
    }
}

impl Arguments for RootVariables<'_> {
    fn value(&self, variable: &Declaration<'_>) -> Value {
        let name = variable.name;
        let mut values = match self.winner(name) {
            Some((file, item)) => vec![file.item_value(item, self.budget)],
            None => self.input_or_default(variable),
        };
        values.extend(self.possible_values(&self.optional, name));
        for (_, text) in self.options.iter().filter(|(option, _)| &**option == name) {
            values.push(text.clone());
            values.extend(
                text.alternatives()
                    .iter()
                    .filter_map(|text| self.through_text(text, variable.written_type)),
            );
        }

        // A loose file is only a guess, so it adds to an unknown value and does not settle it.
        if values.is_empty() || self.has_unseen_file {
            values.push(Value::Unknown);
        }
        values.extend(self.possible_values(&self.pipeline.loose_files, name));
        for (file, loss) in self.filtered_files() {
            if file.is_meant(name) {
                values.push(Value::Unknown.marked_lost(loss));
            }
        }
        Value::one_of(values)
    }

    fn path_holders(&self) -> Vec<Symbol> {
        let files = self
            .automatic
            .iter()
            .chain(&self.passed)
            .chain(&self.optional);
        let mut names: Vec<&str> = files.flat_map(VariableFile::path_holders).collect();
        names.extend(self.pipeline.path_holders());
        names.extend(
            self.options
                .iter()
                .filter(|(_, text)| may_hold_path(text))
                .map(|(name, _)| &**name),
        );
        let mut symbols: Vec<Symbol> = names.into_iter().map(Symbol::variable).collect();
        if self.filtered_files().next().is_some() {
            symbols.push(Symbol::EVERY_NAME);
        }
        for inputs in self.inputs.alternatives() {
            match inputs {
                Value::Map(map) => {
                    let holders = map.entries.iter().filter(|(_, value)| may_hold_path(value));
                    symbols.extend(holders.map(|(name, _)| Symbol::variable(name)));
                    if map.rest.as_ref().is_some_and(may_hold_path) {
                        symbols.push(Symbol::EVERY_NAME);
                    }
                }
                Value::Lost(_) => symbols.push(Symbol::EVERY_NAME),
                _ => {}
            }
        }
        symbols
    }
}
