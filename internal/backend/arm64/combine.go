package arm64

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag/combine"
)

//go:generate go run ../../../tools/rulegen

// Combine applies combine.rules.
func (g *generator) Combine(c *combine.Combiner, v ir.Value) ir.Value {
	return applyRules(&c.Engine, v)
}

// isHere reports whether v is in the block that is being rewritten, and so not outside its loop.
func isHere(e *rewrite.Engine, v ir.Value) bool { return e.Node(v).Block == e.At }

// ScalesIndex says that an index can be scaled by the size of the access.
func (g *generator) ScalesIndex(access ir.Mem, shift int) bool { return access.Size() == 1<<shift }

// NarrowsShift always objects, since `add x8, x1, w8, uxtw #1` absorbs an extension and then a
// shift, but not the reverse.
func (g *generator) NarrowsShift(*combine.Combiner, ir.Value) bool { return false }

// CommutesWithShift keeps a mask of a right shift together, since that is one ubfx.
func (g *generator) CommutesWithShift(dag *ir.Func, shl ir.Value) bool {
	x := dag.Arg(shl, 0)
	if op := dag.Op(x); op == ir.OpZExt || op == ir.OpSExt {
		x = dag.Arg(x, 0)
	}
	if dag.Op(x) != ir.OpAnd || dag.Op(dag.Arg(x, 0)) != ir.OpLShr {
		return true
	}
	bits, ok := dag.ConstBits(dag.Arg(x, 1))
	return !ok || bits&(bits+1) != 0
}

// AllowsMisaligned says yes, except under strict-align.
func (g *generator) AllowsMisaligned() bool { return !g.has(strictAlign) }
