package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/hosts"
)

// offering is all that a library has for one problem type and device, however that is spread over files.
type offering struct {
	solutions map[string]catalog.Listing // by name
	code      map[string]uint32          // by kernel name
	rows      map[string]string          // from a table's kind and a size to a solution's name
}

// Diff lists, a line each, what a user of the library in newDir would find changed from the one in oldDir.
// File names and solution indices are no part of that.
func Diff(ctx context.Context, oldDir, newDir string) ([]string, error) {
	oldSurvey, oldErr := hosts.Survey(ctx, oldDir)
	newSurvey, newErr := hosts.Survey(ctx, newDir)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return nil, err
	}
	oldFiles, newFiles := slices.Clone(oldSurvey.Parts), slices.Clone(newSurvey.Parts)
	// An overlay shares hundreds of large files with its base, and they need not be decoded.
	shared := map[string]bool{}
	for _, p := range oldFiles {
		if i := slices.IndexFunc(newFiles, func(q catalog.Surveyed) bool { return q.Prefix == p.Prefix }); i >= 0 {
			shared[p.Prefix] = maps.Equal(fileChecksums(p, oldDir), fileChecksums(newFiles[i], newDir))
		}
	}
	isShared := func(p catalog.Surveyed) bool { return shared[p.Prefix] }
	before, oldErr := readOfferings(ctx, oldDir, slices.DeleteFunc(oldFiles, isShared))
	after, newErr := readOfferings(ctx, newDir, slices.DeleteFunc(newFiles, isShared))
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	var lines []string
	for _, purpose := range keysOfBoth(before, after) {
		if changes := compare(before[purpose], after[purpose]); len(changes) > 0 {
			lines = append(append(lines, purpose), changes...)
		}
	}
	manifestChanges, manifestErr := compareManifests(oldDir, newDir)
	helperChanges, err := compareHelpers(oldDir, newDir)
	return slices.Concat(lines, manifestChanges, helperChanges), errors.Join(manifestErr, err)
}

// fileChecksum is 0 for a file that is absent.
func fileChecksum(path string) uint32 {
	data, _ := os.ReadFile(path)
	return crc32.ChecksumIEEE(data)
}

func fileChecksums(p catalog.Surveyed, dir string) map[string]uint32 {
	found := map[string]uint32{".dat": fileChecksum(p.Catalog(dir)), catalog.Compressed: fileChecksum(p.Catalog(dir) + catalog.Compressed)}
	for variant, path := range p.CodeObjects {
		found[variant] = fileChecksum(path)
	}
	return found
}

func keysOfBoth[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func readOfferings(ctx context.Context, dir string, files []catalog.Surveyed) (map[string]offering, error) {
	offerings := map[string]offering{}
	for _, p := range files {
		c, err := catalog.Read(p.Catalog(dir))
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		checksums, err := kernelChecksums(p.CodeObjects, c)
		if err != nil {
			return nil, err
		}
		names, owners := map[int]string{}, map[int]offering{}
		for _, s := range c.Solutions {
			purpose := p.Arch + " " + s.Purpose()
			if offerings[purpose].solutions == nil {
				offerings[purpose] = offering{map[string]catalog.Listing{}, map[string]uint32{}, map[string]string{}}
			}
			o := offerings[purpose]
			o.solutions[s.Name], o.code[s.KernelName] = s, checksums[s.KernelName]
			names[s.Index], owners[s.Index] = s.Name, o
		}
		for _, table := range c.Tables {
			for i, key := range table.Keys {
				if rows, row := owners[table.Indices[i]].rows, fmt.Sprint(table.Kind, " ", key); rows[row] == "" {
					rows[row] = names[table.Indices[i]]
				}
			}
		}
	}
	return offerings, nil
}

// kernelChecksums sums over the variants. Kernels in a compressed bundle all get 0.
func kernelChecksums(codeObjects map[string]string, c *catalog.Catalog) (map[string]uint32, error) {
	checksums := map[string]uint32{}
	for _, path := range codeObjects {
		file, err := codeobject.Open(path)
		if errors.Is(err, codeobject.ErrBundle) {
			continue
		}
		if err != nil {
			return nil, err
		}
		errs, done := []error{}, map[string]bool{}
		for _, s := range c.Solutions {
			if !done[s.KernelName] && file.HasKernel(s.KernelName) {
				checksum, err := file.Checksum(s.KernelName)
				checksums[s.KernelName] += checksum
				done[s.KernelName], errs = true, append(errs, err)
			}
		}
		if err := errors.Join(append(errs, file.Close())...); err != nil {
			return nil, err
		}
	}
	return checksums, nil
}

func compare(before, after offering) []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf("  "+format, args...)) }
	for _, name := range keysOfBoth(before.solutions, after.solutions) {
		old, wasThere := before.solutions[name]
		updated, isThere := after.solutions[name]
		switch {
		case !wasThere:
			add("+ solution %s", name)
		case !isThere:
			add("- solution %s", name)
		default:
			if changes := old.Changes(updated); len(changes) > 0 {
				add("~ solution %s: %s", name, strings.Join(changes, ", "))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before.code)) {
		if checksum, kept := after.code[name]; kept && checksum != before.code[name] {
			add("~ kernel %s: its code differs", name)
		}
	}
	for _, row := range keysOfBoth(before.rows, after.rows) {
		switch old, updated := before.rows[row], after.rows[row]; {
		case old == "":
			add("+ %s: %s", row, updated)
		case updated == "":
			add("- %s: %s", row, old)
		case old != updated:
			add("~ %s: %s -> %s", row, old, updated)
		}
	}
	return lines
}

func compareHelpers(oldDir, newDir string) ([]string, error) {
	var checksums [2]map[string]uint32
	for i, dir := range []string{oldDir, newDir} {
		folders, err := catalog.Folders(dir)
		if err != nil {
			return nil, err
		}
		checksums[i] = map[string]uint32{}
		for _, folder := range folders {
			entries, err := os.ReadDir(filepath.Join(dir, folder))
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				if strings.HasPrefix(entry.Name(), "Kernels.so-") {
					checksums[i][entry.Name()] = fileChecksum(filepath.Join(dir, folder, entry.Name()))
				}
			}
		}
	}
	var lines []string
	for _, name := range keysOfBoth(checksums[0], checksums[1]) {
		if checksums[0][name] != checksums[1][name] {
			lines = append(lines, name+": the helper kernels differ")
		}
	}
	return lines, nil
}
