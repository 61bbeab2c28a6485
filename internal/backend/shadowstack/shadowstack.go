// Package shadowstack lowers llvm.gcroot, gcread and gcwrite, for functions with gc "shadow-stack".
//
// A function's roots move into one frame, which is on a list for as long as the function runs. A
// collector walks that list from the variable llvm_gc_root_chain, whose layout is LLVM's:
//
//	struct Map   { int32_t roots, described; const void *metadata[described]; };
//	struct Frame { struct Frame *next; const struct Map *map; void *roots[]; };
//
// Lowering comes before the optimiser, which then sees only memory that escapes.
package shadowstack

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

const (
	strategy  = "shadow-stack"
	chainName = "llvm_gc_root_chain"
)

// Stack holds the globals that lowering refers to. Workers share it.
type Stack struct {
	module *ir.Module
	chain  *ir.Global
	maps   map[*ir.Global]*ir.Global // for each function that has roots
}

// Prepare adds the chain and the maps to a module, and gives the personality routine of that name to
// each function that needs one. It skips a body that read fails on. Faults unwind as an *ir.Error.
func Prepare(m *ir.Module, personality string, read func(*ir.Global, *ir.Func) error) *Stack {
	s := &Stack{module: m, maps: map[*ir.Global]*ir.Global{}}
	var f ir.Func
	for _, g := range m.Globals {
		if g.Function == nil || !g.Defined {
			continue
		}
		switch g.GC {
		case "", "statepoint-example", "coreclr": // these have no tables without statepoints
			continue
		case strategy:
		default:
			panic(ir.Errorf(g.Pos, "the garbage collector %q is not supported; use %q", g.GC, strategy))
		}
		if s.defineChain(g.Pos); read(g, &f) != nil {
			continue
		}
		if roots := rootsOf(&f); len(roots) > 0 {
			s.maps[g] = s.addMap(&f, roots)
			if g.Personality == ir.NoValue && len(unwindingCalls(&f)) > 0 {
				g.Personality = m.Consts.GlobalAddr(s.declare(personality, g.Pos))
			}
		}
	}
	return s
}

func (s *Stack) add(g *ir.Global) *ir.Global {
	g.ID = ir.GlobalID(len(s.module.Globals))
	s.module.Globals, s.module.ByName[g.Name] = append(s.module.Globals, g), g
	return g
}

// defineChain gives the chain a weak definition, unless the module has its own.
func (s *Stack) defineChain(pos ir.Pos) {
	g := s.module.ByName[chainName]
	switch {
	case g == nil:
		g = s.add(&ir.Global{Name: chainName, Pos: pos})
	case g.Function != nil || g.Constant || g.Space != 0:
		panic(ir.Errorf(g.Pos, "@%s must be a variable that holds a pointer", chainName))
	}
	if s.chain = g; !g.Defined && g.DLLStorage == "" {
		g.Defined, g.Linkage, g.Type, g.Init = true, ir.Weak, ir.Ptr, s.module.Consts.Zero(ir.Ptr)
	}
}

func (s *Stack) declare(name string, pos ir.Pos) *ir.Global {
	if g := s.module.ByName[name]; g != nil {
		return g
	}
	return s.add(&ir.Global{
		Kind: ir.GlobalFunction, Name: name, Pos: pos, Type: s.module.Types.Func(ir.I32, nil, true),
		Function: &ir.Function{Attrs: &ir.FuncAttrs{}},
	})
}

func (s *Stack) addMap(f *ir.Func, roots []root) *ir.Global {
	consts := &s.module.Consts
	members, types := make([]ir.Value, 2), []ir.Type{ir.I32, ir.I32}
	for _, r := range roots {
		if r.metadata != ir.NoValue {
			members, types = append(members, consts.Import(f, r.metadata)), append(types, f.Type(r.metadata))
		}
	}
	members[0], members[1] = consts.Const(ir.I32, uint64(len(roots))), consts.Const(ir.I32, uint64(len(members)-2))
	name, t := "__gc_"+f.Global.Name, s.module.Types.Struct(types...)
	for s.module.ByName[name] != nil {
		name += "_"
	}
	return s.add(&ir.Global{
		Name: name, Pos: f.Global.Pos, Defined: true, Linkage: ir.Internal, DSOLocal: true, Constant: true,
		Type: t, Init: consts.Aggregate(t, members),
	})
}

// root is an alloca that the collector is told of.
type root struct {
	alloca   ir.Value
	metadata ir.Value // NoValue for null
}

// rootsOf lists the roots in the order of the frame: those with metadata first.
func rootsOf(f *ir.Func) []root {
	var described, plain []root
	seen := map[ir.Value]bool{}
	for _, call := range instructions(f, func(v ir.Value) bool { return f.IntrinsicOf(v) == "gcroot" }) {
		r := root{alloca: f.Arg(call, 0), metadata: f.Arg(call, 1)}
		for steps := f.NumValues(); steps > 0 && keepsAddress(f, r.alloca); steps-- { // dead code may hold a cycle
			r.alloca = f.Arg(r.alloca, 0)
		}
		if f.Op(r.alloca) != ir.OpAlloca || !isOne(f, f.Arg(r.alloca, 0)) || !f.IsConstant(r.metadata) {
			panic(f.Errorf(f.Node(call).Origin, "llvm.gcroot takes an alloca of one object, and a constant"))
		}
		switch {
		case seen[r.alloca]:
		case f.IsZero(r.metadata):
			plain = append(plain, root{alloca: r.alloca})
		default:
			described = append(described, r)
		}
		seen[r.alloca] = true
	}
	return append(described, plain...)
}

func keepsAddress(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op == ir.OpBitcast || op == ir.OpAddrSpaceCast ||
		op == ir.OpGEP && !slices.ContainsFunc(f.Args(v)[1:], func(index ir.Value) bool { return !f.IsZero(index) })
}

func isOne(f *ir.Func, v ir.Value) bool {
	n, ok := f.ConstBits(v)
	return ok && n == 1
}

func instructions(f *ir.Func, wanted func(ir.Value) bool) (list []ir.Value) {
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			if wanted(v) {
				list = append(list, v)
			}
		}
	}
	return list
}
