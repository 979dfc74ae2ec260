# Applies the Terraform roots that changed since the last apply that succeeded, in dependency order.
# The tag `applied` marks that apply. Create it once:  git push origin COMMIT:refs/tags/applied
name: Apply

on:
  push:
    branches: [main]
  workflow_dispatch:

concurrency: apply

permissions:
  contents: write

jobs:
  apply:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # Re-running an old job would apply its commit over a newer one, and destroy what the newer one added.
      - name: Stop unless this commit descends from the last one applied
        run: |
          git fetch --force --no-tags --depth=2147483647 origin tag applied "$(git rev-parse HEAD)"
          if ! git merge-base --is-ancestor refs/tags/applied HEAD; then
            echo "::error::This commit does not contain the tag 'applied'. Run the workflow on the newest commit."
            exit 1
          fi
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      # Puts tfaffected on PATH, and shows the roots in the job's summary.
      - uses: ./.github/actions/tfaffected
        with:
          base_branch: refs/tags/applied
          exact: true
      # GitHub signals only the step's own process when it cancels, and `exec` makes tfaffected that process.
      - name: Apply
        run: |
          exec tfaffected run --base refs/tags/applied --exact --jobs 4 -- \
            sh -c 'terraform init -input=false && terraform apply -input=false -auto-approve'
      - name: Move the tag
        run: git push --force-with-lease="refs/tags/applied:$(git rev-parse refs/tags/applied)" origin HEAD:refs/tags/applied
