package hipblaslt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/internal/remote"
	"rules_rocm/simulator/stock"
)

// The symbols of the C++ API, in namespace hipblaslt_ext.
const (
	extAlgosFromIndex = "_ZN13hipblaslt_ext17getAlgosFromIndexEPvRSt6vectorIiSaIiEERS1_I33_hipblasLtMatmulHeuristicResult_tSaIS5_EE"
	extMatmulSupports = "_ZN13hipblaslt_ext21matmulIsAlgoSupportedEPvP27hipblasLtMatmulDescOpaque_tPKvP29hipblasLtMatrixLayoutOpaque_tS6_S4_S6_S6_R22_hipblasLtMatmulAlgo_tRm"
	extDelete         = "_ZN13hipblaslt_ext12GemmInstanceD2Ev"
)

const (
	// A hipblasLtMatmulHeuristicResult_t starts with its algorithm: the solution's index, and later a limit of workspace.
	resultSize, workspaceLimitOffset = 56, 16
	// objectSize is room for any object of the C++ API, and vectorSize that of a std::vector.
	objectSize, vectorSize = 256, 24
	// workspaceLimit is the most that the host can be offered, since it keeps the figure in an int.
	workspaceLimit = 1<<31 - 1
)

// A client makes calls in a process that has hipBLASLt loaded. Groups and a split of K need the C++ API,
// and all else goes through the C API.
type client struct {
	*remote.Process
	line      line
	simulated bool
	handle    uint64
	output    *bytes.Buffer
}

func (c *client) Close() error {
	err := c.Process.Close()
	var findings simulator.Findings
	if printed := stock.LastLines(c.output.String(), 2); (err != nil || c.HostFailed) && !errors.As(err, &findings) && printed != "" {
		return errors.Join(err, fmt.Errorf("hipBLASLt's last output was:\n%s", printed))
	}
	return err
}

// A call is a request that has been described to the host.
type call struct {
	*client
	request     hostcheck.Request
	description *description
	// instance is the C++ API's object, if that is used.
	instance, tuning remote.Buffer
	// algorithm and workspaceSize are set by admit.
	algorithm     remote.Buffer
	workspaceSize uint64
}

// with describes a request, calls action, and cleans up.
func (c *client) with(r hostcheck.Request, action func(*call) error) error {
	k := &call{client: c, request: r, description: describe(c.Process, &r)}
	err := hostcheck.ErrRefused
	if !r.Type.Grouped && r.SplitK == 0 || k.newInstance() == 0 {
		err = action(k)
	}
	if k.usesInstance() {
		c.Do(extDelete, k.instance)
	}
	k.description.destroy()
	if c.Release(); c.Err() != nil {
		return c.Err()
	}
	return err
}

func (k *call) usesInstance() bool { return k.instance.Addr != 0 }

func (k *call) workspaceLimit() uint64 {
	if k.request.NoWorkspace {
		return 0
	}
	return workspaceLimit
}

// takeResults copies the elements of a std::vector that the host has filled, and frees them.
func (c *client) takeResults(vector remote.Buffer) remote.Buffer {
	results := c.Alloc(int(vector.Word(1) - vector.Word(0)))
	c.Do("memcpy", results, vector.Word(0), len(results.Bytes))
	c.Call("free", vector.Word(0))
	return results
}

func (c *client) Offers(r hostcheck.Request, count int) (indices []int, err error) {
	err = c.with(r, func(k *call) error {
		for result := range slices.Chunk(k.heuristic(count), resultSize) {
			indices = append(indices, indexOf(result))
		}
		return nil
	})
	if errors.Is(err, hostcheck.ErrRefused) {
		return nil, nil
	}
	return indices, err
}

func indexOf(result []byte) int { return int(int32(binary.LittleEndian.Uint32(result))) }

// heuristic returns the results. A request that the host rejects has none.
func (k *call) heuristic(count int) []byte {
	if k.usesInstance() {
		return k.instanceHeuristic(count)
	}
	preference := k.Alloc(8)
	results, found, handle := k.Alloc(count*resultSize), k.Alloc(8), remote.At(preference.Addr)
	k.Queue("hipblasLtMatmulPreferenceCreate", preference)
	k.Queue("hipblasLtMatmulPreferenceSetAttribute", handle, preferenceWorkspace, k.Put(k.workspaceLimit()), 8)
	k.Call("hipblasLtMatmulAlgoGetHeuristic", slices.Concat([]any{k.handle},
		k.description.first(argDescriptor, argLayoutA, argLayoutB, argLayoutC, argLayoutD), []any{handle, count, results, found})...)
	k.Queue("hipblasLtMatmulPreferenceDestroy", handle)
	return results.Bytes[:found.Word(0)*resultSize]
}

func (c *client) Admits(r hostcheck.Request, index int) error {
	return c.with(r, func(k *call) error { return k.admit(index) })
}

func (k *call) admit(index int) error {
	results := k.Alloc(vectorSize)
	k.Call(extAlgosFromIndex, k.handle, vector(k.Process, k.Put(int32(index))), results)
	if k.algorithm = k.takeResults(results); len(k.algorithm.Bytes) != resultSize {
		return errors.New("getAlgosFromIndex does not find the solution")
	}
	binary.LittleEndian.PutUint64(k.algorithm.Bytes[workspaceLimitOffset:], k.workspaceLimit())
	size, status := k.Alloc(8), 0
	if k.usesInstance() {
		status = k.instanceSupports(index, size)
	} else {
		status = k.Call(extMatmulSupports, slices.Concat([]any{k.handle},
			k.description.first(argDescriptor, argAlpha, argLayoutA, argLayoutB, argBeta, argLayoutC, argLayoutD), []any{k.algorithm, size})...)
	}
	if k.workspaceSize = size.Word(0); status != 0 || k.workspaceSize > k.workspaceLimit() {
		return hostcheck.ErrRefused
	}
	return nil
}

func (c *client) Run(r hostcheck.Request, index int) error {
	return c.with(r, func(k *call) error {
		if err := k.admit(index); err != nil {
			return err
		}
		status := 0
		k.withWorkspace(func(workspace remote.At) { status = k.launch(workspace) })
		return k.Finish(status)
	})
}

func (k *call) launch(workspace remote.At) (status int) {
	if k.usesInstance() {
		return k.runInstance(workspace)
	}
	return k.Call("hipblasLtMatmul", k.matmulArguments(workspace)...)
}

func (k *call) matmulArguments(workspace remote.At) []any {
	return slices.Concat([]any{k.handle}, k.description.all(), []any{k.algorithm, workspace, k.workspaceSize, 0})
}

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
