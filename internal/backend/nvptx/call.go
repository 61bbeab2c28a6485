package nvptx

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// partsOf returns the leading parts that belong to one parameter.
func partsOf(parts []sdag.Part, param int) []sdag.Part {
	n := 0
	for n < len(parts) && parts[n].Param == param {
		n++
	}
	return parts[:n]
}

// placeParameters puts the k-th parameter before the entry block's k-th input instruction, or
// before its first use if that is earlier. Loads are spread out so, as llc's are.
func (g *generator) placeParameters() {
	entry, parts := g.Entry(), g.Own.Args
	first := g.work[:0] // by parameter: its first part, until it is placed
	for i, part := range parts {
		for len(first) <= part.Param {
			first = append(first, ir.NoValue)
		}
		if first[part.Param] == ir.NoValue {
			first[part.Param] = g.Params[i]
		}
	}
	place := func(k int, before ir.Value) {
		if first[k] == ir.NoValue {
			return
		}
		start := int(g.Node(first[k]).Aux)
		for i := range partsOf(parts[start:], k) {
			g.Insert(g.Params[start+i], entry, before)
		}
		first[k] = ir.NoValue
	}
	next := 0
	for v := g.Block(entry).First; next < len(first); v = g.Next(v) {
		for ; next < len(first) && (next < int(g.Node(v).Origin) || g.Op(v).IsTerminator()); next++ {
			place(next, v)
		}
		for _, arg := range g.Args(v) {
			if g.Op(arg) == ir.OpParam {
				place(parts[g.Node(arg).Aux].Param, v)
			}
		}
	}
	g.work = first
}

// parameter loads all the parts of a parameter at its first.
func (g *generator) parameter(v ir.Value) {
	i, parts := int(g.Node(v).Aux), g.Own.Args
	k := parts[i].Param
	if i > 0 && parts[i-1].Param == k {
		g.Reg(g.Params[i-1]) // which in turn asks for the one before
		return
	}
	parts, g.wanted = partsOf(parts[i:], k), g.wanted[:0]
	for j := range parts {
		g.wanted = append(g.wanted, g.Reg(g.Params[i+j]))
	}
	g.receive(named(ownParameter, k, 0), g.parameterOf(g.self, k), parts, g.wanted)
}

func (g *generator) ret(v ir.Value) {
	if len(g.Own.Results) > 0 {
		g.send(named(ownResult, 0, 0), g.resultOf(g.self), g.Own.Result.Attrs.Attr, g.Own.Results, g.Args(v))
	}
	g.Emit(opSpelt, uint64(g.spell("ret"))).Flags = mir.Returns
}

// sendCopy passes the memory that a byval argument points to.
func (g *generator) sendCopy(variable mir.Operand, p passage, param *sdag.Param, pointer ir.Value) {
	space, align := param.Type.AddrSpace(), g.module.AlignOf(param.Attrs.Type)
	if param.Attrs.Has(ir.AttrAlign) {
		align = param.Attrs.Align
	}
	source := g.address(pointer, space)
	for offset := uint64(0); offset < p.size; {
		size := int(p.pieceAt(offset, align))
		r := g.Code.NewVReg(classOfBits(8 * size))
		g.emitLoad(modifiers{space: g.spaceName(space)}, untyped, size, at(source, int64(offset)), mir.Def(r))
		g.emitStore(inParameterSpace, size, at(variable, int64(offset)), mir.Use(r))
		offset += uint64(size)
	}
}

// directCallee returns the function that a call may name, or nil if it must go through a register.
func (g *generator) directCallee(v ir.Value) *ir.Global {
	callee := g.Callee(v)
	if callee == nil {
		return nil
	}
	if callee = g.resolve(callee); g.symbols[callee.ID].kernel {
		g.Refuse("%s is a kernel, which cannot be called", callee.Name)
	}
	if callee.Function == nil || callee.Type != g.Call(v).Type {
		return nil
	}
	for i, attrs := range callee.Params {
		if site := &g.Signature(v).Params[i].Attrs; attrs.Has(ir.AttrByVal) != site.Has(ir.AttrByVal) || attrs.Has(ir.AttrByVal) && attrs.Type != site.Type {
			return nil
		}
	}
	return callee
}

// call emits a block that declares the variables of a call, fills them, calls, and reads the result.
func (g *generator) call(v ir.Value) {
	if g.Op(g.Arg(v, 0)) == ir.OpInlineAsm {
		g.inlineAsm(v)
		return
	}
	sig, callee := g.Signature(v), g.directCallee(v)
	result := g.passageOf(sig.Result.Type, &sig.Result.Attrs, nil, -1)
	if callee != nil {
		result = g.resultOf(callee)
	}
	g.passages = g.passages[:0]
	for i := range sig.Params {
		p := g.passageOf(sig.Params[i].Type, &sig.Params[i].Attrs, nil, i)
		if callee != nil {
			p = g.parameterOf(callee, i)
		}
		g.passages = append(g.passages, p)
		if p.size > maxPassage {
			g.Refuse("an argument is limited to %d bytes in PTX; pass its address", maxPassage)
		}
	}
	g.emit(g.openCall(result))
	parts, values := sig.Args, g.Args(v)[1:]
	for i, p := range g.passages {
		own := partsOf(parts, i)
		if param := &sig.Params[i]; param.Attrs.Has(ir.AttrByVal) {
			g.sendCopy(named(callParameter, i, 0), p, param, values[0])
		} else {
			g.send(named(callParameter, i, 0), p, param.Attrs.Attr, own, values)
		}
		parts, values = parts[len(own):], values[len(own):]
	}
	target := mir.Leaf(g.Arg(v, 0), 0)
	if callee == nil {
		target = g.Use(g.Arg(v, 0))
	}
	g.Emit(opSpelt, uint64(g.callForm(result, callee == nil)), target).Flags = mir.Calls
	g.receive(named(callResult, 0, 0), result, sig.Results, g.Results(v, len(sig.Results)))
	g.emit(g.spell("} // callseq\n"))
}

func (g *generator) openCall(result passage) form {
	start, w := g.beginForm(), &g.text
	w.Str("{ // callseq\n")
	for i, p := range g.passages {
		if p.size > 0 {
			p.end(p.begin(w.Byte('\t')).Str("\tparam").Uint(uint64(i))).Str(";\n")
		}
	}
	if result.size > 0 {
		result.end(result.begin(w.Byte('\t')).Str("\tretval0")).Str(";\n")
	}
	return g.endForm(start)
}

// callForm spells a call, after its prototype if it is indirect.
func (g *generator) callForm(result passage, indirect bool) form {
	start, w := g.beginForm(), &g.text
	list := func(item func(i int, p passage)) {
		w.Byte('(')
		separator := ""
		for i, p := range g.passages {
			if p.size > 0 {
				w.Str(separator)
				item(i, p)
				separator = ", "
			}
		}
		w.Byte(')')
	}
	if indirect {
		g.calls++
		w.Str("prototype_").Uint(g.calls).Str(" : .callprototype (")
		if result.size > 0 {
			result.end(result.begin(w).Byte('_'))
		}
		w.Str(") _ ")
		list(func(_ int, p passage) { p.end(p.begin(w).Byte('_')) })
		w.Str(";\n\tcall ")
	} else {
		w.Str("call.uni ")
	}
	if result.size > 0 {
		w.Str("(retval0), ")
	}
	w.Str("#, ")
	list(func(i int, _ passage) { w.Str("param").Uint(uint64(i)) })
	if indirect {
		w.Str(", prototype_").Uint(g.calls)
	}
	return g.endForm(start)
}
