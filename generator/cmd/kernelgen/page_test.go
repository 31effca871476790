package main

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// pageDriver uses the page as a reader would, and leaves what it saw in the title.
const pageDriver = `<script>
const texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent);
const tiles = () => texts("td.name").map(name => name.match(/MT\w+?_/)[0]);
const seen = {summary: texts("#summary"), legend: texts("#legend li"), dots: texts("#plot circle"), places: texts("td.name div")};
const byCode = [...document.querySelectorAll("th button")].find(button => button.textContent === "Code bytes");
byCode.click();
seen.ascending = tiles();
byCode.click();
seen.descending = tiles();
const filter = document.querySelector("#filter");
filter.value = "expandpointer";
filter.dispatchEvent(new Event("input"));
seen.filtered = tiles();
seen.fetched = performance.getEntriesByType("resource").map(entry => entry.name);
document.title = JSON.stringify(seen);
</script>`

func TestReportPageInABrowser(t *testing.T) {
	browser := os.Getenv("RULES_ROCM_CHROMIUM")
	if browser == "" && os.Getenv("RULES_ROCM_NO_SKIP") == "" {
		t.Skip("there is no browser: set RULES_ROCM_CHROMIUM to what tools/setup/chromium.sh prints")
	}
	// The path reads as markup, and must stay text.
	const awkward = "<!--<script></script><b>&amp;.yaml"
	out := t.TempDir()
	create(t, 0, folder(t, awkward, smallLogic), out)
	page, err := os.ReadFile(filepath.Join(out, "report.html"))
	testenv.Must(t, err)
	driven := filepath.Join(out, "driven.html")
	testenv.Must(t, os.WriteFile(driven, append(page, pageDriver...), 0o666))

	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	command := exec.CommandContext(t.Context(), browser, append(args, "--user-data-dir="+t.TempDir(), "file://"+driven)...)
	var log strings.Builder
	command.Stderr = &log
	dom, err := command.Output()
	title := regexp.MustCompile(`<title>(\{.*)</title>`).FindSubmatch(dom)
	if err != nil || title == nil {
		t.Fatalf("the page did not run: %v\n%s", err, log.String())
	}
	var seen map[string][]string
	testenv.Must(t, json.Unmarshal([]byte(html.UnescapeString(string(title[1]))), &seen))
	wantSame(t, map[string][]string{
		"summary":    {"1 logic file, 3 solutions, 2 kernels. Figures are read from the code objects; none is a measured speed."},
		"legend":     {"16×16×16, solution 0, line 5: 1 size", "32×16×16, solution 1, line 6: 1 size"},
		"dots":       {"16×16×16, solution 0, line 5\n16×16×1×16", "32×16×16, solution 1, line 6\n64×64×1×64"},
		"places":     {"gfx942 " + awkward + ":5", "gfx942 " + awkward + ":6"},
		"ascending":  {"MT16x16x16_", "MT32x16x16_"},
		"descending": {"MT32x16x16_", "MT16x16x16_"},
		"filtered":   {"MT32x16x16_"},
		"fetched":    {},
	}, seen)
}
