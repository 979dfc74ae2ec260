#!/usr/bin/env bash
# Installs tfaffected as PREFIX/bin/tfaffected: the release made from this very source, else a build of it.
set -euo pipefail

prefix=${1:?usage: install.sh PREFIX}
tag=v$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$ACTION_PATH/Cargo.toml" | head -n 1)

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac
archive=tfaffected-$target.tar.gz

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$1" \
    "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$tag/$1"
}

# A branch may have moved past the release whose version it still carries, so only the tag and its commit count.
is_released() {
  [ -n "$target" ] && [ -n "$ACTION_REPOSITORY" ] || return 1
  [ "$ACTION_REF" = "$tag" ] || { download COMMIT && [ "$ACTION_REF" = "$(cat COMMIT)" ]; }
}

sha256() {
  if [ "$RUNNER_OS" = macOS ]; then shasum -a 256; else sha256sum; fi | cut -d ' ' -f 1
}

mkdir -p "$prefix"
cd "$prefix"

if is_released && download SHA256SUMS && download "$archive"; then
  if ! grep -qxF "$(sha256 <"$archive")  $archive" SHA256SUMS; then
    echo "::error title=tfaffected::$archive of release $tag does not match its checksum, so it was not run."
    exit 2
  fi
  tar -xzf "$archive" --strip-components=1
  echo "Installed tfaffected $tag from its release."
elif command -v cargo >/dev/null; then
  echo "No release binary fits this ref and runner, so cargo builds tfaffected."
  cargo install --locked --path "$ACTION_PATH" --root .
else
  echo "::error title=tfaffected::No release binary fits this ref and runner, and there is no cargo to build one." \
    "Use a release's tag as the ref, or put tfaffected or cargo on PATH."
  exit 2
fi
