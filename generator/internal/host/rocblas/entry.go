package rocblas

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/family/bounds"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// node is a mapping in a catalog.
type node = map[string]any

var is = tensile.Is

// Values of globalAccumulation.
const (
	noWorkspace  = 0
	slicesOfK    = 2
	partialTiles = 3
)

// Encode implements host.Contract. The entry lacks its index, which only the whole library settles.
func (h Host) Encode(e *host.Entry) (host.Encoded, error) {
	p, s := e.Problem, e.Solution
	bounded, err := boundPredicates(e)
	if err != nil {
		return host.Encoded{}, err
	}
	accumulation, workspace := noWorkspace, 0
	if s.StreamK != 0 {
		accumulation, workspace = partialTiles, p.ComputeDataType.Bytes()
	} else if e.Slices > 1 {
		accumulation, workspace = slicesOfK, e.Slices*p.ComputeDataType.Bytes()
	}
	entry, err := catalog.Marshal(node{
		"name": e.KernelName, "libraryLogicIndex": s.Position, "debugKernel": false,
		"hardwarePredicate": tensile.Hardware(e.Target.Arch, e.CUCount),
		"problemPredicate":  is("And", slices.Concat(problemPredicates(p), tensile.Sizes(e), bounded)),
		"taskPredicate":     node{"type": "WorkspaceCheck"},
		"problemType":       describeProblem(p),
		"sizeMapping": node{
			"workGroup": s.WorkGroup, "threadTile": s.ThreadTile, "macroTile": []int{s.MacroTile0, s.MacroTile1, 1}, "depthU": s.DepthU,
			"globalSplitU": e.Slices, "streamK": s.StreamK, "globalAccumulation": accumulation, "workspaceSizePerElemC": workspace,
			"staggerU": 0, "staggerStrideShift": 0, "workGroupMapping": 1, "magicDivAlg": 2,
			"persistentKernel": 0, "persistentKernelAlongBatch": false, "sourceKernel": false,
		},
	})
	return host.Encoded{Name: e.Name(), Entry: entry, Helpers: h.Helpers(e)}, err
}

func describeProblem(p *logic.ProblemType) any {
	return node{
		"operationIdentifier": p.OperationIdentifier(), "aType": p.DataTypeA.String(), "bType": p.DataTypeB.String(),
		"cType": p.DestDataType.String(), "dType": p.DestDataType.String(), "f32XdlMathOp": p.F32XdlMathOp.String(),
		"useBeta": p.UseBeta, "highPrecisionAccumulate": p.HighPrecisionAccumulate, "stridedBatched": p.StridedBatched,
		"fp16AltImpl": p.Fp16AltImpl, "fp16AltImplRound": p.Fp16AltImplRound,
	}
}

// problemPredicates are all that a request must meet, whatever its size.
func problemPredicates(p *logic.ProblemType) []any {
	all := []any{
		is("OperationIdentifierEqual", p.OperationIdentifier()),
		is("TypesEqual", []string{p.DataTypeA.String(), p.DataTypeB.String(), p.DestDataType.String(), p.DestDataType.String()}),
		is("HighPrecisionAccumulate", p.HighPrecisionAccumulate),
		is("StridedBatched", p.StridedBatched),
		is("F32XdlMathOp", p.F32XdlMathOp.String()),
	}
	if p.Fp16AltImpl { // a call with that flag goes on to the plain kernels if it finds no such solution
		var round any = node{"type": "Fp16AltImplRound"}
		if !p.Fp16AltImplRound {
			round = is("Not", round)
		}
		all = append(all, node{"type": "Fp16AltImpl"}, round)
	}
	if !p.UseBeta {
		all = append(all, node{"type": "BetaZero"})
	}
	return all
}

// The places of a request's sizes.
const (
	sizeM = iota
	sizeN
	sizeBatch
	sizeK
)

func atMost(size, most int) any   { return tensile.IsAt("SizeLessThan", size, most+1) }
func atLeast(size, least int) any { return tensile.IsAt("SizeGreaterThan", size, least-1) }

// boundPredicates keep a request within the kernel's 32-bit quantities, as far as the host can test them.
func boundPredicates(e *host.Entry) (all []any, _ error) {
	k := bounds.Of(e.Problem, e.Solution, e.Accumulation)
	loads := node{"ShiftPtrElemA": e.LeastFreeSize[0], "ShiftPtrElemB": e.LeastFreeSize[1]}
	for _, b := range k.Bounds() {
		if b.IfSplit && e.Slices == 1 {
			continue
		}
		switch b.Quantity {
		case bounds.M, bounds.N, bounds.Batch, bounds.K:
			all = append(all, atMost(slices.Index([]bounds.Quantity{bounds.M, bounds.N, bounds.Batch, bounds.K}, b.Quantity), b.Max))
		case bounds.LeadingA:
			loads["DUorMT0"] = b.Lines
		case bounds.LeadingB:
			loads["DUorMT1"] = b.Lines
		case bounds.LeadingD:
			all = append(all, is("BufferStoreOffsetLimitCheck", b.Lines))
		case bounds.Steps: // K is 0 whenever alpha is, and then there is no step to share out
			all = append(all, atLeast(sizeK, 1), limitSteps(k, b.Max))
		case bounds.LeadingC: // no predicate reads it
		case bounds.Workgroups: // they are counted for one matrix, which would not fit in memory before their count overflowed
		case bounds.Elements, bounds.Peers: // the workspace bounds them
		default:
			return nil, fmt.Errorf("no predicate bounds %s", b.Quantity)
		}
	}
	if e.Slices > 1 && e.Solution.KernelLanguage != "Source" { // fallback tables name splits for a K as short as 1
		all = append(all, is("GlobalSplitUCheckMinK", library.LeastKPerSlice*e.Slices))
	}
	return append(all, is("BufferLoadOffsetLimitCheck", loads)), nil
}

// limitSteps keeps tiles x batch x steps within a bound. No predicate multiplies sizes, so it lists sets of
// greatest sizes whose product is within the bound, and a request must fit one of them.
func limitSteps(k bounds.Kernel, most int) any {
	var boxes []any
	for _, batch := range []int{1, 64, 4096} {
		for rows := 8; rows <= 4096; rows *= 8 {
			for columns := 8; columns <= 4096; columns *= 8 {
				if steps := most / batch / rows / columns; steps > 0 {
					boxes = append(boxes, is("And", []any{
						atMost(sizeM, rows*k.Tile[0]), atMost(sizeN, columns*k.Tile[1]), atMost(sizeBatch, batch), atMost(sizeK, steps*k.DepthU),
					}))
				}
			}
		}
	}
	return is("Or", boxes)
}
