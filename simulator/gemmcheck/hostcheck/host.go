// Package hostcheck has a real host library judge each solution of a library folder, on the simulator or a GPU. It shows that
// the host's heuristic offers the solution, that the results are right, and that the host packs exactly the bytes
// that each kernel declares. Unlike gemmcheck, it does not rest on our reading of how the host chooses and launches.
package hostcheck

import (
	"errors"
	"time"

	"rules_rocm/simulator/gemmcheck/internal/host"
	"rules_rocm/simulator/hipruntime"
)

// The parts of a Request.
type (
	// A ProblemType gives the types and transposes, and says whether there is E, a gradient or a group.
	ProblemType = host.ProblemType
	// A GEMM gives the sizes, scalars, epilogue and addresses.
	GEMM = host.GEMM
	// A Size gives M, N, K and the number of batches.
	Size = host.Size
	// A Matrix gives an operand's address and strides.
	Matrix = host.Matrix
)

// The values of ProblemType.BiasSource.
const (
	SourceA = host.SourceA
	SourceB = host.SourceB
	SourceD = host.SourceD
)

// A Request is a call as a user would make it. Its vectors run along M. Its batches lie at even strides,
// even where its type asks for arrays of pointers to them.
type Request struct {
	Type  ProblemType
	GEMMs []GEMM
	// Timed, if set, is the solution that Time takes in place of the heuristic's choice.
	Timed *int
	// SplitK overrides the solution's number of slices of K, unless it is 0.
	SplitK int
	// UserArguments passes a group's arguments in device memory.
	UserArguments bool
	NoWorkspace   bool
}

// An Identity is what an install and its device say of themselves.
type Identity struct {
	// File is the shared library, and Version its own, such as "1.2.2".
	File    string `json:"file"`
	Version string `json:"version"`
	// ROCm names the releases that have this version.
	ROCm string `json:"rocm"`
	// Host is the value of the rules' host attribute to build with. It is empty if there is none.
	Host string `json:"host"`

	Device       string `json:"device"`
	Target       string `json:"target"`
	ComputeUnits int    `json:"compute_units"`
	// Simulated is set unless the device is a GPU.
	Simulated bool `json:"simulated"`
}

// A Host is a library, such as hipBLASLt, that is set up to load the folder under check.
type Host interface {
	// Express returns why the host's API has no way to make a request, or nil if it has one.
	Express(Request) error
	// Simulated reports whether the device is the simulator. Only then do options apply, and are launches seen.
	Simulated() bool
	// Start starts a process. streamKGrid, unless 0, fixes the grid of Stream-K kernels.
	Start(options hipruntime.Options, streamKGrid int) (Client, error)
	// Explain returns the conditions of a solution that the host finds a request not to meet, as far as it can tell.
	Explain(options hipruntime.Options, r Request, index int) []string
	// ExplainLoad returns what the host rejects in the catalogs that a request makes it load, as far as it can tell.
	ExplainLoad(options hipruntime.Options, r Request) []string
}

// ErrRefused says that the host will not use a solution for a request. The client is still sound.
var ErrRefused = errors.New("the host refuses")

// A Client is a running Host. Only Run and Time need real addresses.
type Client interface {
	// Offers returns the indices of up to count solutions that the heuristic gives, best first.
	Offers(r Request, count int) ([]int, error)
	// Admits returns ErrRefused unless the solution may serve the request.
	Admits(r Request, index int) error
	// Run makes the call with a solution, and with no more workspace than the host asks for.
	Run(r Request, index int) error
	// Time makes the call with the request's Timed solution or else the heuristic's first choice. It returns
	// that solution's index and the time of a call in each round.
	Time(r Request, rounds, calls int) (index int, times []time.Duration, err error)
	// Upload returns size new bytes on the device, filled with a pattern.
	Upload(pattern []byte, size int) (addr uint64, err error)
	Download(addr uint64, into []byte) error
	Free(addr uint64)
	// Close ends the process. The error tells of a crash, and holds the simulator's findings.
	Close() error
}
