package matrix

import "golang.org/x/sys/cpu"

// Every processor with these two also has F16C.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func addTileAVX2(d *uint32, a, b *float32, k, stride int)

//go:noescape
func unpackHalfAVX2(values *[128]float32, register *Vector)

//go:noescape
func unpackBFloatAVX2(values *[128]float32, register *Vector)

func addTile16(d *[4]Vector, lane int, a, b []float32, k, stride int) {
	if !hasAVX2 {
		addTile(d, lane, 16, a, b, k, stride)
		return
	}
	_, _, _ = d[3][lane+15], a[(k-1)*stride+3], b[(k-1)*stride+15]
	addTileAVX2(&d[0][lane], &a[0], &b[0], k, stride)
}

func unpackHalf(values []float32, registers []Vector) {
	if !hasAVX2 {
		unpackHalfPortable(values, registers)
		return
	}
	for r := range registers {
		unpackHalfAVX2((*[128]float32)(values[r*128:]), &registers[r])
	}
}

func unpackBFloat(values []float32, registers []Vector) {
	if !hasAVX2 {
		unpackBFloatPortable(values, registers)
		return
	}
	for r := range registers {
		unpackBFloatAVX2((*[128]float32)(values[r*128:]), &registers[r])
	}
}

//go:noescape
func fusedMultiplyAddAVX2(d, a, b, c *Vector)

// FusedMultiplyAdd sets each lane of d to the float32 a*b + c, rounded once.
func FusedMultiplyAdd(d, a, b, c *Vector) {
	if !hasAVX2 {
		fusedMultiplyAddPortable(d, a, b, c)
		return
	}
	fusedMultiplyAddAVX2(d, a, b, c)
}
