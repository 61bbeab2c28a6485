// Package ir is the one representation of a program, from the readers to instruction selection.
//
// A [Module] holds what functions share: types, globals and their initialisers. It is frozen
// before any body is read, after which workers use it concurrently. A [Func] holds one body as
// pointer-free [Node]s named by [Value] handles; it belongs to one worker, which resets and
// reuses it. The SelectionDAG is a Func too, whose types are all legal for a target and which
// may use the opcodes that op.go marks as the DAG's.
//
// Invariants:
//   - A constant is a node in no block. Leaf constants are interned, so equal handles mean equal
//     constants, and their uses are not tracked. Only in [Module.Consts] may a number have several nodes.
//   - A block ends in one terminator, whose targets are the block's Succs. Phis come first, and
//     the i-th argument of a phi belongs to the block's i-th predecessor.
//   - Pointers are opaque: the readers turn typed pointers into ptr.
//   - Handles of composite types depend on how workers were scheduled, so no output may depend on
//     their numeric order.
package ir
