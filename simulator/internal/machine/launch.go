package machine

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"rules_rocm/simulator/internal/coherence"
	"rules_rocm/simulator/internal/hazard"
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/lds"
	"rules_rocm/simulator/internal/matrix"
	"rules_rocm/simulator/internal/memory"
	"rules_rocm/simulator/internal/object"
)

// A Config is everything about a launch but the kernel and the memory.
type Config struct {
	// Grid and Block are counted in work-items.
	Grid, Block [3]int
	// Chosen, if not empty, are the only workgroups that run.
	Chosen          [][3]int
	Args            []byte
	DynamicLDS      int
	Seed            uint64
	MaxInstructions int64
	Unchecked       bool
	// XNACK says that the device retries memory instructions after a page fault.
	XNACK bool
	// Measure fills the counters that cost time.
	Measure bool
	// Tolerates, if set, picks out findings that are not to be reported. It sees each once.
	Tolerates func(Finding) bool
}

// A launch is one run of a kernel.
type launch struct {
	Config
	program *Program
	kernel  *object.Kernel
	target  *isa.Target
	entry   *routine

	checked   bool
	allLanes  uint64
	groups    [3]int
	registers struct{ scalar, vector, accumulation int }
	codeBase  uint64
	arguments arguments
	// newScoreboard is the one with which each wave starts.
	newScoreboard hazard.Scoreboard

	memory  *memory.Space
	regions map[*memory.Block]*region
	// region is the one last used.
	region *region
	stores coherence.History
	random *rand.Rand
	// progress counts the changes to global memory, which are all that a polling wave can be waiting for.
	progress uint64

	counters Counters
	findings []Finding
	// seen holds the findings, tolerated ones too, that need no second look.
	seen    map[findingKey]bool
	err     error
	stopped bool

	*workspace
}

// A workspace is what instructions need only while they run.
type workspace struct {
	tmp           [5]vec
	wideTmp       [4][2]vec
	constantSums  [32]vec
	matrixScratch matrix.Scratch
	matrixMasks   [32]uint64
	request       request
	// staged is the bytes of one access to a paged allocation.
	staged           [64 * 16]byte
	access           lds.Access
	before, outcomes []snapshot
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Run runs a kernel to its end. The error is for what is no hardware rule, such as an instruction
// that the simulator does not know.
func (p *Program) Run(k *object.Kernel, space *memory.Space, config Config) (Counters, []Finding, error) {
	t := p.TargetOf(k)
	l := &launch{
		Config: config, program: p, kernel: k, target: t, checked: !config.Unchecked,
		allLanes: 1<<t.Lanes - 1,
		memory:   space, regions: map[*memory.Block]*region{},
		random:        rand.New(rand.NewPCG(config.Seed, 0)),
		newScoreboard: hazard.NewScoreboard(t), seen: map[findingKey]bool{},
	}
	metadata, err := p.File.Metadata(k.Name)
	if err != nil {
		return Counters{}, nil, err
	}
	if err := l.validate(metadata); err != nil {
		return Counters{}, nil, fmt.Errorf("%s: %w", k.Name, err)
	}
	if l.entry, err = p.routine(k, k.Code.Start); err != nil {
		return Counters{}, nil, err
	}
	const vccRegisters = 2
	l.registers.scalar, l.registers.vector = k.SGPRs-vccRegisters, min(k.AccumOffset, k.VGPRs)
	l.registers.accumulation = k.VGPRs - l.registers.vector

	code, arguments := space.Place(p.File.Image), space.Place(make([]byte, l.argumentBytes()))
	defer space.Remove(code, arguments)
	code.ReadOnly, arguments.ReadOnly = true, true
	l.codeBase, l.region = code.Base, &region{Block: code}
	l.regions[code] = l.region
	l.fillArguments(arguments, metadata)

	l.workspace = workspaces.Get().(*workspace)
	defer workspaces.Put(l.workspace)
	if l.Measure {
		l.counters.Executed = map[int]int64{}
	}
	l.schedule()
	return l.counters, l.findings, l.err
}

// validate refuses what a HIP runtime or the hardware would not start.
func (l *launch) validate(metadata *object.Metadata) error {
	const maxGroupSize = 1024
	k, t := l.kernel, l.target
	for i := range l.Grid {
		if l.Grid[i] < 0 || l.Grid[i] >= 1<<32 || l.Block[i] < 0 || l.Block[i] > maxGroupSize {
			return fmt.Errorf("grid %v with workgroups of %v is out of range", l.Grid, l.Block)
		}
		l.Grid[i], l.Block[i] = max(l.Grid[i], 1), max(l.Block[i], 1)
		l.groups[i] = ceilDiv(l.Grid[i], l.Block[i])
	}
	if err := l.orderChosen(); err != nil {
		return err
	}
	size, limit := volume(l.Block), min(cmp.Or(metadata.MaxGroupSize, maxGroupSize), maxGroupSize)
	switch {
	case size > limit:
		return fmt.Errorf("a workgroup of %d work-items is over the kernel's limit of %d", size, limit)
	case len(l.Chosen) == 0 && float64(l.groups[0])*float64(l.groups[1])*float64(l.groups[2]) > 1<<26:
		return fmt.Errorf("%v workgroups are too many to simulate", l.groups)
	case l.DynamicLDS < 0 || l.ldsBytes() > t.LDSBytes:
		return fmt.Errorf("%d bytes of LDS are over %s's limit of %d", l.ldsBytes(), t.Name, t.LDSBytes)
	case k.ScratchBytes > 1<<20:
		return fmt.Errorf("%d bytes of scratch memory for each work-item are too many", k.ScratchBytes)
	case ResidentGroups(t, k, l.ldsBytes(), size) == 0:
		return fmt.Errorf("%d work-items with %d vector registers each do not fit a compute unit", size, k.VGPRs)
	case k.Wave32 != (t.Lanes == 32):
		return fmt.Errorf("the simulator runs %s only with waves of %d lanes", t.Name, t.Lanes)
	case t.ArchitectedGroupIDs && max(l.groups[1], l.groups[2]) > 1<<16:
		return fmt.Errorf("%v workgroups are too many for %s, which numbers them in y and z with 16 bits", l.groups, t.Name)
	case k.ThreadGroupSplit:
		return errors.New("the simulator does not support tgsplit")
	}
	return checkMode(k.Mode)
}

func (l *launch) ldsBytes() int { return l.kernel.LDSBytes + l.DynamicLDS }

// ResidentGroups returns how many workgroups of the given size one pool of compute units holds at once.
func ResidentGroups(t *isa.Target, k *object.Kernel, ldsBytes, groupSize int) int {
	parts := 1
	if k.OneUnit {
		parts = t.PooledUnits
	}
	groups := min(t.VGPRs/roundUp(k.VGPRs, t.VGPRGranule), t.MaxWaves) * t.SIMDs / parts / ceilDiv(groupSize, t.Lanes)
	if ldsBytes > 0 {
		groups = min(groups, t.LDSPool/parts/roundUp(ldsBytes, t.LDSGranule))
	}
	return groups * parts
}

// orderChosen puts the chosen workgroups in the order in which the hardware starts them.
func (l *launch) orderChosen() error {
	for _, id := range l.Chosen {
		for axis := range id {
			if id[axis] < 0 || id[axis] >= l.groups[axis] {
				return fmt.Errorf("workgroup %v is not among the grid's %v", id, l.groups)
			}
		}
	}
	l.Chosen = slices.Compact(slices.SortedFunc(slices.Values(l.Chosen), func(a, b [3]int) int {
		return cmp.Or(a[2]-b[2], a[1]-b[1], a[0]-b[0])
	}))
	return nil
}

// groupCount is the number of workgroups that run.
func (l *launch) groupCount() int { return cmp.Or(len(l.Chosen), volume(l.groups)) }

// groupID returns the id of a workgroup, given its index among those that run.
func (l *launch) groupID(index int) [3]int {
	if len(l.Chosen) > 0 {
		return l.Chosen[index]
	}
	return unflatten(index, l.groups)
}

func unflatten(index int, size [3]int) [3]int {
	return [3]int{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(n, granule int) int { return ceilDiv(n, granule) * granule }
