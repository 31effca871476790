#!/usr/bin/env bash
# Usage: bundle.sh OUTPUT TARGET_ID CODE_OBJECT [TARGET_ID CODE_OBJECT]...
# Writes the offload bundle from which the HIP runtime takes the code object for its GPU.
# The bytes are those of clang-offload-bundler, which many installs of LLVM lack.
set -euo pipefail
export LC_ALL=C
output=$1
shift

readonly magic=__CLANG_OFFLOAD_BUNDLE__ alignment=4096
names=(host-x86_64-unknown-linux-gnu-) files=(/dev/null)
while (($#)); do
  names+=("hipv4-amdgcn-amd-amdhsa--$1") files+=("$2")
  shift 2
done

# quad NUMBER prints eight bytes, the lowest first.
quad() {
  local bit byte
  for ((bit = 0; bit < 64; bit += 8)); do
    printf -v byte '\\0%o' $(($1 >> bit & 255))
    printf %b "$byte"
  done
}

end=$((${#magic} + 8))
for name in "${names[@]}"; do
  end=$((end + 3 * 8 + ${#name}))
done

{
  printf %s "$magic"
  quad ${#names[@]}
  for i in "${!names[@]}"; do
    start=$(((end + alignment - 1) / alignment * alignment)) size=$(wc -c <"${files[i]}")
    end=$((start + size))
    quad $start
    quad "$size"
    quad ${#names[i]}
    printf %s "${names[i]}"
  done
} >"$output"
for file in "${files[@]}"; do
  truncate --size=%$alignment -- "$output"
  cat -- "$file" >>"$output"
done
