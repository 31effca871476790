package memo

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"rules_rocm/internal/testenv"
)

func TestSparesServeOnlyAnUnchangedFile(t *testing.T) {
	var store Store
	path, dir := filepath.Join(t.TempDir(), "output"), t.TempDir()
	nothing := func() error { return nil }
	for i, step := range []struct {
		name             string
		before           func() error
		digest, settings string
		want             int // the step whose file comes back
	}{
		{"the first time", nothing, "1", "a", 0},
		{"the same again", nothing, "1", "a", 0},
		{"its source has changed", nothing, "2", "a", 2},
		{"other settings", nothing, "2", "b", 3},
		{"the earlier settings", nothing, "2", "a", 4},
		{"a user has written to it", func() error { return os.WriteFile(path, []byte("mine"), 0o666) }, "2", "a", 5},
		{"the spares are gone", func() error { return os.RemoveAll(dir) }, "2", "a", 6},
		{"the same once more", nothing, "2", "a", 6},
		{"no digest", nothing, "", "a", 8},
		{"no digest again", nothing, "", "a", 9},
	} {
		testenv.Must(t, step.before())
		testenv.Must(t, os.RemoveAll(path))
		spares, err := SparesIn(store.With(t.Context(), map[string]string{"source": step.digest}), dir)
		testenv.Must(t, err)
		testenv.Must(t, spares.Write(path, step.settings, []string{"source"}, func(path string) error { return os.WriteFile(path, fmt.Append(nil, i), 0o666) }))
		if got, err := os.ReadFile(path); string(got) != fmt.Sprint(step.want) {
			t.Errorf("%s: got %q, %v; want %d", step.name, got, err, step.want)
		}
	}
}

func TestDropUnusedLeavesOtherFiles(t *testing.T) {
	var store Store
	dir := t.TempDir()
	for _, name := range []string{"old" + spareExtension, "notes.txt"} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	spares, err := SparesIn(store.With(t.Context(), nil), dir)
	testenv.Must(t, err)
	testenv.Must(t, spares.DropUnused())
	if left, err := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "notes.txt" {
		t.Errorf("left %v, %v; want notes.txt alone", left, err)
	}
}
