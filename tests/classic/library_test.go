// Package classic tests classic Tensile logic from end to end: kernelgen builds it, and package launch runs it in the simulator.
package classic

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
)

// fixtureRoot holds the libraries that several tests share.
var fixtureRoot string

func TestMain(m *testing.M) {
	var err error
	if fixtureRoot, err = os.MkdirTemp("", "classic"); err != nil {
		panic(err)
	}
	m.Run()
	if err := os.RemoveAll(fixtureRoot); err != nil {
		panic(err)
	}
}

// kernelgen runs the generator, and returns all that it printed.
func kernelgen(t *testing.T, args ...string) (string, error) {
	t.Helper()
	command := exec.Command(testenv.Built(t, "KERNELGEN"), args...)
	command.Env = append(os.Environ(), "RULES_ROCM_LLVM="+testenv.LLVM(t))
	output, err := command.CombinedOutput()
	return string(output), err
}

// build builds logic under out, unless that has been done, and returns the library's folder.
func build(t *testing.T, logic, out string, flags ...string) string {
	t.Helper()
	dir := filepath.Join(out, "library")
	if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) {
		if output, err := kernelgen(t, append([]string{"create-library", "--strict", logic, out, "HIP"}, flags...)...); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	return dir
}

func fixtures(t *testing.T, arch string) string {
	t.Helper()
	return build(t, filepath.Join("testdata", arch), filepath.Join(fixtureRoot, arch))
}

func manifests(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s has no manifest: %v", dir, err)
	}
	return paths
}

// A library is a manifest that is open on a simulated device, with the hardware's rules checked.
type library struct {
	*launch.Library
	device *simulator.Device
	dir    string
}

func open(t *testing.T, path string, seed uint64) *library {
	t.Helper()
	device := must(simulator.NewDevice(must(launch.ReadManifest(path))(t).Target, simulator.Options{Seed: seed}))(t)
	return &library{must(launch.Open(simulated.Device{Device: device, LLVM: testenv.LLVM(t)}, path))(t), device, filepath.Dir(path)}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A solution is one of an open library's.
type solution struct {
	launch.Solution
	*library
}

func (l *library) solutions() []solution {
	var all []solution
	for _, s := range l.Solutions {
		all = append(all, solution{s, l})
	}
	return all
}

func (s solution) number(property string) int {
	n, _ := strconv.Atoi(s.Properties[property])
	return n
}

func (s solution) is(property string) bool { return s.Properties[property] == "true" }

func (s solution) String() string {
	return fmt.Sprintf("%s/%s", strings.TrimPrefix(s.Properties["problem"], "Cijk_"), s.Properties["position"])
}
