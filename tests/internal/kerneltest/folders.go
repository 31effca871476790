package kerneltest

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rules_rocm/internal/testenv"
)

// Unpack takes folders from an archive of AMD's trees, such as "rocblas-logic", into a folder that it makes if need be.
func Unpack(tb testing.TB, archive, into string, folders ...string) {
	tb.Helper()
	path := testenv.Data(tb, "corpus/trees/"+archive+".tar.xz")
	testenv.Must(tb, os.MkdirAll(into, 0o777))
	if output, err := exec.Command("tar", append([]string{"-C", into, "-xf", path}, folders...)...).CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
}

// WithOpcodes copies a library, and replaces opcodes in its GEMM kernels. An opcode is the upper half of an instruction's first word.
func WithOpcodes(tb testing.TB, library string, opcodes map[uint16]uint16) string {
	tb.Helper()
	files, err := os.ReadDir(library)
	testenv.Must(tb, err)
	patched := tb.TempDir()
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(library, file.Name()))
		testenv.Must(tb, err)
		if filepath.Ext(file.Name()) == ".co" {
			object, err := elf.NewFile(bytes.NewReader(data))
			testenv.Must(tb, err)
			text := object.Section(".text")
			for at := text.Offset + 2; at < text.Offset+text.Size; at += 4 {
				if opcode, ok := opcodes[binary.LittleEndian.Uint16(data[at:])]; ok {
					binary.LittleEndian.PutUint16(data[at:], opcode)
				}
			}
		}
		testenv.Must(tb, os.WriteFile(filepath.Join(patched, file.Name()), data, 0o644))
	}
	return patched
}
