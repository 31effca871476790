package outdir

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"gopkg.in/yaml.v3"

	"rules_rocm/launch"
)

// The files of a library may be those of any release, ours or AMD's, so they are read only for the names in them.

const mappingFile = "TensileLiteLibrary_lazy_Mapping.dat"

var (
	masterName = regexp.MustCompile(`^(TensileLibrary(?:_lazy)?(?:_(gfx[0-9a-f]+))?)\.(dat|yaml)$`)
	archAtEnd  = regexp.MustCompile(`_(gfx[0-9a-f]+)$`)
	variants   = []string{"", "-xnack-", "-xnack+"}
)

// nameSet may also hold names that no file has.
type nameSet map[string]bool

// tensileFiles returns the names of the catalogs and manifests in dir, and of all that they lead a host to.
func tensileFiles(dir string) (nameSet, error) {
	entries, err := os.ReadDir(dir)
	names := nameSet{}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if match := masterName.FindStringSubmatch(name); match != nil {
			if master := readCatalog(path); master != nil {
				names[name] = true
				names.addCodeObjects(match[1], match[2])
				names.addPlaceholders(master["library"], match[2], filepath.Ext(name))
			}
		} else if m := readManifest(path); m != nil {
			names[name], names[m.CodeObject] = true, true
			arch, _, _ := strings.Cut(m.Target, ":")
			names.addHelpers(arch)
		}
	}
	var mapping map[int]string
	if msgpack.Unmarshal(content(filepath.Join(dir, mappingFile)), &mapping) == nil {
		names[mappingFile] = true
		for _, prefix := range mapping {
			if arch := archAtEnd.FindStringSubmatch(prefix); arch != nil {
				names[prefix+".dat"], names["TensileLibrary_lazy_"+arch[1]+".dat"] = true, true
				names.addCodeObjects(prefix, arch[1])
			}
		}
	}
	names[listFile] = isList(filepath.Join(dir, listFile), names)
	return names, err
}

func (names nameSet) addHelpers(arch string) {
	for _, variant := range variants {
		names["Kernels.so-000-"+arch+variant+".hsaco"] = true
	}
}

// addCodeObjects adds the files in which a host looks for the kernels of a catalog.
func (names nameSet) addCodeObjects(prefix, arch string) {
	names.addHelpers(arch)
	for _, variant := range variants {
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
func readCatalog(path string) (catalog map[string]any) {
	unmarshal := msgpack.Unmarshal
	if filepath.Ext(path) == ".yaml" {
		unmarshal = yaml.Unmarshal
	}
	if unmarshal(content(path), &catalog) != nil || catalog["library"] == nil || catalog["solutions"] == nil {
		return nil
	}
	return catalog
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
