package x86

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/x86/isa"
	"github.com/gollc/gollc/internal/ir"
)

// registerNamed returns the register that has a view of this name, if it is one that is allocated.
func (g *generator) registerNamed(name string) (mir.PReg, bool) {
	switch view := isa.RegisterNamed(name); {
	case view >= isa.AH && view < isa.ES:
		return mir.PReg(view - isa.AH), true
	case view >= isa.AL && view < isa.RAX+16:
		return mir.PReg(view % 16), true
	case view > isa.K0 && view < isa.K0+8:
		return k0 + mir.PReg(view-isa.K0), g.evex
	default:
		return xmm0 + mir.PReg(view%32), view >= isa.XMM0 && (view%32 < 16 || g.evex)
	}
}

// AsmRegister says which register a constraint gives to a value of type t.
func (g *generator) AsmRegister(code string, t ir.Type) (backend.AsmRegister, bool) {
	var r backend.AsmRegister
	vector := false
	switch code {
	case "r", "q", "l", "p":
	case "x", "v", "Yi", "Yt", "Y2":
		vector = true
	case "k", "Yk":
		return backend.AsmRegister{Class: classMask}, g.evex && isGeneral(t) && t.Bits() <= 64
	case "Yz":
		r.Fixed, r.Phys, vector = true, xmm0, true
	case "Q", "R":
		r.Class = classABCD
	case "f", "t", "u", "{st}", "{st(0)}", "{st(1)}":
		g.scratchSlot()
		return backend.AsmRegister{Class: vectorClass(t.TotalBits())}, t == ir.Float || t == ir.Double || t == ir.FP80
	case "a", "c", "d", "b", "S", "D", "A":
		r.Fixed, r.Phys = true, mir.PReg(strings.Index("acdb..SDA", code)%8)
		r.Pair, r.Second = code == "A", rdx
	default:
		if r.Phys, r.Fixed = g.registerNamed(strings.Trim(code, "{}")); !r.Fixed || code[0] != '{' {
			return r, false
		}
		if r.Phys >= k0 {
			r.Class = classMask
			return r, isGeneral(t) && t.Bits() <= 64
		}
		r.Stack, vector = r.Phys == rsp, r.Phys >= xmm0
		r.Offset = int(bit(len(code) == len("{ah}") && code[2] == 'h'))
		g.contested |= mir.SetOf(r.Phys)
	}
	if !vector {
		return r, t.TotalBits() <= 64 || t == ir.I128
	}
	r.Class = vectorClass(t.TotalBits())
	if r.Class == classYMM && !g.has(featureAVX) || r.Class == classZMM && !g.evex {
		return r, false
	}
	if g.evex && (code == "v" || r.Phys >= xmm16) && (r.Class == classZMM || g.has(featureAVX512VL)) {
		r.Class = either(r.Class == classZMM, classAnyZMM, r.Class+classAnyScalar-classScalar)
	}
	return r, g.has(featureSSE) && t != ir.FP80 && (r.Phys < xmm16 || r.Class >= classAnyScalar)
}

// AsmImmediate reports whether one of x86's letters for constants accepts v.
func (g *generator) AsmImmediate(code string, v ir.Value) bool {
	x, ok := g.ConstInt(v)
	if !ok {
		return g.Op(v) == ir.OpGlobal && (code == "Ws" || g.absolute && (code == "e" || code == "Z"))
	}
	unsigned := g.Node(v).Aux
	switch code {
	case "I":
		return unsigned < 32
	case "J":
		return unsigned < 64
	case "K":
		return fits8(x)
	case "L":
		return unsigned == 0xff || unsigned == 0xffff || unsigned == 0xffffffff
	case "M":
		return unsigned < 4
	case "N":
		return unsigned < 256
	case "O":
		return unsigned < 128
	case "e":
		return fits32(x)
	case "Z":
		return unsigned>>32 == 0
	}
	return false
}

// AsmMemory reports whether a code other than the common ones stands for memory.
func (g *generator) AsmMemory(code string) bool { return code == "V" }

// AsmCondition reports whether set<name> is an instruction.
func (g *generator) AsmCondition(name string) bool {
	_, known := isa.CondNamed(name)
	return known
}

// AsmClobber returns the registers that a clobber names. Those that hold nothing of ours are free to clobber.
func (g *generator) AsmClobber(name string) (mir.RegSet, bool) {
	if r, ok := g.registerNamed(name); ok {
		g.contested |= mir.SetOf(r)
		return mir.SetOf(r) &^ mir.SetOf(rsp), true
	}
	families := strings.Fields("dirflag fpsr fpsw fpcr fpcw flags eflags rflags df mxcsr redzone st mm xmm ymm zmm tmm k r cs ds es fs gs ss")
	g.avoidsRedZone = g.avoidsRedZone || name == "redzone"
	return 0, slices.Contains(families, strings.TrimRight(name, "0123456789()"))
}

// MoveAcross moves a value between a general register and one of another kind.
func (g *generator) MoveAcross(to, from mir.VReg, _ ir.Type) {
	op, wide := opMovq, g.has(featureAVX512BW)
	switch class := g.Code.VRegs[to].Class; {
	case class == classMask:
		op = either(wide, opKmovqIn, opKmovwIn)
	case g.Code.VRegs[from].Class == classMask:
		op = either(wide, opKmovqOut, opKmovwOut)
	case classes[class].Bank == generalBank:
		op = opMovqOut
	}
	g.emit(op, w64, to, reg(from))
}

// AsmAddress needs no register for a slot or a near symbol, and never more than one.
func (g *generator) AsmAddress(v ir.Value) mir.Operand {
	var s sum
	g.absorb(&s, v, maxSumDepth, true)
	if s.index != ir.NoValue {
		s = sum{base: v}
	}
	return g.addressOf(s).Operand
}

// LoadFrom loads the low bytes of a register.
func (g *generator) LoadFrom(value mir.VReg, t ir.Type, place mir.Operand, mem ir.Mem) {
	g.load(value, t, at(place, 0), mem)
}

// StoreTo stores the low bytes of a register.
func (g *generator) StoreTo(place mir.Operand, value mir.VReg, t ir.Type, mem ir.Mem) {
	g.store(input{Operand: place, isAddress: true, segment: segmentOf(mem.Space())}, reg(value), t, mem)
}

// inlineAsm gives a statement's operands their places, and adds the code that moves those in the flags
// and on the x87 stack.
func (r *rewriter) inlineAsm(in *mir.Instr) {
	statement := &r.gen.assembly.Statements[in.Aux]
	r.decoded = decoded{operands: r.f.Operands(in)}
	stack := r.asmStackOf(statement)
	placed := r.f.Clone(*in)
	operands := r.f.Operands(&placed)
	for i := range statement.Operands {
		if depth := max(slices.Index(stack.inputs, i), slices.Index(stack.outputs, i)); depth >= 0 {
			operands[i] = mir.Phys(st0 + mir.PReg(depth))
		} else {
			operands[i] = r.operand(i).Operand
		}
	}
	for _, i := range slices.Backward(stack.inputs) {
		r.pushFrom(r.operands[i].Phys, statement.Operands[i].Type)
	}
	r.f.Append(placed)
	for i, o := range statement.Operands {
		if o.Place == backend.AsmFlag {
			code, _ := isa.CondNamed(o.Condition)
			r.putIf(opSet, cond(code), w8, r.operand(i))
			r.put(opMovzb, w32, r.operand(i), r.operand(i))
		}
	}
	r.popAsmOutputs(statement, &stack)
}

// passMasksAsIntegers restates, in the source function, the vectors of i1 that clang gives inline assembly
// for the constraint k. Selection would see them as vectors of wider lanes.
func passMasksAsIntegers(f *ir.Func, call ir.Value) {
	asInteger := func(t ir.Type) ir.Type { return either(t.IsVector() && t.Elem() == ir.I1, ir.Int(t.Lanes()), t) }
	b, t, args := f.BuilderBefore(call), f.Type(call), slices.Clone(f.Args(call))
	result, params := asInteger(t), make([]ir.Type, len(args)-1)
	var fields []ir.Type
	if t.IsComposite() {
		fields = f.Module.Types.Get(t).Fields
		integers := slices.Clone(fields)
		for i, field := range fields {
			integers[i] = asInteger(field)
		}
		result = either(slices.Equal(fields, integers), t, f.Module.Types.Struct(integers...))
	}
	for i, arg := range args[1:] {
		params[i] = asInteger(f.Type(arg))
		args[1+i] = b.Cast(ir.OpBitcast, arg, params[i])
	}
	if result == t && slices.Equal(args, f.Args(call)) {
		return
	}
	described := *f.Call(call)
	described.Type = f.Module.Types.Func(result, params, false)
	value := b.Emit(ir.OpCall, result, f.AddCall(described), args...)
	if result != t && fields == nil {
		value = b.Cast(ir.OpBitcast, value, t)
	} else if result != t {
		integers := value
		value = f.Undef(t)
		for i, field := range fields {
			path := f.AddIndices([]int32{int32(i)})
			value = b.Emit(ir.OpInsertValue, t, path, value, b.Cast(ir.OpBitcast, b.Emit(ir.OpExtractValue, asInteger(field), path, integers), field))
		}
	}
	f.ReplaceUses(call, value)
	f.Erase(call)
}
