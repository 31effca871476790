package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/target"
)

// These verbs read the tables of verbs, so listing them there would be an initialisation cycle.
func init() {
	verbs = append(verbs, verb{"completion", "SHELL", "print the script that completes kernelgen's words in bash, fish or zsh", completion})
	steps = append(steps, verb{"complete", "WORD...", "list the completions of a command line's last word", complete})
}

// Each script asks the program itself, and offers file names when it gets no answer.
var completionScripts = map[string]string{
	"bash": `_kernelgen() {
  local words
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} != " " ]] || words+=("")
  mapfile -t COMPREPLY < <("$1" complete -- "${words[@]:1}")
  # Bash replaces only what follows an equals sign.
  COMPREPLY=("${COMPREPLY[@]#*=}")
}
complete -o default -F _kernelgen kernelgen
`,
	"fish": `function __kernelgen_complete
    set -l words (commandline -opc) (commandline -ct | string collect --allow-empty)
    $words[1] complete -- $words[2..-1]
end
complete -c kernelgen -a '(__kernelgen_complete)'
`,
	"zsh": `_kernelgen() {
  local -a found=(${(f)"$(${words[1]} complete -- "${(@)words[2,CURRENT]}")"})
  if (($#found)); then compadd -- $found; else compset -P '*='; _files; fi
}
compdef _kernelgen kernelgen
`,
}

func completion(*flag.FlagSet) action {
	return func(_ context.Context, con console, operands []string) error {
		script, ok := completionScripts[operands[0]]
		if !ok {
			return usagef("the shell must be bash, fish or zsh")
		}
		_, err := fmt.Fprint(con.out, script)
		return err
	}
}

func complete(*flag.FlagSet) action {
	return func(_ context.Context, con console, words []string) error {
		last := words[len(words)-1]
		for _, word := range candidates(words[:len(words)-1], last) {
			if strings.HasPrefix(word, last) {
				fmt.Fprintln(con.out, word)
			}
		}
		return nil
	}
}

// flagValues lists the values of the flags that take one of a few.
var flagValues = map[string]func() []string{"architecture": target.Supported, "target": target.Supported, "host": hosts.Names}

// candidates returns the words that may follow those before, of the kind that the last one starts.
func candidates(before []string, last string) (words []string) {
	if len(before) == 0 {
		for _, v := range verbs {
			words = append(words, v.name)
		}
		return append(words, "--help", "--version")
	}
	i := slices.IndexFunc(verbs, func(v verb) bool { return v.name == before[0] })
	if i < 0 || slices.Contains(before, "--") {
		return nil
	}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	verbs[i].setUp(flags)
	valuesOf := func(word, prefix string) (values []string) {
		if name := strings.TrimLeft(word, "-"); name != word && flags.Lookup(name) != nil && flagValues[name] != nil {
			for _, value := range flagValues[name]() {
				values = append(values, prefix+value)
			}
		}
		return values
	}
	if name, _, hasValue := strings.Cut(last, "="); hasValue {
		return valuesOf(name, name+"=")
	}
	if !strings.HasPrefix(last, "-") {
		return valuesOf(before[len(before)-1], "")
	}
	flags.VisitAll(func(f *flag.Flag) {
		if f.Usage != "" {
			words = append(words, "--"+f.Name)
		}
	})
	return append(words, "--help")
}
