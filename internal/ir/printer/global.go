package printer

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// entity prints anything but a function's definition.
func (p *Printer) entity(m *ir.Module, g *ir.Global) *Body {
	p.start(m, &m.Consts)
	if g.Kind == ir.GlobalFunction {
		p.functionHeader(g, nil)
	} else {
		p.variable(g)
	}
	p.put("\n")
	return p.finish()
}

func (p *Printer) linkage(g *ir.Global) {
	p.wordIf(g.Linkage != ir.External || g.Kind == ir.GlobalVariable && !g.Defined, g.Linkage.String())
	implied := g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility && g.Linkage != ir.ExternWeak
	p.wordIf(g.DSOLocal && !implied, "dso_local")
	p.wordIf(g.Visibility != ir.DefaultVisibility, g.Visibility.String())
	p.word(g.DLLStorage)
}

// variable writes a variable, alias or ifunc.
func (p *Printer) variable(g *ir.Global) {
	p.global(g)
	p.put(" = ")
	p.linkage(g)
	p.wordIf(g.TLS == ir.GeneralDynamic, "thread_local")
	p.wordIf(g.TLS > ir.GeneralDynamic, "thread_local("+g.TLS.String()+")")
	p.word(g.UnnamedAddr.String())
	if g.Kind == ir.GlobalVariable {
		if g.Space != 0 {
			p.addrSpace(g.Space)
			p.put(" ")
		}
		p.wordIf(g.ExternallyInitialized, "externally_initialized")
		p.wordIf(g.Constant, "constant")
		p.wordIf(!g.Constant, "global")
		p.typ(g.Type)
		if g.Defined {
			p.put(" ")
			p.value(g.Init)
		}
	} else {
		p.wordIf(g.Kind == ir.GlobalAlias, "alias")
		p.wordIf(g.Kind == ir.GlobalIFunc, "ifunc")
		p.typ(g.Type)
		p.put(", ")
		if op := p.f.Op(g.Init); op == ir.OpGEP || op == ir.OpAddrSpaceCast || op == ir.OpIntToPtr {
			p.value(g.Init)
		} else {
			p.typed(g.Init)
		}
	}
	p.placement(g, ", ")
	p.globalAttachments(g, ", ")
	p.group(g.VariableAttrs)
}

func (p *Printer) property(separator, keyword, text string) {
	if text != "" {
		p.put(separator, keyword, " ")
		p.quoted(text)
	}
}

func (p *Printer) placement(g *ir.Global, separator string) {
	p.property(separator, "section", g.Section)
	p.property(separator, "partition", g.Partition)
	p.property(separator, "code_model", g.CodeModel)
	for _, word := range g.Notes.Sanitizers {
		p.put(separator, word)
	}
	if g.Comdat != nil {
		p.put(separator, "comdat")
		if g.Comdat.Name != g.Name || g.Numbered {
			p.name("($", g.Comdat.Name)
			p.put(")")
		}
	}
	if g.HasAlign {
		p.put(separator, "align ")
		p.number(g.Align.Bytes())
	}
}

func (p *Printer) globalAttachments(g *ir.Global, separator string) {
	for _, a := range sorted(slices.Clone(g.Attachments())) {
		p.attachment(separator, a)
	}
}

// functionHeader writes a declaration, or what comes before the body of a definition.
func (p *Printer) functionHeader(g *ir.Global, params []ir.Value) {
	if p.isDump { // the function may be a DAG, or have been made by hand
		p.put("define ")
		if g != nil {
			p.global(g)
		}
		p.parameters(len(params), false, func(i int) { p.typed(params[i]) })
		return
	}
	if g.Defined {
		p.put("define")
	} else {
		p.put("declare")
		p.globalAttachments(g, " ")
	}
	p.put(" ")
	p.linkage(g)
	p.word(string(g.Conv))
	p.word(g.Result.Text)
	function := p.module.Types.Get(g.Type)
	p.typ(function.Elem)
	p.put(" ")
	p.global(g)
	p.parameters(len(function.Fields), function.Variadic, func(i int) {
		p.typ(function.Fields[i])
		p.suffix(g.Params[i].Text)
		if g.Defined {
			p.put(" ")
			p.value(params[i])
		}
	})
	p.functionProperties(g)
}

func (p *Printer) functionProperties(g *ir.Global) {
	p.suffix(g.UnnamedAddr.String())
	if g.Space != 0 || p.module.Layout.ProgramSpace != 0 {
		p.put(" ")
		p.addrSpace(g.Space)
	}
	p.group(g.Attrs)
	p.placement(g, " ")
	p.property(" ", "gc", g.GC)
	for i, v := range [...]ir.Value{g.Prefix, g.Prologue, g.Personality} {
		if v != ir.NoValue {
			p.put([...]string{" prefix ", " prologue ", " personality "}[i])
			p.out = AppendConstant(p.out, &p.module.Consts, v)
		}
	}
	if g.Defined {
		p.globalAttachments(g, " ")
	}
}
