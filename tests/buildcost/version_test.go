package buildcost_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

// A version is the rules and the generator of one commit.
type version struct {
	rules, kernelgen string
	hasStoredDigests bool // its workspaces tell Bazel to read them
}

func today(b *testing.B) version {
	return version{rules: filepath.Join(workspace.Source(b), "rules"), kernelgen: testenv.Built(b, "KERNELGEN")}
}

// fromHistory takes a commit from the checkout's Git history, and builds its generator.
func fromHistory(b *testing.B, commit string) version {
	dir, archive := b.TempDir(), filepath.Join(b.TempDir(), "commit.tar")
	v := version{rules: filepath.Join(dir, "rules"), kernelgen: filepath.Join(dir, "kernelgen")}
	workspace.Output(b, exec.Command("git", "-C", workspace.Checkout(b), "archive", "--output="+archive, commit))
	workspace.Output(b, exec.Command("tar", "-xf", archive, "-C", dir))
	workspace.Output(b, exec.Command("go", "build", "-C", dir, "-trimpath", "-o", v.kernelgen, "./generator/cmd/kernelgen"))
	return v
}

func (v version) newWorkspace(b *testing.B) *workspace.Workspace {
	w, rules := workspace.New(b), filepath.Join(workspace.RulesDir, "rules")
	testenv.Must(b, os.RemoveAll(w.Path(rules)))
	w.Copy(b, rules, v.rules)
	w.Copy(b, filepath.Join(workspace.RulesDir, "generator/cmd/kernelgen/prebuilt"), v.kernelgen)
	if v.hasStoredDigests {
		w.UseStoredDigests(b)
	}
	return w
}

// createLibrary returns the CPU seconds of a build without Bazel.
func (v version) createLibrary(b *testing.B, logicDir string) float64 {
	cmd := workspace.CreateLibraryCommand(b, logicDir, b.TempDir())
	cmd.Path = v.kernelgen
	workspace.Output(b, cmd)
	return cpuSeconds(cmd)
}

// cpuSeconds is the time of a command that has ended, and of its children.
func cpuSeconds(cmd *exec.Cmd) float64 {
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}
