package x86

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// VectorRegister holds every vector lane by lane.
func (g *generator) VectorRegister(ir.Type) ir.Type { return ir.Void }

// copyUnit returns the widest type to copy and fill memory with.
func (g *generator) copyUnit() ir.Type { return ir.I64 }

// legalVector is Legal for a vector type.
func (g *generator) legalVector(ir.Op, ir.Type) bool { return false }

// legalVectorCast is LegalCast where either type is a vector.
func (g *generator) legalVectorCast(ir.Op, ir.Type, ir.Type) bool { return false }

// expandVector is Expand where the result or the first argument is a vector.
func (g *generator) expandVector(*sdag.Builder, sdag.Operation) ir.Value { return ir.NoValue }

// selectVector is Select where the result or the first argument is a vector, except for loads,
// stores, bitcasts, selects, calls and returns.
func (g *generator) selectVector(v ir.Value) { g.refuseNode(v) }

// selectVectorIntrinsic selects llvm.x86.<name> if it needs more than a row of instructions.txt.
func (g *generator) selectVectorIntrinsic(ir.Value, string) bool { return false }
