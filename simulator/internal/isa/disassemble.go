package isa

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Disassemble returns llvm-objdump's text for each encoding. One that is no instruction gets a
// .long directive. llvm is the prefix of an LLVM install.
func (t *Target) Disassemble(llvm string, encodings []Encoding) ([]string, error) {
	texts := make([]string, len(encodings))
	todo := make([]int, len(encodings))
	for i := range todo {
		todo[i] = i
	}
	// After a word that is no instruction, the disassembler may step over the start of the next
	// encoding, which then needs another round.
	for len(todo) > 0 {
		var code []byte
		starts := make([]int, len(todo))
		for n, i := range todo {
			starts[n] = len(code)
			for _, word := range encodings[i][:t.Size(encodings[i])/4] {
				code = binary.LittleEndian.AppendUint32(code, word)
			}
		}
		lines, err := t.objdump(llvm, code)
		if err != nil {
			return nil, err
		}
		var missed []int
		for n, i := range todo {
			switch line := lines[starts[n]/4]; line.size {
			case 0:
				missed = append(missed, i)
			case t.Size(encodings[i]):
				texts[i] = line.text
			default:
				texts[i] = fmt.Sprintf(".long %#08x", encodings[i][0])
			}
		}
		if len(missed) == len(todo) {
			return nil, errors.New("llvm-objdump printed no instructions: does it have the AMDGPU target?")
		}
		todo = missed
	}
	return texts, nil
}

type listingLine struct {
	text string
	size int
}

func (t *Target) features() string {
	features := fmt.Sprint("--mattr=+wavefrontsize", t.Lanes)
	if t.True16 {
		// Without this the listing drops which half of a register an operand is.
		features += ",+real-true16"
	}
	return features
}

// objdump returns the listing of code, with one element for each word.
func (t *Target) objdump(llvm string, code []byte) ([]listingLine, error) {
	object, err := t.wrap(code)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(filepath.Join(llvm, "bin", "llvm-objdump"), "--disassemble", "--disassemble-zeroes", "--mcpu="+t.Name, t.features(), "-")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(object), &stderr
	listing, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running llvm-objdump: %w\n%s", err, stderr.String())
	}
	lines := make([]listingLine, len(code)/4)
	for line := range bytes.Lines(listing) {
		// A line reads "text // address: word word", perhaps with a remark after.
		text, comment, found := bytes.Cut(line, []byte("// "))
		hex, words, _ := bytes.Cut(comment, []byte(":"))
		address, err := strconv.ParseUint(string(hex), 16, 32)
		if !found || err != nil || address >= uint64(len(code)) {
			continue
		}
		l := &lines[address/4]
		l.text = string(bytes.TrimSpace(text))
		for word := range bytes.FieldsSeq(words) {
			if len(word) != 8 || word[0] == '<' {
				break
			}
			l.size += 4
		}
	}
	return lines, nil
}

// wrap makes the smallest ELF file that holds code.
func (t *Target) wrap(code []byte) ([]byte, error) {
	const (
		names                   = "\x00.text\x00.shstrtab\x00"
		headerSize, sectionSize = 64, 64
		codeOffset              = headerSize + 3*sectionSize
		osABIHSA, hsaVersion    = 64, 3
	)
	headers := struct {
		File     elf.Header64
		Sections [3]elf.Section64
	}{
		elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1, osABIHSA, hsaVersion},
			Type:  uint16(elf.ET_REL), Machine: uint16(elf.EM_AMDGPU), Version: 1, Flags: t.Machine,
			Ehsize: headerSize, Shoff: headerSize, Shentsize: sectionSize, Shnum: 3, Shstrndx: 2,
		},
		[3]elf.Section64{
			1: {Name: 1, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Off: codeOffset, Size: uint64(len(code))},
			2: {Name: 7, Type: uint32(elf.SHT_STRTAB), Off: codeOffset + uint64(len(code)), Size: uint64(len(names))},
		},
	}
	object, err := binary.Append(nil, binary.LittleEndian, headers)
	return append(append(object, code...), names...), err
}
