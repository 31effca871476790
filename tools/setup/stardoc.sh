#!/usr/bin/env bash
# Installs Stardoc's renderer, and prints the path of its jar.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

folder=$(install_once stardoc debian_unpack sid bazel-stardoc)
find "$folder" -type f -name renderer_prebuilt.jar
