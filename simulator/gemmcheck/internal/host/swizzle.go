package host

// hipblaslt.h describes the swizzled orders, COL16_4R8 and its kin. A tile has 16 columns, and four inner tiles
// of 16 bytes from each column. The tiles are in column-major order, and the matrix is padded to whole ones.
const (
	tileColumns = 16
	innerTiles  = 4
	runBytes    = 16
)

func padded(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// Offset returns where an element lies in a matrix of some rows.
func (m Matrix) Offset(row, column, rows int) int {
	if m.Run == 0 {
		return column*m.LD + row
	}
	tilesBefore := column / tileColumns * tileColumns * padded(rows, innerTiles*m.Run)
	return tilesBefore + row/m.Run*tileColumns*m.Run + column%tileColumns*m.Run + row%m.Run
}

// Extent returns how many elements a matrix spans. It must not be empty.
func (m Matrix) Extent(rows, columns int) int {
	if m.Run == 0 {
		return (columns-1)*m.LD + rows
	}
	return padded(rows, innerTiles*m.Run) * padded(columns, tileColumns)
}

// Swizzle lays out the inputs that the problem type takes swizzled. Their leading dimension is K, and a batch has room for its padding.
func (t *ProblemType) Swizzle(g *GEMM) {
	swizzle := func(m *Matrix, elementBytes, columns int) {
		m.Run, m.LD = runBytes/elementBytes, max(g.K, 1)
		m.Stride = max(m.Stride, m.Extent(g.K, columns))
	}
	if t.SwizzleA {
		swizzle(&g.A, t.A.Format().Size, g.M)
	}
	if t.SwizzleB {
		swizzle(&g.B, t.B.Format().Size, g.N)
	}
}
