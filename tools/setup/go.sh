#!/usr/bin/env bash
# go.sh VERSION prints the GOROOT of that minor release of Go: the one on PATH if it fits, else conda-forge's.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

minor=$(cut -d. -f1,2 <<<"$1")
go=go
[[ $(GOTOOLCHAIN=local go env GOVERSION). == "go$minor".* ]] || go=$(install_once "go-$minor" conda_unpack "go-nocgo=$minor")/bin/go
GOTOOLCHAIN=local "$go" env GOROOT
