package estimate

import (
	"cmp"
	"fmt"

	"rules_rocm/generator/internal/target"
)

// Machine is a device, by its peak figures. The rates of its matrix instructions are in amdgpu's table.
type Machine struct {
	Arch  string
	Units int // sets of four SIMDs that share an LDS, as the host counts them: compute units, or pairs of them on RDNA
	Dies  int // each with an L2 of its own; workgroups go to them in turn
	MHz   float64

	IssueCycles float64 // that a SIMD takes for a wave's vector instruction
	UnitBytes   float64 // bytes per cycle from L2 to one unit
	L2Bytes     float64 // bytes per cycle from one die's L2
	CacheGBps   float64 // into all of the L2s from the cache behind them, or from memory if there is none
	MemoryGBps  float64

	processor target.Processor
}

func cdna(arch string, units, dies int, mhz, l2Bytes, cacheGBps, memoryGBps float64) Machine {
	return Machine{Arch: arch, Units: units, Dies: dies, MHz: mhz, IssueCycles: 4, UnitBytes: 64, L2Bytes: l2Bytes, CacheGBps: cacheGBps, MemoryGBps: memoryGBps}
}

func rdna(arch string, units int, mhz, l2Bytes, cacheGBps, memoryGBps float64) Machine {
	return Machine{Arch: arch, Units: units, Dies: 1, MHz: mhz, IssueCycles: 1, UnitBytes: 128, L2Bytes: l2Bytes, CacheGBps: cacheGBps, MemoryGBps: memoryGBps}
}

// The first row of an architecture is the device that is assumed, unless logic names a CUCount.
// The figures are rounded, and those of the RDNA caches and of the APUs' memory are rough.
var machines = []Machine{
	cdna("gfx90a", 110, 1, 1700, 4096, 1600, 1600),  // one die of an MI250X
	cdna("gfx942", 304, 8, 2100, 2048, 17200, 5300), // MI300X
	cdna("gfx942", 228, 6, 2100, 2048, 17200, 5300), // MI300A
	cdna("gfx942", 80, 4, 1420, 2048, 8600, 5300),   // MI308X
	cdna("gfx950", 256, 8, 2400, 2048, 17200, 8000), // MI355X

	rdna("gfx1030", 40, 2250, 2048, 1900, 512),
	rdna("gfx1031", 20, 2580, 1536, 1400, 384),
	rdna("gfx1032", 16, 2590, 1024, 900, 256),
	rdna("gfx1033", 4, 1600, 512, 88, 88),
	rdna("gfx1034", 8, 2810, 512, 450, 144),
	rdna("gfx1035", 6, 2400, 512, 100, 100),
	rdna("gfx1036", 1, 2200, 256, 80, 80),
	rdna("gfx1100", 48, 2500, 3072, 5300, 960),
	rdna("gfx1101", 30, 2430, 2048, 3500, 624),
	rdna("gfx1102", 16, 2650, 1024, 900, 288),
	rdna("gfx1103", 6, 2700, 512, 100, 100),
	rdna("gfx1150", 8, 2900, 512, 120, 120),
	rdna("gfx1151", 20, 2900, 1024, 1000, 256),
	rdna("gfx1200", 16, 3130, 2048, 1200, 320),
	rdna("gfx1201", 32, 2970, 4096, 2400, 640),
}

// Lookup finds the machine for an architecture; a generic one gets its first member's.
// A cuCount of 0 is the usual one, and one that the table lacks changes only the units.
func Lookup(arch string, cuCount int) (Machine, error) {
	found, processor := Machine{}, target.ID{Arch: arch}.Processor()
	if processor.IsGeneric() {
		arch = processor.Members[0]
	}
	for _, m := range machines {
		if m.Arch == arch && (found.Arch == "" || m.Units == cuCount) {
			found = m
		}
	}
	if found.Arch == "" {
		return found, fmt.Errorf("the estimate has no figures for %s", arch)
	}
	units := cmp.Or(cuCount, found.Units)
	found.Units, found.Dies, found.processor = units, max(1, found.Dies*units/found.Units), processor
	return found, nil
}

func (m *Machine) bytesPerCycle(gbps float64) float64 { return 1000 * gbps / m.MHz }
