# Plans the affected Terragrunt units of a pull request. In Azure Repos, start it from a branch policy.
trigger: none
pr: [main]

pool: terraform # your agents, with git, tfaffected, Terragrunt, and Terraform or OpenTofu

steps:
  - checkout: self
    persistCredentials: "true" # for --fetch
  - bash: |
      set -e
      flags=$(tfaffected --fetch --format terragrunt)
      terragrunt run --all --non-interactive $flags -- plan
    displayName: Plan the affected units
