#!/usr/bin/env bash
# Usage: reference.sh RENDERER TEMPLATE NAME_doc.binaryproto...
# Prints the rule reference, in Markdown, from what starlark_doc_extract wrote for each rules/NAME.bzl.
set -euo pipefail
renderer=$1 template=$2
page=$(mktemp)
trap 'rm "$page"' EXIT

printf '# Rule reference\n\nGenerated from the doc strings; [development.md](development.md) says how. [rules.md](rules.md) is the guide.\n'
for file in "${@:3}"; do
  printf '\n## %s\n' "\`@rules_rocm//rules:$(basename "$file" _doc.binaryproto).bzl\`"
  "$renderer" --input="$file" --output="$page" --{rule,module_extension,provider}_template="$template" \
    --{aspect,func,header,macro,repository_rule}_template=/dev/null
  echo
  sed '/./,$!d' "$page"
done | cat -s | sed '${/^$/d}'
