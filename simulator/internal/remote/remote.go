// Package remote calls the functions of a shared library in another process, so that Go code can use a library
// that needs another C library, runs on the stand-in HIP runtime, or may crash. It needs x86-64 Linux.
package remote

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

//go:embed caller.c.in
var callerSource string

const (
	libraryVariable = "RULES_ROCM_REMOTE_LIBRARY"
	arenaSize       = 64 << 20
	maxArgs         = 32
)

// Build writes the program that makes the calls into dir, and returns its path. It runs with any C library.
func Build(llvm, dir string) (string, error) {
	program, linker := filepath.Join(dir, "caller"), filepath.Join(llvm, "bin", "ld.lld")
	compile := exec.Command(filepath.Join(llvm, "bin", "clang"), "--target=x86_64-linux-gnu", "-O1", "-fPIC", "-ffreestanding",
		"-fno-stack-protector", "-nostdinc", fmt.Sprintf("-DLIBRARY_VARIABLE=%q", libraryVariable),
		fmt.Sprint("-DARENA_SIZE=", arenaSize), fmt.Sprint("-DMAX_ARGS=", maxArgs), "-c", "-o", program+".o", "-x", "c", "-")
	compile.Stdin = strings.NewReader(callerSource)
	// These stubs only give the linker the names of the system's libraries. Older C libraries have dlopen in libdl.
	stub := func(name string) *exec.Cmd {
		return exec.Command(linker, "-shared", "-soname", name, "-o", program+"-"+name, program+".o")
	}
	link := exec.Command(linker, "-pie", "--unresolved-symbols=ignore-all", "--dynamic-linker=/lib64/ld-linux-x86-64.so.2",
		"-o", program, program+".o", program+"-libc.so.6", program+"-libdl.so.2")
	for _, cmd := range []*exec.Cmd{compile, stub("libc.so.6"), stub("libdl.so.2"), link} {
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", cmd, err, output)
		}
	}
	return program, nil
}

// A Process has a library loaded. After an error its calls do nothing and return -1, so check Err or Close once.
type Process struct {
	// HostFailed is set once Finish has been given a failure.
	HostFailed bool

	socket *os.File
	ended  chan error
	err    error

	arena []byte
	// base is the arena's address in the process.
	base uint64
	used int
	// queued are the calls that are yet to be made.
	queued []queuedCall
}

type queuedCall struct {
	name        string
	record      Buffer
	mustSucceed bool
}

// A record is caller.c.in's struct call.
type record struct {
	Name, Next, Result, Indirect uint64
	Args                         [maxArgs]uint64
	Real                         float32
}

// The offsets of its Next and Result.
const nextOffset, resultOffset = 8, 16

// A Buffer is memory that both sides can reach.
type Buffer struct {
	Addr  uint64
	Bytes []byte
}

// Word returns the buffer's i-th 64-bit word.
func (b Buffer) Word(i int) uint64 { return binary.LittleEndian.Uint64(b.Bytes[8*i:]) }

// At is an argument that stands for the word at an address when the call is made, such as an earlier call's handle.
type At uint64

// Start calls run with cmd, a command for Build's program, and waits until that has loaded the library.
func Start(cmd *exec.Cmd, run func(*exec.Cmd) error, library string) (*Process, error) {
	fd, err := unix.MemfdCreate("remote", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("memfd_create: %w", err)
	}
	memory := os.NewFile(uintptr(fd), "arena")
	p := &Process{ended: make(chan error, 1)}
	var fds [2]int
	if err = memory.Truncate(arenaSize); err == nil {
		p.arena, err = unix.Mmap(fd, 0, arenaSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err == nil {
		fds, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	}
	if err != nil {
		_ = unix.Munmap(p.arena)
		return nil, errors.Join(err, memory.Close())
	}
	theirs := os.NewFile(uintptr(fds[1]), "socket")
	p.socket = os.NewFile(uintptr(fds[0]), "socket")
	cmd.ExtraFiles = []*os.File{theirs, memory}
	cmd.Env = append(cmd.Environ(), libraryVariable+"="+library)
	go func() { p.ended <- errors.Join(run(cmd), theirs.Close(), memory.Close()) }()
	p.await("the loading of " + library)
	return p, nil
}

func (p *Process) await(what string) {
	var answer [8]byte
	if _, err := io.ReadFull(p.socket, answer[:]); err != nil {
		p.err = fmt.Errorf("the process ended in %s", what)
		return
	}
	p.base = binary.LittleEndian.Uint64(answer[:])
}

// Err returns the first error.
func (p *Process) Err() error { return p.err }

// Close ends the process, and returns the error of the function that ran it.
func (p *Process) Close() error {
	return errors.Join(p.socket.Close(), <-p.ended, unix.Munmap(p.arena))
}

// Alloc returns zeroed memory, which lasts until Release.
func (p *Process) Alloc(size int) Buffer {
	start := (p.used + 15) &^ 15
	if start+size > arenaSize {
		p.err = fmt.Errorf("the calls need more than %d bytes of memory", arenaSize)
		return Buffer{Bytes: make([]byte, size)}
	}
	p.used = start + size
	clear(p.arena[start:p.used])
	return Buffer{p.base + uint64(start), p.arena[start:p.used]}
}

// Put allocates a copy of a value of fixed size, or of a slice of such.
func (p *Process) Put(value any) Buffer {
	b := p.Alloc(binary.Size(value))
	if _, err := binary.Encode(b.Bytes, binary.LittleEndian, value); err != nil {
		panic(err) // Only a value of no fixed size fails, which is the caller's own mistake.
	}
	return b
}

// Release makes the queued calls, and frees all memory. Their results may be read until the next Alloc.
func (p *Process) Release() {
	p.flush()
	p.used = 0
}

// Do notes a call to be made with the next Call, which saves a switch of processes. Its result is ignored.
// An argument is an int, a uint64, a bool, a Buffer, an At or, last, a float32.
func (p *Process) Do(name string, args ...any) {
	r := record{Name: p.Put([]byte(name + "\x00")).Addr}
	for i, arg := range args {
		switch arg := arg.(type) {
		case int:
			r.Args[i] = uint64(arg)
		case bool:
			r.Args[i] = map[bool]uint64{true: 1}[arg]
		case Buffer:
			r.Args[i] = arg.Addr
		case At:
			r.Args[i] = uint64(arg)
			r.Indirect |= 1 << i
		case float32:
			r.Real = arg
		default:
			r.Args[i] = arg.(uint64)
		}
	}
	call := queuedCall{name: name, record: p.Put(r)}
	if len(p.queued) > 0 {
		binary.LittleEndian.PutUint64(p.queued[len(p.queued)-1].record.Bytes[nextOffset:], call.record.Addr)
	}
	p.queued = append(p.queued, call)
}

// Queue is Do for a call that must return the status 0.
func (p *Process) Queue(name string, args ...any) {
	p.Do(name, args...)
	p.queued[len(p.queued)-1].mustSucceed = true
}

// Call makes the queued calls and then this one, and returns its result as a 32-bit status.
func (p *Process) Call(name string, args ...any) int {
	p.Do(name, args...)
	last := p.queued[len(p.queued)-1]
	if p.flush(); p.err != nil {
		return -1
	}
	return last.status()
}

func (c queuedCall) status() int {
	return int(int32(binary.LittleEndian.Uint32(c.record.Bytes[resultOffset:])))
}

func (p *Process) flush() {
	calls := p.queued
	p.queued = nil
	if p.err != nil || len(calls) == 0 {
		return
	}
	// If the process has gone, await says so.
	_, _ = p.socket.Write(binary.LittleEndian.AppendUint64(nil, calls[0].record.Addr))
	p.await(calls[len(calls)-1].name)
	for _, c := range calls {
		if p.err == nil && c.mustSucceed && c.status() != 0 {
			p.err = fmt.Errorf("%s returned status %d", c.name, c.status())
		}
	}
}
