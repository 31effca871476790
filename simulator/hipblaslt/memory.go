package hipblaslt

import (
	"slices"

	"rules_rocm/simulator/internal/remote"
)

// The values of hipMemcpyKind.
const hostToDevice, deviceToHost, deviceToDevice = 1, 2, 3

// copyBytes is how much passes through the shared memory at a time.
const copyBytes = 16 << 20

func (c *client) Upload(pattern []byte, size int) (uint64, error) {
	result := c.Alloc(8)
	c.Queue("hipMalloc", result, size)
	c.Release()
	addr, filled := result.Word(0), 0
	for part := range slices.Chunk(pattern[:min(size, len(pattern))], copyBytes) {
		buffer := c.Alloc(len(part))
		copy(buffer.Bytes, part)
		c.Queue("hipMemcpy", addr+uint64(filled), buffer, len(part), hostToDevice)
		c.Release()
		filled += len(part)
	}
	for ; filled > 0 && filled < size; filled *= 2 {
		c.Queue("hipMemcpy", addr+uint64(filled), addr, min(filled, size-filled), deviceToDevice)
	}
	c.Release()
	return addr, c.Err()
}

func (c *client) Download(addr uint64, into []byte) error {
	for part := range slices.Chunk(into, copyBytes) {
		buffer := c.Alloc(len(part))
		c.Queue("hipMemcpy", buffer, addr, len(part), deviceToHost)
		c.Release()
		addr += uint64(copy(part, buffer.Bytes))
	}
	return c.Err()
}

func (c *client) Free(addr uint64) { c.Queue("hipFree", addr) }

// withWorkspace calls action with exactly the workspace that the host asked for, full of garbage.
func (k *call) withWorkspace(action func(workspace remote.At)) {
	slot := k.Alloc(8)
	k.Queue("hipMalloc", slot, k.workspaceSize)
	if k.workspaceSize > 0 && !k.simulated { // The simulator's new memory is garbage already.
		k.Queue("hipMemset", remote.At(slot.Addr), 0xff, k.workspaceSize)
	}
	action(remote.At(slot.Addr))
	k.Queue("hipFree", remote.At(slot.Addr))
}
