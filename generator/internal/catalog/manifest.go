package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/target"
	"rules_rocm/launch"
)

const manifestExtension = ".json"

// classicEntry is a classic solution in a record. Its size table and file names wait for the layout.
type classicEntry struct {
	Solution launch.Solution
	Kernels  []launch.Kernel
}

// EncodeClassic is Encode for a solution that is launched from a manifest, by the given name and steps.
func (e *Entry) EncodeClassic(name string, steps []launch.Kernel) ([]byte, error) {
	p, s := e.Problem, e.Solution
	entry := classicEntry{Solution: launch.Solution{Name: name, Properties: map[string]string{}}}
	multiplied := p.DataType
	if multiplied == logic.Float {
		multiplied = p.F32XdlMathOp
	}
	for key, value := range map[string]any{
		"problem": p.Name(), "typeA": p.DataTypeA, "typeB": p.DataTypeB, "typeD": p.DestDataType,
		"multiplyType": multiplied, "computeType": p.ComputeDataType,
		"transposeA": p.TransposeA, "transposeB": p.TransposeB, "stridedBatched": p.StridedBatched,
		"position": s.Position, "tileM": s.MacroTile0, "tileN": s.MacroTile1, "depthU": s.DepthU, "globalSplitU": s.GlobalSplitU, "streamK": s.StreamK,
		"deterministic": e.isDeterministic(), "cuCount": e.CUCount,
	} {
		entry.Solution.Properties[key] = fmt.Sprint(value)
	}
	for _, k := range steps {
		k.Name = name + "_" + k.Name
		entry.Kernels, entry.Solution.Kernels = append(entry.Kernels, k), append(entry.Solution.Kernels, k.Name)
	}
	return json.Marshal(entry)
}

// setClassicAside takes the classic parts out of those that hipBLASLt sees.
func (l *Layout) setClassicAside() error {
	for _, part := range l.Parts {
		if part.Classic {
			l.Classic = append(l.Classic, part)
		}
	}
	l.Parts = slices.DeleteFunc(l.Parts, func(part *Part) bool { return part.Classic })
	if len(l.Classic) > 0 && l.base.dir != "" {
		return fmt.Errorf("%s is classic logic, which hipBLASLt cannot load, so it cannot overlay a base library", l.Classic[0].Source)
	}
	return nil
}

// writeManifests writes one for each variant of the part's architecture, beside a copy of its code object.
func (p *Part) writeManifests(dir string) error {
	var encoded [][]byte
	if err := readRecord(p.Record, new(msgpack.RawMessage), &encoded); err != nil {
		return err
	}
	var errs []error
	for id, codeObject := range p.CodeObjects {
		m, err := p.manifest(id, encoded)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false) // expressions are full of < and &
		errs = append(errs, encoder.Encode(m), copyFile(codeObject, filepath.Join(dir, m.CodeObject)),
			os.WriteFile(filepath.Join(dir, p.Prefix+variantSuffixes[id.XNACK]+manifestExtension), text.Bytes(), 0o666))
	}
	return errors.Join(errs...)
}

func (p *Part) manifest(id target.ID, encoded [][]byte) (*launch.Manifest, error) {
	variant := variantSuffixes[id.XNACK]
	m := &launch.Manifest{Version: launch.Version, Target: id.String(), CodeObject: p.Prefix + variant + ".co"}
	for _, text := range encoded {
		var entry classicEntry
		if err := json.Unmarshal(text, &entry); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Record, err)
		}
		for _, k := range entry.Kernels {
			if slices.Contains(p.Helpers, k.Symbol) {
				k.CodeObject = helperFile(id.Arch, variant)
			}
			m.Kernels = append(m.Kernels, k)
		}
		m.Solutions = append(m.Solutions, entry.Solution)
	}
	for _, g := range p.Groups {
		for _, r := range g.Table {
			s := &m.Solutions[r.Entry]
			s.TunedFor = append(s.TunedFor, map[string]int{"m": r.Size[0], "n": r.Size[1], "batch": r.Size[2], "k": r.Size[3]})
		}
	}
	return m, nil
}

// Manifests lists the paths of the manifests that classic logic gave the library in dir.
func Manifests(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "TensileLibrary_") && strings.HasSuffix(name, manifestExtension) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

// Checksums gives the checksum of each of a manifest's kernels, by name. It fails if dir lacks one of them.
func Checksums(dir string, m *launch.Manifest) (_ map[string]uint32, err error) {
	files, checksums := map[string]*codeobject.File{}, map[string]uint32{}
	for _, k := range m.Kernels {
		name, symbol := cmp.Or(k.CodeObject, m.CodeObject), cmp.Or(k.Symbol, k.Name)
		if files[name] == nil {
			if files[name], err = codeobject.Open(filepath.Join(dir, name)); err != nil {
				return nil, err
			}
			defer func() { err = errors.Join(err, files[name].Close()) }()
		}
		if !files[name].HasKernel(symbol) {
			return nil, fmt.Errorf("%s does not define kernel %s", name, symbol)
		}
		if checksums[k.Name], err = files[name].Checksum(symbol); err != nil {
			return nil, err
		}
	}
	return checksums, nil
}

func verifyManifests(ctx context.Context, dir string) error {
	paths, err := Manifests(dir)
	return errors.Join(err, parallel.Each(ctx, runtime.GOMAXPROCS(0), len(paths), func(i int) error {
		m, err := launch.ReadManifest(paths[i])
		if err != nil {
			return err
		}
		if _, err := Checksums(dir, m); err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(paths[i]), err)
		}
		return nil
	}))
}
