package hipruntime

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// The descriptors that the stand-in gives the command which it starts.
const (
	socketDescriptor = 3
	memoryDescriptor = 4
)

// WriteSelfStarting builds the stand-in into dir, as New does, for programs that nobody runs through [Runtime.Run].
// At a program's first call it runs the shell command start, which must end in a call of [Serve].
// If that command fails, so does the program, as it exits.
func WriteSelfStarting(llvm, dir, start string) error { return buildShim(llvm, dir, imports{}, start) }

// Serve answers the program whose stand-in started this process, until that program exits. The error joins the simulator's findings.
func Serve(llvm string, options Options) error {
	if _, err := unix.FcntlInt(memoryDescriptor, unix.F_GET_SEALS, 0); err != nil {
		return errors.New("no stand-in HIP runtime started this process")
	}
	shared, err := mapSharedMemory(os.NewFile(memoryDescriptor, "shared memory"))
	if err != nil {
		return err
	}
	defer shared.close()
	s, err := newSession(&Runtime{llvm: llvm}, options, shared)
	if err != nil {
		return err
	}
	// The link follows the program when it changes its folder.
	s.directory = fmt.Sprintf("/proc/%d/cwd", os.Getppid())
	s.client = newClient(os.NewFile(socketDescriptor, "socket"))
	s.serve()
	return errors.Join(s.failures...)
}
