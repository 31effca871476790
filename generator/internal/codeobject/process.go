package codeobject

import (
	"os/exec"
	"syscall"
)

// endWithUs makes a tool end when it is cancelled, with any process that it has started, and when this process is killed.
func endWithUs(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
