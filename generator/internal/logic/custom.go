package logic

import (
	"bytes"
	"errors"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// applyCustomConfig lays the custom.config in a hand-written kernel's metadata over the draft.
// A kernel that was not supplied is left for the caller to refuse or omit.
func (r *reader) applyCustomConfig(d *solutionDraft, problem *ProblemType) {
	path, supplied := r.options.CustomKernels[d.CustomKernelName]
	if !supplied {
		return
	}
	name := d.given["CustomKernelName"]
	config, err := r.customConfig(path)
	if err != nil {
		r.Errorf(name, "custom kernel: %v", err)
		return
	}
	inner := *r
	inner.Doc = &yamldoc.Doc{Path: path, Strict: r.Strict}
	fields, _ := inner.Fields(config, "custom.config")
	if !hasAnyKey(fields.Get("InternalSupportParams"), []string{"KernArgsVersion"}) {
		inner.Errorf(config, "custom.config must set InternalSupportParams.KernArgsVersion")
	}
	for _, f := range fields {
		switch f.Key.Value {
		case "CustomKernelName":
		case "ProblemType":
			inner.checkCustomProblemType(f.Value, problem)
		default:
			inner.set(d, f)
			if d.given[f.Key.Value] == f.Value {
				d.given[f.Key.Value] = relocate(f.Value, name) // later faults are reported in the logic file
			}
		}
	}
	d.Promises = r.promises(d.given)
	for _, diagnostic := range inner.Diagnostics {
		if diagnostic.Warning {
			r.Warnf(name, "custom kernel: %v", strings.Replace(diagnostic.Error(), ": warning", "", 1))
		} else {
			r.Errorf(name, "custom kernel: %v", diagnostic)
		}
	}
}

// relocate copies a value, as if all of it stood at another place.
func relocate(n, to *yaml.Node) *yaml.Node {
	moved := *n
	moved.Line, moved.Column, moved.Content = to.Line, to.Column, nil
	for _, child := range n.Content {
		moved.Content = append(moved.Content, relocate(child, to))
	}
	return &moved
}

// checkCustomProblemType compares what fixes a kernel's arguments and arithmetic. Hand-written
// configurations are loose about the rest.
func (r *reader) checkCustomProblemType(n *yaml.Node, problem *ProblemType) {
	draft, ok := r.problemType(n)
	if !ok {
		return
	}
	own := draft.ProblemType
	if own.HasActivation() == problem.HasActivation() {
		own.ActivationType = problem.ActivationType
	}
	own.BiasDataTypeList, own.SupportUserArgs = problem.BiasDataTypeList, problem.SupportUserArgs
	if found := differences(&own, problem); len(found) > 0 {
		r.Errorf(n, "ProblemType differs from the logic file's: %s", strings.Join(found, "; "))
	}
}

func (r *reader) customConfig(path string) (*yaml.Node, error) {
	if config := r.customConfigs[path]; config != nil {
		return config, nil
	}
	source, err := yamldoc.ReadFile(path)
	if err != nil {
		return nil, err
	}
	start, end, err := MetadataSpan(source)
	if err != nil {
		return nil, yamldoc.Diagnostic{File: path, Text: err.Error()}
	}
	blankLines := bytes.Repeat([]byte("\n"), bytes.Count(source[:start], []byte("\n")))
	doc, err := yamldoc.Parse(path, append(blankLines, source[start:end]...))
	if err != nil {
		return nil, err
	}
	metadata, _ := doc.Fields(doc.Root, "the metadata")
	config := metadata.Get("custom.config")
	if config == nil {
		return nil, yamldoc.Diagnostic{File: path, Pos: yamldoc.At(doc.Root), Text: "the metadata has no custom.config"}
	}
	r.customConfigs[path] = config
	return config, nil
}

// MetadataSpan finds the YAML between the .amdgpu_metadata and .end_amdgpu_metadata lines of assembly source.
func MetadataSpan(source []byte) (start, end int, err error) {
	for line := range bytes.Lines(source) {
		directive := bytes.TrimSpace(line)
		if start > 0 && bytes.HasPrefix(directive, []byte(".end_amdgpu_metadata")) {
			return start, end, nil
		}
		end += len(line)
		if bytes.HasPrefix(directive, []byte(".amdgpu_metadata")) {
			start = end
		}
	}
	return 0, 0, errors.New("the file has no .amdgpu_metadata block")
}
