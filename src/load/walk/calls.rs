//! `module` blocks: where they lead, what they pass down, and what they give back.

use super::instance::{BlockKey, Instance, lost_if_broken};
use super::repetition::whole_block;
use crate::eval::syntax::{Expr, Name};
use crate::eval::{LossCause, Value};
use crate::graph::Via;
use crate::load::facts::Symbol;
use crate::load::module::{Definition, Written};
use crate::load::sources::{Callee, Callees, Expected, Source};
use crate::load::variables::{Arguments, Declaration};
use crate::repo::Site;

pub(crate) const META_ARGUMENTS: [&str; 6] = [
    "source",
    "version",
    "count",
    "for_each",
    "providers",
    "depends_on",
];

/// A caller's arguments may ask for another instance of the module that they are for, so this is more than one.
const NESTED_INSTANCES: usize = 32;

/// The arguments that `call` passes to its module's variables.
pub(super) fn passed_arguments<'m>(call: &Definition<'m>) -> Vec<Written<'m>> {
    let mut arguments = call.attributes();
    arguments.retain(|written| !META_ARGUMENTS.contains(&&*written.attribute.name));
    arguments
}

pub(super) fn callees(caller: &Instance<'_>, call: &Definition<'_>) -> Callees {
    let (value, written, site) = match call.attribute("source") {
        Some(source) => (
            caller.evaluate(source, &[]),
            &source.attribute.value,
            source.site(),
        ),
        None => (
            lost_if_broken(call).unwrap_or(Value::Null),
            &Expr::Literal(Value::Null),
            call.base.site(0),
        ),
    };
    let source = Source {
        view: caller.run.view,
        origin: &caller.origin(Via::Module, site),
        start: &caller.module.dir,
        written,
        expected: Expected::Configuration,
    };
    source.follow(&value)
}

/// The arguments of one instance of a call.
pub(super) struct CallArguments<'a> {
    pub(super) caller: &'a Instance<'a>,
    pub(super) call: &'a Definition<'a>,
    pub(super) bindings: &'a [(Name, Value)],
    pub(super) path_holders: &'a [Symbol],
}

impl Arguments for CallArguments<'_> {
    fn value(&self, variable: &Declaration<'_>) -> Value {
        match self.call.attribute(variable.name) {
            Some(written) => self.caller.evaluate(written, self.bindings),
            None => Value::one_of(
                (variable.default)()
                    .into_iter()
                    .chain(lost_if_broken(self.call)),
            ),
        }
    }

    fn path_holders(&self) -> Vec<Symbol> {
        self.path_holders.to_vec()
    }

    fn site(&self) -> Option<Site> {
        entry_site(self.bindings).or_else(|| Some(self.call.base.site(0)))
    }
}

/// Where the object in `each.value` is written.
pub(crate) fn entry_site(bindings: &[(Name, Value)]) -> Option<Site> {
    match bindings.first()?.1.get("value") {
        Value::Map(entry) => entry.origin.clone(),
        _ => None,
    }
}

/// `module.NAME`. When `wanted` names the one output that is used, the others may be left out.
pub(super) fn outputs(caller: &Instance<'_>, name: &str, wanted: Option<&str>) -> Value {
    caller.remembered_block(
        BlockKey::Module(name.into(), wanted.map(Name::from)),
        || {
            let calls = caller.module.definitions("module", name);
            Value::one_of(
                calls
                    .iter()
                    .map(|call| outputs_of_call(caller, call, wanted)),
            )
        },
    )
}

fn outputs_of_call(caller: &Instance<'_>, call: &Definition<'_>, wanted: Option<&str>) -> Value {
    let callees = callees(caller, call);
    if callees.modules.is_empty() {
        return Value::Unknown;
    }
    let (for_each, count) = caller.repetition(call);
    // With instances, the name after the call's is a key and not an output.
    let wanted = if for_each.is_some() || count.is_some() {
        None
    } else {
        wanted
    };
    whole_block(
        for_each.as_ref(),
        count.as_ref(),
        caller.run.view.budget,
        |bindings| {
            let arguments = CallArguments {
                caller,
                call,
                bindings,
                path_holders: &[],
            };
            let mut objects: Vec<Value> = callees
                .modules
                .iter()
                .map(|callee| outputs_of_instance(callee, &arguments, wanted))
                .collect();
            if callees.is_opaque {
                objects.push(Value::Unknown);
            }
            if call.enabled().is_some() {
                objects.push(Value::Null);
            }
            Value::one_of(objects)
        },
    )
}

fn outputs_of_instance(
    callee: &Callee,
    arguments: &CallArguments<'_>,
    wanted: Option<&str>,
) -> Value {
    let run = arguments.caller.run;
    let module = &callee.opened.module;
    let instance = Instance::new(run, module, arguments, callee.opened.scope);
    let names: Vec<&str> = match wanted {
        Some(name) => vec![name],
        None => module
            .parts_of("output")
            .map(|part| part.item.label())
            .collect(),
    };
    let evaluate = || {
        Value::map(
            names
                .iter()
                .map(|name| ((*name).into(), instance.output(name)))
                .collect(),
        )
    };
    let outputs = if run.view.budget.spend(16) {
        run.view.enter(&module.dir, NESTED_INSTANCES, evaluate)
    } else {
        None
    };
    outputs.unwrap_or_else(|| {
        Value::lost(
            LossCause::Limit("nested modules and files"),
            arguments.site(),
        )
    })
}
