package gemm

import (
	"strings"
	"testing"
)

const swizzledTile = "MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [4, 4], MIWaveGroup: [4, 1], DepthU: 64, PrefetchGlobalRead: 2, LdsPadB: 0"

func TestASwizzledOperandStaysOutOfLDS(t *testing.T) {
	l := recipe{"gfx942", halfTN + ", SwizzleTensorA: true", swizzledTile}.build(t)
	// A takes 8 loads. B takes 2, which are written to LDS and read back as 8. Vector arithmetic only swaps B's buffers.
	for pattern, want := range map[string]int{`^buffer_load_dwordx4`: 10, `^ds_write`: 2, `^ds_read_b128`: 8, `^v_mfma`: 64, `^v_`: 66, `vmcnt\([0-3]\)`: 0} {
		if got := l.matching(pattern); len(got) != want {
			t.Errorf("%d lines match %s, want %d", len(got), pattern, want)
		}
	}
	if want := 2 * 64 * 64 * 2; l.LDSBytes != want {
		t.Errorf("%d bytes of LDS, want %d", l.LDSBytes, want)
	}
	both := recipe{"gfx942", halfTN + ", SwizzleTensorA: true, SwizzleTensorB: true", swizzledTile}.build(t)
	if both.LDSBytes != 0 || strings.Contains(both.text, "s_barrier") {
		t.Errorf("with both swizzled, the kernel has %d bytes of LDS, or a barrier", both.LDSBytes)
	}
}

func TestSwizzleRefusals(t *testing.T) {
	const half, swizzled = "DataType: H, ComputeDataType: S, ", halfTN + ", SwizzleTensorA: true"
	for want, r := range map[string]recipe{
		"SwizzleTensorA with TransposeA: false":            {"gfx942", half + "TransposeA: false, SwizzleTensorA: true", swizzledTile},
		"SwizzleTensorB with TransposeB: true":             {"gfx942", half + "TransposeB: true, SwizzleTensorB: true", swizzledTile},
		"SwizzleTensorA without a MatrixInstruction":       {"gfx942", swizzled, threadTile},
		"MatrixInstruction of one 16 x 16 block":           {"gfx942", swizzled, "MatrixInstruction: [32, 32, 8, 1, 1, 1, 1, 1, 1]"},
		"DepthU 48 is not a multiple of 32":                {"gfx942", swizzled, "MatrixInstruction: [16, 16, 16, 1, 1, 1, 1, 1, 1], DepthU: 48"},
		"with a DataTypeA that is wider than the DataType": {"gfx942", swizzled + ", DataTypeA: S", swizzledTile},
	} {
		if _, err := r.design(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
