#!/usr/bin/env bash
# Usage: assemble.sh INSTALL_BASE
# Assembles a local stand-in for the Bazel Central Registry from Debian's packages, Go modules and
# stand_ins/, and prints its folder, whose bazelrc points Bazel at it. INSTALL_BASE is that Bazel's.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tools/setup/lib.sh
. "$here/../setup/lib.sh"

readonly root_module=$here/../../MODULE.bazel
readonly install_base=$1
readonly bazel_module=$install_base/embedded_tools/MODULE.bazel
readonly go_scripts=("$here"/../setup/{go,lib}.sh)

is_bazel_7() { [[ $(<"$install_base/build-label.txt") == 7.* ]]; }

# fill_in TEMPLATE REGISTRY
fill_in() {
  local text
  text=$(<"$here/$1")
  echo "${text//@REGISTRY@/"$2"}"
}

# Prints "name version" for each bazel_dep of the given module files, but for their development dependencies.
dependencies() {
  cat "$@" | sed 's/#.*//' | tr -d ' \n' | grep -oE 'bazel_dep\([^)]*\)' | grep -v dev_dependency=True |
    sed -nE 's/.*[(,]name="([^"]+)".*version="([^"]+)".*/\1 \2/p' | sort -u
}

# copy_go_module FOLDER MODULE_NAME GO_PATH copies the version that MODULE.bazel asks for.
copy_go_module() {
  local version
  version=$(dependencies "$root_module" | sed -n "s/^$2 //p")
  (cd / && go mod download "$3@v$version")
  cp -r "$(go env GOMODCACHE)/$3@v$version" "$1/$2"
  chmod -R u+w "$1/$2"
  # Go's module archives keep no file modes.
  find "$1/$2" \( -name '*.sh' -o -name '*.bash' \) -exec chmod +x {} +
}

collect_sources() {
  local sources=$1/sources debian module file
  need go "build the generator"
  debian=$(install_once starlark-debian debian_unpack sid \
    bazel-platforms bazel-skylib bazel-features bazel-rules-shell bazel-rules-license)
  mkdir -p "$sources"
  for module in "$debian"/usr/share/bazel/*/*/MODULE.bazel; do
    cp -rL "${module%/*}" "$sources/$(tr -d ' \n' <"$module" | sed -E 's/.*module\(name="([^"]+)".*/\1/')"
  done

  copy_go_module "$sources" rules_go github.com/bazelbuild/rules_go
  sed -i 's/sdks = get_sdks_by_version(version)/pass/' "$sources/rules_go/go/private/extensions.bzl"
  sed -i 's/implementation = _go_download_sdk_impl/implementation = lambda ctx: _installed_sdk_impl(ctx)/' "$sources/rules_go/go/private/sdk.bzl"
  fill_in installed_go_sdk.bzl.in "$1" >>"$sources/rules_go/go/private/sdk.bzl"
  cp "${go_scripts[@]}" "$1"

  copy_go_module "$sources" gazelle github.com/bazelbuild/bazel-gazelle
  # Go's module archives leave out vendor/, from which Gazelle builds its own tools.
  (cd "$sources/gazelle" && rm -rf tests vendor && go mod vendor)

  cp -rL "$here"/stand_ins/* "$sources"
  # Debian's C++ and Python rules pass on to those built into Bazel, which later releases lack.
  if is_bazel_7; then
    debian=$(install_once starlark-debian-bazel-7 debian_unpack sid bazel-rules-cc bazel-rules-python)
    rm -r "$sources/rules_cc"
    cp -rL "$debian/usr/share/bazel/rules/cc" "$sources/rules_cc"
    cp -rL "$debian/usr/share/bazel/rules/python" "$sources/rules_python"
    cp "$here/rules_python.MODULE.in" "$sources/rules_python/MODULE.bazel"
  fi
  find "$sources" -name BUILD.in | while read -r file; do mv "$file" "${file%.in}.bazel"; done
}

# Every version of a module is an alias of the one local copy. A module with no copy is empty, as nothing loads it.
assemble() {
  local registry=$1 name version source entry
  collect_sources "$registry"
  echo '{}' >"$registry/bazel_registry.json"
  cp "$here/downloader.cfg" "$registry"
  fill_in bazelrc.in "$registry" >"$registry/bazelrc"
  ! is_bazel_7 || sed -i 's/--downloader_config/--experimental_downloader_config/' "$registry/bazelrc"
  {
    dependencies "$root_module" "$bazel_module" "$registry"/sources/*/MODULE.bazel
    echo platforms 0.0.7 # Bazel 7's host platform module asks for it.
  } | while read -r name version; do
    source=$registry/sources/$name entry=$registry/modules/$name/$version
    mkdir -p "$source" "$entry"
    touch "$source/WORKSPACE"
    [[ -e $source/MODULE.bazel ]] || echo "module(name = \"$name\")" >"$source/MODULE.bazel"
    sed -zE -e 's/((^|\n)module\([^)]*)\bversion = "[^"]*",?/\1/' -e "s/(^|\n)module\(/&version = \"$version\", /" \
      "$source/MODULE.bazel" >"$entry/MODULE.bazel"
    echo "{\"type\": \"local_path\", \"path\": \"$source\"}" >"$entry/source.json"
  done
}

digest=$({
  grep bazel_dep "$root_module" "$bazel_module" --no-filename
  cat "${go_scripts[0]}"
  find -L "$here" -type f -print0 | LC_ALL=C sort -z | xargs -0 cat
} | sha256sum)
install_once "registry-${digest:0:12}" assemble
