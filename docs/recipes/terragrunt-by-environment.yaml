# Plans the affected Terragrunt units of a pull request, in one job for each environment.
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
        with:
          group_by: terraform/env/*
          terragrunt_style: filter # this job has no Terragrunt to ask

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
      - uses: gruntwork-io/terragrunt-action@v3
        with:
          tg_version: 1.0.6
          tofu_version: 1.11.5
      # Terragrunt generates no stack outside the directory in which it starts.
      - if: matrix.terragrunt_stacks
        run: |
          for stack in ${{ matrix.terragrunt_stacks }}; do
            terragrunt stack generate --non-interactive --working-dir="$stack"
          done
      - working-directory: ${{ matrix.working_directory }}
        run: terragrunt run --all --non-interactive ${{ matrix.terragrunt_flags }} -- plan
