// Package bundle takes code objects out of the containers that a HIP runtime accepts.
package bundle

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"
	maxImageSize    = 4 << 30
)

// ErrNoSuchTarget is the error for a bundle that has none of the processors asked for.
var ErrNoSuchTarget = errors.New("it holds no code for this device")

// Extract returns the ELF file in an image: the image itself, or the entry of a clang offload
// bundle for the first of the processors that has one. An image in the client's memory has no stated
// length, so only what its own headers describe is read.
func Extract(image io.ReaderAt, processors ...string) ([]byte, error) {
	magic, err := readRange(image, 0, 4)
	if err != nil {
		return nil, err
	}
	switch string(magic) {
	case elf.ELFMAG:
		var header elf.Header64
		if err := readValue(image, 0, &header); err != nil {
			return nil, err
		}
		return readRange(image, 0, header.Shoff+uint64(header.Shnum)*uint64(header.Shentsize))
	case bundleMagic[:4]:
		return extractFromBundle(image, processors)
	case compressedMagic:
		bundle, err := decompressBundle(image)
		if err != nil {
			return nil, err
		}
		return extractFromBundle(bytes.NewReader(bundle), processors)
	}
	return nil, errors.New("it is neither an ELF file nor an offload bundle")
}

func extractFromBundle(image io.ReaderAt, processors []string) ([]byte, error) {
	var header struct {
		Magic   [len(bundleMagic)]byte
		Entries uint64
	}
	if err := readValue(image, 0, &header); err != nil {
		return nil, err
	}
	type entry struct{ Offset, Size, IDLength uint64 }
	entries := map[string]entry{}
	offset := uint64(binary.Size(header))
	for range header.Entries {
		var e entry
		if err := readValue(image, offset, &e); err != nil {
			return nil, err
		}
		offset += uint64(binary.Size(e))
		id, err := readRange(image, offset, e.IDLength)
		if err != nil {
			return nil, err
		}
		offset += e.IDLength
		if _, target, ok := strings.Cut(string(id), "amdgcn-amd-amdhsa--"); ok {
			processor, _, _ := strings.Cut(target, ":")
			entries[processor] = e
		}
	}
	for _, processor := range processors {
		if e, ok := entries[processor]; ok {
			return readRange(image, e.Offset, e.Size)
		}
	}
	return nil, ErrNoSuchTarget
}

func decompressBundle(image io.ReaderAt) ([]byte, error) {
	var header struct {
		Magic           [4]byte
		Version, Method uint16
		TotalSize       uint64
	}
	if err := readValue(image, 0, &header); err != nil {
		return nil, err
	}
	start, end := uint64(32), header.TotalSize
	switch header.Version {
	case 2: // Its two sizes have 32 bits each.
		start, end = 24, uint64(uint32(end))
	case 3:
	default:
		return nil, fmt.Errorf("compressed bundles of version %d are not supported", header.Version)
	}
	packed, err := readRange(image, start, end-start)
	if err != nil {
		return nil, err
	}
	if header.Method == 0 {
		r, err := zlib.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(r)
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxImageSize))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(packed, nil)
}

func readValue(image io.ReaderAt, offset uint64, value any) error {
	return binary.Read(io.NewSectionReader(image, int64(offset), maxImageSize), binary.LittleEndian, value)
}

func readRange(image io.ReaderAt, offset, size uint64) ([]byte, error) {
	if size > maxImageSize {
		return nil, fmt.Errorf("a header claims %d bytes", size)
	}
	data := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(image, int64(offset), int64(size)), data)
	return data, err
}
