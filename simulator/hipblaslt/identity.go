package hipblaslt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"rules_rocm/simulator/gemmcheck/hostcheck"
)

// An Identity is what an install and its device say of themselves.
type Identity struct {
	// File is the shared library, and Version hipBLASLt's own, such as "1.2.2".
	File    string `json:"file"`
	Version string `json:"version"`
	// ROCm names the releases that have this version.
	ROCm string `json:"rocm"`
	// Host is the value of the rules' host attribute to build with. It is empty if there is none.
	Host string `json:"host"`

	Device       string `json:"device"`
	Target       string `json:"target"`
	ComputeUnits int    `json:"compute_units"`
	// Simulated is set unless the device is a GPU.
	Simulated bool `json:"simulated"`
}

// A line is the versions of hipBLASLt from one on, as hipblasLtGetVersion numbers them.
type line struct {
	from       int
	rocm, host string
	// describesMixedTypes is set if the C++ API's Gemm takes descriptors whose A and B have different types.
	describesMixedTypes bool
}

var lines = []line{
	{0, "7.0 or older", "", false},
	{100100, "7.1", "hipblaslt-7.1", false},
	{100200, "7.2", "hipblaslt-7.2", true},
	{100300, "7.x after 7.2, or 10.0", "hipblaslt-10.1", true},
	{100500, "10.1 or later", "hipblaslt-10.1", true},
}

// identify asks a process that has only loaded the library, so that no catalog can spoil the answer.
func (j *Judge) identify() error {
	c, err := j.load(j.host.Options)
	if err != nil {
		return err
	}
	const propertiesSize, nameSize, computeUnitsOffset, targetOffset = 1472, 256, 388, 1160
	version, properties := c.Alloc(8), c.Alloc(propertiesSize)
	c.Queue("hipblasLtGetVersion", version, version) // It only wants a handle that is not null.
	c.Queue("hipGetDevicePropertiesR0600", properties, 0)
	c.Release()
	text := func(offset int) string {
		before, _, _ := bytes.Cut(properties.Bytes[offset:][:nameSize], []byte{0})
		return string(before)
	}
	number := int(version.Word(0))
	for _, l := range lines {
		if number >= l.from {
			j.line = l
		}
	}
	j.Identity = Identity{
		File: j.host.Install.object, Version: fmt.Sprintf("%d.%d.%d", number/100000, number/100%1000, number%100), ROCm: j.line.rocm,
		// The format changed more often than the version, so the install's own catalogs may know better.
		Host:   hostcheck.NewestHost(j.line.host, j.host.Install.ShippedLibrary()),
		Device: text(0), Target: text(targetOffset), ComputeUnits: int(binary.LittleEndian.Uint32(properties.Bytes[computeUnitsOffset:])),
		Simulated: j.Simulated(),
	}
	if err := errors.Join(c.Err(), c.Close()); err != nil {
		return fmt.Errorf("cannot ask %s for its version and its device: %w", j.host.Install.object, err)
	}
	return nil
}
