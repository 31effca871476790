package manifest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
)

var gfx942 = target.ID{Arch: "gfx942"}

// read gives the one solution of a classic file for int8, whose A and B have K as their contiguous index.
func read(t *testing.T, problemKeys, solutionKeys string) (*host.Entry, gemm.Choice) {
	t.Helper()
	file, err := logic.Parse("f", []byte(`[{MinimumRequiredVersion: 4.36.0}, test, gfx942, [],
		{DataType: 8, DestDataType: 6, HighPrecisionAccumulate: true, TransposeA: true, TransposeB: false, `+problemKeys+`},
		[{ThreadTile: [4, 4], WorkGroup: [8, 8, 1], DepthU: 16, LocalDotLayout: 4, `+solutionKeys+`}], null, [], null]`), logic.Options{Strict: true})
	testenv.Must(t, err)
	testenv.Must(t, file.Diagnostics.Err())
	e := &host.Entry{Problem: &file.Groups[0].Problem, Solution: &file.Groups[0].Solutions[0], Target: gfx942}
	testenv.Must(t, Host{}.Adapt(e))
	choice, err := gemm.Design(gemm.Request{Problem: e.Problem, Solution: e.Solution, Target: gfx942, ABI: Host{}.Layout(), Accumulation: e.Accumulation})
	testenv.Must(t, err)
	return e, choice
}

func planOf(t *testing.T, e *host.Entry, choice gemm.Choice) (*launch.Manifest, *launch.Plan) {
	t.Helper()
	e.KernelName = choice.Spec.Name()
	m := &launch.Manifest{Version: launch.Version, CodeObject: "test.co", Kernels: newSequence(e).steps}
	testenv.Must(t, m.Validate())
	plan, err := m.Plan("gemm")
	testenv.Must(t, err)
	return m, plan
}

func TestPredicates(t *testing.T) {
	base := launch.Args{"m": 64, "n": 64, "k": 64, "batch": 1, "lda": 64, "ldb": 64, "ldc": 64, "ldd": 64, "beta": 0, "computeUnits": 8}
	// 2 x 64^3 operations on two inputs of 4096 bytes and a result of 16384 are 21.3 a byte. With beta they are 13.
	for _, c := range []struct {
		problem, solution string
		change            launch.Args
		reason            string
	}{
		{"", "AssertFree0ElementMultiple: 8", launch.Args{"m": 60}, "m must be a multiple of 8 (m = 60)"},
		{"", "AssertFree1ElementMultiple: 8", launch.Args{"n": 60}, "n must be a multiple of 8"},
		{"", "AssertSummationElementMultiple: 32", launch.Args{"k": 48}, "k must be a multiple of 32"},
		{"", "AssertAIGreaterThanEqual: 21.3", launch.Args{"beta": 1}, "at least 21.3 operations per byte"},
		{"", "AssertAILessThanEqual: 21.4", launch.Args{"k": 65, "lda": 65, "ldb": 65}, "at most 21.4 operations per byte"},
		{"UseBeta: false", "", launch.Args{"beta": 1}, "beta must be 0"},
		{"", "", launch.Args{"lda": 63}, "lda must be at least k"},
		{"", "", launch.Args{"ldc": 63, "beta": 1}, "ldc must be at least m"},
		{"", "", launch.Args{"ldb": 1 << 27}, "ldb must be at most"},
		{"", "", launch.Args{"ldd": 1 << 25}, "ldd must be at most"},
		{"", "GlobalSplitU: 2", launch.Args{"batch": 1 << 20}, "the number of elements of D must be at most 4294966271"},
		{"", "StreamK: 1", launch.Args{"computeUnits": 0}, "computeUnits must be at least 1"},
		{"", "StreamK: 1", launch.Args{"batch": 1 << 27}, "the number of steps in all tiles must be at most 2147483647"},
		{"", "", launch.Args{"batch": 1 << 24}, "the number of workgroups must be at most 67108863"},
		{"", "StreamK: 1", launch.Args{"computeUnits": 1 << 20}, "computeUnits must be at most 1048559"},
	} {
		e, choice := read(t, c.problem, c.solution)
		_, plan := planOf(t, e, choice)
		testenv.Must(t, plan.Check(base))
		args := maps.Clone(base)
		maps.Copy(args, c.change)
		var refusal *launch.Refusal
		if err := plan.Check(args); !errors.As(err, &refusal) || len(refusal.Failed) != 1 || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s%s with %v: got %v, want only %q", c.problem, c.solution, c.change, err, c.reason)
		}
	}
}

// No supported target chooses this form by itself, since all have the shorter v_dot4c_i32_i8.
func TestFourOperandDot4(t *testing.T) {
	e, choice := read(t, "", "")
	choice.Spec.Multiplier = "dot4"
	built, err := choice.Spec.Build()
	testenv.Must(t, err)
	var assembly bytes.Buffer
	testenv.Must(t, amdgpu.WriteModule(&assembly, gfx942, []*amdgpu.Kernel{built}))
	if text := assembly.String(); !strings.Contains(text, "v_dot4_i32_i8") || strings.Contains(text, "v_dot4c") {
		t.Error("the kernel does not multiply with v_dot4_i32_i8 alone")
	}
	code, err := launch.Assemble(testenv.LLVM(t), gfx942.String(), assembly.Bytes())
	testenv.Must(t, err)
	device, err := simulator.NewDevice(gfx942.String(), simulator.Options{})
	testenv.Must(t, err)
	manifest, plan := planOf(t, e, choice)
	library, err := launch.Load(simulated.Device{Device: device, LLVM: testenv.LLVM(t)}, manifest, code)
	testenv.Must(t, err)

	const m, n, k = 37, 35, 55
	random := rand.New(rand.NewPCG(1, 1))
	input := func(count int) ([]byte, uint64) {
		values := make([]byte, count)
		for i := range values {
			values[i] = []byte{0x80, 0x7f, byte(random.Uint32())}[random.IntN(3)]
		}
		address := device.Alloc(count)
		testenv.Must(t, device.Write(address, values))
		return values, address
	}
	a, aAddress := input(m * k)
	b, bAddress := input(n * k)
	dAddress := device.Alloc(4 * m * n)
	testenv.Must(t, library.Launch(0, plan, launch.Args{
		"m": m, "n": n, "k": k, "batch": 1, "a": aAddress, "b": bAddress, "c": 0, "d": dAddress, "alpha": 1, "beta": 0,
		"lda": k, "ldb": k, "ldc": 0, "ldd": m, "strideA": 0, "strideB": 0, "strideC": 0, "strideD": 0,
	}))
	d, err := device.Bytes(dAddress, 4*m*n)
	testenv.Must(t, err)
	for at := range m * n {
		i, j, want := at%m, at/m, int32(0)
		for l := range k {
			want += int32(int8(a[i*k+l])) * int32(int8(b[j*k+l]))
		}
		if got := int32(binary.LittleEndian.Uint32(d[4*at:])); got != want {
			t.Fatalf("D[%d, %d] is %d, not %d", i, j, got, want)
		}
	}
}
