package target

import (
	"fmt"
	"slices"
	"strings"
)

// Processor holds the facts about an architecture that the front end needs.
type Processor struct {
	Arch string
	// Members lists the devices on which the code of a generic architecture runs.
	Members []string

	WavefrontSize int
	LDSBytes      int // the most that one workgroup can have
	UnitLDSBytes  int // that the workgroups on one unit share
	LDSGranule    int // in which a workgroup gets it
	SGPRs         int // of a SIMD, shared by its waves; 0 if each has its own
	VGPRs         int // per lane of a SIMD, shared by its waves
	VGPRGranule   int
	WavesPerSIMD  int
	HasSRAMECC    bool
	HasXNACK      bool
	HasOCPFloat8  bool
}

func cdna(arch string, ldsBytes, ldsGranule int, members ...string) Processor {
	return Processor{
		Arch: arch, Members: members, WavefrontSize: 64, LDSBytes: ldsBytes, UnitLDSBytes: ldsBytes, LDSGranule: ldsGranule,
		SGPRs: 800, VGPRs: 512, VGPRGranule: 8, WavesPerSIMD: 8, HasSRAMECC: true, HasXNACK: true,
	}
}

// The unit of rdna is a workgroup processor, which is two compute units.
func rdna(arch string, vgprs int, members ...string) Processor {
	return Processor{
		Arch: arch, Members: members, WavefrontSize: 32, LDSBytes: 64 << 10, UnitLDSBytes: 128 << 10, LDSGranule: 512,
		VGPRs: vgprs, VGPRGranule: vgprs / 64, WavesPerSIMD: 16,
	}
}

func withOCP(p Processor) Processor {
	p.HasOCPFloat8 = true
	return p
}

var processors = []Processor{
	cdna("gfx90a", 64<<10, 512), cdna("gfx942", 64<<10, 512), withOCP(cdna("gfx950", 160<<10, 1280)),
	rdna("gfx1030", 1024), rdna("gfx1031", 1024), rdna("gfx1032", 1024), rdna("gfx1033", 1024),
	rdna("gfx1034", 1024), rdna("gfx1035", 1024), rdna("gfx1036", 1024),
	rdna("gfx1100", 1536), rdna("gfx1101", 1536), rdna("gfx1102", 1024), rdna("gfx1103", 1024),
	rdna("gfx1150", 1024), rdna("gfx1151", 1536),
	withOCP(rdna("gfx1200", 1536)), withOCP(rdna("gfx1201", 1536)),

	cdna("gfx9-4-generic", 64<<10, 512, "gfx942", "gfx950"),
	rdna("gfx10-3-generic", 1024, "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"),
	rdna("gfx11-generic", 1024, "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151"),
	withOCP(rdna("gfx12-generic", 1536, "gfx1201", "gfx1200")),
}

// IsGeneric reports whether the architecture stands for several devices.
func (p Processor) IsGeneric() bool { return len(p.Members) > 0 }

// Sibling is the architecture whose logic a generic one builds by default. Any other has none.
func (p Processor) Sibling() string {
	if !p.IsGeneric() {
		return ""
	}
	return p.Members[0]
}

// SIMDsPerUnit is how many SIMDs share a workgroup and its LDS.
const SIMDsPerUnit = 4

// Occupancy is how many of a kernel's waves fit on a SIMD, by its registers and LDS.
func (p Processor) Occupancy(vgprs, ldsBytes, threads int) int {
	waves := min(p.WavesPerSIMD, p.VGPRs/p.VGPRGranule/granules(vgprs, p.VGPRGranule))
	if ldsBytes > 0 {
		waves = min(waves, (p.UnitLDSBytes/ldsBytes*granules(threads, p.WavefrontSize)+SIMDsPerUnit-1)/SIMDsPerUnit)
	}
	return waves
}

// Workgroups is how many whole workgroups of a kernel a unit can hold at once.
func (p Processor) Workgroups(vgprs, sgprs, ldsBytes, threads int) int {
	const sgprGranule = 16
	waves := p.Occupancy(vgprs, 0, threads)
	if p.SGPRs > 0 {
		waves = min(waves, p.SGPRs/sgprGranule/granules(sgprs, sgprGranule))
	}
	return min(waves*SIMDsPerUnit/granules(threads, p.WavefrontSize), p.UnitLDSBytes/p.LDSGranule/granules(ldsBytes, p.LDSGranule))
}

// granules is how many units n takes, and at least one.
func granules(n, unit int) int { return (max(n, 1) + unit - 1) / unit }

// Supported lists the architectures that can be built.
func Supported() []string {
	names := make([]string, len(processors))
	for i, p := range processors {
		names[i] = p.Arch
	}
	return names
}

// Lookup returns the facts about arch, or an error that lists the supported architectures.
func Lookup(arch string) (Processor, error) {
	i := slices.IndexFunc(processors, func(p Processor) bool { return p.Arch == arch })
	if i < 0 {
		return Processor{}, fmt.Errorf("target %s is not supported; the supported targets are %s", arch, strings.Join(Supported(), ", "))
	}
	return processors[i], nil
}
