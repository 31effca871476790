package machine

import (
	"strings"

	"rules_rocm/simulator/internal/isa"
)

// onDestination maps the instructions whose second source is their destination to their operation.
var onDestination = map[string]string{
	"cmov_b32": "cselect_b32", "cmov_b64": "cselect_b64", "cmovk_i32": "cselect_b32",
	"addk_i32": "add_i32", "mulk_i32": "mul_i32",
	"bitset0_b32": "bitset0_b32", "bitset0_b64": "bitset0_b64", "bitset1_b32": "bitset1_b32", "bitset1_b64": "bitset1_b64",
}

func (d *decoder) scalar() func(*wave) {
	name := strings.TrimPrefix(d.name, "s_")
	if run := d.control(name); run != nil {
		return run
	}
	if run := d.scalarMemory(name); run != nil {
		return run
	}
	d.Unit = isa.SALU
	t := word
	if strings.HasSuffix(name, "i64") {
		t = signed
	} else if strings.HasSuffix(name, "64") {
		t = long
	} else if strings.HasSuffix(name, "f16") {
		t = half
	}
	switch verb, rest, _ := strings.Cut(name, "_"); {
	case verb == "cmp" || verb == "cmpk" || verb == "bitcmp0" || verb == "bitcmp1":
		return d.scalarCompare(verb, rest, t)
	case strings.HasPrefix(rest, "saveexec_") && bitwiseOps[verb] != nil:
		return d.saveExec(bitwiseOps[verb], t)
	case verb == "getreg" || verb == "setreg":
		return d.hardwareRegister(verb)
	case name == "round_mode":
		return d.modeField(0)
	case name == "denorm_mode":
		d.Traits |= isa.SetsDenormals
		return d.modeField(4)
	case strings.Contains(name, "_f32") || strings.Contains(name, "_f16"):
		return d.scalarFloat(name)
	}
	return d.scalarArithmetic(name, t)
}

func (d *decoder) scalarArithmetic(name string, t valueType) func(*wave) {
	dst, a, b := d.destination(), d.scalarSource(t), scalar{}
	if strings.HasSuffix(name, "k_i32") {
		a.value = uint64(uint32(int16(a.value)))
	}
	if base, ok := onDestination[name]; ok {
		name, b.Span = base, d.reads(dst)
	} else if name == "movk_i32" {
		name = "mov_b32"
	} else if len(d.Operands) > 0 {
		b = d.scalarSource(t)
	}
	op, ok := scalarOps[name]
	if !ok {
		return nil
	}
	if op.scc&readsSCC != 0 {
		d.reads(isa.One(isa.SCC))
	}
	if op.scc&(setsSCC|testsResult) != 0 {
		d.writes(isa.One(isa.SCC))
	}
	resultBits := uint64(1)<<(32*dst.Count) - 1
	return func(w *wave) {
		result, scc := op.do(w.scalar(a), w.scalar(b), uint64(w.s[isa.SCC]&1))
		w.setScalar(dst, result)
		if op.scc&(setsSCC|testsResult) != 0 {
			w.s[isa.SCC] = uint32(bit(scc || op.scc&testsResult != 0 && result&resultBits != 0))
		}
	}
}

func (d *decoder) scalarCompare(verb, rest string, t valueType) func(*wave) {
	a, b := d.scalarSource(t), d.scalarSource(t)
	d.writes(isa.One(isa.SCC))
	if strings.HasPrefix(verb, "bitcmp") {
		want, last := bit(verb == "bitcmp1"), 31+32*bit(t.isWide())
		return func(w *wave) { w.s[isa.SCC] = uint32(bit(w.scalar(a)>>(w.scalar(b)&last)&1 == want)) }
	}
	d.Traits |= isa.Compares
	predicate, typeName, _ := strings.Cut(rest, "_")
	if verb == "cmpk" && typeName == "i32" {
		b.value = uint64(uint32(int16(b.value)))
	}
	accepted, order := predicates[predicate], comparisons[typeName].order
	return func(w *wave) { w.s[isa.SCC] = uint32(bit(order(w.scalar(a), w.scalar(b))&accepted != 0)) }
}

func (d *decoder) saveExec(combine func(a, b uint64) uint64, t valueType) func(*wave) {
	dst, a := d.destination(), d.scalarSource(t)
	exec := d.writes(d.laneMask(isa.Exec))
	d.writes(isa.One(isa.SCC))
	return func(w *wave) {
		old := w.exec()
		w.setScalar(exec, combine(w.scalar(a), old))
		w.setScalar(dst, old)
		w.s[isa.SCC] = uint32(bit(w.exec() != 0))
	}
}
