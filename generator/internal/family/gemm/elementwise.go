package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// Elementwise describes a kernel that is an epilogue alone: it has tiles and batches, and no product.
// Its arguments are the header, a GEMM's sizes, and from ArgumentBytes on the fusion's.
type Elementwise struct {
	Arch    string
	ABI     *abi.Layout
	Tile    [2]int // rows and columns
	Threads [2]int // along each; they divide the tile
}

// ArgumentBytes is the size of the header and the sizes.
func (s Elementwise) ArgumentBytes() int { return s.ABI.Header.Bytes + 4*wordBytes }

// Build generates the kernel.
func (s Elementwise) Build(name string, fusion Fusion) (*amdgpu.Kernel, error) {
	arch, err := amdgpu.LookupArch(s.Arch)
	if err != nil {
		return nil, err
	}
	spec := &Spec{Arch: s.Arch, ABI: s.ABI, Problem: logic.ProblemType{StridedBatched: true}, MatrixSize: 1, DepthU: 1}
	for i, extent := range s.Tile {
		spec.Sides[i] = Side{Blocks: 1, Waves: 1, Tiles: extent, Multiple: 1}
	}
	l := &layout{Spec: spec, arch: arch, threads: s.Threads[0] * s.Threads[1]}
	b, entry := amdgpu.NewBuilder(arch, min(arch.PreloadWords, s.ArgumentBytes()/wordBytes))
	e := &emitter{Builder: b, layout: l, problem: &spec.Problem, entry: entry}
	ep := &epilogue{emitter: e, batching: s.batching(), work: e.assignTile()}
	e.Pooled(func() { ep.sweep(s.Threads, fusion) })
	e.End()
	return b.Finish(amdgpu.Launch{Name: name, Threads: l.threads, ArgumentBytes: s.ArgumentBytes() + fusion.ArgumentBytes()})
}

// batching gives each thread a solid rectangle at a time.
func (s Elementwise) batching() batching {
	b := batching{width: powerOfTwoIn(s.Tile[0]/s.Threads[0], maxBatchRows)}
	b.size = [2]int{b.width, powerOfTwoIn(s.Tile[1]/s.Threads[1], maxBatchWords/b.width)}
	for side, size := range b.size {
		for offset := range size {
			b.positions[side] = append(b.positions[side], position{offset: offset})
		}
	}
	return b
}

// sweep lays the threads' batches side by side, and moves them over the part of the tile that exists.
func (e *epilogue) sweep(threads [2]int, fusion Fusion) {
	batch := fusion.SetUp(Tile{&finisher{epilogue: e}})
	along := func(side, threadUnit int, body func()) {
		e.at[side] = e.orZero(e.weighted(e.threadDigit(threadUnit, threads[side]), e.size[side], value{}))
		step := threads[side] * e.size[side]
		if step == e.extent(side) {
			body()
			return
		}
		first, shift := e.at[side], e.Value(amdgpu.SMov, number(0))
		again := e.Here()
		e.at[side] = e.Value(amdgpu.VAdd, shift, first)
		body()
		e.Do(amdgpu.SAdd, shift, shift, number(step))
		e.JumpIf(amdgpu.SLess, shift, e.work.inside[side], again)
	}
	along(1, threads[0], func() {
		along(0, 1, func() {
			e.left = e.Value(amdgpu.VSub, e.work.inside[0], e.at[0])
			batch()
		})
	})
}
