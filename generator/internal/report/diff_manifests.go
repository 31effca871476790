package report

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"rules_rocm/generator/internal/host/manifest"
	"rules_rocm/launch"
)

// launched is a solution of a manifest, with what its kernels' names stand for.
type launched struct {
	kernels  []launch.Kernel
	code     []uint32
	tunedFor []map[string]int
}

// readLaunched gives the solutions of a library's manifests by what they are for, and then by name.
func readLaunched(dir string) (map[string]map[string]*launched, error) {
	paths, err := manifest.Paths(dir)
	byPurpose := map[string]map[string]*launched{}
	for _, path := range paths {
		m, err := launch.ReadManifest(path)
		if err != nil {
			return nil, err
		}
		checksums, err := manifest.Checksums(dir, m)
		if err != nil {
			return nil, err
		}
		for _, s := range m.Solutions {
			purpose := fmt.Sprintf("%s classic %s", m.Target, s.Properties["problem"])
			if count := s.Properties["cuCount"]; count != "0" {
				purpose += " on " + count + " CUs"
			}
			if byPurpose[purpose] == nil {
				byPurpose[purpose] = map[string]*launched{}
			}
			l := &launched{tunedFor: s.TunedFor}
			for _, k := range m.Kernels {
				if slices.Contains(s.Kernels, k.Name) {
					l.kernels, l.code = append(l.kernels, k), append(l.code, checksums[k.Name])
				}
			}
			byPurpose[purpose][s.Name] = l
		}
	}
	return byPurpose, err
}

func compareManifests(oldDir, newDir string) ([]string, error) {
	before, oldErr := readLaunched(oldDir)
	after, newErr := readLaunched(newDir)
	var lines []string
	for _, purpose := range keysOfBoth(before, after) {
		var changes []string
		for _, name := range keysOfBoth(before[purpose], after[purpose]) {
			if format := launchedChange(before[purpose][name], after[purpose][name]); format != "" {
				changes = append(changes, "  "+fmt.Sprintf(format, name))
			}
		}
		if changes != nil {
			lines = append(append(lines, purpose), changes...)
		}
	}
	return lines, errors.Join(oldErr, newErr)
}

func launchedChange(old, updated *launched) (format string) {
	switch {
	case old == nil:
		return "+ solution %s"
	case updated == nil:
		return "- solution %s"
	case !reflect.DeepEqual(old.kernels, updated.kernels):
		return "~ solution %s: its launches differ"
	case !slices.Equal(old.code, updated.code):
		return "~ solution %s: its code differs"
	case !reflect.DeepEqual(old.tunedFor, updated.tunedFor):
		return "~ solution %s: its sizes differ"
	}
	return ""
}
