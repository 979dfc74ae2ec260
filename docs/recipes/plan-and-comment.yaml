# Plans each affected root and environment of a pull request, and keeps one comment with the results.
name: Plan

on: pull_request

concurrency:
  group: plan-${{ github.event.number }}
  cancel-in-progress: true

permissions:
  contents: read
  pull-requests: write

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      # Puts tfaffected on PATH, and fetches the base.
      - uses: ./.github/actions/tfaffected
      - name: Plan
        run: exec tfaffected plan --fetch --jobs 4 --format markdown >"$RUNNER_TEMP/plan.md"
      # A failed plan fails the job, and is in the comment too.
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          [ -s "$RUNNER_TEMP/plan.md" ] || echo "Nothing could be planned. See the job's log." >"$RUNNER_TEMP/plan.md"
          gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/plan.md"
