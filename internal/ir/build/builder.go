// Package build is what the readers share, so that they give the same IR. A [Unit] takes the types,
// globals and attributes of one input. A [Builder] assembles a function from instructions that arrive in
// source order: it computes result types, matches phis to edges, and brings intrinsics and debug
// records into their current form.
//
// It checks only what it must to build a node; package verify checks the rest. Faults are reported
// by panicking with an *ir.Error.
package build

import "github.com/gollc/gollc/internal/ir"

// Builder is one worker's workspace. Its zero value is ready.
type Builder struct {
	ir.Builder
	KeepText  bool
	SkipFacts bool // nothing will read them

	incoming []ir.Block // the labels of all phis, one after another
	phis     []phi
	markers  []ir.Value // of lifetimes
	edges    edgeMatcher
	types    []ir.Type
	fields   []ir.MDField
	numbers  numberCache

	records      []pendingRecord
	recordValues []ir.Value
	assignments  map[ir.MD]ir.Value // by DIAssignID

	hasScopes, declaresScopes bool
}

// Start resets f to hold the body of g.
func (b *Builder) Start(f *ir.Func, m *ir.Module, g *ir.Global) {
	f.Reset(m, g)
	b.Builder = ir.Builder{Func: f}
	b.incoming, b.phis, b.markers = b.incoming[:0], b.phis[:0], b.markers[:0]
	b.records, b.recordValues, b.assignments = b.records[:0], b.recordValues[:0], nil
	b.hasScopes, b.declaresScopes = false, false
}

// StartBlock gives a block the next place in the function and directs instructions to it.
func (b *Builder) StartBlock(block ir.Block) {
	b.Order = append(b.Order, block)
	b.At = block
}

// StartInstr begins the instruction at pos.
func (b *Builder) StartInstr(pos ir.Pos) { b.Origin = b.NewSite(ir.Site{Pos: pos}) }

// Pos returns the position of the current instruction.
func (b *Builder) Pos() ir.Pos { return b.Sites[b.Origin].Pos }

func (b *Builder) fail(format string, args ...any) { panic(b.Errorf(b.Origin, format, args...)) }

// Instr adds an instruction.
func (b *Builder) Instr(op ir.Op, t ir.Type, aux uint64, flags ir.Flags, args ...ir.Value) ir.Value {
	v := b.Emit(op, t, aux, args...)
	b.Node(v).Flags = flags
	return v
}

// Resolve puts v in the place of the node that was reserved for it when it was used before its definition.
func (b *Builder) Resolve(placeholder, v ir.Value) {
	b.ReplaceUses(placeholder, v)
	b.Node(placeholder).Aux = uint64(v)
}

// IsResolved reports whether [Builder.Resolve] has been called for a placeholder.
func (b *Builder) IsResolved(placeholder ir.Value) bool { return b.Node(placeholder).Aux != 0 }

// defined returns v, or the value that took its place if it is a placeholder.
func (b *Builder) defined(v ir.Value) ir.Value {
	if n := b.Node(v); n.Op == ir.OpInvalid {
		return ir.Value(n.Aux)
	}
	return v
}

// Operation adds an instruction without effects whose type follows from its arguments.
func (b *Builder) Operation(op ir.Op, aux uint64, flags ir.Flags, args ...ir.Value) ir.Value {
	return b.Instr(op, ResultType(b.Func, op, aux, args, b.Pos()), aux, flags, args...)
}

// Convert adds a cast. Typed pointers leave many casts of a pointer to its own type, which are
// dropped unless the text is kept or x is yet to be defined.
func (b *Builder) Convert(op ir.Op, t ir.Type, flags ir.Flags, x ir.Value) ir.Value {
	if n := b.Node(x); op == ir.OpBitcast && n.Type == t && t.IsPtr() && n.Op != ir.OpInvalid && !b.KeepText {
		return x
	}
	return b.Instr(op, t, 0, flags, x)
}

// Shuffle adds a shufflevector.
func (b *Builder) Shuffle(x, y, mask ir.Value) ir.Value {
	t, aux := shuffleMask(b.Func, x, mask, b.Pos())
	return b.Instr(ir.OpShuffle, t, aux, 0, x, y)
}

// Alloca adds an alloca of count elements, or of one if count is NoValue. Unless aligned is set, it
// works out the alignment.
func (b *Builder) Alloca(t ir.Type, count ir.Value, align ir.Align, aligned bool, space ir.AddrSpace) ir.Value {
	if count == ir.NoValue {
		count = b.Const(ir.I32, 1)
	}
	if !aligned {
		align = b.Module.PreferredAlign(t)
	}
	return b.Instr(ir.OpAlloca, ir.Pointer(space), ir.AllocaAux(t, align), 0, count)
}

// MarkAlloca gives an alloca the keywords that only the printer needs.
func (b *Builder) MarkAlloca(v ir.Value, inAlloca, swiftError bool) {
	switch {
	case !b.KeepText:
	case inAlloca && swiftError:
		b.NotesOn(v).Keywords = "inalloca swifterror"
	case inAlloca:
		b.NotesOn(v).Keywords = "inalloca"
	case swiftError:
		b.NotesOn(v).Keywords = "swifterror"
	}
}

// CheckClause checks a clause of a landingpad.
func (b *Builder) CheckClause(clause ir.Value, isFilter bool, pos ir.Pos) {
	if !b.IsConstant(clause) || b.Op(clause) == ir.OpInvalid || isFilter != (Composite(b.Module, b.Type(clause), ir.FormArray) != nil) {
		panic(ir.Errorf(pos, "a filter takes a constant array, and a catch takes any other constant"))
	}
}

// Access adds a load, store, atomicrmw or cmpxchg. Unless aligned is set, it works out the
// alignment that mem lacks. Only a load needs t.
func (b *Builder) Access(op ir.Op, t ir.Type, mem ir.Mem, aligned bool, args ...ir.Value) ir.Value {
	m, accessed := b.Module, t
	switch op {
	case ir.OpStore:
		accessed, t = b.Type(args[0]), ir.Void
	case ir.OpAtomicRMW:
		accessed = b.Type(args[1])
		t = accessed
	case ir.OpCmpXchg:
		accessed = b.Type(args[1])
		t = m.Types.Struct(accessed, ir.I1)
	}
	switch {
	case aligned:
	case op == ir.OpAtomicRMW || op == ir.OpCmpXchg:
		mem = mem.WithAlign(ir.AlignOfBytes(m.StoreSize(accessed)))
	case mem.Ordering() != ir.NotAtomic:
		b.fail("an atomic %s must state its alignment", op)
	default:
		mem = mem.WithAlign(m.AlignOf(accessed))
	}
	return b.Instr(op, t, uint64(mem), 0, args...)
}

// Scope returns the number of a synchronisation scope.
func (b *Builder) Scope(name string) ir.Scope {
	scope, ok := b.ScopeNamed(name)
	if !ok {
		b.fail("a function can name at most %d synchronisation scopes", ir.MaxScopes)
	}
	return scope
}

// Finish completes the function.
func (b *Builder) Finish() {
	b.matchPhis()
	b.placeRecords()
	b.attachMarkers()
	b.confineScopes()
	if b.KeepText {
		b.expandOldExpressions()
	}
}
