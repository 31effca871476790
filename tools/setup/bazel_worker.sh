#!/usr/bin/env bash
# Prints the path of Bazel 7's own remote worker, compiled on first use from Debian's copy of Bazel's source.
# buildbox needs a later remote API than Bazel 7 has.
set -euo pipefail
# shellcheck source=tools/setup/lib.sh
. "$(dirname "$0")/lib.sh"

version=7.7.1

build_worker() {
  local bazel found jar tree=$1/source/usr/src/bazel-bootstrap main=com/google/devtools/build/remote/worker/RemoteWorker
  local sources=$tree/src/tools/remote/src/main/java
  bazel=$(install_once "bazel-$version" conda_unpack "bazel=$version")
  jar=$(echo "$bazel"/share/bazel/install/*/A-server.jar)
  found=$(debian_find bazel-bootstrap-source "$version")
  debian_unpack "$1/source" "${found% *}" "bazel-bootstrap-source=${found#* }"

  # It runs whatever it is sent, and has no flag for its address.
  sed -i 's/forPort(workerOptions.listenPort)/forAddress(new java.net.InetSocketAddress("127.0.0.1", workerOptions.listenPort))/' "$sources/$main.java"
  grep -q InetSocketAddress "$sources/$main.java" || die "cannot make the worker listen on loopback alone"
  find "$sources" "$tree"/tools/java/runfiles/{Runfiles,Util}.java -name '*.java' -exec "$bazel/lib/jvm/bin/javac" -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -cp "$jar" -d "$1/classes" {} +
  rm -r "$1/source"
  printf '#!/usr/bin/env bash\nRUNFILES_DIR=%q exec %q -XX:TieredStopAtLevel=1 --add-opens=java.base/java.{lang,nio}=ALL-UNNAMED -cp %q %q "$@"\n' \
    "$1" "$bazel/lib/jvm/bin/java" "$1/classes:$jar" "${main//\//.}" >"$1/worker"
  chmod +x "$1/worker"
}

root=$(install_once "bazel-worker-$version" build_worker)
echo "$root/worker"
