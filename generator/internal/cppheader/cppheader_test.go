package cppheader_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/generator/internal/cppheader"
	"rules_rocm/internal/hipprogram"
	"rules_rocm/launch"
)

// awkward would end a C++ string or comment, or join two lines, if it were not escaped.
const awkward = "x \"; */ \n#error ??/ é\x011 \\"

func manifest() *launch.Manifest {
	k := launch.Kernel{
		Name: "first",
		Parameters: []launch.Parameter{
			{Name: "x", Type: launch.I64}, {Name: "class", Type: launch.I32}, {Name: "r", Type: launch.F32},
			{Name: "scratch", Type: launch.Pointer}, {Name: "zeroedScratch", Type: launch.Pointer},
		},
		WorkgroupSize: [3]int{64, 2, 1},
		Workgroups:    [3]launch.Expression{"max(class, 0)", "2", "1"},
		DynamicLDS:    "(class & 7) * 16",
		Scratch:       "max(class, 0) * 4",
		ZeroedScratch: "x & 3",
		Predicates:    []launch.Predicate{{Holds: "class != 5 || r < 0", Reason: awkward}, {Holds: "100 / class != 100", Reason: "not 0 or 1"}},
	}
	offset := 0
	for _, a := range []launch.Argument{
		{Type: launch.Pointer, Value: "scratch + 16"}, {Type: launch.U32, Value: "class + 3"}, {Type: launch.I32, Value: "-class"},
		{Type: launch.I64, Value: "x * class - x / (class - 4) + x % (class - 4)"}, {Type: launch.I64, Value: "ceilDiv(x, class)"},
		{Type: launch.I64, Value: "x << (class + 2) >> 1 | min(x, 9)"}, {Type: launch.U32, Value: "bitLength(x) + choose(!(x >= 0) && x <= -2, 1 << 31, 0)"},
		{Type: launch.F32, Value: "r * 0.1 + class / 2"}, {Type: launch.F64, Value: "choose(r > class, x, r / 3 - 1e-3)"},
	} {
		a.Name, a.Offset = awkward, offset
		offset += a.Type.Size()
		k.Arguments = append(k.Arguments, a)
	}
	second := launch.Kernel{Name: "second", WorkgroupSize: [3]int{1, 1, 1}, Workgroups: [3]launch.Expression{"1", "1", "1"}}
	return &launch.Manifest{Version: launch.Version, Target: "gfx942", CodeObject: "a b.co", Kernels: []launch.Kernel{k, second},
		Solutions: []launch.Solution{{Name: "plan", Properties: map[string]string{awkward: awkward}, Kernels: []string{"first", "second"}}}}
}

const program = `#include <cstdio>
#include "library.h"
#include "library.h"

void show(std::int64_t x, int c, float r) {
  my_library::plan_ a{x, c, r, (void *)256, (void *)512};
  rules_rocm::Plan p = plan(a);
  if (!p.status.ok()) std::printf("refused %%zu", p.failedPredicates.size());
  else std::printf("%%zu %%zu", scratchSize(a).bytes, scratchSize(a).zeroedBytes);
  for (const auto &i : p.invocations) {
    std::printf(" %%s [%%u %%u %%u] [%%u %%u %%u] %%u ", i.kernel, i.workgroups[0], i.workgroups[1], i.workgroups[2],
                i.workgroupSize[0], i.workgroupSize[1], i.workgroupSize[2], i.dynamicLds);
    for (unsigned char byte : i.arguments) std::printf("%%02x", byte);
  }
  std::printf("\n");
}

int main() {
%s
  std::string message = plan(my_library::plan_{0, 5, 0.5, nullptr, nullptr}).status.message;
  std::fwrite(message.data(), 1, message.size(), stdout);
}
`

func show(plan *launch.Plan, args launch.Args) string {
	invocations, err := plan.Invocations(args)
	if refusal, ok := err.(*launch.Refusal); ok {
		return fmt.Sprint("refused ", len(refusal.Failed))
	} else if err != nil {
		return "refused 0"
	}
	scratch, _ := plan.Scratch(args)
	line := fmt.Sprint(scratch.Bytes, scratch.ZeroedBytes)
	for _, i := range invocations {
		line += fmt.Sprintf(" %s %v %v %d %x", i.Kernel, i.Workgroups, i.WorkgroupSize, i.DynamicLDS, i.Arguments)
	}
	return line
}

func TestHeaderPlansAsPackageLaunchDoes(t *testing.T) {
	m := manifest()
	header, err := cppheader.Write("my-library", m)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := m.Plan("plan")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var calls, want strings.Builder
	for range 300 {
		x, class, r := int64(random.Uint64())>>random.IntN(64), random.IntN(14)-5, float64(random.IntN(64)-32)/4
		fmt.Fprintf(&calls, "  show(%d, %d, %v);\n", x, class, r)
		fmt.Fprintln(&want, show(plan, launch.Args{"x": x, "class": class, "r": r, "scratch": 256, "zeroedScratch": 512}))
	}
	for _, outcome := range []string{"refused 0", "refused 1", " first ", "0 1 second"} {
		if !strings.Contains(want.String(), outcome) {
			t.Errorf("no case has the outcome %q", outcome)
		}
	}
	want.WriteString(plan.Check(launch.Args{"class": 5, "r": 0.5}).Error())

	dir := t.TempDir()
	for name, text := range map[string]string{"library.h": header, "main.cpp": fmt.Sprintf(program, &calls)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := strings.Split(hipprogram.Run(t, filepath.Join(dir, "main.cpp"), dir), "\n")
	for i, line := range strings.Split(want.String(), "\n") {
		if i >= len(got) || got[i] != line {
			t.Fatalf("line %d: C++ prints\n%q\nand Go\n%q", i+1, append(got, "")[i], line)
		}
	}
}

// The stand-in runtime poses as a gfx942 that reports no xnack+.
func TestPlansFollowTheDevice(t *testing.T) {
	on := func(target string, threads int) *launch.Manifest {
		k := launch.Kernel{Name: "k", WorkgroupSize: [3]int{threads, 1, 1}, Workgroups: [3]launch.Expression{"1", "1", "1"}}
		solutions := []launch.Solution{{Name: "k", Kernels: []string{"k"}}}
		return &launch.Manifest{Version: launch.Version, Target: target, CodeObject: "k.co", Kernels: []launch.Kernel{k}, Solutions: solutions}
	}
	text := "#include <cstdio>\n"
	for name, manifests := range map[string][]*launch.Manifest{
		"own":     {on("gfx9-4-generic", 1), on("gfx90a", 2), on("gfx942", 3)},
		"generic": {on("gfx942:xnack+", 4), on("gfx9-4-generic", 5), on("gfx1100", 6)},
		"other":   {on("gfx90a", 7), on("gfx950", 8)},
	} {
		header, err := cppheader.Write(name, manifests...)
		if err != nil {
			t.Fatal(err)
		}
		text += strings.Replace(header, "#pragma once", "", 1)
	}
	text += `int main() {
  std::printf("%u %u %s", plan(own::k{}).invocations[0].workgroupSize[0], plan(generic::k{}).invocations[0].workgroupSize[0],
              plan(other::k{}).status.message.c_str());
}`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.cpp"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := hipprogram.Run(t, filepath.Join(dir, "main.cpp"), dir); !strings.HasPrefix(got, "3 5 k: the library was not built for gfx942") {
		t.Errorf("got %q", got)
	}
	if _, err := cppheader.Write("k", on("gfx90a", 1), manifest()); err == nil || !strings.Contains(err.Error(), "separate libraries") {
		t.Errorf("targets with different solutions give %v", err)
	}
}
