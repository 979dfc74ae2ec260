# Applies every Terraform root and environment that changed since its own last apply, in dependency order.
# Start the record once, at a commit that is fully applied:  tfaffected record init
name: Apply

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      destroy_removed:
        description: Also destroy the roots and environments that are gone from the code
        type: boolean

# One apply at a time. With the ref in its name, a skipped run on another branch cannot cancel a waiting one.
concurrency: apply-${{ github.ref }}

permissions:
  contents: write

jobs:
  apply:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      # Puts tfaffected on PATH, and shows the roots in the job's summary.
      - uses: ./.github/actions/tfaffected
        with:
          since_applied: true
      # GitHub signals only the step's own process when it cancels, and `exec` makes tfaffected that process.
      - name: Apply
        run: |
          exec tfaffected run --since-applied --record --keep-going --jobs 4 -- \
            sh -c 'terraform init -input=false && terraform apply -input=false -auto-approve'
      - name: Destroy
        if: inputs.destroy_removed
        run: |
          exec tfaffected run --removed --record -- \
            sh -c 'terraform init -input=false && terraform destroy -input=false -auto-approve'
