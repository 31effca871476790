package hipblaslt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"rules_rocm/simulator/gemmcheck/hostcheck"
)

// A combination is a problem type and a way to split K, as a logic file with one solution.
type combination struct {
	number int
	// Grouped GEMMs with equal types compete in a library, since the host ignores their sizes when it chooses.
	types, features, solution string
	grouped                   bool
}

func (c combination) file() string { return fmt.Sprintf("combination%d.yaml", c.number) }

func (c combination) String() string {
	return fmt.Sprintf("combination %d, {%s%s} with {%s}", c.number, c.types, c.features, c.solution)
}

// size is the combination's own, so that none hides another in a library.
func (c combination) size() hostcheck.Size {
	return hostcheck.Size{M: 32 + 4*(c.number/40), N: 32 + 4*(c.number%40), K: 256, Batch: 1}
}

func (c combination) logic() string {
	size := c.size()
	return fmt.Sprintf("ArchitectureName: gfx942\nLibraryType: Equality\nProblemType: {%s%s}\nSolutions: [{%s}]\nExactLogic: [[[%d, %d, 1, %d], 0]]\n",
		c.types, c.features, c.solution, size.M, size.N, size.K)
}

// An input is a type to multiply in, with the types that usually go with it.
type input struct {
	name, extra string
	// depth is the K of its 16 x 16 matrix instruction.
	depth                 int
	compute               string
	results, storedInputs []string
}

var (
	f8Results = []string{"S", "H", "B", "F8N", "B8N"}
	inputs    = []input{
		{"H", "", 16, "S", []string{"H", "H", "S", "F8N"}, []string{"F8N", "B8N", "S"}},
		{"H", "", 16, "S", []string{"H", "S"}, nil},
		{"B", "", 16, "S", []string{"B", "B", "S"}, []string{"S", "H", "F8N"}},
		{"S", "", 4, "S", []string{"S"}, nil},
		{"S", ", F32XdlMathOp: X", 8, "S", []string{"S"}, nil},
		{"D", "", 4, "D", []string{"D"}, nil},
		{"I8", "", 32, "I", []string{"I", "I8"}, nil},
		{"F8N", "", 32, "S", f8Results, []string{"H", "S", "B"}},
		{"B8N", "", 32, "S", f8Results, []string{"H"}},
		{"F8B8N", "", 32, "S", f8Results, []string{"H"}},
		{"B8F8N", "", 32, "S", f8Results, nil},
	}
	elementTypes = []string{"S", "D", "H", "B", "I", "I8", "F8N", "B8N"}

	splits = []string{
		"GlobalSplitU: 1",
		"GlobalSplitU: 3, GlobalSplitUAlgorithm: MultipleBuffer",
		"GlobalSplitU: 2, GlobalSplitUAlgorithm: SingleBuffer",
		"GlobalSplitU: 3, GlobalSplitUAlgorithm: MultipleBufferSingleKernel",
		"GlobalSplitU: -1, GlobalSplitUAlgorithm: MultipleBuffer",
		"GlobalSplitU: -1, GlobalSplitUAlgorithm: MultipleBufferSingleKernel",
		"StreamK: 1", "StreamK: 2", "StreamK: 3",
		"StreamK: 3, StreamKAtomic: 1",
		"WorkGroup: [16, 8, 2]", // LocalSplitU 2
		"WorkGroup: [16, 8, 2], GlobalSplitU: 2",
	}
)

// dice draw the keys of a mapping.
type dice struct {
	*rand.Rand
	keys strings.Builder
}

func (d *dice) chance(percent int) bool { return d.IntN(100) < percent }

func (d *dice) one(values ...string) string { return values[d.IntN(len(values))] }

// maybe adds a key with one of the values, in the given percentage of calls.
func (d *dice) maybe(percent int, key string, values ...string) bool {
	if len(values) == 0 || !d.chance(percent) {
		return false
	}
	fmt.Fprintf(&d.keys, ", %s: %s", key, d.one(values...))
	return true
}

func (d *dice) take() string {
	defer d.keys.Reset()
	return d.keys.String()
}

// drawCombination depends only on the seed and the number. Odd choices are rare, so that most combinations can be built.
func drawCombination(seed uint64, number int) combination {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, uint64(number)))}
	in := inputs[d.IntN(len(inputs))]
	c := combination{number: number}
	c.types = "DataType: " + in.name + in.extra + d.types(in)
	c.grouped = d.maybe(15, "GroupedGemm", "true")
	c.features = d.features()
	c.solution = fmt.Sprintf("MatrixInstruction: [16, 16, %d, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 1], DepthU: %d, %s",
		in.depth, max(16, 2*in.depth), splits[number%len(splits)])
	return c
}

func (d *dice) types(in input) string {
	d.maybe(15, "DataTypeA", in.storedInputs...)
	d.maybe(15, "DataTypeB", in.storedInputs...)
	if !d.maybe(5, "DestDataType", elementTypes...) {
		d.maybe(100, "DestDataType", in.results...)
	}
	if !d.maybe(4, "ComputeDataType", "S", "D", "H", "I") {
		d.maybe(100, "ComputeDataType", in.compute)
	}
	d.maybe(100, "TransposeA", "false", "true")
	d.maybe(100, "TransposeB", "false", "true")
	return d.take()
}

func (d *dice) features() string {
	directions := []string{"1", "1", "1", "1", "2", "3"}
	d.maybe(8, "HighPrecisionAccumulate", "false", "true")
	d.maybe(5, "UseBeta", "false")
	d.maybe(4, "StridedBatched", "false")
	d.maybe(4, "SupportUserArgs", "false")
	gradient := d.maybe(25, "Gradient", "true")
	source := d.one("A", "B", "D", "D")
	// Most gradients have the parts of one of the host's epilogues.
	bias, e, activation := 50, 20, 50
	switch {
	case gradient && source == "D":
		e = 85
	case gradient:
		bias, e, activation = 90, 10, 10
	}
	if d.maybe(bias, "UseBias", directions...) {
		d.maybe(25, "BiasDataTypeList", "[S]", "[H]", "[S, B]", "[S, H, B]", "["+d.one(elementTypes...)+"]")
		if gradient || d.chance(3) {
			d.maybe(100, "BiasSrc", source)
		}
	}
	if d.maybe(e, "UseE", "true") {
		activation = 90
		d.maybe(20, "DataTypeE", elementTypes...)
	}
	if d.maybe(activation, "Activation", "true") {
		d.maybe(8, "ActivationType", "all")
		d.maybe(4, "ActivationComputeDataType", "S", "H", "D")
		d.maybe(4, "ActivationNoGuard", "true")
	}
	d.maybe(30, "UseScaleAB", "Scalar", "Scalar", "Vector")
	d.maybe(20, "UseScaleCD", "true")
	d.maybe(35, "UseScaleAlphaVec", directions...)
	d.maybe(10, "OutputAmaxD", "true")
	return d.take()
}
