// Package remote_test builds against a real cache and a real executor, on loopback.
package remote_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/servers"
	"rules_rocm/tests/internal/workspace"
)

func checkout(t *testing.T) *workspace.Workspace {
	w := workspace.New(t)
	w.WriteLibrary(t)
	return w
}

func wantAll(t *testing.T, actions workspace.Actions, runner string) {
	t.Helper()
	if diff := cmp.Diff(map[string]int{runner: workspace.LibraryActions}, actions.Runners()); diff != "" {
		t.Errorf("actions by runner (-want +got):\n%s", diff)
	}
}

// The steps share two Bazel servers, which are slow to start.
func TestRemote(t *testing.T) {
	first, second := checkout(t), checkout(t)
	want := workspace.CreateLibrary(t, first.Path("lib"), "--architecture=gfx942")

	t.Run("a second checkout gets only hits, and only the library", func(t *testing.T) {
		cache := newCache(t)
		cache.start(t)
		if runners := first.Build(t, cache.flag(), workspace.LibraryLabel).Runners(); runners["remote cache hit"] > 0 {
			t.Fatalf("the cache was not empty: %v", runners)
		}
		workspace.SameFiles(t, want, first.Path(workspace.LibraryFolder))
		wantAll(t, second.Build(t, cache.flag(), "--remote_download_toplevel", workspace.LibraryLabel), "remote cache hit")
		workspace.SameFiles(t, want, second.Path(workspace.LibraryFolder))
		workspace.EachFile(t, second.Path("bazel-bin/lib"), func(name string, _ []byte) {
			if !strings.HasPrefix(name, "gfx942/") && filepath.Base(name) != "verified" {
				t.Errorf("the intermediate %s was downloaded", name)
			}
		})
	})

	t.Run("remote execution", func(t *testing.T) {
		second.Write(t, "check/BUILD.bazel", workspace.Load+
			`rocm_kernel_test(name = "check", args = ["-quick"], library = "//lib:gfx942", shard_count = 2)`)
		second.Run(t, "clean")
		flags := startExecutor(t)
		wantAll(t, second.Build(t, append(flags, workspace.LibraryLabel)...), "remote")
		workspace.SameFiles(t, want, second.Path(workspace.LibraryFolder))
		second.Run(t, append([]string{"test", "--test_output=errors", "//check"}, flags...)...)
	})

	t.Run("the cache stops midway", func(t *testing.T) {
		cache := newCache(t)
		stopCache := cache.start(t)
		interrupt(t, first, cache, stopCache)
		first.Build(t, cache.flag(), "--remote_retries=0", workspace.LibraryLabel)
		workspace.SameFiles(t, want, first.Path(workspace.LibraryFolder))

		// What it had stored is sound too.
		cache.start(t)
		second.Run(t, "clean")
		if runners := second.Build(t, cache.flag(), workspace.LibraryLabel).Runners(); runners["remote cache hit"] == 0 {
			t.Errorf("no action came from the restarted cache: %v", runners)
		}
		workspace.SameFiles(t, want, second.Path(workspace.LibraryFolder))
	})

	t.Run("the build is killed midway", func(t *testing.T) {
		cache := newCache(t)
		cache.start(t)
		server := first.ServerPID(t)
		interrupt(t, first, cache, func() { testenv.Must(t, syscall.Kill(server, syscall.SIGKILL)) })
		if _, err := os.Stat(first.Path("bazel-bin/lib/_gfx942/verified")); err == nil {
			t.Fatal("the build finished before it was killed")
		}
		first.Build(t, cache.flag(), workspace.LibraryLabel)
		workspace.SameFiles(t, want, first.Path(workspace.LibraryFolder))
	})
}

// interrupt starts a clean build, calls strike once a few actions have finished, and waits for the build to end.
func interrupt(t *testing.T, w *workspace.Workspace, cache cache, strike func()) {
	t.Helper()
	w.Run(t, "clean")
	build := w.Command(t, "build", cache.flag(), "--remote_retries=0", "--jobs=1", workspace.LibraryLabel)
	testenv.Must(t, build.Start())
	ended := make(chan error, 1)
	go func() { ended <- build.Wait() }()
	servers.WaitUntil(t, "the cache holds 5 results", func() bool { return cache.results() >= 5 || len(ended) > 0 })
	if len(ended) > 0 {
		t.Fatalf("the build ended before the interruption: %v", <-ended)
	}
	strike()
	t.Logf("the interrupted build ended with %v", <-ended)
	if stored := cache.results(); stored >= workspace.LibraryActions {
		t.Fatalf("the interruption came too late: %d results were stored", stored)
	}
}
