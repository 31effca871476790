// Package tensile has what the hosts that descend from Tensile's library have in common: hipBLASLt and rocBLAS.
package tensile

import (
	"fmt"
	"strings"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Predicate is a test that the host applies to a device or a request.
type Predicate struct {
	Type  string `msgpack:"type"`
	Index *int   `msgpack:"index,omitempty"`
	Value any    `msgpack:"value"`
}

// Bare is a predicate or a property without a value.
type Bare struct {
	Type  string `msgpack:"type"`
	Index *int   `msgpack:"index,omitempty"`
}

// Is makes a predicate with a value.
func Is(name string, value any) Predicate { return Predicate{Type: name, Value: value} }

// IsAt makes a predicate on the size or stride with an index.
func IsAt(name string, index int, value any) Predicate { return Predicate{name, &index, value} }

// And passes if all do.
func And(all ...any) Predicate { return Is("And", all) }

// Hardware tests the device, with any further conditions. A cuCount of 0 is any.
// A generic architecture gets no test of the processor: hosts do not know its name, and older ones not all its members.
// The name of each member's master catalog selects the device instead.
func Hardware(arch string, cuCount int, further ...any) Predicate {
	all := []any{Is("Processor", arch)}
	if (target.ID{Arch: arch}).Processor().IsGeneric() {
		all[0] = Bare{Type: "TruePred"}
	}
	if cuCount != 0 {
		all = append(all, Is("CUCount", cuCount))
	}
	if all = append(all, further...); len(all) == 1 {
		return Is("AMDGPU", all[0])
	}
	return Is("AMDGPU", And(all...))
}

// Sizes are what the solution asks of a request's sizes and strides.
func Sizes(e *host.Entry) []any {
	s := e.Solution
	var all []any
	for _, m := range []struct {
		name         string
		index, value int
	}{
		{"Free0SizeMultiple", 0, s.AssertFree0ElementMultiple},
		{"Free1SizeMultiple", 0, s.AssertFree1ElementMultiple},
		{"BoundSizeMultiple", -1, s.AssertSummationElementMultiple},
	} {
		if m.value > 1 {
			all = append(all, IsAt(m.name, m.index, m.value))
		}
	}
	if s.AssertAIGreaterThanEqual > 0 {
		all = append(all, Is("AIGreaterThanEqual", s.AssertAIGreaterThanEqual))
	}
	if s.AssertAILessThanEqual > 0 {
		all = append(all, Is("AILessThanEqual", s.AssertAILessThanEqual))
	}
	for axis, least := range e.LeastFreeSize {
		if least > 1 {
			all = append(all, Is(fmt.Sprintf("LeadingFree%dSizesGreaterOrEqual", axis), least))
		}
	}
	for _, promise := range s.Promises {
		all = append(all, Promise(promise))
	}
	return all
}

// Promise is nil for a promise that the host cannot check.
func Promise(p logic.Promise) any {
	switch name := strings.TrimPrefix(p.Key, "Assert"); {
	case strings.HasPrefix(name, "Size") || strings.HasPrefix(name, "Stride"):
		return IsAt(name, p.Index, p.Value)
	case name == "BetaValue" && p.Value == 0:
		return Bare{Type: "BetaZero"}
	case strings.HasSuffix(name, "Value") && p.Value != 0:
		return Is(name, fmt.Sprint(p.Value))
	case name == "CEqualsD":
		return Bare{Type: name}
	}
	return nil
}
