#!/usr/bin/env bash
# fetch.sh [RELEASE] unpacks Debian's build of a hipBLASLt release, its clients and the HIP headers into the cache,
# and prints their folder.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup/lib.sh"

case ${1:-7.1.1} in
  7.1 | 7.1.1) release=7.1.1 data=() ;;
  7.2 | 7.2.4) release=7.2.4 data=(libhipblaslt1-tests-data) ;;
  *) die "there is no release $1: choose 7.1.1 or 7.2.4" ;;
esac

# unpack FOLDER SUITE VERSION
unpack() {
  local own=(libhipblaslt1 libhipblaslt1-bench libhipblaslt1-tests libhipblaslt-dev "${data[@]}")
  # AMD's script that expands test YAML needs Python. This also brings the C library, which experimental takes from sid.
  debian_download "$1/debs" "${2/experimental/sid}" --with-dependencies python3-yaml libstdc++6 libomp5
  # Without dependencies, which would bring the real HIP runtime.
  debian_unpack "$1" "$2" "${own[@]/%/=$3}" libhipblas-common-dev libamdhip64-dev
  rm -r "$1/debs"
}

fetch() {
  local found
  found=$(debian_find libhipblaslt1 "$release")
  unpack "$1" "${found% *}" "${found#* }"
}

install_once "hipblaslt-$release" fetch
