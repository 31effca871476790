package amdgpu

import "fmt"

// Arch holds the facts about one architecture that shape its code.
type Arch struct {
	Name         string
	WaveSize     int
	LDSBytes     int
	LDSBanks     int
	PreloadWords int // argument words that can arrive in registers

	matrices  []*Matrix
	cacheBits [3]string // spelling of each bit of a Cache

	scalarResultToVector int // wait states from a vector instruction's scalar result to a vector use
	lateResultToVector   int // from a transcendental or partial result, or to a lane read
	wideStoreToOverwrite int // from a store of over two words to a change of its data
}

// Limits that the supported architectures share.
const (
	scalarRegisters  = 102
	registersPerFile = 256
	registersPerSIMD = 512 // vector and accumulator registers together, per lane
	registerGranule  = 8
	simdsPerCU       = 4
	maxWavesPerSIMD  = 8
)

var archs = map[string]*Arch{
	"gfx942": {
		Name: "gfx942", WaveSize: 64, LDSBytes: 64 << 10, LDSBanks: 32, PreloadWords: 14,
		matrices: gfx942Matrices(), cacheBits: [3]string{" sc0", " sc1", " nt"},
		scalarResultToVector: 2, lateResultToVector: 1, wideStoreToOverwrite: 2,
	},
}

// LookupArch returns the table for an architecture such as gfx942.
func LookupArch(name string) (*Arch, error) {
	if a, ok := archs[name]; ok {
		return a, nil
	}
	return nil, fmt.Errorf("there is no assembly back end for %s", name)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// accumulatorOffset is where the accumulators start in the register file that they share with the vectors.
func (r Registers) accumulatorOffset() int { return roundUp(max(r.Vector, 1), 4) }

// PerLane is the size of a wave's share of the register file.
func (r Registers) PerLane() int {
	if r.Accumulator == 0 {
		return r.Vector
	}
	return r.accumulatorOffset() + r.Accumulator
}

// WavesPerSIMD is how many waves of a kernel fit in one SIMD's registers.
func (r Registers) WavesPerSIMD() int {
	return min(maxWavesPerSIMD, registersPerSIMD/roundUp(r.PerLane(), registerGranule))
}

// WavesPerSIMDByLDS is how many waves a SIMD gets, at most, when LDS limits the workgroups of a compute unit.
func (a *Arch) WavesPerSIMDByLDS(threads, ldsBytes int) int {
	waves := a.LDSBytes / max(ldsBytes, 1) * (threads / a.WaveSize)
	return min(maxWavesPerSIMD, roundUp(waves, simdsPerCU)/simdsPerCU)
}

func (a *Arch) checkFit(r Registers, threads int) error {
	budget := registersPerSIMD / (roundUp(threads/a.WaveSize, simdsPerCU) / simdsPerCU) / registerGranule * registerGranule
	for _, file := range []struct {
		name       string
		used, have int
	}{
		{"scalar", r.Scalar, scalarRegisters},
		{"vector", r.Vector, registersPerFile},
		{"accumulator", r.Accumulator, registersPerFile},
		{"vector and accumulator", r.PerLane(), budget},
	} {
		if file.used > file.have {
			return fmt.Errorf("the kernel needs %d %s registers, and %s has %d for a workgroup of %d threads", file.used, file.name, a.Name, file.have, threads)
		}
	}
	return nil
}
