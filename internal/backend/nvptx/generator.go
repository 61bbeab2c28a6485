package nvptx

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/debuginfo"
	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/text"
	"github.com/gollc/gollc/internal/opt/sroa"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag/combine"
)

// generator is one worker's workspace. Its embedded Selector is set only from selection on.
type generator struct {
	*unit
	*backend.Selector
	combine.Defaults

	// Of the function being compiled.
	self   *ir.Global
	kernel bool
	ftz    bool // float arithmetic flushes subnormal numbers to zero

	spaces    spaceFinder
	promoter  sroa.Pass
	work      []ir.Value
	addresser addresser
	merger    merger
	text      text.Writer // what forms refer to
	list      []mir.Operand
	sources   []source // of the intrinsic being selected
	wanted    []mir.VReg
	passages  []passage // of the call being selected
	asms      []asmStatement
	depot     uint64 // bytes of local variables
	calls     uint64 // the indirect ones so far, which number their prototypes

	intrinsics  map[ir.IntrinsicID]*intrinsic
	constraints map[string]*inlineasm.Constraints

	late      []backend.LatePass
	coalescer coalescer
	positions []uint32 // by BlockID: its index in the order
	rolled    []bool   // by BlockID: the head of a loop that must not be unrolled
	usesFrame bool
	numbers   []uint32 // by VReg, within its class
	counts    [numClasses]uint32

	out   text.Writer
	code  *mir.Func
	lines lines
}

// NewGenerator returns a worker's workspace.
func (u *unit) NewGenerator() backend.Generator {
	g := &generator{
		unit: u, intrinsics: map[ir.IntrinsicID]*intrinsic{}, constraints: map[string]*inlineasm.Constraints{},
		lines: lines{Locator: debuginfo.Locator{Module: u.files}},
	}
	g.late = g.latePasses()
	return g
}

// Canonicalize does what must come before inlining.
func (g *generator) Canonicalize(f *ir.Func) {
	if !f.MayContain(ir.OpCall, ir.OpIntrinsic, ir.OpSin, ir.OpCos, ir.OpFRem, ir.OpAtomicRMW) {
		return
	}
	for v := range ir.Value(f.NumValues()) {
		switch f.Op(v) {
		case ir.OpCall:
			g.reflect(f, v)
		case ir.OpIntrinsic:
			if !isNVVM(f.Call(v).Intrinsic) {
				g.callLibdevice(f, v)
			} else if !g.reflect(f, v) && !g.upgrade(f, v) {
				g.describe(f.Call(v))
				g.bound(f, v)
			}
		case ir.OpSin, ir.OpCos, ir.OpFRem:
			g.callLibdevice(f, v)
		case ir.OpAtomicRMW:
			if g.options.RelaxedAtomics {
				relax(f, v)
			}
		}
	}
}

// Begin lowers what needs the types of pointers, or new blocks.
func (g *generator) Begin(f *ir.Func) {
	g.self, g.kernel = f.Global, g.symbols[f.Global.ID].kernel
	g.ftz = flushes(f.Global)
	if f.Global.Prefix != ir.NoValue || f.Global.Prologue != ir.NoValue || f.Global.GC != "" {
		panic(f.Errorf(0, "PTX has no prefix data, prologue data or garbage collection"))
	}
	g.lower(f)
	if !g.options.Optimizes(f.Global) {
		g.receiveByValue(f, nil)
		g.spaces.run(f, g.kernel)
	}
}

// ImproveSource ends what Begin began, with the rewrites that come in between.
func (g *generator) ImproveSource(f *ir.Func, control *rewrite.Control) {
	if g.receiveByValue(f, control) {
		g.promoter.Run(f, control, sroa.Final)
	}
	formMinMax(f, control)
	g.spaces.run(f, g.kernel)
}

// ImproveSelection leaves that to ptxas.
func (*generator) ImproveSelection(*mir.Func) {}

// Machine is nil, since ptxas allocates the registers.
func (*generator) Machine() *mir.Machine { return nil }
