//! Repositories in which each data file is reached by one path that travels far before anything uses it.
//!
//! The fast path evaluates only what it takes to carry a path, so these are where it could lose one.

use std::collections::BTreeMap;

use fastrand::Rng;

/// Roots and modules all lie two levels down, so a relative path means the same from each and from Terragrunt's copy.
pub struct Journeys {
    pub files: BTreeMap<String, String>,
    /// Each file that a path leads to, and the root that it is an input of.
    pub ends: Vec<(String, String)>,
}

const ROOTS: usize = 4;
/// No more than a report gives reasons for.
const JOURNEYS_PER_ROOT: usize = 8;

/// Expressions that give back `<it>`.
const WRAPPERS: [&str; 11] = [
    "\"${<it>}\"",
    "[<it>][0]",
    "{ key = <it> }[\"key\"]",
    "lookup({ key = <it> }, \"key\", \"\")",
    "one([for item in [<it>] : item])",
    "keys({ (<it>) = 1 })[0]",
    "format(\"%s\", <it>)",
    "join(\"/\", split(\"/\", <it>))",
    "try(<it>, \"\")",
    "(timestamp() == \"\" ? \"\" : <it>)",
    "jsondecode(jsonencode(<it>))",
];

/// Blocks that hand `<it>` to something that will use the file.
const ENDS: [&str; 10] = [
    "module \"<name>\" {\n  source = \"../../modules/user\"\n  given = { place = <it> }\n}",
    "resource \"helm_release\" \"<name>\" {\n  chart = <it>\n}",
    "resource \"docker_image\" \"<name>\" {\n  build {\n    context = <it>\n  }\n}",
    "resource \"thing\" \"<name>\" {\n  settings = { nested = [{ any = <it> }] }\n}",
    "resource \"thing\" \"<name>\" {\n  for_each = toset([<it>])\n  any = each.value\n}",
    "resource \"thing\" \"<name>\" {\n  dynamic \"part\" {\n    for_each = [<it>]\n    content {\n      any = part.value\n    }\n  }\n}",
    "resource \"terraform_data\" \"<name>\" {\n  provisioner \"local-exec\" {\n    command = \"sh ${<it>} --now\"\n  }\n}",
    "data \"external\" \"<name>\" {\n  program = [\"sh\", <it>]\n}",
    "module \"<name>\" {\n  source = \"someone/thing/aws\"\n  any = <it>\n}",
    "resource \"thing\" \"<name>\" {\n  body = file(<it>)\n}",
];

pub fn generate(rng: &mut Rng) -> Journeys {
    let mut writer = Writer {
        rng,
        files: BTreeMap::new(),
        names: 0,
    };
    writer.add(
        "modules/relay/main.tf",
        "variable \"given\" {}\noutput \"back\" { value = var.given }",
    );
    writer.add(
        "modules/user/main.tf",
        "variable \"given\" {}\nresource \"thing\" \"it\" { any = var.given.place }",
    );
    let mut ends = Vec::new();
    for number in 0..ROOTS {
        let root = format!("live/r{number}");
        let is_unit = number % 2 == 1;
        let module = if is_unit && writer.rng.bool() {
            format!("modules/r{number}")
        } else {
            root.clone()
        };
        writer.add(&format!("{module}/main.tf"), "");
        if is_unit {
            writer.start_unit(&root, &module);
        } else {
            writer.add(
                &format!("{root}/backend.tf"),
                "terraform {\n  backend \"s3\" {}\n}",
            );
        }
        let mut inputs = vec!["{}".to_owned()];
        for _ in 0..JOURNEYS_PER_ROOT {
            let name = writer.name();
            // A document counts only when something names it, even inside the root.
            let (end, path) = if module == root && writer.rng.u8(..4) == 0 {
                let folder = ["docs", "notes-eu", "notes_eu"][writer.rng.usize(..3)];
                (
                    format!("{root}/{folder}/{name}.md"),
                    format!("{folder}/{name}.md"),
                )
            } else {
                (format!("data/{name}.sh"), format!("../../data/{name}.sh"))
            };
            let start = if is_unit && writer.rng.u8(..4) > 0 {
                writer.unit_input(&root, &module, &path, &mut inputs)
            } else {
                writer.start(&module, &path)
            };
            writer.travel(module.clone(), start);
            writer.add(&end, "");
            ends.push((end, root.clone()));
        }
        if is_unit {
            writer.add(
                &format!("{root}/terragrunt.hcl"),
                &format!("inputs = merge({})", inputs.join(", ")),
            );
        }
    }
    Journeys {
        files: writer.files,
        ends,
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    files: BTreeMap<String, String>,
    names: usize,
}

impl Writer<'_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn add(&mut self, file: &str, text: &str) {
        self.files
            .entry(file.to_owned())
            .or_default()
            .extend([text, "\n"]);
    }

    /// Blocks land in any of a module's files, so that a name may be used before it is defined.
    fn block(&mut self, module: &str, text: &str) {
        let file = ["a", "main", "z"][self.rng.usize(..3)];
        self.add(&format!("{module}/{file}.tf"), text);
    }

    fn variable(&mut self, module: &str, name: &str) -> String {
        let body = ["", "type = string", "default = \"\""][self.rng.usize(..3)];
        self.block(module, &format!("variable \"{name}\" {{ {body} }}"));
        format!("var.{name}")
    }

    fn start_unit(&mut self, root: &str, module: &str) {
        if module != root {
            self.add(
                &format!("{root}/terragrunt.hcl"),
                &format!("terraform {{\n  source = \"../..//{module}\"\n}}"),
            );
        }
    }

    /// An expression for `path` that needs no other name.
    fn spelled(&mut self, path: &str) -> String {
        let (dir, name) = path.rsplit_once('/').unwrap();
        match self.rng.u8(..4) {
            0 => format!("join(\"/\", {:?})", Vec::from_iter(path.split('/'))),
            1 => format!("format(\"%s/%s\", {dir:?}, {name:?})"),
            2 => {
                let computed = [
                    ("eu/", "${lower(\"EU\")}/"),
                    ("notes", "${lower(\"NOTES\")}"),
                ];
                let (written, expression) = computed[self.rng.usize(..2)];
                format!("{path:?}").replace(written, expression)
            }
            _ => format!("{path:?}"),
        }
    }

    /// Writes `path` into a data file, and gives the expression that takes it out.
    fn stored(&mut self, path: &str, top: &str) -> String {
        let name = self.name();
        let (extension, text) = match self.rng.u8(..3) {
            0 => (
                "json",
                format!("{{\"place\": {:?}}}", path).replace('/', "\\/"),
            ),
            1 => ("yaml", format!("place: {path}")),
            _ => ("yaml", format!("place: >-\n  {path}")),
        };
        self.add(&format!("settings/{name}.{extension}"), &text);
        format!("{extension}decode(file(\"{top}/settings/{name}.{extension}\")).place")
    }

    /// Writes `path` somewhere that Terraform finds by itself, and gives an expression for it in `module`.
    fn start(&mut self, module: &str, path: &str) -> String {
        let name = self.name();
        match self.rng.u8(..12) {
            0 | 8 => self.spelled(path),
            9 => {
                let value = self.spelled(path);
                let call = format!("source = \"../../modules/{name}\"");
                self.block(
                    &format!("modules/{name}"),
                    &format!("output \"place\" {{ value = {value} }}"),
                );
                self.block(module, &format!("module \"{name}\" {{ {call} }}"));
                format!("one(values(module.{name}))")
            }
            10 => {
                self.block(module, &format!("locals {{ {name} = \"\" }}"));
                self.add(
                    &format!("{module}/{name}_override.tf.json"),
                    &format!("{{\"locals\": {{\"{name}\": {path:?}}}}}"),
                );
                format!("local.{name}")
            }
            1 => self.stored(path, "../.."),
            2 => format!("\"${{path.module}}/{path}\""),
            3 => {
                self.block(
                    module,
                    &format!("variable \"{name}\" {{ default = {path:?} }}"),
                );
                format!("var.{name}")
            }
            4 => {
                let kind = format!("object({{ place = optional(string, {path:?}) }})");
                self.block(
                    module,
                    &format!("variable \"{name}\" {{\n  type = {kind}\n  default = {{}}\n}}"),
                );
                format!("var.{name}.place")
            }
            5 => {
                self.add(
                    &format!("{module}/{name}.auto.tfvars.json"),
                    &format!("{{\"{name}\": {path:?}}}"),
                );
                self.variable(module, &name)
            }
            6 => {
                self.add(
                    &format!("{module}/terraform.tfvars"),
                    &format!("{name} = <<-END\n  {path}\n  END"),
                );
                format!("trimspace({})", self.variable(module, &name))
            }
            _ => {
                let file = ["terraform.tfvars", "env/prod.tfvars"][self.rng.usize(..2)];
                self.add(&format!("{module}/{file}"), &format!("{name} = {path:?}"));
                self.variable(module, &name)
            }
        }
    }

    /// Has Terragrunt give `path` to a variable of `module`. `inputs` are the objects that the unit merges.
    fn unit_input(
        &mut self,
        root: &str,
        module: &str,
        path: &str,
        inputs: &mut Vec<String>,
    ) -> String {
        let name = self.name();
        let unit = format!("{root}/terragrunt.hcl");
        let shared = format!("shared/{name}.hcl");
        let way = format!("\"../../shared/{name}.hcl\"");
        let value = if self.rng.u8(..4) == 0 {
            self.stored(path, "${get_repo_root()}")
        } else {
            self.spelled(path)
        };
        match self.rng.u8(..8) {
            7 => {
                let contents = format!("\"{name} = ${{jsonencode({value})}}\"");
                let body = format!(
                    "path = \"{name}.auto.tfvars\"\n  if_exists = \"overwrite\"\n  contents = {contents}"
                );
                self.add(&unit, &format!("generate \"{name}\" {{\n  {body}\n}}"));
            }
            0 => inputs.push(format!("{{ {name} = {value} }}")),
            1 => {
                // Terragrunt allows one `locals` block.
                let text = self.files.entry(unit).or_default();
                if !text.contains("locals {\n") {
                    text.push_str("locals {\n}\n");
                }
                *text = text.replace(
                    "locals {\n",
                    &format!("locals {{\n  the_{name} = {value}\n"),
                );
                inputs.push(format!("{{ {name} = local.the_{name} }}"));
            }
            2 => {
                self.add(
                    &shared,
                    &format!("locals {{\n  it = {value}\n}}\ninputs = {{ {name} = local.it }}"),
                );
                self.add(&unit, &format!("include \"{name}\" {{ path = {way} }}"));
            }
            3 => {
                self.add(&shared, &format!("locals {{\n  {name} = {value}\n}}"));
                self.add(
                    &unit,
                    &format!("include \"of_{name}\" {{\n  path = {way}\n  expose = true\n}}"),
                );
                inputs.push(format!("include.of_{name}.locals"));
            }
            4 => {
                self.add(&shared, &format!("inputs = {{ {name} = {path:?} }}"));
                self.add(
                    &unit,
                    &format!(
                        "include \"of_{name}\" {{\n  path = {way}\n  expose = true\n  merge_strategy = \"no_merge\"\n}}"
                    ),
                );
                inputs.push(format!("include.of_{name}.inputs"));
            }
            5 => {
                self.add(&shared, &format!("locals {{\n  {name} = {path:?}\n}}"));
                inputs.push(format!("read_terragrunt_config({way}).locals"));
            }
            _ => {
                self.add(
                    &format!("shared/{name}.tfvars"),
                    &format!("{name} = {path:?}"),
                );
                inputs.push(format!(
                    "jsondecode(read_tfvars_file(\"../../shared/{name}.tfvars\"))"
                ));
            }
        }
        self.variable(module, &name)
    }

    /// Takes `value` through a few names and modules, and then uses it.
    fn travel(&mut self, mut module: String, mut value: String) {
        for _ in 0..self.rng.usize(..5) {
            let name = self.name();
            let inner = self.name();
            let callee = format!("modules/{name}");
            let call = |arguments: &str| {
                format!("module \"{name}\" {{\n  source = \"../../{callee}\"\n{arguments}\n}}")
            };
            value = match self.rng.u8(..10) {
                // Calls of one module with other arguments must not be taken for repeats.
                8 | 9 => {
                    let arguments = format!("source = \"../../modules/relay\"\n  given = {value}");
                    self.block(&module, &format!("module \"{name}\" {{\n  {arguments}\n}}"));
                    format!("module.{name}.back")
                }
                0 | 1 => WRAPPERS[self.rng.usize(..WRAPPERS.len())].replace("<it>", &value),
                2 | 3 => {
                    self.block(&module, &format!("locals {{\n  {name} = {value}\n}}"));
                    format!("local.{name}")
                }
                4 => {
                    self.block(&module, &call(&format!("  {inner} = {value}")));
                    module = callee;
                    self.variable(&module, &inner)
                }
                5 => {
                    self.block(
                        &module,
                        &call(&format!(
                            "  for_each = {{ only = {value} }}\n  {inner} = each.value"
                        )),
                    );
                    module = callee;
                    self.variable(&module, &inner)
                }
                kind => {
                    let (repeat, index) = if kind == 6 {
                        ("", "")
                    } else {
                        ("  count = 1\n", "[0]")
                    };
                    self.block(&module, &call(&format!("{repeat}  {inner} = {value}")));
                    let given = self.variable(&callee, &inner);
                    self.block(&callee, &format!("output \"back\" {{ value = {given} }}"));
                    format!("module.{name}{index}.back")
                }
            };
        }
        let end = ENDS[self.rng.usize(..ENDS.len())]
            .replace("<name>", &self.name())
            .replace("<it>", &value);
        self.block(&module, &end);
    }
}
