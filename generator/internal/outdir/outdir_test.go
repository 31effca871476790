package outdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
)

type tree map[string]string

func (files tree) write(t *testing.T, dir string) {
	for name, text := range files {
		testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

func (files tree) expect(t *testing.T, dir string) {
	t.Helper()
	got := tree{}
	testenv.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[name] = string(content(filepath.Join(dir, name)))
		}
		return err
	}))
	if diff := cmp.Diff(files, got); diff != "" {
		t.Error(diff)
	}
}

// library is in the YAML form that AMD's TensileCreateLibrary can write, with its list of files.
func library(prefix, code string) tree {
	return tree{
		"TensileLibrary_lazy_gfx942.yaml": "{solutions: [], library: {rows: [{library: {type: Placeholder, value: " + prefix + "}}]}}",
		prefix + ".yaml":                  code, prefix + "-xnack-.co": code, prefix + "_gfx942.hsaco": code, "Kernels.so-000-gfx942.hsaco": code,
		listFile: "/build/library/" + prefix + ".yaml\n",
	}
}

func withUsers(files tree) tree {
	files["Tensile/notes"], files["TensileLibrary_old.txt"] = "notes", "more"
	return files
}

// upToTheSwap gives a build whose stand-in has just taken the library's place.
func upToTheSwap(t *testing.T, out string) (*Folder, *change, *standIn) {
	withUsers(library("TensileLibrary_old", "1")).write(t, out+"/library")
	f, err := Open(t.Context(), out, Options{})
	testenv.Must(t, err)
	library("TensileLibrary_new", "2").write(t, f.Staging)
	c, err := f.plan(t.Context())
	testenv.Must(t, err)
	stand := newStandIn(t.Context(), f.library, f.Staging, c)
	withUsers(library("TensileLibrary_old", "1")).expect(t, out+"/library")
	testenv.Must(t, stand.swap())
	return f, c, stand
}

func TestKillInTheMiddleOfACommit(t *testing.T) {
	out := t.TempDir()
	killed, c, stand := upToTheSwap(t, out)
	c.install = c.install[:2]
	testenv.Must(t, c.apply(killed.Staging, stand.path))
	for _, lock := range killed.locks {
		testenv.Must(t, lock.Close())
	}
	want := withUsers(library("TensileLibrary_new", "2"))
	want.expect(t, out+"/library")

	next, err := Open(t.Context(), out, Options{})
	testenv.Must(t, err)
	testenv.Must(t, next.Close())
	want.expect(t, out+"/library")
	if entries, _ := os.ReadDir(out); len(entries) != 1 {
		t.Errorf("the next build left %v", entries)
	}
}

func TestFileWrittenDuringACommitStays(t *testing.T) {
	out := t.TempDir()
	f, c, stand := upToTheSwap(t, out)
	tree{"extop_gfx942.co": "late"}.write(t, out+"/library")
	testenv.Must(t, c.apply(f.Staging, stand.path))
	testenv.Must(t, stand.retire())
	testenv.Must(t, f.Close())
	want := withUsers(library("TensileLibrary_new", "2"))
	want["extop_gfx942.co"] = "late"
	want.expect(t, out+"/library")
}

func TestCanRenameTellsMountsApart(t *testing.T) {
	if canRename("/dev", "/dev/shm") || !canRename(t.TempDir(), t.TempDir()) {
		t.Error("canRename does not tell two mounts from one")
	}
}
