package plan

import (
	"encoding/json"
	"fmt"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/target"
)

// Generate makes the code of a GEMM kernel.
func Generate(k kernel.Spec) (code kernel.Code, err error) {
	if k.IsHandWritten() {
		return kernel.Code{Linked: k.Name}, nil
	}
	var spec gemm.Spec
	if spec.ABI, err = hosts.Layout(k.Layout); err != nil {
		return code, err
	}
	if err := json.Unmarshal(k.Body, &spec); err != nil {
		return code, err
	}
	code.Assembly, err = spec.Build()
	return code, err
}

func generateHelper(spec kernel.Spec) (kernel.Code, error) {
	var k helper.Kernel
	if err := json.Unmarshal(spec.Body, &k); err != nil {
		return kernel.Code{}, err
	}
	return k.Code()
}

// Emit writes the assembly of a shard's kernels.
func Emit(t target.ID, shard, assembly string, notation amdgpu.Notation) error {
	return emit(t, []string{shard}, []string{assembly}, notation, Generate)
}

// EmitHelpers merges the helpers that several plans need, and spreads them over HIP files.
func EmitHelpers(t target.ID, needs, sources []string) error {
	return emit(t, needs, sources, amdgpu.Readable, generateHelper)
}

func emit(t target.ID, inputs, sources []string, notation amdgpu.Notation, generate func(kernel.Spec) (kernel.Code, error)) error {
	specs, err := kernel.ReadFiles(inputs...)
	if err != nil {
		return err
	}
	for i, shard := range specs.Shards(len(sources)) {
		codes := make([]kernel.Code, len(shard))
		for n, spec := range shard {
			if codes[n], err = generate(spec); err != nil {
				return fmt.Errorf("kernel %s: %w; kernelgen check gives its file and line", spec.Name, err)
			}
		}
		if err := kernel.WriteSource(sources[i], t, codes, notation); err != nil {
			return err
		}
	}
	return nil
}
