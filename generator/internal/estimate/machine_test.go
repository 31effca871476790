package estimate

import (
	"testing"

	"rules_rocm/generator/internal/target"
)

func TestEveryTargetHasAMachine(t *testing.T) {
	for _, arch := range target.Supported() {
		if m := machineOf(t, arch, 0); m.Units < m.Dies || m.MHz*m.L2Bytes*m.CacheGBps*m.MemoryGBps <= 0 {
			t.Errorf("%s: %+v", arch, m)
		}
	}
	for cuCount, dies := range map[int]int{0: 8, 80: 4, 152: 4, 20: 1} {
		if m := machineOf(t, "gfx942", cuCount); m.Dies != dies {
			t.Errorf("gfx942 with %d units has %d dies; want %d", cuCount, m.Dies, dies)
		}
	}
}
