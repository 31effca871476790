package plan

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

// CustomKernels names each hand-written kernel after its file, as Tensile does.
func CustomKernels(paths []string) (map[string]string, error) {
	byName := map[string]string{}
	for _, path := range paths {
		name, ok := strings.CutSuffix(filepath.Base(path), ".s")
		if !ok {
			return nil, fmt.Errorf("%s: a custom kernel's file is its name and .s", path)
		}
		if other := byName[name]; other != "" && other != path {
			return nil, fmt.Errorf("custom kernel %s is in both %s and %s", name, other, path)
		}
		byName[name] = path
	}
	return byName, nil
}

var targetDirective = regexp.MustCompile(`(?m)^[ \t]*\.amdgcn_target[ \t]+"amdgcn-amd-amdhsa--(gfx[0-9a-f]+)[^"\n]*"`)

// EmitCustom prepares a hand-written kernel for linking with generated ones. It takes the target's features
// and their metadata version, since the HIP runtime merges a file's notes only if their versions agree.
// A kernel for another architecture gives an empty file.
func EmitCustom(t target.ID, path, assembly string) error {
	source, err := yamldoc.ReadFile(path)
	if err != nil {
		return err
	}
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	if declared := targetDirective.FindSubmatch(source); declared != nil && string(declared[1]) != t.Arch {
		return os.WriteFile(assembly, nil, 0o666)
	}
	source = targetDirective.ReplaceAllLiteral(source, fmt.Appendf(nil, `.amdgcn_target "amdgcn-amd-amdhsa--%s"`, t))
	start, end, err := logic.MetadataSpan(source)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var metadata map[string]any
	if err := yaml.Unmarshal(source[start:end], &metadata); err != nil || metadata == nil {
		return fmt.Errorf("%s: the metadata is not a YAML mapping: %v", path, err)
	}
	metadata["amdhsa.version"] = []int{1, 2}
	delete(metadata, "custom.config")
	rewritten, err := yaml.Marshal(metadata)
	if err != nil {
		return err
	}
	return os.WriteFile(assembly, slices.Concat(source[:start], []byte("---\n"), rewritten, []byte("...\n"), source[end:]), 0o666)
}
