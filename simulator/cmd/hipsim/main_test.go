package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"rules_rocm/internal/testenv"
)

const actAsHipsim = "ACT_AS_HIPSIM"

func TestMain(m *testing.M) {
	if os.Getenv(actAsHipsim) != "" {
		main()
		return
	}
	m.Run()
}

func TestASignalEndsTheProgramAndLeavesNoFile(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		temporary := t.TempDir()
		var messages strings.Builder
		// The program ignores both signals, and waits for input that never comes.
		cmd := exec.Command(self, "--llvm", testenv.LLVM(t), "sh", "-c", "trap '' INT TERM; echo started; read line")
		cmd.Env, cmd.Stderr = append(os.Environ(), actAsHipsim+"=1", "TMPDIR="+temporary), &messages
		_, err := cmd.StdinPipe()
		testenv.Must(t, err)
		output, err := cmd.StdoutPipe()
		testenv.Must(t, err)
		testenv.Must(t, cmd.Start())
		_, err = fmt.Fscanln(output, new(string))
		testenv.Must(t, err)
		testenv.Must(t, cmd.Process.Signal(signal))
		// The output ends only when both processes have.
		_, err = io.ReadAll(output)
		testenv.Must(t, err)
		if err := cmd.Wait(); err == nil || !strings.Contains(messages.String(), signal.String()) {
			t.Errorf("%v: got %v and %q, want a failure that names the signal", signal, err, &messages)
		}
		if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
			t.Errorf("%v left %v (%v)", signal, left, err)
		}
	}
}
