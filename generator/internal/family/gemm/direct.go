package gemm

import (
	"slices"

	"rules_rocm/generator/internal/amdgpu"
)

// With DirectToLds, every tile after the first goes from memory to LDS without passing through
// registers. A wave's load fills one gapless stretch, so the tile must lie in LDS in the order of the threads.

// leastPadLines keeps gaps out of the lines that one wave's load fills.
func (o *operand) leastPadLines() int {
	if !o.side.Direct {
		return 1
	}
	return max(1, o.layout.arch.WavefrontSize/o.lanesPerLine())
}

func (o *operand) canLoadDirectly() bool {
	return !o.isStreamed() && slices.Contains(o.layout.arch.DirectLoadBytes, o.loadBytes()) && o.staged == o.stored &&
		o.lanesPerLine()*o.side.LoadWidth == o.lineLength && amdgpu.IsPowerOfTwo(o.lanesPerLine())
}

func (l *layout) loadsDirectly() bool { return l.spec.Sides[0].Direct || l.spec.Sides[1].Direct }

// aimDirect finds where the wave's first load of a tile goes, in the buffer that is not being read.
func (f *fetcher) aimDirect() {
	f.waveAddress = f.b.Value(amdgpu.VFirstLane, f.ldsAddress)
	f.b.Do(amdgpu.SAdd, f.waveAddress, f.waveAddress, number(f.o.layout.bufferBytes()))
}
