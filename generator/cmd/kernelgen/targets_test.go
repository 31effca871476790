package main

import (
	"path/filepath"
	"strings"
	"testing"
)

const threadLogic = `ArchitectureName: gfx1030
LibraryType: FreeSize
ProblemType: {DataType: S}
Solutions: [{WorkGroup: [8, 8, 1], ThreadTile: [2, 2], DepthU: 8}]
`

func TestLogicForASibling(t *testing.T) {
	dir := folder(t, "a.yaml", threadLogic)
	wantText(t, kernelgen(t, 1, "check", "--target=gfx1031", dir), "no logic file has a solution for target gfx1031")
	wantText(t, kernelgen(t, 0, "check", "--target=gfx1031", "--logic-from=gfx1031=gfx1030", dir), "1 solution in 1 file")
	wantText(t, kernelgen(t, 0, "check", "--target=gfx10-3-generic", dir), "1 solution in 1 file")
	wantText(t, kernelgen(t, 2, "check", "--logic-from=gfx1031", dir), "as in gfx1031=gfx1030")
}

func TestADevicesOwnCodeWinsOverGenericCode(t *testing.T) {
	out := t.TempDir()
	create(t, 0, folder(t, "a.yaml", threadLogic), out, "--architecture=gfx10-3-generic;gfx1030")
	files := digests(t, filepath.Join(out, "library"))
	helpers := func(arch string) string { return files["Kernels.so-000-"+arch+".hsaco"] }
	if helpers("gfx1031") == "" || helpers("gfx1031") != helpers("gfx1036") || helpers("gfx1030") == helpers("gfx1031") {
		t.Errorf("gfx1031 to gfx1036 must share code that is not gfx1030's, and the files are %v", files)
	}
}

func TestOldFilesMeanTheirGPUsOwnFloat8(t *testing.T) {
	const old = `MinimumRequiredVersion: 4.33.0
ArchitectureName: ARCH
LibraryType: FreeSize
ProblemType: {DataType: [11, F8], DestDataType: H, ComputeDataType: S}
Solutions: [{MatrixInstruction: [16, 16, DEPTH, 1], MIWaveTile: [1, 1], MIWaveGroup: [1, 1]}]
`
	for arch, test := range map[string]struct{ depth, name string }{"gfx942": {"32", "_F8NHS_"}, "gfx1201": {"16", "_F8HS_"}} {
		dir := folder(t, "a.yaml", strings.NewReplacer("ARCH", arch, "DEPTH", test.depth).Replace(old))
		wantText(t, kernelgen(t, 0, "names", dir), test.name)
		wantText(t, kernelgen(t, 0, "check", dir), "1 solution in 1 file")
	}
}
