package machine

import (
	"strings"

	"rules_rocm/simulator/internal/isa"
)

// A scope is how far an access is sure to go: who will agree on it.
type scope uint8

const (
	unitScope scope = iota
	// groupScope goes past the compute unit's own cache, which is enough for a workgroup in WGP mode.
	groupScope
	deviceScope
)

var namedScopes = map[string]scope{"": unitScope, "SCOPE_SE": groupScope, "SCOPE_DEV": deviceScope, "SCOPE_SYS": deviceScope}

// A policy is what a memory instruction's cache modifiers ask for.
type policy struct {
	scope scope
	// returns asks an atomic for the old value.
	returns bool
}

func (d *decoder) policy() (p policy) {
	glc, dlc, sc0, sc1 := d.Flag("glc"), d.Flag("dlc"), d.Flag("sc0"), d.Flag("sc1")
	for _, hint := range []string{"slc", "nt", "scc"} {
		d.Flag(hint)
	}
	hint, _ := d.Take("th")
	name, _ := d.Take("scope")
	p.scope, p.returns = namedScopes[name], glc || sc0 || strings.HasSuffix(hint, "_RETURN")
	switch {
	case sc1 || glc && (dlc || d.target.Caches != isa.ShaderArrayCaches):
		p.scope = deviceScope
	case glc:
		p.scope = groupScope
	}
	return p
}

// applyPolicy says how far a vector memory instruction's transfer goes.
func (d *decoder) applyPolicy(t *transfer, p policy) {
	switch {
	case !d.Is(isa.Stores):
		t.coherent, t.pastFirstLevel = p.scope == deviceScope, p.scope >= groupScope
	case d.target.Caches == isa.SplitL2:
		t.coherent = t.atomic != nil || p.scope == deviceScope
	default:
		t.coherent, t.narrow = true, d.target.Caches == isa.ScopedCaches && p.scope < deviceScope
	}
}

func (d *decoder) cacheControl(s scope) func(*wave) {
	switch d.name {
	case "buffer_wbl2":
		return func(w *wave) {
			if ticket := w.issue(vmQueue, isa.Span{}); s == deviceScope {
				w.order.WriteBack(ticket)
			}
		}
	case "buffer_inv":
		return invalidation(s == deviceScope, s == deviceScope)
	case "buffer_wbinvl1", "buffer_wbinvl1_vol":
		return invalidation(true, true)
	case "buffer_gl1_inv":
		return invalidation(true, !d.target.SplitL0)
	case "buffer_gl0_inv":
		return invalidation(false, true)
	case "buffer_invl2":
		return func(*wave) {}
	case "global_inv":
		return counted(vmQueue, invalidation(s == deviceScope, s >= groupScope))
	case "global_wbinv":
		return counted(storeQueue, invalidation(s == deviceScope, s >= groupScope))
	case "global_wb":
		// Within the device nothing is left to write back.
		return counted(storeQueue, func(*wave) {})
	}
	return nil
}

func invalidation(behind, firstLevel bool) func(*wave) {
	return func(w *wave) {
		if behind {
			w.order.InvalidateBehind()
		}
		if firstLevel {
			w.order.InvalidateFirstLevel()
		}
	}
}

func counted(q queue, run func(*wave)) func(*wave) {
	return func(w *wave) {
		w.issue(q, isa.Span{})
		run(w)
	}
}
