// Package bazelw_test shows what bazelw does with what a machine has. Scripts take the place of Bazel and the installers.
package bazelw_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

const (
	debian = "ID=debian\nVERSION_ID=12\n"
	fedora = "ID=fedora\nVERSION_ID=42\n"

	online  = `echo "own bazel: $* with ${RULES_ROCM_LLVM:-no LLVM} and ${RULES_ROCM_HIP:-no HIP}"`
	offline = `exit 32`
)

func TestWhatIsUsed(t *testing.T) {
	for name, c := range map[string]struct {
		system, bazel string
		rocm          bool
		setting       string
		want          []string
		fails         bool
	}{
		"both on Debian":        {system: debian, bazel: online, rocm: true, want: []string{"own bazel: build //a b with no LLVM and no HIP"}},
		"both elsewhere":        {system: fedora, bazel: online, rocm: true, want: []string{"own bazel: build //a b with no LLVM and no HIP"}},
		"an LLVM elsewhere":     {system: fedora, bazel: online, setting: "RULES_ROCM_LLVM=/llvm", want: []string{"with /llvm and no HIP"}},
		"neither elsewhere":     {system: fedora, fails: true, want: []string{"only on Debian 12", "Bazelisk", "ROCM_PATH"}},
		"no registry elsewhere": {system: fedora, bazel: offline, rocm: true, fails: true, want: []string{"cannot resolve modules", "Bazelisk"}},
		"no registry on Debian": {system: debian, bazel: offline, setting: "RULES_ROCM_LLVM=/llvm", fails: true, want: []string{"cannot resolve modules", "would install bazel="}},
		"no ROCm on Debian":     {system: debian, bazel: online, fails: true, want: []string{"Installing hip-", "going on without HIP", "Installing llvm-"}},
		"a wrong setting":       {system: debian, setting: "RULES_ROCM_REGISTRY=x", fails: true, want: []string{"local or public"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write := func(name, text string) { testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777)) }
			write("os-release", c.system)
			write("micromamba", "#!/bin/sh\nfor last; do :; done; echo would install $last; exit 1")
			write("apt-get", "#!/bin/sh\nexit 1")
			for _, program := range strings.Fields("awk bash cat cp dirname flock id mkdir mktemp rm sed sort touch uname") {
				path, err := exec.LookPath(program)
				testenv.Must(t, err)
				testenv.Must(t, os.Symlink(path, filepath.Join(dir, program)))
			}
			if c.bazel != "" {
				write("bazel", "#!/bin/sh\n"+c.bazel)
			}
			if c.rocm {
				testenv.Must(t, os.Mkdir(dir+"/rocm", 0o777))
			}
			cmd := exec.Command(testenv.Built(t, "BAZELW"), "build", "//a b")
			cmd.Env = []string{"PATH=" + dir, "RULES_ROCM_CACHE=" + dir + "/cache", "ROCM_PATH=" + dir + "/rocm", "RULES_ROCM_OS_RELEASE=" + dir + "/os-release"}
			cmd.Env = append(cmd.Env, strings.Fields(c.setting)...)
			output, err := cmd.CombinedOutput()
			for _, want := range c.want {
				if (err != nil) != c.fails || !strings.Contains(string(output), want) {
					t.Fatalf("want %q, got %v and\n%s", want, err, output)
				}
			}
		})
	}
}
