package hazard

import "rules_rocm/simulator/internal/isa"

// A rule says how far apart a hazard's two instructions must be.
type rule struct {
	// after is the unit of the first instruction.
	after isa.Unit
	apply func(*pair)
}

var rules = [isa.Hazards]rule{
	isa.ModeWriteThenUse: {isa.SALU, func(p *pair) {
		p.need(p.first.Is(isa.SetsMode) && p.second.Is(isa.GetsMode|isa.SetsMode), 2, "using a hardware register")
	}},
	isa.M0WriteThenRead: {isa.SALU, func(p *pair) {
		p.need(p.second.Is(isa.ReadsM0Early) && touches(p.first.Writes, isa.One(isa.M0)), 1, "reading M0")
	}},
	isa.DotThenUse: {isa.VALU, func(p *pair) {
		switch {
		case !p.first.Is(isa.Dot) || p.second.Unit == isa.MFMA:
		case p.first.Name == p.second.Name:
			p.need(touches(p.second.Factors[:], p.first.Writes[0]), 3, "multiplying a dot product's result")
		default:
			p.need(p.readsVector() || p.rewritesVector(), 3, "using a dot product's destination")
		}
	}},
	isa.ScalarResultThenMemory: {isa.VALU, func(p *pair) {
		p.need(p.second.Unit == isa.VMEM && (p.readsScalar() || p.wroteExec()), 5, "a memory instruction that reads a scalar register written by the vector unit")
	}},
	isa.ResultThenMemoryAcrossDGEMM: {isa.VALU, func(p *pair) {
		memory := p.second.Unit == isa.VMEM || p.second.Unit == isa.LDS
		p.need(memory && p.doubleBetween && p.readsVector(), 2, "a memory instruction that reads a vector result across an f64 matrix instruction")
	}},
	isa.VectorThenMatrix: {isa.VALU, func(p *pair) {
		if p.second.Unit == isa.MFMA {
			p.need(p.readsVector() && !p.first.Is(isa.Dot), 2, "a matrix instruction that reads a vector result")
			p.need(p.wroteExec(), 4, "a matrix instruction after a vector write of EXEC")
		}
	}},
	isa.VectorThenDPP: {isa.VALU, func(p *pair) {
		if p.second.Is(isa.DPP) {
			p.need(p.readsVector(), 2, "DPP on a vector result")
			p.need(p.wroteExec(), 5, "DPP after a vector write of EXEC")
		}
	}},
	isa.VCCThenDivFMAS: {isa.VALU, func(p *pair) {
		p.need(p.second.Is(isa.DivFMAS) && touches(p.first.Writes, isa.Span{First: isa.VCC, Count: 2}), 4, "v_div_fmas after a vector write of VCC")
	}},
	isa.ScalarResultThenLaneSelect: {isa.VALU, func(p *pair) {
		p.need(touches(p.first.Writes, p.second.LaneSelect), 4, "selecting a lane with a register written by the vector unit")
	}},
	isa.VectorThenLaneSwap: {isa.VALU, func(p *pair) {
		if p.second.Is(isa.SwapsLanes) {
			p.need(p.readsVector(), 2, "swapping the lanes of a vector result")
			p.need(p.wroteExec(), 4, "swapping lanes after a vector write of EXEC")
		}
	}},
	isa.TranscendentalThenUse: {isa.VALU, func(p *pair) {
		p.need(p.first.Is(isa.Transcendental) && p.secondIsVector() && !p.second.Is(isa.Transcendental) && p.readsVector(), 1, "reading a transcendental result")
	}},
	isa.PartialWriteThenUse: {isa.VALU, func(p *pair) {
		p.need(p.first.Is(isa.ShiftsResult) && p.secondIsVector() && (p.readsVector() || p.rewritesVector()), 1, "using a register of which part was written")
	}},
	isa.ScalarResultThenVector: {isa.VALU, func(p *pair) {
		p.need(p.secondIsVector() && p.readsScalar(), 2, "a vector instruction that reads a scalar register written by the vector unit")
	}},
	isa.VectorThenLaneAccess: {isa.VALU, func(p *pair) {
		p.need(p.second.Is(isa.ReadsLane) && p.readsVector(), 1, "reading a lane of a vector result")
		p.need(p.second.Is(isa.ReadsLane|isa.WritesLane) && p.wroteExec(), 4, "reading or writing a lane after a vector write of EXEC")
	}},
	isa.WideStoreThenOverwrite: {isa.VMEM, func(p *pair) {
		p.need(!p.first.Is(isa.ScalarOffset) && p.overwritesStore(), min(p.t.CDNA-1, 2), "overwriting the data of a store wider than 64 bits")
	}},
	// The manuals and LLVM 22 exempt this. It was found later, on gfx950 hardware: see llvm-project pull request 197267.
	isa.OffsetWideStoreThenOverwrite: {isa.VMEM, func(p *pair) {
		p.need(p.first.Is(isa.ScalarOffset) && p.overwritesStore(), 1, "overwriting the data of a wide store with a scalar offset, which LLVM 22 does not pad,")
	}},
	isa.MatrixThenMatrix: {isa.MFMA, (*pair).matrixThenMatrix},
	isa.MatrixThenUse:    {isa.MFMA, (*pair).matrixThenUse},
	isa.DGEMMThenDoubleFMA: {isa.MFMA, func(p *pair) {
		p.need(p.first.Is(isa.DGEMM) && p.second.Is(isa.DoubleFMA), 2, "an f64 multiply-add")
	}},
	isa.FloatAtomicThenDenormMode: {isa.VMEM, func(p *pair) {
		p.need(p.first.Is(isa.FloatAtomic) && p.second.Is(isa.SetsDenormals) && !p.settledBetween, 3, "changing the denormal mode of a floating-point atomic")
	}},
}
