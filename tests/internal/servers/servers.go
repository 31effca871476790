// Package servers starts programs that listen on loopback, for the length of a test.
package servers

import (
	"net"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
)

// FreeAddress returns an address on loopback at which nothing listens.
func FreeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// WaitUntil ends the test if a condition does not come to hold.
func WaitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Start starts a server and waits until it listens. It is killed by the function returned, or when the test ends.
func Start(t *testing.T, address string, server *exec.Cmd) (kill func()) {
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
	WaitUntil(t, address+" listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return kill
}
