package gemm

import "rules_rocm/generator/internal/amdgpu"

// The loads change course at few points: where the staggered order returns to the lowest step, and where the tiles run out.
// The loop runs in stretches between those points, so that a pass tests for neither.

func (p *pipeline) fetched() (sources []*source) {
	for _, f := range p.fetchers {
		sources = append(sources, f.source)
	}
	return sources
}

func (p *pipeline) streamed() (sources []*source) {
	for _, s := range p.streamers {
		sources = append(sources, s.source)
	}
	return sources
}

// steer readies sources to load the tile that is lead steps after the one to be multiplied next.
// It returns the values of left at which they change course.
func (p *pipeline) steer(sources []*source, lead int, mayRunOut bool) (stop, wrap value) {
	if len(sources) == 0 {
		return value{}, value{}
	}
	wrap = p.b.Value(amdgpu.SAdd, p.wrapped, number(lead))
	steered := p.b.NewLabel()
	if mayRunOut {
		stop = number(lead)
		p.b.If(amdgpu.SAtLeast, stop, p.left, func() {
			for _, s := range sources {
				s.stop()
			}
			p.b.Jump(steered)
		})
	}
	p.b.If(amdgpu.SEqual, p.left, wrap, func() {
		for _, s := range sources {
			s.rewind(p.reach)
		}
	})
	p.b.Mark(steered)
	return stop, wrap
}

// loadLead is how many steps ahead of its use a tile is loaded on its way to LDS.
func (s *Spec) loadLead() int { return max(s.Prefetch, 1) }

// beginStretch steers the loads, and counts the passes up to their next change of course.
func (p *pipeline) beginStretch() {
	peeled, lead := p.layout.peeledSteps(), p.spec.loadLead()
	streamStop, streamWrap := p.steer(p.streamed(), 1, 1 > peeled)
	fetchStop, fetchWrap := p.steer(p.fetched(), lead, lead > peeled)
	end := number(peeled)
	// Of the points that are still ahead, the last in this list is the nearest.
	for _, point := range []value{streamStop, fetchStop, streamWrap, fetchWrap} {
		if point.Valid() {
			end = p.b.Choose(amdgpu.SLess, point, p.left, point, end)
		}
	}
	p.b.Do(amdgpu.SSub, p.passes, end, p.left)
	p.b.Copy(p.left, end)
}

// endsStretch counts a pass, and returns a flag that is set if it was the stretch's last.
func (p *pipeline) endsStretch() value {
	return p.b.Flag(amdgpu.SAdd, p.passes, p.passes, number(1))
}
