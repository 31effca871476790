package logic

// ProblemType says what a file's kernels compute. Fields are named as the YAML keys, and all are filled in.
type ProblemType struct {
	DataType                  DataType // what the multiplier takes; may be a mixed 8-bit type
	DataTypeA                 DataType // in memory; never a mixed type
	DataTypeB                 DataType
	DestDataType              DataType // C and D
	DataTypeE                 DataType
	DataTypeAmaxD             DataType
	ComputeDataType           DataType // alpha, beta and the epilogue
	ActivationComputeDataType DataType
	F32XdlMathOp              DataType // XFloat32, or Float for none
	HighPrecisionAccumulate   bool

	TransposeA     bool // true: K is A's contiguous index
	TransposeB     bool // true: N is B's contiguous index
	StridedBatched bool // false: A, B, C and D are arrays of pointers
	GroupedGemm    bool
	SwizzleTensorA bool `json:",omitzero"`
	SwizzleTensorB bool `json:",omitzero"`

	ComplexConjugateA bool `json:",omitzero"` // never set for a real type
	ComplexConjugateB bool `json:",omitzero"`
	Fp16AltImpl       bool `json:",omitzero"` // f16 inputs are converted to bf16
	Fp16AltImplRound  bool `json:",omitzero"` // they are rounded, not truncated; set only with Fp16AltImpl

	UseBeta            bool
	UseBias            int // 0 off, 1 along M, 2 along N, 3 chosen at launch
	BiasDataTypeList   []DataType
	BiasSrc            string // "A", "B" or "D"
	BetaOnlyUseBias    bool
	UseScaleAB         string // "", ScaleScalar or ScaleVector
	UseScaleCD         bool
	UseScaleAlphaVec   int // as UseBias
	UseE               bool
	Gradient           bool
	OutputAmaxD        bool
	StochasticRounding bool
	ActivationType     string // ActivationNone, ActivationCommon or ActivationAll
	ActivationNoGuard  bool
	SupportUserArgs    bool
}

// Values of ProblemType.UseScaleAB.
const (
	ScaleScalar = "Scalar"
	ScaleVector = "Vector"
)

// Values of ProblemType.ActivationType. The last two choose the function at launch.
const (
	ActivationNone   = "none"
	ActivationCommon = "hipblaslt_all" // the few functions that most programs use
	ActivationAll    = "all"
)

// HasActivation reports whether kernels take activation arguments.
func (p *ProblemType) HasActivation() bool { return p.ActivationType != ActivationNone }

// Features counts what the problem type's kernels do beyond a plain GEMM. Hosts try plainer ones first.
func (p *ProblemType) Features() int {
	count := 0
	for _, on := range []bool{p.UseBias != 0, p.HasActivation(), p.UseScaleAlphaVec != 0, p.UseScaleAB != "", p.UseScaleCD, p.UseE, p.OutputAmaxD} {
		if on {
			count++
		}
	}
	return count
}

// Inputs gives the types in which A and B reach the multiplier.
func (p *ProblemType) Inputs() (a, b DataType) {
	if p.Fp16AltImpl {
		return BFloat16, BFloat16
	}
	return p.DataType.Split()
}

// Swizzled tells whether A and B are swizzled.
func (p *ProblemType) Swizzled() [2]bool { return [2]bool{p.SwizzleTensorA, p.SwizzleTensorB} }

// indexNames spells the indices of A and B from the contiguous one outwards; l is the summed index. A final C conjugates.
func (p *ProblemType) indexNames() (a, b string) {
	a, b = "ilk", "ljk"
	if p.TransposeA {
		a = "lik"
	}
	if p.TransposeB {
		b = "jlk"
	}
	if p.ComplexConjugateA {
		a += "C"
	}
	if p.ComplexConjugateB {
		b += "C"
	}
	return a, b
}

// OperationIdentifier is Tensile's key for the transposes, such as Contraction_l_Ailk_Bljk_Cijk_Dijk.
func (p *ProblemType) OperationIdentifier() string {
	a, b := p.indexNames()
	return "Contraction_l_A" + a + "_B" + b + "_Cijk_Dijk"
}

// Name is how kernel names begin, such as Cijk_Ailk_Bljk_HHS_BH_Bias_HA_S_SAV_UserArgs.
// It is for people: two problem types can share one.
func (p *ProblemType) Name() string {
	a, b := p.indexNames()
	name := "Cijk_A" + a + "_B" + b + "_"
	add := func(on bool, part string) {
		if on {
			name += part
		}
	}
	inA, inB := p.DataType.Split()
	add(p.DataTypeA != inA || p.DataTypeB != inB, p.DataTypeA.Letter()+p.DataTypeB.Letter()+"_")
	name += p.DataType.Letter()
	add(p.DestDataType != p.DataType || p.ComputeDataType != p.DataType, p.DestDataType.Letter()+p.ComputeDataType.Letter())
	name += "_"
	add(p.UseBeta, "B")
	add(p.HighPrecisionAccumulate, "H")
	add(p.Fp16AltImpl, "R")
	add(p.Fp16AltImplRound, "Z")
	add(p.F32XdlMathOp == XFloat32, "_MX")
	add(p.SwizzleTensorA, "_STA")
	add(p.SwizzleTensorB, "_STB")
	add(p.UseBias != 0, "_Bias")
	add(p.UseBias != 0 && p.Gradient, "_BiasSrc"+p.BiasSrc)
	add(p.UseE && p.Gradient, "_Grad"+p.DataTypeE.Letter())
	add(p.UseE && !p.Gradient, "_Aux"+p.DataTypeE.Letter())
	add(p.OutputAmaxD, "_AmaxD")
	add(p.GroupedGemm, "_GG")
	add(!p.GroupedGemm && !p.StridedBatched, "_GB")
	add(p.ActivationType == ActivationCommon, "_HA_"+p.ActivationComputeDataType.Letter())
	add(p.ActivationType == ActivationAll, "_A_"+p.ActivationComputeDataType.Letter())
	add(p.UseScaleAB == ScaleScalar, "_SAB")
	add(p.UseScaleAB == ScaleVector, "_SABV")
	add(p.UseScaleCD, "_SCD")
	add(p.UseScaleAlphaVec != 0, "_SAV")
	add(p.StochasticRounding, "_SR")
	add(p.SupportUserArgs, "_UserArgs")
	return name
}
