package nvptx

import "github.com/gollc/gollc/internal/ir"

// The target's own opcodes. The first two have a dummy argument, and the number of a parameter in Aux.
const (
	// opParameter is the address of a parameter in the parameter space.
	opParameter = ir.FirstTargetOp + iota
	// opParameterCopy is the local address of a copy that ptxas makes of a device function's parameter.
	opParameterCopy
	// opDisguise is its argument, an i32, in a form that ptxas takes for another value.
	opDisguise
)

// maxLookThrough bounds the casts and offsets that a question about an address looks through.
const maxLookThrough = 8

func parameterAddress(b *ir.Builder, i int) ir.Value {
	return b.Emit(opParameter, ir.Pointer(param), uint64(i), b.Zero(ir.I32))
}

// readableParameter returns an address of the i-th parameter that serves at any offset.
func (g *generator) readableParameter(b *ir.Builder, i int) ir.Value {
	if g.kernel {
		return parameterAddress(b, i)
	}
	return b.Emit(opParameterCopy, ir.Pointer(local), uint64(i), b.Zero(ir.I32))
}

// receiveByValue gives each byval parameter its address. The parameter space cannot be written, so
// one that might be is copied to the stack, as is one that needs more alignment than that space has.
func (g *generator) receiveByValue(f *ir.Func) {
	for i, p := range f.Params {
		attrs := &f.Global.Params[i]
		if !attrs.Has(ir.AttrByVal) || f.NumUses(p) == 0 {
			continue
		}
		b := ir.Builder{Func: f, At: f.Entry(), Before: f.Block(f.Entry()).First}
		var address ir.Value
		switch passage := g.parameterOf(f.Global, i); {
		case passage.size == 0:
			address = newLocal(f, 0, ir.I8, passage.align)
		case g.onlyReads(f, p, 0), g.kernel && g.isGridConstant(f.Global, i) && attrs.Align <= passage.align:
			address = parameterAddress(&b, i)
		case g.kernel, attrs.Align > passage.align:
			address = newLocal(f, 0, attrs.Type, max(passage.align, attrs.Align))
			copyMemory(&b, address, g.readableParameter(&b, i), passage.size, passage.align)
		default:
			address = g.readableParameter(&b, i)
		}
		f.ReplaceUses(p, b.Cast(ir.OpAddrSpaceCast, address, f.Type(p)))
	}
}

// onlyReads reports whether all that is done with an address can be done in the parameter space.
// A device function can read there only at constant offsets.
func (g *generator) onlyReads(f *ir.Func, address ir.Value, depth int) bool {
	for user, i := range f.Uses(address) {
		switch n := f.Node(user); n.Op {
		case ir.OpLoad:
			if n.Mem().Ordering() != ir.NotAtomic {
				return false
			}
		case ir.OpGEP, ir.OpBitcast:
			_, fixed := constantOffset(f, user)
			if depth == maxLookThrough || n.Type != ir.Ptr || !fixed && !g.kernel || !g.onlyReads(f, user, depth+1) {
				return false
			}
		case ir.OpCall:
			if !isByValArgument(f, user, i) {
				return false
			}
		case ir.OpIntrinsic:
			if f.Call(user).Intrinsic != "memcpy" || i != 1 || !g.kernel {
				return false
			}
		default:
			return false
		}
	}
	return f.Type(address) == ir.Ptr
}

// isByValArgument reports whether a call copies what its i-th operand points to.
func isByValArgument(f *ir.Func, call ir.Value, i int) bool {
	attrs := f.Call(call).Args
	return i > 0 && i <= len(attrs) && attrs[i-1].Has(ir.AttrByVal)
}
