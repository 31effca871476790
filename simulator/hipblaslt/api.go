package hipblaslt

import (
	"errors"
	"fmt"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/hostcheck"
)

// The attributes of a matmul descriptor, as hipblaslt.h numbers them.
const (
	descTransA, descTransB             = 0, 1
	descEpilogue                       = 2
	descBias, descBiasType             = 3, 4
	descScaleA, descScaleB             = 5, 6
	descScaleC, descScaleD             = 7, 8
	descE, descELD, descEStride        = 10, 11, 12
	descPointerMode                    = 13
	descAmax                           = 14
	descEType                          = 22
	descScaleModeA, descScaleModeB     = 31, 32
	descInputTypeA, descInputTypeB     = 100, 101
	descActivation0, descActivation1   = 102, 103
	layoutBatch, layoutStride          = 0, 1
	layoutOrder                        = 3
	preferenceWorkspace                = 1
	pointerModeVector, scaleModeVector = 4, 3
)

// operations gives the hipblasOperation_t for whether a matrix is transposed.
var operations = map[bool]int32{false: 111, true: 112}

// swizzledOrders gives the hipblasLtOrder_t for each length of a swizzled matrix's runs.
var swizzledOrders = map[int]int32{16: 100, 8: 101, 4: 102, 2: 103}

// dataTypes gives each type's hipDataType.
var dataTypes = map[number.Type]int{
	number.Float: 0, number.Double: 1, number.Half: 2, number.Int8: 3, number.Int32: 10, number.BFloat16: 14,
	number.Float8: 28, number.BFloat8: 29, number.Float8FNUZ: 1000, number.BFloat8FNUZ: 1001,
}

// computeTypes gives each type's hipblasComputeType_t.
var computeTypes = map[number.Type]int{number.Half: 0, number.Float: 2, number.XFloat32: 6, number.Double: 7, number.Int32: 9}

// An epilogue is what a hipblasLtEpilogue_t stands for.
type epilogue struct {
	activation        string
	e, gradient, bias bool
	source            int
}

var epilogues = func() map[epilogue]int32 {
	const bias, aux = 4, 128
	known := map[epilogue]int32{
		{source: hostcheck.SourceD}:             1,
		{bias: true, source: hostcheck.SourceD}: bias,

		{"Dgelu", true, true, false, hostcheck.SourceD}: 192,
		{"Dgelu", true, true, true, hostcheck.SourceD}:  208,
		{"", false, true, true, hostcheck.SourceA}:      256,
		{"", false, true, true, hostcheck.SourceB}:      512,
	}
	for name, value := range map[string]int32{"Relu": 2, "Gelu": 32, "Silu": 1 << 16, "Clamp": 1 << 17} {
		for biased, value := range map[bool]int32{false: value, true: value | bias} {
			known[epilogue{name, false, false, biased, hostcheck.SourceD}] = value
			if name != "Silu" {
				known[epilogue{name, true, false, biased, hostcheck.SourceD}] = value | aux
			}
		}
	}
	return known
}()

func epilogueOf(t *hostcheck.ProblemType, g *hostcheck.GEMM) (int32, bool) {
	value, ok := epilogues[epilogue{string(g.Activation), t.UseE, t.Gradient, g.Bias != 0, t.BiasSource()}]
	return value, ok
}

func hasVectorScales(t *hostcheck.ProblemType, g *hostcheck.GEMM) bool {
	return g.ScaleA != 0 && t.UseScaleAB == "Vector"
}

func computeTypeOf(t *hostcheck.ProblemType) (int, bool) {
	if t.F32MathOp == number.XFloat32 && t.Compute == number.Float {
		return computeTypes[number.XFloat32], true
	}
	value, ok := computeTypes[t.Compute]
	return value, ok
}

// Express returns why hipBLASLt's API cannot make a request, or nil.
func (Judge) Express(r hostcheck.Request) error {
	if _, ok := computeTypeOf(&r.Type); !ok {
		return fmt.Errorf("hipBLASLt has no compute type %s", r.Type.Compute)
	}
	if _, ok := epilogueOf(&r.Type, &r.GEMMs[0]); !ok {
		return errors.New("hipBLASLt has no such epilogue: its gradients are GELU's, which reads E, and the bias gradients of A and B, which do not")
	}
	return nil
}
