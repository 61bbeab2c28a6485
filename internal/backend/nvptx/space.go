package nvptx

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/sdag"
)

// spaceFinder moves pointers from the generic address space to the one that they are known to point
// into, where accesses are faster, and marks the loads of memory that a kernel never changes.
//
// What is known starts at casts, variables and parameters, and flows through offsets, phis and
// selects. It only ever gets vaguer, so each pointer is visited a bounded number of times. Pointers
// then change their types in place, and the users that need a generic one get a cast back.
type spaceFinder struct {
	*ir.Func
	kernel bool
	facts  []pointerFact // by Value
	work   []ir.Value
	// exposed marks, by Value, the pointers through which a kernel might write.
	exposed []bool
}

// pointerFact is what is known about where a pointer points.
type pointerFact struct {
	reached  bool // if not, it is undefined so far, and may be taken for anything
	writable bool // the memory may change while the kernel runs
	moved    bool // its type has been changed
	space    ir.AddrSpace
}

func (s *spaceFinder) run(f *ir.Func, kernel bool) {
	s.Func, s.kernel = f, kernel
	s.findExposed()
	s.castRoots()
	s.facts, s.work = ir.Cleared(s.facts, f.NumValues()), s.work[:0]
	for v := range ir.Value(len(s.facts)) {
		switch {
		case !s.isPointer(v):
		case s.derives(v):
			for _, arg := range s.Args(v) {
				if s.IsConstant(arg) && s.Type(arg).IsPtr() {
					s.learn(v, s.ofConstant(arg))
				}
			}
		default:
			s.learn(v, s.ofRoot(v))
		}
	}
	for len(s.work) > 0 {
		v := edit.Pop(&s.work)
		for user := range s.Uses(v) {
			if s.isPointer(user) && s.derives(user) {
				s.learn(user, s.facts[v])
			}
		}
	}
	s.rewrite()
}

// isPointer reports whether v is an instruction or parameter that yields one pointer.
func (s *spaceFinder) isPointer(v ir.Value) bool {
	n := s.Node(v)
	return n.Type.IsPtr() && !n.Type.IsVector() && n.Block != ir.NoBlock
}

// derives reports whether the pointer v points where its operands do.
func (s *spaceFinder) derives(v ir.Value) bool {
	switch s.Op(v) {
	case ir.OpGEP, ir.OpPhi, ir.OpSelect, ir.OpAddrSpaceCast:
		return true
	case ir.OpBitcast:
		return s.Type(s.Arg(v, 0)) == s.Type(v)
	}
	return false
}

// findExposed follows each use other than a load back to where its pointer came from. A front end's own IR
// does not say which parameters are only read.
func (s *spaceFinder) findExposed() {
	isUnsaid := func(a ir.ParamAttrs) bool { return a.Has(ir.AttrNoAlias) && !a.Has(ir.AttrReadOnly) }
	if !s.kernel || !slices.ContainsFunc(s.Global.Params, isUnsaid) {
		return
	}
	s.exposed, s.work = ir.Cleared(s.exposed, s.NumValues()), s.work[:0]
	exposeArguments := func(user ir.Value) {
		for i, arg := range s.Args(user) {
			copies := s.IntrinsicOf(user) == ir.Memcpy && i == 1
			if s.isPointer(arg) && !s.exposed[arg] && !copies {
				s.exposed[arg], s.work = true, append(s.work, arg)
			}
		}
	}
	for v := range ir.Value(len(s.exposed)) {
		onlyLooks := s.Op(v) == ir.OpICmp || s.IsMarker(v) || s.Op(v) == ir.OpLoad && !s.HasEffect(v)
		passesOn := s.isPointer(v) && s.derives(v)
		if !s.IsConstant(v) && !onlyLooks && !passesOn {
			exposeArguments(v)
		}
	}
	for i := 0; i < len(s.work); i++ {
		if s.derives(s.work[i]) {
			exposeArguments(s.work[i])
		}
	}
}

// castRoots spells out what is known of allocas and of a kernel's parameters, as a cast to the real
// space and a cast back.
func (s *spaceFinder) castRoots() {
	if s.kernel {
		b := edit.AtEntry(s.Func)
		for _, p := range s.Params {
			if s.Type(p) == ir.Ptr {
				s.castRoot(b, p, global)
			}
		}
	}
	if !s.kernel && !s.MayContain(ir.OpAlloca) {
		return
	}
	for v := range ir.Value(s.NumValues()) {
		switch n := s.Node(v); {
		case n.Op == ir.OpAlloca:
			s.castRoot(s.BuilderBefore(s.Next(v)), v, local)
		case n.Op == ir.OpLoad && n.Type == ir.Ptr && s.kernel && s.isInParameter(s.Arg(v, 0)):
			s.castRoot(s.BuilderBefore(s.Next(v)), v, global) // only the host can have put it there
		}
	}
}

func (s *spaceFinder) castRoot(b ir.Builder, root ir.Value, space ir.AddrSpace) {
	t := s.Type(root)
	if s.NumUses(root) == 0 {
		return
	}
	s.Node(root).Type = ir.Ptr // even an alloca in the local space is a generic slot in the DAG
	specific := b.Emit(ir.OpAddrSpaceCast, ir.Pointer(space), 0, s.Zero(ir.Ptr))
	s.ReplaceUses(root, b.Cast(ir.OpAddrSpaceCast, specific, t))
	s.SetArg(specific, 0, root)
}

func (s *spaceFinder) isInParameter(address ir.Value) bool {
	for range maxLookThrough {
		if op := s.Op(address); op == ir.OpGEP || op == ir.OpAddrSpaceCast || op == ir.OpBitcast {
			address = s.Arg(address, 0)
		}
	}
	return s.Op(address) == opParameter
}

func (s *spaceFinder) ofRoot(v ir.Value) pointerFact {
	fact := pointerFact{reached: true, writable: true, space: s.Type(v).AddrSpace()}
	if n := s.Node(v); n.Op == ir.OpParam && s.kernel {
		attrs := s.Global.Params[n.Aux]
		fact.writable = !attrs.Has(ir.AttrNoAlias) || !attrs.Has(ir.AttrReadOnly) && s.exposed[v]
	}
	return fact
}

// ofConstant recurses over a constant, whose depth the readers limit.
func (s *spaceFinder) ofConstant(v ir.Value) pointerFact {
	fact := pointerFact{reached: true, writable: true, space: s.Type(v).AddrSpace()}
	switch op := s.Op(v); {
	case s.IsUndefined(v):
		return pointerFact{}
	case op == ir.OpGlobal:
		g, _ := s.GlobalRef(v)
		fact.space, fact.writable = homeOf(g), !g.Constant
	case op == ir.OpGEP || op == ir.OpAddrSpaceCast:
		if inner := s.ofConstant(s.Arg(v, 0)); inner.reached {
			fact.writable = inner.writable
			if fact.space == generic {
				fact.space = inner.space
			}
		}
	}
	return fact
}

// learn records that v may point where a fact says.
func (s *spaceFinder) learn(v ir.Value, fact pointerFact) {
	old := s.facts[v]
	if !fact.reached {
		return
	}
	if stated := s.Type(v).AddrSpace(); stated != generic {
		fact.space = stated
	} else if old.reached && old.space != fact.space {
		fact.space = generic
	}
	fact.writable = fact.writable || old.writable
	if fact != old {
		s.facts[v], s.work = fact, append(s.work, v)
	}
}

func (s *spaceFinder) factOf(v ir.Value) pointerFact {
	if s.IsConstant(v) {
		return s.ofConstant(v)
	}
	if int(v) < len(s.facts) && s.facts[v].reached {
		return s.facts[v]
	}
	return pointerFact{writable: true, space: s.Type(v).AddrSpace()}
}

func (s *spaceFinder) rewrite() {
	s.work = s.work[:0]
	for v := range ir.Value(len(s.facts)) {
		if fact := &s.facts[v]; fact.space != generic && s.Type(v) == ir.Ptr {
			s.Node(v).Type, fact.moved, s.work = ir.Pointer(fact.space), true, append(s.work, v)
		}
	}
	for _, v := range s.work {
		s.serveUsers(v)
	}
	for _, v := range s.work {
		s.moveOperands(v)
	}
	for v := range ir.Value(len(s.facts)) {
		if !s.IsConstant(v) && !s.Op(v).IsPure() {
			s.finishAccess(v)
		}
	}
	for v := range ir.Value(len(s.facts)) {
		if s.Op(v) == ir.OpAddrSpaceCast && !s.IsConstant(v) && s.Type(s.Arg(v, 0)) == s.Type(v) {
			edit.Replace(s.Func, v, s.Arg(v, 0))
		}
	}
}

// accepts reports whether an instruction takes a pointer of the given space as its i-th operand.
func (s *spaceFinder) accepts(user ir.Value, i int, space ir.AddrSpace) bool {
	readOnly := space == constant || space == param
	switch s.Op(user) {
	case ir.OpLoad, ir.OpAddrSpaceCast:
		return true
	case ir.OpStore:
		return i == 1 && !readOnly
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		return i == 0 && !readOnly
	case ir.OpICmp:
		return s.Type(s.Arg(user, 0)) == s.Type(s.Arg(user, 1)) && space == global
	case ir.OpCall:
		return isByValArgument(s.Func, user, i)
	case ir.OpIntrinsic:
		switch s.Call(user).Intrinsic {
		case "memcpy", "memcpy.inline", "memset", "memset.inline", "memmove":
			return i == 1 || !readOnly
		case "lifetime.start", "lifetime.end":
			return true
		}
		return false
	}
	return int(user) < len(s.facts) && s.facts[user].moved
}

// serveUsers gives a generic pointer to the users of v that cannot take its new type.
func (s *spaceFinder) serveUsers(v ir.Value) {
	back := ir.NoValue
	for user, i := range s.Uses(v) {
		if !s.accepts(user, i, s.facts[v].space) {
			if back == ir.NoValue {
				back = s.genericCopy(v)
			}
			s.SetArg(user, i, back)
		}
	}
}

func (s *spaceFinder) genericCopy(v ir.Value) ir.Value {
	next := s.Next(v)
	switch s.Op(v) {
	case ir.OpPhi:
		next = s.FirstNonPhi(s.Node(v).Block)
		if s.Op(next) == ir.OpLandingPad {
			next = s.Next(next)
		}
	case ir.OpAddrSpaceCast: // a root is at hand as it was
		if specific := s.Arg(v, 0); s.Op(specific) == ir.OpAddrSpaceCast && !s.IsConstant(specific) {
			if root := s.Arg(specific, 0); s.Type(root) == ir.Ptr && !s.derives(root) {
				return root
			}
		}
	}
	b := s.BuilderBefore(next)
	b.Origin = s.Node(v).Origin
	return b.Emit(ir.OpAddrSpaceCast, ir.Ptr, 0, v)
}

// moveOperands gives the generic operands that v still has, constant or undefined, its new type.
func (s *spaceFinder) moveOperands(v ir.Value) {
	for i, arg := range s.Args(v) {
		switch {
		case s.Type(arg) != ir.Ptr:
		case s.IsConstant(arg):
			s.SetArg(v, i, s.moveConstant(arg, s.Type(v)))
		default:
			s.SetArg(v, i, s.Poison(s.Type(v)))
		}
	}
}

// moveConstant returns a constant pointer in the space that ofConstant found for it.
func (s *spaceFinder) moveConstant(v ir.Value, t ir.Type) ir.Value {
	switch n := *s.Node(v); {
	case n.Type == t:
		return v
	case s.IsUndefined(v):
		return s.Poison(t)
	case n.Op == ir.OpAddrSpaceCast:
		return s.moveConstant(s.Arg(v, 0), t)
	case n.Op == ir.OpGEP:
		args := slices.Clone(s.Args(v))
		args[0] = s.moveConstant(args[0], t)
		return s.NewNode(n.Op, t, n.Aux, args...)
	}
	return s.NewNode(ir.OpAddrSpaceCast, t, 0, v)
}

// finishAccess moves the constant addresses of an instruction, and acts on where it points.
func (s *spaceFinder) finishAccess(v ir.Value) {
	for i, arg := range s.Args(v) {
		if s.Type(arg) == ir.Ptr && s.IsConstant(arg) {
			if space := s.ofConstant(arg).space; space != generic && s.accepts(v, i, space) {
				s.SetArg(v, i, s.moveConstant(arg, ir.Pointer(space)))
			}
		}
	}
	switch s.Op(v) {
	case ir.OpLoad:
		if fact := s.factOf(s.Arg(v, 0)); fact.reached && !fact.writable && s.kernel {
			s.Node(v).Aux |= uint64(ir.MemInvariant)
		}
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		if s.Type(s.Arg(v, 0)).AddrSpace() == local { // which has no atomic instructions, and needs none
			sdag.ExpandPrivateAtomic(s.Func, v)
		}
	}
}
