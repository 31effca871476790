package launch_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
)

func fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func planOf(t *testing.T, name string) (*launch.Manifest, *launch.Plan) {
	t.Helper()
	manifest, err := launch.ReadManifest("testdata/counting.json")
	testenv.Must(t, err)
	plan, err := manifest.Plan(name)
	testenv.Must(t, err)
	return manifest, plan
}

func TestKernelsFromAssemblyRunInOrder(t *testing.T) {
	llvm := testenv.LLVM(t)
	codeObject, err := launch.Assemble(llvm, "gfx942", fixture(t, "counting.s"))
	testenv.Must(t, err)
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "counting.co"), codeObject, 0o644))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "counting.json"), fixture(t, "counting.json"), 0o644))
	device, err := simulator.NewDevice("gfx942", simulator.Options{})
	testenv.Must(t, err)
	library, err := launch.Open(simulated.Device{Device: device, LLVM: llvm}, filepath.Join(dir, "counting.json"))
	testenv.Must(t, err)

	const n = 128
	args := launch.Args{"n": n, "start": -5, "factor": 3, "scratch": device.Alloc(4 * n)}
	expect := func(factor int) {
		t.Helper()
		data, err := device.Bytes(args["scratch"].(uint64), 4*n)
		testenv.Must(t, err)
		for i := range n {
			if got := int32(binary.LittleEndian.Uint32(data[4*i:])); int(got) != factor*(i-5) {
				t.Fatalf("element %d is %d, want %d", i, got, factor*(i-5))
			}
		}
	}
	solution, err := library.Plan("multiples")
	testenv.Must(t, err)
	testenv.Must(t, library.Launch(0, solution, args))
	expect(3)
	second, err := library.Plan("scale")
	testenv.Must(t, err)
	_, err = library.Time(0, second, args)
	testenv.Must(t, err)
	expect(9)
}

func TestAssemblyErrorsAreLocated(t *testing.T) {
	if _, err := launch.Assemble(testenv.LLVM(t), "gfx942", []byte("s_nop 0\nv_nonsense v0\n")); err == nil || !strings.Contains(err.Error(), ":2:1: error") {
		t.Errorf("got %v", err)
	}
}

// recorder is a device that notes what it is asked.
type recorder struct{ calls []string }

func (r *recorder) Load([]byte) (launch.Module, error) { return r, nil }

func (r *recorder) Time(stream launch.Stream, enqueue func() error) (time.Duration, error) {
	r.calls = append(r.calls, fmt.Sprint("start ", stream))
	defer func() { r.calls = append(r.calls, "stop") }()
	return time.Second, enqueue()
}

func (r *recorder) Launch(stream launch.Stream, i launch.Invocation) error {
	r.calls = append(r.calls, fmt.Sprintf("%s %d %v %x", i.Kernel, stream, i.Workgroups, i.Arguments))
	return nil
}

func TestDeviceGetsTheStreamAndThePackedArguments(t *testing.T) {
	manifest, plan := planOf(t, "multiples")
	device := &recorder{}
	library, err := launch.Load(device, manifest, nil)
	testenv.Must(t, err)
	elapsed, err := library.Time(7, plan, launch.Args{"n": uint8(128), "start": -2, "factor": 3, "scratch": uintptr(0x1234)})
	testenv.Must(t, err)
	testenv.Must(t, library.Launch(8, plan, launch.Args{"n": 64, "start": 0, "factor": 1, "scratch": 1}))
	if err := library.Launch(9, plan, launch.Args{"n": 64, "start": 0, "scratch": 1}); err == nil {
		t.Error("a launch with no factor was accepted")
	}
	want := []string{
		"start 7", "count 7 [2 1 1] 3412000000000000feffffff", "scale 7 [2 1 1] 341200000000000003000000", "stop",
		"count 8 [1 1 1] 010000000000000000000000", // a factor of 1 empties the second grid
	}
	if !slices.Equal(device.calls, want) || elapsed != time.Second {
		t.Errorf("got %q and %v, want %q", device.calls, elapsed, want)
	}
}

func TestScratchIsTheMostThatAKernelNeeds(t *testing.T) {
	_, plan := planOf(t, "multiples")
	if got, err := plan.Scratch(launch.Args{"n": 64}); err != nil || got != (launch.Scratch{Bytes: 256}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRefusalNamesEachFailedPredicateOnce(t *testing.T) {
	_, plan := planOf(t, "multiples")
	var refusal *launch.Refusal
	err := plan.Check(launch.Args{"n": 65, "factor": 0})
	want := "multiples: n must be whole waves (n = 65); the products must fit (factor = 0, n = 65)"
	if !errors.As(err, &refusal) || len(refusal.Failed) != 2 || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestWrongArgs(t *testing.T) {
	_, plan := planOf(t, "multiples")
	for _, c := range []struct {
		name  string
		value any
		want  string
	}{
		{"n", -64, "parameter n has type u32, which cannot hold -64"},
		{"n", 64.0, "cannot hold 64 (float64)"},
		{"start", uint64(1) << 63, "parameter start has type i32"},
		{"start", "1", "cannot hold 1 (string)"},
		{"start", nil, "cannot hold <nil>"},
		{"scratch", 0, "scratch must point to 256 bytes"},
	} {
		args := launch.Args{"n": 64, "start": 0, "factor": 2, "scratch": 8}
		args[c.name] = c.value
		if _, err := plan.Invocations(args); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s = %v: got %v, want %q", c.name, c.value, err, c.want)
		}
	}
}

func TestBadManifests(t *testing.T) {
	good := string(fixture(t, "counting.json"))
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2, "new": 0`, "has version 2"},
		{`"target"`, `"targets"`, `unknown field "targets"`},
		{`counting.co`, `../counting.co`, "beside the manifest"},
		{`"name": "scale"`, `"name": "count"`, "two kernels are named count"},
		{`"name": "multiples"`, `"name": "count"`, "has the name of a kernel"},
		{`"name": "multiples"`, `"name": "a b"`, "cannot be a name"},
		{`["count", "scale"]`, `["count", "sale"]`, `no kernel "sale"`},
		{`"name": "n", "type": "u32"`, `"name": "n", "type": "i64"`, "n is both i64 and u32"},
		{`"name": "n", "type": "u32"`, `"name": "n", "type": "u8"`, `no type "u8"`},
		{`"offset": 8`, `"offset": 4`, "overlaps"},
		{`"value": "start"`, `"value": "start * 0.5"`, "it is a real number, not an integer"},
		{`"n % 64 == 0"`, `"n % 64"`, "it is an integer, not a condition"},
		{`"4 * n"`, `"4 * m"`, "m is not a parameter"},
		{`"scratch": "4 * n"`, `"zeroedScratch": "4 * n"`, "no pointer parameter"},
		{`[64, 1, 1]`, `[64, 32, 1]`, "1 to 1024 work-items"},
		{`[64, 1, 1]`, `[64]`, "1 to 1024 work-items"},
		{`"solutions"`, `,`, "not a manifest"},
	} {
		if _, err := launch.ParseManifest([]byte(strings.Replace(good, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzParseManifest(f *testing.F) {
	f.Add(fixture(f, "counting.json"), 64)
	f.Fuzz(func(t *testing.T, data []byte, value int) {
		manifest, err := launch.ParseManifest(data)
		if err != nil {
			return
		}
		for _, s := range manifest.Solutions {
			plan, err := manifest.Plan(s.Name)
			testenv.Must(t, err)
			args := launch.Args{}
			for _, p := range plan.Parameters() {
				args[p.Name] = value
			}
			if invocations, err := plan.Invocations(args); err != nil && invocations != nil {
				t.Errorf("launches came with the error %v", err)
			}
		}
	})
}
