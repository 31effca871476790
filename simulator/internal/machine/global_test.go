package machine

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"rules_rocm/simulator/internal/coherence"
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/memory"
	"rules_rocm/simulator/internal/object"
)

// An outcome is all that some accesses to global memory leave behind.
type outcome struct {
	memory   [12 << 10]byte
	loaded   [][4]vec
	changed  []bool
	findings []Finding
}

// randomRequest returns runs of adjacent lanes, with idle lanes and ones out of range among them.
func randomRequest(random *rand.Rand, start uint64, span, size int) *request {
	r, breaks := &request{}, 4<<random.IntN(7)
	var addr uint64
	for lane := range 64 {
		addr += uint64(size)
		if lane == 0 || random.IntN(breaks) == 0 {
			addr = start + uint64(random.IntN(span))
		}
		r.lanes |= bit(random.IntN(breaks) != 0) << lane
		r.addr[lane], r.size[lane] = addr, uint8(size)
		if random.IntN(breaks) == 0 {
			r.size[lane] = uint8(random.IntN(size) &^ 3)
		}
	}
	return r
}

// accessAtRandom has two workgroups load and store near the end of an allocation, some lanes at a time.
func accessAtRandom(seed uint64, allocation, lanesAtOnce int) (o outcome) {
	random, space := rand.New(rand.NewPCG(seed, 0)), &memory.Space{}
	block := space.Alloc(allocation)
	start := block.Base + block.Size - uint64(len(o.memory))
	_, _ = rand.NewChaCha8([32]byte{}).Read(o.memory[:])
	block.Write(start, o.memory[:len(o.memory)/2])
	l := &launch{
		program: &Program{File: &object.File{}}, kernel: &object.Kernel{}, groups: [3]int{2, 1, 1}, checked: true, workspace: &workspace{},
		memory: space, region: &region{Block: &memory.Block{}}, regions: map[*memory.Block]*region{}, seen: map[findingKey]bool{},
	}
	var waves [2]wave
	for i := range waves {
		g := &group{index: i}
		g.order.Reset(i, 1, false)
		waves[i].launch, waves[i].group, waves[i].order = l, g, &g.order.Waves[0]
	}
	for step := 0; step < 8 && !l.stopped; step++ {
		w, size, stores := &waves[random.IntN(2)], []int{1, 2, 4, 8, 12, 16}[random.IntN(6)], step > 1 && random.IntN(3) > 0
		t, registers := &transfer{size: uint32(size)}, isa.Span{First: isa.V0, Count: uint16(size+3) / 4}
		if size < 4 {
			t.signed, t.half = random.IntN(3) == 0, random.IntN(2) == 0
			t.high, t.keeps = t.half && random.IntN(2) == 0, t.half && random.IntN(2) == 0
		}
		t.dst = registers
		if stores {
			t.dst, t.data = isa.Span{}, registers
		}
		for n := range 4 * 64 {
			w.v[n/64][n%64] = random.Uint32()
		}
		w.site = uint64(step)
		r, a, progress := randomRequest(random, start, len(o.memory), size), &coherence.Access{Wave: w.order, Site: w.site}, l.progress
		for lanes, first := r.lanes, 0; first < 64 && !l.stopped; first += lanesAtOnce {
			r.lanes = lanes & ((1<<lanesAtOnce - 1) << first)
			if stores {
				w.storeGlobal(t, r, a)
			} else {
				w.loadGlobal(t, r, a)
			}
		}
		o.loaded, o.changed = append(o.loaded, [4]vec(w.v[:])), append(o.changed, l.progress != progress)
	}
	block.Read(start, o.memory[:])
	o.findings = l.findings
	return o
}

// TestLanesTogether holds the paths that serve many lanes at once to the one that a single lane takes.
func TestLanesTogether(t *testing.T) {
	rules := map[string]bool{}
	for seed := range uint64(400) {
		allocation := []int{16 << 10, 1<<30 + 100}[seed%2]
		got, want := accessAtRandom(seed, allocation, 64), accessAtRandom(seed, allocation, 1)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d differs: the findings are %v, and lane by lane %v", seed, got.findings, want.findings)
		}
		for _, f := range got.findings {
			rules[f.Rule] = true
		}
	}
	if !rules[Visibility] || !rules[OutOfBounds] {
		t.Errorf("the accesses broke only %v", rules)
	}
}
