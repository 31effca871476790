package target

import (
	"strings"
	"testing"
)

func TestParseGivesTheCanonicalSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"gfx942":                 "gfx942",
		"gfx942:xnack-":          "gfx942:xnack-",
		"gfx942:xnack+:sramecc-": "gfx942:sramecc-:xnack+",
	} {
		id, err := Parse(text)
		if err != nil || id.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, id, err, want)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "is not a target ID",
		"sm_90":                "is not a target ID",
		"gfx906":               "the supported targets are",
		"gfx942:xnack":         "must end in + or -",
		"gfx942:":              "must end in + or -",
		"gfx942:tgsplit+":      `has no feature "tgsplit"`,
		"gfx942:xnack+:xnack-": "set twice",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v; want an error with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"gfx942", "gfx942:xnack+:sramecc-", "gfx90a:", ":+"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(id.String()); err != nil || again != id {
			t.Errorf("Parse(%q) = %v, which reads back as %v, %v", text, id, again, err)
		}
	})
}

func TestWorkgroupsCountsOnlyWholeOnes(t *testing.T) {
	for _, c := range []struct {
		arch                                    string
		vgprs, sgprs, ldsBytes, threads, wanted int
	}{
		{"gfx942", 512, 50, 0, 256, 1},
		{"gfx942", 129, 50, 0, 256, 3},
		{"gfx942", 168, 50, 0, 512, 1},
		{"gfx942", 32, 50, 0, 64, 32},
		{"gfx942", 32, 102, 0, 256, 7},
		{"gfx942", 32, 50, 21845, 64, 2},
		{"gfx950", 32, 50, 32768, 256, 4},
	} {
		if got := (ID{Arch: c.arch}).Processor().Workgroups(c.vgprs, c.sgprs, c.ldsBytes, c.threads); got != c.wanted {
			t.Errorf("%+v: %d", c, got)
		}
	}
}
