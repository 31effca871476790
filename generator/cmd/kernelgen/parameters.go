package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"strings"

	"rules_rocm/generator/internal/logic"
)

const parametersPreface = `# Logic parameters

<!-- Made by "kernelgen parameters" from the table that the reader uses. Do not edit. -->

Every key that [logic files](logic.md) may hold is in one of four classes.

| Class | Meaning |
|---|---|
| Honoured | It takes effect. A value that cannot be built is refused by name. Where a kernel departs from a speed-only value, such as a load too wide for its tile, the build report says so. |
| Speed-only, not followed | The result is the same without it. The build report lists it unless it is off or at the default. |
| Refused | It is an error unless it is off or at the default. |
| Not read | Tensile derived it, or it qualifies a feature that is not used. Stored values are often stale, so what matters is derived again. |
`

var classTitles = map[logic.Class]string{
	logic.Honoured: "honoured", logic.SpeedOnly: "speed-only, not followed", logic.Refused: "refused", logic.Derived: "not read",
}

func parameters(*flag.FlagSet) action {
	return func(_ context.Context, con console, _ []string) error {
		var page strings.Builder
		page.WriteString(parametersPreface)
		for class := logic.Honoured; class <= logic.Derived; class++ {
			writeClass(&page, "Problem type", class, logic.ProblemParameters)
		}
		for class := logic.Honoured; class <= logic.Derived; class++ {
			writeClass(&page, "Solution", class, logic.SolutionParameters)
		}
		_, err := io.WriteString(con.out, page.String())
		return err
	}
}

// writeClass gives one row to neighbouring keys that share a default and a description.
func writeClass(page io.Writer, section string, class logic.Class, all []logic.Parameter) {
	type row struct{ keys, byDefault, doc string }
	var rows []row
	for _, p := range all {
		switch last := len(rows) - 1; {
		case p.Class != class:
		case last >= 0 && rows[last].byDefault == p.Default && rows[last].doc == p.Doc:
			rows[last].keys += ", `" + p.Key + "`"
		default:
			rows = append(rows, row{"`" + p.Key + "`", p.Default, p.Doc})
		}
	}
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(page, "\n## %s: %s\n\n", section, classTitles[class])
	if class == logic.Derived {
		for _, r := range rows {
			fmt.Fprintln(page, r.keys)
		}
		return
	}
	fmt.Fprint(page, "| Key | Default | About |\n|---|---|---|\n")
	for _, r := range rows {
		fmt.Fprintf(page, "| %s | %s | %s |\n", r.keys, r.byDefault, r.doc)
	}
}
