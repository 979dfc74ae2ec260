//! Which deployments are applied or planned again without a person, as far as can be told before a plan.

use super::scope::{At, StackScope, block_value};
use crate::eval::syntax::Attribute;
use crate::eval::{Budget, Scope, Value, evaluate, may_be};
use crate::graph::{Approval, StackDeployment};
use crate::load::module::Part;

/// The checks of a rule that only a plan can decide. `None` when another check rules the deployment out.
type Open<'a> = Option<Vec<&'a Attribute>>;

/// The deployment that `part` declares, and its checks that only a plan can decide.
pub(super) fn describe<'a>(
    stack: &StackScope<'a>,
    part: Part<'a>,
) -> (StackDeployment, Vec<&'a Attribute>) {
    let name = part.item.label();
    let rules = |kind: &'static str, operation: Value| {
        let is_of_kind =
            move |rule: &Part<'_>| rule.item.kind() == "orchestrate" && rule.item.label() == kind;
        let rules = stack.files.deployments.parts().filter(is_of_kind);
        rules.filter_map(move |rule| open_checks(stack, rule, name, &operation))
    };
    // Any one `orchestrate` rule is enough, while a group's rules must all hold.
    let ways: Vec<_> = rules("auto_approve", Value::text("plan"))
        .chain(group_checks(stack, part))
        .collect();
    let replans: Vec<_> = rules("replan", Value::Unknown).collect();
    let deployment = StackDeployment {
        name: name.to_owned(),
        approval: approval(&ways),
        may_replan: !replans.is_empty(),
        destroys: part
            .block()
            .is_some_and(|block| block.body.attribute("destroy").is_some())
            && may_be(&stack.argument(part, "destroy"), true),
    };
    (
        deployment,
        ways.into_iter().chain(replans).flatten().collect(),
    )
}

fn approval(ways: &[Vec<&Attribute>]) -> Approval {
    match ways {
        [] => Approval::Manual,
        _ if ways.iter().any(Vec::is_empty) => Approval::Auto,
        [checks] => Approval::Conditional(checks.iter().map(|check| as_written(check)).collect()),
        _ => {
            let all_of = |checks: &Vec<&Attribute>| {
                let checks: Vec<String> = checks
                    .iter()
                    .map(|check| format!("({})", as_written(check)))
                    .collect();
                checks.join(" && ")
            };
            Approval::Conditional(vec![
                ways.iter().map(all_of).collect::<Vec<_>>().join(" || "),
            ])
        }
    }
}

/// On one line, and without the quoting of JSON syntax.
fn as_written(check: &Attribute) -> String {
    let quoted = serde_json::from_str::<String>(&check.source).ok();
    let inner = quoted
        .as_deref()
        .and_then(|text| text.strip_prefix("${")?.strip_suffix('}'));
    let lines = inner.unwrap_or(&check.source).lines().map(str::trim);
    // A comment would seem to take in the lines after it.
    let code = lines.filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    code.flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

/// What stands between the deployment and approval by its group. A group with no rule approves nothing.
fn group_checks<'a>(stack: &StackScope<'a>, deployment: Part<'a>) -> Open<'a> {
    let named = |kind: &str, value: &Value| {
        let mut parts = stack.files.deployments.parts();
        parts
            .find(|part| part.item.kind() == kind && block_value(kind, part.item.label()) == *value)
    };
    let reference = deployment.block()?.body.attribute("deployment_group")?;
    let group = match stack.evaluate(deployment, reference, &[]) {
        group if group.is_known() => named("deployment_group", &group)?,
        _ => return Some(vec![reference]),
    };
    let listed = group.block()?.body.attribute("auto_approve_checks")?;
    let rules = match stack.evaluate(group, listed, &[]) {
        rules if !rules.is_known() => return Some(vec![listed]),
        Value::List(rules) | Value::Set(rules) if !rules.is_empty() => rules,
        _ => return None,
    };
    let checks = rules.iter().map(|rule| {
        open_checks(
            stack,
            named("deployment_auto_approve", rule)?,
            deployment.item.label(),
            &Value::text("plan"),
        )
    });
    Some(checks.collect::<Option<Vec<_>>>()?.concat())
}

fn open_checks<'a>(
    stack: &StackScope<'_>,
    rule: Part<'a>,
    deployment: &str,
    operation: &Value,
) -> Open<'a> {
    let scope = Context {
        outer: stack.at(rule),
        deployment,
        operation,
    };
    let mut open = Vec::new();
    for condition in rule
        .block()?
        .body
        .blocks("check")
        .filter_map(|check| check.body.attribute("condition"))
    {
        let outcome = evaluate(&condition.value, &scope, &[]);
        if !may_be(&outcome, true) {
            return None;
        }
        if may_be(&outcome, false) {
            open.push(condition);
        }
    }
    Some(open)
}

/// Adds the little that is known of `context` before a plan.
struct Context<'a> {
    outer: At<'a>,
    deployment: &'a str,
    operation: &'a Value,
}

impl Scope for Context<'_> {
    fn budget(&self) -> &Budget {
        self.outer.budget()
    }

    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize) {
        let value = match (root, names) {
            ("context", ["operation"]) => self.operation.clone(),
            ("context", ["plan", "deployment"]) => block_value("deployment", self.deployment),
            ("context", ["plan", "deployment", "deployment_name" | "name"]) => {
                Value::text(self.deployment)
            }
            _ => return self.outer.lookup(root, names),
        };
        (value, names.len())
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        self.outer.call(name, arguments, line)
    }
}
