//! Where a root's own variables get their terms.

use std::cell::Cell;

use super::describer::Describer;
use super::description::Role;
use super::expressions::{Evaluation, NoNames};
use super::module::Inputs;
use super::term::{Node, Operation, Term};
use crate::eval::Value;
use crate::eval::syntax::{Expr, Item, parse_expression};
use crate::load::variables::{RootVariables, VariableFile, is_parsed_from_text};
use crate::repo::Site;

/// What gives values to the variables of a root module.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub(super) describer: &'a Describer<'a>,
    pub(super) variables: &'a RootVariables<'a>,
    pub(super) inputs: Option<Inputs<'a>>,
}

impl Given<'_> {
    /// The variable `name` before it is converted to its type. `default` is `None` when it is required.
    pub(super) fn term(
        &self,
        name: &str,
        written_type: Option<&Expr>,
        default: Option<Term>,
    ) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let sources = self.variables.sources(name);
        let value_in = |(file, item): &(&VariableFile, Item<'_>)| self.value_in(file, *item);
        // A default is what the variable is only if the pipeline passes nothing, so it never counts as known.
        let open = |values: Vec<Term>| {
            let operands = [terms.text(name)].into_iter().chain(values);
            terms.add(Node::Residual(Operation::Variable, operands.collect()))
        };
        let may_be_unset = Cell::new(false);
        let unset = || {
            may_be_unset.set(true);
            open(Vec::from_iter(default))
        };
        let settled = match (&sources.winner, sources.text, self.inputs) {
            (Some(winner), _, _) => value_in(winner),
            (None, Some(text), _) => self.through_text(terms.text(text), written_type, &open),
            (None, None, Some(inputs)) => {
                let passed = |input: Term| {
                    describer.each_option(input, &|option| match terms.is_null(option) {
                        // Releases differ on whether a null is passed at all.
                        true => open([option].into_iter().chain(default).collect()),
                        false => self.through_text(option, written_type, &open),
                    })
                };
                describer.entry(inputs(), &name.into(), &passed, &|_| unset())
            }
            (None, None, None) => unset(),
        };
        // Inputs that are not known may lack it too.
        if may_be_unset.get() && default.is_none() {
            let declared = written_type.map(|written| describer.type_term(written));
            let operands = [terms.text(name)].into_iter().chain(declared);
            describer.hazard(terms.tagged("required", operands.collect()));
        }
        if sources.possible.is_empty() && !sources.is_doubtful {
            return settled;
        }
        let mut values = vec![settled];
        for possible in &sources.possible {
            let file = terms.text(possible.0.path.as_str());
            values.push(describer.choice(terms.null(), vec![(file, value_in(possible))]));
        }
        // The options that may set it are among the settings.
        if sources.is_doubtful {
            values.push(terms.add(Node::Residual(Operation::Hole, Vec::new())));
        }
        open(values)
    }

    fn value_in(&self, file: &VariableFile, item: Item<'_>) -> Term {
        let describer = self.describer;
        let site = Site {
            file: file.path.clone(),
            line: item.line(),
        };
        describer.define(
            &format!("{}:{}", file.path, item.kind()),
            Role::Value,
            Some(site),
            || match item.parsed().body.attributes.first() {
                Some(attribute) if item.parsed().fault.is_none() => {
                    Evaluation::new(describer, &NoNames(describer), &[]).term(&attribute.value)
                }
                _ => describer
                    .terms
                    .tagged("unparsed", vec![describer.terms.text(item.text())]),
            },
        )
    }

    /// What Terraform makes of `given` when it arrives as text. Anything but a string is written as JSON.
    fn through_text(
        &self,
        given: Term,
        written_type: Option<&Expr>,
        open: &dyn Fn(Vec<Term>) -> Term,
    ) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let is_parsed = is_parsed_from_text(written_type);
        match terms.value(given) {
            Some(Value::Text(text)) if is_parsed => match parse_expression(&text) {
                Ok(expr) => Evaluation::new(describer, &NoNames(describer), &[]).term(&expr),
                Err(_) => describer.failure("no expression", vec![given]),
            },
            Some(Value::Text(_)) => given,
            // JSON has no sets, and Terraform would read `${` in it as the start of a template.
            Some(value)
                if is_parsed
                    && !value.any_text(&|text| text.contains("${") || text.contains("%{")) =>
            {
                let json = describer.call(&"jsonencode".into(), vec![given]);
                describer.call(&"jsondecode".into(), vec![json])
            }
            Some(_) if !is_parsed => describer.call(&"jsonencode".into(), vec![given]),
            None if is_parsed && describer.entries(given).is_some() => given,
            None if !is_parsed && describer.is_string(given) => given,
            _ => open(vec![given, terms.known(Value::Bool(is_parsed), None)]),
        }
    }
}
