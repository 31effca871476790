package machine

import (
	"math/bits"
	"strconv"

	"rules_rocm/simulator/internal/isa"
)

// A dppControl says which lane supplies each lane's first source.
type dppControl struct {
	// from is negative where the source lane does not exist.
	from [64]int8
	// enabled is the lanes that the row and bank masks let through.
	enabled uint64
	// zeroFills reads a missing or inactive lane as 0, where otherwise nothing is written.
	zeroFills bool
	// readsInactive reads an inactive lane like any other.
	readsInactive bool
}

// dppPatterns gives the source of a lane under each control with the number n.
var dppPatterns = map[string]func(lane, n int) int{
	"row_shl":         func(lane, n int) int { return inRow(lane, lane%16+n) },
	"row_shr":         func(lane, n int) int { return inRow(lane, lane%16-n) },
	"row_ror":         func(lane, n int) int { return inRow(lane, (lane-n)&15) },
	"row_newbcast":    inRow,
	"row_share":       inRow,
	"row_xmask":       func(lane, n int) int { return lane ^ n },
	"row_mirror":      func(lane, _ int) int { return lane ^ 15 },
	"row_half_mirror": func(lane, _ int) int { return lane ^ 7 },
	"wave_shl":        func(lane, _ int) int { return (lane+2)%65 - 1 },
	"wave_shr":        func(lane, _ int) int { return lane - 1 },
	"wave_rol":        func(lane, _ int) int { return (lane + 1) & 63 },
	"wave_ror":        func(lane, _ int) int { return (lane - 1) & 63 },
	"row_bcast":       func(lane, n int) int { return lane&^n - 1 },
}

func inRow(lane, index int) int {
	if index < 0 || index > 15 {
		return -1
	}
	return lane&^15 + index
}

func (d *decoder) dppControl(dst isa.Span) *dppControl {
	if d.Suffix != "dpp" {
		return nil
	}
	d.Traits |= isa.DPP
	d.reads(dst)
	quad := d.List("quad_perm", 0)
	pattern, n := func(lane, _ int) int { return lane&^3 + int(quad[lane%4]) }, 0
	for name, p := range dppPatterns {
		if value, ok := d.Take(name); ok {
			pattern = p
			n, _ = strconv.Atoi(value)
		}
	}
	c := &dppControl{zeroFills: d.Flag("bound_ctrl"), readsInactive: d.Flag("fi")}
	if list, ok := d.Take("dpp8"); ok {
		pattern, c.zeroFills = func(lane, _ int) int { return lane&^7 + int(list[lane%8*2]-'0') }, true
	}
	rows, banks := d.Int("row_mask", 15), d.Int("bank_mask", 15)
	for lane := range c.from {
		c.from[lane] = int8(pattern(lane, n))
		c.enabled |= uint64(rows>>(lane/16)&(banks>>(lane/4%4))&1) << lane
	}
	return c
}

// fetch returns the source's values, moved between lanes, and the lanes that are to be written.
func (c *dppControl) fetch(w *wave, s *source, active uint64) (*vec, uint64) {
	values, moved, lanes := w.vector(s.First), &w.tmp[0], active&c.enabled
	for lane, from := range &c.from {
		moved[lane] = 0
		if from >= 0 && (c.readsInactive || active>>from&1 != 0) {
			moved[lane] = values[from]
		} else if !c.zeroFills {
			lanes &^= 1 << lane
		}
	}
	return w.modified(s, moved, moved), lanes
}

func (d *decoder) acrossLanes(name string) func(*wave) {
	switch name {
	case "readfirstlane_b32":
		d.Traits |= isa.ReadsLane
		dst, from := d.destination(), d.source(d.next(), word, 0)
		return func(w *wave) { w.setScalar(dst, uint64(w.fetch(&from, &w.tmp[0])[bits.TrailingZeros64(w.exec())%64])) }
	case "readlane_b32":
		d.Traits |= isa.ReadsLane
		dst, from, lane := d.destination(), d.source(d.next(), word, 0), d.scalarSource(word)
		d.LaneSelect = lane.Span
		return func(w *wave) {
			w.setScalar(dst, uint64(w.fetch(&from, &w.tmp[0])[w.scalar(lane)%uint64(w.target.Lanes)]))
		}
	case "writelane_b32":
		d.Traits |= isa.WritesLane
		dst, value, lane := d.reads(d.destination()), d.scalarSource(word), d.scalarSource(word)
		d.LaneSelect = lane.Span
		return func(w *wave) { w.vector(dst.First)[w.scalar(lane)%uint64(w.target.Lanes)] = uint32(w.scalar(value)) }
	case "swap_b32":
		return d.swap(0)
	case "permlane16_swap_b32":
		return d.swap(16)
	case "permlane32_swap_b32":
		return d.swap(32)
	case "permlane64_b32":
		return d.swapHalves()
	case "permlane16_b32":
		return d.permuteRows(0)
	case "permlanex16_b32":
		return d.permuteRows(16)
	}
	return nil
}

// swap exchanges the lanes of one register that have the bit distance with the lanes of another
// that lack it. With no distance it exchanges all.
func (d *decoder) swap(distance int) func(*wave) {
	first, second := d.reads(d.destination()), d.reads(d.destination())
	if distance != 0 {
		d.Traits |= isa.SwapsLanes
	}
	return func(w *wave) {
		x, y := w.vector(first.First), w.vector(second.First)
		oldX, oldY := *x, *y
		for lane := range each(w.exec()) {
			if lane&distance == distance {
				x[lane] = oldY[lane^distance]
			}
			if lane&distance == 0 {
				y[lane] = oldX[lane^distance]
			}
		}
	}
}

// swapHalves is v_permlane64, which does nothing in a wave of 32.
func (d *decoder) swapHalves() func(*wave) {
	d.Traits |= isa.SwapsLanes
	dst, from := d.reads(d.destination()), d.reads(d.next().Span)
	return func(w *wave) {
		if values := *w.vector(from.First); w.target.Lanes == 64 {
			for lane := range each(w.exec()) {
				w.vector(dst.First)[lane] = values[lane^32]
			}
		}
	}
}

// permuteRows gathers within rows of 16 lanes, from the lane's own row or the one across.
func (d *decoder) permuteRows(across int) func(*wave) {
	d.Traits |= isa.SwapsLanes
	dst, from := d.reads(d.destination()), d.reads(d.next().Span)
	low, high := d.scalarSource(word), d.scalarSource(word)
	options := d.List("op_sel", 0)
	readsInactive, zeroFills := options[0] != 0, options[1] != 0
	return func(w *wave) {
		values, out, selects := *w.vector(from.First), w.vector(dst.First), w.scalar(low)|w.scalar(high)<<32
		for lane := range each(w.exec()) {
			if source := lane&^15 ^ across + int(selects>>(lane%16*4)&15); readsInactive || w.exec()>>source&1 != 0 {
				out[lane] = values[source]
			} else if zeroFills {
				out[lane] = 0
			}
		}
	}
}
