# Applies every Terragrunt unit that changed since its own last apply, in dependency order.
# Start the record once, at a commit that is fully applied:  tfaffected record init
name: Apply

on:
  push:
    branches: [main]
  workflow_dispatch:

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
      - uses: gruntwork-io/terragrunt-action@v3
        with:
          tg_version: 1.0.6
          tofu_version: 1.11.5
      # Puts tfaffected on PATH, and shows the units in the job's summary.
      - uses: ./.github/actions/tfaffected
        with:
          since_applied: true
      # GitHub signals only the step's own process when it cancels, and `exec` makes tfaffected that process.
      - name: Apply
        run: |
          exec tfaffected run --since-applied --record --each-unit --keep-going --jobs 4 -- \
            terragrunt run --non-interactive -- apply -input=false -auto-approve
