package emit

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/dwarf"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/triple"
)

// debugSymbols implements debuginfo.Symbols.
type debugSymbols struct{ *Module }

func (s debugSymbols) IsDefined(g *ir.Global) bool {
	return s.live[g.ID] && g.IsEmitted() && !isSpecial(g)
}

func (s debugSymbols) Address(g *ir.Global) (value mc.Expr, kind mc.FixupKind, ok bool) {
	value = mc.At(s.globals[g.ID].symbol)
	switch {
	case g.TLS == ir.NotThreadLocal || s.machO:
		return value, mc.Data64, true
	case s.isEmulated(g):
		return value, 0, false
	case s.coff:
		return value.As(mc.SectionOffset), mc.Data32, true
	}
	// GNU as has no such relocation for AArch64. A debugger then finds the variable by its symbol.
	return value.As(mc.DTPOff), mc.Data64, s.Triple.Arch == triple.X86_64
}

// debugText writes the debug information as assembly, where each place in a function is one of its labels.
func (e *emitter) debugText() {
	var name []byte
	address := func(f dwarf.Function, p dwarf.Place) mc.Expr {
		function := mc.Scope{Table: e.table, Piece: e.globals[f].number}
		if p.Label() == 0 {
			return mc.At(mc.BeginLabel.Label(function.Piece)).Plus(p.Bytes())
		}
		name = function.AppendSymbol(name[:0], mc.DebugLabel.Label(p.Label()))
		return mc.At(e.table.Intern(string(name))).Plus(p.Bytes())
	}
	tree := e.debug.Entries(debugSymbols{e.Module})
	if fault := attempt(func() { tree.Write(dwarf.Output{Stream: e.Out, Format: e.Scope.Format, Locate: address}) }); fault != nil {
		e.refuse("%s", fault.Message)
	}
}

// debugPiece returns the debug information for an object, where each place in a function is a number of bytes.
func (e *emitter) debugPiece() object.Debug {
	switch {
	case e.debug == nil:
		return object.Debug{}
	case e.InProcess: // no debugger is told of it
		return object.Debug{LineTables: e.debug.LineTables()}
	}
	address := func(f dwarf.Function, p dwarf.Place) mc.Expr {
		at := mc.At(mc.BeginLabel.Label(e.globals[f].number)).Plus(p.Bytes())
		if p.Label() != 0 {
			at.Offset += e.encoded[f].piece.Offset(p.Label())
		}
		return at
	}
	return object.Debug{LineTables: e.debug.LineTables(), Write: func(lineTables []uint32) *object.Piece {
		e.Scope.Piece = e.functions + debugInfoPiece
		return e.objectPiece(func() {
			e.debug.Entries(debugSymbols{e.Module}).Write(dwarf.Output{Stream: e.Out, Format: e.Scope.Format, Locate: address, LineTables: lineTables})
		})
	}}
}
