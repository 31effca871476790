#!/usr/bin/env bash
# Usage: tools/release.sh FOLDER
# Writes the source archive of the commit that is checked out into FOLDER, and prints its path and checksum.
set -euo pipefail
folder=$(realpath -m "${1:?usage: tools/release.sh FOLDER}")
cd "$(dirname "$0")/.."

version=$(git show HEAD:MODULE.bazel | sed -nE '/^module\(/,/^\)/s/^    version = "(.*)",$/\1/p')
archive=$folder/rules_rocm-v$version.tar.gz
mkdir -p "$folder"
git archive --format=tar.gz --prefix="rules_rocm-$version/" --output="$archive" HEAD
sha256sum "$archive"
