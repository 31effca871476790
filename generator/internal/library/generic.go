package library

import (
	"maps"
	"slices"

	"rules_rocm/generator/internal/target"
)

// A host looks for files by its device's name. So each member of a generic architecture gets a copy of that
// architecture's parts and helpers, unless the library has code for the member itself.

func (l *Library) spreadOverMembers() {
	l.servedBy = map[string]string{}
	for _, part := range l.Parts {
		for _, member := range part.Target.Processor().Members {
			l.servedBy[member] = part.Target.Arch
		}
	}
	for _, part := range l.Parts {
		delete(l.servedBy, part.Target.Arch)
	}
	var parts []*Part
	for _, part := range l.Parts {
		for _, device := range l.devices(part.Target) {
			copied := *part
			copied.Target, copied.CodeObjects = device, l.ByDevice(part.CodeObjects)
			maps.DeleteFunc(copied.CodeObjects, func(id target.ID, _ string) bool { return id.Arch != device.Arch })
			parts = append(parts, &copied)
		}
	}
	l.Parts = parts
}

// devices lists the targets that take what was built for id.
func (l *Library) devices(id target.ID) (devices []target.ID) {
	if !id.Processor().IsGeneric() {
		return []target.ID{id}
	}
	for _, member := range slices.Sorted(maps.Keys(l.servedBy)) {
		if l.servedBy[member] == id.Arch {
			devices = append(devices, target.ID{Arch: member, SRAMECC: id.SRAMECC, XNACK: id.XNACK})
		}
	}
	return devices
}

// ByDevice gives the files that were built for some targets to the devices that load them.
func (l *Library) ByDevice(built map[target.ID]string) map[target.ID]string {
	files := map[target.ID]string{}
	for id, path := range built {
		for _, device := range l.devices(id) {
			files[device] = path
		}
	}
	return files
}
