#!/usr/bin/env bash
# Usage: align_versions.sh CODE_OBJECT OUTPUT
# Copies a code object, giving all its metadata notes the highest amdhsa.version among them.
# Each source adds a note, and the HIP runtime merges them only if their versions are equal.
# This is no verb of kernelgen, so that rocm_code_object needs no Go.
set -euo pipefail
export LC_ALL=C
input=$1 output=$2

# number OFFSET SIZE prints an unsigned field of the input.
number() { echo $(($(od -An -tu"$2" -j"$1" -N"$2" "$input"))); }

# In msgpack, the key and then a list of two whose first is 1. The minor version is the next byte.
readonly key=$'\xaeamdhsa.version\x92\x01' note_segment=4
minors=() highest=0
for ((i = 0; i < $(number 56 2); i++)); do
  header=$(($(number 32 8) + 56 * i))
  (($(number "$header" 4) == note_segment)) || continue
  start=$(number $((header + 8)) 8)
  end=$((start + $(number $((header + 32)) 8)))
  while IFS=: read -r offset _; do
    ((start <= offset && offset < end)) || continue
    minors+=($((offset + ${#key})))
    minor=$(number "${minors[-1]}" 1)
    highest=$((minor > highest ? minor : highest))
  done < <(grep -obaF "$key" "$input")
done

cat "$input" >"$output"
for offset in "${minors[@]}"; do
  printf %b "\\0$(printf %o "$highest")" | dd of="$output" bs=1 seek="$offset" conv=notrunc status=none
done
