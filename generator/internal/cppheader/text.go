package cppheader

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// reserved holds C++'s keywords, and the names that the header itself uses beside a solution's.
var reserved = strings.Fields(`
	alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
	co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype
	default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline
	int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
	reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template
	this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t
	while xor xor_eq
	codeObject errno linux main plan rules_rocm scratchSize std target unix`)

var notInIdentifier = regexp.MustCompile(`^[^A-Za-z]|[^A-Za-z0-9_]`)

// identifier spells a name for C++. A reserved word gains an underscore, as does what could be mistaken for the result.
func identifier(name string) string {
	if slices.Contains(reserved, strings.TrimRight(name, "_")) {
		return name + "_"
	}
	return notInIdentifier.ReplaceAllLiteralString(name, "_")
}

// quote spells a string literal in printable ASCII. Octal escapes, unlike hexadecimal ones, end by themselves.
func quote(text string) string {
	var literal strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || strings.IndexByte(`"\?`, b) >= 0 {
			fmt.Fprintf(&literal, `\%03o`, b)
		} else {
			literal.WriteByte(b)
		}
	}
	return `"` + literal.String() + `"`
}
