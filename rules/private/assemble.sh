#!/usr/bin/env bash
# Usage: assemble.sh OUTPUT COUNT SOURCE... LLVM_MC ARGUMENT...
# Assembles COUNT sources as one, since llvm-mc takes a single file.
set -euo pipefail
output=$1 count=$2
shift 2

# LLVM replaces each % in an output's path with a random digit, so the shell opens the file.
cat -- "${@:1:count}" | "${@:count+1}" -o - >"$output"
