package ptxsim

import (
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	warpSize = 32
	// turn is how many instructions a thread runs before the next does.
	turn = 1000
	// maxExecuted bounds the work of a block, and maxDepth its calls, so that wrong code ends.
	maxExecuted = 200_000_000
	maxDepth    = 1000
)

type block struct {
	*Launch
	machine        *Machine
	index          int
	threads        []*thread
	shared, params arena
	executed       int64
}

type thread struct {
	frame
	block   *block
	index   int
	callers []frame
	stack   arena
	carry   uint64
	exited  bool
	meeting *meeting // where it waits
}

// frame is one call of a function.
type frame struct {
	function  *function
	registers []uint64
	next      int      // an index into its instructions
	results   []window // the caller's variables
	top       int      // of the stack as it began
}

// window is the memory of a variable.
type window struct {
	address uint64
	bytes   []byte // as they were when the window was made
}

func (t *thread) get(r register) uint64 { return t.registers[r.index] }

func (t *thread) set(r register, value uint64) { t.registers[r.index] = value & r.mask }

func (m *Machine) newBlock(l *Launch, index int, kernel *function) *block {
	b := &block{Launch: l, machine: m, index: index, shared: arena{base: sharedSpace.base()}, params: arena{base: paramSpace.base()}}
	b.shared.allocate(dynamicOffset+l.SharedBytes, 1, garbage)
	arguments := make([]window, len(l.Arguments))
	for i, bytes := range l.Arguments {
		arguments[i] = window{b.params.allocate(len(bytes), kernel.params[i].align, garbage), bytes}
		copy(b.params.at(arguments[i].address, len(bytes)), bytes)
	}
	for i := range l.Block.count() {
		t := &thread{block: b, index: i, stack: arena{base: localSpace.base()}}
		t.enter(kernel, nil, arguments)
		b.threads = append(b.threads, t)
	}
	return b
}

func (t *thread) contents(variables []local) (windows []window) {
	for _, v := range variables {
		windows = append(windows, window{t.get(v.register), slices.Clone(t.stack.at(t.get(v.register), v.size))})
	}
	return windows
}

func (t *thread) enter(f *function, results, arguments []window) {
	if f.code == nil {
		f.code = t.block.machine.decode(f)
	}
	passed := slices.Concat(results, arguments)
	if !slices.EqualFunc(passed, slices.Concat(f.results, f.params), func(w window, s *symbol) bool { return len(w.bytes) == s.size }) {
		panic(faultf("%s declares other parameters or results", f.name))
	}
	if t.callers = append(t.callers, t.frame); len(t.callers) > maxDepth {
		panic(fault("the stack overflows"))
	}
	t.frame = frame{function: f, registers: slices.Clone(f.code.initial), results: results, top: len(t.stack.bytes)}
	for _, s := range f.code.specials {
		t.set(s.register, t.special(s.name))
	}
	for i, v := range f.code.locals {
		if f.isKernel && i < len(passed) {
			t.set(v.register, passed[i].address)
			continue
		}
		t.set(v.register, t.stack.allocate(v.size, v.align, garbage))
		if i >= len(results) && i < len(passed) {
			copy(t.stack.at(t.get(v.register), v.size), passed[i].bytes)
		}
	}
}

func (t *thread) leave() {
	for i, own := range t.contents(t.function.code.locals[:len(t.results)]) {
		copy(t.stack.at(t.results[i].address, len(own.bytes)), own.bytes)
	}
	t.stack.bytes = t.stack.bytes[:t.top]
	last := len(t.callers) - 1
	t.frame, t.callers, t.exited = t.callers[last], t.callers[:last], last == 0
}

func (t *thread) lane() int { return t.index % warpSize }

func (t *thread) special(name string) uint64 {
	b, below := t.block, uint64(1)<<t.lane()-1
	name, axisName, _ := strings.Cut(name, ".")
	axis := strings.Index("xyz", axisName)
	switch {
	case axis < 0: // w
		return 0
	case name == "tid":
		return uint64(b.Block.coordinate(t.index, axis))
	case name == "ntid":
		return uint64(b.Block.extent(axis))
	case name == "ctaid":
		return uint64(b.Grid.coordinate(b.index, axis))
	case name == "nctaid":
		return uint64(b.Grid.extent(axis))
	}
	value, ok := map[string]uint64{
		"laneid": uint64(t.lane()), "warpid": uint64(t.index / warpSize), "dynamic_smem_size": uint64(b.SharedBytes),
		"lanemask_eq": below + 1, "lanemask_lt": below, "lanemask_le": 2*below + 1, "lanemask_ge": ^below, "lanemask_gt": ^(2*below + 1),
	}[name]
	if !ok {
		panic(faultf("%%%s is not declared", name))
	}
	return value
}

func (t *thread) canRun() bool { return !t.exited && t.meeting == nil }

func (b *block) run(random *rand.Rand) {
	order := random.Perm(len(b.threads))
	for slices.ContainsFunc(b.threads, func(t *thread) bool { return !t.exited }) {
		for _, i := range order {
			b.threads[i].takeTurn()
		}
		if b.executed > maxExecuted {
			panic(faultf("%s does not end", b.Name))
		}
		b.holdMeetings()
	}
}

func (t *thread) takeTurn() {
	var in *instruction
	var err error
	defer func() {
		if err != nil {
			panic(faultf("thread %d of block %d: %s: %v", t.index, t.block.index, in.text, err))
		}
	}()
	defer catch(&err)
	for left := turn; left > 0 && t.canRun(); left-- {
		in = &t.function.code.instructions[t.next]
		t.next++
		t.block.executed++
		if in.guard.mask == 0 || (t.get(in.guard) != 0) != in.negated {
			in.run(t)
		}
	}
}
