package classic

import (
	"fmt"

	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/launch"
)

// computeUnits is the parameter that sizes a Stream-K grid. Workgroups wait for each other, so all must fit on the device at once.
const computeUnits = "computeUnits"

const flagBytes = 4

func (b *builder) stepsPerTile() string { return fmt.Sprintf("max(ceilDiv(k, %d), 1)", b.s.DepthU) }

func (b *builder) slotBytes() int { return b.s.MacroTile0 * b.s.MacroTile1 * b.scalar().Size() }

// ifTilesAreSplit is value, or 0 where the grid divides the tiles and so every workgroup has whole ones.
func (b *builder) ifTilesAreSplit(value string) string {
	return fmt.Sprintf("choose(%s %% %s == 0, 0, %s)", b.tiles(), computeUnits, value)
}

// streamWorkspace is a slot for each workgroup's partial tile, and then a flag for each, whatever the batch count.
func (b *builder) streamWorkspace() string {
	return b.ifTilesAreSplit(fmt.Sprintf("%s * %d", computeUnits, b.slotBytes()+flagBytes))
}

// flags is never null, even without a workspace: to the kernel, null means a plain split of K.
func (b *builder) flags() string {
	return fmt.Sprintf("%s + %s * %d", scratch, computeUnits, b.slotBytes())
}

func (b *builder) clearFlags() {
	k := b.helperStep("clearFlags", helper.Helper{Family: helper.StreamFlags}, b.ifTilesAreSplit(computeUnits))
	k.add("flags", launch.Pointer, b.flags())
	k.add("flagCount", launch.U32, computeUnits)
	b.steps = append(b.steps, k.Kernel)
}

type streamArgument struct {
	field hostabi.Argument
	name  string
	kind  launch.Type
	value string
}

// streamArguments lists those of all modes; a kernel's record has the ones that it needs.
func (b *builder) streamArguments() []streamArgument {
	tiles, steps := b.tiles(), b.stepsPerTile()
	// Modes 2 and 3 stream what is left over after whole rounds of the grid, and one round more, so that no share is tiny.
	streamed := fmt.Sprintf("min(%[1]s, %[2]s + %[1]s %% %[2]s)", tiles, computeUnits)
	share := fmt.Sprintf("%s * %s / %s", streamed, steps, computeUnits)
	if b.s.StreamK == 1 {
		share = fmt.Sprintf("ceilDiv(%s * %s, %s)", tiles, steps, computeUnits)
	}
	return []streamArgument{
		{hostabi.ArgStreamWorkspace, "workspace", launch.Pointer, scratch},
		{hostabi.ArgStreamFlags, "flags", launch.Pointer, b.flags()},
		{hostabi.ArgStepsPerTile, "stepsPerTile", launch.U32, steps},
		{hostabi.ArgTotalSteps, "totalSteps", launch.U32, tiles + " * " + steps},
		{hostabi.ArgStepsPerWorkgroup, "stepsPerWorkgroup", launch.U32, share},
		{hostabi.ArgStreamGrid, "grid", launch.U32, computeUnits},
		{hostabi.ArgStreamTiles, "streamedTiles", launch.U32, streamed},
	}
}
