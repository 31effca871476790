package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// trackAmax keeps each lane's greatest magnitude among the results that exist.
func (f *finisher) trackAmax() func() {
	greatest := f.Value(amdgpu.VMov, number(0))
	f.last = func() { f.publishAmax(greatest) }
	return func() {
		columns := f.Vectors(f.size[1])
		f.Copy(columns, number(0))
		for i := range f.size[0] {
			f.keepLanes(number(f.offset(0, i)), f.left)
			for j := range f.size[1] {
				f.Do(amdgpu.VMaxF32, columns.At(j), f.results.At(j*f.size[0]+i).Abs(), columns.At(j))
			}
		}
		f.allLanes()
		left := f.Value(amdgpu.VSub, f.work.inside[1], f.at[1])
		for j := range f.size[1] {
			f.keepLanes(number(f.offset(1, j)), left)
			f.Do(amdgpu.VMaxF32, greatest, columns.At(j), greatest)
		}
		f.allLanes()
	}
}

// publishAmax gathers the maximum in the synchronizer's second word and counts the waves in its
// first. The last wave moves the maximum out, which leaves both words zero for the next launch.
func (f *finisher) publishAmax(greatest value) {
	output, synchronizer := f.argument(abi.ArgAmax), f.argument(abi.ArgAmaxSynchronizer)
	f.ifGiven(output, func() {
		own := f.LaneScaleAdd(f.threadDigit(1, f.arch.WavefrontSize), wordBytes, value{})
		for distance := 1; distance < f.arch.WavefrontSize; distance *= 2 {
			other := f.FromLane(f.Value(amdgpu.VXor, number(distance*wordBytes), own), greatest)
			f.Do(amdgpu.VMaxF32, greatest, other, greatest)
		}
		shared := f.Descriptor(synchronizer, number(2*wordBytes))
		maximum := amdgpu.BufferAddress{Descriptor: shared, Offset: wordBytes}
		f.firstLaneOnly()
		// Floats that are not negative are ordered as their bits are.
		f.Atomic(amdgpu.AtomicMax, greatest, maximum)
		f.exitUnlessLast(amdgpu.BufferAddress{Descriptor: shared}, f.workgroups(f.work.grid, number(f.resultWaves())))
		result := f.Value(amdgpu.VMov, number(0))
		f.Atomic(amdgpu.AtomicExchange, result, maximum)
		f.Store(wordBytes, result, amdgpu.BufferAddress{Descriptor: f.Descriptor(output, number(wordBytes))})
	})
}
