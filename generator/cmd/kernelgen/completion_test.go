package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/internal/version"
)

func printed(t *testing.T, args ...string) string {
	t.Helper()
	var out, messages strings.Builder
	if status := run(context.Background(), console{&out, &messages}, args); status != 0 {
		t.Fatalf("kernelgen %q: status %d\n%s", args, status, &messages)
	}
	return out.String()
}

func TestVersion(t *testing.T) {
	if got := printed(t, "--version"); got != "kernelgen "+version.Release+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestCompletionOffersEveryFlagThatHelpLists(t *testing.T) {
	for _, v := range verbs {
		want := []string{"--help"}
		for line := range strings.Lines(printed(t, v.name, "--help")) {
			if strings.HasPrefix(line, "  --") {
				want = slices.Insert(want, len(want)-1, strings.Fields(line)[0])
			}
		}
		if got := strings.Fields(printed(t, "complete", "--", v.name, "--")); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", v.name, got, want)
		}
	}
}

func TestBashCompletes(t *testing.T) {
	script := filepath.Join(t.TempDir(), "completion.bash")
	testenv.Must(t, os.WriteFile(script, []byte(printed(t, "completion", "bash")), 0o666))
	for line, want := range map[string]string{
		"kernelgen cre":                          "create-library",
		"kernelgen --v":                          "--version",
		"kernelgen check a.yaml --stri":          "--strict",
		"kernelgen check --target=gfx95":         "gfx950",
		"kernelgen create-library --host roc":    "rocblas",
		"kernelgen create-library --no-enumerat": "",
		"kernelgen check ":                       "",
		"kernelgen check -- --stri":              "",
	} {
		const press = `. "$0"; COMP_LINE=$2 COMP_POINT=${#2}; _kernelgen "$1"; printf %s "${COMPREPLY[*]}"`
		got, err := exec.Command("bash", "-c", press, script, testenv.Built(t, "KERNELGEN"), line).CombinedOutput()
		if err != nil || string(got) != want {
			t.Errorf("%q completes to %q, want %q (%v)", line, got, want, err)
		}
	}
}
