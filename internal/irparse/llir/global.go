package llir

import (
	"cmp"
	"maps"
	"slices"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

// bytesPerInstruction turns a count of instructions into the size of their text.
const bytesPerInstruction = 40

// loader makes the one serial pass over a module.
type loader struct {
	converter
	layout  *ir.Layout
	comdats map[string]*ir.Comdat
}

// Load reads all but the bodies.
func (r *Reader) Load() {
	m, l := r.module, loader{converter: r.newConverter(&r.Module.Consts), comdats: map[string]*ir.Comdat{}}
	defer l.guard()
	l.loading, r.Nodes, r.End = true, &r.nodes, r.Base
	r.SourceFilename, r.Triple, r.TriplePos, r.Layout, r.Asm = m.SourceFilename, m.TargetTriple, r.Base, m.DataLayout, m.ModuleAsms
	var err error
	if l.layout, err = ir.ParseLayout(m.DataLayout); err != nil {
		l.fail("%v", err)
	}
	for _, t := range m.TypeDefs {
		l.typ(t)
	}
	for _, group := range m.AttrGroupDefs {
		r.groups[group] = l.funcAttrs(group.FuncAttrs)
	}
	l.declareAll()
	r.nodes = nodeTable{first: ir.MD(r.End + 1), handles: map[anyMetadata]ir.MD{}}
	for i, g := range r.Globals {
		l.pos = g.Pos
		l.f.NewSite(ir.Site{Pos: g.Pos})
		l.define(g, r.sources[i])
	}
	l.f = new(ir.Func) // what follows builds constants only to look at them
	l.f.Reset(r.Module, nil)
	for i, g := range r.Globals {
		if function, ok := r.sources[i].(*llvm.Func); ok {
			l.survey(g, function)
		}
	}
	l.pos, r.Named = r.Base, map[string][]ir.MD{}
	for _, name := range slices.Sorted(maps.Keys(m.NamedMetadataDefs)) {
		r.Named[name] = nil
		for _, node := range m.NamedMetadataDefs[name].Nodes {
			r.Named[name] = append(r.Named[name], l.node(node))
		}
	}
	l.convertNodes()
}

func (l *loader) declareAll() {
	for _, x := range l.module.Globals {
		g := l.declare(x, &ir.Global{Defined: x.Init != nil}, x.GlobalName, linkage{x.Linkage, x.Preemption, x.Visibility, x.DLLStorageClass, x.UnnamedAddr})
		g.Space, g.TLS, g.Partition = l.addrSpace(x.AddrSpace, x.Typ), tlsModels[x.TLSModel], x.Partition
	}
	for _, x := range l.module.Aliases {
		g := l.declare(x, &ir.Global{Kind: ir.GlobalAlias, Defined: true}, x.GlobalName, linkage{x.Linkage, x.Preemption, x.Visibility, x.DLLStorageClass, x.UnnamedAddr})
		g.Space, g.TLS, g.Partition = l.addrSpace(0, x.Typ), tlsModels[x.TLSModel], x.Partition
	}
	for _, x := range l.module.IFuncs {
		g := l.declare(x, &ir.Global{Kind: ir.GlobalIFunc, Defined: true}, x.GlobalName, linkage{x.Linkage, x.Preemption, x.Visibility, x.DLLStorageClass, x.UnnamedAddr})
		g.Space, g.TLS, g.Partition = l.addrSpace(0, x.Typ), tlsModels[x.TLSModel], x.Partition
	}
	for _, x := range l.module.Funcs {
		g := build.NewFunction()
		g.Defined = len(x.Blocks) > 0
		l.declare(x, g, x.GlobalName, linkage{x.Linkage, x.Preemption, x.Visibility, x.DLLStorageClass, x.UnnamedAddr})
		g.Space, g.Partition = cmp.Or(l.addrSpace(x.AddrSpace, x.Typ), l.layout.ProgramSpace), x.Partition
		for _, block := range x.Blocks {
			l.End += ir.Pos(sizeOf(block))
		}
		g.BodySize = bytesPerInstruction * int(l.End-g.Pos)
	}
}

// linkage holds the fields that all of llir's globals have.
type linkage struct {
	linkage     enum.Linkage
	preemption  enum.Preemption
	visibility  enum.Visibility
	dllStorage  enum.DLLStorageClass
	unnamedAddr enum.UnnamedAddr
}

var tlsModels = [...]ir.TLSModel{
	enum.TLSModelGeneric: ir.GeneralDynamic, enum.TLSModelInitialExec: ir.InitialExec,
	enum.TLSModelLocalDynamic: ir.LocalDynamic, enum.TLSModelLocalExec: ir.LocalExec,
}

func (l *loader) declare(source value.Value, g *ir.Global, name string, how linkage) *ir.Global {
	l.End++
	g.Name, g.Numbered, g.Pos, g.DSOLocal = name, name == "", l.End, how.preemption == enum.PreemptionDSOLocal
	if how.linkage != enum.LinkageNone {
		g.Linkage = named(&l.converter, how.linkage, ir.External, ir.ExternWeak)
	}
	if how.visibility != enum.VisibilityNone {
		g.Visibility = named(&l.converter, how.visibility, ir.DefaultVisibility, ir.Protected)
	}
	if how.unnamedAddr != enum.UnnamedAddrNone {
		g.UnnamedAddr = named(&l.converter, how.unnamedAddr, ir.LocalUnnamedAddr, ir.GlobalUnnamedAddr)
	}
	g.DLLStorage = [...]string{enum.DLLStorageClassDLLExport: "dllexport", enum.DLLStorageClassDLLImport: "dllimport"}[how.dllStorage]
	l.sources = append(l.sources, source)
	l.symbols[source] = l.Add(g)
	if name != "" {
		l.byName[name] = l.symbols[source]
	}
	return g
}

// addrSpace returns the address space of a global, which may be stated only in its cached type.
func (c *converter) addrSpace(stated types.AddrSpace, cached *types.PointerType) ir.AddrSpace {
	if stated == 0 && cached != nil {
		stated = cached.AddrSpace
	}
	return build.AddrSpace(uint64(stated), c.pos)
}

func (l *loader) define(g *ir.Global, source value.Value) {
	switch x := source.(type) {
	case *llvm.Global:
		g.Type, g.Constant, g.ExternallyInitialized = l.typ(x.ContentType), x.Immutable, x.ExternallyInitialized
		build.CheckMember(l.Module, g.Type, l.pos)
		g.Init = l.optionalConstant(x.Init, g.Type)
		l.place(g, x.Section, x.Comdat, x.Align, x.FuncAttrs, x.Metadata)
	case *llvm.Alias:
		l.alias(g, x.Aliasee, x.Typ)
	case *llvm.IFunc:
		l.alias(g, x.Resolver, x.Typ)
	case *llvm.Func:
		l.signature(g, x)
		g.Conv, g.GC = l.convention(x.CallingConv), x.GC
		g.Prefix, g.Prologue = l.optionalConstant(x.Prefix, ir.Void), l.optionalConstant(x.Prologue, ir.Void)
		g.Personality = l.optionalConstant(x.Personality, ir.Void)
		l.place(g, x.Section, x.Comdat, x.Align, x.FuncAttrs, x.Metadata)
	}
}

func (l *loader) optionalConstant(x constant.Constant, t ir.Type) ir.Value {
	if x == nil {
		return ir.NoValue
	}
	return l.constant(x, t)
}

func (l *loader) alias(g *ir.Global, target constant.Constant, cached *types.PointerType) {
	g.Init, g.Type = l.constant(target, ir.Pointer(g.Space)), ir.I8
	if cached != nil {
		g.Type = l.typ(cached.ElemType)
	} else if pointee := pointeeOf(target); pointee != nil {
		g.Type = l.typ(pointee)
	}
	if g.Type == ir.Void {
		l.fail("an alias or ifunc cannot have the type void")
	}
}

// signature takes the types of the parameters from the parameters themselves, as llir's printer does.
func (l *loader) signature(g *ir.Global, x *llvm.Func) {
	function := ir.Composite{Form: ir.FormFunc, Elem: l.typ(x.Sig.RetType), Variadic: x.Sig.Variadic}
	g.Params = make([]ir.ParamAttrs, len(x.Params))
	for i, param := range x.Params {
		function.Fields = append(function.Fields, l.typ(param.Typ))
		l.ParamAttrs(&g.Params[i], attributes(&l.converter, param.Attrs), attr.OnParam)
	}
	l.ParamAttrs(&g.Result, attributes(&l.converter, x.ReturnAttrs), attr.OnResult)
	g.Type = l.typeMaker.Make(function, false, l.pos)
}

func (l *loader) place(g *ir.Global, section string, comdat *llvm.ComdatDef, align llvm.Align, attrs []llvm.FuncAttribute, attached llvm.Metadata) {
	g.Section = section
	if align != 0 {
		g.HasAlign, g.Align = true, build.Alignment(uint64(align), l.pos)
	}
	if comdat != nil {
		if l.comdats[comdat.Name] == nil {
			selections := [...]string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}
			l.comdats[comdat.Name] = &ir.Comdat{Name: comdat.Name, Selection: selections[comdat.Kind]}
		}
		g.Comdat = l.comdats[comdat.Name]
	}
	build.SetAttrs(g, l.funcAttrs(attrs))
	var list []ir.Attachment
	for _, attachment := range attached {
		list = append(list, ir.Attachment{Kind: attachment.Name, Node: l.node(attachment.Node)})
	}
	build.SetAttachments(g, list)
}
