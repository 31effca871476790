package amdgpu

import (
	"bytes"
	"cmp"
	"debug/elf"
	byteorder "encoding/binary"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rules_rocm/internal/llvm"
	"rules_rocm/internal/testenv"
)

// drawOperand gives whatever verifyOperands admits, and so much that the assembler refuses.
func drawOperand(r *rand.Rand, p parameter) Operand {
	kind := operandKind(r.IntN(len(kindNames)))
	for p.kinds&(1<<kind) == 0 {
		kind = operandKind(r.IntN(len(kindNames)))
	}
	width := p.width
	if width == laneMask {
		width = 2
	}
	o := Operand{kind: kind, count: int16(width)}
	switch kind {
	case kindNone, kindFlag:
		return Operand{kind: kind}
	case kindScalar:
		o.value = r.Int32N(int32(102 - width + 1))
	case kindVector:
		o.value = firstVector + r.Int32N(int32(RegistersPerFile-width+1))
	case kindAccumulator:
		o.value = firstAccumulator + r.Int32N(int32(RegistersPerFile-width+1))
	case kindSpecial:
		o.value = []int32{vccIndex, execIndex, m0Index}[r.IntN(3)]
	case kindConstant:
		o = []Operand{Int(r.IntN(100) - 25), Int(int(r.Uint32())), Float(inlineFloats[r.IntN(len(inlineFloats))]), Int(inverseTwoPi)}[r.IntN(4)]
	}
	o.negate, o.absolute = r.IntN(30) == 0, r.IntN(30) == 0
	return o
}

func drawInstruction(r *rand.Rand, op *Op) instruction {
	in := instruction{op: op, arity: int8(len(op.parameters))}
	for i, p := range op.parameters {
		if in.operands[i] = drawOperand(r, p); p.role == roleAddend && r.IntN(4) > 0 {
			in.operands[i] = in.operands[0]
		}
	}
	switch {
	case op == opNop:
		in.number = r.Int32N(maxNopStates)
	case op == opWait:
		w := waitCounts{uint8(r.IntN(63)), uint8(r.IntN(15)), noWait, noWait}
		w[r.IntN(len(w))] = noWait
		in.number = w.pack()
	case op.unit == unitLDS:
		in.number = r.Int32N(MaxLDSOffset + 1)
	case op.unit == unitBuffer:
		in.number, in.cache = r.Int32N(MaxBufferOffset+1), Cache(r.IntN(8))
	}
	return in
}

func assembledCode(t *testing.T, arch string, text []byte) []byte {
	source, object := filepath.Join(t.TempDir(), "code.s"), filepath.Join(t.TempDir(), "code.o")
	testenv.Must(t, os.WriteFile(source, text, 0o666))
	tools := &llvm.Tools{Bin: filepath.Join(testenv.LLVM(t), "bin")}
	testenv.Must(t, tools.Assemble(t.Context(), arch, source, object))
	file, err := elf.Open(object)
	testenv.Must(t, err)
	defer file.Close()
	code, err := file.Section(".text").Data()
	testenv.Must(t, err)
	return code
}

// Whatever we encode, the assembler must accept, and give the same bytes for.
func TestEncodingIsTheAssemblers(t *testing.T) {
	const casesPerOp, mostDraws = 150, 100_000
	for name, arch := range archs {
		if arch.opcodes == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(1, 2)), &printer{arch: arch}
			var ours [][]byte
			var code []instruction
			for _, op := range slices.SortedFunc(maps.Keys(arch.opcodes), func(a, b *Op) int { return cmp.Compare(a.name, b.name) }) {
				for draws, wanted := 0, len(ours)+casesPerOp; len(ours) < wanted; draws++ {
					in := drawInstruction(r, op)
					if made, ok := arch.encode(&in); ok {
						encoded, _ := byteorder.Append(nil, byteorder.LittleEndian, made.words[:made.count])
						ours, code = append(ours, encoded), append(code, in)
						p.instruction(&in)
					} else if draws > mostDraws {
						t.Fatalf("%s is hardly ever encoded", op.name)
					}
				}
			}
			theirs := assembledCode(t, name, p.text)
			for i, line := range slices.Collect(bytes.Lines(p.text)) {
				var same bool
				if theirs, same = bytes.CutPrefix(theirs, ours[i]); !same {
					t.Fatalf("%s is encoded as %x, and the assembler gives %.8x", bytes.TrimSpace(line), ours[i], theirs)
				}
			}
			quoted := &printer{arch: arch, notation: Encoded}
			if quoted.encodedRun(code); !bytes.Equal(assembledCode(t, name, quoted.text), bytes.Join(ours, nil)) {
				t.Error("the assembler reads other bytes from the string than were put in it")
			}
		})
	}
}
