//! Deployments, their inputs and the dependencies between them. Knows nothing of HCL syntax or of git.

mod ambiguous;
mod changes;
mod dependencies;
mod deployment;
mod edges;
mod environment;
mod file_set;
mod id;
mod inputs;
mod linker;
mod members;
mod order;
mod refusal;
mod relation;
mod rules;
mod siblings;
mod stack;
mod state;
mod unit;
mod via;

pub(crate) use ambiguous::AmbiguousReads;
pub(crate) use changes::{ChangeId, ChangeSet, ChangedFile, Hit};
pub(crate) use dependencies::{Dependency, Resolver};
pub(crate) use deployment::{Deployment, Reference, Referent, RootKind, State, Widening};
pub(crate) use edges::Graph;
pub(crate) use environment::{
    BackendSetting, DeploymentName, Doubt, Environment, EnvironmentSource, Settings,
};
pub(crate) use file_set::{FileGlob, FileSet, PartOfModule, Search, Watched};
pub(crate) use id::{DeploymentId, PerDeployment};
pub(crate) use inputs::{Aspect, Chains, Input, Inputs, ScopeId};
pub(crate) use order::Order;
pub(crate) use relation::{Effect, Label, Relation};
pub(crate) use rules::{Depends, Independent, RootMatcher, Rules, Watch};
pub(crate) use stack::{Approval, Removal, StackDeployment, StackEffect};
pub(crate) use state::Address;
pub(crate) use unit::{Excerpt, Template, Unit};
pub(crate) use via::Via;
