// Package host is the contract between a build and the program that will load its library.
//
//	logic (what was written) -> Adapt (what this host can run) -> families (code for the Layout) -> Encode, Write (files)
package host

import (
	"context"
	"errors"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/target"
)

// Contract is one release of a host, or one way of launching kernels. Its methods may be called concurrently.
type Contract interface {
	Name() string
	// Serves reports whether files of a dialect go to this host. The others get launch manifests.
	Serves(logic.Dialect) bool
	// TakesSource reports whether source kernels' solutions are built, and with them fallback logic for every target.
	TakesSource() bool
	Layout() *abi.Layout

	// Kind is the table that best serves a library type.
	Kind(logic.LibraryType) library.Kind
	// AdaptProblem and Adapt change what was written into what the host can run, or refuse it.
	AdaptProblem(*logic.ProblemType) ([]Remark, error)
	Adapt(*Entry) error
	// Helpers lists the helper kernels that belong to an adapted entry. Encode builds all of them.
	Helpers(*Entry) []*helper.Kernel
	// Encode describes an entry whose kernel has been designed.
	Encode(*Entry) (Encoded, error)

	// Arrange names the files of the parts that this host encoded, and numbers their solutions.
	Arrange(context.Context, *library.Library) error
	// Write puts those parts in a folder. helpers gives each target's helper code object; an overlay has none.
	Write(ctx context.Context, l *library.Library, dir string, helpers map[target.ID]string) error
	// Verify checks that the host can load its files in a folder, and will find every kernel that they name.
	Verify(ctx context.Context, dir string) error
}

// ErrNoCustomKernel is the error of a solution whose hand-written kernel cannot be had. It may be left out on request.
var ErrNoCustomKernel = errors.New("the custom kernel is missing")

// RefuseFeatures refuses the first of the named keys that a problem type has turned on. where ends the message.
func RefuseFeatures(p *logic.ProblemType, where string, keys ...string) error {
	isOn := map[string]bool{
		"GroupedGemm": p.GroupedGemm, "Gradient": p.Gradient, "UseScaleCD": p.UseScaleCD, "UseE": p.UseE, "OutputAmaxD": p.OutputAmaxD,
		"StochasticRounding": p.StochasticRounding, "SwizzleTensorA": p.SwizzleTensorA, "SwizzleTensorB": p.SwizzleTensorB,
	}
	for _, key := range keys {
		if isOn[key] {
			return refusal.OfKey(key, "%s is not supported %s", key, where)
		}
	}
	return nil
}

// Remark is something that a host has to say of a key.
type Remark struct {
	Kind      RemarkKind
	Key, Text string
}

// RemarkKind says where a remark goes.
type RemarkKind int

// The kinds of remark.
const (
	Warning     RemarkKind = iota
	Note                   // for the report alone
	NeverChosen            // a warning whose text says why no request reaches the problem type; explain shows it too
)
