# Applies every Terragrunt unit that changed since the last apply that succeeded, which the tag `applied` marks.
# Create the tag once:  git push origin COMMIT:refs/tags/applied
name: Apply

on:
  push:
    branches: [main]
  workflow_dispatch:

# One apply at a time. GitHub drops all but the newest waiting run, and that one covers the dropped ones.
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
      - uses: gruntwork-io/terragrunt-action@v3
        with:
          tg_version: 1.0.6
          tofu_version: 1.11.5
      - uses: ./.github/actions/tfaffected
        id: affected
        with:
          base_branch: refs/tags/applied
          exact: true
      - if: steps.affected.outputs.any == 'true'
        # With `exec`, a cancellation reaches Terragrunt and not just the shell.
        run: exec terragrunt run --all --non-interactive ${{ steps.affected.outputs.terragrunt_flags }} -- apply
      - name: Move the tag
        run: git push --force-with-lease="refs/tags/applied:$(git rev-parse refs/tags/applied)" origin HEAD:refs/tags/applied
