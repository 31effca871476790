package logic

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
)

// fault is why a set of values, each sound alone, is no solution.
type fault struct{ key, text string }

func faultf(key, format string, args ...any) *fault { return &fault{key, fmt.Sprintf(format, args...)} }

const maxThreads = 1024

// derive completes the draft: it settles aliases and automatic values, and computes the tile.
func (d *solutionDraft) derive(p *ProblemType, wavefrontSize int) (Solution, *fault) {
	if d.WavefrontSize == Auto {
		d.WavefrontSize = wavefrontSize
	}
	if d.WavefrontSize != 32 && d.WavefrontSize != 64 {
		return Solution{}, faultf("WavefrontSize", "WavefrontSize must be 32 or 64, not %d", d.WavefrontSize)
	}
	if d.CustomKernelName != "" && !symbolSyntax.MatchString(d.CustomKernelName) {
		return Solution{}, faultf("CustomKernelName", "CustomKernelName %q is not a symbol: use letters, digits and _", d.CustomKernelName)
	}
	if d.Fp16AltImpl && (!p.Fp16AltImpl || d.Fp16AltImplRound && !p.Fp16AltImplRound) {
		return Solution{}, faultf("Fp16AltImpl", "Fp16AltImpl and Fp16AltImplRound must be set in the ProblemType, not in a solution alone")
	}
	d.listNotFollowed()
	d.settleAliases()
	d.settleSwizzle(p)
	if f := cmp.Or(d.deriveTile(), d.deriveLaunch()); f != nil {
		return Solution{}, f
	}
	d.deriveLayout(p)
	if f := d.deriveWidths(p); f != nil {
		return Solution{}, f
	}
	return d.Solution, nil
}

func (d *solutionDraft) listNotFollowed() {
	schema := solutionSchema()
	for name, n := range d.given {
		if p := schema.byKey[name]; p.Class == SpeedOnly && !p.isIdle(n) {
			d.NotFollowed = append(d.NotFollowed, name)
		}
	}
	slices.Sort(d.NotFollowed)
}

// firstSet returns the first value that is not automatic, or Auto.
func firstSet(values ...int) int {
	for _, value := range values {
		if value >= 0 {
			return value
		}
	}
	return Auto
}

// settleAliases folds the spellings of other releases and of classic Tensile into Solution's fields.
func (d *solutionDraft) settleAliases() {
	d.GlobalReadVectorWidthA = firstSet(d.GlobalLoadVectorWidthA, d.GlobalReadVectorWidthA, d.GlobalReadVectorWidth)
	d.GlobalReadVectorWidthB = firstSet(d.GlobalLoadVectorWidthB, d.GlobalReadVectorWidthB, d.GlobalReadVectorWidth)
	d.VectorWidthA = firstSet(d.VectorWidthA, d.VectorWidth)
	if len(d.MatrixInstruction) == 0 {
		d.VectorWidthB = firstSet(d.VectorWidthB, d.VectorWidth)
	}
	for _, width := range []int{d.LocalReadVectorWidthA, d.LocalReadVectorWidthB} {
		if width > 0 && (d.LocalReadVectorWidth <= 0 || width < d.LocalReadVectorWidth) {
			d.LocalReadVectorWidth = width
		}
	}
	d.LdsBlockSizePerPadA = firstSet(d.LdsBlockSizePerPadA, d.LdsBlockSizePerPad)
	d.LdsBlockSizePerPadB = firstSet(d.LdsBlockSizePerPadB, d.LdsBlockSizePerPad)
	if hint := d.NonTemporal; hint != Auto {
		d.NonTemporalA, d.NonTemporalB, d.NonTemporalC, d.NonTemporalD = hint, hint, hint, hint
	}
	d.DirectToLdsA = (d.DirectToLds == 1 || d.DirectToLds == 2) && (d.DirectToLdsA || d.given["DirectToLdsA"] == nil)
	d.DirectToLdsB = (d.DirectToLds == 1 || d.DirectToLds == 3) && (d.DirectToLdsB || d.given["DirectToLdsB"] == nil)
	if d.TileProcessingStrategy == "StreamK" && d.StreamK == 0 {
		d.StreamK = 3
	}
	d.StreamKXCCMapping = max(d.StreamKXCCMapping, d.PersistentXCCMapping)
}

// settleSwizzle fills in what a swizzled layout implies: a wave loads four runs of 16 bytes from each of 16 adjacent rows.
func (d *solutionDraft) settleSwizzle(p *ProblemType) {
	for _, side := range []struct {
		swizzled              bool
		stored                DataType
		loadWidth, interleave *int
	}{
		{p.SwizzleTensorA, p.DataTypeA, &d.GlobalReadVectorWidthA, &d.VectorWidthA},
		{p.SwizzleTensorB, p.DataTypeB, &d.GlobalReadVectorWidthB, &d.VectorWidthB},
	} {
		if side.swizzled {
			*side.loadWidth, *side.interleave = firstSet(*side.loadWidth, 16/side.stored.Bytes()), firstSet(*side.interleave, 1)
		}
	}
}

func (d *solutionDraft) deriveTile() *fault {
	if d.given["WorkGroup"] == nil {
		d.WorkGroup[2] = d.LocalSplitU
	}
	d.LocalSplitU = d.WorkGroup[2]
	if len(d.MatrixInstruction) == 0 {
		d.MIWaveGroup, d.MIWaveTile = [2]int{}, [2]int{}
		d.MacroTile0, d.MacroTile1 = d.WorkGroup[0]*d.ThreadTile[0], d.WorkGroup[1]*d.ThreadTile[1]
	} else if f := d.deriveMatrixTile(); f != nil {
		return f
	}
	d.NumThreads = d.WorkGroup[0] * d.WorkGroup[1] * d.WorkGroup[2]
	if d.NumThreads > maxThreads || d.NumThreads%d.WavefrontSize != 0 {
		return faultf("WorkGroup", "the workgroup has %d threads; it needs a multiple of %d, up to %d", d.NumThreads, d.WavefrontSize, maxThreads)
	}
	return nil
}

func (d *solutionDraft) deriveMatrixTile() *fault {
	mi := d.MatrixInstruction
	if len(mi) != 4 && len(mi) != 9 {
		return faultf("MatrixInstruction", "MatrixInstruction must have 4 or 9 numbers, not %d", len(mi))
	}
	m, n, blocks := mi[0], mi[1], mi[3]
	d.Solution.MatrixInstruction = [4]int(mi)
	d.MatrixInstBM = 1
	switch {
	case len(mi) == 9:
		d.MIWaveTile = [2]int(mi[5:])
		d.layWaves(mi[4]*mi[7], mi[7]*mi[8], blocks)
	case d.MIWaveTile[0] != 0 && d.MIWaveGroup[0] != 0:
		if len(d.MIBlock) == 6 && d.MIBlock[3] == blocks {
			d.MatrixInstBM = d.MIBlock[4]
		}
	case d.MIWaveTile[0] == 0 && d.MIWaveGroup[0] == 0 && d.given["ThreadTile"] != nil:
		// The oldest form gives the waves through WorkGroup and their tile through ThreadTile.
		waves := d.WorkGroup[0] * d.WorkGroup[1] / d.WavefrontSize
		if waves == 0 || max(d.WorkGroup[0], m)%m != 0 || d.ThreadTile[1]%n != 0 {
			return faultf("ThreadTile", "WorkGroup %v and ThreadTile %v do not hold whole %dx%d instructions", d.WorkGroup, d.ThreadTile, m, n)
		}
		d.MIWaveTile = [2]int{d.ThreadTile[0], d.ThreadTile[1] / n}
		d.layWaves(max(d.WorkGroup[0]/m, 1), waves, blocks)
	default:
		return faultf("MatrixInstruction", "a MatrixInstruction of 4 numbers needs MIWaveTile and MIWaveGroup")
	}
	if blocks%d.MatrixInstBM != 0 {
		return faultf("MatrixInstruction", "%d of the instruction's %d blocks cannot lie along M", d.MatrixInstBM, blocks)
	}
	d.MatrixInstBN = blocks / d.MatrixInstBM
	d.MacroTile0 = m * d.MatrixInstBM * d.MIWaveTile[0] * d.MIWaveGroup[0]
	d.MacroTile1 = n * d.MatrixInstBN * d.MIWaveTile[1] * d.MIWaveGroup[1]
	threads := d.MIWaveGroup[0] * d.MIWaveGroup[1] * d.WavefrontSize
	d.WorkGroup[0] = m * d.MatrixInstBM * d.MIWaveGroup[0]
	if threads%d.WorkGroup[0] != 0 {
		d.WorkGroup[0] = threads
	}
	d.WorkGroup[1] = threads / d.WorkGroup[0]
	d.ThreadTile = [2]int{1, 1}
	return nil
}

// layWaves shares a span of instructions along M between one instruction's blocks and the waves.
func (d *solutionDraft) layWaves(spanM, waves, blocks int) {
	d.MatrixInstBM = min(spanM, blocks)
	alongM := min(spanM/d.MatrixInstBM, waves)
	d.MIWaveGroup = [2]int{alongM, waves / alongM}
}

func isPowerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }

func (d *solutionDraft) deriveLaunch() *fault {
	switch {
	case d.GlobalSplitU > 1 && d.StreamK != 0:
		return faultf("GlobalSplitU", "GlobalSplitU: %d cannot be combined with StreamK", d.GlobalSplitU)
	case d.StaggerU != 0 && !isPowerOfTwo(d.StaggerU):
		return faultf("StaggerU", "StaggerU must be 0 or a power of two, not %d", d.StaggerU)
	case d.DepthU == 0:
		return faultf("DepthU", "DepthU must not be 0")
	}
	if d.StreamK == 0 {
		d.StreamKAtomic, d.StreamKXCCMapping, d.GlobalSplitU = false, 0, cmp.Or(d.GlobalSplitU, 1)
	}
	return nil
}

func (d *solutionDraft) deriveLayout(p *ProblemType) {
	if d.DepthU == Auto {
		d.DepthU = max(64/p.DataType.Bytes(), d.Solution.MatrixInstruction[2]*d.LocalSplitU)
		for i, stored := range []DataType{p.DataTypeA, p.DataTypeB} {
			if p.Swizzled()[i] {
				d.DepthU = max(d.DepthU, 64/stored.Bytes()*d.LocalSplitU)
			}
		}
	}
	if d.StaggerUStride == Auto {
		d.StaggerUStride = d.DepthU * p.DataType.Bytes()
	}
	if d.TransposeLDS == Auto {
		d.TransposeLDS = 0
		if d.UsesMatrixInstruction() && (p.TransposeA || !p.TransposeB) {
			d.TransposeLDS = 1
		}
	}
	d.UnrollMajorLDSA = d.TransposeLDS == 2 || d.TransposeLDS == 1 && p.TransposeA
	d.UnrollMajorLDSB = d.TransposeLDS == 2 || d.TransposeLDS == 1 && !p.TransposeB
}

// widest returns the greatest power of two that divides n and makes at most 16 bytes of t.
func widest(n int, t DataType) int { return max(min(n&-n, 16/t.Bytes()), 1) }

func (d *solutionDraft) deriveWidths(p *ProblemType) *fault {
	mi, laneTile, laneK := d.Solution.MatrixInstruction, d.ThreadTile, 1
	if d.UsesMatrixInstruction() {
		laneTile, laneK = d.MIWaveTile, max(mi[0]*mi[2]*mi[3]/d.WavefrontSize, 1)
		if d.TransposeLDS != 0 {
			laneK = max(laneK, widest(laneK*(d.DepthU/d.LocalSplitU/mi[2]), p.DataType))
		}
	}
	loadWidth := func(tile int, alongK bool, t DataType) int {
		run := tile
		if alongK {
			run = d.DepthU
		}
		return min(widest(run, t), widest(tile*d.DepthU/d.NumThreads, t))
	}
	for _, w := range []struct {
		key       string
		field     *int
		automatic int
	}{
		{"GlobalReadVectorWidthA", &d.GlobalReadVectorWidthA, loadWidth(d.MacroTile0, p.TransposeA, p.DataTypeA)},
		{"GlobalReadVectorWidthB", &d.GlobalReadVectorWidthB, loadWidth(d.MacroTile1, !p.TransposeB, p.DataTypeB)},
		{"LocalReadVectorWidth", &d.LocalReadVectorWidth, laneK},
		{"VectorWidthA", &d.VectorWidthA, widest(laneTile[0], p.DataType)},
		{"VectorWidthB", &d.VectorWidthB, widest(laneTile[1], p.DataType)},
	} {
		if *w.field < 0 {
			*w.field = w.automatic
		}
		if !isPowerOfTwo(*w.field) {
			return faultf(w.key, "%s must be a power of two, not %d", w.key, *w.field)
		}
	}
	if d.StoreVectorWidth == Auto {
		d.StoreVectorWidth = widest(d.VectorWidthA, p.DestDataType)
		if d.UsesMatrixInstruction() && !d.SourceSwap && p.DataType != Double {
			d.StoreVectorWidth = widest(4*d.VectorWidthA, p.DestDataType) // a lane's results lie four together along M
		}
	}
	if !isPowerOfTwo(d.StoreVectorWidth) {
		return faultf("StoreVectorWidth", "StoreVectorWidth must be a power of two, not %d", d.StoreVectorWidth)
	}
	return nil
}

// StaggerStrideShift is log2 of the steps between stagger offsets, as a launch passes it.
func (s *Solution) StaggerStrideShift(p *ProblemType) int {
	step := s.DepthU * p.DataType.Bytes()
	if s.StaggerU == 0 || s.StaggerUStride <= step {
		return 0
	}
	return bits.Len(uint((s.StaggerUStride+step-1)/step - 1))
}
