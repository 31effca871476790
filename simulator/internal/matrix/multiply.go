package matrix

import (
	"math"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

// The most values that a lane holds of A or B, and the most registers of D.
const maxValues, maxOutput = 32, 32

// Scratch is the working space of Multiply.
type Scratch struct {
	a, b     [maxValues * 64]float32
	permuted [8]Vector
	sums     [maxOutput]Vector
}

// Multiply sets d to a*b + c. Sums are rounded after each product, in an order that need not be
// the hardware's.
func (op *Op) Multiply(d, a, b, c []Vector, s *Scratch) {
	if op.Traits == isa.DGEMM {
		op.multiplyDoubles(s.sums[:len(d)], a, b, c)
		copy(d, s.sums[:])
		return
	}
	if op.lanePattern != 0 {
		for r := range b {
			for lane := range 64 {
				s.permuted[r][lane] = b[r][op.laneOfB(lane)]
			}
		}
		b = s.permuted[:len(b)]
	}
	op.unpackA(s.a[:], a)
	op.unpackB(s.b[:], b)
	if &d[0] != &c[0] {
		copy(d, c)
	}
	if !op.integer {
		op.accumulate(d, s)
		return
	}
	// At most 64 products of bytes sum exactly in a float32.
	sums := s.sums[:len(d)]
	clear(sums)
	op.accumulate(sums, s)
	for r := range d {
		for lane, sum := range &sums[r] {
			d[r][lane] += uint32(int32(math.Float32frombits(sum)))
		}
	}
}

func (op *Op) accumulate(d []Vector, s *Scratch) {
	span, width := op.size*op.blocks, min(op.size, 16)
	for _, t := range op.tiles {
		rows, a, b := (*[4]Vector)(d[t.register:]), s.a[t.row:], s.b[t.column:]
		if width == 16 {
			addTile16(rows, t.lane, a, b, op.k, span)
		} else {
			addTile(rows, t.lane, width, a, b, op.k, span)
		}
	}
}

// A tile is four registers by up to 16 lanes of the output: four rows of a block.
type tile struct{ register, lane, row, column int }

func (op *Op) cutTiles() {
	for r := 0; r < op.OutputRegisters; r += 4 {
		for lane := 0; lane < 64; lane += min(op.size, 16) {
			row, column := op.origin(r, lane)
			op.tiles = append(op.tiles, tile{r, lane, row, column})
		}
	}
}

// addTile adds k outer products to width lanes of d. Each takes its factors stride further on.
func addTile(d *[4]Vector, lane, width int, a, b []float32, k, stride int) {
	for i := range d {
		for j := range width {
			sum := math.Float32frombits(d[i][lane+j])
			for at := 0; at < k*stride; at += stride {
				sum = number.FMA(a[at+i], b[at+j], sum)
			}
			d[i][lane+j] = math.Float32bits(sum)
		}
	}
}

// multiplyDoublesPortable needs a d that overlaps no source.
func (op *Op) multiplyDoublesPortable(d, a, b, c []Vector) {
	double := func(pair []Vector, lane int) float64 {
		return math.Float64frombits(uint64(pair[0][lane]) | uint64(pair[1][lane])<<32)
	}
	var x, y [64]float64
	for lane := range 64 {
		x[lane], y[lane] = double(a, lane), double(b, lane)
	}
	for r := 0; r < len(d); r += 2 {
		for first := 0; first < 64; first += op.size {
			row, column := op.origin(r/2, first)
			for j := range op.size {
				sum := double(c[r:], first+j)
				for at := 0; at < 64; at += op.size * op.blocks {
					sum = math.FMA(x[at+row], y[at+column+j], sum)
				}
				bits := math.Float64bits(sum)
				d[r][first+j], d[r+1][first+j] = uint32(bits), uint32(bits>>32)
			}
		}
	}
}

func fusedMultiplyAddPortable(d, a, b, c *Vector) {
	for i := range d {
		d[i] = math.Float32bits(number.FMA(math.Float32frombits(a[i]), math.Float32frombits(b[i]), math.Float32frombits(c[i])))
	}
}
