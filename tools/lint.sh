#!/usr/bin/env bash
# Usage: tools/lint.sh [GO_PACKAGE...]
# Lints the given Go packages or, with none, all Go, Starlark and shell files. Installs the linters on first use.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/setup/lib.sh"

linters=$(install_once linters-1 conda_unpack golangci-lint=2.12.2 buildifier=8.5.1 shellcheck=0.11.0)/bin
status=0

check() {
  "$@" || {
    echo "FAILED: ${1##*/}" >&2
    status=1
  }
}

# shellcheck disable=SC2329 # check calls it.
families_name_no_target() {
  ! git grep -niP '"gfx\d|__gfx\d' -- generator/internal/family ':!*_test.go' ':!*/testdata/*'
}

# hipblaslt_all is let through, since it is a value of the input's ActivationType.
# shellcheck disable=SC2329 # check calls it.
lower_layers_name_no_host() {
  ! git grep -niP 'hipblaslt(?!_all)|rocblas|rocm \d|\b[67]\.\d\.\d\b' -- generator/internal/{logic,amdgpu,family} ':!*_test.go' ':!*/testdata/*'
}

if (($# == 0)); then
  cd "$(dirname "$0")/.."
  mapfile -t starlark < <(git ls-files --cached --others --exclude-standard '*.bzl' '*.bazel' '*WORKSPACE*')
  mapfile -t shell < <(git ls-files --cached --others --exclude-standard '*.sh' bazelw .ci/run)
  check "$linters/buildifier" -mode=check -lint=warn "${starlark[@]}"
  check "$linters/shellcheck" --external-sources "${shell[@]}"
  check lower_layers_name_no_host
  check families_name_no_target
  set -- ./...
fi
check go vet "$@"
check "$linters/golangci-lint" run --allow-serial-runners "$@"
exit $status
