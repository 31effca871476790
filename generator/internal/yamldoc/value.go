package yamldoc

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// IsNull reports whether n is absent, empty, null, or Python's None.
func IsNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && (n.Tag == "!!null" || n.Style == 0 && n.Value == "None")
}

// IsOff reports whether n is null, false, zero, or an empty text, list or mapping.
func IsOff(n *yaml.Node) bool {
	if IsNull(n) {
		return true
	}
	if n.Kind != yaml.ScalarNode {
		return len(n.Content) == 0
	}
	number, ok := Number(n)
	return n.Value == "" || ok && number == 0
}

// Number reads n however it is spelt: 2, 2.0, "2", 0x2; true, yes and on are 1.
func Number(n *yaml.Node) (float64, bool) {
	if n.Kind != yaml.ScalarNode {
		return 0, false
	}
	text := strings.ToLower(strings.TrimSpace(n.Value))
	switch text {
	case "0", "false", "no", "off":
		return 0, true
	case "1", "true", "yes", "on":
		return 1, true
	}
	// YAML 1.1 reads 010 as eight and YAML 1.2 as ten.
	if digits := strings.TrimLeft(text, "+-"); len(digits) > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9' {
		if len(strings.TrimLeft(digits, "0")) > 1 && !strings.ContainsAny(digits, ".e") {
			return 0, false
		}
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number, !math.IsNaN(number) && !math.IsInf(number, 0)
	}
	whole, err := strconv.ParseInt(text, 0, 64)
	return float64(whole), err == nil
}

// IsSame reports whether two values are written alike, wherever they stand.
func IsSame(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Style == b.Style && a.Tag == b.Tag && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, IsSame)
}

// Describe shows n in a message.
func Describe(n *yaml.Node) string {
	const longest = 80
	switch {
	case IsNull(n):
		return "nothing"
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case n.Kind == yaml.SequenceNode:
		return "a list of " + strconv.Itoa(len(n.Content))
	case len(n.Value) > longest:
		return strconv.Quote(n.Value[:longest]) + "..."
	}
	return strconv.Quote(n.Value)
}

// The readers below record an error that calls the value name, and return false, if n is not as they require.

// Int reads a whole number from low to high.
func (d *Doc) Int(n *yaml.Node, name string, low, high int) (int, bool) {
	number, ok := Number(n)
	switch {
	case !ok || number != math.Trunc(number):
		d.Errorf(n, "%s must be a whole number, not %s", name, Describe(n))
	case number < float64(low) || number > float64(high):
		d.Errorf(n, "%s must be from %d to %d, not %s", name, low, high, Describe(n))
	default:
		return int(number), true
	}
	return 0, false
}

// Ints reads a list of whole numbers, each from low to high.
func (d *Doc) Ints(n *yaml.Node, name string, low, high int) ([]int, bool) {
	items, ok := d.List(n, name)
	values := make([]int, len(items))
	for i, item := range items {
		var sound bool
		values[i], sound = d.Int(item, "each of "+name, low, high)
		ok = ok && sound
	}
	return values, ok
}

// Float reads any number.
func (d *Doc) Float(n *yaml.Node, name string) (float64, bool) {
	number, ok := Number(n)
	if !ok {
		d.Errorf(n, "%s must be a number, not %s", name, Describe(n))
	}
	return number, ok
}

// Bool reads true or false, or 1 or 0.
func (d *Doc) Bool(n *yaml.Node, name string) (value, ok bool) {
	number, ok := Number(n)
	if !ok || number != 0 && number != 1 {
		d.Errorf(n, "%s must be true or false, not %s", name, Describe(n))
		return false, false
	}
	return number == 1, true
}

// Text reads any scalar, without the spaces around it.
func (d *Doc) Text(n *yaml.Node, name string) (string, bool) {
	if n.Kind != yaml.ScalarNode {
		d.Errorf(n, "%s must be text, not %s", name, Describe(n))
		return "", false
	}
	return strings.TrimSpace(n.Value), true
}

// Choice reads one of choices, in any case, and returns it as choices spells it.
func (d *Doc) Choice(n *yaml.Node, name string, choices []string) (string, bool) {
	for _, choice := range choices {
		if n.Kind == yaml.ScalarNode && strings.EqualFold(strings.TrimSpace(n.Value), choice) {
			return choice, true
		}
	}
	d.Errorf(n, "%s must be one of %s, not %s", name, strings.Join(choices, ", "), Describe(n))
	return "", false
}
