// Package interp runs functions, in the IR or in the DAG, as the reference for what they mean.
//
// It tracks poison for each lane and each byte of memory, and stops at undefined behaviour. Where
// the language allows several results (undef, freeze, the sign of a zero under nsz, a fused
// fmuladd), a run makes a numbered choice. [Machine.Run] always takes the first; [Checker.Refines]
// explores the others.
//
// What it leaves out: an operation on undef picks a value once, rather than at each later use;
// every computed NaN has the same bits; fast-math flags other than nnan, ninf and nsz change
// nothing; attributes of calls are not enforced; memory is little-endian with 64-bit pointers,
// whose provenance is only the object that they point into; and there is one thread.
package interp

import (
	"fmt"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Status says how a run ended.
type Status uint8

// The ways to end.
const (
	Returned    Status = iota
	Unwound            // by resume
	Trapped            // by llvm.trap
	Undefined          // it met undefined behaviour
	Unsupported        // it met something that the interpreter does not model
	Exhausted          // it ran out of steps, stack or memory
)

func (s Status) String() string {
	return [...]string{"returned", "unwound", "trapped", "undefined behaviour", "unsupported", "exhausted"}[s]
}

// Outcome is all that a caller can observe of a run.
type Outcome struct {
	Status Status
	Reason string  // why it did not return
	Result Value   // several results of a DAG are its members
	Events []Event // in order
	Memory []*Object
}

// Event is a call of a function without a body, which returns zero, or a volatile access.
type Event struct {
	Name string
	Args []Value
}

func (o Outcome) String() string {
	text := fmt.Sprintf("%v (%s)", o.Status, o.Reason)
	if o.Status == Returned {
		text = o.Result.String()
	}
	for _, e := range o.Events {
		text += fmt.Sprintf("; %s%v", e.Name, e.Args)
	}
	for _, object := range o.Memory {
		text += fmt.Sprintf("; memory at %#x: %x", object.Address, object.Bytes[:min(len(object.Bytes), 64)])
	}
	return text
}

// Machine runs functions. Its zero value is ready, and every run starts with fresh memory.
type Machine struct {
	// Body returns the body of a defined function. Without it, every callee is external.
	Body func(*ir.Global) *ir.Func
	// Target computes a node whose opcode is a target's own.
	Target func(f *ir.Func, v ir.Value, args []Value) Value
	// Buffers are the initial contents of the objects at [BufferAddress], up to [MaxBuffers].
	Buffers [][]byte
	// SlotSizes are the sizes of a DAG's stack objects.
	SlotSizes []uint64
	// MaxSteps bounds the blocks that a run may enter; 0 means a million.
	MaxSteps int

	module   *ir.Module
	values   []Value // the frames of the active calls
	scratch  []Value
	depth    int
	steps    int
	events   []Event
	objects  []*Object // by the high half of an address; nil until touched
	variadic [][]Value // what is left of each va_list
	choices  chooser
}

const maxCallDepth = 1000

// halt ends a run early, by panic.
type halt struct {
	status Status
	reason string
}

func undefinedIf(condition bool, reason string) {
	if condition {
		panic(halt{Undefined, reason})
	}
}

func unsupported(what string) halt { return halt{Unsupported, what} }

// Run calls f.
func (m *Machine) Run(f *ir.Func, args ...Value) Outcome {
	m.choices.reset(nil)
	return m.run(f, args)
}

func (m *Machine) run(f *ir.Func, args []Value) (outcome Outcome) {
	m.module, m.depth, m.steps, m.events = f.Module, 0, m.MaxSteps, nil
	m.values, m.scratch, m.objects, m.variadic = m.values[:0], m.scratch[:0], m.objects[:0], m.variadic[:0]
	if m.steps == 0 {
		m.steps = 1_000_000
	}
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case halt:
			outcome = Outcome{Status: stop.status, Reason: stop.reason, Events: m.events}
		default:
			panic(stop)
		}
	}()
	fr := m.enter(f, args)
	fr.execute()
	return Outcome{Status: fr.status, Result: fr.result, Events: m.events, Memory: m.changedObjects()}
}

// frame is one activation of a function.
type frame struct {
	*Machine
	f        *ir.Func
	base     int // of its window in Machine.values
	variadic []Value
	locals   []*Object
	slots    []Value

	status    Status
	result    Value
	parts     int // the number of values in result
	exception Value
}

func (m *Machine) enter(f *ir.Func, args []Value) frame {
	undefinedIf(len(args) < len(f.Params), "a call with too few arguments")
	if m.depth++; m.depth > maxCallDepth {
		panic(halt{Exhausted, "calls nest too deeply"})
	}
	fr := frame{Machine: m, f: f, base: len(m.values)}
	m.values = slices.Grow(m.values, f.NumValues())[:fr.base+f.NumValues()]
	for i, param := range f.Params {
		fr.set(param, args[i])
	}
	fr.variadic = slices.Clone(args[len(f.Params):])
	return fr
}

func (fr *frame) leave() {
	for _, object := range fr.locals {
		object.free()
	}
	fr.values = fr.values[:fr.base]
	fr.depth--
}

func (fr *frame) set(v ir.Value, x Value) { fr.values[fr.base+int(v)] = x }

func (fr *frame) get(v ir.Value) Value {
	if fr.f.IsConstant(v) {
		return fr.constant(v)
	}
	return fr.values[fr.base+int(v)]
}

func (fr *frame) arg(v ir.Value, i int) Value { return fr.get(fr.f.Arg(v, i)) }

func (fr *frame) getAll(vs []ir.Value) []Value {
	all := make([]Value, len(vs))
	for i, v := range vs {
		all[i] = fr.get(v)
	}
	return all
}

// execute runs the function to its end.
func (fr *frame) execute() {
	f := fr.f
	for b := f.Entry(); ; {
		if fr.steps--; fr.steps < 0 {
			panic(halt{Exhausted, "too many steps"})
		}
		last := f.Terminator(b)
		for v := f.FirstNonPhi(b); v != last; v = f.Next(v) {
			fr.set(v, fr.evaluate(v))
			if fr.status == Unwound {
				return
			}
		}
		succ, goesOn := fr.terminate(b, last)
		if !goesOn {
			return
		}
		b = fr.follow(f.Block(b).Succs[succ])
	}
}

// follow gives the phis at the end of an edge their values, all at once.
func (fr *frame) follow(e ir.Edge) ir.Block {
	start := len(fr.scratch)
	for phi := range fr.f.Phis(e.Block) {
		x := fr.withFloatFlags(fr.f.Node(phi), fr.arg(phi, int(e.Index)))
		fr.scratch = append(fr.scratch, x)
	}
	next := start
	for phi := range fr.f.Phis(e.Block) {
		fr.set(phi, fr.scratch[next])
		next++
	}
	fr.scratch = fr.scratch[:start]
	return e.Block
}

// terminate runs the terminator v, and returns the edge that it takes if there is one.
func (fr *frame) terminate(b ir.Block, v ir.Value) (succ int, goesOn bool) {
	f := fr.f
	switch op := f.Op(v); op {
	case ir.OpRet:
		if fr.parts = len(f.Args(v)); fr.parts == 1 {
			fr.result = fr.arg(v, 0)
		} else if fr.parts > 1 {
			fr.result = Of(fr.getAll(f.Args(v))...)
		}
		return 0, false
	case ir.OpTailCall:
		if result := fr.call(v); fr.status == Returned {
			if fr.result, fr.parts = result, len(result.Members); fr.parts == 1 {
				fr.result = result.Members[0]
			}
		}
		return 0, false
	case ir.OpResume:
		fr.status, fr.result = Unwound, fr.arg(v, 0)
		return 0, false
	case ir.OpBr:
		return 0, true
	case ir.OpCondBr:
		return int(1 - fr.arg(v, 0).required("a branch").Uint64()), true
	case ir.OpSwitch:
		x := fr.arg(v, 0).required("a switch")
		matches := func(label ir.Value) bool { return fr.get(label).Bits.Equal(x) }
		return 1 + slices.IndexFunc(f.Args(v)[1:], matches), true
	case ir.OpJumpTable:
		table := f.Indices(v)
		index := fr.arg(v, 0).required("a jump table").Clamp(len(table))
		undefinedIf(index == len(table), "an index beyond a jump table")
		return int(table[index]), true
	case ir.OpIndirectBr:
		taken := fr.arg(v, 0).required("an indirect branch").Uint64() - globalAddress(f.Global)
		succ = slices.IndexFunc(f.Block(b).Succs, func(e ir.Edge) bool { return uint64(f.Block(e.Block).Taken) == taken })
		undefinedIf(succ < 0, "an indirect branch to an unlisted block")
		return succ, true
	case ir.OpInvoke:
		fr.set(v, fr.call(v))
		if fr.status == Unwound {
			fr.status, fr.exception, fr.result = Returned, fr.result, Value{}
			return 1, true
		}
		return 0, true
	case ir.OpUnreachable:
		panic(halt{Undefined, "unreachable"})
	default:
		panic(unsupported(op.String()))
	}
}

// call runs a call or invoke. If the callee unwinds, so does the frame.
func (fr *frame) call(v ir.Value) Value {
	f, args := fr.f, fr.getAll(fr.f.CallArgs(v))
	switch callee := f.Arg(v, 0); f.Op(callee) {
	case ir.OpSymbol:
		return fr.callExternal(f.Text(callee), args, f.Type(v))
	case ir.OpInlineAsm:
		panic(unsupported("inline assembly"))
	}
	g := fr.globalAt(fr.arg(v, 0).required("a call").Uint64())
	undefinedIf(g == nil || g.Kind != ir.GlobalFunction, "a call of something other than a function")
	if fr.Body == nil || !g.Defined {
		return fr.callExternal(g.Name, args, f.Type(v))
	}
	callee := fr.enter(fr.Body(g), args)
	for i, param := range callee.f.Params {
		if attrs := f.Call(v).Args; i < len(attrs) && attrs[i].Has(ir.AttrByVal) && callee.f.Type(param).IsPtr() {
			size := fr.module.SizeOf(attrs[i].Type)
			callee.set(param, callee.allocate(size))
			fr.copyMemory(callee.get(param), args[i], size)
		}
	}
	callee.execute()
	callee.leave()
	if callee.status == Unwound {
		fr.status, fr.result = Unwound, callee.result
	} else if f.Type(v) == ir.Void && callee.parts == 1 {
		return Of(callee.result) // for an OpResult
	}
	return callee.result
}

func (m *Machine) callExternal(name string, args []Value, result ir.Type) Value {
	switch { // the optimiser may do away with these calls, so they are no events
	case name == "calloc" && len(args) == 2:
		size := args[0].required("a size").Uint64() * args[1].required("a size").Uint64()
		return Const(ir.Ptr, m.newObject(max(len(m.objects), m.firstLocal()), size, Defined).Address)
	case name == "free" && len(args) == 1:
		if object := m.objectAt(args[0].required("free").Uint64()); object != nil {
			object.free()
		}
		return Value{}
	}
	m.events = append(m.events, Event{name, args})
	return m.fill(result, Defined)
}
