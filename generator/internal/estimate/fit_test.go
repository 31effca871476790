package estimate

import (
	"flag"
	"math"
	"testing"
)

var fitSteps = flag.Int("fit", 0, "fit the constants again, in this `count` of steps")

// TestFit prints constants that suit the first half of the data, starting from today's. It never sees the second half.
func TestFit(t *testing.T) {
	if *fitSteps == 0 {
		return
	}
	defer func(before constants) { fitted = before }(fitted)
	tables, shapes := halves(readTables(t))[0], halves(readShapes(t))[0]
	for i := range shapes {
		shapes[i] = shapes[i].distinct()
	}
	c := &fitted
	descend(*fitSteps, func() float64 { return rankLoss(t, tables) + timeLoss(t, shapes) },
		&c.latency, &c.start, &c.instruction, &c.wide, &c.l2, &c.cache, &c.scatter, &c.result, &c.edge, &c.ragged, &c.hidden, &c.meet, &c.slice, &c.partial)
	t.Logf("%+.2v: %.1f %% of winners, and %.1f %% off the fastest", fitted, 100*shareOfWinners(t, tables, roundUp), 100*(bestOfEight(t, shapes)-1))
}

// descend is Adam's method on the values' logarithms.
func descend(steps int, loss func() float64, values ...*float64) {
	const probe = 0.01
	mean, square, slope := make([]float64, len(values)), make([]float64, len(values)), make([]float64, len(values))
	for step := 1.0; step <= float64(steps); step++ {
		base := loss()
		for i, value := range values {
			*value *= 1 + probe
			slope[i] = (loss() - base) / probe
			*value /= 1 + probe
		}
		for i, value := range values {
			mean[i], square[i] = 0.7*mean[i]+0.3*slope[i], 0.9*square[i]+0.1*slope[i]*slope[i]
			direction := mean[i] / (1 - math.Pow(0.7, step)) / (math.Sqrt(square[i]/(1-math.Pow(0.9, step))) + 1e-4)
			*value *= math.Exp(-direction * 0.2 * (1.05 - step/float64(steps)))
		}
	}
}

// rankLoss is a smooth count of the winners outside the best tenth, with a pull towards first place.
func rankLoss(t *testing.T, tables []table) float64 {
	var loss, rows float64
	for cycles, winner := range estimatedTiles(t, tables) {
		var odds, rank float64
		for _, other := range cycles {
			ratio := winner / other
			for range 4 {
				ratio *= ratio
			}
			odds, rank = odds+ratio, rank+1-1/(1+ratio*ratio)
		}
		loss += 2/(1+math.Exp(4-40*rank/float64(len(cycles)))) - 0.3*math.Log(0.01+1/odds)
		rows++
	}
	return loss / rows
}

// timeLoss is the spread of estimates about the measured times, and the time of those that are estimated best.
func timeLoss(t *testing.T, shapes []shape) (loss float64) {
	m := machineOf(t, "gfx950", 0)
	for _, s := range shapes {
		var sum, squares, weights, weighted float64
		first, count := m.Cycles(&s.Kernels[0], s.Size), float64(len(s.Kernels))
		for i := range s.Kernels {
			estimated, measured := math.Log(m.Cycles(&s.Kernels[i], s.Size)/first), math.Log(s.Microseconds[i]/s.Fastest)
			off, weight := estimated-measured, math.Exp(-100*estimated)
			sum, squares, weights, weighted = sum+off, squares+off*off, weights+weight, weighted+weight*measured
		}
		loss += 4*(squares/count-sum*sum/count/count) + 1.5*weighted/weights
	}
	return loss / float64(len(shapes))
}

// distinct keeps one of the solutions that look the same to the estimate, with the best of their times.
func (s shape) distinct() shape {
	kept, places := shape{Size: s.Size, Fastest: s.Fastest}, map[Kernel]int{}
	for i, k := range s.Kernels {
		if place, seen := places[k]; seen {
			kept.Microseconds[place] = min(kept.Microseconds[place], s.Microseconds[i])
			continue
		}
		places[k] = len(kept.Kernels)
		kept.Kernels, kept.Microseconds = append(kept.Kernels, k), append(kept.Microseconds, s.Microseconds[i])
	}
	return kept
}
