package buildcost_test

import (
	"fmt"
	"math"
)

// baseline is AMD's generator of ROCm 6.4 on the bench files.
var baseline = cost{solutions: 383, cpuSeconds: 489}

// plot draws the costs on logarithmic axes, as SVG.
func plot(costs []cost) []byte {
	const ours, theirs = "#1f6fc5", "#b4531a"
	x := func(solutions float64) float64 { return 70 + 150*math.Log10(solutions/10) }
	y := func(seconds float64) float64 { return 330 - 60*math.Log10(seconds) }
	svg := []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 385" font-family="sans-serif" font-size="13">
<title>CPU time to build a gfx942 library, by its number of solutions</title>
<rect width="700" height="385" fill="white"/>
`)
	add := func(format string, values ...any) { svg = fmt.Appendf(svg, format+"\n", values...) }
	line := func(from, to cost, style string) {
		add(`<line x1="%.0f" y1="%.0f" x2="%.0f" y2="%.0f" %s/>`, x(from.solutions), y(from.cpuSeconds), x(to.solutions), y(to.cpuSeconds), style)
	}
	text := func(x, y float64, anchor, colour string, label any) {
		add(`<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%v</text>`, x, y, anchor, colour, label)
	}
	dot := func(c cost, colour string) {
		add(`<circle cx="%.0f" cy="%.0f" r="4" fill="%s"/>`, x(c.solutions), y(c.cpuSeconds), colour)
		text(x(c.solutions)+8, y(c.cpuSeconds)+16, "start", colour, fmt.Sprintf("%.0f s", c.cpuSeconds))
	}
	for n := 1.0; n <= 1e5; n *= 10 {
		line(cost{10, n}, cost{1e5, n}, `stroke="#ddd"`)
		text(62, y(n)+4, "end", "#444", n)
		if n >= 10 {
			line(cost{n, 1}, cost{n, 1e5}, `stroke="#ddd"`)
			text(x(n), 350, "middle", "#444", n)
		}
	}
	text(370, 374, "middle", "#444", "solutions")
	text(10, 16, "start", "#444", "CPU seconds")

	last := costs[len(costs)-1]
	projected := cost{last.solutions, baseline.cpuSeconds * last.solutions / baseline.solutions}
	line(baseline, projected, `stroke="`+theirs+`" stroke-width="2" stroke-dasharray="6 5"`)
	dot(baseline, theirs)
	text(x(projected.solutions)-50, y(projected.cpuSeconds), "end", theirs, "AMD's ROCm 6.4 generator (dashed: in proportion, not run)")
	for i, c := range costs {
		if i > 0 {
			line(costs[i-1], c, `stroke="`+ours+`" stroke-width="2"`)
		}
		dot(c, ours)
	}
	text(x(last.solutions), y(last.cpuSeconds)-14, "end", ours, "kernelgen create-library")
	return append(svg, "</svg>\n"...)
}
