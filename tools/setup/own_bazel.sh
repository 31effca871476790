#!/usr/bin/env bash
# Prints the Bazel on PATH if it can resolve modules, with the user's own registries, mirrors and proxies. Otherwise it fails.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

bazel=$(command -v bazelisk || command -v bazel)

# resolve_a_module FOLDER
resolve_a_module() {
  mkdir -p "$1"
  cp "$(dirname "$0")/../../.bazelversion" "$1"
  echo 'bazel_dep(name = "platforms", version = "1.0.0")' >"$1/MODULE.bazel"
  (cd "$1" && "$bazel" --batch --output_base="$1/output" mod graph --lockfile_mode=off >log 2>&1) ||
    die "$bazel cannot resolve modules; see $1/log. RULES_ROCM_REGISTRY=local skips this check."
}

[[ ${RULES_ROCM_REGISTRY:-} == public ]] || install_once registry-check resolve_a_module >/dev/null
echo "$bazel"
