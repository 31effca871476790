package hipruntime

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed shim.c.in
var shimSource string

const (
	soname         = "libamdhip64.so.6"
	socketVariable = "RULES_ROCM_HIPSIM_SOCKET"
)

// aliases are the names that a linker, ROCm 7's programs and ROCm SMI's users ask for.
var aliases = []string{"libamdhip64.so", "libamdhip64.so.7", "librocm_smi64.so.1", "librocm_smi64.so.7"}

// buildShim writes the shared library into dir, under each name that a linker or loader asks for.
func buildShim(llvm, dir string, im imports, start string) error {
	work, err := os.MkdirTemp("", "hipruntime")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()

	var source strings.Builder
	source.WriteString(`#define START_COMMAND ""`)
	for _, b := range []byte(start) {
		fmt.Fprintf(&source, ` "\%o"`, b)
	}
	fmt.Fprintf(&source, "\n#define SOCKET_VARIABLE %q\n%s", socketVariable, shimSource)
	for number, name := range slices.Concat(functionNames, im.lacking()) {
		fmt.Fprintf(&source, "FORWARD(%d, %s)\n", number, name)
	}
	object := filepath.Join(work, "shim.o")
	if err := runTool(llvm, source.String(), "clang", "--target=x86_64-linux-gnu", "-O1", "-fPIC", "-ffreestanding",
		"-fno-stack-protector", "-nostdinc", "-c", "-o", object, "-x", "c", "-"); err != nil {
		return err
	}
	versions := filepath.Join(work, "versions")
	if err := os.WriteFile(versions, []byte(im.versionScript()), 0o644); err != nil {
		return err
	}
	if err := runTool(llvm, "", "ld.lld", "-shared", "-soname", soname, "--version-script", versions,
		"-o", filepath.Join(dir, soname), object); err != nil {
		return err
	}
	for _, alias := range slices.Concat(aliases, im.names) {
		if err := os.Symlink(soname, filepath.Join(dir, alias)); err != nil && !os.IsExist(err) {
			return err
		}
	}
	return nil
}

func runTool(llvm, input, tool string, args ...string) error {
	cmd := exec.Command(filepath.Join(llvm, "bin", tool), args...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the stand-in HIP runtime: %s: %w\n%s", tool, err, output)
	}
	return nil
}
