package amdgpu

// avoidLastRegisterShifts works around a bug of gfx90a. A 64-bit shift misreads an amount that
// lies in the last register of a granule, if the kernel has no register after it.
func avoidLastRegisterShifts(k *Kernel) error {
	if !k.arch.Has(misreadsLastShiftAmount) {
		return nil
	}
	out := spareCode()
	for _, in := range k.code {
		if in.op == VShiftL64 && k.endsAllocation(in.operand(roleSource)) {
			sources, spare := in.inRole(roleSource), in.operand(roleResult).At(0)
			if touches(sources, spare.span()) {
				// A shift in place has no register to spare, so the kernel takes one more.
				k.Registers.Vector++
			} else {
				out = append(out, newInstruction(VMov, spare, sources[0]))
				sources[0] = spare
			}
		}
		out = append(out, in)
	}
	k.replaceCode(out)
	return checkRegisters(k)
}

func (k *Kernel) endsAllocation(o Operand) bool {
	used := k.Registers.Vector
	return o.kind == kindVector && int(o.value) == firstVector+used-1 && used%k.arch.VGPRGranule == 0
}
