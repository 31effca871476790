package logic

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"rules_rocm/internal/testenv"
)

// These fields shape no generated kernel. WorkGroup and ThreadTile do through the tile, which is compared.
var unwritten = cmpopts.IgnoreFields(Solution{}, "Places", "Position", "NotFollowed", "InternalSupportParams", "NumElementsPerBatchStore", "AdaptiveGemmGSUA", "ActivationFused")

func TestWrittenKeysGiveTheSameSolutions(t *testing.T) {
	var paths []string
	for _, pattern := range []string{"bench/*.yaml", "rocblas/*/*.yaml", "hipblaslt/gfx942/Equality/*.yaml"} {
		found, err := filepath.Glob(filepath.Join(testenv.Data(t, "corpus"), pattern))
		testenv.Must(t, err)
		paths = append(paths, found...)
	}
	compared := 0
	for _, path := range paths {
		file, err := Read(path, Options{SkipUnsupported: true})
		testenv.Must(t, err)
		for _, g := range file.Groups {
			for i, s := range g.Solutions {
				if i%8 != 0 || s.Unsupported != "" || s.CustomKernelName != "" {
					continue
				}
				draft := Draft{Architecture: "gfx942", LibraryType: FreeSize, Problem: g.Problem.Keys(), Solutions: []Keys{s.Keys(&g.Problem, 64)}}
				again, err := Parse("written", []byte(draft.Head()+draft.Body()), Options{Strict: true})
				testenv.Must(t, err)
				testenv.Must(t, again.Diagnostics.Err())
				if diff := cmp.Diff(g.Problem, again.Groups[0].Problem) + cmp.Diff(s, again.Groups[0].Solutions[0], unwritten); diff != "" {
					t.Fatalf("%s: solution %d (-read +written):\n%s", path, s.Position, diff)
				}
				compared++
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d solutions were compared", compared)
	}
}
