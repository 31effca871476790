package remote

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// These calls are for a library that links the HIP runtime.

// The values of hipMemcpyKind.
const (
	HostToDevice   = 1
	deviceToHost   = 2
	deviceToDevice = 3
)

// copyBytes is how much passes through the shared memory at a time.
const copyBytes = 16 << 20

// Upload returns size new bytes on the device, filled with a pattern.
func (p *Process) Upload(pattern []byte, size int) (uint64, error) {
	result := p.Alloc(8)
	p.Queue("hipMalloc", result, size)
	p.Release()
	addr, filled := result.Word(0), 0
	for part := range slices.Chunk(pattern[:min(size, len(pattern))], copyBytes) {
		buffer := p.Alloc(len(part))
		copy(buffer.Bytes, part)
		p.Queue("hipMemcpy", addr+uint64(filled), buffer, len(part), HostToDevice)
		p.Release()
		filled += len(part)
	}
	for ; filled > 0 && filled < size; filled *= 2 {
		p.Queue("hipMemcpy", addr+uint64(filled), addr, min(filled, size-filled), deviceToDevice)
	}
	p.Release()
	return addr, p.Err()
}

// Download reads the device's memory.
func (p *Process) Download(addr uint64, into []byte) error {
	for part := range slices.Chunk(into, copyBytes) {
		buffer := p.Alloc(len(part))
		p.Queue("hipMemcpy", buffer, addr, len(part), deviceToHost)
		p.Release()
		addr += uint64(copy(part, buffer.Bytes))
	}
	return p.Err()
}

// Free releases what Upload returned.
func (p *Process) Free(addr uint64) { p.Queue("hipFree", addr) }

// Finish waits for the device after a call that the host had admitted, and turns that call's status into an error.
func (p *Process) Finish(status int) error {
	waited := p.Call("hipDeviceSynchronize")
	switch {
	case status != 0:
		p.HostFailed = true
		return fmt.Errorf("the host admits the call, and then fails it with status %d", status)
	case waited != 0:
		return fmt.Errorf("the device fails the call with HIP status %d", waited)
	}
	return nil
}

// A Device is what the HIP runtime says of its first device.
type Device struct {
	Name, Target string
	ComputeUnits int
}

// Device makes the queued calls, and asks for the device's properties.
func (p *Process) Device() Device {
	const propertiesSize, nameSize, computeUnitsOffset, targetOffset = 1472, 256, 388, 1160
	properties := p.Alloc(propertiesSize)
	p.Queue("hipGetDevicePropertiesR0600", properties, 0)
	p.Release()
	text := func(offset int) string {
		before, _, _ := bytes.Cut(properties.Bytes[offset:][:nameSize], []byte{0})
		return string(before)
	}
	return Device{text(0), text(targetOffset), int(binary.LittleEndian.Uint32(properties.Bytes[computeUnitsOffset:]))}
}
