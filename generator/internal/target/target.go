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

var archSyntax = regexp.MustCompile(`^gfx([0-9a-f]{3,4}|[0-9]+(-[0-9]+)?-generic)$`)

// IsArch reports whether name is spelt as an architecture, supported or not.
func IsArch(name string) bool { return archSyntax.MatchString(name) }

// existing lists the architectures that LLVM knows, or knew when AMD's logic for them was written.
var existing = strings.Fields(`gfx803 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx940 gfx941 gfx942 gfx950
	gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036
	gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201 gfx1250 gfx1251
	gfx9-generic gfx9-4-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic`)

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
