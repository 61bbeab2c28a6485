package interp

import (
	"slices"

	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// The high half of an address numbers an object: none, the buffers, the globals, then the locals.
const (
	// MaxBuffers bounds [Machine.Buffers].
	MaxBuffers = 15

	offsetBits    = 32
	firstGlobal   = 1 + MaxBuffers
	maxObjectSize = 1 << 26
)

// Object is a buffer, a global variable or a local.
type Object struct {
	Address uint64
	Bytes   []byte  // zero where not Defined
	States  []State // of each byte

	readOnly, written bool
}

// BufferAddress returns a pointer to the i-th of [Machine.Buffers].
func BufferAddress(i int) Value { return Const(ir.Ptr, uint64(1+i)<<offsetBits) }

func globalAddress(g *ir.Global) uint64 { return (firstGlobal + uint64(g.ID)) << offsetBits }

func (m *Machine) globalAt(address uint64) *ir.Global {
	if id := address>>offsetBits - firstGlobal; id < uint64(len(m.module.Globals)) && uint32(address) == 0 {
		return m.module.Globals[id]
	}
	return nil
}

func (m *Machine) firstLocal() int { return firstGlobal + len(m.module.Globals) }

func (m *Machine) newObject(index int, size uint64, state State) *Object {
	if size > maxObjectSize {
		panic(halt{Exhausted, "an object is too large"})
	}
	object := &Object{Address: uint64(index) << offsetBits, Bytes: make([]byte, size), States: slices.Repeat([]State{state}, int(size))}
	m.objects = ir.Extended(m.objects, index+1)
	m.objects[index] = object
	return object
}

func (o *Object) free() { o.Bytes, o.States = nil, nil }

// objectAt returns the object whose range of addresses holds this one, or nil.
func (m *Machine) objectAt(address uint64) *Object {
	index := int(address >> offsetBits)
	if index < len(m.objects) && m.objects[index] != nil {
		return m.objects[index]
	}
	if index >= 1 && index <= len(m.Buffers) {
		object := m.newObject(index, uint64(len(m.Buffers[index-1])), Defined)
		copy(object.Bytes, m.Buffers[index-1])
		return object
	}
	g := m.globalAt(uint64(index) << offsetBits)
	if g == nil || g.Kind != ir.GlobalVariable {
		return nil
	}
	object := m.newObject(index, m.module.SizeOf(g.Type), Defined)
	if g.Init != ir.NoValue && !m.module.Consts.IsZero(g.Init) {
		m.encode(span{object.Bytes, object.States}, g.Type, m.moduleConstant(g.Init))
	}
	object.readOnly = g.Constant
	return object
}

// changedObjects lists the buffers and globals that the run wrote.
func (m *Machine) changedObjects() (changed []*Object) {
	for _, object := range m.objects[:min(len(m.objects), m.firstLocal())] {
		if object != nil && object.written {
			changed = append(changed, object)
		}
	}
	return changed
}

func (fr *frame) allocate(size uint64) Value {
	object := fr.newObject(max(len(fr.objects), fr.firstLocal()), size, Undef)
	fr.locals = append(fr.locals, object)
	return Const(ir.Ptr, object.Address)
}

func (fr *frame) slot(index int) Value {
	if index >= len(fr.SlotSizes) {
		panic(unsupported("a slot of unknown size"))
	}
	for len(fr.slots) <= index {
		fr.slots = append(fr.slots, fr.allocate(fr.SlotSizes[len(fr.slots)]))
	}
	return fr.slots[index]
}

func advance(address Value, bytes uint64) Value {
	if address.State != Defined {
		return address
	}
	return Const(ir.Ptr, address.Bits.Uint64()+bytes)
}

// span is some bytes of an object.
type span struct {
	bytes  []byte
	states []State
}

func (s span) cut(offset, size uint64) span {
	return span{s.bytes[offset : offset+size], s.states[offset : offset+size]}
}

// intent says whether an access may change memory.
type intent bool

const (
	reading intent = false
	writing intent = true
)

func (m *Machine) reach(address Value, size uint64, align ir.Align, mode intent) span {
	if size == 0 {
		return span{}
	}
	bits := address.required("an address").Uint64()
	object, offset := m.objectAt(bits), uint64(uint32(bits))
	undefinedIf(object == nil || size > maxObjectSize || offset+size > uint64(len(object.Bytes)), "an access outside any object")
	undefinedIf(align.At(offset) < align, "a misaligned access")
	if mode == writing {
		undefinedIf(object.readOnly, "a write to a constant")
		object.written = true
	}
	return span{object.Bytes, object.States}.cut(offset, size)
}

func (m *Machine) copyMemory(to, from Value, size uint64) {
	source, target := m.reach(from, size, 0, reading), m.reach(to, size, 0, writing)
	copy(target.bytes, source.bytes)
	copy(target.states, source.states)
}

// encode writes as much of x as fits in s.
func (m *Machine) encode(s span, t ir.Type, x Value) {
	if t.IsComposite() {
		c := m.module.Types.Get(t)
		for i, member := range x.Members {
			memberType := c.Member(uint64(i))
			m.encode(s.cut(m.module.OffsetOf(c, uint64(i)), m.module.StoreSize(memberType)), memberType, member)
		}
		return
	}
	if len(s.bytes) == 0 {
		return
	}
	if t.IsVector() {
		for i, b := range reinterpret(x, ir.Vector(len(s.bytes), ir.I8)).Members {
			s.bytes[i], s.states[i] = byte(b.Bits.Uint64()), b.State
		}
		return
	}
	x.Bits.ZExt(8 * len(s.bytes)).PutBytes(s.bytes)
	for i := range s.states {
		s.states[i] = x.State
	}
}

// decode reads a value, padded with zeros if s is short. Undef bytes beside defined ones read as zero.
func (m *Machine) decode(s span, t ir.Type) Value {
	switch {
	case t.IsComposite():
		c := m.module.Types.Get(t)
		return generate(int(c.Count()), func(i int) Value {
			memberType := c.Member(uint64(i))
			return m.decode(s.cut(m.module.OffsetOf(c, uint64(i)), m.module.StoreSize(memberType)), memberType)
		})
	case t.IsVector():
		return reinterpret(generate(int(m.module.StoreSize(t)), func(i int) Value {
			if i >= len(s.bytes) {
				return Const(ir.I8, 0)
			}
			return Value{Bits: apint.New(8, uint64(s.bytes[i])), State: s.states[i]}
		}), t)
	}
	if worst := slices.Max(s.states); worst == Poison || slices.Min(s.states) == Undef {
		return unknown(widthOf(t), worst)
	}
	return Scalar(apint.FromBytes(widthOf(t), s.bytes))
}

func (m *Machine) accessSize(t ir.Type, mem ir.Mem) uint64 {
	if mem.Size() != 0 {
		return uint64(mem.Size())
	}
	return m.module.StoreSize(t)
}

func (m *Machine) load(t ir.Type, address Value, mem ir.Mem) Value {
	if mem.Has(ir.MemVolatile) {
		m.events = append(m.events, Event{Name: "volatile load"})
	}
	x := m.decode(m.reach(address, m.accessSize(t, mem), mem.Align(), reading), t)
	if mem.Has(ir.MemSigned) && x.Members == nil {
		x.Bits = x.Bits.ZExt(8 * mem.Size()).SExt(t.Bits())
	}
	return x
}

func (m *Machine) store(t ir.Type, x, address Value, mem ir.Mem) {
	if mem.Has(ir.MemVolatile) {
		m.events = append(m.events, Event{"volatile store", []Value{x}})
	}
	m.encode(m.reach(address, m.accessSize(t, mem), mem.Align(), writing), t, x)
}

// access runs an instruction that allocates or touches memory.
func (fr *frame) access(v ir.Value) Value {
	f := fr.f
	switch n := f.Node(v); n.Op {
	case ir.OpAlloca:
		t, _ := n.Allocated()
		return fr.allocate(fr.module.SizeOf(t) * uint64(fr.arg(v, 0).required("an alloca").Clamp(maxObjectSize+1)))
	case ir.OpDynAlloca:
		return fr.allocate(fr.arg(v, 0).required("an alloca").Uint64())
	case ir.OpLoad:
		return fr.load(n.Type, fr.arg(v, 0), n.Mem())
	case ir.OpStore:
		fr.store(f.Type(f.Arg(v, 0)), fr.arg(v, 0), fr.arg(v, 1), n.Mem())
	case ir.OpAtomicRMW:
		old := fr.load(n.Type, fr.arg(v, 0), n.Mem())
		t, x, y := n.Type, old, fr.arg(v, 1)
		if size := n.Mem().Size(); size != 0 && t.IsInt() {
			t = ir.Int(8 * size)
			x, y = resized(x, t), resized(y, t)
		}
		fr.store(t, fr.modify(n.Mem().RMW(), t, x, y), fr.arg(v, 0), n.Mem())
		return old
	case ir.OpCmpXchg:
		return fr.compareExchange(v)
	case ir.OpVAArg:
		rest := &fr.Machine.variadic[fr.load(ir.I32, fr.arg(v, 0), 0).required("va_arg").Uint64()]
		undefinedIf(len(*rest) == 0, "va_arg past the last argument")
		x := (*rest)[0]
		*rest = (*rest)[1:]
		return x
	}
	return Value{}
}

func (fr *frame) compareExchange(v ir.Value) Value {
	n, args, t := fr.f.Node(v), fr.getAll(fr.f.Args(v)), fr.f.Type(fr.f.Arg(v, 1))
	address, expected, replacement := args[0], args[1], args[2]
	inLimbs := len(args) > 3
	if inLimbs {
		t = ir.I128
		expected, replacement = reinterpret(Of(args[1:3]...), t), reinterpret(Of(args[3:]...), t)
	}
	old := fr.load(t, address, n.Mem())
	equal := old.required("cmpxchg").Equal(expected.required("cmpxchg"))
	if equal {
		fr.store(t, replacement, address, n.Mem())
	}
	switch {
	case inLimbs:
		return reinterpret(old, ir.Vector(2, ir.I64))
	case n.Type.IsComposite():
		return Of(old, boolean(equal))
	}
	return old
}

var rmwOps = [...]ir.Op{
	ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
	ir.RMWMax: ir.OpSMax, ir.RMWMin: ir.OpSMin, ir.RMWUMax: ir.OpUMax, ir.RMWUMin: ir.OpUMin,
	ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub, ir.RMWFMax: ir.OpMaxNum, ir.RMWFMin: ir.OpMinNum,
	ir.RMWFMaximum: ir.OpMaximum, ir.RMWFMinimum: ir.OpMinimum, ir.RMWUSubSat: ir.OpUSubSat,
}

// modify returns what an atomicrmw stores.
func (m *Machine) modify(rmw ir.RMW, t ir.Type, old, operand Value) Value {
	switch {
	case rmw == ir.RMWXchg:
		return operand
	case t.IsVector():
		return generate(t.Lanes(), func(i int) Value { return m.modify(rmw, t.Elem(), old.Members[i], operand.Members[i]) })
	case rmwOps[rmw] != ir.OpInvalid:
		return m.apply(operation{op: rmwOps[rmw], from: t, to: t}, old, operand)
	case max(old.State, operand.State) == Poison:
		return PoisonOf(t)
	}
	x, y, one := m.resolve(old).Bits, m.resolve(operand).Bits, apint.New(t.Bits(), 1)
	switch rmw {
	case ir.RMWNand:
		return Scalar(x.And(y).Not())
	case ir.RMWUIncWrap:
		return Scalar(pick(x.Compare(y) >= 0, x.Sub(x), x.Add(one)))
	case ir.RMWUDecWrap:
		return Scalar(pick(x.IsZero() || x.Compare(y) > 0, y, x.Sub(one)))
	default:
		return Scalar(pick(x.Compare(y) >= 0, x.Sub(y), x))
	}
}

func (fr *frame) elementAddress(v ir.Value) Value {
	n, args := fr.f.Node(v), fr.getAll(fr.f.Args(v))
	if !n.Type.IsVector() {
		return fr.elementAddressLane(n, args, 0)
	}
	return generate(n.Type.Lanes(), func(lane int) Value { return fr.elementAddressLane(n, args, lane) })
}

func (m *Machine) elementAddressLane(n *ir.Node, args []Value, lane int) Value {
	base, t := m.resolve(args[0].Lane(lane)), n.SourceType()
	isPoison := base.State == Poison
	address, object := base.Bits, m.objectAt(base.Bits.Uint64())
	inBounds := func(at apint.Int) bool {
		return object != nil && at.Uint64()-object.Address <= uint64(len(object.Bytes))
	}
	for i, arg := range args[1:] {
		index := m.resolve(arg.Lane(lane))
		steps, stride := index.Bits.SExt(pointerBits), uint64(0)
		switch {
		case i == 0:
			stride = m.module.SizeOf(t)
		case t.IsVector():
			t = t.Elem()
			stride = m.module.SizeOf(t)
		case m.module.Types.Get(t).Form == ir.FormArray:
			t = m.module.Types.Get(t).Elem
			stride = m.module.SizeOf(t)
		default:
			c, field := m.module.Types.Get(t), steps.Uint64()
			t, steps, stride = c.Fields[field], apint.New(pointerBits, 1), c.Offsets[field]
		}
		size := apint.New(pointerBits, stride)
		offset := steps.Mul(size)
		next, carries := address.Add(offset), address.UAddOverflows(offset)
		isPoison = isPoison || index.State == Poison ||
			n.Flags.Has(ir.NSW) && (steps.SMulOverflows(size) || carries != offset.IsNegative()) ||
			n.Flags.Has(ir.NUW) && (steps.UMulOverflows(size) || carries) ||
			n.Flags.Has(ir.InBounds) && !offset.IsZero() && (!inBounds(address) || !inBounds(next))
		address = next
	}
	return poisonIf(isPoison, address)
}
