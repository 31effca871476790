#!/usr/bin/env bash
# hip.sh [RELEASE] prints a prefix with Debian's HIP headers and runtime, and the device libraries for LLVM 22,
# unpacked on first use.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

release=${1:-7.2.4}

unpack_hip() {
  local hip libraries
  hip=$(debian_find libamdhip64-dev "$release")
  libraries=$(debian_find rocm-device-libs-22 7.2.4)
  debian_unpack "$1" "${hip% *}" "libamdhip64-dev=${hip#* }" "libamdhip64-${release%%.*}=${hip#* }"
  debian_unpack "$1" "${libraries% *}" "rocm-device-libs-22=${libraries#* }"
  # Debian puts them among clang's own files, and ROCm here.
  ln -sr "$1/usr/lib/llvm-22/lib/clang/22/amdgcn" "$1/usr/amdgcn"
}

root=$(install_once "hip-$release" unpack_hip)
echo "$root/usr"
