#!/usr/bin/env bash
# Unpacks Debian sid's hipBLASLt, its two clients, the HIP headers and the C runtime that they need
# into a cache folder, and prints that folder. Nothing is installed into the system.
set -euo pipefail

readonly version=7.1.1
readonly packages=(
  libhipblaslt1 libhipblaslt1-bench libhipblaslt1-tests libhipblaslt-dev libhipblas-common-dev
  libamdhip64-dev libc6 libgcc-s1 libstdc++6 libomp5
)
readonly cache=${RULES_ROCM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rocm}
readonly root=$cache/hipblaslt-$version

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk -v release="$(. /etc/os-release && echo "$VERSION_CODENAME")" '$2 == release && !seen++ { print $1 }'
}

fetch() {
  command -v apt-get >/dev/null || die "apt-get is needed to download Debian's hipBLASLt"
  local mirror=${RULES_ROCM_DEBIAN_MIRROR:-$(debian_mirror)}
  [[ -n $mirror ]] || die "apt names no Debian mirror: set RULES_ROCM_DEBIAN_MIRROR"

  work=$(mktemp -d "$root.partial.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work"/{lists/partial,debs,root}
  : >"$work/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror sid main" >"$work/sources.list"
  local apt=(
    apt-get -qq -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3
    -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status" -o "Dir::Cache=$work"
  )

  echo "Downloading hipBLASLt $version into $root" >&2
  "${apt[@]}" update --error-on=any
  (cd "$work/debs" && "${apt[@]}" download "${packages[@]}")
  local found deb
  found=$(dpkg-deb --field "$work"/debs/libhipblaslt1_*.deb Version)
  [[ $found == "$version"[+-]* ]] || die "sid has hipBLASLt $found, and the libraries are made for $version"
  for deb in "$work"/debs/*.deb; do
    dpkg-deb --extract "$deb" "$work/root"
  done
  mv "$work/root" "$root"
}

mkdir -p "$cache"
exec 9>"$root.lock"
flock 9
[[ -d $root ]] || fetch >&2
echo "$root"
