//! Finds every path that the library's code names, leaving out what is compiled only for tests.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, Meta, Token, UseTree};

/// One path, named in a `use` or anywhere else.
#[derive(Debug)]
pub struct Import {
    /// From `src`.
    pub file: String,
    /// The module that names it, such as `crate::run::drift`.
    pub module: String,
    /// In full, such as `crate::repo::RepoPath` or `std::fs::read`. A glob ends in `::*`.
    pub path: String,
}

/// Whether `path` is `module` or something in it.
pub fn is_within(path: &str, module: &str) -> bool {
    path.strip_prefix(module)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The imports of `sources`, each of which is a path from `src` and that file's text.
pub fn find(sources: &[(impl AsRef<str>, impl AsRef<str>)]) -> Vec<Import> {
    let mut collector = Collector::default();
    for (file, text) in sources {
        let file = file.as_ref();
        let syntax = syn::parse_file(text.as_ref())
            .unwrap_or_else(|error| panic!("{file} does not parse: {error}"));
        collector.file = file.to_owned();
        collector.module = module_of(file);
        collector.visit_file(&syntax);
    }
    collector.finish()
}

fn module_of(file: &str) -> String {
    let stem = file.trim_end_matches(".rs").trim_end_matches("/mod");
    if stem == "lib" {
        "crate".to_owned()
    } else {
        format!("crate::{}", stem.replace('/', "::"))
    }
}

#[derive(Default)]
struct Collector {
    file: String,
    module: String,
    imports: Vec<Import>,
    /// By module and name, the path that a `use` gave that name to.
    aliases: HashMap<(String, String), String>,
    /// Those declared under `#[cfg(test)]`. Their files do not say so themselves.
    test_modules: Vec<String>,
}

impl Collector {
    fn finish(mut self) -> Vec<Import> {
        self.imports.retain(|import| {
            let mut test_modules = self.test_modules.iter();
            !test_modules.any(|module| is_within(&import.module, module))
        });
        for import in &mut self.imports {
            // After `use crate::dialect`, `dialect::stacks` is `crate::dialect::stacks`.
            if let Some((first, rest)) = import.path.split_once("::")
                && let Some(full) = self.aliases.get(&(import.module.clone(), first.to_owned()))
            {
                import.path = format!("{full}::{rest}");
            }
        }
        self.imports
    }

    /// Spells out `self` and `super`.
    fn absolute(&self, segments: &[String]) -> String {
        let mut path: Vec<&str> = Vec::new();
        if matches!(segments[0].as_str(), "self" | "super") {
            path.extend(self.module.split("::"));
        }
        for segment in segments {
            match segment.as_str() {
                "self" => {}
                "super" => path.truncate(path.len() - 1),
                name => path.push(name),
            }
        }
        path.join("::")
    }

    fn add(&mut self, segments: &[String]) {
        self.imports.push(Import {
            file: self.file.clone(),
            module: self.module.clone(),
            path: self.absolute(segments),
        });
    }

    /// A single name in code is a local, or was imported and counted there.
    fn add_if_qualified(&mut self, segments: &[String]) {
        if segments.len() > 1 {
            self.add(segments);
        }
    }

    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let extended = |last: String| [prefix, &[last]].concat();
        let (segments, rename) = match tree {
            UseTree::Path(path) => {
                return self.add_use(&extended(path.ident.to_string()), &path.tree);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(prefix, tree);
                }
                return;
            }
            UseTree::Glob(_) => return self.add(&extended("*".to_owned())),
            UseTree::Name(name) => (extended(name.ident.to_string()), None),
            UseTree::Rename(name) => (extended(name.ident.to_string()), Some(&name.rename)),
        };
        self.add(&segments);
        let path = self.absolute(&segments);
        let name = match rename {
            Some(name) => name.to_string(),
            None => path.rsplit("::").next().unwrap().to_owned(),
        };
        self.aliases.insert((self.module.clone(), name), path);
    }
}

impl<'ast> Visit<'ast> for Collector {
    fn visit_item(&mut self, item: &'ast Item) {
        if !is_test_only(attributes_of(item)) {
            visit::visit_item(self, item);
        } else if let Item::Mod(module) = item {
            self.test_modules
                .push(format!("{}::{}", self.module, module.ident));
        }
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        match item {
            ImplItem::Fn(function) if is_test_only(&function.attrs) => {}
            ImplItem::Const(constant) if is_test_only(&constant.attrs) => {}
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        let outer = self.module.clone();
        self.module = format!("{outer}::{}", item.ident);
        visit::visit_item_mod(self, item);
        self.module = outer;
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    /// `pub(in crate::run)` imports nothing.
    fn visit_visibility(&mut self, _: &'ast syn::Visibility) {}

    fn visit_path(&mut self, path: &'ast syn::Path) {
        let segments: Vec<String> = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string())
            .collect();
        self.add_if_qualified(&segments);
        visit::visit_path(self, path);
    }

    /// The arguments of macros and attributes are not parsed, so paths are picked out of their tokens.
    fn visit_token_stream(&mut self, tokens: &'ast TokenStream) {
        let mut segments = Vec::new();
        let mut colons = 0;
        for token in tokens.clone() {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colons += 1;
                continue;
            }
            let continues_path = colons == 2 && matches!(token, TokenTree::Ident(_));
            colons = 0;
            if !continues_path {
                self.add_if_qualified(&std::mem::take(&mut segments));
            }
            match token {
                TokenTree::Ident(name) => segments.push(name.to_string()),
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
        self.add_if_qualified(&segments);
    }
}

fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

fn is_test_only(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"))
        .any(|attribute| needs_test(&attribute.parse_args().unwrap()))
}

/// Whether the condition of a `cfg` is `test`, or an `all(…)` that holds it.
fn needs_test(condition: &Meta) -> bool {
    match condition {
        Meta::Path(name) => name.is_ident("test"),
        Meta::List(list) if list.path.is_ident("all") => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            parts.unwrap().iter().any(needs_test)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(sources: &[(&str, &str)]) -> Vec<String> {
        find(sources)
            .into_iter()
            .map(|import| import.path)
            .collect()
    }

    #[test]
    fn a_use_tree_gives_each_of_its_leaves() {
        let source = "use crate::{a::{self, B as C}, d::*};";
        assert_eq!(
            paths(&[("x.rs", source)]),
            ["crate::a", "crate::a::B", "crate::d::*"]
        );
    }

    #[test]
    fn self_and_super_start_from_the_module_that_names_them() {
        let sources = [
            ("x/mod.rs", "use super::a; use self::b;"),
            (
                "x/y.rs",
                "use super::super::c; mod z { use super::super::d; }",
            ),
        ];
        assert_eq!(
            paths(&sources),
            ["crate::a", "crate::x::b", "crate::c", "crate::x::d"]
        );
    }

    #[test]
    fn paths_count_in_types_expressions_macros_and_attributes() {
        let source = r#"
            #[derive(a::A)]
            pub(in crate::x) struct S(Vec<crate::b::B>);
            fn f() { crate::c::c(); json!({ "key": [super::d::D], name: e::E }); }
        "#;
        assert_eq!(
            paths(&[("x.rs", source)]),
            ["a::A", "crate::b::B", "crate::c::c", "crate::d::D", "e::E"]
        );
    }

    #[test]
    fn a_name_that_a_use_made_is_spelled_out() {
        let source = "fn f() { s::fs::read(); } use std as s;";
        assert_eq!(paths(&[("x.rs", source)]), ["std::fs::read", "std"]);
    }

    #[test]
    fn only_code_for_tests_alone_is_left_out() {
        let source = "
            #[cfg(test)] mod tests;
            #[cfg(test)] mod inline { use a::A; }
            #[cfg(all(unix, test))] use b::B;
            impl S { #[cfg(test)] fn f() { c::c(); } }
            #[cfg(not(test))] use kept::First;
            #[cfg(any(unix, test))] use kept::Second;
        ";
        let sources = [("x/mod.rs", source), ("x/tests/deep.rs", "use d::D;")];
        assert_eq!(paths(&sources), ["kept::First", "kept::Second"]);
    }
}
