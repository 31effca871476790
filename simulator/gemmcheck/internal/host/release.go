package host

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Release is what sets one line of a host apart from the others. docs/hosts.md names the sources.
type Release struct {
	// Name is the value of the rules' host attribute that builds for it.
	Name     string
	launcher launcher
	// fromSource is set if no binary is at hand to load a folder, so that this model must refuse what the loader would.
	fromSource bool

	// mark is a key of a solution that no older release has, and required lists all that its loader must find.
	mark     string
	required []string
	// mapping is the name of the file that leads from an index to a catalog. * stands for the processor.
	mapping string
	// packedCatalogs is set if it reads compressed and indexed catalogs.
	packedCatalogs bool
	// inputTypes is how many multiplier types a TypesEqual lists after the stored ones: none, one for A and B, or one for each.
	inputTypes int
	// streamKModes are those that it loads, of the ones that this model can launch.
	streamKModes []int

	activations map[Activation]uint32
	// pointerArrays is set if any strided solution may be given arrays of batch pointers, with an offset for each array.
	pointerArrays bool
	// hasComplex is set if the model can pass its complex scalars.
	hasComplex bool
	// OffsetsArrays is set if a solution that is not strided-batched gets an offset for each array of pointers.
	OffsetsArrays bool
	// DropsSum is set if an alpha of 0 is passed on as a K of 0.
	DropsSum bool
	// FixesSettings is set if no call can change a solution's split or its order of work, so that a kernel may have them built in.
	FixesSettings bool
	// parallelPath is set if Stream-K may split every tile evenly, and sum the parts in a second kernel.
	parallelPath bool
	// streamKTotal is set if a Stream-K kernel is told the steps of all tiles.
	streamKTotal bool
	// parallelStrides is set if Stream-K's parallel path passes the workspace's strides, not those of D and C.
	parallelStrides bool
	// StreamKFlagBytes is the room for a Stream-K kernel's flags, or 0 if they have the whole synchronizer.
	StreamKFlagBytes int
	// choosesOrder is set if a WGM of 0 and an XCC of -1 are the host's to choose.
	choosesOrder bool
	// spareDirection is set if the conversion kernel is told the direction of an alpha vector that has only one.
	spareDirection bool
	// narrowReduction gives the columns that the reduction kernel takes at a time, where D has fewer than 32.
	narrowReduction func(columns int) int
	// loneCounters is the room in the synchronizer for a GEMM that is not in a group.
	loneCounters int
	// chooseSplit gives the slices of K for a GSU of -1, from the number that would suit the device.
	chooseSplit func(s *Solution, c *Call, wanted int) int
	// reach gives the columns that a buffer limit counts, from those of a tile and those of the matrix.
	reach func(tile, matrix int) int
	// storeLimit bounds the bytes of those columns of D.
	storeLimit uint64
	// ownRules replace the usual meaning of predicates.
	ownRules map[string]sizeRule
}

// Releases lists those of hipBLASLt that are modelled, oldest first.
var Releases = []*Release{release71, release72, release101}

var release71 = &Release{
	Name:     "hipblaslt-7.1",
	launcher: liteLauncher{},
	required: slices.Concat(
		keys("", "name kernelName index debugKernel hardwarePredicate problemPredicate taskPredicate"),
		keys("problemType.", "operationIdentifier transA transB aType bType cType dType computeInputType computeType useBeta highPrecisionAccumulate"),
		keys("internalArgsSupport.", "version gsu wgm staggerU useUniversalArgs"),
		keys("sizeMapping.", `waveNum workGroup threadTile macroTile matrixInstruction grvwA grvwB gwvwC gwvwD staggerU staggerUMapping
			staggerStrideShift depthU globalSplitU globalSplitUPGR globalSplitUCoalesced globalSplitUWorkGroupMappingRoundRobin
			workGroupMapping workGroupMappingXCC workGroupMappingXCCGroup sourceKernel globalAccumulation workspaceSizePerElemC
			workspaceSizePerElemBias CUOccupancy PrefetchGlobalRead MathClocksUnrolledLoop synchronizerSizePerWG nonTemporalA nonTemporalB`)),
	mapping:         "TensileLiteLibrary_lazy_Mapping.dat",
	inputTypes:      1,
	streamKModes:    []int{0, 1, 2, 3},
	activations:     enumerate("None Abs Clippedrelu Gelu Leakyrelu Relu Sigmoid Tanh Dgelu Geluscaling Silu Swish Clamp"),
	streamKTotal:    true,
	parallelPath:    true,
	spareDirection:  true,
	narrowReduction: func(columns int) int { return max(1, columns&^1) },
	loneCounters:    countersPerGEMM,
	chooseSplit: func(s *Solution, c *Call, wanted int) int {
		return min(wanted, countersPerGEMM/s.counters(c.GEMMs[0].Size))
	},
	reach:      func(tile, _ int) int { return tile },
	storeLimit: bufferLimit,
}

// A folder for 7.2 also serves 7.1, so it is launched in 7.1's way.
var release72 = func() *Release {
	r := *release71
	r.Name, r.mark = "hipblaslt-7.2", "internalArgsSupport.useSFC"
	r.required = slices.Concat(r.required, []string{r.mark})
	r.reach = func(tile, matrix int) int { return min(tile, matrix) } // 7.2.4 admits more than 7.1.1 does
	return &r
}()

var release101 = &Release{
	Name:       "hipblaslt-10.1",
	launcher:   liteLauncher{},
	fromSource: true,
	mark:       "problemType.computeInputTypeA",
	required: slices.Concat(
		slices.DeleteFunc(slices.Clone(release72.required), func(key string) bool { return key == "problemType.computeInputType" }),
		keys("problemType.", "computeInputTypeA computeInputTypeB"),
		keys("sizeMapping.", `customMainLoopScheduling NonTemporalD UnrollLoopSwapGlobalReadOrder WaveGroup LocalSplitU
			WaveSeparateGlobalReadA WaveSeparateGlobalReadB DirectToVgprA DirectToVgprB DirectToLdsA DirectToLdsB
			NumLoadsCoalescedA NumLoadsCoalescedB VectorWidthA VectorWidthB`)),
	mapping:          "TensileLiteLibrary_lazy_*_Mapping.dat",
	packedCatalogs:   true,
	inputTypes:       2,
	streamKModes:     []int{0, 3},
	activations:      enumerate("None Abs Clippedrelu Gelu Leakyrelu Relu Sigmoid Tanh Dgelu Drelu Geluscaling Silu Swish Clamp"),
	pointerArrays:    true,
	parallelPath:     true,
	parallelStrides:  true,
	StreamKFlagBytes: 4 * 2048,
	choosesOrder:     true,
	narrowReduction:  func(int) int { return 1 },
	loneCounters:     maxGroup * countersPerGEMM,
	chooseSplit: func(s *Solution, c *Call, wanted int) int {
		size := c.GEMMs[0].Size
		if s.Mapping.Accumulation == SingleKernel && (s.counters(size) > s.counterRoom() || len(c.GEMMs) > maxGroup) {
			return 1
		}
		return min(wanted, maxWorkgroups/s.Tiles(size), math.MaxUint32/s.threads()/s.Tiles(size))
	},
	reach:      func(tile, matrix int) int { return min(tile, matrix) },
	storeLimit: 0xfffff000,
}

func keys(prefix, names string) []string {
	list := strings.Fields(names)
	for i := range list {
		list[i] = prefix + list[i]
	}
	return list
}

func enumerate(names string) map[Activation]uint32 {
	numbers := map[Activation]uint32{}
	for i, name := range strings.Fields(names) {
		numbers[Activation(name)] = uint32(i)
	}
	return numbers
}

// FindRelease returns the release with a name, or nil.
func FindRelease(name string) *Release {
	if i := slices.IndexFunc(Releases, func(r *Release) bool { return r.Name == name }); i >= 0 {
		return Releases[i]
	}
	return nil
}

// Release returns the release that the solution's catalog was written for. One that no catalog gave has the oldest.
func (s *Solution) Release() *Release {
	if s.release == nil {
		return release71
	}
	return s.release
}

// TakesPointerArrays reports whether the host may give the solution arrays of batch pointers in place of strided batches.
func (s *Solution) TakesPointerArrays() bool {
	return s.Release().pointerArrays && s.Type.StridedBatched && !s.Type.Grouped
}

// objections returns what the release's loader would not take in a solution's record.
func (r *Release) objections(s *Solution, has map[string]bool) (list []string) {
	if missing := slices.DeleteFunc(slices.Clone(r.required), func(key string) bool { return has[key] }); len(missing) > 0 {
		list = append(list, "requires "+strings.Join(missing, ", ")+" in each solution")
	}
	const storedTypes = 4
	if p := s.ProblemPredicate.Find("TypesEqual"); p != nil && len(p.Values) != storedTypes+r.inputTypes {
		list = append(list, fmt.Sprintf("reads %d types in a TypesEqual, not %d", storedTypes+r.inputTypes, len(p.Values)))
	}
	if mode := s.Mapping.StreamK; mode < 3 && !slices.Contains(r.streamKModes, mode) {
		list = append(list, fmt.Sprintf("has no Stream-K mode %d", mode))
	}
	return list
}

// renumbered describes the activations to which two releases give different numbers.
func (r *Release) renumbered(other *Release) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(r.activations)) {
		if theirs, ok := other.activations[name]; ok && theirs != r.activations[name] {
			list = append(list, fmt.Sprintf("%s as %d, not %d", name, r.activations[name], theirs))
		}
	}
	return list
}
