# Plans the affected Terragrunt units of a merge request.
plan:
  image: $TOOLS_IMAGE # yours, with git, tfaffected, Terragrunt, and Terraform or OpenTofu
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - flags=$(tfaffected --fetch --format terragrunt)
    - terragrunt run --all --non-interactive $flags -- plan
