package machine

// runTransposing is global_load_tr. Each lane loads eight elements, and sets of eight lanes then
// exchange them: the nth lane of eight gets the nth element from each of its set.
func (m *memoryInst) runTransposing(w *wave) {
	if lanes := w.exec(); lanes != w.allLanes && lanes != 0 {
		w.report(WholeWave, "a transposing load needs every lane, and EXEC is %#x", lanes)
	}
	if m.runGlobal(w); w.exec() == 0 {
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
