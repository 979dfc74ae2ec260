# Plans each affected Terraform root of a pull request in a job of its own.
name: Plan

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  select:
    runs-on: ubuntu-latest
    outputs:
      any: ${{ steps.affected.outputs.any }}
      matrix: ${{ steps.affected.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/tfaffected
        id: affected

  plan:
    name: Plan ${{ matrix.name }}
    needs: select
    if: needs.select.outputs.any == 'true'
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.select.outputs.matrix) }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
      # A job has several roots once there are more than GitHub's 256 jobs.
      - env:
          ROOTS: ${{ toJSON(matrix.roots) }}
        shell: bash
        run: |
          jq -r '.[]' <<<"$ROOTS" | while IFS= read -r root; do
            terraform -chdir="$root" init -input=false
            terraform -chdir="$root" plan -input=false
          done
