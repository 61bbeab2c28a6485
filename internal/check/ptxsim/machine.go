// Package ptxsim runs PTX on grids of threads, so that kernels can be checked without a GPU.
//
// It follows NVIDIA's description of the instructions, shares no code with the back end, and is itself
// checked on llc's output. It is stricter than a GPU, so that wrong code shows:
//
//   - Memory and registers start as garbage. An access must be aligned and within bounds, and the
//     address spaces do not overlap, so an address of one faults in another.
//   - The threads of a block take turns in a seeded order, each far ahead of the next, so nothing is in
//     step without a barrier. Blocks run one after another.
//   - The threads of a warp must meet at the very same instruction for a shuffle, a vote or bar.sync.
//   - A call's variables must have the sizes that the callee declares.
//
// Memory is sequentially consistent, and approximations are rounded correctly. Textures, matrices,
// clusters and asynchronous copies are unknown to it.
package ptxsim

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Machine is a device with some modules loaded.
type Machine struct {
	modules   []*module
	functions []*function // the address of one is 1 + its index
	buffers   [][]byte    // global memory; see [Machine.Allocate]
	constants arena
	shared    arena // only the layout of its variables
}

// Load links modules of PTX.
func Load(sources ...string) (m *Machine, err error) {
	defer catch(&err)
	m = &Machine{constants: arena{base: constantSpace.base()}, shared: arena{base: sharedSpace.base()}}
	for _, source := range sources {
		m.modules = append(m.modules, m.parse(source))
	}
	for _, mod := range m.modules {
		for _, v := range mod.initialized {
			m.initialize(mod, v)
		}
	}
	return m, nil
}

// fault is what the package panics with when the PTX is wrong or beyond it.
type fault string

func (f fault) Error() string { return string(f) }

func faultf(format string, args ...any) fault { return fault(fmt.Sprintf(format, args...)) }

func catch(err *error) {
	switch problem := recover().(type) {
	case nil:
	case fault:
		*err = problem
	default:
		panic(problem)
	}
}

// Allocate copies bytes to global memory, and returns their address.
func (m *Machine) Allocate(contents []byte) uint64 {
	m.buffers = append(m.buffers, slices.Clone(contents))
	return uint64(len(m.buffers)) << bufferShift
}

// Buffer returns the memory that Allocate gave an address to.
func (m *Machine) Buffer(address uint64) []byte { return m.buffers[address>>bufferShift-1] }

// Size is the extent of a grid or block in x, y and z. A zero stands for one.
type Size [3]int

func (s Size) extent(axis int) int { return max(s[axis], 1) }

func (s Size) count() int { return s.extent(0) * s.extent(1) * s.extent(2) }

// coordinate returns one coordinate of the i-th point.
func (s Size) coordinate(i, axis int) int {
	for lower := range axis {
		i /= s.extent(lower)
	}
	return i % s.extent(axis)
}

// Launch describes one run of a kernel, or of a device function that has no result.
type Launch struct {
	Name        string
	Grid, Block Size
	SharedBytes int      // of dynamic shared memory
	Arguments   [][]byte // each as the host lays it out
	Seed        uint64   // for the order of threads
}

// Run returns how many instructions the threads executed in all, counting those that a guard turned off.
func (m *Machine) Run(l Launch) (executed int64, err error) {
	defer catch(&err)
	kernel := m.lookUp(nil, l.Name)
	if kernel == nil || kernel.function == nil || len(kernel.function.params) != len(l.Arguments) {
		return 0, faultf("no function %s has %d parameters", l.Name, len(l.Arguments))
	}
	random := rand.New(rand.NewPCG(l.Seed, 0))
	for i := range l.Grid.count() {
		b := m.newBlock(&l, i, kernel.function)
		b.run(random)
		executed += b.executed
	}
	return executed, nil
}

// lookUp finds a definition in a module, if one is given, or else a visible one in any.
func (m *Machine) lookUp(in *module, name string) *symbol {
	if in != nil && in.symbols[name] != nil {
		return in.symbols[name]
	}
	for _, mod := range m.modules {
		if s := mod.symbols[name]; s != nil && s.visible {
			return s
		}
	}
	return nil
}
