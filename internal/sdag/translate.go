package sdag

import "github.com/gollc/gollc/internal/ir"

// translate adds the nodes for an instruction that is not a terminator, or for a constant expression.
func (b *Builder) translate(v ir.Value) val {
	n := b.src.Node(v)
	t := b.plain(n.Type)
	switch n.Op {
	case ir.OpGEP:
		return b.elementAddress(v)
	case ir.OpLoad:
		if copied, ok := b.copyOf(v); ok {
			return b.loadPieces(copied, t, b.place(v, 0))
		}
		return b.loadInstruction(t, b.place(v, 0))
	case ir.OpStore:
		if copied, ok := b.copyOf(b.src.Arg(v, 0)); ok {
			b.storePieces(copied, b.arg(v, 0), b.place(v, 1))
		} else {
			b.storeInstruction(b.arg(v, 0), b.place(v, 1))
		}
		return val{}
	case ir.OpCall:
		if result, ok := b.compareMemory(v); ok {
			return result
		}
		return b.call(v)
	case ir.OpIntrinsic:
		return b.intrinsic(v)
	case ir.OpCallBr:
		return b.loadAsmOutputs(v)
	case ir.OpAlloca:
		return b.alloca(v)
	case ir.OpAtomicRMW:
		return b.atomicRMW(b.place(v, 0), b.arg(v, 1))
	case ir.OpCmpXchg:
		return b.compareExchange(t, b.place(v, 0), b.arg(v, 1), b.arg(v, 2))
	case ir.OpFence:
		b.out.Emit(ir.OpFence, ir.Void, n.Aux)
		return val{}
	case ir.OpBitcast:
		return b.bitcast(b.arg(v, 0), t)
	case ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr:
		return b.resize(ir.OpZExt, b.arg(v, 0), t)
	case ir.OpAddrSpaceCast:
		return b.castSpace(b.arg(v, 0), b.src.Type(b.src.Arg(v, 0)).AddrSpace(), n.Type)
	case ir.OpFreeze:
		return b.freeze(b.arg(v, 0))
	case ir.OpExtractValue:
		return b.member(b.arg(v, 0), b.src.Indices(v)...)
	case ir.OpInsertValue:
		result := b.editable(v)
		b.putAll(b.member(result, b.src.Indices(v)...), 0, b.usual(b.arg(v, 1)))
		return result
	case ir.OpExtractElement:
		return b.extractElement(b.arg(v, 0), b.arg(v, 1))
	case ir.OpInsertElement:
		return b.insertElement(b.editable(v), b.arg(v, 1), b.arg(v, 2))
	case ir.OpShuffle:
		if b.optimize && b.masks && t.Bits() > 1 && b.vectorRegister(t) != ir.Void {
			if result, ok := b.stridedShuffle(v, t); ok {
				return result
			}
		}
		mask := b.src.Indices(v)
		return b.shuffle(t, b.arg(v, 0), b.arg(v, 1), func(i int) int { return int(mask[i]) })
	case ir.OpSAddWithOverflow, ir.OpUAddWithOverflow, ir.OpSSubWithOverflow, ir.OpUSubWithOverflow,
		ir.OpSMulWithOverflow, ir.OpUMulWithOverflow:
		result, overflow := b.withOverflow(n.Op, b.arg(v, 0), b.arg(v, 1))
		return b.pair(t, result, overflow)
	case ir.OpICmp:
		if result, ok := b.divisibility(v); ok && b.Control.Allow("divisibility", b.src, v) {
			return result
		}
		if t == ir.I1 && b.optimize && b.masks {
			if result, ok := b.maskTest(v); ok && b.Control.Allow("vector-mask-test", b.src, v) {
				return result
			}
		}
	case ir.OpVAArg, ir.OpPtrAuth:
		b.refuse("%s is not supported on this target", n.Op)
	case ir.OpCatchPad, ir.OpCleanupPad:
		b.refuseFunclets()
	}
	if t.IsVector() && b.optimize && b.masks {
		if result, ok := b.vectorIdiom(v, t); ok {
			return result
		}
	}
	o := operation{op: n.Op, flags: n.Flags, typ: t, aux: n.Aux}
	for i, arg := range b.src.Args(v) {
		o.args[i] = b.value(arg)
	}
	if o.op == ir.OpUIToFP && o.flags.Has(ir.NNeg) && o.args[0].typ.Bits() >= 32 { // some targets have only the signed form
		o.op, o.flags = ir.OpSIToFP, 0
	}
	if o.op >= ir.FirstTargetOp {
		part, _ := b.shape(t)
		return b.single(t, b.Emit(b.atPart(&o, part, 0)))
	}
	result := b.legalize(&o)
	if o.op == ir.OpSelect && b.src.Facts(v).Unpredictable && b.Op(b.only(result)) == ir.OpSelect {
		b.SetFacts(b.only(result), ir.Facts{Unpredictable: true})
	}
	return result
}

func (b *Builder) freeze(x val) val {
	return b.build(x.typ, x.len(), func(i int) ir.Value {
		switch part := b.part(x, i); {
		case b.IsUndefined(part):
			return b.Zero(b.Type(part))
		case b.Op(part).IsLeafConstant():
			return part
		default:
			return b.node(ir.OpFreeze, b.Type(part), 0, part)
		}
	})
}
