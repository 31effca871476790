package shapes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
)

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "log")
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func read(t *testing.T, path string) (calls []string, r *Reader) {
	t.Helper()
	r, err := NewReader("bf16", "TN")
	testenv.Must(t, err)
	testenv.Must(t, r.ReadFile(path))
	for _, s := range r.Shapes {
		calls = append(calls, s.String())
	}
	return calls, r
}

func wantCalls(t *testing.T, path string, want ...string) *Reader {
	t.Helper()
	got, r := read(t, path)
	if diff := cmp.Diff(want, got); diff != "" || r.Faults() != nil {
		t.Errorf("faults: %v\n(-want +got):\n%s", r.Faults(), diff)
	}
	return r
}

// The files in testdata are what hipBLASLt and rocBLAS 7.2.4 wrote on the simulator.
func TestTheHostsOwnLogs(t *testing.T) {
	for _, kind := range []string{"bench", "profile"} {
		wantCalls(t, "testdata/hipblaslt-"+kind+".log",
			"64x32x1x256 TN f16, f16 bias, relu",
			"64x32x1x256 TN f32, as xf32",
			"64x32x1x256 TN i8*i8=i32, alpha vector",
			"64x32x1x256 TN fp8*bf8=fp8, f16 bias, scales, C and D scales",
			"64x32x1x256 TN fp8*fp8=bf16, row scales",
			"64x32x1x256 TN fp8*f16=f16, as f16, scales",
			"64x32x1x256 TN f16, f16 E, gradient, f16 bias, dgelu",
			"64x32x1x256 TN f16, gradient B",
			"64x32x2x256 TN f16, swizzled A, silu",
			"64x32x1x256 TN f16, grouped")
		wantCalls(t, "testdata/rocblas-"+kind+".log",
			"64x32x1x16 NN f32", "64x32x1x16 NN f16, in f16", "64x32x2x16 NN bf16", "64x32x2x16 CN f32x2, by pointers", "64x32x1x16 NN i8*i8=i32")
	}
}

func TestTunableOp(t *testing.T) {
	wantCalls(t, fileOf(t, `Validator,PT_VERSION,2.7.0
GemmTunableOp_Half_NT,nt_25088_4096_64,Gemm_Hipblaslt_1219,1.262
GemmTunableOp_tf32_NN,nn_8_7_6_ld_8_6_8
GemmAndBiasTunableOp_BFloat16_TN;tn_9216_98_3072_ld_3072_3072_9216;Default;0,02
"GemmStridedBatchedTunableOp_float_TN","tn_64_32_16_B_12_ld_16_16_64"
ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e5m2fnuz_BFloat16_TN	tn_32_16_64_ld_64_64_32_rw_1_bias_None
ScaledGemmTunableOp_Float8_e4m3fn_Float8_e4m3fn_Float8_e4m3fn_TN,tn_32_16_64_ld_64_64_32_rw_0_bias_Half,Default,0.1,BLAS_PARAMS: - { function: matmul, M: 1, N: 1, K: 1 }
`), "25088x4096x1x64 NT f16", "8x7x1x6 NN f32, as xf32", "9216x98x1x3072 TN bf16, bf16 bias", "64x32x12x16 TN f32",
		"32x16x1x64 TN fp8*bf8=bf16, row scales", "32x16x1x64 TN fp8, f16 bias, scales, C and D scales")
}

const benchLine = "hipblaslt-bench --api_method c -m 8 -n 4 -k 2 --lda 8 --alpha -1.000000 --transA N --transB T --a_type f32_r --b_type f32_r --d_type f32_r --compute_type f32_r "

func TestLogsAsTheyCome(t *testing.T) {
	r := wantCalls(t, fileOf(t, "\ufeff1 2 3\r\nrunning hipblaslt-bench now\r\n\x1b[36m[rank 0] "+strings.TrimSpace(benchLine)+"\x1b[0m\r\n 50%|#  |\r"+benchLine+benchLine+"\n12 13 14\n"+
		strings.Repeat("x", 3*longestLine)+"\n./rocblas-bench -f gemv -m 3 -n 3\n"+
		"- { function: matmul, M: 5, N: 6, K: 7, : , : , transA: T, transB: N, a_type: bf16_r, b_type: bf16_r, d_type: bf16_r, : , call_count: 40 }"),
		"8x4x1x2 NT f32", "5x6x1x7 TN bf16")
	if got := fmt.Sprint(r.Shapes[0].Line, r.Shapes[0].Count, r.Shapes[1].Line, r.Shapes[1].Count); got != "3 3 8 40" {
		t.Errorf("the lines and counts are %s", got)
	}
}

func TestTables(t *testing.T) {
	for _, text := range []string{
		"64 32 16\n8 1 4\n", "64,32,16\r\n\r\n8, 1, 4", "64x32x16\r8x1x1x4\r", "# sizes as M N K\n[64, 32, 16]  # first\n- [8, 1, 4]\n", "64;32;16;;\n;;;;\n8;1;4;;\n",
		"Llama 3 70B, 8 GPUs, 2 nodes\n\nlayer;K;M;N\nqkv 1;16;64;32\n\"up; 2\";4;8;1.0\nTotal;20;72;33\n", "| M | N | K |\n|---|--:|---|\n| 64 | 32 | 16 |\n| 8 | 1 | 4 |\n",
		"m\tn\tk\tbatch\n64\t32\t16\t\nm\tn\tk\tbatch\n8\t1\t4\t1\nExported in 2026\n", "# N M K\n32 64 16\n1 8 4\n",
	} {
		t.Run("", func(t *testing.T) { wantCalls(t, fileOf(t, text), "64x32x1x16 TN bf16", "8x1x1x4 TN bf16") })
	}
	wantCalls(t, fileOf(t, "M,N,K,Batch,dtype,transA,transB,bias\n1,2,3,4,fp16,N,T,true\n1,2,3,,f8,,,\n"), "1x2x4x3 NT f16, f16 bias", "1x2x1x3 TN fp8*fp8=bf16")
}

func TestUnreadableLinesGetTheirPlaceAndCause(t *testing.T) {
	for text, cause := range map[string]string{
		"ok\n" + benchLine[:60]:                                   "the line is cut short",
		"ok\nhipblaslt-bench -m 4 -n 4":                           "it gives no K",
		"ok\nhipblaslt-bench -m 4 -n -4 -k 4":                     `n must be a whole number from 0 to 4294967295, in plain digits, not "-4"`,
		"ok\nhipblaslt-bench -m 4 -n 4 -k 4 --a_type f4_r":        `a_type "f4_r" is not a type`,
		"ok\nhipblaslt-bench -m 4 -n 4 -k 4 --scaleA 3":           `scalea is "3"`,
		"ok\nrocblas-bench -f gemm -m 4 -n 4 -k 4 --transposeA X": "transa must be N, T or C",
		"ok\n- { function: matmul, M: 5, N: 6, K: 7":              "the line is cut short",
		"ok\nGemmTunableOp_Half_TN,tn_64_32":                      "the operation needs",
		"ok\nScaledGemmTunableOp_Float8_e4m3fn_TN,tn_64_32_16":    "a scaled GEMM needs the types of A, B and D",
		"1 2 3\n4 5 6 7":       "without a header",
		"1 2 3\n4 5":           "without a header",
		"m,n,k\n\"4,096\",1,1": "m must be a whole number",
		"m,n,k\n#REF!,1,1":     "m must be a whole number",
		"m;n;k\n4.000;1;1":     "m must be a whole number",
		"m,n,k\n4,096,1,1":     "the row has 4 cells, and the header 3",
		"ok\nhipblaslt-bench -m 4 -n 4 -k 4 --activation_type softplus": `the activation "softplus" is not known`,
	} {
		path := fileOf(t, text)
		if _, r := read(t, path); r.Faults() == nil || !strings.HasPrefix(r.Faults().Error(), path+":2:1: "+cause) {
			t.Errorf("%q gives %v; want line 2 and %q", text, r.Faults(), cause)
		}
	}
	if _, r := read(t, fileOf(t, strings.Repeat("hipblaslt-bench -m 4\n", 100))); !strings.HasSuffix(r.Faults().Error(), "\n80 more lines cannot be read") {
		t.Errorf("100 faults give %v", r.Faults())
	}
}

func TestBenchTimes(t *testing.T) {
	times, err := ReadTimes("testdata/algo-all.log")
	testenv.Must(t, err)
	if len(times.All) != 5 || !times.Simulated {
		t.Fatalf("want five of the simulator's times, without the winner's repeat; got %+v", times)
	}
	for _, each := range times.All {
		if each.Call != "64x32x1x256 TN f16" || each.Index < 6 || each.Index > 10 || !strings.Contains(each.Name, "_GSU") || each.Microseconds < 10 || each.IsWrong {
			t.Errorf("misread: %+v", each)
		}
	}
}
