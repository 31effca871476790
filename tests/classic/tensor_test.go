package classic

import (
	"math"
	"math/rand/v2"

	"rules_rocm/internal/number"
)

// A tensor is a batch of column-major matrices, with gaps between the columns and between the matrices.
type tensor struct {
	format               *number.Format
	lanes                int // values in an element: 4 for Int8x4, along K, and 2 for a complex number
	rows, columns, batch int
	leading, stride      int
	bytes                []byte // from the first element to the last, and no further
	address              uint64
}

// compounds gives the types whose elements hold several values.
var compounds = map[string]struct {
	of    number.Type
	lanes int
}{"Int8x4": {number.Int8, 4}, "ComplexFloat": {number.Float, 2}, "ComplexDouble": {number.Double, 2}}

func newTensor(typeName string, rows, columns, batch, gap int, random *rand.Rand) *tensor {
	x := &tensor{format: number.Type(typeName).Format(), lanes: 1, rows: rows, columns: columns, batch: batch, leading: rows + gap}
	if c, ok := compounds[typeName]; ok {
		x.format, x.lanes = c.of.Format(), c.lanes
	}
	x.stride = x.leading*columns + gap
	if rows*columns*batch == 0 {
		return x
	}
	x.bytes = make([]byte, x.offset(rows-1, columns-1, batch-1, x.lanes))
	for i := 0; i < len(x.bytes); i += x.format.Size {
		x.format.Put(x.bytes[i:], math.NaN())
	}
	x.each(func(at int) { x.format.Put(x.bytes[at:], x.draw(random)) })
	return x
}

func (x *tensor) offset(row, column, batch, lane int) int {
	return ((batch*x.stride+column*x.leading+row)*x.lanes + lane) * x.format.Size
}

func (x *tensor) each(visit func(offset int)) {
	for b := range x.batch {
		for column := range x.columns {
			for i := range x.rows * x.lanes {
				visit(x.offset(0, column, b, i))
			}
		}
	}
}

// draw makes half of all bytes -128 or 127.
func (x *tensor) draw(random *rand.Rand) float64 {
	switch {
	case !x.format.Integer:
		const leastNormalHalf = 0x1p-14 // gfx90a's matrix cores flush what is below it
		value := 2*random.Float64() - 1
		return math.Copysign(max(math.Abs(value), leastNormalHalf), value)
	case x.format.Size > 1:
		return float64(random.IntN(1<<28) - 1<<27) // beyond what a float holds exactly
	}
	return float64([]int{-128, 127, random.IntN(256) - 128, random.IntN(256) - 128}[random.IntN(4)])
}

// line gives the values along K of one row of A or one column of B.
func (x *tensor) line(index, batch int, contiguous bool) []float64 {
	var values []float64
	for k := range map[bool]int{true: x.rows, false: x.columns}[contiguous] {
		row, column := index, k
		if contiguous {
			row, column = k, index
		}
		for lane := range x.lanes {
			values = append(values, x.format.Get(x.bytes[x.offset(row, column, batch, lane):]))
		}
	}
	return values
}
