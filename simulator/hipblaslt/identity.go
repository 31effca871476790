package hipblaslt

import (
	"errors"
	"fmt"

	"rules_rocm/simulator/gemmcheck/hostcheck"
)

// An Identity is what an install and its device say of themselves.
type Identity = hostcheck.Identity

// A line is the versions of hipBLASLt from a number of hipblasLtGetVersion up to the next line.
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
	version := c.Alloc(8)
	c.Queue("hipblasLtGetVersion", version, version) // It only wants a handle that is not null.
	device := c.Device()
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
		Device: device.Name, Target: device.Target, ComputeUnits: device.ComputeUnits, Simulated: j.Simulated(),
	}
	if err := errors.Join(c.Err(), c.Close()); err != nil {
		return fmt.Errorf("cannot ask %s for its version and its device: %w", j.host.Install.object, err)
	}
	return nil
}
