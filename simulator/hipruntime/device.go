package hipruntime

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"
)

const (
	runtimeVersion = 60400000
	deviceMemory   = 16 << 30
	maxBlockSize   = 1024
)

func processorOf(target string) string {
	processor, _, _ := strings.Cut(target, ":")
	return processor
}

func (s *session) setDevice(a args) status {
	if uint32(a[0]) != 0 {
		return errInvalidDevice
	}
	return success
}

// deviceProperties fills a hipDeviceProp_tR0600.
func (s *session) deviceProperties(a args) status {
	if uint32(a[1]) != 0 {
		return errInvalidDevice
	}
	number := strings.TrimPrefix(processorOf(s.options.Target), "gfx")
	generation, _ := strconv.Atoi(number[:len(number)-1])
	var p [1472]byte
	copy(p[0:255], "rules_rocm simulator")
	copy(p[1160:1415], s.options.Target) // gcnArchName
	for offset, value := range map[int]int{
		288:  deviceMemory,      // totalGlobalMem
		296:  s.target.LDSBytes, // sharedMemPerBlock
		640:  s.target.LDSBytes, // sharedMemPerMultiprocessor
		1416: s.target.LDSBytes, // maxSharedMemoryPerMultiProcessor
	} {
		binary.LittleEndian.PutUint64(p[offset:], uint64(value))
	}
	for offset, value := range map[int]int{
		304: 64 << 10,                                           // regsPerBlock
		308: s.target.Lanes,                                     // warpSize
		320: maxBlockSize,                                       // maxThreadsPerBlock
		324: maxBlockSize, 328: maxBlockSize, 332: maxBlockSize, // maxThreadsDim
		336: 1<<31 - 1, 340: 1 << 16, 344: 1 << 16, // maxGridSize
		348: 2_000_000,                             // clockRate, which hipBLASLt's Stream-K model divides by
		360: generation / 10, 364: generation % 10, // major, minor
		388: s.options.ComputeUnits, // multiProcessorCount
		608: 1_300_000,              // memoryClockRate, likewise
		612: 8192,                   // memoryBusWidth
		616: s.target.L2Bytes,       // l2CacheSize
		624: 2048,                   // maxThreadsPerMultiProcessor
		652: 1,                      // managedMemory
	} {
		binary.LittleEndian.PutUint32(p[offset:], uint32(value))
	}
	return s.client.store(a[0], p[:])
}

func (s *session) deviceAttribute(a args) status {
	if uint32(a[2]) != 0 {
		return errInvalidDevice
	}
	value, ok := map[uint32]int{
		56:    maxBlockSize,           // MaxThreadsPerBlock
		63:    s.options.ComputeUnits, // MultiprocessorCount
		74:    s.target.LDSBytes,      // MaxSharedMemoryPerBlock
		87:    s.target.Lanes,         // WarpSize
		10015: s.options.ComputeUnits, // PhysicalMultiProcessorCount
		10018: s.target.Dies,          // NumberOfXccs
		10020: s.target.ChipID,        // PciChipId
	}[uint32(a[1])]
	if !ok {
		return errInvalidValue
	}
	return s.client.store(a[0], int32(value))
}

func (s *session) createStream(a args) status { return s.client.store(a[0], s.newHandle()) }

func (s *session) createEvent(a args) status {
	event := s.newHandle()
	s.events[event] = time.Time{}
	return s.client.store(a[0], event)
}

func (s *session) destroyEvent(a args) status {
	delete(s.events, a[0])
	return success
}

func (s *session) recordEvent(a args) status {
	if _, ok := s.events[a[0]]; !ok {
		return errInvalidHandle
	}
	s.events[a[0]] = time.Now()
	return success
}

// elapsedTime gives the time that the simulation took, which says nothing of a GPU.
func (s *session) elapsedTime(a args) status {
	start, stop := s.events[a[1]], s.events[a[2]]
	if start.IsZero() || stop.IsZero() {
		return errInvalidHandle
	}
	return s.client.store(a[0], float32(stop.Sub(start).Seconds()*1000))
}
