package hostcheck

import (
	"cmp"
	"slices"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// wanted stands for the address of an operand that is not yet allocated.
const wanted = 0x1000

var sourceNames = map[int]string{SourceA: "A", SourceB: "B", SourceD: "D"}

// A wish is a request without its sizes.
type wish struct {
	typ  ProblemType
	gemm GEMM
	// features names what was added to the plainest wish.
	features []string
}

// A feature is something that a request may ask for or do without.
type feature struct {
	name string
	// kind is the same for features that exclude each other.
	kind string
	// offered is set if the solution's problem type has the feature.
	offered bool
	add     func(*wish)
}

func (w wish) with(features ...feature) wish {
	w.features = slices.Clone(w.features)
	for _, f := range features {
		f.add(&w)
		w.features = append(w.features, f.name)
	}
	return w
}

// plainest returns the least that a request must ask for to be of a solution's problem type, and to keep its promises.
func plainest(s *Solution) wish {
	t := s.record.Type
	w := wish{typ: t, gemm: GEMM{Alpha: -1.5, ActivationArgs: [2]float64{-0.75, 1.25}}}
	w.typ.StridedBatched, w.typ.UseBias, w.typ.UseAlphaVector = t.StridedBatched || !s.asksForArrays(), host.AlongM, host.AlongM
	if t.Compute.Parts() > 1 {
		w.gemm.Imaginary.Alpha = 0.5
	}
	if t.Compute.Format().Integer {
		w.gemm.Alpha, w.gemm.ActivationArgs = -2, [2]float64{-20, 90}
	}
	if p := s.promise("AlphaValue"); p != nil {
		w.gemm.Alpha, w.gemm.Imaginary.Alpha = p.Unit(), 0
	}
	if p := s.promise("BetaValue"); p != nil {
		w.gemm.Beta = p.Unit()
	}
	w.gemm.InPlace = s.promise("CEqualsD") != nil
	if t.AmaxD {
		w.gemm.Amax = wanted
	}
	switch {
	case t.UseE && t.Gradient:
		w.gemm.Activation, w.typ.BiasSources = "Dgelu", []int{SourceD}
	case t.UseE:
		w.gemm.Activation = "Relu"
	case t.Gradient && t.UseBias != 0 && len(t.BiasTypes) > 0:
		w.gemm.Bias, w.gemm.BiasType = wanted, t.BiasTypes[0]
	}
	return w
}

// promise returns the solution's predicate of a type, unless it admits any value.
func (s *Solution) promise(name string) *host.Predicate {
	if p := s.record.ProblemPredicate.Find(name); p != nil && !slices.Contains(p.Values, "Any") {
		return p
	}
	return nil
}

// asksForArrays reports whether the host's API has calls for solutions that are not strided-batched.
func (s *Solution) asksForArrays() bool { return s.record.Release().OffsetsArrays }

// features lists what the solution offers, and one of each kind that it does not, which the host must keep from it.
func (s *Solution) features() []feature {
	t := &s.record.Type
	alongM := func(option int) bool { return option&host.AlongM != 0 }
	list := []feature{
		{"beta", "beta", t.UseBeta && s.promise("BetaValue") == nil && s.promise("BetaZero") == nil, func(w *wish) {
			w.gemm.Beta, w.gemm.Imaginary.Beta = 2, float64(1-t.Compute.Parts())
		}},
		{"alpha vector", "alpha", alongM(t.UseAlphaVector), func(w *wish) { w.gemm.AlphaVector = wanted }},
		{"scales of C and D", "CD", t.UseScaleCD, func(w *wish) { w.gemm.ScaleC, w.gemm.ScaleD = wanted, wanted }},
	}
	for _, shape := range []string{"Scalar", "Vector"} {
		list = append(list, feature{shape + " scales of A and B", "AB", t.UseScaleAB == shape, func(w *wish) {
			w.typ.UseScaleAB, w.gemm.ScaleA, w.gemm.ScaleB = shape, wanted, wanted
		}})
	}
	if !t.AmaxD {
		list = append(list, feature{"amax", "amax", false, func(w *wish) { w.typ.AmaxD, w.gemm.Amax = true, wanted }})
	}
	if !t.UseE && !t.Gradient {
		list = append(list, feature{"E", "E", false, func(w *wish) { w.typ.UseE, w.gemm.Activation = true, "Relu" }})
	}

	name := "bias"
	if t.Gradient {
		name = "bias gradient of " + sourceNames[t.BiasSource()]
	}
	biasTypes := []number.Type{t.Compute}
	if t.UseBias != 0 && len(t.BiasTypes) > 0 {
		biasTypes = t.BiasTypes
	}
	for _, typ := range biasTypes {
		list = append(list, feature{string(typ) + " " + name, "bias", alongM(t.UseBias), func(w *wish) {
			w.typ.BiasSources, w.gemm.Bias, w.gemm.BiasType = t.BiasSources, wanted, typ
		}})
	}

	activations := s.activations()
	if len(activations) == 0 && !t.Gradient {
		list = append(list, activation("Relu", false))
	}
	for _, name := range activations {
		list = append(list, activation(name, true))
	}
	return list
}

func activation(name host.Activation, offered bool) feature {
	return feature{string(name), "activation", offered, func(w *wish) { w.gemm.Activation = name }}
}

func (s *Solution) activations() (names []host.Activation) {
	if list := s.record.ProblemPredicate.Find("ActivationEnumWhiteList"); list != nil {
		for _, value := range list.Values {
			if name, _ := value.(string); name != "None" {
				names = append(names, host.Activation(name))
			}
		}
	}
	return names
}

// unaskable names what the solution offers that no Request can say.
func (s *Solution) unaskable() (names []string) {
	t := &s.record.Type
	if (t.UseBias|t.UseAlphaVector)&host.AlongN != 0 {
		names = append(names, "vectors along N")
	}
	if !t.StridedBatched && !s.asksForArrays() {
		names = append(names, "batches behind pointers")
	}
	return names
}

// request gives a wish sizes: one, or one for each GEMM of a group. A gap is added to each stride.
func (w wish) request(sizes []Size, gap int) Request {
	r := Request{Type: w.typ}
	for i, size := range sizes {
		g := w.gemm
		// The scalars differ between the GEMMs of a group, so that reading another's record shows.
		g.Size, g.Alpha, g.Beta = size, g.Alpha*float64(1-i%2*2), g.Beta*float64(1+i%3)
		if g.AlphaVector != 0 {
			g.Alpha = 1 // The vector is passed in its place.
		}
		if w.typ.Gradient && g.Bias != 0 {
			g.Batch = 1 // The API has no place for the gradients of further batches.
		}
		// Each matrix has its own gap, so that no two share a stride.
		layout := func(rows, columns int, transposed bool, gaps int) Matrix {
			if transposed {
				rows, columns = columns, rows
			}
			ld := cmp.Or(rows, 1) + gaps*gap
			return Matrix{Addr: uint64(gaps) * wanted, LD: ld, Stride: ld*columns + gaps*gap}
		}
		g.A, g.B = layout(g.M, g.K, w.typ.TransA, 1), layout(g.K, g.N, w.typ.TransB, 2)
		g.C, g.D, g.E = layout(g.M, g.N, false, 3), layout(g.M, g.N, false, 4), layout(g.M, g.N, false, 5)
		if g.InPlace {
			g.C = g.D
		}
		w.typ.Swizzle(&g)
		r.GEMMs = append(r.GEMMs, g)
	}
	return r
}
