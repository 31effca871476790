package tuning

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"

	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// coverLine ends the part of a file that a person writes, and says what to put below.
var coverLine = regexp.MustCompile(`(?m)^# kernelgen cover: (.*?)\r?(?:\n|\z)`)

var coverSyntax = regexp.MustCompile(`^([1-9]\d?) kernels?(?: for (\S+))?$`)

// Covered is the new content of a file.
type Covered struct {
	Path, Text             string
	Types, Solutions, Rows int
}

// Write replaces the file.
func (c *Covered) Write() error { return replaceFile(c.Path, c.Text) }

// Cover chooses a few kernels that together serve every size best, by the estimate, and a table for them.
// It gives nil for a file without the line that asks for this.
func Cover(path string) (*Covered, error) {
	text, err := os.ReadFile(path)
	at := coverLine.FindSubmatchIndex(text)
	if at == nil {
		return nil, err
	}
	request := coverSyntax.FindStringSubmatch(string(text[at[2]:at[3]]))
	if request == nil {
		return nil, fmt.Errorf(`%s: the line must read as "# kernelgen cover: 8 kernels" or "# kernelgen cover: 8 kernels for rocblas"`, path)
	}
	head := string(text[:at[3]]) + "\n"
	file, err := logic.Parse(path, []byte(head+"Solutions: [{DepthU: -1}]\nExactLogic: []\n"), logic.Options{})
	if err == nil {
		err = file.Diagnostics.Err()
	}
	if err != nil {
		return nil, err
	}
	count, _ := strconv.Atoi(request[1])
	c, err := newCover(file, cmp.Or(request[2], hosts.Default.Name()), count)
	if err == nil {
		err = c.choose(count)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	draft, rows := c.table()
	return &Covered{path, head + draft.Body() + tableText(rows), len(file.Groups), len(draft.Solutions), len(rows)}, nil
}

// cover is the search for one file's kernels.
type cover struct {
	grid
	points  []logic.Size
	weights []float64 // by point
	pools   []*pool   // one for each problem type
	rated   []*pool   // of those, the first with each way of loading A and B, which stands for the others
	offers  []*offer
	chosen  []*offer
}

// offer is what one more kernel for each problem type would buy.
type offer struct {
	kernels   []*kernel // by rated pool
	splits    []int
	costs     []float64 // by point: the least of its splits' costs
	isChecked bool
}

// refused is the cost of a size that a solution does not take, far above any logarithm of cycles.
const refused = 1000

func newCover(file *logic.File, hostName string, count int) (*cover, error) {
	chosen, hostErr := hosts.Lookup(hostName)
	id, targetErr := target.Parse(file.Architecture)
	if err := cmp.Or(hostErr, targetErr); err != nil {
		return nil, err
	}
	kind := chosen.Kind(file.LibraryType)
	if kind != library.GridBased && kind != library.Euclidean {
		return nil, fmt.Errorf("a table for every size needs LibraryType GridBased or Euclidean, not %s", file.LibraryType)
	}
	c, seen := &cover{grid: newGrid(count, kind == library.GridBased)}, map[[4]any]bool{}
	c.points = c.grid.points()
	for i := range file.Groups {
		problem := &file.Groups[i].Problem
		p, err := newPool(Device{chosen, id, file.CUCount, DefaultWorkspace}, problem)
		if err != nil {
			return nil, err
		}
		c.pools = append(c.pools, p)
		if loads := [4]any{problem.TransposeA, problem.TransposeB, problem.Swizzled(), problem.DataTypeA.Bytes()}; !seen[loads] {
			if err := p.fill(); err != nil {
				return nil, err
			}
			c.rated, seen[loads] = append(c.rated, p), true
		}
	}
	return c, c.gatherOffers()
}

// gatherOffers takes the kernels that all the rated problem types can have.
func (c *cover) gatherOffers() error {
	seen, first := map[string]bool{}, c.rated[0]
	splits := []int{1}
	if first.splits != nil {
		splits = append(splits, c.splits...)
	}
	splitsPerKernel := len(splits)
	if first.splitIsBuiltIn {
		splitsPerKernel = 1
	}
	for _, from := range c.rated {
		for _, k := range from.kernels {
			if seen[k.keys.String()] {
				continue
			}
			seen[k.keys.String()] = true
			var kernels, streamed []*kernel
			for _, p := range c.rated {
				if own, err := p.add(k.keys); err != nil {
					return err
				} else if own != nil {
					kernels, streamed = append(kernels, own), append(streamed, p.streamed(own))
				}
			}
			if len(kernels) < len(c.rated) {
				continue
			}
			for served := range slices.Chunk(splits, splitsPerKernel) {
				c.offers = append(c.offers, &offer{kernels: kernels, splits: served})
			}
			// The batch decides whether Stream-K helps, and a table of nearest rows has no rows for batches.
			if c.roundsUp && first.canStream(kernels[0]) {
				c.offers = append(c.offers, &offer{kernels: streamed, splits: []int{1}})
			}
		}
	}
	for _, o := range c.offers {
		c.rate(o)
	}
	c.weigh()
	return nil
}

// cost is the mean logarithm of the estimates at a point's samples.
func (c *cover) cost(o *offer, split int, point logic.Size) float64 {
	sum, samples := 0.0, c.samples(point)
	for i, p := range c.rated {
		k := o.kernels[i]
		if (split > 1 || k.streams()) && !c.maySplit(point) || split > 1 && !slices.Contains(p.usefulSplits(k, point), split) {
			return refused
		}
		product := 1.0
		for _, size := range samples {
			product *= p.cycles(launch{k, split}, size) * k.price()
		}
		sum += math.Log(product)
	}
	return min(sum/float64(len(samples)*len(c.rated)), refused)
}

func (c *cover) allRefused() []float64 { return slices.Repeat([]float64{refused}, len(c.points)) }

func (c *cover) rate(o *offer) {
	o.costs = c.allRefused()
	for i, point := range c.points {
		for _, split := range o.splits {
			o.costs[i] = min(o.costs[i], c.cost(o, split, point))
		}
	}
}

// weigh counts long calls somewhat more than short ones, and batches less than single matrices.
func (c *cover) weigh() {
	for i, point := range c.points {
		least := slices.MinFunc(c.offers, func(a, b *offer) int { return cmp.Compare(a.costs[i], b.costs[i]) }).costs[i]
		c.weights = append(c.weights, math.Exp(least/8)/float64(point[2]))
	}
}

// choose adds the best offer until there are enough, and then exchanges one at a time for as long as that gains.
func (c *cover) choose(count int) error {
	for turn, lastChange := 0, 0; turn < lastChange+count+1; turn++ {
		place := turn % count
		others := slices.Delete(slices.Clone(c.chosen), min(place, len(c.chosen)), min(place+1, len(c.chosen)))
		best, err := c.bestAddition(others)
		switch {
		case err != nil:
			return err
		case place == len(c.chosen):
			c.chosen, lastChange = append(c.chosen, best), turn
		case c.total(c.least(others), best) < c.total(c.least(others), c.chosen[place]):
			c.chosen[place], lastChange = best, turn
		}
	}
	if at := slices.Index(c.least(c.chosen), refused); at >= 0 {
		return fmt.Errorf("no kernel takes %s", c.points[at].Text())
	}
	return nil
}

// least gives each point's cost with the best of some offers.
func (c *cover) least(offers []*offer) []float64 {
	costs := c.allRefused()
	for _, o := range offers {
		for i := range costs {
			costs[i] = min(costs[i], o.costs[i])
		}
	}
	return costs
}

func (c *cover) total(least []float64, added *offer) (sum float64) {
	for i, weight := range c.weights {
		sum += weight * min(least[i], added.costs[i])
	}
	return sum
}

// bestAddition generates an offer's kernels only when it seems the best. Their real figures may then put another first.
func (c *cover) bestAddition(others []*offer) (*offer, error) {
	least, totals := c.least(others), make([]float64, len(c.offers))
	for i, o := range c.offers {
		totals[i] = c.total(least, o)
	}
	for {
		i := slices.Index(totals, slices.Min(totals))
		o := c.offers[i]
		if o.isChecked {
			return o, nil
		} else if err := c.check(o); err != nil {
			return nil, err
		}
		totals[i] = c.total(least, o)
	}
}

// check rates an offer by its real kernels. If some problem type cannot have the kernel, the offer refuses every size.
func (c *cover) check(o *offer) error {
	for i, p := range c.rated {
		if err := p.generate(o.kernels[i]); err != nil {
			return err
		}
	}
	o.isChecked = true
	c.rate(o)
	for _, p := range c.pools {
		if _, err := p.design(o.kernels[0].keys, p.designer.Fit); err != nil {
			o.costs = c.allRefused()
			return unlessRefusal(err)
		}
	}
	return nil
}

// table gives each point its best solution, or a neighbour's if that is nearly as good, which lets rows merge.
func (c *cover) table() (logic.Draft, []logic.Row) {
	const nearly = 0.05
	type solution struct {
		*offer
		split int
	}
	picks, least := make([]solution, len(c.points)), c.least(c.chosen)
	alongN := len(c.axes[2]) * len(c.axes[3])
	for i, point := range slices.Backward(c.points) {
		var tries []solution
		for _, neighbour := range []int{i + alongN, i + 1} {
			if neighbour < len(picks) && c.cost(picks[neighbour].offer, picks[neighbour].split, point) <= least[i]+nearly {
				tries = append(tries, picks[neighbour])
			}
		}
		for _, o := range c.chosen {
			for _, split := range o.splits {
				if c.cost(o, split, point) == least[i] {
					tries = append(tries, solution{o, split})
				}
			}
		}
		picks[i] = tries[0]
	}
	var launches []launch
	for _, pick := range picks {
		if l := (launch{pick.kernels[0], pick.split}); !slices.Contains(launches, l) {
			launches = append(launches, l)
		}
	}
	slices.SortFunc(launches, bySize)
	var draft logic.Draft
	for _, l := range launches {
		draft.Solutions, draft.Remarks = append(draft.Solutions, l.keys()), append(draft.Remarks, l.remark())
	}
	var rows []logic.Row
	for i, pick := range picks {
		rows = append(rows, logic.Row{Size: c.points[i], Position: slices.Index(launches, launch{pick.kernels[0], pick.split})})
	}
	return draft, c.prune(rows, 0)
}
