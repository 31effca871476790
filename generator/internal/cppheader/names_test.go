package cppheader_test

import (
	"flag"
	"fmt"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/generator/internal/cppheader"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
)

var update = flag.Bool("update", false, "add to taken.txt what the compiler says")

// compile gives what the system's compiler prints for a source, which may include HIP's real headers.
func compile(t *testing.T, source string, flags ...string) (string, error) {
	cmd := exec.Command("c++", append(flags, "-std=gnu++17", "-D__HIP_PLATFORM_AMD__", "-xc++", "-",
		"-idirafter", filepath.Join(testenv.HipBLASLt(t), "usr/include"))...)
	cmd.Stdin = strings.NewReader(source)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// library has a solution for each list of names: its own, and then its parameters'.
func library(t *testing.T, name string, solutions ...[]string) string {
	m := &launch.Manifest{Version: launch.Version, Target: "gfx942", CodeObject: "a.co"}
	for _, names := range solutions {
		k := launch.Kernel{Name: names[0], WorkgroupSize: [3]int{1, 1, 1}, Workgroups: [3]launch.Expression{"1", "1", "1"}}
		for _, parameter := range names[1:] {
			k.Parameters = append(k.Parameters, launch.Parameter{Name: parameter, Type: launch.I32})
			k.Predicates = append(k.Predicates, launch.Predicate{Holds: launch.Expression(parameter + " > 0"), Reason: "positive"})
		}
		m.Kernels, m.Solutions = append(m.Kernels, k), append(m.Solutions, launch.Solution{Name: k.Name, Kernels: []string{k.Name}})
	}
	header, err := cppheader.Write(name, m)
	testenv.Must(t, err)
	return strings.Replace(header, "#pragma once\n", "", 1)
}

// includes is the part of a header that is the same in all.
func includes(t *testing.T) string {
	before, _, _ := strings.Cut(library(t, "x", []string{"x"}), "#endif // RULES_ROCM_LAUNCH_V1")
	return before + "#endif\n"
}

// words returns each word in the includes and their macros, and the keywords that they may not mention.
func words(t *testing.T) []string {
	text, err := compile(t, includes(t), "-E", "-dD", "-P")
	testenv.Must(t, err)
	text += ` typeof and_eq not_eq or_eq xor_eq thread_local`
	return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`\b[A-Za-z]\w*`).FindAllString(text, -1))))
}

func TestAwkwardNamesHaveTheirSpelling(t *testing.T) {
	source := "#define WIDTH 4\n" + library(t, "time",
		[]string{"EOF", "NULL", "INT_MAX", "INT_MAX_", "class", "class_", "typeof", "WIDTH", "defined"},
		[]string{"EOF_", "size_t", "stdin", "offsetof", "a", "p", "EOF_", "final"}, []string{"time"}, []string{"a"}, []string{"p"}, []string{"hipChooseDevice"},
	) + library(t, "NULL", []string{"x"}) + library(t, "static-assert", []string{"x"}) + library(t, "vector", []string{"x"}) + `
static_assert(WIDTH == 4);
time_::EOF__ first{.NULL_ = 1, .INT_MAX__ = 2, .INT_MAX_ = 3, .class_ = 4, .class__ = 5, .typeof_ = 6, .defined = 7};
time_::EOF_ second{.size_t = 1, .stdin = 2, .offsetof = 3, .a = 4, .p = 5, .EOF_ = 6, .final = 7};
auto plans = {plan(first), plan(second), plan(time_::time{}), plan(time_::hipChooseDevice{}), plan(NULL_::x{}), plan(static_assert_::x{}), plan(vector::x{})};
`
	if output, err := compile(t, source, "-fsyntax-only", "-Wall", "-Werror"); err != nil {
		t.Error(output)
	}
}

func TestEveryWordOfTheIncludesCanBeAName(t *testing.T) {
	if *update {
		writeTakenNames(t, takenNames(t))
		return
	}
	var namespaces strings.Builder
	var solutions [][]string
	namespaceLine := regexp.MustCompile(`(?m)^namespace \w+ \{\n\ninline`)
	for _, word := range words(t) {
		namespaces.WriteString(strings.TrimSuffix(namespaceLine.FindString(library(t, word, []string{"x"})), "inline") + "}\n")
		if !token.IsKeyword(word) && word != "scratch" && word != "zeroedScratch" {
			solutions = append(solutions, []string{word, word})
		}
	}
	if len(solutions) < 1000 {
		t.Fatalf("only %d names", len(solutions))
	}
	// The structs' functions would take long to compile.
	source := regexp.MustCompile(`(?s)\ninline rules_rocm::.*?\n}\n`).ReplaceAllString(library(t, "all", solutions...), "")
	if output, err := compile(t, source+namespaces.String(), "-fsyntax-only", "-w"); err != nil {
		t.Errorf("%.3000s\nIf the system's headers are newer, run this package's tests with -update.", output)
	}
}

// takenNames asks the compiler about each word, on a line of its own, and sorts them as taken.txt does.
func takenNames(t *testing.T) map[string][]string {
	all := words(t)
	failing := func(candidates []string, format string) (names []string) {
		source := includes(t) + "#line 1 \"words\"\n"
		for i, word := range candidates {
			source += fmt.Sprintf(format+"\n", word, i)
		}
		output, _ := compile(t, source, "-fsyntax-only", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret")
		for _, match := range regexp.MustCompile(`(?m)^words:(\d+):\d+: error`).FindAllStringSubmatch(output, -1) {
			line, _ := strconv.Atoi(match[1])
			names = append(names, candidates[line-1])
		}
		return slices.Compact(names)
	}
	source := includes(t)
	for _, word := range all {
		source += "@ \"" + word + "\" " + word + "\n"
	}
	expanded, err := compile(t, source, "-E", "-P")
	testenv.Must(t, err)
	taken := map[string][]string{}
	var plain, macros []string
	for _, match := range regexp.MustCompile(`(?m)^@ "(\w+)" ?(.*)$`).FindAllStringSubmatch(expanded, -1) {
		switch word, meaning := match[1], strings.TrimSpace(match[2]); {
		case meaning == word:
			plain = append(plain, word)
		case regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(meaning):
			plain, macros = append(plain, word), append(macros, word+"="+meaning)
		default:
			taken["everywhere"] = append(taken["everywhere"], word)
		}
	}
	keywords := failing(plain, "void f%[2]d() { struct s { int %[1]s{}; }; (void)s{}.%[1]s; }")
	plain = slices.DeleteFunc(plain, func(word string) bool { return slices.Contains(keywords, word) })
	taken["everywhere"] = slices.Sorted(slices.Values(append(taken["everywhere"], keywords...)))
	taken["global"] = failing(plain, "namespace %[1]s { int v%[2]d; }")
	taken["alias"] = slices.DeleteFunc(macros, func(pair string) bool { return slices.Contains(keywords, strings.Split(pair, "=")[0]) })
	return taken
}

// writeTakenNames drops no name, since users of other headers have its spelling in their code.
func writeTakenNames(t *testing.T, taken map[string][]string) {
	old, err := os.ReadFile("taken.txt")
	testenv.Must(t, err)
	for _, section := range strings.Split(string(old), "\n# ")[1:] {
		words := strings.Fields(section)
		taken[words[0]] = slices.Compact(slices.Sorted(slices.Values(append(words[1:], taken[words[0]]...))))
	}
	text := "# Written by: go test ./generator/internal/cppheader -update\n"
	for _, section := range slices.Sorted(maps.Keys(taken)) {
		text += "# " + section + "\n"
		for line := range slices.Chunk(taken[section], 8) {
			text += strings.Join(line, " ") + "\n"
		}
	}
	testenv.Must(t, os.WriteFile("taken.txt", []byte(text), 0o666))
}
