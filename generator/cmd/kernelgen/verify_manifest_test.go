package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
)

func TestVerifyManifestNamesAMissingKernel(t *testing.T) {
	codeObject, err := launch.Assemble(testenv.LLVM(t), "gfx942", nil)
	if err != nil {
		t.Fatal(err)
	}
	const manifest = `{"version": 1, "target": "gfx942", "codeObject": "k.co",
		"kernels": [{"name": "absent", "workgroupSize": [1, 1, 1], "workgroups": ["1", "1", "1"]}]}`
	dir := t.TempDir()
	for name, data := range map[string][]byte{"k.co": codeObject, "k.json": []byte(manifest)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var output strings.Builder
	stamp := filepath.Join(dir, "stamp")
	status := run(t.Context(), console{&output, &output}, []string{"verify-manifest", "--stamp", stamp, filepath.Join(dir, "k.json"), filepath.Join(dir, "k.co")})
	if _, err := os.Stat(stamp); status != 1 || err == nil || !strings.Contains(output.String(), "names kernel absent") {
		t.Errorf("status %d, stamp %v, output %q", status, err, &output)
	}
}
