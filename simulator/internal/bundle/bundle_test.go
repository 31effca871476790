package bundle

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func encode(value any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, value)
	return data
}

// bundleOf makes a bundle in which each entry's code is its target's name.
func bundleOf(targets ...string) []byte {
	const codeStart = 512
	header := append([]byte(bundleMagic), encode(uint64(len(targets)))...)
	var code []byte
	for _, target := range targets {
		id := "hipv4-amdgcn-amd-amdhsa--" + target
		header = append(header, encode([]uint64{uint64(codeStart + len(code)), uint64(len(target)), uint64(len(id))})...)
		header = append(header, id...)
		code = append(code, target...)
	}
	return slices.Concat(header, make([]byte, codeStart-len(header)), code)
}

func TestExtract(t *testing.T) {
	plain := bundleOf("gfx908", "gfx90a:xnack-", "gfx1030")
	var zlibbed bytes.Buffer
	w := zlib.NewWriter(&zlibbed)
	encoder, err := zstd.NewWriter(nil)
	_, writeErr := w.Write(plain)
	if err := errors.Join(err, writeErr, w.Close()); err != nil {
		t.Fatal(err)
	}
	zstded := encoder.EncodeAll(plain, nil)

	for name, image := range map[string][]byte{
		"plain": plain,
		"version 2, zstd": slices.Concat([]byte("CCOB\x02\x00\x01\x00"),
			encode([]uint32{uint32(24 + len(zstded)), uint32(len(plain)), 0, 0}), zstded),
		"version 3, zlib": slices.Concat([]byte("CCOB\x03\x00\x00\x00"),
			encode([]uint64{uint64(32 + zlibbed.Len()), uint64(len(plain)), 0}), zlibbed.Bytes()),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Extract(bytes.NewReader(image), "gfx942", "gfx90a", "gfx908")
			if string(got) != "gfx90a:xnack-" || err != nil {
				t.Errorf("got %q and error %v, want the first processor that has code", got, err)
			}
			if _, err := Extract(bytes.NewReader(image), "gfx942"); !errors.Is(err, ErrNoSuchTarget) {
				t.Errorf("got error %v for an absent processor", err)
			}
			for length := range image {
				if _, err := Extract(bytes.NewReader(image[:length]), "gfx1030"); err == nil {
					t.Errorf("an image cut to %d bytes was accepted", length)
				}
			}
		})
	}
}
