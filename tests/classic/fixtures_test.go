package classic

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/simulator"
)

func TestSolutionsAreRight(t *testing.T) {
	dirs := []string{*built}
	if *built == "" {
		dirs = []string{fixtures(t, "gfx942"), fixtures(t, "gfx1030")}
	}
	for _, dir := range dirs {
		for _, path := range manifests(t, dir) {
			for _, s := range open(t, path, 1).solutions() {
				t.Run(s.Target+"/"+s.String(), s.runSuite)
			}
		}
	}
}

// mnemonics lists the instructions of the solution's GEMM kernel.
func (s solution) mnemonics(t *testing.T) []string {
	t.Helper()
	module := must(simulator.Open(testenv.LLVM(t), filepath.Join(s.dir, s.CodeObject)))(t)
	i := slices.IndexFunc(s.Manifest.Kernels, func(k launch.Kernel) bool { return k.Name == s.Name+"_gemm" })
	var mnemonics []string
	for _, instruction := range must(module.Kernel(s.Manifest.Kernels[i].Symbol).Instructions())(t) {
		mnemonic, _, _ := strings.Cut(instruction.Text, " ")
		mnemonics = append(mnemonics, strings.TrimSuffix(strings.TrimSuffix(mnemonic, "_e32"), "_e64"))
	}
	return mnemonics
}

// requireMultiplier wants the one integer multiplier among the kernel's instructions.
func (s solution) requireMultiplier(t *testing.T, want string) []string {
	t.Helper()
	mnemonics := s.mnemonics(t)
	for _, prefix := range []string{"v_mfma_i32", "v_dot4c_i32_i8", "v_dot4_i32_i8", "v_mad_i32_i24"} {
		if found := slices.ContainsFunc(mnemonics, func(m string) bool { return strings.HasPrefix(m, prefix) }); found != (prefix == want) {
			t.Errorf("the kernel should multiply with %s alone; has %s: %t", want, prefix, found)
		}
	}
	return mnemonics
}

func TestEachInt8PathUsesItsInstruction(t *testing.T) {
	for _, c := range []struct {
		arch, typeA  string
		position     int
		instruction  string
		withPriority bool
	}{
		{"gfx942", "Int8", 0, "v_mfma_i32", false},
		{"gfx942", "Int8", 1, "v_dot4c_i32_i8", true},
		{"gfx942", "Int8", 2, "v_mad_i32_i24", true},
		{"gfx942", "Int8", 3, "v_dot4c_i32_i8", false},
		{"gfx942", "Int8x4", 0, "v_dot4_i32_i8", true},
		{"gfx1030", "Int8", 0, "v_dot4c_i32_i8", true},
		{"gfx1030", "Int8", 1, "v_mad_i32_i24", true},
	} {
		t.Run(fmt.Sprint(c.arch, "/", c.typeA, "/", c.position), func(t *testing.T) {
			s := find(t, c.arch, 1, "typeA", c.typeA, "position", fmt.Sprint(c.position), "streamK", "0")[0]
			if raised := slices.Contains(s.requireMultiplier(t, c.instruction), "s_setprio"); raised != c.withPriority {
				t.Errorf("raises its priority: %t", raised)
			}
			if g := s.ragged(t); g.k%4 == 0 {
				t.Errorf("the fixture is not tried with a K that 4 does not divide: %+v", g)
			}
		})
	}
}

// find lists the fixtures' solutions that have some properties, given as keys and values in turn.
func find(t *testing.T, arch string, seed uint64, properties ...string) []solution {
	t.Helper()
	wanted := map[string]string{}
	for pair := range slices.Chunk(properties, 2) {
		wanted[pair[0]] = pair[1]
	}
	var found []solution
	for _, path := range manifests(t, fixtures(t, arch)) {
		if names := must(launch.ReadManifest(path))(t).Select(wanted); len(names) > 0 {
			found = append(found, slices.DeleteFunc(open(t, path, seed).solutions(), func(s solution) bool { return !slices.Contains(names, s.Name) })...)
		}
	}
	if len(found) == 0 {
		t.Fatalf("no fixture has %v", wanted)
	}
	return found
}

// launched names the kernels of a call, in order: a helper by its symbol, and the GEMM kernel as "gemm".
func (c *call) launched(t *testing.T) string {
	t.Helper()
	var names []string
	for _, invocation := range must(c.plan.Invocations(c.args))(t) {
		names = append(names, cmp.Or(map[bool]string{true: "gemm"}[strings.HasPrefix(c.Name, invocation.Kernel)], invocation.Kernel))
	}
	return strings.Join(names, " ")
}

func TestSplitKLaunchesAndWorkspace(t *testing.T) {
	for _, c := range []struct {
		name, typeA, position string
		m                     int
		launches              string
		bytesPerElement       int
		deterministic         bool
	}{
		{"no split", "Half", "0", 8, "gemm", 0, true},
		{"SingleBuffer, the default", "Half", "1", 8, "Cijk_H_GA gemm Cijk_SH_PostGSU16_VW4", 4, false},
		{"MultipleBuffer", "Half", "2", 8, "gemm Cijk_SH_PostGSU16_VW4", 3 * 4, true},
		{"an M that 4 does not divide", "Half", "2", 7, "gemm Cijk_SH_PostGSU16_VW1", 3 * 4, true},
		{"doubles", "Double", "1", 6, "gemm Cijk_DD_PostGSU16_VW2", 2 * 8, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := find(t, "gfx942", 1, "typeA", c.typeA, "position", c.position, "streamK", "0", "stridedBatched", "true", "transposeA", fmt.Sprint(c.typeA == "Half"))[0]
			call := s.run(t, gemm{m: c.m, n: 5, k: 200, batch: 2, alpha: 2, beta: 1})
			if got := call.launched(t); got != c.launches {
				t.Errorf("launched %s, not %s", got, c.launches)
			}
			if want := c.m * 5 * 2 * c.bytesPerElement; len(call.scratch) != want {
				t.Errorf("the workspace has %d bytes, not %d", len(call.scratch), want)
			}
			if s.is("deterministic") != c.deterministic {
				t.Errorf("deterministic is %t", s.is("deterministic"))
			}
		})
	}
}
