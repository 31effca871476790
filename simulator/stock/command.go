// Package stock has what it takes to run AMD's own clients, whichever library they belong to.
package stock

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Command prepares a program that finds its shared libraries in the given folders. If the first has a loader,
// it brings its own C library, and the program runs through it. The program does not outlive this process.
func Command(libraries []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	if loader, err := exec.LookPath(filepath.Join(libraries[0], "ld-linux-x86-64.so.2")); err == nil {
		cmd = exec.Command(loader, append([]string{program}, args...)...)
	}
	path := slices.Concat(libraries, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")))
	cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+strings.Join(path, ":"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}
