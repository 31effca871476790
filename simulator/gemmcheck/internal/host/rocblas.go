package host

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/number"
)

// RocBLAS is rocBLAS of ROCm 6.4 to 7.2, whose catalogs and launches are those of classic Tensile.
var RocBLAS = &Release{
	Name:          "rocblas",
	launcher:      classicLauncher{},
	hasComplex:    true,
	DropsSum:      true,
	FixesSettings: true,
	OffsetsArrays: true,
	reach:         func(tile, _ int) int { return tile },
	storeLimit:    bufferLimit,
	ownRules: map[string]sizeRule{
		"GlobalSplitUCheckMinK": onGEMM(1, func(q question, v []int) bool { return q.g.K >= v[0] }),
	},
}

// isRocBLAS tells rocBLAS's records from hipBLASLt's, by keys that every release of hipBLASLt has.
func (r record) isRocBLAS() bool {
	return r.keys["name"] && !r.keys["kernelName"] && !r.keys["problemType.computeType"] && !r.keys["internalArgsSupport"]
}

// isNeverAskedFor reports whether neither gemm nor gemm_ex can reach a solution of rocBLAS. AMD ships some such.
func (r record) isNeverAskedFor() bool {
	t := &r.Type
	return r.release == RocBLAS && (t.A == "Int8x4" || strings.Contains(string(t.A), "Float8") || t.InitialStridesAB || t.InitialStridesCD)
}

var (
	operationSyntax = regexp.MustCompile(`^Contraction_l_A(ilk|lik)(C?)_B(ljk|jlk)(C?)_Cijk_Dijk$`)
	instructionMark = regexp.MustCompile(`_MI(\d+)x(\d+)x`)
)

// completeForRocBLAS fills in what hipBLASLt's records state, and rocBLAS's leave to be worked out.
func (s *Solution) completeForRocBLAS(raw []byte) error {
	var named struct {
		Name string `msgpack:"name"`
	}
	if err := msgpack.Unmarshal(raw, &named); err != nil {
		return err
	}
	s.release, s.KernelName = RocBLAS, named.Name

	t := &s.Type
	parts := operationSyntax.FindStringSubmatch(t.Operation)
	if parts == nil {
		return fmt.Errorf("the operation %q is no batched GEMM", t.Operation)
	}
	t.TransA, t.ConjugateA, t.TransB, t.ConjugateB = parts[1] == "lik", parts[2] != "", parts[3] == "jlk", parts[4] != ""
	t.ComputeInput, t.Compute = t.A, t.D
	if t.HighPrecisionAccumulate && (t.D == number.Half || t.D == number.BFloat16) {
		t.Compute = number.Float
	}
	if shape := instructionMark.FindStringSubmatch(s.KernelName); shape != nil {
		for _, digits := range shape[1:] {
			size, _ := strconv.Atoi(digits) // Too many digits give the greatest int.
			s.Mapping.MatrixInstruction = append(s.Mapping.MatrixInstruction, size)
		}
	}
	if m := &s.Mapping; m.GSU < 1 || m.Persistent < -1 || m.PackedBatches != 0 || m.PackedSums != 0 {
		return errors.New("globalSplitU is below 1, persistentKernel below -1, or dimensions are packed")
	}
	return nil
}

// IsCompiled reports whether the kernel is one of the source kernels in AMD's rocBLAS, which have code objects of their own.
func (s *Solution) IsCompiled() bool { return s.Release() == RocBLAS && s.Mapping.SourceKernel }
