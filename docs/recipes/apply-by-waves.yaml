# Applies each root and environment in a job of its own, wave by wave. Start the record once:  tfaffected record init
name: Apply
on: { push: { branches: [main] }, workflow_dispatch: null }
concurrency: apply-${{ github.ref }}
permissions: { contents: write, id-token: write }
jobs:
  select:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    outputs: { waves: "${{ steps.affected.outputs.waves }}" }
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/tfaffected
        id: affected
        # For a further wave, copy the last job, add 1 to each of its numbers, and raise `waves`.
        with: { since_applied: true, each_environment: true, waves: 2 }
  wave-1:
    needs: select
    if: fromJSON(needs.select.outputs.waves)[0].include[0]
    strategy: { fail-fast: false, matrix: "${{ fromJSON(needs.select.outputs.waves)[0] }}" }
    runs-on: ubuntu-latest
    environment: ${{ matrix.environment }}
    steps: &apply
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
      - uses: aws-actions/configure-aws-credentials@v5
        with: { role-to-assume: "${{ matrix.meta.role }}", aws-region: us-east-1 }
      - uses: ./.github/actions/tfaffected
        with: { all: true }
      - shell: bash
        env: { ROOT: "${{ matrix.path }}", NAME: "${{ matrix.environment }}", VARIABLES: "${{ toJSON(matrix.env) }}" }
        run: |
          eval "$(jq -r 'to_entries[] | @sh "export \(.key)=\(.value)"' <<<"$VARIABLES")"
          tfaffected record start --environment "$NAME" -- "$ROOT"
          terraform -chdir="$ROOT" init -input=false ${{ matrix.init_args }}
          terraform -chdir="$ROOT" apply -input=false -auto-approve ${{ matrix.plan_args }}
          tfaffected record "done" --environment "$NAME" -- "$ROOT"
  wave-2:
    needs: [select, wave-1]
    if: fromJSON(needs.select.outputs.waves)[1].include[0]
    strategy: { fail-fast: false, matrix: "${{ fromJSON(needs.select.outputs.waves)[1] }}" }
    runs-on: ubuntu-latest
    environment: ${{ matrix.environment }}
    steps: *apply
