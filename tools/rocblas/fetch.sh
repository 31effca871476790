#!/usr/bin/env bash
# fetch.sh unpacks Debian's build of rocBLAS, its clients and their test cases into the cache, and prints their folder.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup/lib.sh"

release=7.2.4

fetch() {
  local found suite version deb own=(librocblas5 librocblas5-bench librocblas5-tests librocblas5-tests-data)
  found=$(debian_find librocblas5 "$release")
  read -r suite version <<<"$found"
  # The clients' reference is BLAS. This also brings the C library, which experimental takes from sid.
  debian_download "$1/debs" "${suite/experimental/sid}" --with-dependencies libblas3 libgfortran5 libquadmath0 libstdc++6
  # Without dependencies, which would bring the real HIP runtime.
  debian_download "$1/debs" "$suite" "${own[@]/%/=$version}" libroctx64-4
  # Of AMD's own kernels, only those for gfx942 are used.
  for deb in "$1"/debs/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$1" --exclude='*gfx8*' --exclude='*gfx90*' --exclude='*gfx1*'
  done
  rm -r "$1/debs"
}

install_once "rocblas-$release" fetch
