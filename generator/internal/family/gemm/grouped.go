package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// groupMember places a GEMM within its group.
type groupMember struct {
	index          value
	firstWorkgroup value
}

// findMember walks the group's records until one holds workgroup id, which it makes relative to that GEMM.
// Callers may shrink a GEMM after the grid is sized, so a workgroup that none holds ends.
func (e *emitter) findMember(header, id, slices value) (*grid, *groupMember) {
	record := e.Value(amdgpu.SMov64, e.launchWords(e.ABI.Group.Records, 2))
	count := e.headerField(header.At(0), e.ABI.Header.GemmCount)
	kind := e.headerField(header.At(0), e.ABI.Header.ArgumentKind)
	tableBytes := e.Scale(count, wordBytes)
	isUser := e.Choose(amdgpu.SEqual, kind, number(e.ABI.Group.UserKind), number(1), number(0))
	stride := e.Value(amdgpu.SSelect, number(e.ABI.Group.User.Bytes), number(e.args.record.Bytes))
	e.Add64(record, e.Value(amdgpu.SSelect, number(0), tableBytes))
	e.args.base, e.args.start, e.args.isUser = record, 0, isUser

	member := &groupMember{index: e.Value(amdgpu.SMov, number(0))}
	found, next := e.NewLabel(), e.Here()
	e.If(amdgpu.SAtLeast, member.index, count, e.End)
	g := e.newGrid(header, e.argument(abi.ArgSizes))
	workgroups := e.workgroups(g, slices)
	e.JumpIf(amdgpu.SLess, id, workgroups, found)
	e.Do(amdgpu.SSub, id, id, workgroups)
	e.Do(amdgpu.SAdd, member.index, member.index, number(1))
	e.Add64(record, stride)
	e.Jump(next)
	e.Mark(found)
	member.firstWorkgroup = e.Value(amdgpu.SSub, e.entry.Workgroup, id)
	return g, member
}

// shareGroupMemory finds the GEMM's part of the group's workspace and synchronizer, which a user's record does not name.
func (e *emitter) shareGroupMemory(m *groupMember, workspace, synchronizer value) {
	e.If(amdgpu.SNotEqual, e.args.isUser, number(0), func() {
		e.ScalarLoad(workspace, e.entry.Arguments, number(e.ABI.Group.Workspace))
		e.ScalarLoad(synchronizer, e.entry.Arguments, number(e.ABI.Group.Synchronizer))
		e.Add64(workspace, e.Product(m.firstWorkgroup, number(e.slotBytes())))
		e.Add64(synchronizer, e.Scale(m.index, e.ABI.Group.SynchronizerStride))
	})
}
