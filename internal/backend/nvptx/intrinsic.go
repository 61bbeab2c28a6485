package nvptx

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/nvptx/nvvm"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
	"github.com/gollc/gollc/internal/suggest"
)

// intrinsic is what a worker remembers of a name.
type intrinsic struct {
	forms []*nvvm.Intrinsic
	// The function type that was last checked, and the form that suits it.
	checked ir.Type
	form    *nvvm.Intrinsic
}

func (g *generator) lookUp(id ir.IntrinsicID) *intrinsic {
	in := g.intrinsics[id]
	if in == nil {
		in = &intrinsic{forms: slices.Collect(nvvm.Lookup(string(id)))}
		g.intrinsics[id] = in
	}
	return in
}

func isNVVM(id ir.IntrinsicID) bool { return strings.HasPrefix(string(id), "nvvm.") }

// describe gives a call of an NVVM intrinsic its true effects. A declaration may state none, or too
// few: LLVM's do not say that mma is convergent.
func (g *generator) describe(call *ir.Call) {
	forms := g.lookUp(call.Intrinsic).forms
	if len(forms) == 0 {
		return
	}
	effects, memory := forms[0].Effects, ir.Effects(0)
	if effects&nvvm.Reads != 0 {
		memory |= ir.Reads
	}
	if effects&nvvm.Writes != 0 {
		memory |= ir.Writes
	}
	if effects&nvvm.Stateful != 0 {
		memory |= ir.OnHidden
	}
	call.Attr = call.Attr&^(ir.AttrReadNone|ir.AttrReadOnly|ir.AttrWillReturn|ir.AttrConvergent) | memory.Attr()
	call.Behavior = ir.Behavior{Excluded: ^memory, Hints: call.Hints&ir.HintNoMerge | ir.HintNoFree | ir.HintNoCallback}
	if effects&nvvm.Convergent != 0 {
		call.Attr |= ir.AttrConvergent
	}
	if effects&nvvm.MayStop == 0 {
		call.Attr |= ir.AttrWillReturn
	}
	if effects&nvvm.Stops != 0 {
		call.Attr |= ir.AttrNoReturn
	}
	if effects == 0 {
		call.Hints |= ir.HintSpeculatable | ir.HintNoSync
	}
}

// registersOf returns how many of an instruction's operands a part fills, and their width.
func registersOf(part sdag.Part) (count, width int) {
	if part.Type == floatPair {
		return 2, 32
	}
	return 1, part.Type.TotalBits()
}

// suits reports whether the parts of a call are what an intrinsic takes or gives.
func suits(wanted []nvvm.Operand, parts []sdag.Part) bool {
	for _, part := range parts {
		count, width := registersOf(part)
		if len(wanted) < count {
			return false
		}
		switch o, t := wanted[count-1], part.Member; o.Kind {
		case nvvm.Immediate:
			if !t.IsInt() || t.IsVector() {
				return false
			}
		case nvvm.Address:
			// A block's shared memory is a window of its cluster's.
			space, _ := spaceSuffix(t.AddrSpace())
			if !t.IsPtr() || t.IsVector() || space != o.Space && space+"::cluster" != o.Space {
				return false
			}
		default:
			if o.Bits != width {
				return false
			}
		}
		wanted = wanted[count:]
	}
	return len(wanted) == 0
}

// chooseForm refuses a call that does not suit its intrinsic or the target.
func (g *generator) chooseForm(id ir.IntrinsicID, sig *sdag.Signature) *nvvm.Intrinsic {
	forms := g.lookUp(id).forms
	if len(forms) == 0 {
		g.Refuse("llvm.%s is not supported on NVPTX%s", id, suggest.Hint("llvm."+string(id), nvvm.Names()))
	}
	i := slices.IndexFunc(forms, func(in *nvvm.Intrinsic) bool {
		return suits(in.Operands[:in.NumResults], sig.Results) && suits(in.Operands[in.NumResults:], sig.Args)
	})
	if in := forms[0]; i < 0 {
		g.Refuse("llvm.%s has the wrong type: it takes %v and returns %v", id, in.Operands[in.NumResults:], in.Operands[:in.NumResults])
	}
	g.requireFor(id, forms[i].Need)
	name := strings.TrimPrefix(string(id), "nvvm.")
	if strings.HasPrefix(name, "shfl.") && !strings.HasPrefix(name, "shfl.sync.") && g.namesLanes() {
		g.Refuse("llvm.%s does not exist from sm_70 and PTX 6.4 on; use its .sync form", id)
	}
	if (strings.HasPrefix(name, "tex.") || strings.HasPrefix(name, "tld4.")) && !strings.Contains(name, ".unified.") {
		g.hasSamplers.Store(true)
	}
	return forms[i]
}

func (g *generator) requireFor(id ir.IntrinsicID, need nvvm.Need) {
	if why := g.demandAny(need); why != "" {
		g.Refuse("llvm.%s %s", id, why)
	}
}

// source is where an operand of an intrinsic comes from or goes.
type source struct {
	value   ir.Value // an argument that nothing has asked for yet, or NoValue
	t       ir.Type  // of the argument in the source
	operand mir.Operand
}

func (g *generator) intrinsic(v ir.Value) {
	call, sig := g.Call(v), g.Signature(v)
	in := g.lookUp(call.Intrinsic)
	if in.checked != call.Type {
		in.form, in.checked = g.chooseForm(call.Intrinsic, sig), call.Type
	}
	results := g.Results(v, len(sig.Results))
	g.gatherSources(v, in.form, results)

	operands, start := g.list[:0], g.beginForm()
	for _, piece := range in.form.Code {
		if piece.If != nvvm.None && g.sources[piece.If].operand.Imm != piece.Equals {
			continue
		}
		if piece.Need != "" {
			g.requireFor(call.Intrinsic, piece.Need)
		}
		g.text.Str(piece.Text)
		if piece.Operand != nvvm.None {
			g.text.Byte('#')
			operands = append(operands, mir.Operand{ID: uint32(piece.Operand)})
		}
	}
	code := g.endForm(start)
	for i, o := range operands { // only now, since making one may spell an instruction
		operands[i] = g.operandFrom(&g.sources[o.ID], in.form.Operands[o.ID].Kind)
	}
	g.emit(code, operands...)
	g.list = operands
	g.packResults(sig.Results, results)
}

// gatherSources fills g.sources, and checks the constants.
func (g *generator) gatherSources(v ir.Value, in *nvvm.Intrinsic, results []mir.VReg) {
	sig := g.Signature(v)
	g.sources = g.sources[:0]
	for i, r := range results {
		count, width := registersOf(sig.Results[i])
		for range count {
			if count > 1 || results[i] == mir.NoVReg {
				r = g.Code.NewVReg(classOfBits(width))
			}
			g.sources = append(g.sources, source{operand: mir.Def(r)})
		}
	}
	for i, arg := range g.Args(v) {
		switch part, wanted := &sig.Args[i], &in.Operands[len(g.sources)]; {
		case part.Type == floatPair:
			g.sources = append(g.sources, source{operand: g.lane(arg, 0)}, source{operand: g.lane(arg, 1)})
		case wanted.Kind == nvvm.Immediate:
			g.sources = append(g.sources, source{operand: g.immediate(arg, part, wanted)})
		default:
			g.sources = append(g.sources, source{value: arg, t: part.Member})
		}
	}
}

func (g *generator) immediate(arg ir.Value, part *sdag.Part, wanted *nvvm.Operand) mir.Operand {
	id, number := g.Call(g.Current()).Intrinsic, int64(g.Node(arg).Aux&part.Member.Mask())
	if g.Op(arg) != ir.OpConst {
		g.Refuse("argument %d of llvm.%s must be a constant", part.Param+1, id)
	}
	if number < wanted.Min || number > wanted.Max {
		g.Refuse("argument %d of llvm.%s must be from %d to %d", part.Param+1, id, wanted.Min, wanted.Max)
	}
	if number%wanted.Step != 0 {
		g.Refuse("argument %d of llvm.%s must be a multiple of %d", part.Param+1, id, wanted.Step)
	}
	return mir.Imm(number)
}

func (g *generator) operandFrom(s *source, kind nvvm.Kind) mir.Operand {
	switch {
	case s.value == ir.NoValue:
	case kind == nvvm.Address:
		s.operand = g.address(s.value, s.t.AddrSpace())
	case kind == nvvm.Integer && s.t.IsInt(), kind == nvvm.Float && s.t.IsFloat():
		s.operand = g.source(s.value)
	default:
		s.operand = g.Use(s.value)
	}
	s.value = ir.NoValue
	return s.operand
}

// packResults joins the results that an instruction gave lane by lane.
func (g *generator) packResults(parts []sdag.Part, results []mir.VReg) {
	sources := g.sources
	for i, r := range results {
		count, _ := registersOf(parts[i])
		if count > 1 && r != mir.NoVReg {
			g.join(r, mir.Use(sources[0].operand.VReg()), mir.Use(sources[1].operand.VReg()))
		}
		sources = sources[count:]
	}
}
