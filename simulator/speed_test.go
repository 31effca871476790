package simulator_test

import (
	_ "embed"
	"encoding/binary"
	"syscall"
	"testing"
	"time"

	"github.com/x448/float16"

	"rules_rocm/simulator"
)

//go:embed testdata/fill.hip
var fillSource string

// timeLaunches reports the CPU time of a launch, which other work on the machine disturbs less than the clock's.
func timeLaunches(b *testing.B, device *simulator.Device, k *simulator.Kernel, dispatch simulator.Dispatch) {
	cpuTime := func() time.Duration {
		var usage syscall.Rusage
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start := cpuTime()
	for b.Loop() {
		check(device.Launch(k, dispatch))
	}
	b.ReportMetric((cpuTime()-start).Seconds()/float64(b.N), "cpu-s/op")
}

// BenchmarkGEMM512 runs a 512 x 512 x 512 f16 GEMM with every check on.
func BenchmarkGEMM512(b *testing.B) {
	k, p := load(b, link(b, "gfx942", "k.hip", gemmSource)).Kernel("gemm"), newProduct("gfx942", 512, 1)
	timeLaunches(b, p.device, k, p.dispatch)
	p.verify(b)
}

// BenchmarkFill runs four million short work-items of integer arithmetic with every check on.
func BenchmarkFill(b *testing.B) {
	const count = 4_000_000
	k, device := load(b, link(b, "gfx942", "k.hip", fillSource)).Kernel("fill"), must(simulator.NewDevice("gfx942", simulator.Options{}))
	out := device.Alloc(2 * count)
	args := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, out), count)
	timeLaunches(b, device, k, simulator.Dispatch{Grid: [3]int{count}, Block: [3]int{256}, Args: args})
	data := must(device.Bytes(out, 2*count))
	for i := range uint64(count) {
		x := i*1664525 + 1013904223
		for range 3 {
			x ^= x << 13
			x ^= x >> 17
			x ^= x << 5
		}
		if got, want := float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32(), float32(uint32(x)%5)-2; got != want {
			b.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
}
