package host

import "rules_rocm/internal/number"

// A Size is the dimensions of one GEMM.
type Size struct{ M, N, K, Batch int }

// Work returns the multiply-adds of a size.
func (s Size) Work() float64 { return float64(s.M) * float64(s.N) * float64(s.K) * float64(s.Batch) }

// A Matrix is a batch of column-major matrices in device memory. Strides count elements.
// For a solution that is not strided-batched, Addr is that of an array of pointers.
type Matrix struct {
	Addr       uint64
	LD, Stride int
	// Run is 0, or the number of adjacent elements of a column that stay together in a swizzled matrix.
	Run int
}

// A GEMM is one problem with its operands. An address of 0 is a null pointer.
type GEMM struct {
	Size
	A, B, C, D, E Matrix
	Alpha, Beta   float64
	// Imaginary has the other parts of a complex GEMM's alpha and beta.
	Imaginary struct{ Alpha, Beta float64 }
	// InPlace says that C and D are one buffer.
	InPlace bool
	// PointerArrays says that the addresses of A to D are those of arrays of pointers, though the solution is
	// strided-batched. Each batch then starts some bytes from its pointer, and the batch strides mean nothing.
	PointerArrays bool
	// Offsets count bytes. A release with OffsetsArrays has them for solutions that are not strided-batched.
	Offsets struct{ A, B, C, D int64 }

	ScaleA, ScaleB, ScaleC, ScaleD, AlphaVector, Amax uint64

	Bias uint64
	// BiasType is empty without a bias.
	BiasType   number.Type
	BiasStride int
	// VectorsAlongN turns the bias and the alpha vector of a solution that takes either direction.
	VectorsAlongN bool

	Activation     Activation
	ActivationArgs [2]float64
}

// ComplexAlpha returns alpha with its imaginary part.
func (g *GEMM) ComplexAlpha() complex128 { return complex(g.Alpha, g.Imaginary.Alpha) }

// ComplexBeta returns beta with its imaginary part.
func (g *GEMM) ComplexBeta() complex128 { return complex(g.Beta, g.Imaginary.Beta) }

// asked returns the GEMM as the host gives it to predicates and kernels.
func (s *Solution) asked(g *GEMM) *GEMM {
	if !s.Release().DropsSum || g.ComplexAlpha() != 0 {
		return g
	}
	empty := *g
	empty.K = 0
	return &empty
}

// An Activation is a function by its name in catalogs. Empty means None.
type Activation string

// A Call is one request to run a solution. It holds one GEMM unless the solution is grouped.
type Call struct {
	GEMMs []GEMM
	// Settings are the solution's own, or what overrides them.
	Settings     Settings
	ComputeUnits int
	// KeepsAxes is set on gfx12, where hipBLASLt does not put the whole grid on its first axis.
	KeepsAxes bool

	Workspace, Synchronizer uint64
	// UserArguments, if set, is where the caller keeps UserArguments for a grouped solution.
	UserArguments uint64

	// StreamKGrid is the number of workgroups for a Stream-K solution. The real host takes it
	// from a performance model, which may pick any.
	StreamKGrid int
	// StreamKParallel selects the path that splits every tile evenly and sums in a second kernel.
	StreamKParallel bool
	// StreamKRemainderOnly has rocBLAS share out only the tiles that are left over, and not a further one for each workgroup.
	StreamKRemainderOnly bool
}

// The synchronizer has room for maxGroup GEMMs, each with its own counters.
const (
	countersPerGEMM = 409600
	maxGroup        = 16
	// SynchronizerStride is the distance in bytes between the counters of two GEMMs in a group.
	SynchronizerStride = 4 * countersPerGEMM
)

// SynchronizerBytes is the size of the host's synchronizer.
const SynchronizerBytes = maxGroup * SynchronizerStride

// Tiles returns the number of macro tiles in all batches.
func (s *Solution) Tiles(size Size) int {
	return ceilDiv(size.M, s.Mapping.MacroTile[0]) * ceilDiv(size.N, s.Mapping.MacroTile[1]) * size.Batch
}

// gsu returns the number of slices of K as the kernel is told it, which is 0 for Stream-K.
func (s *Solution) gsu(c *Call) int {
	if c.Settings.GSU != -1 {
		return c.Settings.GSU
	}
	size := c.GEMMs[0].Size
	tiles := s.Tiles(size)
	if tiles == 0 {
		return 1
	}
	return max(1, s.Release().chooseSplit(s, c, min(c.ComputeUnits/tiles, size.K/s.Mapping.DepthU/3)))
}

// counters returns how many the host reckons that a GEMM needs. It counts the batches twice.
func (s *Solution) counters(size Size) int {
	return s.Mapping.CountersPerTile * s.Tiles(size) * size.Batch
}

func (s *Solution) counterRoom() int {
	if s.Type.Grouped {
		return countersPerGEMM
	}
	return s.Release().loneCounters
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
