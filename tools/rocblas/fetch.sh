#!/usr/bin/env bash
# fetch.sh [RELEASE] unpacks Debian's build of a rocBLAS release, its clients and their test cases into the cache,
# and prints their folder.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup/lib.sh"

case ${1:-7.2.4} in
  6.4 | 6.4.4) release=6.4.4 package=librocblas4 ;;
  7.2 | 7.2.4) release=7.2.4 package=librocblas5 ;;
  *) die "there is no release $1: choose 6.4.4 or 7.2.4" ;;
esac

fetch() {
  local found suite version deb own=("$package"{,-bench,-tests,-tests-data})
  found=$(debian_find "$package" "$release")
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
