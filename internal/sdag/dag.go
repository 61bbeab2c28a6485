package sdag

import "github.com/gollc/gollc/internal/ir"

// DAG is a function whose types and operations are legal for a target.
type DAG struct {
	ir.Func

	// Own is the function's own signature. Params has one node for each of Own.Args.
	Own *Signature
	// Slots are the stack objects that OpSlot refers to.
	Slots []StackObject
	// Protected says that the function's attributes and objects call for a stack protector.
	Protected bool
	// Pads describes the landing pads that Signature.Pad refers to.
	Pads []LandingPad
	// TypeInfos lists the types that Pads mention. Selector value n stands for TypeInfos[n-1], and a
	// nil entry catches everything.
	TypeInfos []*ir.Global

	signatures []*Signature // by the Aux of a call; the memory is reused
}

// StackObject is a local variable that stayed in memory.
type StackObject struct {
	Size  uint64
	Align ir.Align
	Array bool // an overflow could start here, so it belongs next to the stack protector
}

// LandingPad lists what a landingpad handles, in order.
type LandingPad struct {
	Cleanup bool
	Clauses []Clause
}

// Clause is a catch of one type, or a filter of any number. Types are selector values.
type Clause struct {
	Filter bool
	Types  []int
}

// Signature is a function's or a call's interface, with its values cut into legal parts.
type Signature struct {
	Conv     ir.CallConv
	Tail     ir.TailKind
	Variadic bool
	Params   []Param // the source arguments, after a hidden sret if there is one
	Args     []Part  // the parts of Params, in order
	Result   Param   // of type Void if there is none, or if it is returned in memory
	Results  []Part
	Pad      int // of an invoke: an index into DAG.Pads
}

// Param is an argument or result as the source has it.
type Param struct {
	Type    ir.Type
	Attrs   ir.ParamAttrs // a direct callee's attributes are merged in
	Unnamed bool          // passed through the ellipsis
}

// Part is a piece of a [Param] that fits one register. An integer that is zeroext or signext has
// been extended to its part's type; i1 travels as the narrowest other integer.
type Part struct {
	Type   ir.Type // legal, and not i1 except as [Traits.Predicates] says
	Param  int     // an index into Params; 0 in a result
	Member ir.Type // the scalar or vector within the Param that this is a piece of
	Index  int     // which of the member's Count parts
	Count  int
	Offset uint64 // where the part lies in the Param's image in memory
	Size   int    // how many bytes of that image it covers
}

// Signature describes v, whose opcode satisfies [ir.Op.IsCall].
func (d *DAG) Signature(v ir.Value) *Signature { return d.signatures[d.Node(v).Aux] }
