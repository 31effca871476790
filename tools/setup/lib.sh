# shellcheck shell=bash
# Installs programs into the project's cache folder, and never into the system. Source this file.

shopt -s inherit_errexit
export RULES_ROCM_CACHE=${RULES_ROCM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rocm}

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || die "$1 is not on PATH; it is needed to $2"
}

# shellcheck source=/dev/null
is_debian_12() (
  . "${RULES_ROCM_OS_RELEASE:-/etc/os-release}" 2>/dev/null && [[ $ID:${VERSION_ID:-}:$(uname -m) == debian:12:x86_64 ]]
)

# install_once NAME FUNCTION ARG... runs FUNCTION FOLDER ARG... unless it has succeeded before, and prints FOLDER.
install_once() {
  local folder=$RULES_ROCM_CACHE/$1
  if [[ ! -e $folder/.complete ]]; then
    mkdir -p "$RULES_ROCM_CACHE"
    (
      flock 9
      [[ ! -e $folder/.complete ]] || exit 0
      echo "Installing $1 into $RULES_ROCM_CACHE"
      rm -rf "$folder"
      "$2" "$folder" "${@:3}"
      touch "$folder/.complete"
    ) 9>"$folder.lock" >&2
  fi
  echo "$folder"
}

# conda_unpack FOLDER PACKAGE... installs packages of conda-forge with their dependencies.
conda_unpack() {
  need micromamba "install ${*:2}"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# debian_sources SUITE prints apt source lines on the mirrors that this machine uses. SUITE is one of Debian's,
# or "system" for the release that this machine runs.
debian_sources() {
  local release mirror suite
  # shellcheck source=/dev/null
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' | sort -u | while read -r mirror suite; do
    case $1:$suite in
      "system:$release" | "system:$release-security") echo "$mirror $suite" ;;
      *":$release") echo "${RULES_ROCM_DEBIAN_MIRROR:-$mirror} $1" ;;
    esac
  done | sed 's|.*|deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] & main|'
}

# debian_index SUITE reads a suite's index into a temporary folder, $state, and sets $apt to the options that use it.
# Call it in a subshell, whose end removes the folder.
debian_index() {
  need apt-get "download from Debian"
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state"/{lists,archives}/partial
  : >"$state/status"
  debian_sources "$1" >"$state/sources.list"
  [[ -s $state/sources.list ]] || die "apt names no Debian mirror"
  apt=(
    -qq -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=$state/status" -o "Dir::Cache=$state"
  )
  apt-get "${apt[@]}" update --error-on=any
}

# debian_versions SUITE PACKAGE prints each version of the package that the suite has.
debian_versions() (
  debian_index "$1" && apt-cache "${apt[@]}" madison "$2" | awk '{print $3}'
)

# debian_find PACKAGE RELEASE prints the suite that has an upstream release of the package, and its version there.
debian_find() {
  local suite version versions seen=
  # A release moves through these as it ages.
  for suite in experimental sid testing stable oldstable; do
    versions=$(debian_versions "$suite" "$1") || versions=unreadable
    for version in $versions; do
      if [[ $version == "$2"[+-]* ]]; then
        echo "$suite $version"
        return
      fi
    done
    seen+=" $suite: ${versions:-none};"
  done
  die "no Debian suite on this machine's mirror has $1 $2.${seen%;}"
}

# debian_download FOLDER SUITE [--with-dependencies] PACKAGE... leaves the packages' files in FOLDER.
debian_download() (
  local folder=$1
  debian_index "$2"
  shift 2
  mkdir -p "$folder"
  if [[ $1 == --with-dependencies ]]; then
    apt-get "${apt[@]}" install --download-only --no-install-recommends "${@:2}"
    mv "$state"/archives/*.deb "$folder"
  else
    cd "$folder" && apt-get "${apt[@]}" download "$@"
  fi
)

# debian_unpack FOLDER SUITE [--with-dependencies] PACKAGE... unpacks the packages, and keeps their files in FOLDER/debs.
debian_unpack() {
  local deb
  debian_download "$1/debs" "${@:2}"
  for deb in "$1"/debs/*.deb; do
    dpkg-deb --extract "$deb" "$1"
  done
}
