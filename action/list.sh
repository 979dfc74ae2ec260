#!/usr/bin/env bash
# The action's one step: turns its inputs into options and runs tfaffected. Must work in macOS's bash 3.2.
set -euo pipefail

# Terragrunt with no flags runs every unit. Until an answer replaces it, this output stops Terragrunt instead.
echo "terragrunt_flags=--terragrunt-parallelism=tfaffected-failed" >>"$GITHUB_OUTPUT"

search_path=${INPUT_SEARCH_PATH:-.}
options=(-C "${INPUT_BASE_DIR:-.}" "--relative-to=$search_path" --github-output --format=targets)

# An option for each line of the input that is not blank.
values() {
  local line
  while read -r line; do
    line=${line%$'\r'}
    if [ -n "$line" ]; then options+=("--$1=$line"); fi
  done <<<"$2"
}

# The option for an input that is true. A third argument is the option for one that is false.
switch() {
  case $2 in
    true | True | TRUE) options+=("--$1") ;;
    false | False | FALSE) if [ $# -gt 2 ]; then options+=("--$3"); fi ;;
    "") ;;
    *)
      echo "::error title=tfaffected::The input ${1//-/_} must be true or false."
      exit 2
      ;;
  esac
}

switch exact "$INPUT_EXACT"
switch fetch "$INPUT_FETCH"
switch fallback-all "$INPUT_FALLBACK_ALL"
switch all "$INPUT_ALL"
switch since-applied "$INPUT_SINCE_APPLIED"
switch rollback "$INPUT_ROLLBACK"
switch dependencies "$INPUT_DEPENDENCIES"
switch precise "$INPUT_PRECISE" no-precise
switch ignore-cosmetic "$INPUT_IGNORE_COSMETIC"
switch strict "$INPUT_STRICT"
switch each-environment "$INPUT_EACH_ENVIRONMENT"
values environment "$INPUT_ENVIRONMENT"
values base "$INPUT_BASE_BRANCH"
values head "$INPUT_HEAD"
values dependents "$INPUT_DEPENDENTS"
values watch "$INPUT_WATCH"
values exclude "$INPUT_EXCLUDE"
values group-by "$INPUT_GROUP_BY"
values waves "$INPUT_WAVES"
values shards "$INPUT_SHARDS"
values terragrunt-style "$INPUT_TERRAGRUNT_STYLE"

# The top of the checkout that holds base_dir, if that lies in the workspace.
checkout_in_workspace() {
  local workspace dir
  workspace=$(cd -- "${GITHUB_WORKSPACE:?}" && pwd -P) || return
  dir=$(cd -- "${INPUT_BASE_DIR:-.}" 2>/dev/null && pwd -P) || return
  while [[ -n $dir && $dir/ == "$workspace"/* ]]; do
    if [ -e "$dir/.git" ]; then
      echo "$dir"
      return
    fi
    dir=${dir%/*}
  done
  return 1
}

# In a container job the checkout belongs to the runner's user, and git refuses it. Trust it for this step alone.
# Only newer versions of git take safe.directory from GIT_CONFIG_COUNT, so it goes in a file, with the user's settings.
if [ -n "${GITHUB_WORKSPACE:-}" ] && top=$(checkout_in_workspace) && ! { [ -O "$top" ] && [ -O "$top/.git" ]; }; then
  settings=$(mktemp "$RUNNER_TEMP/gitconfig.XXXXXX")
  if [ -n "${GIT_CONFIG_GLOBAL:-}" ]; then
    git -C / config --file "$settings" --add include.path "$GIT_CONFIG_GLOBAL"
  else
    git -C / config --file "$settings" --add include.path "${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config"
    git -C / config --file "$settings" --add include.path "${HOME:-}/.gitconfig"
  fi
  git -C / config --file "$settings" --add safe.directory "$top"
  export GIT_CONFIG_GLOBAL=$settings
fi

program=tfaffected
if ! command -v "$program" >/dev/null; then
  bash "$ACTION_PATH/action/install.sh" "$RUNNER_TEMP/tfaffected"
  echo "$RUNNER_TEMP/tfaffected/bin" >>"$GITHUB_PATH"
  program=$RUNNER_TEMP/tfaffected/bin/tfaffected
fi

exec "$program" list "${options[@]}" -- "$search_path"
