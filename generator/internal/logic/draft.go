package logic

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Draft is a keyed logic file that a program writes.
type Draft struct {
	Architecture string
	CUCount      int
	LibraryType  LibraryType
	Problem      Keys
	Solutions    []Keys
	Remarks      []string // on each solution, if any
}

// Head is the file up to its solutions.
func (d *Draft) Head() string {
	head := "ArchitectureName: " + d.Architecture + "\n"
	if d.CUCount != 0 {
		head += fmt.Sprintf("CUCount: %d\n", d.CUCount)
	}
	return fmt.Sprintf("%sLibraryType: %s\nProblemType: %s\n", head, d.LibraryType, d.Problem)
}

// Body lists the solutions, with what several have in common as their default.
func (d *Draft) Body() string {
	var text strings.Builder
	common := d.commonKeys()
	if len(common) > 0 {
		fmt.Fprintf(&text, "DefaultSolution: %s\n", common)
	}
	text.WriteString("Solutions:\n")
	for position, s := range d.Solutions {
		own := maps.Clone(s)
		maps.DeleteFunc(own, func(name, value string) bool { return common[name] == value })
		fmt.Fprintf(&text, "  - %s", own)
		if d.Remarks != nil {
			fmt.Fprintf(&text, "  # %d: %s", position, d.Remarks[position])
		}
		text.WriteString("\n")
	}
	return text.String()
}

// commonKeys finds the keys that every solution gives, and most of them alike. The tile and DepthU stay with each.
func (d *Draft) commonKeys() Keys {
	common, given, alike := Keys{}, map[string]int{}, map[[2]string]int{}
	for _, s := range d.Solutions {
		for name, value := range s {
			given[name]++
			alike[[2]string{name, value}]++
		}
	}
	for pair, count := range alike {
		if count > 1 && 2*count > len(d.Solutions) && given[pair[0]] == len(d.Solutions) && !slices.Contains([]string{"MIWaveTile", "ThreadTile", "DepthU"}, pair[0]) {
			common[pair[0]] = pair[1]
		}
	}
	return common
}
