# Plans a seventh of the roots each night. Each slice has an issue that is open while it has drifted or failed roots.
name: Drift

on:
  schedule:
    # Far from midnight UTC, so that a late start stays on its day.
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: drift

permissions:
  contents: read
  issues: write

jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      # Puts tfaffected on PATH.
      - uses: ./.github/actions/tfaffected
        with:
          all: true
      - name: Plan tonight's slice
        run: |
          slices=7
          slice=$(($(date +%s) / 86400 % slices + 1))
          status=0
          tfaffected drift --each-environment --slices "$slices" --slice "$slice" --format markdown \
            >"$RUNNER_TEMP/drift.md" || status=$?
          echo "TITLE=Drift in slice $slice of $slices" >>"$GITHUB_ENV"
          echo "STATUS=$status" >>"$GITHUB_ENV"
          # 1 means findings. Anything higher means that there is no report.
          [ "$status" -le 1 ]
      - name: Open, update or close the slice's issue
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          issue=$(gh issue list --search "\"$TITLE\" in:title" --json number --jq '.[0].number // empty')
          if [ "$STATUS" = 0 ]; then
            [ -z "$issue" ] || gh issue close "$issue"
          elif [ -n "$issue" ]; then
            gh issue edit "$issue" --body-file "$RUNNER_TEMP/drift.md"
          else
            gh issue create --title "$TITLE" --body-file "$RUNNER_TEMP/drift.md"
          fi
