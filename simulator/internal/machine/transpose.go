package machine

import "rules_rocm/simulator/internal/isa"

// requireWholeWave raises a finding if only some lanes are on. It returns whether any is.
func (w *wave) requireWholeWave() bool {
	lanes := w.exec()
	if lanes != w.allLanes && lanes != 0 {
		w.report(WholeWave, "a transposing load needs every lane, and EXEC is %#x", lanes)
	}
	return lanes != 0
}

// transposeHalves completes ds_read_b64_tr_b16. Sixteen lanes have read four rows of sixteen
// 16-bit elements, four lanes to a row, and each of them gets one column.
func (w *wave) transposeHalves(dst isa.Span) {
	if !w.requireWholeWave() {
		return
	}
	var moved, undefined [2]vec
	for lane := range w.target.Lanes {
		register, half := dst.First+isa.Reg(lane%4/2), lane%2
		for row := range 4 {
			from := lane&^15 + 4*row + lane%16/4
			moved[row/2][lane] |= w.vector(register)[from] >> (16 * half) & 0xffff << (row % 2 * 16)
			undefined[row/2][lane] |= w.undefinedBytes(register, from) >> (2 * half) & 3 << (row % 2 * 2)
		}
	}
	for i := range moved {
		register := dst.First + isa.Reg(i)
		w.setLanes(register, &moved[i], w.allLanes)
		for lane := range w.target.Lanes {
			w.setUndefinedBytes(register, lane, undefined[i][lane])
		}
	}
}

// runTransposing is global_load_tr. Each lane loads eight elements, and sets of eight lanes then
// exchange them: the nth lane of eight gets the nth element from each of its set.
func (m *memoryInst) runTransposing(w *wave) {
	m.runGlobal(w)
	if !w.requireWholeWave() {
		return
	}
	const elements = 8
	dst, bits := w.vectors(m.dst), int(m.size)
	loaded, mask := w.tmp[:len(dst)], uint32(1)<<bits-1
	copy(loaded, dst)
	clear(dst)
	for lane := range w.target.Lanes {
		from := lane % elements * bits
		for n := range elements {
			element := loaded[from/32][transposedSource(lane, n, bits)] >> (from % 32) & mask
			dst[n*bits/32][lane] |= element << (n * bits % 32)
		}
	}
}

// transposedSource returns the lane that loaded a lane's nth element. For 16 bits a set is the lane's own
// eight. For 8 bits the two sets of a half-wave take turns, four lanes at a time, as AMD's fp8 kernels expect.
func transposedSource(lane, n, bits int) int {
	if bits == 16 {
		return lane&^7 + n
	}
	return lane&^15 + n/4*8 + lane/8%2*4 + n%4
}
