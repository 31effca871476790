package shapes

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/logic"
)

// fields is a call as any format gives it, under hipblaslt-bench's names in lower case.
type fields map[string]string

var synonyms = map[string]string{
	"sizem": "m", "sizen": "n", "sizek": "k", "b": "batch_count", "batch": "batch_count", "batches": "batch_count", "batch_size": "batch_count",
	"transposea": "transa", "transposeb": "transb", "trans_a": "transa", "trans_b": "transb", "swizzle_a": "swizzlea", "swizzle_b": "swizzleb",
	"r": "precision", "type": "precision", "dtype": "precision", "f": "function", "rocblas_function": "function",
	"bias": "bias_vector", "activation": "activation_type", "count": "call_count",
}

func fieldName(written string) string {
	name := strings.ToLower(unquote(written))
	return cmp.Or(synonyms[name], name)
}

func unquote(text string) string { return strings.Trim(text, " \t\r\n\"'") }

// add keeps the first value of a name, which in a group is that of its first GEMM.
func (f fields) add(name, value string) {
	if name = fieldName(name); f[name] == "" {
		f[name] = unquote(value)
	}
}

// The names of types in hipBLASLt, rocBLAS and PyTorch, without "_r" and in lower case. Call.On settles the encoding of 8-bit floats.
var typeNames = map[logic.DataType]string{
	logic.Half: "f16 fp16 h half float16", logic.BFloat16: "bf16 b bfloat16", logic.Float: "f32 fp32 s float float32", logic.Double: "f64 fp64 d double float64",
	logic.XFloat32: "xf32 x tf32", logic.Int8: "i8 int8", logic.Int32: "i32 i_r32 int32",
	logic.ComplexFloat: "f32_c c c10::complex<float>", logic.ComplexDouble: "f64_c z c10::complex<double>",
	logic.Float8: "f8 fp8 f8_fnuz float8_e4m3fn float8_e4m3fnuz", logic.BFloat8: "bf8 bf8_fnuz float8_e5m2 float8_e5m2fnuz",
	logic.Float8BFloat8: "f8bf8 f8bf8_fnuz", logic.BFloat8Float8: "bf8f8 bf8f8_fnuz",
}

var typesByName = sync.OnceValue(func() map[string]logic.DataType {
	types := map[string]logic.DataType{}
	for t, names := range typeNames {
		for name := range strings.FieldsSeq(names) {
			types[name] = t
		}
	}
	return types
})

var activationNames = map[string]abi.Activation{
	"": "", "none": "", "relu": abi.Relu, "gelu": abi.Gelu, "swish": abi.Silu, "silu": abi.Silu, "clamp": abi.Clamp, "sigmoid": abi.Sigmoid,
}

// decoder keeps the first fault among the fields that it reads.
type decoder struct {
	fields
	err error
}

func (d *decoder) failf(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

func (d *decoder) number(name, fallback string, most uint64) int {
	text := cmp.Or(d.fields[name], fallback)
	if text == "" {
		d.failf("it gives no %s", strings.ToUpper(name))
		return 0
	}
	// A spreadsheet may write 64.0 or 64.00. 64.000 is refused, since its point may separate thousands.
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(text, ".00"), ".0"), "+"), 10, 64)
	if err != nil || value > most {
		d.failf("%s must be a whole number from 0 to %d, in plain digits, not %q", name, most, text)
	}
	return int(value)
}

func (d *decoder) isOn(name string) bool {
	switch strings.ToLower(d.fields[name]) {
	case "", "0", "false", "no":
		return false
	case "1", "true", "yes":
	default:
		d.failf("%s must be true or false, not %q", name, d.fields[name])
	}
	return true
}

func (d *decoder) dataType(name string, fallback logic.DataType) logic.DataType {
	text := d.fields[name]
	if text == "" || text == "default" {
		return fallback
	}
	t, ok := typesByName()[strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(text), "_r"), "torch.")]
	if !ok {
		d.failf("%s %q is not a type that can be built, such as f16_r, bf16_r, f8_r or f32_r", name, text)
	}
	return t
}

func (d *decoder) transpose(name string, of logic.DataType) (transposes, conjugates bool) {
	letter := strings.ToUpper(cmp.Or(d.fields[name], "N"))
	if letter != "N" && letter != "T" && letter != "C" {
		d.failf("%s must be N, T or C, not %q", name, d.fields[name])
	}
	return letter != "N", letter == "C" && of.IsComplex()
}

// call gives the call, and how often it was made.
func (f fields) call() (c Call, count int, err error) {
	d := &decoder{fields: f}
	c.Size = logic.Size{d.number("m", "", math.MaxUint32), d.number("n", "", math.MaxUint32), d.number("batch_count", "1", math.MaxUint32), d.number("k", "", math.MaxUint32)}
	d.readTypes(&c.Type)
	c.TransposeA, c.ConjugateA = d.transpose("transa", c.A)
	c.TransposeB, c.ConjugateB = d.transpose("transb", c.B)
	c.SwizzleA, c.SwizzleB, c.Pointers = d.isOn("swizzlea"), d.isOn("swizzleb"), d.isOn("pointers")
	c.Grouped = f["grouped_gemm"] != "" && f["grouped_gemm"] != "0" && f["grouped_gemm"] != "false"
	d.readEpilogue(&c)
	count = d.number("call_count", "1", math.MaxInt64)
	return c, count, d.err
}

// computeSyntax matches such as f32_r, c_xf32_r, f32_f16_r and c_f32_fast_bf16_r, where the second type is the multiplier's.
var computeSyntax = regexp.MustCompile(`^(?:c_)?(?:f32_(?:fast_)?(\w*[fx]\w+)|(.*))$`)

func (d *decoder) readTypes(t *Type) {
	all := d.dataType("precision", logic.Half)
	if t.XFloat32 = all == logic.XFloat32; t.XFloat32 {
		all = logic.Float
	}
	t.A, t.B = d.dataType("a_type", all), d.dataType("b_type", all)
	switch { // 8-bit inputs give a wider result, unless the call names its type
	case all.IsFloat8():
		all = logic.BFloat16
	case all.IsInteger():
		all = logic.Int32
	}
	t.D = d.dataType("d_type", d.dataType("c_type", all))
	parts := computeSyntax.FindStringSubmatch(d.fields["compute_type"])
	d.fields["compute_type"], d.fields["compute_type's input"] = parts[2], parts[1]
	t.Compute, t.Input = d.dataType("compute_type", usualCompute(t.A)), d.dataType("compute_type's input", usualInput(t.A, t.B))
	if t.Compute == logic.XFloat32 || t.Input == logic.XFloat32 {
		t.XFloat32, t.Compute, t.Input = true, logic.Float, logic.Float
	}
	inputA, inputB := t.Input.Split()
	t.Input = usualInput(d.dataType("compute_input_typea", inputA), d.dataType("compute_input_typeb", inputB))
}

func (d *decoder) readEpilogue(c *Call) {
	c.Gradient, c.Amax, c.AlphaVector = d.isOn("gradient"), d.isOn("amaxd"), d.isOn("scalealpha_vector")
	c.ScaleCD = d.isOn("scalec") || d.isOn("scaled")
	if c.UseE = d.isOn("use_e"); c.UseE {
		c.E = d.dataType("aux_type", c.D)
	}
	if c.Bias = d.isOn("bias_vector"); c.Bias {
		usual := c.D
		if usual.Bytes() == 1 {
			usual = c.Compute
		}
		c.BiasType = d.dataType("bias_type", usual)
		if source := strings.ToUpper(d.fields["bias_source"]); c.Gradient && (source == "A" || source == "B") {
			c.BiasSource = source
		}
	}
	var known bool
	if c.Activation, known = activationNames[strings.ToLower(d.fields["activation_type"])]; !known {
		d.failf("the activation %q is not known", d.fields["activation_type"])
	}
	if c.Gradient && c.Activation == abi.Gelu {
		c.Activation = abi.Dgelu
	}
	for _, name := range []string{"scalea", "scaleb"} {
		switch d.fields[name] {
		case "", "0":
		case "1", "true", "s", "f32_r":
			c.ScaleAB = cmp.Or(c.ScaleAB, logic.ScaleScalar)
		case "2", "v":
			c.ScaleAB = logic.ScaleVector
		default:
			d.failf("%s is %q, but only a scalar (1) or a vector (2) can be built", name, d.fields[name])
		}
	}
}
