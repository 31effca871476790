package classic

import (
	"bytes"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"rules_rocm/launch"
)

// Six tiles of five steps in each batch: the grids divide the tiles, do not, outnumber them, and outnumber the steps.
func streamCall(s solution, batch, grid int) gemm {
	return gemm{
		m: 2*s.number("tileM") + 1, n: s.number("tileN") + 2, k: 4*s.number("depthU") + 3, batch: batch, alpha: 2, beta: -1, computeUnits: grid,
	}
}

func TestStreamK(t *testing.T) {
	for mode := 1; mode <= 3; mode++ {
		for _, order := range []uint64{2, 3} {
			atomics := map[bool]bool{}
			for _, s := range find(t, "gfx942", order, "streamK", fmt.Sprint(mode)) {
				atomics[!s.is("deterministic")] = true
				t.Run(fmt.Sprintf("mode %d/order %d/%s", mode, order, s), func(t *testing.T) {
					for _, c := range [][2]int{{1, 1}, {1, 3}, {1, 4}, {1, 11}, {1, 37}, {3, 5}, {3, 9}} {
						checkStreamCall(t, s.run(t, streamCall(s, c[0], c[1])))
					}
				})
			}
			if len(atomics) != 2 {
				t.Errorf("mode %d lacks a fixture with atomics, or one without", mode)
			}
		}
	}
}

// checkStreamCall looks at a call that has run. The simulator has held it to the stated workspace.
func checkStreamCall(t *testing.T, c *call) {
	t.Helper()
	launches, workspace := "gemm", 0
	switch {
	case !c.is("deterministic"):
		launches = "Cijk_S gemm"
	case 6*c.batch%c.computeUnits != 0:
		sumBytes := map[string]int{"Float": 4, "Int32": 4, "Double": 8}[c.Properties["computeType"]]
		launches, workspace = "WSFlags gemm", c.computeUnits*(c.number("tileM")*c.number("tileN")*sumBytes+4)
	}
	if got := c.launched(t); got != launches || len(c.scratch) != workspace {
		t.Fatalf("%+v: launched %s on %d bytes, not %s on %d", c.gemm, got, len(c.scratch), launches, workspace)
	}
	if flags := c.scratch[max(workspace-4*c.computeUnits, 0):]; !bytes.Equal(flags, make([]byte, len(flags))) {
		t.Errorf("%+v: the flags end as %v", c.gemm, flags)
	}
}

// The other tests fill the workspace with garbage. That proves something only if a call without WSFlags then goes wrong.
func TestStreamKNeedsItsFlagsCleared(t *testing.T) {
	s := find(t, "gfx942", 1, "streamK", "1", "deterministic", "true")[0]
	c := s.prepare(t, streamCall(s, 1, 11))
	if c.Launch(0, must(s.Plan(s.Name+"_gemm"))(t), c.args) == nil && c.compare() == nil {
		t.Error("the GEMM kernel alone was right")
	}
}

// There are more flags to clear than one workgroup of WSFlags has threads.
func TestStreamKOnAWholeDevice(t *testing.T) {
	s := find(t, "gfx942", 1, "streamK", "3", "deterministic", "true")[0]
	checkStreamCall(t, s.run(t, streamCall(s, 11, 304)))
}

func TestLibraryHasOneWSFlags(t *testing.T) {
	dir := fixtures(t, "gfx942")
	var definers []string
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*co")))(t) {
		file := must(elf.Open(path))(t)
		for _, symbol := range must(file.DynamicSymbols())(t) {
			if symbol.Name == "WSFlags" {
				definers = append(definers, filepath.Base(path))
			}
		}
		must(0, file.Close())(t)
	}
	if !slices.Equal(definers, []string{"Kernels.so-000-gfx942.hsaco"}) {
		t.Errorf("WSFlags is in %v", definers)
	}
	users := slices.DeleteFunc(manifests(t, dir), func(path string) bool {
		return !slices.ContainsFunc(must(launch.ReadManifest(path))(t).Kernels, func(k launch.Kernel) bool { return k.Symbol == "WSFlags" })
	})
	if len(users) < 2 {
		t.Errorf("only %v use WSFlags", users)
	}
}
