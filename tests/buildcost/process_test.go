package buildcost_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
)

// A process is read through Linux's /proc, since Bazel's server is no child of ours.
type process int

// cpuTime is user and system time.
type cpuTime struct{ own, children time.Duration }

func (c cpuTime) total() time.Duration { return c.own + c.children }

// read gives nothing for a process that has ended.
func (p process) read(name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, name))
	return string(data)
}

func (p process) cpu(tb testing.TB) cpuTime {
	const tick = 10 * time.Millisecond
	stat := p.read("stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	var user, system, childUser, childSystem time.Duration
	_, err := fmt.Sscan(strings.Join(fields[11:15], " "), &user, &system, &childUser, &childSystem)
	testenv.Must(tb, err)
	return cpuTime{(user + system) * tick, (childUser + childSystem) * tick}
}

// spend returns the time that a build takes in the server itself, and in its actions and the client.
func spend(tb testing.TB, server process, build func()) cpuTime {
	now := func() cpuTime {
		var clients syscall.Rusage
		testenv.Must(tb, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &clients))
		c := server.cpu(tb)
		c.children += time.Duration(clients.Utime.Nano() + clients.Stime.Nano())
		return c
	}
	before := now()
	build()
	after := now()
	return cpuTime{after.own - before.own, after.children - before.children}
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
func (p process) watchMemory() (stop func() (command string, bytes int)) {
	ticker, done := time.NewTicker(100*time.Millisecond), make(chan struct{})
	command, peak := "", 0
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			for _, child := range p.descendants() {
				// A child that has forked and not yet started its program looks like the server.
				words := strings.Split(child.read("cmdline"), "\x00")
				_, mark, _ := strings.Cut(child.read("status"), "VmHWM:")
				var kB int
				if _, err := fmt.Sscan(mark, &kB); err == nil && kB*1024 > peak && strings.HasPrefix(words[0], "external/") {
					command, peak = filepath.Base(words[0])+" "+words[1], kB*1024
				}
			}
		}
	}()
	return func() (string, int) {
		done <- struct{}{}
		return command, peak
	}
}
