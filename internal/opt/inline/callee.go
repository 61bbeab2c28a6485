package inline

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Callee is a body as the inliner sees it. Workers share it, so it never changes.
type Callee struct {
	// Body has its blocks in reverse postorder.
	Body *ir.Packed
	// Size counts the instructions that cost something, and a call as several.
	Size int
	// Obstacle says why it can never be inlined, or is "".
	Obstacle string

	personality   ir.Value
	numScopes     int
	frameBytes    int64
	isStraight    bool // it has no conditional branch
	hasPads       bool
	passesVectors bool
	isUnique      bool // it makes a call that must not be duplicated
	params        []param
}

// param says what a caller gains by knowing an argument.
type param struct {
	decides  bool // a constant would fold something
	accesses int  // that would go if it pointed to a local
}

// Measure describes a function, and keeps its body.
func Measure(f *ir.Func, packer *ir.Packer) Callee {
	c := Callee{Body: packer.Pack(f), numScopes: len(f.Scopes), personality: f.Global.Personality, isStraight: true}
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			c.Size += sizeOf(f, v)
			if !f.Op(v).IsPure() || f.Op(v) == ir.OpAlloca {
				c.Obstacle = cmp.Or(c.Obstacle, c.note(f, v))
			}
		}
	}
	if c.Obstacle == "" && c.Size <= MaxSize {
		c.params = make([]param, len(f.Params))
		for i, v := range f.Params {
			c.params[i] = describeParam(f, v)
		}
	}
	return c
}

// note accounts for one instruction, and returns why it cannot move to another function, or "".
func (c *Callee) note(f *ir.Func, v ir.Value) string {
	switch op := f.Op(v); op {
	case ir.OpAlloca:
		size, ok := alias.ObjectSize(f, v)
		c.frameBytes += size
		if !ok || f.Node(v).Block != f.Entry() {
			return "the callee has a dynamic alloca"
		}
	case ir.OpIndirectBr, ir.OpCallBr, ir.OpCatchSwitch, ir.OpCatchPad, ir.OpCleanupPad:
		return "the callee has control flow that cannot be copied"
	case ir.OpLandingPad, ir.OpResume:
		c.hasPads = true
	case ir.OpCondBr, ir.OpSwitch:
		c.isStraight = false
	case ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
		call := f.Call(v)
		if f.LooksAtFrame(v) {
			return "the callee looks at its own frame"
		}
		if call.Tail == ir.MustTail || call.Has(ir.AttrReturnsTwice) || len(call.Bundles) > 0 && op != ir.OpIntrinsic || f.Type(v) == ir.Token {
			return "the callee makes a call that must stay in it"
		}
		if op != ir.OpIntrinsic && f.Callee(v) == f.Global {
			return "the callee is recursive"
		}
		c.isUnique = c.isUnique || call.Has(ir.AttrNoDuplicate)
		isWide := func(x ir.Value) bool {
			return f.Type(x).TotalBits() > 128 || f.Type(x).IsComposite() && f.Op(v) != ir.OpIntrinsic && x != v
		}
		c.passesVectors = c.passesVectors || op != ir.OpIntrinsic && (isWide(v) || slices.ContainsFunc(f.Args(v), isWide))
	}
	return ""
}

// callPenalty is what a call costs beyond its instructions, in the registers that it takes away.
const callPenalty = 5

// callSize returns the size of a call and of passing its arguments.
func callSize(f *ir.Func, call ir.Value) int { return callPenalty + len(f.Args(call)) }

func sizeOf(f *ir.Func, v ir.Value) int {
	switch f.Op(v) {
	case ir.OpPhi, ir.OpBr, ir.OpRet, ir.OpUnreachable, ir.OpAlloca, ir.OpTrunc, ir.OpBitcast, ir.OpPtrToInt, ir.OpIntToPtr,
		ir.OpExtractValue, ir.OpInsertValue, ir.OpFreeze:
		return 0
	case ir.OpGEP:
		if _, isOffset := alias.Step(f, v); isOffset {
			return 0
		}
	case ir.OpICmp:
		if f.HasOneUse(v) && f.IntrinsicOf(f.FirstUser(v)) == ir.Assume {
			return 0
		}
	case ir.OpSwitch:
		return 2 + len(f.Args(v))
	case ir.OpCall, ir.OpInvoke:
		if f.Op(f.Arg(v, 0)) != ir.OpInlineAsm {
			return callSize(f, v)
		}
	case ir.OpIntrinsic:
		if f.IsMarker(v) {
			return 0
		} else if alias.IsTransfer(f, v) {
			return 4
		}
	}
	return 1
}

func describeParam(f *ir.Func, v ir.Value) (p param) {
	escapes := false
	visit := func(user ir.Value, i int) {
		if f.IsSimpleAccess(user) && i == len(f.Args(user))-1 || alias.IsTransfer(f, user) && f.IsConstant(f.Arg(user, 2)) {
			p.accesses++
		} else if f.Op(user) != ir.OpICmp {
			escapes = true
		}
	}
	for user, i := range f.Uses(v) {
		op := f.Op(user)
		p.decides = p.decides || op.IsPure() && op != ir.OpGEP || edit.IsConditional(op) || op.IsCall() && i == 0
		if _, isOffset := alias.Step(f, user); !isOffset {
			visit(user, i)
			continue
		}
		for access, k := range f.Uses(user) {
			visit(access, k)
		}
	}
	if escapes {
		p.accesses = 0
	}
	return p
}

// KeepNoAlias notes on each access which noalias parameter it is based on, so that the loops of f still
// know after they are inlined.
func KeepNoAlias(f *ir.Func, aliases *alias.Analysis) {
	const maxRoots = 200
	isRoot := func(v ir.Value) bool {
		return f.Op(v) == ir.OpParam && f.Node(v).Aux < maxRoots && f.Global.Params[f.Node(v).Aux].Has(ir.AttrNoAlias) && f.NumUses(v) > 0
	}
	if !slices.ContainsFunc(f.Params, isRoot) {
		return
	}
	aliases.Reset(f)
	mayEscape := slices.ContainsFunc(f.Params, func(v ir.Value) bool { return isRoot(v) && aliases.Escapes(v) })
	entry := edit.AtEntry(f)
	start := intrinsic.Emit(&entry, ir.ScopeDecl, ir.Void)
	instance := f.NewInstance(start)
	f.SetFacts(start, ir.Facts{Aliasing: ir.Aliasing{Instance: instance}})
	for v := range ir.Value(f.NumValues()) {
		if !f.IsSimpleAccess(v) {
			continue
		}
		address, _ := f.Accessed(v)
		root := ir.OtherRoot
		switch object := alias.ObjectOf(f, address); {
		case isRoot(object):
			root = ir.FirstRoot + ir.Root(f.Node(object).Aux)
		case f.Op(object) == ir.OpAlloca || f.Op(object) == ir.OpGlobal || f.Op(object) == ir.OpParam:
		case f.Op(object) != ir.OpLoad && f.Op(object) != ir.OpCall && f.Op(object) != ir.OpInvoke || mayEscape:
			continue
		}
		facts := *f.Facts(v)
		facts.Aliasing = ir.Aliasing{TBAA: facts.TBAA, Instance: instance, Root: root, Speculated: facts.Speculated}
		f.SetFacts(v, facts)
	}
}
