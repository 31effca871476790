// Package target names the GPUs that the generator builds for.
package target

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Feature is the setting of an optional part of a target ID.
type Feature uint8

// The settings of a Feature. Code built with Any runs under both others.
const (
	Any Feature = iota
	Off
	On
)

// ID is an LLVM target ID such as gfx942:sramecc+:xnack-.
type ID struct {
	Arch    string
	SRAMECC Feature
	XNACK   Feature
}

// Processor holds the facts about an architecture that the front end needs.
type Processor struct {
	Arch          string
	WavefrontSize int
	LDSBytes      int // the most that one workgroup can have
	LDSGranule    int // in which a workgroup gets it
	SGPRs         int // of a SIMD, shared by its waves; 0 if each has its own
	VGPRs         int // per lane of a SIMD, shared by its waves
	VGPRGranule   int
	WavesPerSIMD  int
	HasSRAMECC    bool
	HasXNACK      bool
}

var processors = []Processor{
	{Arch: "gfx90a", WavefrontSize: 64, LDSBytes: 64 << 10, LDSGranule: 512, SGPRs: 800, VGPRs: 512, VGPRGranule: 8, WavesPerSIMD: 8, HasSRAMECC: true, HasXNACK: true},
	{Arch: "gfx942", WavefrontSize: 64, LDSBytes: 64 << 10, LDSGranule: 512, SGPRs: 800, VGPRs: 512, VGPRGranule: 8, WavesPerSIMD: 8, HasSRAMECC: true, HasXNACK: true},
	{Arch: "gfx950", WavefrontSize: 64, LDSBytes: 160 << 10, LDSGranule: 1280, SGPRs: 800, VGPRs: 512, VGPRGranule: 8, WavesPerSIMD: 8, HasSRAMECC: true, HasXNACK: true},
	{Arch: "gfx1030", WavefrontSize: 32, LDSBytes: 64 << 10, LDSGranule: 512, VGPRs: 1024, VGPRGranule: 16, WavesPerSIMD: 16},
}

// SIMDsPerUnit is how many SIMDs share a workgroup and its LDS.
const SIMDsPerUnit = 4

// Occupancy is how many of a kernel's waves fit on a SIMD, by its registers and LDS.
func (p Processor) Occupancy(vgprs, ldsBytes, threads int) int {
	ceilDiv := func(n, unit int) int { return (n + unit - 1) / unit }
	waves := min(p.WavesPerSIMD, p.VGPRs/(ceilDiv(max(vgprs, 1), p.VGPRGranule)*p.VGPRGranule))
	if ldsBytes > 0 {
		waves = min(waves, ceilDiv(p.LDSBytes/ldsBytes*ceilDiv(threads, p.WavefrontSize), SIMDsPerUnit))
	}
	return waves
}

// Workgroups is how many whole workgroups of a kernel a compute unit can hold at once.
func (p Processor) Workgroups(vgprs, sgprs, ldsBytes, threads int) int {
	const sgprGranule = 16
	granules := func(n, unit int) int { return (max(n, 1) + unit - 1) / unit }
	waves := p.Occupancy(vgprs, 0, threads)
	if p.SGPRs > 0 {
		waves = min(waves, p.SGPRs/sgprGranule/granules(sgprs, sgprGranule))
	}
	return min(waves*SIMDsPerUnit/granules(threads, p.WavefrontSize), p.LDSBytes/p.LDSGranule/granules(ldsBytes, p.LDSGranule))
}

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

var archSyntax = regexp.MustCompile(`^gfx[0-9a-f]{3,4}$`)

// IsArch reports whether name is spelt as an architecture, supported or not.
func IsArch(name string) bool { return archSyntax.MatchString(name) }

// existing lists the architectures that LLVM knows, or knew when AMD's logic for them was written.
var existing = strings.Fields(`gfx803 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx940 gfx941 gfx942 gfx950
	gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036
	gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201 gfx1250 gfx1251`)

// Exists tells an architecture, supported or not, from a slip of the keyboard.
func Exists(arch string) bool { return slices.Contains(existing, arch) }

// IsUnsupported reports whether an ID names a real architecture for which we build nothing.
func IsUnsupported(id string) bool {
	arch, _, _ := strings.Cut(id, ":")
	return Exists(arch) && !slices.Contains(Supported(), arch)
}

// Parse reads the ID of a supported target. Features may come in any order.
func Parse(text string) (ID, error) {
	parts := strings.Split(text, ":")
	if !IsArch(parts[0]) {
		return ID{}, fmt.Errorf("%q is not a target ID such as gfx942 or gfx942:xnack-", text)
	}
	processor, err := Lookup(parts[0])
	if err != nil {
		return ID{}, err
	}
	id := ID{Arch: processor.Arch}
	for _, part := range parts[1:] {
		name, setting := splitFeature(part)
		var feature *Feature
		switch {
		case setting == Any:
			return ID{}, fmt.Errorf("target %q: feature %q must end in + or -", text, part)
		case name == "sramecc" && processor.HasSRAMECC:
			feature = &id.SRAMECC
		case name == "xnack" && processor.HasXNACK:
			feature = &id.XNACK
		default:
			return ID{}, fmt.Errorf("target %q: %s has no feature %q", text, id.Arch, name)
		}
		if *feature != Any {
			return ID{}, fmt.Errorf("target %q: feature %s is set twice", text, name)
		}
		*feature = setting
	}
	return id, nil
}

func splitFeature(text string) (string, Feature) {
	if name, ok := strings.CutSuffix(text, "+"); ok {
		return name, On
	}
	if name, ok := strings.CutSuffix(text, "-"); ok {
		return name, Off
	}
	return text, Any
}

// Features lists the features that are set, in LLVM's order: "sramecc+", "xnack-".
func (id ID) Features() []string {
	var features []string
	if id.SRAMECC != Any {
		features = append(features, "sramecc"+id.SRAMECC.sign())
	}
	if id.XNACK != Any {
		features = append(features, "xnack"+id.XNACK.sign())
	}
	return features
}

func (f Feature) sign() string {
	if f == On {
		return "+"
	}
	return "-"
}

// String gives the canonical spelling, which clang's -mcpu and .amdgcn_target accept.
func (id ID) String() string {
	return strings.Join(append([]string{id.Arch}, id.Features()...), ":")
}

// Processor returns the facts about the ID's architecture; they are zero if it is not supported.
func (id ID) Processor() Processor {
	processor, _ := Lookup(id.Arch)
	return processor
}

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = Parse(string(text))
	return err
}
