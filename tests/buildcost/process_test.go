package buildcost_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
)

// A process is read through Linux's /proc, since Bazel's server is no child of ours.
type process int

// read gives nothing for a process that has ended.
func (p process) read(name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, name))
	return string(data)
}

// cpu is the user and system time of the process, and of the children that it has waited for.
func (p process) cpu(tb testing.TB) time.Duration {
	const tick = 10 * time.Millisecond
	stat := p.read("stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	var user, system, childUser, childSystem time.Duration
	_, err := fmt.Sscan(strings.Join(fields[11:15], " "), &user, &system, &childUser, &childSystem)
	testenv.Must(tb, err)
	return (user + system + childUser + childSystem) * tick
}

// spend returns the CPU time that a build takes in the server, its actions and workers, and the client.
func spend(tb testing.TB, server process, build func()) time.Duration {
	now := func() time.Duration {
		var clients syscall.Rusage
		testenv.Must(tb, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &clients))
		total := server.cpu(tb) + time.Duration(clients.Utime.Nano()+clients.Stime.Nano())
		for _, worker := range server.descendants() {
			total += worker.cpu(tb)
		}
		return total
	}
	before := now()
	build()
	return now() - before
}

func (p process) descendants() []process {
	var all []process
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", p))
	for _, thread := range threads {
		for field := range strings.FieldsSeq(p.read("task/" + thread.Name() + "/children")) {
			if pid, err := strconv.Atoi(field); err == nil {
				all = append(append(all, process(pid)), process(pid).descendants()...)
			}
		}
	}
	return all
}

// watchMemory samples the high-water marks of the server's actions, until the function returned gives the highest.
func (p process) watchMemory() (stop func() (bytes int)) {
	ticker, done, highest := time.NewTicker(100*time.Millisecond), make(chan struct{}), make(chan int)
	go func() {
		peak := 0
		for isRunning := true; isRunning; {
			select {
			case <-done: // a worker lives on, and has just reached its mark
				isRunning = false
			case <-ticker.C:
			}
			for _, child := range p.descendants() {
				// A child that has forked and not yet started its program looks like the server.
				program, _, _ := strings.Cut(child.read("cmdline"), "\x00")
				isAction := strings.Contains(program, "external/")
				_, mark, _ := strings.Cut(child.read("status"), "VmHWM:")
				var kB int
				if _, err := fmt.Sscan(mark, &kB); err == nil && isAction {
					peak = max(peak, kB*1024)
				}
			}
		}
		highest <- peak
	}()
	return func() int {
		close(done)
		return <-highest
	}
}
