// Package logictest writes small logic files for tests of the build.
package logictest

import (
	"cmp"
	"fmt"
	"strings"
)

// A File is logic for one problem type, whose first 72 solutions are all different kernels.
type File struct {
	Architecture string // gfx942 if empty
	DataType     string // H if empty
	TransposeA   bool
	Solutions    int
}

// String returns the file's text. Each solution is on a line of its own.
func (f File) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, `ArchitectureName: %s
LibraryType: Equality
ProblemType: {DataType: %[2]s, DestDataType: %[2]s, ComputeDataType: S, HighPrecisionAccumulate: true, TransposeA: %t, TransposeB: false}
Solutions:
`, cmp.Or(f.Architecture, "gfx942"), cmp.Or(f.DataType, "H"), f.TransposeA)
	for i := range f.Solutions {
		fmt.Fprintf(&text, "  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [%d, %d], MIWaveGroup: [%d, %d], DepthU: %d}\n",
			1<<(i%3), 1<<(i/3%3), 1<<(i/9%2), 1<<(i/18%2), 32<<(i/36%2))
	}
	text.WriteString("ExactLogic:\n")
	for i := range f.Solutions {
		fmt.Fprintf(&text, "  - [[%d, 64, 1, 64], %d]\n", 64*(i+1), i)
	}
	return text.String()
}
