//! The settings that each type of backend has, which tell a backend file from other files.

use crate::eval::syntax::{Document, Item, Name};
use crate::repo::RepoPath;

/// For each type, its usual settings. Those that nobody keeps in a file, such as passwords, are left out.
const SETTINGS: [(&str, &str); 12] = [
    (
        "s3",
        "bucket key region workspace_key_prefix profile role_arn assume_role encrypt kms_key_id acl \
         dynamodb_table use_lockfile endpoint endpoints",
    ),
    (
        "gcs",
        "bucket prefix impersonate_service_account kms_encryption_key credentials",
    ),
    (
        "azurerm",
        "storage_account_name container_name key resource_group_name subscription_id tenant_id client_id \
         environment use_azuread_auth use_oidc use_msi",
    ),
    ("local", "path workspace_dir"),
    ("remote", "organization hostname workspaces"),
    ("consul", "path address scheme datacenter"),
    ("http", "address lock_address unlock_address username"),
    ("pg", "conn_str schema_name table_name"),
    (
        "kubernetes",
        "secret_suffix namespace config_path config_context",
    ),
    (
        "oss",
        "bucket prefix key region tablestore_endpoint tablestore_table",
    ),
    ("cos", "bucket prefix key region"),
    ("oci", "bucket namespace key region workspace_key_prefix"),
];

pub(super) fn has_setting(backend: &str, key: &str) -> bool {
    let mut of_type = SETTINGS.iter().filter(|(kind, _)| *kind == backend);
    of_type.any(|(_, keys)| keys.split_whitespace().any(|known| known == key))
}

/// Whether `key` says where the state is, and not how to reach it.
pub(crate) fn decides_address(key: &str) -> bool {
    matches!(
        key,
        "bucket"
            | "key"
            | "prefix"
            | "path"
            | "storage_account_name"
            | "container_name"
            | "address"
            | "conn_str"
            | "schema_name"
            | "secret_suffix"
            | "workspaces"
            | "organization"
    )
}

/// The keys that `document` sets, if it is a backend file: a `.tfbackend`, or plain settings of which a backend has one.
pub(crate) fn keys_of_backend_file(path: &RepoPath, document: &Document) -> Option<Vec<Name>> {
    let keys: Vec<Name> = document.items().map(|item| item.kind().into()).collect();
    let is_known = |key: &Name| SETTINGS.iter().any(|(kind, _)| has_setting(kind, key));
    let is_backend_file = path.name().ends_with(".tfbackend")
        || (keys.iter().any(is_known) && document.items().all(is_plain_setting));
    is_backend_file.then_some(keys)
}

fn is_plain_setting(item: Item<'_>) -> bool {
    let parsed = item.parsed();
    let mut is_plain =
        parsed.fault.is_none() && (parsed.block().is_none() || item.kind() == "workspaces");
    parsed
        .body
        .walk_attributes(&mut |setting| is_plain &= setting.value.references().is_empty());
    is_plain
}
