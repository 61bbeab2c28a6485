package opt

import (
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/callgraph"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/opt/inline"
	"github.com/gollc/gollc/internal/opt/sroa"
	"github.com/gollc/gollc/internal/opt/summary"
)

// useKind is a set of ways of using a global.
type useKind uint8

const (
	called useKind = 1 << iota // directly, and with its own type
	calledAgain
	read
	written
	escapes
)

func (k useKind) with(more useKind) useKind { return k | more | k&more&called*calledAgain }

// mention is all that one function does with one global.
type mention struct {
	id   ir.GlobalID
	kind useKind
	// passed is where the arguments start in function.passed, if it is a local function that is called.
	passed int32
}

// surveyor lists the globals that a function uses.
type surveyor struct {
	mentions []mention
	position []int32 // by GlobalID: 1 + an index into mentions
	work     []ir.Value
	passed   []summary.Leaf
}

// maxAddressUses bounds the uses of an address in a variable that are followed.
const maxAddressUses = 64

// Survey is the first phase for a function that has just been read.
func (o *Optimizer) Survey(f *ir.Func) {
	fn := &o.Program.functions[f.Global.ID]
	o.start(f)
	if !f.Global.Attrs.Has(ir.AttrOptNone) {
		o.prepare(fn)
		fn.hadVariables = sroa.HasVariables(f)
		fn.wasInMemory = !o.Program.OnlyInlines && o.clean()
		fn.isAcyclic = !o.Program.OnlyInlines && !o.cfg.HasLoops(f)
		if !o.Program.OnlyInlines && !o.isDivergent() {
			fn.tables = o.cfg.WantedTables(f)
		}
	}
	fn.written, fn.mentions, fn.isSurveyed = inline.Measure(f, &o.packer), o.mentionsIn(f), true
	fn.passed = append([]summary.Leaf(nil), o.passed...)
}

// prepare makes calls of aliases direct, and looks for signs of what the function needs.
func (o *Optimizer) prepare(fn *function) {
	f := o.f
	for v := range ir.Value(f.NumValues()) {
		switch op := f.Op(v); {
		case op == ir.OpIntrinsic && f.Call(v).Intrinsic == ir.ScopeDecl: // without it, scopes are only more modest
			f.Erase(v)
		case op == ir.OpCall || op == ir.OpInvoke || op == ir.OpIntrinsic:
			call := f.Call(v)
			fn.looksOptimised = fn.looksOptimised || call.Tail == ir.Tail && f.Op(f.Next(v)) != ir.OpRet
			if op != ir.OpIntrinsic {
				o.skipAlias(v)
				fn.hasForcedCall = fn.hasForcedCall || call.Has(ir.AttrAlwaysInline) && f.Callee(v) != nil && f.Callee(v).Defined
			}
		}
	}
}

// skipAlias makes a call of an alias call what that stands for.
func (o *Optimizer) skipAlias(call ir.Value) {
	f, consts := o.f, &o.f.Module.Consts
	if g := f.Callee(call); g != nil && g.Kind == ir.GlobalAlias && o.Program.isFinal(g) && consts.Op(g.Init) == ir.OpGlobal {
		if target, _ := consts.GlobalRef(g.Init); hasBody(target) && o.Program.isFinal(target) && target.Space == g.Space && target.Type == f.Call(call).Type {
			f.SetArg(call, 0, f.GlobalAddr(target))
			o.inherit(call, target)
		}
	}
}

// isFinal reports whether whatever definition the program ends up with behaves like the one in hand.
func (p *Program) isFinal(g *ir.Global) bool {
	return !g.Linkage.IsInterposable() && (g.DSOLocal || !p.isInterposed)
}

// mentionsIn lists the globals that f uses, each once.
func (s *surveyor) mentionsIn(f *ir.Func) []mention {
	s.passed, s.mentions, s.position = s.passed[:0], s.mentions[:0], ir.Extended(s.position, len(f.Module.Globals))
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			for i, arg := range f.Args(v) {
				if n := f.Node(arg); n.Block == ir.NoBlock && n.Op > ir.OpPoison {
					s.noteConstant(f, v, i)
				}
			}
		}
	}
	callgraph.InHeader(f.Module, f.Global, s.noteEscape)
	for _, m := range s.mentions {
		s.position[m.id] = 0
	}
	return append([]mention(nil), s.mentions...)
}

func (s *surveyor) note(id ir.GlobalID, kind useKind) {
	if s.position[id] == 0 {
		s.mentions = append(s.mentions, mention{id: id})
		s.position[id] = int32(len(s.mentions))
	}
	m := &s.mentions[s.position[id]-1]
	m.kind = m.kind.with(kind)
}

func (s *surveyor) noteEscape(id ir.GlobalID) { s.note(id, escapes) }

func (s *surveyor) noteConstant(f *ir.Func, user ir.Value, i int) {
	base, _ := alias.Split(f, f.Arg(user, i))
	if f.Op(base) != ir.OpGlobal {
		callgraph.InConstant(f, f.Arg(user, i), s.noteEscape)
		return
	}
	switch g, _ := f.GlobalRef(base); {
	case g.Kind == ir.GlobalVariable && !g.Constant && g.Linkage.IsLocal():
		s.note(g.ID, s.useOfVariable(f, user, i))
	case i == 0 && (f.Op(user) == ir.OpCall || f.Op(user) == ir.OpInvoke) && f.Callee(user) == g && f.Call(user).Type == g.Type:
		s.note(g.ID, called)
		if g.Linkage.IsLocal() && hasBody(g) {
			s.noteArguments(f, user, g)
		}
	default:
		s.note(g.ID, escapes)
	}
}

// varies is the [summary.Leaf] of an argument that is not always the same. One with OpParam is the caller's parameter.
var varies = summary.Leaf{Op: ir.OpPhi}

// meet returns what is known of an argument after one more call.
func meet(known, leaf summary.Leaf) summary.Leaf {
	if leaf.Op == ir.OpInvalid || known.Op != ir.OpInvalid && known != leaf {
		return varies
	}
	return leaf
}

func (s *surveyor) noteArguments(f *ir.Func, call ir.Value, g *ir.Global) {
	m := &s.mentions[s.position[g.ID]-1]
	if m.kind&calledAgain == 0 {
		m.passed, s.passed = int32(len(s.passed)), append(s.passed, make([]summary.Leaf, len(g.Params))...)
	}
	for i := range g.Params {
		arg, known := f.Arg(call, 1+i), &s.passed[int(m.passed)+i]
		if n := f.Node(arg); n.Op == ir.OpParam {
			*known = meet(*known, summary.Leaf{Op: n.Op, Aux: n.Aux})
		} else {
			*known = meet(*known, summary.LeafOf(f, arg))
		}
	}
}

// useOfVariable says what an instruction, and those that it passes the address on to, do with a variable.
func (s *surveyor) useOfVariable(f *ir.Func, user ir.Value, i int) (kind useKind) {
	s.work = s.work[:0]
	kind = s.useOfAddress(f, user, i)
	for steps := 0; len(s.work) > 0 && kind&escapes == 0; {
		for user, i := range f.Uses(edit.Pop(&s.work)) {
			kind |= s.useOfAddress(f, user, i)
			if steps == maxAddressUses {
				return escapes
			}
			steps++
		}
	}
	return kind
}

func (s *surveyor) useOfAddress(f *ir.Func, user ir.Value, i int) useKind {
	switch op := f.Op(user); {
	case op == ir.OpGEP && i == 0:
		s.work = append(s.work, user)
		return 0
	case op == ir.OpLoad && f.IsSimpleAccess(user), i == 1 && alias.IsTransfer(f, user):
		return read
	case op == ir.OpStore && i == 1 && f.IsSimpleAccess(user), i == 0 && alias.IsTransfer(f, user):
		return written
	}
	return escapes
}
