package remote_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/servers"
	"rules_rocm/tests/internal/workspace"
)

func program(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(workspace.Install(t, "remote_servers.sh"), name)
}

// A cache is nginx serving a folder as an HTTP cache.
type cache struct{ dir, address string }

func newCache(t *testing.T) cache { return cache{t.TempDir(), servers.FreeAddress(t)} }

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
	return servers.Start(t, c.address, exec.Command(program(t, "nginx"), "-p", c.dir, "-c", "nginx.conf", "-e", "stderr"))
}

// results counts the action results that the cache holds.
func (c cache) results() int {
	entries, _ := os.ReadDir(filepath.Join(c.dir, "data", "ac")) // absent before the first
	return len(entries)
}

// startExecutor starts buildbox, and returns the flags that send every action to it.
func startExecutor(t *testing.T) []string {
	t.Helper()
	address := servers.FreeAddress(t)
	servers.Start(t, address, exec.Command(program(t, "buildbox-casd"), "--bind", address, "--quota-high", "8G", "--jobs", "2",
		"--buildbox-run", program(t, "buildbox-run-hosttools"), t.TempDir()))
	return []string{"--remote_executor=grpc://" + address, "--spawn_strategy=remote"}
}
