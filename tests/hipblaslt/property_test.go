package hipblaslt_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipblaslt"
)

var (
	combinations = flag.Int("combinations", 48, "how many random combinations to try")
	first        = flag.Int("first", 0, "the number of the first combination")
	seed         = flag.Uint64("seed", 1, "the seed of the combinations and of their data")
	release      = flag.String("release", "", "try the combinations on this `version` of hipBLASLt only")
)

const combinationsPerLibrary = 100

// Whatever kernelgen builds without a warning is the host's choice for some request, and right.
// Anything else gets a message with a file and a line.
func TestWhatBuildsIsChosenAndRight(t *testing.T) {
	var versions []string
	for _, r := range hipblaslt.Releases {
		versions = append(versions, r.Version)
	}
	if *release != "" {
		versions = []string{*release}
	}
	built := 0
	for _, set := range drawLibraries() {
		for _, library := range buildQuietOnes(t, set) {
			built += len(library.members)
			for _, version := range versions {
				library.check(t, version)
			}
		}
	}
	t.Logf("%d of %d combinations built without a message", built, *combinations)
	if *combinations >= 24 && built < *combinations/4 {
		t.Error("too few were built for the test to mean much")
	}
}

// drawLibraries shares the combinations among libraries, so that no two groups of the same types meet.
func drawLibraries() (sets [][]combination) {
	for number := *first; number < *first+*combinations; number++ {
		c := drawCombination(*seed, number)
		competes := func(other combination) bool { return c.grouped && other.grouped && c.types == other.types }
		at := slices.IndexFunc(sets, func(set []combination) bool {
			return len(set) < combinationsPerLibrary && !slices.ContainsFunc(set, competes)
		})
		if at < 0 {
			at, sets = len(sets), append(sets, nil)
		}
		sets[at] = append(sets[at], c)
	}
	return sets
}

// A builtLibrary holds combinations that drew no message.
type builtLibrary struct {
	dir     string
	members []combination
}

var locatedMessage = regexp.MustCompile(`(combination\d+\.yaml):\d+.*`)

// buildQuietOnes leaves out each combination that draws a located message, and builds the others.
func buildQuietOnes(t *testing.T, set []combination) []builtLibrary {
	t.Helper()
	// check finds most messages without building anything.
	for _, verb := range []string{"check", "create-library"} {
		if len(set) == 0 {
			return nil
		}
		library, messages, err := runKernelgen(t, verb, set)
		quiet := slices.Clone(set)
		for _, message := range locatedMessage.FindAllStringSubmatch(messages, -1) {
			t.Log(message[0])
			quiet = slices.DeleteFunc(quiet, func(c combination) bool { return c.file() == message[1] })
		}
		switch {
		case verb == "check":
			set = quiet
		case len(quiet) < len(set):
			return buildQuietOnes(t, quiet)
		case err == nil && !strings.Contains(messages, "warning"):
			return []builtLibrary{{library, set}}
		case len(set) == 1:
			t.Errorf("%v: the message has no file and line:\n%s", set[0], messages)
		default:
			failed := t.Failed()
			halves := append(buildQuietOnes(t, set[:len(set)/2]), buildQuietOnes(t, set[len(set)/2:])...)
			if failed == t.Failed() && len(set) == countMembers(halves) {
				t.Errorf("combinations that build apart do not build together:\n%s", messages)
			}
			return halves
		}
	}
	return nil
}

func countMembers(libraries []builtLibrary) (count int) {
	for _, l := range libraries {
		count += len(l.members)
	}
	return count
}

func runKernelgen(t *testing.T, verb string, set []combination) (library, messages string, err error) {
	t.Helper()
	logic, out := t.TempDir(), t.TempDir()
	args := []string{verb}
	for _, c := range set {
		args = append(args, filepath.Join(logic, c.file()))
		testenv.Must(t, os.WriteFile(args[len(args)-1], []byte(c.logic()), 0o644))
	}
	if verb == "create-library" {
		args = []string{verb, logic, out, "HIP", "--architecture=gfx942"}
	}
	cmd := exec.Command(testenv.Built(t, "KERNELGEN"), args...)
	cmd.Env = append(os.Environ(), "RULES_ROCM_LLVM="+testenv.LLVM(t))
	printed, err := cmd.CombinedOutput()
	return filepath.Join(out, "library"), string(printed), err
}

func (l builtLibrary) check(t *testing.T, version string) {
	t.Helper()
	host := simulated(t, version, "gfx942", l.dir)
	host.Options.Seed = *seed
	outcomes := checkLibrary(t, host)
	for _, c := range l.members {
		at := slices.IndexFunc(outcomes, func(o hostcheck.Outcome) bool { return slices.Contains(o.Solution.Rows, c.size()) })
		if at < 0 {
			t.Errorf("%v: the library lacks it", c)
			continue
		}
		o := outcomes[at]
		if o.Reach == hostcheck.Listed {
			o.Faults = append(o.Faults, errors.New("it is never the first choice"))
		}
		if err := errors.Join(o.Faults...); err != nil {
			t.Errorf("on %s, %v:\n%v", host.Install.Version, c, err)
		}
	}
}
