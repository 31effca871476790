#!/usr/bin/env bash
# Usage: compile.sh OUTPUT HEADERS UNREAD CLANG ARGUMENT...
# Compiles into OUTPUT, and lists in UNREAD those files named in HEADERS that clang did not read.
# Bazel then ignores edits to them.
set -euo pipefail
export LC_ALL=C
output=$1 headers=$2 unread=$3

# LLVM replaces each % in an output's path with a random digit, so it writes elsewhere.
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# The driver's -MD does nothing for device code.
"${@:4}" -Xclang -sys-header-deps -Xclang -MT -Xclang output -Xclang -dependency-file -Xclang "$work/rule" -o "$work/output"
mv "$work/output" "$output"

# shellcheck disable=SC2162 # Without -r, it joins lines and keeps escaped spaces, as make does.
read -a words <"$work/rule"
files=("${words[@]:1}")
realpath --no-symlinks --canonicalize-missing --relative-to=. -- "${files[@]//\$\$/\$}" | sort >"$work/read"
sort -u "$headers" | comm -23 - "$work/read" >"$unread"
