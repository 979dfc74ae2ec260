//! Ordinary Terraform, which makes up most of a repository's bytes. Names and numbers differ every time, so that no
//! two files share a blob.

use fastrand::Rng;

const WORDS: [&str; 16] = [
    "orders", "billing", "search", "events", "audit", "reports", "uploads", "sessions", "catalog",
    "metrics", "mail", "gateway", "ledger", "exports", "profiles", "alerts",
];

pub fn name(rng: &mut Rng) -> String {
    format!(
        "{}_{:05x}",
        WORDS[rng.usize(..WORDS.len())],
        rng.u32(..1 << 20)
    )
}

/// Several blocks of one kind.
pub fn some(
    rng: &mut Rng,
    count: std::ops::RangeInclusive<usize>,
    block: fn(&mut Rng) -> String,
) -> String {
    (0..rng.usize(count))
        .map(|_| block(rng))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn resource(rng: &mut Rng) -> String {
    let name = name(rng);
    let number = rng.u32(1..250);
    match rng.u8(..5) {
        0 => format!(
            r#"resource "aws_s3_bucket" "{name}" {{
  bucket = "${{var.environment}}-{name}"
  tags   = merge(module.labels.tags, {{ Name = "{name}", Retention = {number} }})
}}

resource "aws_s3_bucket_versioning" "{name}" {{
  bucket = aws_s3_bucket.{name}.id

  versioning_configuration {{
    status = var.environment == "prod" ? "Enabled" : "Suspended"
  }}
}}
"#
        ),
        1 => format!(
            r#"# Only the private ranges reach {name}.
resource "aws_security_group" "{name}" {{
  name_prefix = "{name}-"
  description = "Traffic to the {name} service"
  tags        = module.labels.tags

  dynamic "ingress" {{
    for_each = [443, 8{number:03}]
    content {{
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = [for zone in range(3) : cidrsubnet("10.{number}.0.0/16", 4, zone)]
    }}
  }}
}}
"#
        ),
        2 => format!(
            r#"resource "aws_iam_policy" "{name}" {{
  name = "{name}"
  path = "/services/"
  policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [{{
      Effect   = "Allow"
      Action   = ["s3:GetObject", "s3:PutObject", "s3:ListBucket"]
      Resource = ["arn:aws:s3:::${{var.environment}}-{name}", "arn:aws:s3:::${{var.environment}}-{name}/*"]
    }}]
  }})
}}
"#
        ),
        3 => format!(
            r#"resource "aws_cloudwatch_metric_alarm" "{name}" {{
  count               = var.environment == "dev" ? 0 : 1
  alarm_name          = format("%s-{name}-errors", var.environment)
  namespace           = "AWS/ApplicationELB"
  metric_name         = "HTTPCode_Target_5XX_Count"
  comparison_operator = "GreaterThanThreshold"
  threshold           = {number}
  evaluation_periods  = 3
  period              = 60
  statistic           = "Sum"
}}
"#
        ),
        _ => format!(
            r#"module "{name}" {{
  source  = "terraform-aws-modules/sqs/aws"
  version = "~> 4.2"

  name                       = "${{var.environment}}-{name}"
  visibility_timeout_seconds = {number}
  create_dlq                 = true
  tags                       = module.labels.tags
}}
"#
        ),
    }
}

pub fn variable(rng: &mut Rng) -> String {
    let name = name(rng);
    let number = rng.u32(1..5_000);
    let (kind, default) = match rng.u8(..3) {
        0 => ("number", number.to_string()),
        1 => ("string", format!("\"team-{number}@example.com\"")),
        _ => (
            "map(object({ size = number, tier = optional(string) }))",
            format!("{{ main = {{ size = {number} }} }}"),
        ),
    };
    format!(
        "variable \"{name}\" {{\n  description = \"Setting for the {name} service\"\n  type        = {kind}\n  \
         default     = {default}\n}}\n"
    )
}

pub fn output(rng: &mut Rng) -> String {
    let name = name(rng);
    format!(
        "output \"{name}\" {{\n  description = \"Address of the {name} service\"\n  \
         value       = \"https://{name}.${{var.environment}}.example.com\"\n}}\n"
    )
}

pub fn input(rng: &mut Rng) -> String {
    format!(
        "  {} = {{ size = {}, tier = \"{}\" }}",
        name(rng),
        rng.u32(1..5_000),
        name(rng)
    )
}

pub fn policy(rng: &mut Rng) -> String {
    let resource = format!("arn:aws:sqs:*:*:{}", name(rng));
    let statement =
        serde_json::json!({ "Effect": "Allow", "Action": "sqs:SendMessage", "Resource": resource });
    format!(
        "{:#}\n",
        serde_json::json!({ "Version": "2012-10-17", "Statement": [statement] })
    )
}

pub fn call(label: &str, source: &str) -> String {
    format!(
        "module \"{label}\" {{\n  source      = \"{source}\"\n  environment = var.environment\n}}\n\n"
    )
}

pub fn backend(dir: &str) -> String {
    format!(
        r#"terraform {{
  required_version = ">= 1.5"

  backend "s3" {{
    bucket = "example-state"
    key    = "{dir}/terraform.tfstate"
    region = "eu-west-1"
  }}

  required_providers {{
    aws = {{ source = "hashicorp/aws", version = "~> 5.0" }}
  }}
}}

provider "aws" {{
  region = "eu-west-1"
}}
"#
    )
}

pub fn remote_state(dir: &str) -> String {
    format!(
        r#"data "terraform_remote_state" "upstream" {{
  backend = "s3"
  config = {{
    bucket = "example-state"
    key    = "{dir}/terraform.tfstate"
    region = "eu-west-1"
  }}
}}

"#
    )
}
