package host

import "rules_rocm/internal/number"

// groupBlockSize returns the bytes at the start of the workspace that are kept for a group's
// tables and records. The host keeps them even when the caller supplies UserArguments.
func (s *Solution) groupBlockSize(c *Call) int {
	if !s.Type.Grouped {
		return 0
	}
	p := make(packer, 4)
	s.packGEMM(&p, c, &c.GEMMs[0], 0, 0)
	if s.Mapping.Accumulation != 0 {
		p.words(0)
		s.packConversion(&p, c, &c.GEMMs[0], 0)
	}
	return len(p) * len(c.GEMMs)
}

// TakesUserArguments reports whether the host can launch the solution from UserArguments with so
// many slices of K. It cannot name the conversion kernel on that path.
func (s *Solution) TakesUserArguments(gsu int) bool {
	return s.Type.Grouped && s.Type.UserArguments && s.Type.Compute.Format().Size <= 4 &&
		(gsu == 1 || s.Mapping.Accumulation == SingleKernel)
}

func (s *Solution) planGroup(c *Call) Plan {
	count, gsu := len(c.GEMMs), max(1, s.gsu(c))
	workspaces := []uint64{c.Workspace + uint64(s.groupBlockSize(c))}
	for i := range c.GEMMs {
		workspaces = append(workspaces, workspaces[i]+uint64(s.gemmWorkspaceSize(c, &c.GEMMs[i])))
	}

	var block packer
	workgroups := 0
	for _, g := range c.GEMMs {
		block.words(workgroups)
		workgroups += s.Tiles(g.Size) * gsu
	}
	for i := range c.GEMMs {
		s.packGEMM(&block, c, &c.GEMMs[i], workspaces[i], c.Synchronizer+uint64(i)*SynchronizerStride)
	}
	kind, records := argsBlock, c.Workspace
	if c.UserArguments != 0 {
		kind, records, block = argsUser, c.UserArguments, nil
	}
	var p packer
	if s.Support.Universal {
		p.words(count | kind<<30)
		s.packSettings(&p, c, workgroups)
		p.pointers(records)
	} else { // only hand-written kernels are this old
		p.words(count)
		p.pointers(c.UserArguments, c.Workspace)
		p.words(workgroups)
		s.packSettings(&p, c, 0)
	}
	p.pointers(c.Synchronizer, workspaces[0])
	launches := []Launch{{Kernel: s.KernelName, Workgroups: [3]int{workgroups, 1, 1}, Threads: s.threads(), Args: p}}

	if gsu > 1 && s.Mapping.Accumulation == MultipleBuffer {
		table := c.Workspace + uint64(len(block))
		workgroups = 0
		for i := range c.GEMMs {
			block.words(workgroups * helperThreads)
			workgroups += ceilDiv(c.GEMMs[i].elements(), helperThreads*s.conversionWidth(c))
		}
		for i := range c.GEMMs {
			s.packConversion(&block, c, &c.GEMMs[i], workspaces[i])
		}
		var p packer
		p.pointers(table, 0, table+uint64(4*count))
		p.words(count)
		launches = append(launches, Launch{
			Kernel: s.conversionName(c), Workgroups: [3]int{workgroups, 1, 1}, Threads: helperThreads, Args: p,
			elements: helperThreads * s.conversionWidth(c),
		})
	}
	return Plan{block, launches}
}

// UserArguments returns an array of hipblaslt_ext::UserArguments for the GEMMs.
func (s *Solution) UserArguments(gemms []GEMM) []byte {
	activationType := number.Float
	if s.Type.ActivationCompute == number.Int32 {
		activationType = number.Int32
	}
	var p packer
	for _, g := range gemms {
		p.words(g.M, g.N, g.Batch, g.K)
		p.pointers(g.D.Addr, g.C.Addr, g.A.Addr, g.B.Addr)
		p.strides(g.D, g.C, g.A, g.B)
		p.value(s.Type.Compute, real(g.passedAlpha()), 16)
		p.value(s.Type.Compute, g.Beta, 16)
		p.pointers(g.ScaleA, g.ScaleB, g.ScaleC, g.ScaleD, g.AlphaVector, g.Bias)
		p.words(int(g.biasFormat().Code), 0)
		p.pointers(g.E.Addr)
		p.strides(g.E)
		p.scalars(activationType, g.ActivationArgs[:]...)
		p.words(int(s.Release().activations[g.Activation]))
	}
	return p
}
