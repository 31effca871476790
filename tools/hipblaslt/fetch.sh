#!/usr/bin/env bash
# Unpacks Debian sid's hipBLASLt, its clients and the HIP headers into the cache, and prints their folder.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup/lib.sh"

readonly version=7.1.1

fetch() {
  # AMD's script that expands test YAML needs Python. This also brings sid's C library.
  debian_download "$1/debs" sid --with-dependencies python3-yaml libstdc++6 libomp5
  # Without dependencies, which would bring the real HIP runtime.
  debian_unpack "$1" sid libhipblaslt1 libhipblaslt1-bench libhipblaslt1-tests libhipblaslt-dev \
    libhipblas-common-dev libamdhip64-dev
  local found
  found=$(dpkg-deb --field "$1"/debs/libhipblaslt1_*.deb Version)
  [[ $found == "$version"[+-]* ]] || die "sid has hipBLASLt $found, and our libraries are made for $version"
  rm -r "$1/debs"
}

install_once "hipblaslt-$version" fetch
