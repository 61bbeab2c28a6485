package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// The kinds of opcode that the mechanisms ask about.

// isIntOperator reports whether op is a binary operator on integers.
func isIntOperator(op ir.Op) bool { return op >= ir.OpAdd && op <= ir.OpXor }

// isIntCast reports whether op is trunc, zext or sext.
func isIntCast(op ir.Op) bool { return op.IsResize() }

// ordersTwo reports whether the result of op depends on how two integers compare: it is an icmp, a minimum,
// a maximum or a three-way comparison.
func ordersTwo(op ir.Op) bool { return op == ir.OpICmp || op >= ir.OpSMin && op <= ir.OpUCmp }

// isLaneWise is [algebra.WorksByLane], and holds for select too.
func isLaneWise(op ir.Op) bool { return algebra.WorksByLane(op) || op == ir.OpSelect }

// roundsToWhole reports whether op is floor or one of its kin.
func roundsToWhole(op ir.Op) bool { return op >= ir.OpFloor && op <= ir.OpRoundEven }

// saturates reports whether op is a saturating sum or difference.
func saturates(op ir.Op) bool { return op >= ir.OpSAddSat && op <= ir.OpUSubSat }

// withSignOf returns an extension or a right shift, given as its unsigned form, that treats the sign as another such does.
func withSignOf(unsigned, model ir.Op) ir.Op {
	if model == ir.OpSExt || model == ir.OpAShr {
		return unsigned.OtherSign()
	}
	return unsigned
}
