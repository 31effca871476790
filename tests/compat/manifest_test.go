package compat_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
)

// A bench is a manifest, opened on a simulated GPU.
type bench struct {
	t       *testing.T
	gpu     *simulator.Device
	library *launch.Library
	random  *rand.Rand
}

func open(t *testing.T, manifest string) *bench {
	gpu, err := simulator.NewDevice("gfx942", simulator.Options{})
	testenv.Must(t, err)
	library, err := launch.Open(simulated.Device{Device: gpu, LLVM: testenv.LLVM(t)}, manifest)
	testenv.Must(t, err)
	return &bench{t, gpu, library, rand.New(rand.NewPCG(1, 2))}
}

// tensor returns small whole numbers, whose sums are exact in any order, and their address.
func (b *bench) tensor(n int) ([]float32, uint64) {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(b.random.IntN(17) - 8)
	}
	data, err := binary.Append(nil, binary.LittleEndian, values)
	testenv.Must(b.t, err)
	address := b.gpu.Alloc(len(data))
	testenv.Must(b.t, b.gpu.Write(address, data))
	return values, address
}

// expect launches a solution, and compares what is then at the address.
func (b *bench) expect(solution string, args launch.Args, address uint64, want []float32) {
	b.t.Helper()
	plan, err := b.library.Plan(solution)
	testenv.Must(b.t, err)
	if slices.ContainsFunc(plan.Parameters(), func(p launch.Parameter) bool { return p.Name == "scratch" }) {
		scratch, err := plan.Scratch(args)
		testenv.Must(b.t, err)
		args["scratch"] = b.gpu.Alloc(int(scratch.Bytes) + 1)
	}
	testenv.Must(b.t, b.library.Launch(0, plan, args))
	data, err := b.gpu.Bytes(address, 4*len(want))
	testenv.Must(b.t, err)
	got := make([]float32, len(want))
	_, err = binary.Decode(data, binary.LittleEndian, got)
	testenv.Must(b.t, err)
	if !slices.Equal(got, want) {
		b.t.Errorf("%s gave %v, want %v", solution, got, want)
	}
}

// multiply takes column-major matrices.
func multiply(a, b []float32, m, n, k int) []float32 {
	product := make([]float32, m*n)
	for i := range product {
		for l := range k {
			product[i] += a[i%m+l*m] * b[l+i/m*k]
		}
	}
	return product
}

func checkClassicManifests(t *testing.T, library string) {
	const m, n, k = 21, 18, 35
	for _, manifest := range glob(t, library+"/*.json") {
		b := open(t, manifest)
		for _, s := range b.library.Solutions {
			x, a := b.tensor(m * k)
			y, bb := b.tensor(k * n)
			z, c := b.tensor(m * n)
			_, d := b.tensor(m * n)
			want := multiply(x, y, m, n, k)
			for i := range want {
				want[i] = 2*want[i] + 3*z[i]
			}
			b.expect(s.Name, launch.Args{
				"m": m, "n": n, "k": k, "batch": 1, "a": a, "b": bb, "c": c, "d": d, "alpha": 2.0, "beta": 3.0,
				"lda": m, "ldb": k, "ldc": m, "ldd": m, "strideA": m * k, "strideB": k * n, "strideC": m * n, "strideD": m * n,
			}, d, want)
		}
	}
}

func (b *bench) checkCommands() {
	const m, n, k = 37, 18, 24
	values, x := b.tensor(m)
	want, total := b.tensor(m)
	for i := range want {
		want[i] += 3 * values[i]
	}
	b.expect("axpy", launch.Args{"x": x, "total": total, "alpha": 3.0, "length": m}, total, want)

	left, a := b.tensor(m * k)
	right, bb := b.tensor(k * n)
	_, d := b.tensor(m * n)
	want = multiply(left, right, m, n, k)
	for i := range want {
		want[i] = max(want[i], 0)
	}
	b.expect("product", launch.Args{"A": a, "B": bb, "D": d, "M": m, "N": n, "K": k}, d, want)
}

func (b *bench) checkDLRM() {
	const m, k = 16, 32
	x, input := b.tensor(m * k)
	want := slices.Clone(x[:k])
	for i := range m {
		for j := range i {
			want = append(want, multiply(x[i*k:], x[j*k:], 1, 1, k)...)
		}
	}
	_, output := b.tensor(len(want))
	b.expect("dlrm_forward_f32_t16_rm_64x1", launch.Args{"input": input, "output": output, "m": m, "k": k, "b": 1}, output, want)
}

// signatures gives the parameters of each solution, in the order of the members of its C++ struct.
func (b *bench) signatures() map[string][]launch.Parameter {
	all := map[string][]launch.Parameter{}
	for _, s := range b.library.Solutions {
		plan, err := b.library.Plan(s.Name)
		testenv.Must(b.t, err)
		all[s.Name] = plan.Parameters()
	}
	return all
}

func TestManifestsStillRun(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		checkClassicManifests(t, release+"/built/library")
		b := open(t, release+"/built/kernels/kernels.json")
		b.checkCommands()
		b.checkDLRM()
	})
}

func TestKernelYAMLGivesTheSameSolutions(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		released, today := open(t, release+"/built/kernels/kernels.json"), open(t, release+"/today/today.json")
		diff := cmp.Diff(released.library.Solutions, today.library.Solutions) + cmp.Diff(released.signatures(), today.signatures())
		if diff != "" {
			t.Errorf("the solutions differ (-released +today):\n%s", diff)
		}
		today.checkCommands()
		today.checkDLRM()
	})
}
