package epilogue

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// trackAmax keeps each lane's greatest magnitude among the results that exist.
func (f *Finisher) trackAmax() stage {
	greatest := f.b.Value(amdgpu.VMov, number(0))
	f.amax = greatest
	return func() {
		columns := f.b.Vectors(f.patch.Shape.Size[1])
		f.b.Copy(columns, number(0))
		rowsLeft := f.patch.left(0)
		for i := range f.patch.Shape.Size[0] {
			f.b.KeepLanes(number(f.patch.offset(0, i)), rowsLeft)
			for j := range f.patch.Shape.Size[1] {
				f.b.Do(amdgpu.VMaxF32, columns.At(j), f.patch.Results.At(j*f.patch.Shape.Size[0]+i).Abs(), columns.At(j))
			}
		}
		f.b.AllLanes()
		columnsLeft := f.patch.left(1)
		for j := range f.patch.Shape.Size[1] {
			f.b.KeepLanes(number(f.patch.offset(1, j)), columnsLeft)
			f.b.Do(amdgpu.VMaxF32, greatest, columns.At(j), greatest)
		}
		f.b.AllLanes()
	}
}

// PublishAmax follows the last patch, and may leave for done. It gathers the maximum in the synchronizer's
// second word and counts the waves in its first. The last wave moves the maximum out, which leaves
// both words zero for the next launch.
func (f *Finisher) PublishAmax(done amdgpu.Label) {
	greatest, lanes := f.amax, f.b.Arch().WavefrontSize
	output, synchronizer := f.args.Load(abi.ArgAmax), f.args.Load(abi.ArgAmaxSynchronizer)
	f.b.IfGiven(output, func() {
		own := f.b.LaneScaleAdd(f.b.ThreadDigit(1, lanes), amdgpu.WordBytes, value{})
		for distance := 1; distance < lanes; distance *= 2 {
			other := f.b.FromLane(f.b.Value(amdgpu.VXor, number(distance*amdgpu.WordBytes), own), greatest)
			f.b.Do(amdgpu.VMaxF32, greatest, other, greatest)
		}
		shared := f.b.Descriptor(synchronizer, number(2*amdgpu.WordBytes))
		maximum := amdgpu.BufferAddress{Descriptor: shared, Offset: amdgpu.WordBytes}
		f.b.FirstLaneOnly()
		// Floats that are not negative are ordered as their bits are.
		f.b.Atomic(amdgpu.AtomicMax, greatest, maximum)
		ExitUnlessLast(f.b, amdgpu.BufferAddress{Descriptor: shared}, f.options.Waves(), done)
		result := f.b.Value(amdgpu.VMov, number(0))
		f.b.Atomic(amdgpu.AtomicExchange, result, maximum)
		f.b.Store(amdgpu.WordBytes, result, amdgpu.BufferAddress{Descriptor: f.b.Descriptor(output, number(amdgpu.WordBytes))})
	})
}

// ExitUnlessLast counts the wave in, once its writes are complete, and leaves for
// exit unless it is the last of count. The counter then returns to zero.
func ExitUnlessLast(b *amdgpu.Builder, counter amdgpu.BufferAddress, count value, exit amdgpu.Label) {
	last := b.Value(amdgpu.SSub, count, number(1))
	arrived := b.Value(amdgpu.VMov, last)
	b.Drain()
	b.Atomic(amdgpu.AtomicCount, arrived, counter)
	b.JumpIf(amdgpu.SNotEqual, b.Value(amdgpu.VFirstLane, arrived), last, exit)
}
