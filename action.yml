name: tfaffected
description: List the Terraform, OpenTofu and Terragrunt root modules that a change affects, in order, with reasons.

inputs:
  base_branch:
    description: The branch, tag or commit to compare with. By default, the base that the event implies.
  base_dir:
    description: The directory that holds the checkout.
    default: .
  search_path:
    description: Report only the roots under this directory of base_dir. Outputs for Terragrunt are relative to it.
    default: .
  head:
    description: The commit to read. An empty string reads the files on disk.
    default: HEAD
  exact:
    description: Compare with base_branch itself, not with the merge base.
    default: "false"
  fetch:
    description: Fetch the history that a shallow checkout lacks.
    default: "true"
  fallback_all:
    description: List every root when the base cannot be had, instead of failing.
    default: "false"
  all:
    description: List every root, affected or not.
    default: "false"
  since_applied:
    description: Compare each root with the commit that the record of applies has for it, in place of a base.
    default: "false"
  rollback:
    description: With since_applied, go on although the head does not contain a recorded commit.
    default: "false"
  waves:
    description: How many waves the workflow has jobs for. It fills the output of that name, and fails on more waves.
  dependents:
    description: Which roots that depend on an affected one to add (all, direct or none).
  dependencies:
    description: Add the roots that the listed ones depend on.
    default: "false"
  watch:
    description: Globs, one a line. A matching change selects every root.
  exclude:
    description: Globs of directories that are never reported, one a line.
  group_by:
    description: A glob such as terraform/env/*. Each root's group is its ancestor that matches.
  each_environment:
    description: Make each environment of a root an entry of its own in the matrix.
    default: "false"
  environment:
    description: Globs, one a line. As each_environment, and only the environments that match are kept.
  shards:
    description: The most jobs that the matrix may have. Roots joined by dependencies share a job.
  precise:
    description: List a root only when its plan can differ. By default, .tfaffected.hcl decides.
  ignore_cosmetic:
    description: Let edits to comments and layout select nothing.
    default: "false"
  terragrunt_style:
    description: Which flags to write (auto, include-dir, queue or filter). auto asks the terragrunt on PATH.
  strict:
    description: Fail on any warning.
    default: "false"

outputs:
  any:
    description: true when a root is listed, else false. Guard a matrix job with it.
    value: ${{ steps.list.outputs.any }}
  targets:
    description: A JSON array of the roots in order, relative to search_path.
    value: ${{ steps.list.outputs.targets }}
  terragrunt_flags:
    description: Shell-quoted flags that make Terragrunt, started in search_path, run exactly the listed units.
    value: ${{ steps.list.outputs.terragrunt_flags }}
  matrix:
    description: A job matrix, with an entry for each root, group or shard. Its paths start at the repository's top.
    value: ${{ steps.list.outputs.matrix }}
  waves:
    description: A JSON array with a matrix for each wave, as many as the input of that name says.
    value: ${{ steps.list.outputs.waves }}
  groups:
    description: A JSON array of the groups that have a listed root.
    value: ${{ steps.list.outputs.groups }}
  removed:
    description: A JSON array of the roots that no longer exist, dependents first, relative to search_path.
    value: ${{ steps.list.outputs.removed }}
  removed_environments:
    description: A JSON array of the environments that no longer exist, each with its root's path, relative to search_path.
    value: ${{ steps.list.outputs.removed_environments }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.list.outputs.report }}
  comment:
    description: The path of a Markdown report that fits in a pull-request comment.
    value: ${{ steps.list.outputs.comment }}

runs:
  using: composite
  steps:
    - id: list
      shell: bash
      run: bash "$ACTION_PATH/action/list.sh"
      env:
        # In a composite action the github.action_* values are reliable only here, not in the script's text.
        ACTION_PATH: ${{ github.action_path }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_BASE_BRANCH: ${{ inputs.base_branch }}
        INPUT_BASE_DIR: ${{ inputs.base_dir }}
        INPUT_SEARCH_PATH: ${{ inputs.search_path }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_EXACT: ${{ inputs.exact }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_FALLBACK_ALL: ${{ inputs.fallback_all }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_SINCE_APPLIED: ${{ inputs.since_applied }}
        INPUT_ROLLBACK: ${{ inputs.rollback }}
        INPUT_WAVES: ${{ inputs.waves }}
        INPUT_DEPENDENTS: ${{ inputs.dependents }}
        INPUT_DEPENDENCIES: ${{ inputs.dependencies }}
        INPUT_WATCH: ${{ inputs.watch }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_GROUP_BY: ${{ inputs.group_by }}
        INPUT_EACH_ENVIRONMENT: ${{ inputs.each_environment }}
        INPUT_ENVIRONMENT: ${{ inputs.environment }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_PRECISE: ${{ inputs.precise }}
        INPUT_IGNORE_COSMETIC: ${{ inputs.ignore_cosmetic }}
        INPUT_TERRAGRUNT_STYLE: ${{ inputs.terragrunt_style }}
        INPUT_STRICT: ${{ inputs.strict }}
