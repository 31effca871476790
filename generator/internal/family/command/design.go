package command

import (
	"cmp"
	"errors"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/epilogue"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/yamldoc"
)

// builder builds one command.
type builder struct {
	reader
	*graph
	*parameters
	name string

	extent    [2]int // of a tile
	least     [2]int // rows and columns that the GEMM family's loads need
	threads   int
	byThreads bool       // the contraction uses no matrix instruction
	spec      *gemm.Spec // nil without a contraction
	tuning    int        // the header's word
	headBytes int        // of the arguments that precede the steps' own
}

func (k *builder) build() kernellib.Kernel {
	before := k.Errors()
	var generate func(name string, fusion epilogue.Fusion) (*amdgpu.Kernel, error)
	if k.depth == "" {
		elementwise := k.designElementwise()
		generate, k.tuning, k.headBytes = elementwise.Build, k.layout.Header.Slices.Pack(1), elementwise.ArgumentBytes()
	} else if k.designContraction(); k.spec != nil {
		generate = k.spec.BuildFused
	}
	if k.Errors() != before {
		return kernellib.Kernel{}
	}
	m := k.describe()
	code, err := generate(k.name, &lowering{graph: k.graph, arguments: m.own})
	if refusal.IsDoesNotFit(err) {
		code, err = generate(k.name, &lowering{graph: k.graph, arguments: m.own, frugal: true})
	}
	if long, ok := errors.AsType[amdgpu.BranchError](err); ok {
		k.Errorf(k.place(), "the steps make %v; use a sequence of commands", long)
	} else if err != nil {
		k.Errorf(k.place("tile"), "%v", err)
	}
	return kernellib.Kernel{Kernel: m.Kernel, Code: kernel.Code{Assembly: code}}
}

// threadGrid gives workgroupSize as x and y, or zeros if it was not given or cannot run.
func (k *builder) threadGrid() [2]int {
	if k.workgroupSize == nil {
		return [2]int{}
	}
	size, waveSize := [3]int{1, 1, 1}, k.backEnd.WavefrontSize
	copy(size[:], k.workgroupSize)
	if threads := size[0] * size[1]; size[2] != 1 || threads > maxThreads || threads%waveSize != 0 {
		k.Errorf(k.place("workgroupSize"), "workgroupSize must be x by y threads, in whole waves of %d and at most %d", waveSize, maxThreads)
		return [2]int{}
	}
	return [2]int(size[:2])
}

func (k *builder) designElementwise() epilogue.Elementwise {
	const threads, rowsPerThread = 256, 8
	for _, key := range contractionKeys {
		if n := k.given[key]; n != nil {
			k.Errorf(n, "%s needs a contraction, and the command has none", key)
		}
	}
	s := epilogue.Elementwise{Arch: k.target.Arch, ABI: k.layout, Threads: k.threadGrid(), Tile: [2]int{0, 1}}
	sides := min(len(k.shape), 2)
	if k.tile != nil && len(k.tile) != sides {
		k.Errorf(k.place("tile"), "tile must give an extent for each of %s", list(k.shape[:sides]))
		return s
	}
	copy(s.Tile[:], k.tile)
	if s.Threads[rows] == 0 {
		s.Threads = [2]int{threads, 1}
		if sides == 2 {
			s.Threads = [2]int{threads / rowsPerThread, rowsPerThread}
		}
	}
	if k.tile == nil {
		s.Tile = [2]int{s.Threads[rows] * rowsPerThread, s.Threads[columns]}
	}
	switch {
	case sides == 1 && s.Threads[columns] > 1:
		k.Errorf(k.place("workgroupSize"), "workgroupSize must be one number, as the stored tensors have one size")
	case s.Tile[rows]%s.Threads[rows] != 0 || s.Tile[columns]%s.Threads[columns] != 0:
		k.Errorf(k.place("tile"), "tile %d x %d is not a multiple of workgroupSize %d x %d", s.Tile[0], s.Tile[1], s.Threads[0], s.Threads[1])
	}
	k.extent, k.threads = s.Tile, s.Threads[rows]*s.Threads[columns]
	return s
}

// productType is the GEMM family's name for what the multiplier takes.
func (g *graph) productType(factors [2]factor) (logic.DataType, bool) {
	return logic.Join(g.format(factors[0].input), g.format(factors[1].input))
}

// usualInstructions are the shapes that rocRoller's client picks, with f64 and i8 added.
var usualInstructions = map[dataType][]int{
	f64: {16, 16, 4}, f32: {32, 32, 2}, f16: {32, 32, 8}, bf16: {32, 32, 8}, fp8: {16, 16, 32}, bf8: {16, 16, 32}, i8: {16, 16, 32},
}

// Without the matrix core, a wave's threads share a square of this side as an instruction's lanes would.
const threadSquare, threadsAlongRows = 16, 8

// chooseInstruction takes the usual one if the target has it, and otherwise RDNA's or none.
func (k *builder) chooseInstruction() {
	inputs := [2]element.Format{k.format(k.factors[0].input).Format(), k.format(k.factors[1].input).Format()}
	for _, k.instruction = range [][]int{usualInstructions[k.factors[0].input], {16, 16, 16}} {
		if _, err := k.backEnd.Matrix(inputs[0], inputs[1], k.instruction[0], k.instruction[2], 1); err == nil {
			return
		}
	}
	k.instruction, k.byThreads = []int{threadSquare, threadSquare, 1}, true
}

// layWaves settles tile, waves and waveTiles from those that were given, and holds them to each other.
func (k *builder) layWaves() bool {
	const usualExtent, usualWaves = 64, 2
	before, grid, waveSize := k.Errors(), k.threadGrid(), k.backEnd.WavefrontSize
	usualDepth := usualExtent
	if k.instruction == nil {
		k.chooseInstruction()
	}
	if k.byThreads {
		usualDepth = threadSquare
	}
	if len(k.instruction) == 4 && k.instruction[3] != 1 {
		k.Errorf(k.place("matrixInstruction"), "a matrixInstruction of several blocks is not supported")
	}
	if k.tile != nil && len(k.tile) != 3 {
		k.Errorf(k.place("tile"), "tile must give an extent for each of %s", list([]string{k.shape[rows], k.shape[columns], k.depth}))
	}
	if k.Errors() != before {
		return false
	}
	tile, waves, waveTiles := [3]int{2: usualDepth}, [2]int{}, [2]int{}
	copy(tile[:], k.tile)
	copy(waves[:], k.waves)
	copy(waveTiles[:], k.waveTiles)
	for side, fromGrid := range [2]int{grid[rows] / waveSize, grid[columns]} {
		size := k.instruction[side]
		if waveTiles[side] != 0 {
			waves[side] = cmp.Or(waves[side], tile[side]/size/waveTiles[side])
		}
		waves[side] = cmp.Or(waves[side], fromGrid, min(usualWaves, cmp.Or(tile[side], usualExtent)/size), 1)
		tile[side] = cmp.Or(tile[side], size*waves[side]*waveTiles[side], usualExtent)
		waveTiles[side] = cmp.Or(waveTiles[side], tile[side]/size/waves[side], 1)
		if size*waves[side]*waveTiles[side] != tile[side] {
			k.Errorf(k.place("tile", "wavefrontCounts", "workgroupSize"), "along %s the tile has %d, but %d waves with %d instructions of %d each cover %d",
				k.shape[side], tile[side], waves[side], waveTiles[side], size, size*waves[side]*waveTiles[side])
		}
	}
	k.threads = waves[rows] * waves[columns] * waveSize
	flat, laidOut := grid == [2]int{k.threads, 1}, grid == [2]int{waves[rows] * waveSize, waves[columns]}
	if k.workgroupSize != nil && !flat && !laidOut {
		k.Errorf(k.place("workgroupSize"), "workgroupSize is %d x %d, and %d x %d waves need %d x %[4]d, or %[6]d x 1",
			grid[rows], grid[columns], waves[rows], waves[columns], waves[rows]*waveSize, k.threads)
	}
	if tile[2]%k.instruction[2] != 0 {
		k.Errorf(k.place("tile"), "along %s the tile has %d, which is not a multiple of the instruction's %d", k.depth, tile[2], k.instruction[2])
	}
	k.tile, k.waves, k.waveTiles, k.extent = tile[:], waves[:], waveTiles[:], [2]int(tile[:2])
	return k.Errors() == before
}

// recipe states the contraction as a solution, so that whatever it leaves open is derived as it is for a logic file.
func (k *builder) recipe(pads [2]padding) (*logic.ProblemType, logic.Solution, error) {
	product, _ := k.productType(k.factors)
	sum := elements[k.factors[0].input.wide()]
	p := &logic.ProblemType{
		DataType: product, DataTypeA: k.format(k.factors[0].element), DataTypeB: k.format(k.factors[1].element),
		DestDataType: sum, ComputeDataType: sum, TransposeA: k.factors[0].sizes[0] == k.depth, TransposeB: k.factors[1].sizes[0] != k.depth,
		StridedBatched: true, ActivationType: logic.ActivationNone,
	}
	gap := func(side int) int {
		if pads[side].gap == logic.Auto {
			return logic.Auto
		}
		return pads[side].gap / elements[k.factors[side].input].Bytes()
	}
	s, err := logic.NewSolution(p, k.backEnd.WavefrontSize, func(s *logic.Solution) {
		if k.byThreads {
			s.WorkGroup = [3]int{k.waves[rows] * threadsAlongRows, k.waves[columns] * k.backEnd.WavefrontSize / threadsAlongRows, 1}
			s.ThreadTile = [2]int{k.tile[rows] / s.WorkGroup[rows], k.tile[columns] / s.WorkGroup[columns]}
		} else {
			s.MatrixInstruction = [4]int{k.instruction[0], k.instruction[1], k.instruction[2], 1}
			s.MIWaveGroup, s.MIWaveTile = [2]int(k.waves), [2]int(k.waveTiles)
		}
		s.DepthU = k.tile[2] * max(k.unrollK, 1)
		s.PrefetchGlobalRead, s.OneLDSBuffer, s.StreamK, s.StreamKXCCMapping = 0, logic.Auto, k.streamK, k.dies
		s.LdsPadA, s.LdsBlockSizePerPadA, s.LdsPadB, s.LdsBlockSizePerPadB = gap(0), pads[0].run, gap(1), pads[1].run
		if k.prefetch {
			s.PrefetchGlobalRead = k.inFlight
		}
		if !k.tailLoops {
			s.AssertSummationElementMultiple = s.DepthU
		}
	})
	return p, s, err
}

func (k *builder) designContraction() {
	var pads [2]padding
	for _, p := range k.padding {
		side := slices.IndexFunc(k.factors[:], func(f factor) bool { return f.name == p.tensor.Value })
		if side < 0 {
			k.Errorf(p.tensor, "ldsPadding applies to %s and %s, not to %s", k.factors[0].name, k.factors[1].name, yamldoc.Describe(p.tensor))
			continue
		}
		pads[side] = p
	}
	if !k.layWaves() {
		return
	}
	if err := k.design(pads); err != nil {
		k.Errorf(k.place("tile", "matrixInstruction"), "%v", err)
		return
	}
	for side, p := range pads {
		k.checkPadding(side, p)
	}
}

func (k *builder) design(pads [2]padding) error {
	p, s, err := k.recipe(pads)
	if err != nil {
		return err
	}
	request := gemm.Request{Problem: p, Solution: &s, Target: k.target, ABI: k.layout, Accumulation: abi.AccumulateStreamK}
	if k.streamK == 0 {
		request.Accumulation = abi.AccumulateInD // K is never split, and this way has no code to join slices
	}
	choice, err := gemm.Design(request)
	if err == nil {
		k.spec, k.least, k.tuning = &choice.Spec, choice.LeastFreeSize, k.layout.Header.TuningWord(p, &s, 1)
	}
	return err
}

// checkPadding refuses a padding that the GEMM family cannot follow exactly.
func (k *builder) checkPadding(side int, p padding) {
	f, got, line := k.factors[side], k.spec.Sides[side], k.extent[side]
	if f.sizes[0] == k.depth {
		line = k.spec.DepthU
	}
	if line *= elements[f.input].Bytes(); p.gap > 0 && (p.run != got.PadLines*line || p.gap != got.PadBytes) {
		k.Errorf(p.at, "the padding [%d, %d] does not suit %s's tile, whose lines have %d bytes; [%d, %d] does",
			p.run, p.gap, f.name, line, got.PadLines*line, max(got.PadBytes, wordBytes, elements[f.input].Bytes()))
	}
}
