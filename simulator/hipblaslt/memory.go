package hipblaslt

import (
	"rules_rocm/simulator/internal/remote"
)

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
