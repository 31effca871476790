package gemm

import (
	"errors"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// sumsInput reports whether the kernel sums A or B over K for a bias gradient.
func sumsInput(p *logic.ProblemType) bool { return p.Gradient && p.UseBias != 0 && p.BiasSrc != "D" }

// ScalesOnLoad reports whether the kernel scales A or B as it narrows them, so that their sums hold the scale already.
func ScalesOnLoad(p *logic.ProblemType) bool {
	return p.UseScaleAB == logic.ScaleScalar && max(p.DataTypeA.Format().Width(), p.DataTypeB.Format().Width()) > p.DataType.Format().Width()
}

// SharesMemory reports whether workgroups can pass sums to each other, which whole waves do.
func SharesMemory(arch *amdgpu.Arch, s *logic.Solution) bool {
	return arch.Has(amdgpu.SharedMemoryModel) && s.NumThreads/s.LocalSplitU%arch.WavefrontSize == 0
}

func widensToF32(f element.Format) bool { return !f.IsInteger() && numeric.Converts(f, element.F32) }

// checkSupport refuses, by name, what would change the result or the launch and is not built.
func checkSupport(arch *amdgpu.Arch, p *logic.ProblemType, s *logic.Solution) error {
	var refusals []error
	refuse := func(applies bool, format string, args ...any) {
		if applies {
			refusals = append(refusals, refusal.Unsupported(format+" is not supported", args...))
		}
	}
	compute, inF32 := p.ComputeDataType, p.ComputeDataType.Format() == element.F32
	convertible := func(t logic.DataType) bool { return numeric.Converts(t.Format(), compute.Format()) }
	// Without the matrix core, narrower waves share out the same threads.
	refuse(s.WavefrontSize < arch.WavefrontSize || s.WavefrontSize > arch.WavefrontSize && s.UsesMatrixInstruction(), "WavefrontSize %d on %s", s.WavefrontSize, arch.Arch)
	types := []logic.DataType{p.DataType, p.DataTypeA, p.DataTypeB, p.DestDataType}
	if p.UseE {
		types = append(types, p.DataTypeE)
	}
	for _, t := range slices.Compact(slices.Sorted(slices.Values(append(types, p.BiasDataTypeList...)))) {
		if twin := t.OtherFloat8(); !arch.Converts(t.Format()) && arch.Converts(twin.Format()) {
			refusals = append(refusals, refusal.Unsupported("the type %s on %s is not supported; its 8-bit floats have another encoding, so write %s for %s",
				t, arch.Arch, twin.Letter(), t.Letter()))
		} else {
			refuse(!arch.Converts(t.Format()), "the type %s on %s", t, arch.Arch)
		}
	}
	refuse((s.StreamK > 0 || p.OutputAmaxD) && !SharesMemory(arch, s), "StreamK or OutputAmaxD with this WorkGroup on %s", arch.Arch)
	refuse(s.MatrixInstruction[0] != s.MatrixInstruction[1], "a MatrixInstruction that is not square")
	refuse(compute.Format() != p.DataType.Format().Widened() && (!inF32 || !p.DataType.IsInteger()), "ComputeDataType %s with DataType %s", compute, p.DataType)
	refuse(!convertible(p.DestDataType), "DestDataType %s with ComputeDataType %s", p.DestDataType, compute)
	refuse(p.UseE && !convertible(p.DataTypeE), "DataTypeE %s with ComputeDataType %s", p.DataTypeE, compute)
	for _, t := range p.BiasDataTypeList {
		refuse(p.UseBias != 0 && !convertible(t), "the bias type %s with ComputeDataType %s", t, compute)
	}
	inA, inB := p.DataType.Split()
	for side, pair := range [][2]logic.DataType{{p.DataTypeA, inA}, {p.DataTypeB, inB}} {
		stored, input := pair[0], pair[1]
		// The sums are taken after the conversion, which must then lose nothing.
		refuse(sumsInput(p) && p.BiasSrc == "AB"[side:side+1] && stored != input && stored.Bytes() >= input.Bytes(),
			"a bias gradient of %s, which is converted on load from %s to %s,", p.BiasSrc, stored, input)
		refuse(stored != input && (!widensToF32(stored.Format()) || !widensToF32(input.Format())), "conversion on load from %s to %s", stored, input)
	}
	refuse(p.Fp16AltImpl && (p.DataType != logic.Half || p.DataTypeA != logic.Half || p.DataTypeB != logic.Half), "Fp16AltImpl with inputs other than Half")
	refuse(p.Fp16AltImpl && (sumsInput(p) || p.SwizzleTensorA || p.SwizzleTensorB), "Fp16AltImpl with a swizzled operand or a bias gradient of A or B")
	refuse(p.HasActivation() && p.ActivationComputeDataType != compute, "an ActivationComputeDataType other than the ComputeDataType")
	refuse(p.HasActivation() && !s.ActivationFused, "ActivationFused: false")
	refuse(p.Gradient && !inF32, "Gradient with ComputeDataType %s", compute)
	refuse(p.OutputAmaxD && (!inF32 || p.DataTypeAmaxD.Format() != element.F32), "OutputAmaxD in a type other than Float")
	refuse(p.OutputAmaxD && p.GroupedGemm, "OutputAmaxD with GroupedGemm")
	refuse(sumsInput(p) && (p.DataType.IsInteger() || !s.UsesMatrixInstruction()), "a bias gradient of %s with integers or without a MatrixInstruction", p.BiasSrc)
	for i, tensor := range []struct {
		name         string
		kMajor       bool
		stored, read logic.DataType
	}{{"A", p.TransposeA, p.DataTypeA, inA}, {"B", !p.TransposeB, p.DataTypeB, inB}} {
		if !p.Swizzled()[i] {
			continue
		}
		refuse(arch.WavefrontSize != swizzledRows*paddedRuns, "SwizzleTensor%s on %s", tensor.name, arch.Arch)
		refuse(!tensor.kMajor, "SwizzleTensor%s with Transpose%[1]s: %t", tensor.name, i == 1)
		refuse(s.MatrixInstruction[0] != swizzledRows || s.MatrixInstruction[3] != 1, "SwizzleTensor%s without a MatrixInstruction of one 16 x 16 block", tensor.name)
		refuse(tensor.stored.Bytes() > tensor.read.Bytes(), "SwizzleTensor%s with a DataType%[1]s that is wider than the DataType", tensor.name)
	}
	if s.StreamK > 0 {
		refuse(s.StreamK > 3, "StreamK %d", s.StreamK)
		refuse(p.GroupedGemm || p.OutputAmaxD || sumsInput(p), "StreamK with GroupedGemm, OutputAmaxD or a bias gradient of A or B")
		plain := p.DestDataType.Format() == element.F32 && p.UseBias == 0 && !p.UseE && !p.UseScaleCD && !p.HasActivation()
		refuse(s.StreamKAtomic && !plain, "StreamKAtomic with a D other than Float, or with bias, E, C and D scales or activation")
	}
	return errors.Join(refusals...)
}

// checkComplex refuses what is built for real numbers only.
func checkComplex(p *logic.ProblemType, a abi.Accumulation) error {
	for _, feature := range []struct {
		name string
		isOn bool
	}{
		{"UseBias", p.UseBias != 0}, {"Activation", p.HasActivation()}, {"UseE", p.UseE},
		{"UseScaleAB", p.UseScaleAB != ""}, {"UseScaleCD", p.UseScaleCD}, {"UseScaleAlphaVec", p.UseScaleAlphaVec != 0},
		{"SwizzleTensorA", p.SwizzleTensorA}, {"SwizzleTensorB", p.SwizzleTensorB},
		{"atomic accumulation", a == abi.AccumulateSingleBuffer || a == abi.AccumulateInD},
	} {
		if feature.isOn && p.DataType.IsComplex() {
			return refusal.Unsupported("%s with the complex type %s is not supported", feature.name, p.DataType)
		}
	}
	return nil
}
