package outdir

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/launch"
)

// The files of a library may be those of any release, ours or AMD's, so they are read only for the names in them.

var (
	masterName  = regexp.MustCompile(`^(TensileLibrary(?:_lazy)?(?:_(gfx[0-9a-f]+))?)\.(dat|yaml)$`)
	mappingName = regexp.MustCompile(`^TensileLiteLibrary_lazy_(gfx[0-9a-f]+_)?Mapping\.dat$`)
	archAtEnd   = regexp.MustCompile(`_(gfx[0-9a-f]+)$`)
)

// nameSet may also hold names that no file has.
type nameSet map[string]bool

// tensileFiles returns the names of the catalogs and manifests in dir, and of all that they lead a host to.
// Those in the subfolder of an architecture start with that.
func tensileFiles(dir string) (nameSet, error) {
	names, err := namedIn(dir)
	folders, listErr := archFolders(dir)
	errs := []error{err, listErr}
	for _, arch := range folders {
		if !catalog.Exists(filepath.Join(dir, arch, catalog.Format101.MappingFile(arch))) {
			continue // no build lays out a folder so
		}
		inner, err := namedIn(filepath.Join(dir, arch))
		for name, isNamed := range inner {
			names[filepath.Join(arch, name)] = isNamed
		}
		errs = append(errs, err)
	}
	names[listFile] = isList(filepath.Join(dir, listFile), names)
	return names, errors.Join(errs...)
}

func namedIn(dir string) (nameSet, error) {
	entries, err := os.ReadDir(dir)
	names := nameSet{}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), catalog.Compressed)
		path := filepath.Join(dir, name)
		if match := masterName.FindStringSubmatch(name); match != nil {
			if master := readCatalog(path); master != nil {
				names[name] = true
				names.addCodeObjects(match[1], match[2])
				names.addPlaceholders(master["library"], match[2], filepath.Ext(name))
			}
		} else if mappingName.MatchString(name) && (isRegular(path) || isRegular(path+catalog.Compressed)) {
			names.addMapping(path)
		} else if m := readManifest(path); m != nil {
			names[name], names[m.CodeObject] = true, true
			arch, _, _ := strings.Cut(m.Target, ":")
			names.addHelpers(arch)
		}
	}
	for _, name := range slices.Collect(maps.Keys(names)) {
		if filepath.Ext(name) == ".dat" {
			names[name+catalog.Compressed] = names[name]
		}
	}
	return names, err
}

func (names nameSet) addMapping(path string) {
	mapping, err := catalog.ReadMapping(path)
	names[filepath.Base(path)] = err == nil
	for _, prefix := range mapping {
		if arch := archAtEnd.FindStringSubmatch(prefix); arch != nil {
			names[prefix+".dat"], names[catalog.MasterFile(arch[1])] = true, true
			names.addCodeObjects(prefix, arch[1])
		}
	}
}

func (names nameSet) addHelpers(arch string) {
	for _, variant := range catalog.VariantSuffixes {
		names[catalog.HelperFile(arch, variant)] = true
	}
}

// addCodeObjects adds the files in which a host looks for the kernels of a catalog.
func (names nameSet) addCodeObjects(prefix, arch string) {
	names.addHelpers(arch)
	for _, variant := range catalog.VariantSuffixes {
		for _, ending := range []string{variant + ".co", variant + ".hsaco", "_" + arch + variant + ".hsaco"} {
			names[prefix+ending] = true
		}
	}
}

// addPlaceholders searches a node of a master catalog. One that is for several architectures names them in its rows.
func (names nameSet) addPlaceholders(node any, arch, extension string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			names.addPlaceholders(item, arch, extension)
		}
	case map[string]any:
		switch value, _ := node["value"].(string); node["type"] {
		case "Placeholder":
			names[value+extension] = true
			names.addCodeObjects(value, arch)
		case "Processor":
			names.addHelpers(value)
			names["TensileLibrary_"+value+".co"] = true
		}
		for _, child := range node {
			names.addPlaceholders(child, arch, extension)
		}
	}
}

// readCatalog returns nil for a file that is no catalog.
func readCatalog(path string) (root map[string]any) {
	unmarshal, data := msgpack.Unmarshal, content(path)
	if filepath.Ext(path) == ".yaml" {
		unmarshal = yaml.Unmarshal
	} else if isRegular(path + catalog.Compressed) {
		data, _ = catalog.ReadFile(path)
	}
	if unmarshal(data, &root) != nil || root["library"] == nil || root["solutions"] == nil && root["solutions_index"] == nil {
		return nil
	}
	return root
}

// readManifest returns nil for a file that is not a library's launch manifest, under the name that its build gave it.
func readManifest(path string) *launch.Manifest {
	stem, isJSON := strings.CutSuffix(filepath.Base(path), ".json")
	if !isJSON || !strings.HasPrefix(stem, "TensileLibrary_") {
		return nil
	}
	var m launch.Manifest
	if json.Unmarshal(content(path), &m) != nil || m.CodeObject != stem+".co" {
		return nil
	}
	return &m
}

// isOrphan reports whether a file is a catalog or a code object of Tensile's that nothing names any more.
func isOrphan(path string) bool {
	if name := filepath.Base(path); !strings.HasPrefix(name, "TensileLibrary_") && !strings.HasPrefix(name, "Kernels.so-") {
		return false
	}
	const machineOffset, amdgpu = 18, "\xe0\x00"
	start, _ := ends(path)
	isAMDGPU := strings.HasPrefix(start, "\x7fELF") && strings.HasPrefix(start[min(machineOffset, len(start)):], amdgpu)
	return isAMDGPU || readCatalog(path) != nil
}
