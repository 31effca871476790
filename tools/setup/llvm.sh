#!/usr/bin/env bash
# Prints the prefix of an LLVM install: RULES_ROCM_LLVM if that is set, else Debian's LLVM 22, unpacked on first use.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

unpack_llvm() {
  debian_unpack "$1" system clang-22 lld-22 llvm-22 libllvm22 libclang-cpp22 libclang-common-22-dev \
    libz3-4 libedit2 libxml2 libicu72 libbsd0 libmd0 libffi8
  # The tools look for shared libraries in the lib/ beside their bin/.
  ln -sfr "$1"/usr/lib/*-linux-gnu/*.so.* "$1/usr/lib/llvm-22/lib"
}

if [[ -n ${RULES_ROCM_LLVM:-} ]]; then
  echo "$RULES_ROCM_LLVM"
else
  root=$(install_once llvm-22 unpack_llvm)
  echo "$root/usr/lib/llvm-22"
fi
