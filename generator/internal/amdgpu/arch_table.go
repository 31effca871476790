package amdgpu

import (
	"maps"

	"rules_rocm/generator/internal/target"
)

// archs has a row for each target. The functions below make a generation's row.
var archs = func() map[string]*Arch {
	all := map[string]*Arch{}
	add := func(a *Arch, names ...string) {
		for _, name := range names {
			row := *a
			row.Processor = target.ID{Arch: name}.Processor()
			all[name] = &row
		}
	}
	add(cdna2(), "gfx90a")
	add(cdna3(gfx942Matrices()), "gfx942")
	add(cdna4(), "gfx950")
	add(cdna3(gfx94GenericMatrices()), "gfx9-4-generic")
	add(rdna2(), "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx10-3-generic")
	add(rdna3(missesTranscendentalResults), "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx11-generic")
	add(rdna3(0), "gfx1150", "gfx1151")
	add(rdna4(), "gfx1200", "gfx1201", "gfx12-generic")
	return all
}()

func cdna3(matrices []*Matrix) *Arch {
	return &Arch{
		LDSBanks: 32, PreloadWords: 14, DirectLoadBytes: []int{4}, matrices: matrices, opcodes: cdnaOpcodes(matrices),
		Features:  SharedMemoryModel | Dot4 | Dot4InPlace | AtomicF64 | accumulatorFile | scalarOffsetChecked | replaysLoads,
		Latency:   Latency{LDS: 128, BetweenReads: 32, Pass: 4},
		maskWords: 2, specialNames: map[int32]string{vccIndex: "vcc", execIndex: "exec", m0Index: "m0"},
		scalarRegisters: 102, workgroupID: afterUserScalars, longestWords: 2, noScalarOffset: Int(0),
		counters:    []counter{waitcnt(bufferLoading|bufferStoring, 62, "vmcnt"), waitcnt(ldsAccess|scalarLoading, 14, "lgkmcnt")},
		cachePolicy: cacheBits(" sc0", " sc1", " nt"), cacheBitPlaces: []int{14, 15, 17},
		bufferFormat: 0x20000, padding: ".fill 256, 4, 0xbf800000",
		hazards: hazards{
			scalarResultToBuffer: 5, vectorResultToMatrix: 2, dotResultToOther: 3, m0ToDirectLoad: 1,
			scalarResultToVector: 2, lateResultToVector: 1, wideStoreToOverwrite: 2, offsetStoreToOverwrite: 1, matrixF64ToFmaF64: 2,
		},
	}
}

func cdna2() *Arch {
	a := cdna3(gfx90aMatrices())
	a.cachePolicy, a.cacheBitPlaces = cacheBits(" glc", " slc"), []int{14, 17}
	a.scalarResultToVector, a.lateResultToVector, a.wideStoreToOverwrite = 0, 0, 1
	a.offsetStoreToOverwrite, a.resultAcrossMatrixF64 = 0, 2
	a.Features |= misreadsLastShiftAmount
	return a
}

func cdna4() *Arch {
	a := cdna3(gfx950Matrices())
	a.LDSBanks, a.DirectLoadBytes = 64, []int{4, 16}
	a.Features |= BF16Conversion | TransposingRead
	return a
}

func rdna2() *Arch {
	return &Arch{
		LDSBanks: 32, Features: Dot4 | Dot4InPlace,
		Latency:   Latency{LDS: 128, BetweenReads: 32, Pass: 4},
		maskWords: 1, specialNames: map[int32]string{vccIndex: "vcc_lo", execIndex: "exec_lo", m0Index: "m0"},
		scalarRegisters: 106, workgroupID: afterUserScalars, longestWords: 2, noScalarOffset: Int(0),
		counters:    []counter{waitcnt(bufferLoading, 62, "vmcnt"), waitcnt(ldsAccess|scalarLoading, 14, "lgkmcnt")},
		cachePolicy: cacheBits(" glc", " slc"), bufferFormat: 0x31016000, padding: ".fill 48, 4, 0xbf9f0000",
		respelt: map[*Op]spelling{
			VAdd: {name: "v_add_nc_u32"}, VSub: {name: "v_sub_nc_u32"},
			maskMove: {name: "s_mov_b32"}, MaskAnd: {name: "s_and_b32"}, MaskOr: {name: "s_or_b32"}, MaskNot: {name: "s_not_b32"},
		},
	}
}

// The assembler takes gfx9's names for the instructions that later generations only renamed.
func rdna3(more Feature) *Arch {
	a := rdna2()
	a.Features = SharedMemoryModel | Dot4 | HalfAccess | FavoursOccupancy | scalarOffsetChecked | more
	a.matrices, a.bufferFormat, a.padding = gfx11Matrices(), 0x31004000, ".fill 96, 4, 0xbf9f0000"
	a.userScalars = 15 // gfx1100 and gfx1102 start a wave wrongly unless they fill 16 registers
	a.counters = []counter{
		waitcnt(bufferLoading, 62, "vmcnt"), waitcnt(ldsAccess|scalarLoading, 62, "lgkmcnt"),
		{bufferStoring, 62, "s_waitcnt_vscnt", " null, %d"},
	}
	// LLVM's versions differ on how to name half a register. The mixed multiply-adds take whole ones, and x * 1 - 0 is x.
	const identity = ", 1.0, neg(0)"
	maps.Copy(a.respelt, map[*Op]spelling{
		VDot4:           {"v_dot4_i32_iu8", bothSigned},
		VF16FromF32:     {"v_fma_mixlo_f16", identity},
		VF16HighFromF32: {"v_fma_mixhi_f16", identity},
		VF32FromF16[0]:  {"v_fma_mix_f32", identity + " op_sel_hi:[1,0,0]"},
		VF32FromF16[1]:  {"v_fma_mix_f32", identity + " op_sel:[1,0,0] op_sel_hi:[1,0,0]"},
	})
	return a
}

func rdna4() *Arch {
	a := rdna3(GridOfAnyShape | missesScalarResults)
	a.matrices, a.bufferFormat, a.cachePolicy, a.longestWords = gfx12Matrices(), 0x30020000, scopeAndHint, 3
	a.userScalars, a.workgroupID, a.noScalarOffset = 0, inTrapRegisters, null
	maps.Copy(a.specialNames, map[int32]string{nullIndex: "null", ttmp7Index: "ttmp7", ttmp9Index: "ttmp9"})
	a.counters = []counter{
		{bufferLoading, 62, "s_wait_loadcnt", " %d"}, {bufferStoring, 62, "s_wait_storecnt", " %d"},
		{ldsAccess, 62, "s_wait_dscnt", " %d"}, {scalarLoading, 30, "s_wait_kmcnt", " %d"},
	}
	a.respelt[opBarrier] = spelling{name: "s_barrier_signal -1\n\ts_barrier_wait -1"}
	for format, ops := range map[string]*ByteFloat{"fp8": &FP8Ops, "bf8": &BF8Ops} {
		a.respelt[ops.WidenFirst] = spelling{name: "v_cvt_f32_" + format}
		a.respelt[ops.WidenPair[1]] = spelling{"v_cvt_pk_f32_" + format + "_e64", " op_sel:[1,0]"}
		for i, op := range ops.Stochastic {
			a.respelt[op] = spelling{op.name, " byte_sel:" + "0123"[i:i+1]}
		}
	}
	return a
}

func waitcnt(counts accessKind, limit uint8, field string) counter {
	return counter{counts, limit, "s_waitcnt", " " + field + "(%d)"}
}

// cacheBits spells each bit of a policy by itself. On an atomic, the first asks for the old value.
func cacheBits(spellings ...string) func(*Op, Cache) string {
	return func(op *Op, c Cache) (text string) {
		if op.has(atomic) && op.hasResult() {
			c = ScopeLow
		}
		for bit, spelling := range spellings {
			if c&(1<<bit) != 0 {
				text += spelling
			}
		}
		return text
	}
}

func scopeAndHint(op *Op, c Cache) (text string) {
	switch {
	case op.has(atomic) && op.hasResult():
		text = " th:TH_ATOMIC_RETURN"
	case c&NonTemporal != 0 && op.has(stores):
		text = " th:TH_STORE_NT"
	case c&NonTemporal != 0:
		text = " th:TH_LOAD_NT"
	}
	if op.has(atomic) || c&ScopeHigh != 0 {
		text += " scope:SCOPE_DEV"
	}
	return text
}

// afterUserScalars is a scalar register after the arguments' address and their preloaded words.
func afterUserScalars(b *Builder, axis int) Operand {
	return b.fixed(kindScalar, 1, max(2+b.kernel.preloaded, b.kernel.arch.userScalars)+axis)
}

// inTrapRegisters has the first axis in one register, and the other two in the halves of another.
func inTrapRegisters(b *Builder, axis int) Operand {
	const halfBits = 16
	if axis == 0 {
		return Operand{kind: kindSpecial, count: 1, value: ttmp9Index}
	}
	return b.Field(Operand{kind: kindSpecial, count: 1, value: ttmp7Index}, (axis-1)*halfBits, halfBits)
}
