package simulator_test

import (
	_ "embed"
	"encoding/binary"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/x448/float16"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
)

//go:embed testdata/gemm.hip
var gemmSource string

// A product is the test GEMM on a device of its own, with integer inputs whose sums are exact.
type product struct {
	device   *simulator.Device
	dispatch simulator.Dispatch
	size     int
	inputs   [2][]float32
	d        uint64
}

func newProduct(target string, size int, seed uint64) *product {
	p := &product{device: must(simulator.NewDevice(target, simulator.Options{Seed: seed})), size: size}
	random := rand.New(rand.NewPCG(seed, 0))
	var args []byte
	for i := range p.inputs {
		var data []byte
		for range size * size {
			value := float32(random.IntN(33) - 16)
			p.inputs[i], data = append(p.inputs[i], value), binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(value).Bits())
		}
		addr := p.device.Alloc(len(data))
		check(p.device.Write(addr, data))
		args = binary.LittleEndian.AppendUint64(args, addr)
	}
	p.d = p.device.Alloc(4 * size * size)
	args = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(args, p.d), uint32(size))
	p.dispatch = simulator.Dispatch{Grid: [3]int{size / 64 * 256, size / 64}, Block: [3]int{256}, Args: args}
	return p
}

func (p *product) verify(tb testing.TB) {
	d := make([]float32, p.size*p.size)
	must(binary.Decode(must(p.device.Bytes(p.d, 4*len(d))), binary.LittleEndian, d))
	for n, got := range d {
		var want float32
		for k := range p.size {
			want += p.inputs[0][n%p.size*p.size+k] * p.inputs[1][n/p.size*p.size+k]
		}
		if got != want {
			tb.Errorf("element %d is %v, want %v", n, got, want)
			return
		}
	}
}

func TestGEMM(t *testing.T) {
	k := must(simulator.Load(testenv.LLVM(t), link(t, "gfx942", "k.hip", gemmSource))).Kernel("gemm")
	t.Run("devices share a module", func(t *testing.T) {
		var wg sync.WaitGroup
		for seed := range uint64(4) {
			wg.Go(func() {
				p := newProduct("gfx942", 128, seed)
				if err := p.device.Launch(k, p.dispatch); err != nil {
					t.Error(err)
				}
				p.verify(t)
			})
		}
		wg.Wait()
	})
	t.Run("figures", func(t *testing.T) {
		f := must(k.Figures())
		if l := f.Loop; l.MFMAOp != "v_mfma_f32_16x16x16_f16" || l.MFMA != 8 || l.GlobalLoads != 2 || l.LDSWrites != 2 || l.Barriers != 2 {
			t.Errorf("the loop is %+v", l)
		}
		// Six workgroups' LDS fits a compute unit.
		if f.LDSBytes != 10240 || f.WavesPerSIMD != 6 || f.ScratchBytes != 0 {
			t.Errorf("the figures are %+v", f)
		}
		p := newProduct("gfx942", 128, 0)
		c := must(p.device.Measure(k, p.dispatch))
		const waves, steps = 16, 4
		if c.MFMAs != 128*128*128/(16*16*16) || c.Executed[f.Loop.Offset] != waves*steps || c.GlobalLoads.Loads != 2*waves*steps {
			t.Errorf("%d MFMAs, %d passes and %d loads", c.MFMAs, c.Executed[f.Loop.Offset], c.GlobalLoads.Loads)
		}
	})
}
