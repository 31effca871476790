package cppheader

import (
	"fmt"
	"strings"
)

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
