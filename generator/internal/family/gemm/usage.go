package gemm

import "rules_rocm/generator/internal/amdgpu"

// Usage is what a kernel takes of a compute unit, and the work of one step of its loop.
type Usage struct {
	Tile   [2]int
	DepthU int
	Waves  int

	Registers amdgpu.Registers // for a kernel that was not generated, those of its loop alone
	LDSBytes  int

	MatrixSize    int // 1 without the matrix core
	ProductCycles int // for which a wave's products keep its SIMD busy
	Instructions  int // of a wave that load, write or read LDS, or prepare an input
	LDSCycles     int // for which a wave's reads and writes keep LDS busy, with their bank conflicts
	Prefetch      int

	Inputs                [2]InputUsage
	SumBytes, ResultBytes int // of one element
}

// InputUsage is how a step of A or B is loaded.
type InputUsage struct {
	ElementBytes int
	RunBytes     int // that are contiguous in memory
}

// Usage describes the chosen kernel.
func (c Choice) Usage() Usage {
	l, s := c.layout, c.layout.spec
	u := Usage{
		Tile: [2]int{s.extent(0), s.extent(1)}, DepthU: s.DepthU, Waves: ceilDiv(l.threads, l.arch.WavefrontSize),
		Registers: c.trial.registers, LDSBytes: c.trial.ldsBytes,
		MatrixSize: s.MatrixSize, ProductCycles: l.productsPerStep() * l.productCycles(), Prefetch: s.Prefetch,
		SumBytes: l.sum.Bytes(1), ResultBytes: s.Problem.DestDataType.Bytes(),
	}
	if c.trial.ring == 0 {
		u.Registers, u.LDSBytes = l.loopRegisters(l.ringSizes()[0]), l.stagingBytes()
	}
	for i, o := range l.operands {
		in := InputUsage{ElementBytes: o.stored.Bytes(1), RunBytes: o.stored.Bytes(o.lineLength)}
		loads := len(o.pieces())
		u.Instructions += o.preparedWords() * o.side.Tiles * l.chunks() * l.stepsPerChunk()
		if o.swizzled {
			in.RunBytes = maxAccessBytes * l.arch.WavefrontSize
		}
		if reads := l.chunks() * o.units() * o.segments() * ceilDiv(o.segmentBytes(), maxAccessBytes); o.isStreamed() {
			loads = reads
		} else {
			u.Instructions += reads
			u.LDSCycles += reads*o.readCycles() + loads*ceilDiv(l.arch.WavefrontSize*words(o.staged.Bytes(o.side.LoadWidth)), l.arch.LDSBanks)
			if !o.side.Direct {
				u.Instructions += loads
			}
		}
		u.Instructions += loads
		u.Inputs[i] = in
	}
	return u
}
