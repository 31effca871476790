package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
)

const classicLogic = `[{MinimumRequiredVersion: 4.36.0}, mine, gfx942, [], {DataType: 0, TransposeB: false},
  [{ThreadTile: [2, 2], WorkGroup: [8, 8, 1], DepthU: 8}], [2, 3, 0, 1], [[[64, 64, 1, 64], [0, 1.0]]], null]`

var gridLogic = strings.Replace(smallLogic, "Equality", "GridBased", 1)

// describe gives all that can be seen of each of the named files under dir, and of what is under those.
func describe(t *testing.T, dir string, names ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, name := range names {
		testenv.Must(t, filepath.WalkDir(filepath.Join(dir, name), func(path string, _ fs.DirEntry, err error) error {
			testenv.Must(t, err)
			info, err := os.Lstat(path)
			testenv.Must(t, err)
			data, _ := os.ReadFile(path)
			link, _ := os.Readlink(path)
			stat := info.Sys().(*syscall.Stat_t)
			found[path] = fmt.Sprint(info.Mode(), info.ModTime(), stat.Ino, stat.Nlink, link, string(data))
			return nil
		}))
	}
	return found
}

func list(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	testenv.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func write(t *testing.T, dir string, files ...string) {
	t.Helper()
	testenv.Must(t, os.CopyFS(dir, os.DirFS(folder(t, files...))))
}

func TestUsersFilesStayAsTheyAre(t *testing.T) {
	out := t.TempDir()
	library := filepath.Join(out, "library")
	create(t, 0, folder(t, "a.yaml", smallLogic, "b.yaml", classicLogic), out)
	manifests, err := filepath.Glob(library + "/*.json")
	testenv.Must(t, err)
	manifest, err := os.ReadFile(manifests[0])
	testenv.Must(t, errors.Join(err, os.Remove(out+"/report.json"), os.Remove(out+"/report.html")))
	files := []string{
		"library/TensileNotes.md", "notes", "library/TensileBackup/deep/old.dat", "old", "library/Tensile_tuned.yaml", gridLogic,
		"library/TensileLibrary_lazy_gfx90a.dat", "no catalog", "library/Kernels.so-000-gfx90a.hsaco", "mine",
		"library/TensileLibrary_copy.json", string(manifest), "library/TensileManifest.txt", "to do", "library/.hidden", "",
		"build_tmp/logic.yaml", smallLogic, "report.json", `{"version":1,"files":[]}`, "report.html", "<html></html>\n",
	}
	write(t, out, files...)
	theirs := []string{"library/TensileBackup", "build_tmp", "library/TensileLink", "library/broken", "library/hard"}
	for pair := range slices.Chunk(files, 2) {
		theirs = append(theirs, pair[0])
	}
	testenv.Must(t, errors.Join(
		os.Symlink("TensileBackup", library+"/TensileLink"), os.Symlink("nowhere", library+"/broken"),
		os.Link(library+"/TensileBackup/deep/old.dat", library+"/hard"), os.Chmod(library+"/TensileNotes.md", 0o400),
		os.Chmod(library+"/TensileBackup", 0o750), os.Chtimes(library+"/TensileBackup/deep", time.Unix(1, 0), time.Unix(2, 0)), os.Chmod(library, 0o711),
	))
	before := describe(t, out, theirs...)
	folderBefore, err := os.Stat(library)
	testenv.Must(t, err)

	for range 2 {
		wantText(t, create(t, 0, library+"/Tensile_tuned.yaml", out, "--keep-build-tmp"),
			"report.json was not written by a build", "/report.1.json\n", "/report.1.html\n", "/build_tmp.1\n")
	}
	wantSame(t, before, describe(t, out, theirs...))
	wantSame(t, "build_tmp build_tmp.1 library report.1.html report.1.json report.html report.json", list(t, out))
	if after, err := os.Stat(library); err != nil || !os.SameFile(folderBefore, after) || after.Mode() != folderBefore.Mode() {
		t.Error("the library is another folder, or has another mode")
	}

	for _, name := range theirs {
		testenv.Must(t, os.RemoveAll(filepath.Join(out, name)))
	}
	fresh := t.TempDir()
	create(t, 0, folder(t, "Tensile_tuned.yaml", gridLogic), fresh)
	wantSame(t, digests(t, fresh+"/library"), digests(t, library))
}

func TestUsersFileWithOneOfOurNamesStopsTheBuild(t *testing.T) {
	out := folder(t, "library/Kernels.so-000-gfx942.hsaco", "mine")
	before := describe(t, out, "library")
	wantText(t, create(t, 1, folder(t, "a.yaml", smallLogic), out), "library/Kernels.so-000-gfx942.hsaco, which is a file that no build wrote")
	wantSame(t, before, describe(t, out, "library"))
	wantSame(t, "library", list(t, out))
}

// The catalogs are AMD's, and each code object is an empty stand-in.
func TestAMDsLibraryIsReplaced(t *testing.T) {
	shipped, err := filepath.Glob(filepath.Join(testenv.HipBLASLt(t), "usr/lib/*/hipblaslt/library/*"))
	testenv.Must(t, err)
	out := t.TempDir()
	library, stay := out+"/library/", []string{}
	testenv.Must(t, os.Mkdir(library, 0o777))
	for _, path := range shipped {
		name := filepath.Base(path)
		if strings.Contains(name, "_lazy_") {
			testenv.Must(t, os.Symlink(path, library+name))
		} else {
			testenv.Must(t, os.WriteFile(library+name, nil, 0o666))
		}
		if strings.HasPrefix(name, "extop_") || strings.HasPrefix(name, "hipblaslt") {
			stay = append(stay, name)
		}
	}
	create(t, 0, folder(t, "a.yaml", smallLogic), out)
	left := slices.DeleteFunc(slices.Sorted(maps.Keys(digests(t, library))), func(name string) bool {
		return strings.Contains(name, "gfx942") || strings.Contains(name, "Mapping")
	})
	wantSame(t, stay, left)
}

func TestKeptSourcesAreOursUntilTheyChange(t *testing.T) {
	logic, out := folder(t, "a.yaml", smallLogic), t.TempDir()
	for range 2 {
		wantText(t, create(t, 0, logic, out, "--keep-build-tmp"), "/build_tmp\n")
	}
	if sources, _ := filepath.Glob(out + "/build_tmp/*/*/*.s"); len(sources) == 0 {
		t.Error("no assembly was kept")
	}
	create(t, 0, logic, out)
	wantSame(t, "library report.html report.json", list(t, out))

	create(t, 0, logic, out, "--keep-build-tmp")
	write(t, out, "build_tmp/gfx942/edited.s", "s_nop 0")
	before := describe(t, out, "build_tmp")
	create(t, 0, logic, out)
	wantSame(t, before, describe(t, out, "build_tmp"))
}

func TestLibraryIsALink(t *testing.T) {
	otherFileSystem, err := os.MkdirTemp("/dev/shm", "kernelgen")
	testenv.Must(t, err)
	defer os.RemoveAll(otherFileSystem)
	for _, elsewhere := range []string{t.TempDir(), otherFileSystem} {
		out, target := t.TempDir(), elsewhere+"/not/yet"
		testenv.Must(t, os.Symlink(target, out+"/library"))
		create(t, 0, folder(t, "a.yaml", smallLogic), out)
		create(t, 0, folder(t, "a.yaml", gridLogic), out)
		if link, _ := os.Readlink(out + "/library"); link != target {
			t.Errorf("the link leads to %q", link)
		}
		if names := list(t, target); !strings.Contains(names, "GridBased") || strings.Contains(names, "Equality") {
			t.Errorf("%s has %s", target, names)
		}
		wantSame(t, "yet", list(t, elsewhere+"/not"))
	}
}

func TestOutputInsideTheLogicWithAwkwardPaths(t *testing.T) {
	const awkward = `-@%d %% $x'"[*]\é,=`
	plain := t.TempDir()
	create(t, 0, folder(t, awkward+".yaml", smallLogic, "b.yaml", classicLogic), plain)
	t.Chdir(folder(t, awkward+"/"+awkward+".yaml", smallLogic, "b.yaml", classicLogic))
	for range 2 {
		create(t, 0, ".", "./"+awkward, "--keep-build-tmp")
	}
	wantSame(t, digests(t, plain+"/library"), digests(t, awkward+"/library"))
	wantText(t, kernelgen(t, 0, "check", "."), "4 solutions in 2 files")
}

func TestBaseInsideTheOutput(t *testing.T) {
	out, tuned := t.TempDir(), folder(t, "tuned.yaml", gridLogic)
	create(t, 0, folder(t, "a.yaml", smallLogic), out+"/build_tmp")
	base := out + "/build_tmp/library"
	for _, version := range []string{"first", "second"} {
		testenv.Must(t, os.WriteFile(base+"/extop_gfx942.co", []byte(version), 0o666))
		before := describe(t, out, "build_tmp")
		create(t, 0, tuned, out, "--base", base)
		wantSame(t, before, describe(t, out, "build_tmp"))
		wantSame(t, digests(t, base)["extop_gfx942.co"], digests(t, out+"/library")["extop_gfx942.co"])
	}
	create(t, 0, tuned, out)
	if names := list(t, out+"/library"); strings.Contains(names, "extop") || strings.Contains(names, "Equality") {
		t.Errorf("copies of the base's files are left: %s", names)
	}

	before := describe(t, base, "extop_gfx942.co", "Kernels.so-000-gfx942.hsaco")
	create(t, 0, tuned, out+"/build_tmp", "--base", base)
	wantSame(t, before, describe(t, base, "extop_gfx942.co", "Kernels.so-000-gfx942.hsaco"))
	wantText(t, list(t, base), "_000_gfx942.dat", "_001_gfx942.dat")
}

func TestLinkedFoldersAreRead(t *testing.T) {
	top := folder(t, "logic/own/a.yaml", smallLogic, "logic/Experimental/tried/c.yaml", smallLogic,
		"shared/b.yaml", smallLogic, "beside.yaml", "[", "outputs/d.json", "[")
	for link, target := range map[string]string{
		"logic/first": "../shared", "logic/second.yaml": "../shared", "logic/again": "own", "logic/own/loop": "..", "logic/up": "..",
		"shared/back": "../logic", "logic/broken": "nowhere", "logic/bazel-bin": "../outputs", "logic/promoted": "Experimental/tried",
	} {
		testenv.Must(t, os.Symlink(target, filepath.Join(top, link)))
	}
	t.Chdir(top)
	for filter, want := range map[string]string{
		"*": "logic/first/b.yaml logic/own/a.yaml logic/promoted/c.yaml", "again/*": "logic/again/a.yaml",
	} {
		paths, err := selectLogic("logic", filter, false)
		testenv.Must(t, err)
		wantSame(t, want, strings.Join(paths, " "))
	}
	wantText(t, kernelgen(t, 0, "check", "logic"), "9 solutions in 3 files")
}

func TestCommandNamedNULL(t *testing.T) {
	dir := folder(t, "a.yaml", "commands: [{name: NULL, tensors: {EOF: {type: f32, sizes: [NULL]}, t: {type: f32, sizes: [NULL]}}, stores: {t: EOF}}]")
	t.Chdir(dir)
	kernelgen(t, 0, "kernel-library", "--target=gfx942", "--name=INT_MAX", "--manifest=m", "--header=h", "--hip=hip", "--assembly=s", "a.yaml")
	header, err := os.ReadFile("h")
	testenv.Must(t, err)
	wantText(t, string(header), "namespace INT_MAX_ {", "struct NULL_ {", "*EOF_{};", " NULL_{};")
}
