package plan

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/logictest"
	"rules_rocm/internal/testenv"
)

const classicFile = `- {MinimumRequiredVersion: 4.36.0}
- aquavanjaram
- gfx942
- [Device 0049]
- {DataType: 4, DestDataType: 4, HighPrecisionAccumulate: true, TransposeA: true}
- - {MatrixInstruction: [32, 32, 8, 1], ThreadTile: [1, 64], WorkGroup: [64, 4, 1], DepthU: 32, GlobalSplitU: 2}
- [2, 3, 0, 1]
- [[[8, 8, 1, 8], [0, 1.0]]]
- null
`

var gfx942 = target.ID{Arch: "gfx942"}

func expandText(t *testing.T, text string, chosen host.Contract) (*Plan, error) {
	t.Helper()
	options := Options{Host: chosen}
	file, err := logic.Parse("f", []byte(text), options.Reading(gfx942))
	testenv.Must(t, err)
	return ExpandFile(file, gfx942, options)
}

func TestAManifestAdaptsClassicLogic(t *testing.T) {
	p, err := expandText(t, strings.Replace(classicFile, "Accumulate: true", "Accumulate: false", 1), hosts.Default)
	testenv.Must(t, err)
	if compute := p.Record.Groups[0].Problem.ComputeDataType; compute != logic.Float || p.Record.Writer != "manifest" {
		t.Errorf("halves are summed in %s, for %s", compute, p.Record.Writer)
	}
	p, err = expandText(t, strings.Replace(classicFile, "DestDataType: 4", "DestDataType: 0", 1), hosts.Default)
	testenv.Must(t, err)
	if got := p.Record.Provenance.Solutions[0].NotFollowed; !slices.Contains(got, "GlobalSplitUAlgorithm") {
		t.Errorf("a sum in D itself is reported as %v", got)
	}
}

func TestAHostsRefusalIsAtItsKey(t *testing.T) {
	for _, c := range [][3]string{
		{"TransposeA", "StochasticRounding: true, TransposeA", "f:5:85: StochasticRounding is not supported in classic logic"},
		{"GlobalSplitU: 2", "GlobalSplitU: -1", "f:6:111: solution 0: GlobalSplitU: -1 is not supported in classic logic"},
		{"DepthU", "GlobalSplitUAlgorithm: MultipleBufferSingleKernel, DepthU", "f:6:108: solution 0: GlobalSplitUAlgorithm: MultipleBufferSingleKernel is not"},
	} {
		if _, err := expandText(t, strings.Replace(classicFile, c[0], c[1], 1), hosts.Default); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q, got %v; want %q", c[1], err, c[2])
		}
	}
}

// failing is a host whose Adapt fails on a split K.
type failing struct {
	host.Contract
	err error
}

func (f failing) Adapt(e *host.Entry) error {
	if e.Solution.GlobalSplitU > 1 {
		return f.err
	}
	return f.Contract.Adapt(e)
}

func TestASweepDropsOnlyRefusals(t *testing.T) {
	const sweep = `BenchmarkProblems: [[{DataType: S}, {ForkParameters: {MatrixInstruction: [[16, 16, 4, 1, 1, 1, 1, 1, 1]], GlobalSplitU: [1, 2]}}]]`
	if p, err := expandText(t, sweep, failing{hosts.Default, refusal.Unsupported("no")}); err != nil || len(p.Record.Entries) != 1 {
		t.Errorf("a refusal leaves %d solutions, and %v", len(p.Record.Entries), err)
	}
	if _, err := expandText(t, sweep, failing{hosts.Default, errors.New("our fault")}); err == nil || !strings.Contains(err.Error(), "our fault") {
		t.Errorf("another error gives %v", err)
	}
}

// The solutions fill several batches. Some repeat an earlier one, and some are refused.
func TestJobsChangeNoOutput(t *testing.T) {
	var solutions strings.Builder
	for i := range 2*batchSize + 1 {
		fmt.Fprintf(&solutions, "  - {MatrixInstruction: [32, 32, 8, 1], ThreadTile: [1, 64], WorkGroup: [64, 4, 1], DepthU: %d, WorkGroupMapping: %d}\n", 32<<(i%7), 1+i%50)
	}
	text := strings.Replace(classicFile, "- [2, 3, 0, 1]", solutions.String()+"- [2, 3, 0, 1]", 1)
	outputs := func(jobs int) (all []string) {
		options := Options{Host: hosts.Default, SkipUnsupported: true, Jobs: jobs}
		file, err := logic.Parse("f", []byte(text), options.Reading(gfx942))
		testenv.Must(t, err)
		p, err := ExpandFile(file, gfx942, options)
		testenv.Must(t, err)
		var names []string
		for _, s := range p.Record.Provenance.Solutions {
			names = append(names, s.Name)
		}
		if kept := len(names); kept == 0 || len(p.Record.Provenance.Omitted) == 0 || len(slices.Compact(slices.Sorted(slices.Values(names)))) != kept {
			t.Fatalf("%d solutions were left out, and these names must differ: %v", len(p.Record.Provenance.Omitted), names)
		}
		dir := t.TempDir()
		out := Outputs{Record: filepath.Join(dir, "record"), Helpers: filepath.Join(dir, "helpers"), Shards: []string{filepath.Join(dir, "shard")}}
		testenv.Must(t, p.Write(out))
		for _, path := range []string{out.Record, out.Helpers, out.Shards[0]} {
			data, err := os.ReadFile(path)
			testenv.Must(t, err)
			all = append(all, string(data))
		}
		return append(all, p.Messages...)
	}
	if !slices.Equal(outputs(1), outputs(4)) {
		t.Error("the files or the messages differ between one job and four")
	}
}

func TestHostsDoNotCompose(t *testing.T) {
	var inputs []library.Input
	for _, name := range hosts.Names() {
		chosen, err := hosts.Lookup(name)
		testenv.Must(t, err)
		p, err := expandText(t, logictest.File{Solutions: 1}.String(), chosen)
		testenv.Must(t, err)
		inputs = append(inputs, library.Input{Record: filepath.Join(t.TempDir(), "record")})
		testenv.Must(t, p.Record.WriteFile(inputs[len(inputs)-1].Record))
	}
	if _, err := hosts.Arrange(t.Context(), inputs, ""); err == nil || !strings.Contains(err.Error(), "host hipblaslt-7.2, and other files for hipblaslt-7.1") {
		t.Error(err)
	}
}

func TestAFolderWithoutCatalogsOrManifestsIsNoLibrary(t *testing.T) {
	if err := hosts.Verify(t.Context(), nil, t.TempDir()); err == nil || !strings.Contains(err.Error(), "has no master catalog") {
		t.Error(err)
	}
}
