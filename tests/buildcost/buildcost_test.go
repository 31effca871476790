// Package buildcost_test measures what AMD's logic costs to build, with the generator already built.
package buildcost_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

const label = "//logic:gfx942"

func BenchmarkBench(b *testing.B) {
	logicDir := testenv.Data(b, "corpus/bench")
	measure(b, logicDir)
	cmd := exec.Command(testenv.Built(b, "KERNELGEN"), "benchmark", "--llvm="+testenv.LLVM(b), logicDir)
	for _, figure := range createLibraryFigure.FindAllStringSubmatch(workspace.Output(b, cmd), -1) {
		row("create-library, "+figure[1], "%s", figure[2])
	}
}

var createLibraryFigure = regexp.MustCompile(`(CPU time|over LLVM alone) +(.*)`)

func BenchmarkAllGfx942(b *testing.B) { measure(b, unpackAll(b)) }

func unpackAll(b *testing.B) string {
	unpacked := b.TempDir()
	workspace.Output(b, exec.Command("tar", "-xf", testenv.Data(b, "corpus/gfx942-all.tar.xz"), "-C", unpacked))
	return unpacked
}

func row(measure, format string, values ...any) {
	fmt.Printf("%-32s %s\n", measure, fmt.Sprintf(format, values...))
}

func measure(b *testing.B, logicDir string) {
	w := workspace.New(b)
	largest := writePackage(b, w, logicDir)
	fmt.Printf("\n%s\n", b.Name())

	server := process(w.ServerPID(b))
	startUp := server.cpu(b)
	stopWatching := server.watchMemory()
	cold := spend(b, server, func() { w.Run(b, "build", label) })
	name, peak := stopWatching()
	row("Cold", "%.1f CPU s, with %.1f for the JVM's start and %.1f more in the server",
		(startUp.total() + cold.total()).Seconds(), startUp.total().Seconds(), cold.own.Seconds())
	row("Largest action's memory", "%d MB (%s)", peak/1e6, name)

	size, kernels := 0, 0
	workspace.EachFile(b, w.Path("bazel-bin/logic"), func(name string, data []byte) {
		size += len(data)
		if strings.HasPrefix(filepath.Base(name), "shard") && filepath.Ext(name) == ".s" {
			kernels += bytes.Count(data, []byte(".end_amdhsa_kernel"))
		}
	})
	row("Output tree", "%d kB a kernel (%d MB, %d kernels)", size/kernels/1e3, size/1e6, kernels)

	// Bazel's execution log would show that a kernel changed, but writing it adds a quarter to the time.
	codeObject := "bazel-bin/logic/_gfx942/gfx942/package/" + filepath.Base(largest) + "/kernels.co"
	repeat(b, server, "One solution edited", func() {
		before := w.Read(b, codeObject)
		w.Write(b, largest, strings.Replace(w.Read(b, largest), "PrefetchGlobalRead: 2", "PrefetchGlobalRead: 1", 1))
		if w.Run(b, "build", label); w.Read(b, codeObject) == before {
			b.Fatal("the edit changed no kernel")
		}
	})
	repeat(b, server, "Nothing edited", func() { w.Run(b, "build", label) })
}

// writePackage copies the logic into one package, has Gazelle fit the shard counts, and returns the largest file.
func writePackage(b *testing.B, w *workspace.Workspace, logicDir string) (largest string) {
	largestSize := 0
	workspace.EachFile(b, logicDir, func(name string, data []byte) {
		name = "logic/" + strings.ReplaceAll(name, "/", "_")
		w.Write(b, name, string(data))
		if len(data) > largestSize {
			largest, largestSize = name, len(data)
		}
	})
	gazelle := exec.Command(testenv.Built(b, "GAZELLE"), "-repo_root="+w.Dir, w.Path("logic"))
	workspace.Output(b, gazelle)
	const build = "logic/BUILD.bazel"
	w.Write(b, build, strings.Replace(w.Read(b, build), "targets =", "omit_missing_custom_kernels = True, targets =", 1))
	return largest
}

// repeat prints the medians of several builds.
func repeat(b *testing.B, server process, measure string, build func()) {
	const runs = 5
	var walls, cpus []time.Duration
	for range runs {
		start := time.Now()
		cpus = append(cpus, spend(b, server, build).total())
		walls = append(walls, time.Since(start))
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	row(measure, "%.2f s wall, %.2f CPU s (medians of %d)", walls[runs/2].Seconds(), cpus[runs/2].Seconds(), runs)
}
