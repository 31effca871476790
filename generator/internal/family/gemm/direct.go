package gemm

import (
	"slices"

	"rules_rocm/generator/internal/amdgpu"
)

// With DirectToLds, every tile after the first goes from memory to LDS without passing through
// registers. A wave's load fills one gapless stretch, so the tile must lie in LDS in the order of the threads.

// leastPadLines keeps gaps out of the lines that one wave's load fills.
func (o *operand) leastPadLines() int {
	if !o.Direct {
		return 1
	}
	return max(1, o.arch.WavefrontSize/o.lanesPerLine())
}

func (o *operand) canLoadDirectly() bool {
	return slices.Contains(o.arch.DirectLoadBytes, o.loadBytes()) && o.staged == o.stored &&
		o.lanesPerLine()*o.LoadWidth == o.lineLength && amdgpu.IsPowerOfTwo(o.lanesPerLine())
}

func (l *layout) loadsDirectly() bool { return l.Sides[0].Direct || l.Sides[1].Direct }

// aimDirect finds where the wave's first load of a tile goes, in the buffer that is not being read.
func (f *fetcher) aimDirect() {
	f.waveAddress = f.Value(amdgpu.VFirstLane, f.ldsAddress)
	f.Do(amdgpu.SAdd, f.waveAddress, f.waveAddress, number(f.bufferBytes()))
}

func (f *fetcher) loadDirectly(p piece) {
	f.Do(amdgpu.SAdd, amdgpu.M0, f.waveAddress, number(f.o.ldsStart()+f.o.ldsAt(p.line, p.place)))
	f.LoadToLDS(f.o.loadBytes(), f.address(f.steady, p))
}
