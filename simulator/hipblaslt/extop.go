package hipblaslt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// lendExtOps lets the host use AMD's gfx90a ExtOp kernels whatever it poses as, through a catalog in dir.
// They are no part of a GEMM library, but some cases compute their input scales with one.
func (h *Host) lendExtOps(dir string) error {
	const catalogName, codeName = "hipblasltExtOpLibrary.dat", "extop_" + shippedProcessor + ".co"
	shipped := h.Install.ShippedLibrary()
	data, err := os.ReadFile(filepath.Join(shipped, catalogName))
	if err != nil {
		return err
	}
	var byProcessor map[string]msgpack.RawMessage
	if err := msgpack.Unmarshal(data, &byProcessor); err != nil {
		return err
	}
	processor, _, _ := strings.Cut(h.Options.Target, ":")
	if data, err = msgpack.Marshal(map[string]msgpack.RawMessage{processor: byProcessor[shippedProcessor]}); err != nil {
		return err
	}
	catalog := filepath.Join(dir, catalogName)
	if err := os.WriteFile(catalog, data, 0o644); err != nil {
		return err
	}
	h.Options.FallbackDir = dir
	h.Env = append(slices.Clip(h.Env), "HIPBLASLT_EXT_OP_LIBRARY_PATH="+catalog)
	code, err := filepath.Abs(filepath.Join(shipped, codeName))
	if err != nil {
		return err
	}
	return os.Symlink(code, filepath.Join(dir, codeName))
}
