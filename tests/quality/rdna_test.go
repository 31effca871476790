package quality

import (
	"fmt"
	"testing"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// perStep is the main loop's instructions for one step of K. AMD's loop may hold two steps.
func perStep(k *gemmcheck.Kernel, f simulator.Figures) float64 {
	return float64(f.Loop.Total*kerneltest.MFMAsPerStep(k)) / float64(f.Loop.MFMA)
}

// TestWMMAFigures prints the main loops and the occupancy of AMD's shipped RDNA kernels, beside ours for the same recipes.
func TestWMMAFigures(t *testing.T) {
	for _, arch := range []string{"gfx1100", "gfx1201"} {
		t.Run(arch, func(t *testing.T) {
			sample := sampleTwins(t, origin{arch, hipBLASLt}, *loops)
			var kernels []*gemmcheck.Kernel
			for _, w := range sample {
				kernels = append(kernels, w.ours, w.amds)
			}
			figures := kerneltest.Figures(t, kernels)
			var instructions, waves []pair
			for _, w := range sample {
				ours, amds := figures[w.ours.Name], figures[w.amds.Name]
				instructions = append(instructions, pair{w.label(), perStep(w.ours, ours), perStep(w.amds, amds)})
				label := fmt.Sprintf("%s: %d and %d registers, %d and %d bytes of LDS", w.label(), ours.VGPRs, amds.VGPRs, ours.LDSBytes, amds.LDSBytes)
				waves = append(waves, pair{label, ours.WavesPerSIMD, amds.WavesPerSIMD})
			}
			var report table
			report.addInstructions(instructions)
			report.addEach("Waves per SIMD", "each >= AMD's", waves, noFewer)
			report.print(t)
		})
	}
}
