// Package mir is the machine IR that all targets share. It knows how instructions use registers,
// but not what they do: opcodes and Aux belong to the target.
//
// Selection yields SSA over virtual registers, with constraints on operands in place of copies to
// and from physical registers. Allocation removes the phis, sets Phys in every register operand
// and adds Copy instructions. Layout then orders the blocks.
//
// Until the late passes (see late.go), condition flags are never live between instructions: a
// comparison and the branch, select or set that reads it are one instruction. So anything may be
// inserted anywhere. For the same reason a terminator names no labels: its targets are its block's
// Succs, and expansion adds the jumps that the final order needs.
package mir
