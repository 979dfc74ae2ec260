//! Random repositories in which text travels through many kinds of name before it is used as a path.

use fastrand::Rng;

use super::format::{File, Tree};

const MODULES: usize = 3;
const LOCALS: usize = 3;
const DATA: [(&str, &str); 6] = [
    ("data/a.json", r#"{"path": "../data/b.yaml", "name": "a"}"#),
    ("data/b.yaml", "path: ../data/c.txt\nname: b\n"),
    ("data/c.txt", "../data/a.json"),
    ("data/page.tftpl", "${file(\"../data/c.txt\")} ${name}"),
    ("data/deep/d.sh", "true\n"),
    (
        "charts/app/Chart.yaml",
        "dependencies:\n- repository: file://../../data/deep\n",
    ),
];

pub(super) fn repository(seed: u64) -> Tree {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        tree: Tree::new(),
    };
    for (path, text) in DATA {
        writer.file(path, text);
    }
    writer
        .tree
        .insert("linked".into(), File::Link("data".into()));
    for module in 0..MODULES {
        let text = writer.module(module + 1);
        writer.file(&format!("m{module}/main.tf"), &text);
    }
    writer.plain_root();
    writer.unit();
    writer.tree
}

struct Writer {
    rng: Rng,
    tree: Tree,
}

impl Writer {
    fn file(&mut self, path: &str, text: &str) {
        self.tree.insert(path.to_owned(), File::Plain(text.into()));
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn literal(&mut self) -> String {
        let text = self.pick(&[
            "../data/a.json",
            "../data/b.yaml",
            "../data/c.txt",
            "../data/missing.txt",
            "../linked/c.txt",
            "../charts/app",
            "../data",
            "..",
            "data",
            "c.txt",
            "own.txt",
            "word",
        ]);
        format!("{text:?}")
    }

    /// A string. `names` are the references that it may use.
    fn expression(&mut self, names: &[String], depth: usize) -> String {
        if depth == 0 {
            return match self.rng.choice(names) {
                Some(name) if self.rng.bool() => name.clone(),
                _ => self.literal(),
            };
        }
        let form = self.pick(&[
            "A",
            "A",
            "A",
            r#""${A}/${B}""#,
            r#""${A}.txt""#,
            r#"join("/", [A, B])"#,
            r#"format("%s/c.txt", A)"#,
            r#"timestamp() == "" ? A : B"#,
            "file(A)",
            "try(jsondecode(file(A)).path, B)",
            "try(yamldecode(file(A)).path, B)",
            r#"templatefile("../data/page.tftpl", { name = A })"#,
            "fileexists(A) ? B : \"word\"",
            r#"join("", fileset(A, "*.json"))"#,
            "{ key = A }.key",
            "[for item in [A, B] : item][0]",
            "base64decode(base64encode(A))",
            "dirname(A)",
            "next_years_function(A)",
        ]);
        let first = self.expression(names, depth - 1);
        let second = self.expression(names, depth - 1);
        let fill = |c: char| match c {
            'A' => format!("({first})"),
            'B' => format!("({second})"),
            other => other.to_string(),
        };
        form.chars().map(fill).collect()
    }

    /// A module that may call those from `first_callee` on.
    fn module(&mut self, first_callee: usize) -> String {
        let mut text = format!(
            "variable \"given\" {{\n  default = {}\n}}\n",
            self.literal()
        );
        let mut names = vec!["var.given".to_owned(), "path.module".to_owned()];
        for local in 0..LOCALS {
            let depth = self.rng.usize(..2);
            let value = self.expression(&names, depth);
            text += &format!("locals {{\n  l{local} = {value}\n}}\n");
            names.push(format!("local.l{local}"));
        }
        for callee in first_callee..MODULES {
            if self.rng.bool() {
                let given = self.expression(&names, 0);
                text += &format!(
                    "module \"m{callee}\" {{\n  source = \"../m{callee}\"\n  given = {given}\n}}\n"
                );
                names.push(format!("module.m{callee}.out"));
            }
        }
        for index in 0..2 {
            let value = self.expression(&names, index);
            text += &self.block(index).replace("VALUE", &value);
        }
        let output = self.expression(&names, 0);
        text + &format!("output \"out\" {{\n  value = {output}\n}}\n")
    }

    fn block(&mut self, index: usize) -> String {
        let block = self.pick(&[
            "resource \"thing\" \"NAME\" {\n  setting = VALUE\n}\n",
            "resource \"thing\" \"NAME\" {\n  filename = VALUE\n}\n",
            "resource \"helm_release\" \"NAME\" {\n  chart = VALUE\n}\n",
            "resource \"thing\" \"NAME\" {\n  for_each = toset([VALUE])\n  setting = each.key\n}\n",
            "resource \"thing\" \"NAME\" {\n  dynamic \"part\" {\n    for_each = [VALUE]\n    content {\n      setting = part.value\n    }\n  }\n}\n",
            "resource \"thing\" \"NAME\" {\n  provisioner \"local-exec\" {\n    command = \"sh ${VALUE}\"\n  }\n}\n",
            "data \"archive_file\" \"NAME\" {\n  source_dir = VALUE\n}\n",
            "data \"local_file\" \"NAME\" {\n  filename = VALUE\n}\n",
            "data \"terraform_remote_state\" \"NAME\" {\n  backend = \"s3\"\n  config = { bucket = \"b\", key = VALUE }\n}\n",
        ]);
        block.replace("NAME", &format!("b{index}"))
    }

    fn plain_root(&mut self) {
        let text = self.module(0);
        self.file("root/main.tf", &text);
        self.file(
            "root/backend.tf",
            "terraform {\n  backend \"local\" {}\n}\n",
        );
        self.file("root/own.txt", "own\n");
        let place = self.pick(&[
            "root/terraform.tfvars",
            "root/env/dev.tfvars",
            "vars/all.tfvars",
        ]);
        let value = self.literal();
        self.file(place, &format!("given = {value}\n"));
    }

    fn unit(&mut self) {
        let shared = self.literal();
        self.file(
            "shared.hcl",
            &format!("locals {{\n  value = {shared}\n}}\n"),
        );
        self.file(
            "parent.hcl",
            "inputs = {\n  unused = get_terragrunt_dir()\n}\n",
        );
        let names = [
            "local.shared.locals.value".to_owned(),
            "get_terragrunt_dir()".to_owned(),
        ];
        let given = self.expression(&names, 1);
        let text = format!(
            r#"include {{
  path = find_in_parent_folders("parent.hcl")
}}
locals {{
  shared = read_terragrunt_config(find_in_parent_folders("shared.hcl"))
}}
terraform {{
  source = "../m0"
}}
inputs = {{
  given = {given}
}}
"#
        );
        self.file("unit/terragrunt.hcl", &text);
    }
}
