package remote_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

func program(t *testing.T, name string) string {
	t.Helper()
	install := exec.Command(filepath.Join(workspace.Source(t), "tools/setup/remote_servers.sh"))
	install.Stderr = os.Stderr
	folder, err := install.Output()
	testenv.Must(t, err)
	return filepath.Join(strings.TrimSpace(string(folder)), name)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// serve starts a server and waits until it listens. It is killed by the function returned, or when the test ends.
func serve(t *testing.T, address string, server *exec.Cmd) (kill func()) {
	t.Helper()
	var log strings.Builder
	server.Stdout, server.Stderr = &log, &log
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	testenv.Must(t, server.Start())
	kill = sync.OnceFunc(func() {
		testenv.Must(t, syscall.Kill(-server.Process.Pid, syscall.SIGKILL))
		if err := server.Wait(); t.Failed() {
			t.Logf("%s: %v\n%s", server, err, &log)
		}
	})
	t.Cleanup(kill)
	waitUntil(t, address+" listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return kill
}

// A cache is nginx serving a folder as an HTTP cache.
type cache struct{ dir, address string }

func newCache(t *testing.T) cache { return cache{t.TempDir(), freeAddress(t)} }

func (c cache) flag() string { return "--remote_cache=http://" + c.address }

func (c cache) start(t *testing.T) (kill func()) {
	t.Helper()
	config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {
    listen %s;
    location / { root data; dav_methods PUT; create_full_put_path on; client_max_body_size 0; }
  }
}`, c.address)
	testenv.Must(t, os.WriteFile(filepath.Join(c.dir, "nginx.conf"), []byte(config), 0o666))
	return serve(t, c.address, exec.Command(program(t, "nginx"), "-p", c.dir, "-c", "nginx.conf", "-e", "stderr"))
}

// results counts the action results that the cache holds.
func (c cache) results() int {
	entries, _ := os.ReadDir(filepath.Join(c.dir, "data", "ac")) // absent before the first
	return len(entries)
}

// startExecutor starts buildbox, and returns the flags that send every action to it.
func startExecutor(t *testing.T) []string {
	t.Helper()
	address := freeAddress(t)
	serve(t, address, exec.Command(program(t, "buildbox-casd"), "--bind", address, "--quota-high", "8G", "--jobs", "2",
		"--buildbox-run", program(t, "buildbox-run-hosttools"), t.TempDir()))
	return []string{"--remote_executor=grpc://" + address, "--spawn_strategy=remote"}
}
