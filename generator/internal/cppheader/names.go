package cppheader

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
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

//go:embed taken.txt
var takenTable string

// taken gives the sections of taken.txt, which say what the compiler and the header's includes do with a name.
var taken = sync.OnceValue(func() (names struct {
	everywhere map[string]bool   // macros and keywords, which nothing can be called
	global     map[string]bool   // declared at global scope, where the library's namespace is
	aliases    map[string]string // macros for another name, which the user's code expands just as the header does
}) {
	names.everywhere, names.global, names.aliases = map[string]bool{}, map[string]bool{}, map[string]string{}
	var section string
	for line := range strings.Lines(takenTable) {
		if heading, ok := strings.CutPrefix(line, "# "); ok {
			section = strings.TrimSpace(heading)
			continue
		}
		for word := range strings.FieldsSeq(line) {
			switch name, meaning, _ := strings.Cut(word, "="); section {
			case "everywhere":
				names.everywhere[name] = true
			case "global":
				names.global[name] = true
			case "alias":
				names.aliases[name] = meaning
			}
		}
	}
	return names
})

var notInIdentifier = regexp.MustCompile(`^[^A-Za-z]|[^A-Za-z0-9_]`)

// identifier spells a name for C++. A reserved word gains an underscore. So does one that has some already, to stay distinct.
func identifier(name string) string {
	if slices.Contains(reserved, strings.TrimRight(name, "_")) {
		return name + "_"
	}
	return notInIdentifier.ReplaceAllLiteralString(name, "_")
}

// namespaceName spells a library's name.
func namespaceName(name string) string {
	spelt := identifier(name)
	for taken().everywhere[spelt] || taken().global[spelt] {
		spelt += "_"
	}
	return spelt
}

// spellings gives the identifier of each name of one scope. One that is taken gains underscores until it is free.
func spellings(names []string) map[string]string {
	spelt, used := map[string]string{}, map[string]bool{}
	for _, name := range names {
		spelt[name], used[identifier(name)] = identifier(name), true
	}
	for _, name := range names {
		meaning := taken().aliases[spelt[name]]
		if taken().everywhere[spelt[name]] || used[meaning] {
			for used[spelt[name]] || taken().everywhere[spelt[name]] {
				spelt[name] += "_"
			}
			used[spelt[name]] = true
		} else if meaning != "" {
			used[meaning] = true
		}
	}
	return spelt
}

// withoutMacros keeps any macro of the user's, or of another C library, from changing the identifiers in the text.
func withoutMacros(identifiers []string, text string) string {
	var before, after strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(identifiers))) {
		if name != "defined" && taken().aliases[name] == "" {
			before.WriteString("#pragma push_macro(" + quote(name) + ")\n#undef " + name + "\n")
			after.WriteString("#pragma pop_macro(" + quote(name) + ")\n")
		}
	}
	return before.String() + "\n" + text + "\n" + after.String()
}
