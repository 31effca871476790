package isa

import "slices"

// What the processors of one generation have in common.
var (
	rdna2 = Target{
		Generation: 10, Generic: "gfx10-3-generic", Lanes: 32, PermuteLanes: 32,
		Dies: 1, PooledUnits: 2, SIMDs: 4, MaxWaves: 16, VGPRs: 1024, VGPRGranule: 16,
		LDSBytes: 64 << 10, LDSPool: 128 << 10, LDSGranule: 512, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 63, Counters: storesApart, KeepsHalves: true, Caches: ShaderArrayCaches,
		FormatBits: 0x7f << 12, SwizzleBits: 1 << 31, RangeModes: true,
		Hazards: rdna2Hazards,
	}
	rdna3 = Target{
		Generation: 11, Generic: "gfx11-generic", Lanes: 32, PermuteLanes: 32,
		Dies: 1, PooledUnits: 2, SIMDs: 4, MaxWaves: 16, VGPRs: 1024, VGPRGranule: 16,
		LDSBytes: 64 << 10, LDSPool: 128 << 10, LDSGranule: 1024, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 63, Counters: storesApart, KeepsHalves: true, SplitL0: true,
		FormatBits: 0x3f << 12, SwizzleBits: 3 << 30, RangeModes: true,
		PackedItemIDs: true, ArchitectedScratch: true, True16: true, RepeatsFactors: true,
		Hazards: rdna3Hazards, Bugs: OverlappingWideMultiplyAdd,
	}
	rdna35 = rdna3.with(func(t *Target) { t.Hazards, t.Bugs = rdna35Hazards, 0 })
	rdna4  = Target{
		Generation: 12, Generic: "gfx12-generic", Lanes: 32, PermuteLanes: 32,
		Dies: 1, PooledUnits: 2, SIMDs: 4, MaxWaves: 16, VGPRs: 1536, VGPRGranule: 24,
		LDSBytes: 64 << 10, LDSPool: 128 << 10, LDSGranule: 1024, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 63, Counters: allApart, UnorderedLoadWrites: true, KeepsHalves: true, Caches: ScopedCaches, SplitL0: true,
		FormatBits: 0x3f << 12, SwizzleBits: 3 << 30, RangeModes: true,
		PackedItemIDs: true, ArchitectedScratch: true, ArchitectedGroupIDs: true, True16: true, OCP: true,
		Hazards: rdna4Hazards,
	}
	gfx942 = Target{
		Name: "gfx942", Machine: 0x4c, Generation: 9, Generic: "gfx9-4-generic", CDNA: 3, Lanes: 64, PermuteLanes: 64,
		ComputeUnits: 304, Dies: 8, ChipID: 0x74a1, L2Bytes: 4 << 20, PooledUnits: 1, SIMDs: 4, MaxWaves: 8, VGPRs: 512, VGPRGranule: 8,
		LDSBytes: 64 << 10, LDSPool: 64 << 10, LDSGranule: 512, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 15, Counters: twoCounters, PackedItemIDs: true, ArchitectedScratch: true, Caches: SplitL2,
		FormatBits: 0xf << 15, SwizzleBits: 1 << 31,
		Hazards: cdna3Hazards, Bugs: PlainFloat8Widening,
	}
)

// Targets are the supported processors.
var Targets = []*Target{
	{
		Name: "gfx90a", Machine: 0x3f, Generation: 9, CDNA: 2, Lanes: 64, PermuteLanes: 64,
		ComputeUnits: 110, Dies: 1, ChipID: 0x740c, L2Bytes: 8 << 20, PooledUnits: 1, SIMDs: 4, MaxWaves: 8, VGPRs: 512, VGPRGranule: 8,
		LDSBytes: 64 << 10, LDSPool: 64 << 10, LDSGranule: 512, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 15, Counters: twoCounters, PackedItemIDs: true, FormatBits: 0xf << 15, SwizzleBits: 1 << 31,
		Hazards: cdna2Hazards, Bugs: Shift64ByLastRegister,
	},
	&gfx942,
	{
		Name: "gfx950", Machine: 0x4f, Generation: 9, Generic: "gfx9-4-generic", CDNA: 4, Lanes: 64, PermuteLanes: 64,
		ComputeUnits: 256, Dies: 8, ChipID: 0x75a3, L2Bytes: 4 << 20, PooledUnits: 1, SIMDs: 4, MaxWaves: 8, VGPRs: 512, VGPRGranule: 8,
		LDSBytes: 160 << 10, LDSPool: 160 << 10, LDSGranule: 1280, LDSBanks: 64,
		MaxVM: 63, MaxLGKM: 15, Counters: twoCounters, PackedItemIDs: true, ArchitectedScratch: true, Caches: SplitL2, OCP: true,
		FormatBits: 0xf << 15, SwizzleBits: 1 << 31,
		Hazards: cdna4Hazards,
	},

	// The name, the ELF number, the compute units, the KiB of L2 cache and the PCI id.
	rdna2.product("gfx1030", 0x36, 80, 4096, 0x73bf),
	rdna2.product("gfx1031", 0x37, 40, 3072, 0x73df),
	rdna2.product("gfx1032", 0x38, 32, 2048, 0x73ff),
	rdna2.product("gfx1033", 0x39, 8, 1024, 0x163f),
	rdna2.product("gfx1034", 0x3e, 16, 1024, 0x743f),
	rdna2.product("gfx1035", 0x3d, 12, 2048, 0x1681),
	rdna2.product("gfx1036", 0x45, 2, 256, 0x164e),
	rdna3.with(moreRegisters, fewInitialScalars).product("gfx1100", 0x41, 96, 6144, 0x744c),
	rdna3.with(moreRegisters).product("gfx1101", 0x46, 60, 4096, 0x747e),
	rdna3.with(fewInitialScalars).product("gfx1102", 0x47, 32, 2048, 0x7480),
	rdna3.product("gfx1103", 0x44, 12, 2048, 0x15bf),
	rdna35.product("gfx1150", 0x43, 16, 2048, 0x150e),
	rdna35.with(moreRegisters).product("gfx1151", 0x4a, 40, 2048, 0x1586),
	rdna4.product("gfx1200", 0x48, 32, 4096, 0x7590),
	rdna4.product("gfx1201", 0x4e, 64, 8192, 0x7550),

	// Where no member is named, generic code is judged by the strictest of their rules.
	gfx942.with(longerMatrixWaits).product("gfx9-4-generic", 0x5f, 304, 4096, 0x74a1),
	rdna2.product("gfx10-3-generic", 0x53, 80, 4096, 0x73bf),
	rdna3.with(fewInitialScalars).product("gfx11-generic", 0x54, 32, 2048, 0x7480),
	rdna4.product("gfx12-generic", 0x59, 32, 4096, 0x7590),
}

func longerMatrixWaits(t *Target) { t.CDNA = 4 }
func moreRegisters(t *Target)     { t.VGPRs, t.VGPRGranule = 1536, 24 }
func fewInitialScalars(t *Target) { t.Bugs |= FewInitialScalars }

func (t Target) with(changes ...func(*Target)) Target {
	for _, change := range changes {
		change(&t)
	}
	return t
}

func (t Target) product(name string, machine uint32, computeUnits, l2KiB, chipID int) *Target {
	t.Name, t.Machine, t.ComputeUnits, t.L2Bytes, t.ChipID = name, machine, computeUnits, l2KiB<<10, chipID
	if t.Lanes == 32 {
		wide := t.with(widen)
		t.Wave64 = &wide
	}
	return &t
}

// widen turns a processor to waves of 64. Each of their registers takes the room of two.
func widen(t *Target) {
	t.Lanes, t.VGPRs, t.VGPRGranule, t.Bugs = 64, t.VGPRs/2, t.VGPRGranule/2, t.Bugs&^FewInitialScalars
	t.Hazards = slices.Concat(t.Hazards, wave64Hazards[t.Generation])
	if t.Generation >= 12 {
		t.PermuteLanes = 64
	}
}
