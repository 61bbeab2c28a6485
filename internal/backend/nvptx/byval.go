package nvptx

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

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

// maxPromotedPieces bounds a parameter that is taken into registers.
const maxPromotedPieces = 64

// receiveByValue gives each byval parameter its address. The parameter space cannot be written, so
// one that might be is copied to the stack, as is one that needs more alignment than that space has.
// It reports whether it has made a copy that could stay in registers.
func (g *generator) receiveByValue(f *ir.Func, control *rewrite.Control) (isPromotable bool) {
	for i, p := range f.Params {
		attrs := &f.Global.Params[i]
		if !attrs.Has(ir.AttrByVal) || f.NumUses(p) == 0 {
			continue
		}
		b := edit.AtEntry(f)
		passage, uses := g.parameterOf(f.Global, i), usesOf(f, p, 0)
		// A device function can read the parameter space only at constant offsets.
		readsInPlace := uses&(writes|escapes) == 0 && (g.kernel || uses&(varies|copiesOut) == 0)
		var address ir.Value
		switch {
		case passage.size == 0:
			address = newLocal(f, 0, ir.I8, passage.align)
		case readsInPlace, g.kernel && g.isGridConstant(f.Global, i) && attrs.Align <= passage.align:
			address = parameterAddress(&b, i)
		case uses&(varies|escapes|passesOn) == 0 && passage.size>>min(passage.align, 3) <= maxPromotedPieces &&
			g.options.Optimizes(f.Global) && control.Allow(promoteParameter, f, p):
			address, isPromotable = newLocal(f, 0, attrs.Type, max(passage.align, attrs.Align)), true
			copyPieces(&b, address, parameterAddress(&b, i), passage)
		case g.kernel, attrs.Align > passage.align:
			address = newLocal(f, 0, attrs.Type, max(passage.align, attrs.Align))
			copyMemory(&b, address, g.readableParameter(&b, i), passage.size, passage.align)
		default:
			address = g.readableParameter(&b, i)
		}
		f.ReplaceUses(p, b.Cast(ir.OpAddrSpaceCast, address, f.Type(p)))
	}
	return isPromotable
}

// pieceAt returns the size of the widest access of at most 8 bytes that copies p from an offset on.
func (p passage) pieceAt(offset uint64, align ir.Align) uint64 {
	return min(min(align, p.align, 3).At(offset).Bytes(), 1<<(bits.Len64(p.size-offset)-1))
}

// copyPieces copies all the bytes of a parameter, even its padding, at constant offsets.
func copyPieces(b *ir.Builder, to, from ir.Value, p passage) {
	for offset := uint64(0); offset < p.size; {
		size := p.pieceAt(offset, p.align)
		align := ir.AlignOfBytes(size)
		b.Store(b.Load(ir.Int(8*int(size)), b.Offset(from, int64(offset)), align), b.Offset(to, int64(offset)), align)
		offset += size
	}
}

// addressUses is a set of what is done with an address, beyond loads at constant offsets.
type addressUses uint8

const (
	varies    addressUses = 1 << iota // an offset or a length is not constant
	writes                            // by a store, memcpy or memset
	copiesOut                         // by a memcpy
	passesOn                          // as a byval argument
	escapes                           // anything else
)

func usesOf(f *ir.Func, address ir.Value, depth int) (uses addressUses) {
	if depth > maxLookThrough || f.Type(address) != ir.Ptr {
		return escapes
	}
	for user, i := range f.Uses(address) {
		switch op, id := f.Op(user), f.IntrinsicOf(user); {
		case op == ir.OpLoad && f.Node(user).Mem().Ordering() == ir.NotAtomic:
		case op == ir.OpStore && i == 1 && f.IsSimpleAccess(user):
			uses |= writes
		case op == ir.OpGEP, op == ir.OpBitcast:
			if _, fixed := constantOffset(f, user); !fixed {
				uses |= varies
			}
			uses |= usesOf(f, user, depth+1)
		case op == ir.OpCall && isByValArgument(f, user, i):
			uses |= passesOn
		case id == ir.Memcpy, id == ir.Memset:
			if f.Op(f.Arg(user, 2)) != ir.OpConst {
				uses |= varies
			}
			uses |= [...]addressUses{writes, copiesOut}[i]
		default:
			return escapes
		}
	}
	return uses
}

// isByValArgument reports whether a call copies what its i-th operand points to.
func isByValArgument(f *ir.Func, call ir.Value, i int) bool {
	attrs := f.Call(call).Args
	return i > 0 && i <= len(attrs) && attrs[i-1].Has(ir.AttrByVal)
}
