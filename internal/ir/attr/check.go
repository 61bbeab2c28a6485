package attr

import (
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// Checker enforces one target's refusals. It is safe for concurrent use, and a nil one refuses no function.
type Checker struct {
	target  Verdict // a mask
	refused ir.Attr
	strings []string // the refused string attributes
}

// NewChecker returns the checker for [X86], [Arm] or [PTX].
func NewChecker(target Verdict) *Checker {
	c := &Checker{target: target}
	for i := range attributes {
		if c.refuses(attributes[i].Verdict) {
			c.refused |= attributes[i].Attr
		}
	}
	for _, row := range &stringAttrs {
		if c.refuses(row.Verdict) {
			c.strings = append(c.strings, row.Name)
		}
	}
	return c
}

func (c *Checker) refuses(v Verdict) bool { return v.Is(Refused, c.target) }

// Module checks the flags, the named metadata and the attachments of variables. Its error is an *ir.Error.
func (c *Checker) Module(m *ir.Module) (err error) {
	defer ir.Catch(&err)
	for _, id := range m.Meta.Named("llvm.module.flags") {
		if fields := m.Meta.Node(id, nil).Fields; len(fields) == 3 && (fields[2].Kind != ir.MDInt || fields[2].Int != 0) {
			if i := rowNamed(flags[:], fields[1].Text); i >= 0 && c.refuses(flags[i].Verdict) {
				c.refuse(id.Pos(), "the module flag "+strconv.Quote(fields[1].Text))
			}
		}
	}
	for _, row := range &namedMetadata {
		if nodes := m.Meta.Named(row.Name); len(nodes) > 0 && c.refuses(row.Verdict) {
			c.refuse(nodes[0].Pos(), "!"+row.Name)
		}
	}
	for _, g := range m.Globals {
		if g.Kind != ir.GlobalFunction && g.Defined && !g.Library {
			c.attachments(g)
		}
	}
	return nil
}

// Checked remembers the sets of attributes that a worker has found acceptable. Its zero value is ready.
type Checked struct {
	sets [16]*ir.FuncAttrs
	next uint
}

// Func checks a function that is about to become code, and the calls that are left in it. It
// panics with an *ir.Error.
func (c *Checker) Func(f *ir.Func, checked *Checked) {
	if c == nil {
		return
	}
	g := f.Global
	c.attachments(g)
	c.signature(g.Pos, g.Conv, g.Attrs.Attr, g.Params)
	c.stringAttrs(g.Pos, g.Attrs, checked, false)
	for v := range ir.Value(f.NumValues()) {
		n := f.Node(v)
		if n.Op != ir.OpCall && n.Op != ir.OpInvoke && n.Op != ir.OpCallBr {
			continue
		}
		call, pos := f.Call(v), f.Sites[n.Origin].Pos
		c.signature(pos, call.Conv, 0, call.Args)
		for _, bundle := range call.Bundles {
			if i := rowNamed(bundles[:], bundle.Tag); i < 0 || c.refuses(bundles[i].Verdict) {
				if bundle.Tag == "funclet" {
					panic(ir.Errorf(pos, "%s", NoFunclets))
				}
				c.refuse(pos, "the operand bundle "+strconv.Quote(bundle.Tag))
			}
		}
		c.stringAttrs(pos, call.Site, checked, true)
		if callee := f.Callee(v); callee != nil && callee.Function != nil {
			c.stringAttrs(pos, callee.Attrs, checked, true)
		}
	}
}

// NoFunclets is the error for the exception handling of MSVC.
const NoFunclets = "funclet exception handling (catchswitch, catchpad, cleanuppad) is not supported; on Windows, use the triple x86_64-pc-windows-gnu"

func (c *Checker) refuse(pos ir.Pos, what string) {
	target := map[Verdict]string{X86: "x86-64", Arm: "AArch64", PTX: "NVPTX"}[c.target]
	panic(ir.Errorf(pos, "%s is not supported on %s", what, target))
}

func (c *Checker) attachments(g *ir.Global) {
	for _, attachment := range g.Attachments() {
		if i := rowNamed(kinds[:], attachment.Kind); i >= 0 && c.refuses(kinds[i].Verdict) {
			c.refuse(g.Pos, "!"+attachment.Kind)
		}
	}
}

func (c *Checker) signature(pos ir.Pos, conv ir.CallConv, stated ir.Attr, params []ir.ParamAttrs) {
	if conv != ir.ConvC && c.refuses(conventionVerdict(conv)) {
		c.refuse(pos, "the calling convention "+string(conv))
	}
	for i := range params {
		stated |= params[i].Attr
	}
	for i := 0; stated.Has(c.refused); i++ {
		if attributes[i].Attr.Has(stated & c.refused) {
			c.refuse(pos, "the attribute "+attributes[i].Name)
		}
	}
}

// stringAttrs checks the attributes of the function in hand, or of one that it calls.
func (c *Checker) stringAttrs(pos ir.Pos, attrs *ir.FuncAttrs, checked *Checked, isCallee bool) {
	if attrs == nil || len(attrs.Strings) == 0 {
		return
	}
	for _, known := range &checked.sets {
		if known == attrs {
			return
		}
	}
	acceptable := true
	for _, name := range c.strings {
		if value, ok := attrs.Strings[name]; ok && !asksNothing(name, value) {
			acceptable = false
			if !isCallee || bindsCaller(name) {
				c.refuse(pos, "the attribute "+strconv.Quote(name))
			}
		}
	}
	if acceptable {
		checked.sets[checked.next%uint(len(checked.sets))] = attrs
		checked.next++
	}
}
