package tiling

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// GroupMember places a GEMM within its group.
type GroupMember struct {
	index          value
	firstWorkgroup value
}

// findMember walks the group's records until one holds workgroup id, which it makes relative to that GEMM.
// Callers may shrink a GEMM after the grid is sized, so a workgroup that none holds ends.
func (t *Tiler) findMember(header, id, slices value) (*Grid, *GroupMember) {
	record := t.B.Value(amdgpu.SMov64, t.Args.launchWords(t.Args.ABI.Group.Records, 2))
	count := t.Args.headerField(header.At(0), t.Args.ABI.Header.GemmCount)
	kind := t.Args.headerField(header.At(0), t.Args.ABI.Header.ArgumentKind)
	tableBytes := t.B.Scale(count, amdgpu.WordBytes)
	byUser := t.B.Flag(amdgpu.SEqual, kind, number(t.Args.ABI.Group.UserKind))
	isUser := t.B.Select(byUser, number(1), number(0))
	stride := t.B.Select(byUser, number(t.Args.ABI.Group.User.Bytes), number(t.Args.record.Bytes))
	t.B.Add64(record, t.B.Select(byUser, number(0), tableBytes))
	t.Args.base, t.Args.start, t.Args.isUser = record, 0, isUser

	member := &GroupMember{index: t.B.Value(amdgpu.SMov, number(0))}
	found, next := t.B.NewLabel(), t.B.Here()
	t.B.If(amdgpu.SAtLeast, member.index, count, t.B.End)
	g := t.NewGrid(header, t.Args.Load(abi.ArgSizes))
	workgroups := t.Workgroups(g, slices)
	t.B.JumpIf(amdgpu.SLess, id, workgroups, found)
	t.B.Do(amdgpu.SSub, id, id, workgroups)
	t.B.Do(amdgpu.SAdd, member.index, member.index, number(1))
	t.B.Add64(record, stride)
	t.B.Jump(next)
	t.B.Mark(found)
	member.firstWorkgroup = t.B.Value(amdgpu.SSub, t.B.Entry.Workgroup, id)
	return g, member
}

// ShareGroupMemory finds the GEMM's part of the group's workspace and synchronizer, which a user's record does not name.
func (t *Tiler) ShareGroupMemory(m *GroupMember, workspace, synchronizer value, tileBytes int) {
	t.B.If(amdgpu.SNotEqual, t.Args.isUser, number(0), func() {
		t.B.ScalarLoad(workspace, t.B.Entry.Arguments, number(t.Args.ABI.Group.Workspace))
		t.B.ScalarLoad(synchronizer, t.B.Entry.Arguments, number(t.Args.ABI.Group.Synchronizer))
		t.B.Add64(workspace, t.B.Product(m.firstWorkgroup, number(tileBytes)))
		t.B.Add64(synchronizer, t.B.Scale(m.index, t.Args.ABI.Group.SynchronizerStride))
	})
}
