package hipruntime

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const (
	// Addresses are never reused, so that a kernel's use of freed memory is always seen. Only touched
	// pages take room.
	sharedSize = 1 << 40
	pageSize   = 4096
	// pieceSize is how much is copied at a time, so that reading a huge buffer takes no memory.
	pieceSize = 1 << 20
)

// sharedMemory is mapped by both processes. It holds pinned and managed allocations, which the client
// and its kernels both dereference.
type sharedMemory struct {
	file *os.File
	data []byte
	// base is the address of data in the client.
	base, used uint64
}

// newSharedMemory uses a nameless file in the temporary folder, so that a machine without swap can page it out.
// Some of hipBLASLt's tests pin 8 GiB.
func newSharedMemory() (*sharedMemory, error) {
	file, err := os.CreateTemp("", "hipruntime")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return mapSharedMemory(file)
}

// mapSharedMemory takes over an empty file.
func mapSharedMemory(file *os.File) (*sharedMemory, error) {
	m := &sharedMemory{file: file}
	var err error
	if err = m.file.Truncate(sharedSize); err == nil {
		m.data, err = unix.Mmap(int(file.Fd()), 0, sharedSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		_ = m.file.Close()
		return nil, fmt.Errorf("mapping shared memory: %w", err)
	}
	return m, nil
}

func (m *sharedMemory) close() {
	_ = unix.Munmap(m.data)
	_ = m.file.Close()
}

// take returns new zeroed memory and its address in the client, or 0 when there is none left.
func (m *sharedMemory) take(size uint64) (uint64, []byte) {
	start := m.used
	if size > sharedSize || size+2*pageSize > sharedSize-start {
		return 0, nil
	}
	m.used += (size/pageSize + 2) * pageSize
	return m.base + start, m.data[start : start+size]
}

// An allocation is what the client must pass to hipFree.
type allocation struct {
	size uint64
	// shared is its memory if the client can dereference it.
	shared []byte
}

// deviceBytes is what it takes of the device's memory. Shared memory is the host's.
func (a allocation) deviceBytes() uint64 {
	if a.shared != nil {
		return 0
	}
	return a.size
}

func (s *session) malloc(a args) status {
	if a[1] > deviceMemory-s.allocated {
		return errOutOfMemory
	}
	return s.allocate(a[0], a[1], func(size uint64) (uint64, []byte) { return s.device.Alloc(int(size)), nil })
}

func (s *session) hostMalloc(a args) status {
	return s.allocate(a[0], a[1], func(size uint64) (uint64, []byte) {
		addr, data := s.shared.take(size)
		if addr == 0 || s.device.Map(addr, data) != nil {
			return 0, nil
		}
		return addr, data
	})
}

func (s *session) allocate(result, size uint64, take func(size uint64) (uint64, []byte)) status {
	if size == 0 {
		return s.client.store(result, uint64(0))
	}
	addr, shared := take(size)
	if addr == 0 {
		return errOutOfMemory
	}
	s.allocations[addr] = allocation{size, shared}
	s.allocated += s.allocations[addr].deviceBytes()
	return s.client.store(result, addr)
}

func (s *session) free(a args) status {
	addr := a[0]
	if addr == 0 {
		return success
	}
	freed, ok := s.allocations[addr]
	if !ok || s.device.Free(addr) != nil {
		return errInvalidValue
	}
	delete(s.allocations, addr)
	s.allocated -= freed.deviceBytes()
	if freed.shared != nil {
		_ = unix.Madvise(freed.shared, unix.MADV_REMOVE) // Failure only keeps the pages until the client ends.
	}
	return success
}

func (s *session) memoryInfo(a args) status {
	if result := s.client.store(a[0], deviceMemory-s.allocated); result != success {
		return result
	}
	return s.client.store(a[1], uint64(deviceMemory))
}

func (s *session) memset(a args) status {
	addr, value, size := a[0], byte(a[1]), a[2]
	if size == 0 {
		return success
	}
	if onDevice, ok := s.locate(addr, size); !onDevice || !ok {
		return errInvalidValue
	}
	pattern := bytes.Repeat([]byte{value}, int(min(size, pieceSize)))
	for at := uint64(0); at < size; at += pieceSize {
		if s.device.Write(addr+at, pattern[:min(size-at, pieceSize)]) != nil {
			return errInvalidValue
		}
	}
	return success
}

// memcpy tells the direction from the addresses, as the real runtime does.
func (s *session) memcpy(a args) status {
	to, from, size := a[0], a[1], a[2]
	if size == 0 {
		return success
	}
	toDevice, toOK := s.locate(to, size)
	fromDevice, fromOK := s.locate(from, size)
	if !toOK || !fromOK {
		return errInvalidValue
	}
	buffer := make([]byte, min(size, pieceSize))
	for done := uint64(0); done < size; done += pieceSize {
		piece, at := buffer[:min(size-done, pieceSize)], done
		if to-from < size { // The end goes first where the copy would overwrite its source.
			at = size - done - uint64(len(piece))
		}
		if !fromDevice {
			s.client.read(from+at, piece)
		} else if s.device.Read(from+at, piece) != nil {
			return errInvalidValue
		}
		if !toDevice {
			s.client.write(to+at, piece)
		} else if s.device.Write(to+at, piece) != nil {
			return errInvalidValue
		}
	}
	return success
}

func (s *session) memcpy2D(a args) status {
	to, toPitch, from, fromPitch, width, height := a[0], a[1], a[2], a[3], a[4], a[5]
	if width > toPitch || width > fromPitch {
		return errInvalidValue
	}
	if width == toPitch && width == fromPitch {
		return s.memcpy(args{to, from, width * height})
	}
	for row := range height {
		if result := s.memcpy(args{to + row*toPitch, from + row*fromPitch, width}); result != success {
			return result
		}
	}
	return success
}

func (s *session) defaultPool(a args) status {
	const handle = 8 // newHandle gives only multiples of 16.
	return s.client.store(a[0], uint64(handle))
}

// locate tells memory that the device can reach from the client's private memory.
// It fails for a null pointer and for a range that runs off the end of an allocation.
func (s *session) locate(addr, size uint64) (onDevice, ok bool) {
	if addr == 0 || size > deviceMemory {
		return false, false
	}
	onDevice = s.device.Holds(addr, 1)
	return onDevice, !onDevice || s.device.Holds(addr, int(size))
}
