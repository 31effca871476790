#!/usr/bin/env bash
# Prints the path of a headless Chromium: RULES_ROCM_CHROMIUM if that is set, else Debian's, unpacked on first use.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

unpack_chromium() {
  debian_unpack "$1" system --with-dependencies chromium-headless-shell fonts-dejavu-core
  rm -r "$1/debs"
  # The C library has to be the one that goes with the system's loader.
  rm -f "$1"/{,usr/}lib/*-linux-gnu/lib{c,m,dl,pthread,rt,resolv}.so.*
  echo "<fontconfig><dir>$1/usr/share/fonts</dir></fontconfig>" >"$1/fonts.conf"
  cat >"$1/chromium" <<'SCRIPT'
#!/bin/sh
root=$(dirname "$0")
LD_LIBRARY_PATH=$(printf '%s:' "$root"/usr/lib/*-linux-gnu "$root"/usr/lib/*-linux-gnu/pulseaudio "$root"/lib/*-linux-gnu)$root/usr/lib/chromium
export LD_LIBRARY_PATH FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium-headless-shell" "$@"
SCRIPT
  chmod +x "$1/chromium"
}

if [[ -n ${RULES_ROCM_CHROMIUM:-} ]]; then
  echo "$RULES_ROCM_CHROMIUM"
else
  root=$(install_once chromium unpack_chromium)
  echo "$root/chromium"
fi
