// Package compat_test holds today's code to the promises of each folder in releases/.
package compat_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rules_rocm/internal/testenv"
)

// programs gives the name by which testenv knows each program.
var programs = map[string]string{"kernelgen": "KERNELGEN", "kernelcheck": "KERNELCHECK", "hipsim": "HIPSIM", "hipblaslt": "HIPBLASLT_TOOL"}

// eachRelease runs a test with each release's folder.
func eachRelease(t *testing.T, test func(t *testing.T, release string)) {
	for _, release := range glob(t, "releases/*") {
		t.Run(filepath.Base(release), func(t *testing.T) { test(t, release) })
	}
}

// glob fails if nothing matches, so that a lost fixture cannot make a test pass.
func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	return string(data)
}

func readJSON[T any](t *testing.T, path string) (value T) {
	t.Helper()
	testenv.Must(t, json.Unmarshal([]byte(read(t, path)), &value))
	return value
}

func command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Built(t, programs[program]), args...)
	cmd.Env = append(os.Environ(), "RULES_ROCM_LLVM="+testenv.LLVM(t))
	return cmd
}

// run returns all that a program printed, which must succeed.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := command(t, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}
