# Plans each affected environment of a pull request in a job of its own.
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
          each_environment: true

  plan:
    name: Plan ${{ matrix.name }}
    needs: select
    if: needs.select.outputs.any == 'true'
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.select.outputs.matrix) }}
    runs-on: ubuntu-latest
    steps:
      # Past GitHub's 256 jobs, one has several deployments and no `path`. The steps below would plan none of them.
      - if: ${{ !matrix.path }}
        run: echo "::error::This job has several deployments. Narrow the matrix with the input environment." && exit 1
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: ${{ matrix.version || 'latest' }}
      - working-directory: ${{ matrix.path }}
        env:
          VARIABLES: ${{ toJSON(matrix.env) }}
        shell: bash
        run: |
          eval "$(jq -r 'to_entries[] | @sh "export \(.key)=\(.value)"' <<<"$VARIABLES")"
          terraform init -input=false ${{ matrix.init_args }}
          terraform plan -input=false ${{ matrix.plan_args }}
