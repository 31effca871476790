package shapes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// logFormat is one way in which a line names a GEMM. Anything may stand before the marker, such as a rank or a time.
type logFormat struct {
	marker string
	// read takes the text after the marker. It gives nil if the line names no GEMM after all.
	read func(after string) (fields, error)
}

// TunableOp comes first, since it can add a profile line to its own.
var logFormats = []logFormat{
	tunableOp("ScaledGemm"), tunableOp("GemmAndBias"), tunableOp("GemmStridedBatched"), tunableOp("Gemm"),
	{"hipblaslt-bench", readHipBLASLtBench},
	{"rocblas-bench", readRocBLASBench},
	{"rocblas_function", readRocBLASProfile},
	{"function: matmul", readHipBLASLtProfile},
	{"function:matmul", readHipBLASLtProfile},
}

// usualFields is room for all that a host logs of a call.
const usualFields = 48

var errCutShort = errors.New("the line is cut short")

// commandLine reads flags. One without a value is true.
func commandLine(text string) fields {
	f, name := make(fields, usualFields), ""
	for word := range strings.FieldsSeq(text) {
		if flag := strings.TrimLeft(word, "-"); flag != word && flag != "" && (flag[0] < '0' || flag[0] > '9') {
			f.add(name, "true")
			name, word, _ = strings.Cut(flag, "=")
		}
		if word != "" {
			f.add(name, word)
			name = ""
		}
	}
	f.add(name, "true")
	return f
}

func readHipBLASLtBench(after string) (fields, error) {
	f := commandLine(after)
	isLogged := strings.HasPrefix(strings.TrimSpace(after), "--api_method")
	switch {
	case !isLogged && f["m"]+f["n"]+f["k"] == "":
		return nil, nil
	case isLogged && f["compute_type"] == "" && (f["lda"] != "" || f["a_type"]+f["precision"] == ""): // the defaults would be a guess
		return nil, fmt.Errorf("%w: it has no --compute_type", errCutShort)
	}
	return f, nil
}

var rocBLASFunction = regexp.MustCompile(`^(?:rocblas_([sdczh])?)?gemm(_batched|_strided_batched)?(_ex)?(?:_64)?$`)

func readRocBLASBench(after string) (fields, error) { return rocBLASCall(commandLine(after)) }

func readRocBLASProfile(after string) (fields, error) {
	f, isWhole := flowMapping("function" + after)
	if f, err := rocBLASCall(f); f == nil || isWhole {
		return f, err
	}
	return nil, errCutShort
}

func rocBLASCall(f fields) (fields, error) {
	parts := rocBLASFunction.FindStringSubmatch(f["function"])
	if parts == nil {
		return nil, nil
	}
	letter, batching, isMixed := parts[1], parts[2], parts[3] != ""
	f.add("precision", cmp.Or(letter, "f32_r"))
	switch {
	case f["lda"] == "": // written by hand
	case isMixed && f["a_type"] != "" && f["compute_type"] == "":
		return nil, fmt.Errorf("%w: it has no compute_type", errCutShort)
	case batching != "" && f["batch_count"] == "":
		return nil, fmt.Errorf("%w: it has no batch_count", errCutShort)
	}
	if f["precision"] == "f16_r" || f["precision"] == "h" {
		f.add("compute_type", "f16_r")
	}
	f["pointers"] = fmt.Sprint(batching == "_batched")
	return f, nil
}

// flowMapping reads "a: 1, b: 2 }". It is no YAML parser, since hosts write empty keys, and a group's sizes as "grouped_gemm: m: 1".
func flowMapping(text string) (f fields, isWhole bool) {
	text, _, isWhole = strings.Cut(text, "}")
	f = make(fields, usualFields)
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, ":")
		if inner, innerValue, isNested := strings.Cut(value, ":"); isNested {
			f.add(name, "true")
			name, value = inner, innerValue
		}
		f.add(name, value)
	}
	return f, isWhole
}

func readHipBLASLtProfile(after string) (fields, error) {
	f, isWhole := flowMapping(after)
	if !isWhole {
		return nil, fmt.Errorf("%w: it has no closing brace", errCutShort)
	}
	return f, nil
}

var (
	tunableTypes  = regexp.MustCompile(`(?:Float8_)?[^_]+`)
	tunableSyntax = regexp.MustCompile(`^(\S+?)_[NTC]{2}["']?(?:\s*[,;|(]\s*|\s+)["']?([ntcNTC])([ntcNTC])_(\d+)_(\d+)_(\d+)` +
		`(?:_B_(\d+))?(?:_ld_\d+_\d+_\d+)?(?:_rw_([01]))?(?:_bias_(\w+))?(?:\W|$)`)
)

func tunableOp(operation string) logFormat {
	return logFormat{operation + "TunableOp_", func(after string) (fields, error) { return readTunableOp(operation, after) }}
}

// readTunableOp reads such as GemmTunableOp_Half_TN,tn_64_32_128_ld_128_128_64. The sizes are already in BLAS's order.
func readTunableOp(operation, after string) (fields, error) {
	parts := tunableSyntax.FindStringSubmatch(after)
	if parts == nil {
		return nil, errors.New("the operation needs types and transposes, and then sizes, such as GemmTunableOp_Half_TN,tn_64_32_128")
	}
	f := fields{"transa": parts[2], "transb": parts[3], "m": parts[4], "n": parts[5], "k": parts[6], "batch_count": parts[7]}
	types, isRowwise, bias := tunableTypes.FindAllString(parts[1], -1), parts[8] == "1", parts[9]
	switch {
	case operation == "GemmStridedBatched" && f["batch_count"] == "":
		return nil, fmt.Errorf("%w: it has no batch count, such as _B_8", errCutShort)
	case operation != "ScaledGemm":
		f["precision"], f["bias_vector"] = parts[1], fmt.Sprint(operation == "GemmAndBias")
	case len(types) != 3:
		return nil, fmt.Errorf("a scaled GEMM needs the types of A, B and D, not %q", parts[1])
	default:
		f["a_type"], f["b_type"], f["d_type"], f["scalea"] = types[0], types[1], types[2], map[bool]string{false: "1", true: "2"}[isRowwise]
		f["bias_vector"], f["bias_type"] = fmt.Sprint(bias != "" && bias != "None"), bias
		f["scaled"] = fmt.Sprint(strings.HasPrefix(types[2], "Float8"))
	}
	return f, nil
}
