package expr

import (
	"errors"
	"math"
	"strings"
	"testing"
)

var kinds = map[string]Kind{"m": Integer, "zero": Integer, "beta": Real}

func lookUp(name string) (Value, error) {
	return map[string]Value{"m": {Integer: 48}, "beta": {Real: 0.5}}[name], nil
}

func TestValues(t *testing.T) {
	for text, want := range map[string]Value{
		"m*(m-1)/2 + 0x10":                   {Integer: 1144},
		"ceilDiv(m, 32)":                     {Integer: 2},
		"ceilDiv(m, 16)":                     {Integer: 3},
		"ceilDiv(-m, 32)":                    {Integer: -1},
		"-m % 5":                             {Integer: -3},
		"min(m, 7) | max(m, 64)":             {Integer: 71},
		"1 << bitLength(m-1) >> 1 & 0xff":    {Integer: 32},
		"choose(zero == 0, 1, m/zero)":       {Integer: 1},
		"choose(m < 48, 1, beta)":            {Real: 0.5},
		"m/32*beta - 1/4.0":                  {Real: 0.25},
		"zero != 0 && m%zero == 0":           {Boolean: false},
		"zero == 0 || m%zero == 0":           {Boolean: true},
		"!(beta <= 0) && m >= 48 && m > 4.5": {Boolean: true},
		"-9223372036854775807 - 1":           {Integer: math.MinInt64},
	} {
		node, err := Parse(text, kinds)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := node.Eval(lookUp); got != want || err != nil {
			t.Errorf("%s = %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestArithmeticFaults(t *testing.T) {
	for _, text := range []string{"m/zero", "m%zero", "ceilDiv(m, zero)", "m << 62", "1 << -1", "1 >> 64", "(1<<62) + (1<<62)", "(1<<40) * (1<<40)"} {
		node, err := Parse(text, kinds)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := node.Eval(lookUp); !errors.Is(err, ErrArithmetic) {
			t.Errorf("%s = %+v, %v; want a fault", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"k + 1":                        "k is not a parameter",
		"m +":                          "expected operand",
		"beta % 2":                     "% does not apply",
		"m && m":                       "&& does not apply",
		"min(m)":                       "min does not apply",
		"*m":                           "only numbers",
		"m ^ 1":                        "no operator or function ^",
		"sqrt(m)":                      "no operator or function sqrt",
		`"m"`:                          "not a number",
		"m[0]":                         "only numbers",
		"99999999999999999999":         "out of range",
		strings.Repeat("(", 1<<16+1):   "longer than the limit",
		"choose(m > 0, m > 1, m > 2) ": "choose does not apply",
	} {
		if _, err := Parse(text, kinds); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %.200v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"ceilDiv(m, 32) * -2", "choose(beta != 0, m << 3, 1e3)", "!(m%zero == 0) || bitLength(m) > 2", "f()(", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		node, err := Parse(text, kinds)
		if err != nil {
			return
		}
		if _, err := node.Eval(lookUp); err != nil && !errors.Is(err, ErrArithmetic) {
			t.Errorf("%q passed the type check and then failed: %v", text, err)
		}
	})
}
