package sdag

import "github.com/gollc/gollc/internal/ir"

// DAG is a function whose types and operations are legal for a target.
type DAG struct {
	ir.Func
	ir.FrameNeeds

	// Own is the function's own signature. Params has one node for each of Own.Args.
	Own *Signature

	signatures []*Signature // by the Aux of a call; the memory is reused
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

	site, declared *ir.FuncAttrs // of the call and of the function; either may be nil
}

// Has reports whether the call or its function has a string attribute.
func (s *Signature) Has(name string) bool {
	for _, attrs := range [...]*ir.FuncAttrs{s.site, s.declared} {
		if attrs != nil {
			if _, ok := attrs.Strings[name]; ok {
				return true
			}
		}
	}
	return false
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

	// These are Void unless [Traits.Conventions] asks for them.
	Carrier  ir.Type // what carries a vector Member: another vector, or a scalar for each lane. Offset is then the Member's
	Referent ir.Type // the part is the address of a copy, of this type
}

// Signature describes v, whose opcode satisfies [ir.Op.IsCall].
func (d *DAG) Signature(v ir.Value) *Signature { return d.signatures[d.Node(v).Aux] }
