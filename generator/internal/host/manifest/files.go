package manifest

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

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hipblaslt"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/target"
	"rules_rocm/launch"
)

const manifestExtension = ".json"

// Arrange implements host.Contract. Only reports show the indices.
func (h Host) Arrange(ctx context.Context, l *library.Library) error {
	parts := l.PartsBy(h.Name())
	if len(parts) > 0 && l.Base != "" {
		return fmt.Errorf("%s is classic logic, which hipBLASLt cannot load, so it cannot overlay a base library", parts[0].Source)
	}
	err := hipblaslt.NameFiles(ctx, parts, func(prefix string) bool {
		return slices.ContainsFunc(l.Parts, func(p *library.Part) bool { return p.Writer != h.Name() && p.Prefix == prefix })
	})
	l.Number(parts)
	return err
}

// Write implements host.Contract. The library's own host writes the helpers.
func (h Host) Write(ctx context.Context, l *library.Library, dir string, _ map[target.ID]string) error {
	parts := l.PartsBy(h.Name())
	return parallel.Each(ctx, runtime.GOMAXPROCS(0), len(parts), func(i int) error { return writePart(l, parts[i], dir) })
}

// writePart writes a manifest for each variant of the part's architecture, beside its code object.
func writePart(l *library.Library, p *library.Part, dir string) error {
	encoded, err := p.Entries()
	if err != nil {
		return err
	}
	var errs []error
	for id, codeObject := range p.CodeObjects {
		m, err := describePart(p, id, encoded)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false) // expressions are full of < and &
		errs = append(errs, encoder.Encode(m), l.Include(codeObject)(filepath.Join(dir, m.CodeObject)),
			os.WriteFile(filepath.Join(dir, p.Prefix+catalog.VariantSuffixes[id.XNACK]+manifestExtension), text.Bytes(), 0o666))
	}
	return errors.Join(errs...)
}

func describePart(p *library.Part, id target.ID, encoded [][]byte) (*launch.Manifest, error) {
	variant := catalog.VariantSuffixes[id.XNACK]
	m := &launch.Manifest{Version: launch.Version, Target: id.String(), CodeObject: p.Prefix + variant + ".co"}
	for _, text := range encoded {
		var entry entry
		if err := json.Unmarshal(text, &entry); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Record, err)
		}
		for _, k := range entry.Kernels {
			if slices.Contains(p.Helpers, k.Symbol) {
				k.CodeObject = catalog.HelperFile(id.Arch, variant)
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

// Paths lists the paths of the manifests that classic logic gave the library in dir.
func Paths(dir string) ([]string, error) {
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

// Verify implements host.Contract.
func (Host) Verify(ctx context.Context, dir string) error {
	paths, err := Paths(dir)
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
