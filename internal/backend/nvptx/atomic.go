package nvptx

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// From sm_70 on, an access states its ordering and scope, and seq_cst is a fence.sc before an
// acquire or a release. Earlier processors have only volatile accesses between membars.

// hasMemoryModel reports whether instructions take orderings.
func (g *generator) hasMemoryModel() bool { return g.has(70, 60) }

// relax drops the ordering of an atomicrmw, and the system's scope, as -nvptx-relaxed-atomics asks.
func relax(f *ir.Func, v ir.Value) {
	mem := f.Node(v).Mem().WithOrdering(ir.Monotonic)
	if mem.Scope() == 0 {
		device, _ := f.ScopeNamed("device")
		mem = mem.WithScope(device)
	}
	f.Node(v).Aux = uint64(mem)
}

// scope returns the modifier for the threads that an operation synchronises with, or "" if only its own.
func (g *generator) scope(mem ir.Mem) string {
	switch name := g.ScopeName(mem.Scope()); name {
	case "":
		return ".sys"
	case "device":
		return ".gpu"
	case "cluster":
		g.require("the cluster scope", level{sm: 90, ptx: 78})
		return ".cluster"
	case "block":
		return ".cta"
	case "singlethread":
		return ""
	default:
		g.Refuse("unknown synchronisation scope %q; use singlethread, block, cluster or device, or none for the system", name)
		return ""
	}
}

func (g *generator) fence(mem ir.Mem) {
	switch scope := g.scope(mem); {
	case scope == "":
	case !g.hasMemoryModel() && scope == ".gpu":
		g.emit(g.spell("membar.gl"))
	case !g.hasMemoryModel():
		g.emit(g.spell("membar", scope))
	case mem.Ordering() == ir.SeqCst:
		g.emit(g.spell("fence.sc", scope))
	default:
		g.emit(g.spell("fence.acq_rel", scope))
	}
}

// isOrdered reports whether other threads can tell how an access is ordered.
func (g *generator) isOrdered(mem ir.Mem) bool {
	space := mem.Space()
	return mem.Ordering() != ir.NotAtomic && space != local && space != constant && space != param && g.scope(mem) != ""
}

// beginAccess emits any fence that must precede a load or store, and returns its modifiers. strong is
// the ordering that it takes if it is more than monotonic.
func (g *generator) beginAccess(mem ir.Mem, strong string) (m modifiers) {
	space, ordering := mem.Space(), mem.Ordering()
	m.space = g.spaceName(space)
	if mem.IsSimple() || space == local || space == constant || space == param {
		return m
	}
	g.fenceBefore(mem)
	switch {
	case !g.isOrdered(mem) && !mem.Has(ir.MemVolatile):
	case !g.isOrdered(mem) || !g.hasMemoryModel() || ordering <= ir.Monotonic && mem.Has(ir.MemVolatile):
		m.ordering = ".volatile"
	case ordering <= ir.Monotonic:
		m.ordering, m.scope = ".relaxed", g.scope(mem)
	default:
		m.ordering, m.scope = strong, g.scope(mem)
	}
	return m
}

func (g *generator) fenceBefore(mem ir.Mem) {
	if ordering := mem.Ordering(); g.isOrdered(mem) && (ordering == ir.SeqCst || ordering.Releases() && !g.hasMemoryModel()) {
		g.fence(mem)
	}
}

// endAccess emits any fence that must follow an access that reads.
func (g *generator) endAccess(mem ir.Mem) {
	if mem.Ordering().Acquires() && !g.hasMemoryModel() && g.isOrdered(mem) {
		g.fence(mem)
	}
}

// emitAtom emits an atom between its fences.
func (g *generator) emitAtom(mem ir.Mem, operation, t string, operands ...mir.Operand) {
	g.checkWritable(mem.Space())
	g.fenceBefore(mem)
	ordering, scope := "", g.scope(mem)
	if g.hasMemoryModel() && scope != "" {
		ordering = [...]string{ir.Acquire: ".acquire", ir.Release: ".release", ir.AcqRel: ".acq_rel", ir.SeqCst: ".acquire"}[mem.Ordering()]
	}
	// The default is a relaxed operation in the device's scope, which is all that can reach shared memory.
	if g.sm < 60 || ordering == "" && (scope == ".gpu" || mem.Space() == shared) {
		scope = ""
	}
	if ordering == "" && scope != "" && g.hasMemoryModel() {
		ordering = ".relaxed"
	}
	shape := [...]string{3: " \t#, [#], #", 4: " \t#, [#], #, #"}[len(operands)]
	g.emit(g.spell("atom", ordering, scope, g.spaceName(mem.Space()), operation, t, shape), operands...)
	g.endAccess(mem)
}

var atomicOperations = [...]struct {
	name string
	kind kind
}{
	ir.RMWXchg: {".exch", untyped}, ir.RMWAdd: {".add", unsigned}, ir.RMWSub: {".add", unsigned},
	ir.RMWAnd: {".and", untyped}, ir.RMWOr: {".or", untyped}, ir.RMWXor: {".xor", untyped},
	ir.RMWMax: {".max", signed}, ir.RMWMin: {".min", signed}, ir.RMWUMax: {".max", unsigned}, ir.RMWUMin: {".min", unsigned},
	ir.RMWFAdd: {".add", floating}, ir.RMWUIncWrap: {".inc", unsigned}, ir.RMWUDecWrap: {".dec", unsigned},
}

func (g *generator) atomicRMW(v ir.Value) {
	mem, t := g.Node(v).Mem(), g.Type(v)
	if mem.Size() == 16 {
		g.wideAtom(v, mem, ".exch")
		return
	}
	row, x := atomicOperations[mem.RMW()], g.source(g.Arg(v, 1))
	if mem.RMW() == ir.RMWSub {
		x = g.compute(g.Class(t), g.spell("neg", typeOf(signed, t)), x)
	}
	if t.Bits() == 16 {
		row.name = ".add.noftz"
	}
	g.emitAtom(mem, row.name, typeOf(row.kind, t), g.Def(v), g.address(g.Arg(v, 0), mem.Space()), x)
}

func (g *generator) compareExchange(v ir.Value) {
	mem := g.Node(v).Mem()
	switch success, failure := mem.Ordering(), mem.FailureOrdering(); {
	case success == ir.Release && failure == ir.Acquire:
		mem = mem.WithOrdering(ir.AcqRel)
	case failure > success:
		mem = mem.WithOrdering(failure)
	}
	if mem.Size() == 16 {
		g.wideAtom(v, mem, ".cas")
		return
	}
	g.emitAtom(mem, ".cas", bitsOf(g.Type(v)), g.Def(v), g.address(g.Arg(v, 0), mem.Space()), g.source(g.Arg(v, 1)), g.source(g.Arg(v, 2)))
}

// wideAtom selects an operation on 128 bits, each of whose values comes as two halves.
func (g *generator) wideAtom(v ir.Value, mem ir.Mem, operation string) {
	g.require("an atomic operation on 128 bits", level{sm: 90, ptx: 83})
	if mem.Scope() == 0 {
		g.require("an atomic operation on 128 bits in the system's scope", level{sm: 90, ptx: 84})
	}
	old := g.Code.NewVReg(word128)
	operands := append(make([]mir.Operand, 0, 4), mir.Def(old), g.address(g.Arg(v, 0), mem.Space()))
	for halves := range slices.Chunk(g.Args(v)[1:], 2) {
		whole := g.Code.NewVReg(word128)
		g.join(whole, g.Use(halves[0]), g.Use(halves[1]))
		operands = append(operands, mir.Use(whole))
	}
	g.emitAtom(mem, operation, ".b128", operands...)
	g.unpack(mir.Use(old), g.Results(v, 2), 64)
}
