package printer

import "github.com/gollc/gollc/internal/ir"

func (p *Printer) call(v ir.Value) {
	f := p.f
	n, call, args := f.Node(v), f.Call(v), f.CallArgs(v)
	function := p.module.Types.Get(call.Type)
	p.word(call.Tail.String())
	if n.Op == ir.OpIntrinsic {
		p.word("call")
	} else {
		p.word(n.Op.String())
	}
	p.flags(n.Flags)
	p.word(string(call.Conv))
	p.word(call.Result.Text)
	p.calleeSpace(v)
	if function.Variadic {
		p.typ(call.Type)
	} else {
		p.typ(n.Type)
	}
	p.put(" ")
	switch {
	case n.Op != ir.OpIntrinsic:
		p.value(f.Arg(v, 0))
	case call.Name == "": // LLVM works out the suffixes of an intrinsic that is not declared
		p.name("@", IntrinsicName(p.module, call.Intrinsic))
	default:
		p.declare(call.Name, call.Type)
	}
	forwards := call.Tail == ir.MustTail && p.module.Types.Get(f.Global.Type).Variadic
	p.parameters(len(args), forwards, func(i int) { p.argument(args[i], call.Args, i) })
	p.group(call.Site)
	p.bundles(v)
	switch succs := f.Block(n.Block).Succs; n.Op {
	case ir.OpInvoke:
		p.put(continuation, "to ")
		p.label(succs[0].Block)
		p.unwind(succs[1:])
	case ir.OpCallBr:
		p.put(continuation, "to ")
		p.label(succs[0].Block)
		p.put(" ")
		p.labels(succs[1:])
	}
}

func (p *Printer) calleeSpace(v ir.Value) {
	if p.f.Op(v) == ir.OpIntrinsic {
		return
	}
	if space := p.f.Type(p.f.Arg(v, 0)).AddrSpace(); space != 0 || p.module.Layout.ProgramSpace != 0 {
		p.addrSpace(space)
		p.put(" ")
	}
}

// declare writes the name of an intrinsic, which the module must then declare.
func (p *Printer) declare(name string, function ir.Type) {
	p.name("@", name)
	p.body.intrinsics = append(p.body.intrinsics, declaration{name, function})
}

func (p *Printer) argument(v ir.Value, attrs []ir.ParamAttrs, i int) {
	p.typ(p.f.Type(v))
	if i < len(attrs) {
		p.suffix(attrs[i].Text)
	}
	p.put(" ")
	p.value(v)
}

func (p *Printer) bundles(v ir.Value) {
	bundles, operands := p.f.Call(v).Bundles, p.f.Args(v)
	if len(bundles) == 0 {
		return
	}
	start := len(operands)
	for _, bundle := range bundles {
		start -= bundle.NumArgs
	}
	p.list(" [ ", len(bundles), func(i int) {
		p.quoted(bundles[i].Tag)
		p.put("(")
		p.typedList(operands[start:][:bundles[i].NumArgs])
		p.put(")")
		start += bundles[i].NumArgs
	}, " ]")
}

// intrinsicOp writes an opcode as the call that it stands for.
func (p *Printer) intrinsicOp(v ir.Value) {
	n, args := p.f.Node(v), p.f.Args(v)
	call := p.notes(v).Call
	if call == nil {
		call = &ir.Call{}
	}
	var params []ir.Type
	for _, arg := range args {
		params = append(params, p.f.Type(arg))
	}
	overloads := params[:1]
	switch n.Op {
	case ir.OpSCmp, ir.OpUCmp, ir.OpFPToSISat, ir.OpFPToUISat:
		overloads = []ir.Type{n.Type, params[0]}
	case ir.OpAbs, ir.OpCtlz, ir.OpCttz:
		params = append(params, ir.I1)
	}
	p.wordIf(call.Tail == ir.Tail || call.Tail == ir.NoTail, call.Tail.String())
	p.word("call")
	if n.Type.IsFloat() {
		p.flags(n.Flags & ir.FastMath)
	}
	p.word(call.Result.Text)
	p.typ(n.Type)
	p.put(" ")
	p.declare(IntrinsicName(p.module, ir.IntrinsicID(n.Op.String()), overloads...), p.module.Types.Func(n.Type, params, false))
	p.parameters(len(params), false, func(i int) {
		switch {
		case i < len(args):
			p.argument(args[i], call.Args, i)
		case n.Flags&(ir.NSW|ir.ZeroPoison) != 0:
			p.put("i1 true")
		default:
			p.put("i1 false")
		}
	})
	p.group(call.Site)
}
