package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// WaveLines says which lines of a tile each wave loads. Its numbers are those of WaveSeparateGlobalRead.
type WaveLines int

const (
	shareOfEachLoad WaveLines = iota // one load of all the threads takes adjacent lines
	oneBlock                         // all of a wave's lines are adjacent
	inTurn                           // the waves take lines in turn, and a wave's load is spread over the tile
)

// fewestLoads is the least number of loads that cover a line.
func (o *operand) fewestLoads() int {
	vectors := o.lineLength / o.side.LoadWidth
	return vectors / gcd(vectors, o.layout.threads)
}

func (o *operand) loadsPerLine() int { return max(o.side.LoadsPerLine, o.fewestLoads()) }
func (o *operand) lanesPerLine() int { return o.lineLength / o.side.LoadWidth / o.loadsPerLine() }
func (o *operand) linesPerLoad() int { return o.layout.threads / o.lanesPerLine() }
func (o *operand) loadedLines() int  { return amdgpu.RoundUp(o.lines, o.linesPerLoad()) }

// lineGroups is how many lines each thread loads from.
func (o *operand) lineGroups() int { return o.loadedLines() / o.linesPerLoad() }

// lineSpacing is the distance in lines between neighbouring sets of a wave's lanes, between waves, and between a thread's own lines.
func (o *operand) lineSpacing() (lanes, waves, groups int) {
	waveCount := o.layout.threads / o.layout.arch.WavefrontSize
	switch o.side.WaveLines {
	case oneBlock:
		return 1, o.loadedLines() / waveCount, o.linesPerLoad() / waveCount
	case inTurn:
		return o.lineGroups() * waveCount, 1, waveCount
	}
	return 1, o.linesPerLoad() / waveCount, o.linesPerLoad()
}

// threadLine is the first line that each thread loads from.
func (o *operand) threadLine(b *amdgpu.Builder) value {
	if o.side.WaveLines == shareOfEachLoad {
		return b.ThreadDigit(o.lanesPerLine(), o.linesPerLoad())
	}
	size := o.layout.arch.WavefrontSize
	lanes, waves, _ := o.lineSpacing()
	return b.Weighted(b.ThreadDigit(size, o.layout.threads/size), waves, b.Weighted(b.ThreadDigit(o.lanesPerLine(), size/o.lanesPerLine()), lanes, value{}))
}

// piece is the part of a tile that one load of all the threads brings in. It is named by where thread 0's part starts.
type piece struct{ group, line, place int }

func (o *operand) pieces() []piece {
	var all []piece
	_, _, spacing := o.lineSpacing()
	for group := range o.lineGroups() {
		for place := 0; place < o.lineLength; place += o.lanesPerLine() * o.side.LoadWidth {
			all = append(all, piece{group, group * spacing, place})
		}
	}
	return all
}

// settleCoverage follows the solution's choice of who loads what, as far as the layout of LDS allows.
func (o *operand) settleCoverage(loadsPerLine int, waveLines WaveLines) {
	lines, vectors := o.loadedLines(), o.lineLength/o.side.LoadWidth
	for loads := vectors; loads > o.fewestLoads() && o.side.LoadsPerLine == 0; loads-- {
		if (loads == loadsPerLine || loadsPerLine == logic.Auto) && vectors%loads == 0 && o.layout.threads%(vectors/loads) == 0 {
			if o.side.LoadsPerLine = loads; o.loadedLines() != lines || !o.canFillLDS() {
				o.side.LoadsPerLine = 0
			}
		}
	}
	if waveLines != shareOfEachLoad && o.layout.arch.WavefrontSize%o.lanesPerLine() == 0 {
		if o.side.WaveLines = waveLines; !o.canFillLDS() {
			o.side.WaveLines = shareOfEachLoad
		}
	}
}

// canFillLDS reports whether every piece goes to LDS at one register plus a constant, and a wave's direct load to one stretch.
func (o *operand) canFillLDS() bool {
	lanes, waves, _ := o.lineSpacing()
	perWave := o.layout.arch.WavefrontSize / o.lanesPerLine()
	if o.side.Direct && (!o.canLoadDirectly() || lanes > 1 && perWave > 1) {
		return false
	}
	at := func(line, place int) int { return o.ldsAt(toLDS(o, line, place)) }
	lastPlace, pieces := (o.lanesPerLine()-1)*o.side.LoadWidth, o.pieces()
	for line := range o.linesPerLoad() {
		if o.side.WaveLines != shareOfEachLoad {
			line = line/perWave*waves + line%perWave*lanes
		}
		for _, p := range pieces {
			if at(line+p.line, lastPlace+p.place) != at(line, lastPlace)+at(p.line, p.place) {
				return false
			}
		}
	}
	return true
}

// canSwapLoads reports whether A and B can take each other's staging registers, in a loop of two steps.
func (l *layout) canSwapLoads() bool {
	return l.spec.Prefetch == 2 && len(l.inLDS()) == 2 && !l.loadsDirectly() && 2*l.termsPerStep() <= longLoop &&
		words(l.operands[0].loadBytes()) == words(l.operands[1].loadBytes())
}
