package hipblaslt

import (
	"fmt"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
)

// setOccupancy gives each entry the workgroups that a compute unit holds of its linked kernel.
// The variants of an architecture share a catalog, so it takes the least.
func setOccupancy(part *library.Part, entries [][]byte) (err error) {
	least := map[string]int{}
	for id, path := range part.CodeObjects {
		kernels, err := codeobject.ReadResources(path)
		if err != nil {
			return err
		}
		for name, k := range kernels {
			workgroups := id.Processor().Workgroups(k.VGPRs, k.SGPRs, k.LDSBytes, k.Threads)
			if other, seen := least[name]; !seen || workgroups < other {
				least[name] = workgroups
			}
		}
	}
	ofKernel := func(name string) (int, error) {
		if least[name] == 0 {
			return 0, fmt.Errorf("%s: kernel %s is not in its code object, or fits no compute unit", part.Source, name)
		}
		return least[name], nil
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		entries[i], err = catalog.WithOccupancy(entries[i], ofKernel)
	}
	return err
}
