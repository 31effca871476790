package cppheader

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/target"
	"rules_rocm/launch"
)

// A variant is the manifest of one GPU target.
type variant struct {
	*launch.Manifest
	kernels map[string]launch.Kernel
	// devices are the target IDs whose GPUs load its code.
	devices []string
}

// variantsOf puts generic targets last, since the HIP runtime prefers a GPU's own code.
func variantsOf(manifests []*launch.Manifest) ([]variant, error) {
	var own, generic []variant
	for _, m := range manifests {
		if err := m.Validate(); err != nil {
			return nil, err
		}
		v := variant{Manifest: m, kernels: map[string]launch.Kernel{}}
		for _, k := range m.Kernels {
			if k.CodeObject != "" {
				return nil, fmt.Errorf("kernel %s is in a second code object, and a header loads one", k.Name)
			}
			v.kernels[k.Name] = k
		}
		if err := sameInterface(manifests[0], m); err != nil {
			return nil, err
		}
		arch, _, _ := strings.Cut(m.Target, ":")
		processor, err := target.Lookup(arch)
		if err != nil {
			return nil, err
		}
		for _, member := range processor.Members {
			v.devices = append(v.devices, member+strings.TrimPrefix(m.Target, arch))
		}
		if v.devices != nil {
			generic = append(generic, v)
		} else {
			v.devices = []string{m.Target}
			own = append(own, v)
		}
	}
	return append(own, generic...), nil
}

// sameInterface fails unless one struct can serve each solution on both targets.
func sameInterface(a, b *launch.Manifest) error {
	for _, s := range slices.Concat(a.Solutions, b.Solutions) {
		planA, errA := a.Plan(s.Name)
		planB, errB := b.Plan(s.Name)
		if errA != nil || errB != nil || !slices.Equal(planA.Parameters(), planB.Parameters()) {
			return fmt.Errorf("%s and %s do not both have a solution %s with the same parameters, so they need separate libraries", a.Target, b.Target, s.Name)
		}
	}
	return nil
}

// onEachTarget writes a function's statements. Only if they differ between targets does it ask which GPU is current.
func (w *writer) onEachTarget(solution string, statements func(launch.Solution)) {
	var bodies, devices []string
	for _, v := range w.variants {
		start := w.text.Len()
		w.kernels = v.kernels
		statements(v.Solutions[slices.IndexFunc(v.Solutions, func(s launch.Solution) bool { return s.Name == solution })])
		body := string(w.text.Bytes()[start:])
		w.text.Truncate(start)
		for _, device := range v.devices {
			bodies, devices = append(bodies, body), append(devices, quote(device))
		}
	}
	if !slices.ContainsFunc(bodies, func(body string) bool { return body != bodies[0] }) {
		w.text.WriteString(bodies[0])
		return
	}
	w.line("  switch (p.currentDevice({%s})) {", strings.Join(devices, ", "))
	for i, body := range bodies {
		w.line("  case %d:", i)
		if i+1 == len(bodies) || bodies[i+1] != body {
			w.line("%s  break;", body)
		}
	}
	w.line("  }")
}
