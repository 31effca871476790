// Package manifest serves the kernels that neither hipBLASLt nor rocBLAS loads, by writing launch manifests for them.
package manifest

import (
	"encoding/json"
	"fmt"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/launch"
)

// Host writes a manifest for each logic file. Its kernels, helpers and file names are those of a hipBLASLt
// release, so that both can share a folder and its file of helpers.
type Host struct{}

var beside = hipblaslt.Release71

// Name implements host.Contract.
func (Host) Name() string { return "manifest" }

// Serves implements host.Contract.
func (Host) Serves(logic.Dialect) bool { return true }

// TakesSource implements host.Contract.
func (Host) TakesSource() bool { return false }

// Layout implements host.Contract.
func (Host) Layout() *abi.Layout { return beside.Layout() }

// Kind implements host.Contract. It only names the files: a manifest lists the sizes that each solution was tuned for.
func (Host) Kind(t logic.LibraryType) library.Kind { return beside.Kind(t) }

// AdaptProblem implements host.Contract. It refuses what a manifest has no parameter for.
func (Host) AdaptProblem(p *logic.ProblemType) ([]host.Remark, error) {
	if p.ComputeDataType == logic.Half { // the kernels sum halves in f32, which is no less exact
		p.ComputeDataType, p.ActivationComputeDataType, p.DataTypeAmaxD = logic.Float, logic.Float, logic.Float
	}
	return nil, host.RefuseFeatures(p, "in classic logic", "UseScaleCD", "UseE", "Gradient", "OutputAmaxD", "StochasticRounding", "SwizzleTensorA", "SwizzleTensorB")
}

// Adapt implements host.Contract.
func (Host) Adapt(e *host.Entry) error {
	switch s := e.Solution; {
	case e.IsHandWritten():
		return fmt.Errorf("%w: CustomKernelName is not supported in classic logic; ask for such solutions to be left out", host.ErrNoCustomKernel)
	case s.GlobalSplitU == logic.Auto:
		return refusal.OfKey("GlobalSplitU", "GlobalSplitU: -1 is not supported in classic logic: give the number of splits")
	case s.GlobalSplitUAlgorithm == logic.MultipleBufferSingleKernel:
		return refusal.OfKey("GlobalSplitUAlgorithm", "GlobalSplitUAlgorithm: %s is not supported in classic logic", s.GlobalSplitUAlgorithm)
	case s.GlobalSplitU == 1: // nothing can split K later, so the algorithm must not tell kernels apart
		s.GlobalSplitUAlgorithm = logic.MultipleBuffer
	case s.GlobalSplitUAlgorithm == logic.SingleBuffer && e.Problem.DestDataType == e.Problem.ComputeDataType: // Tensile adds into D itself
		s.GlobalSplitUAlgorithm, s.NotFollowed = logic.MultipleBuffer, append(s.NotFollowed, "GlobalSplitUAlgorithm")
	}
	return beside.AdaptLaunch(e)
}

// Helpers implements host.Contract.
func (Host) Helpers(e *host.Entry) []*helper.Kernel { return newSequence(e).helpers }

// entry is a solution in a record. Its size table and file names wait for the library.
type entry struct {
	Solution launch.Solution
	Kernels  []launch.Kernel
}

// Encode implements host.Contract.
func (Host) Encode(e *host.Entry) (host.Encoded, error) {
	p, s, name := e.Problem, e.Solution, e.Name()
	// A manifest finds solutions by name, and two may differ only in what they assert or in what is not followed.
	if e.IsRepeat {
		name = fmt.Sprintf("%s_P%d", name, s.Position)
	}
	described, sequence := entry{Solution: launch.Solution{Name: name, Properties: map[string]string{}}}, newSequence(e)
	multiplied := p.DataType
	if multiplied == logic.Float {
		multiplied = p.F32XdlMathOp
	} else if p.Fp16AltImpl {
		multiplied, described.Solution.Properties["fp16AltImplRound"] = logic.BFloat16, fmt.Sprint(p.Fp16AltImplRound)
	}
	for key, value := range map[string]any{
		"problem": p.Name(), "typeA": p.DataTypeA, "typeB": p.DataTypeB, "typeD": p.DestDataType,
		"multiplyType": multiplied, "computeType": p.ComputeDataType,
		"transposeA": p.TransposeA, "transposeB": p.TransposeB, "stridedBatched": p.StridedBatched,
		"position": s.Position, "tileM": s.MacroTile0, "tileN": s.MacroTile1, "depthU": s.DepthU, "globalSplitU": e.Slices, "streamK": s.StreamK,
		"deterministic": e.IsDeterministic(), "cuCount": e.CUCount,
	} {
		described.Solution.Properties[key] = fmt.Sprint(value)
	}
	if p.DataType.IsComplex() {
		described.Solution.Properties["conjugateA"], described.Solution.Properties["conjugateB"] = fmt.Sprint(p.ComplexConjugateA), fmt.Sprint(p.ComplexConjugateB)
	}
	for _, k := range sequence.steps {
		k.Name = name + "_" + k.Name
		described.Kernels, described.Solution.Kernels = append(described.Kernels, k), append(described.Solution.Kernels, k.Name)
	}
	text, err := json.Marshal(described)
	return host.Encoded{Name: name, Entry: text, Helpers: sequence.helpers}, err
}
