#!/usr/bin/env bash
# Prints a folder with the programs nginx, buildbox-casd and buildbox-run-hosttools, unpacked on first use.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

unpack_servers() {
  local program libraries=$1/usr/lib/x86_64-linux-gnu
  debian_unpack "$1" sid --with-dependencies nginx buildbox
  mkdir "$1/programs"
  # They need sid's C library, so they start through its loader.
  for program in sbin/nginx bin/buildbox-casd bin/buildbox-run-hosttools; do
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
      "$libraries/ld-linux-x86-64.so.2" "$libraries" "$1/usr/$program" >"$1/programs/${program#*/}"
  done
  chmod +x "$1"/programs/*
}

root=$(install_once remote-servers unpack_servers)
echo "$root/programs"
