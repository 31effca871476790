package simulator

import (
	"fmt"
	"os"
	"slices"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/machine"
	"rules_rocm/simulator/internal/object"
)

// A Module is a linked code object.
type Module struct {
	program *machine.Program
	// members holds a generic module's program on each processor that it stands for.
	members map[*isa.Target]*machine.Program
	kernels []*Kernel
	byName  map[string]*Kernel
}

// Open reads the code object at path. llvm is the prefix of an LLVM install, with its tools in bin/.
func Open(llvm, path string) (*Module, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Load(llvm, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Load reads a code object, a bare ELF file, from memory. It keeps no reference to data.
func Load(llvm string, data []byte) (*Module, error) {
	file, err := object.Parse(data)
	if err != nil {
		return nil, err
	}
	m := &Module{program: machine.NewProgram(llvm, file, file.Target), members: map[*isa.Target]*machine.Program{}, byName: map[string]*Kernel{}}
	for _, t := range isa.Targets {
		if t != file.Target && t.Runs(file.Target.Name) {
			m.members[t] = machine.NewProgram(llvm, file, t)
		}
	}
	for _, k := range file.Kernels {
		kernel := &Kernel{module: m, object: k}
		m.kernels = append(m.kernels, kernel)
		m.byName[k.Name] = kernel
	}
	return m, nil
}

// Target returns the processor that the module was built for, such as "gfx942" or "gfx11-generic".
func (m *Module) Target() string { return m.program.File.Target.Name }

// Kernels returns all the module's kernels.
func (m *Module) Kernels() []*Kernel { return slices.Clone(m.kernels) }

// Kernel returns the kernel with the given name, or nil.
func (m *Module) Kernel(name string) *Kernel { return m.byName[name] }

// Decode disassembles kernels of this module in one run of llvm-objdump. It only saves time:
// a kernel is otherwise decoded alone, when first needed.
func (m *Module) Decode(kernels ...*Kernel) error {
	objects := make([]*object.Kernel, len(kernels))
	for i, k := range kernels {
		if k.module != m {
			return fmt.Errorf("%s belongs to another module", k.Name())
		}
		objects[i] = k.object
	}
	return m.program.Decode(objects...)
}

// A Kernel is one entry point of a Module.
type Kernel struct {
	module *Module
	object *object.Kernel
}

// Name returns the kernel's symbol.
func (k *Kernel) Name() string { return k.object.Name }

// An Arg is where one explicit argument lies in Dispatch.Args.
type Arg struct {
	Name         string
	Offset, Size int
}

// Args returns the kernel's explicit arguments, from its metadata.
func (k *Kernel) Args() ([]Arg, error) {
	metadata, err := k.module.program.File.Metadata(k.Name())
	if err != nil {
		return nil, err
	}
	var args []Arg
	for _, a := range metadata.Args {
		if !a.Hidden() {
			args = append(args, Arg{a.Name, a.Offset, a.Size})
		}
	}
	return args, nil
}
