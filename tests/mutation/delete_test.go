package mutation

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
)

// An original is a kernel within the bytes of its linked code object.
type original struct {
	file []byte
	// entry is where the kernel starts in the file.
	entry        int
	instructions []simulator.Instruction
}

func newOriginal(t *testing.T, file []byte, code *simulator.Kernel) *original {
	t.Helper()
	object, err := elf.NewFile(bytes.NewReader(file))
	testenv.Must(t, err)
	symbols, err := object.DynamicSymbols()
	testenv.Must(t, err)
	symbol := symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == code.Name() })]
	section := object.Sections[symbol.Section]
	o := &original{file: file, entry: int(symbol.Value - section.Addr + section.Offset)}
	o.instructions, err = code.Instructions()
	testenv.Must(t, err)
	if slices.ContainsFunc(o.instructions, func(in simulator.Instruction) bool { return strings.HasPrefix(in.Text, "s_getpc") }) {
		t.Fatalf("%s computes addresses of its own code, which deleting an instruction would move", code.Name())
	}
	return o
}

func (o *original) mnemonic(i int) string {
	mnemonic, _, _ := strings.Cut(o.instructions[i].Text, " ")
	return mnemonic
}

// branchTarget returns the offset that instruction i can jump to.
func (o *original) branchTarget(i int) (offset int, isBranch bool) {
	at := o.instructions[i].Offset
	words := int16(binary.LittleEndian.Uint16(o.file[o.entry+at:]))
	return at + 4 + 4*int(words), o.mnemonic(i) == "s_branch" || o.mnemonic(i) == "s_call_b64" || strings.HasPrefix(o.mnemonic(i), "s_cbranch")
}

// without returns the code object with one instruction of four bytes taken out. Overwriting it would
// not do, as any instruction in its place still counts as a wait state. The code after it moves up,
// which leaves the last instruction, s_endpgm, there twice.
func (o *original) without(victim int) []byte {
	file, gone := bytes.Clone(o.file), o.instructions[victim].Offset
	moved := func(offset int) int {
		if offset > gone {
			return offset - 4
		}
		return offset
	}
	last := o.instructions[len(o.instructions)-1]
	code := file[o.entry:][:last.Offset+last.Size]
	for i, in := range o.instructions {
		if target, ok := o.branchTarget(i); ok {
			binary.LittleEndian.PutUint16(code[in.Offset:], uint16((moved(target)-moved(in.Offset)-4)/4))
		}
	}
	copy(code[gone:], code[gone+4:])
	return file
}
