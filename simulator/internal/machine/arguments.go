package machine

import (
	"strings"

	"rules_rocm/simulator/internal/memory"
	"rules_rocm/simulator/internal/object"
)

// arguments is the memory that the runtime fills for a launch: the dispatch packet, then the
// kernel's arguments, then some slack, since wide loads may run past the last argument.
type arguments struct {
	*memory.Block
	// supplied says which bytes hold a value.
	supplied []bool
}

const packetSize, argumentSlack = 64, 256

func (l *launch) argumentBytes() int {
	return packetSize + max(len(l.Args), min(l.kernel.KernargBytes, 1<<20), 4*(l.kernel.PreloadOffset+l.kernel.PreloadDwords)) + argumentSlack
}

func (l *launch) fillArguments(block *memory.Block, metadata *object.Metadata) {
	l.arguments = arguments{block, make([]bool, len(block.Data))}
	put := func(offset, size, value int) {
		for i := range min(size, 8) {
			if at := offset + i; at >= 0 && at < len(block.Data) {
				block.Data[at], l.arguments.supplied[at] = byte(value>>(8*i)), true
			}
		}
	}
	// The fields of an HSA kernel dispatch packet.
	const kernelDispatch = 2
	put(0, 2, kernelDispatch)
	put(2, 2, l.dimensions())
	for i := range 3 {
		put(4+2*i, 2, l.Block[i])
		put(12+4*i, 4, l.Grid[i])
	}
	put(10, 2, 0)
	put(24, 4, l.kernel.ScratchBytes)
	put(28, 4, l.ldsBytes())
	put(40, 8, int(block.Base)+packetSize)

	for i, b := range l.Args {
		put(packetSize+i, 1, int(b))
	}
	for _, arg := range metadata.Args {
		if arg.Hidden() {
			put(packetSize+arg.Offset, arg.Size, l.hiddenArgument(strings.TrimPrefix(arg.Kind, "hidden_")))
		}
	}
}

func (l *launch) dimensions() int {
	n := 3
	for n > 1 && l.Grid[n-1] == 1 {
		n--
	}
	return n
}

// hiddenArgument returns 0 for the offsets, and for the buffers of services that are not simulated.
func (l *launch) hiddenArgument(kind string) int {
	for i, axis := range []string{"_x", "_y", "_z"} {
		switch stem, _ := strings.CutSuffix(kind, axis); stem {
		case "block_count":
			return l.Grid[i] / l.Block[i]
		case "group_size":
			return l.Block[i]
		case "remainder":
			return l.Grid[i] % l.Block[i]
		case "grid_dims":
			return l.dimensions()
		case "dynamic_lds_size":
			return l.DynamicLDS
		}
	}
	return 0
}

// undefinedArgumentBits returns the bits of the word at addr that lie among the arguments but
// that nobody supplied.
func (l *launch) undefinedArgumentBits(addr uint64) (undefined uint64) {
	if !l.arguments.Holds(addr, 4) {
		return 0
	}
	for i, supplied := range l.arguments.supplied[addr-l.arguments.Base:][:4] {
		undefined |= 0xff * bit(!supplied) << (8 * i)
	}
	return undefined
}
