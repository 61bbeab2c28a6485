package emit

import (
	"errors"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/mc/coff"
	"github.com/gollc/gollc/internal/mc/elf"
	"github.com/gollc/gollc/internal/mc/macho"
	"github.com/gollc/gollc/internal/mc/object"
)

// encoded is what a worker leaves of a function for [Module.Object]: its piece, or else a recording.
type encoded struct {
	piece *object.Piece
	later recording
}

// encode makes the current function's piece. One whose inline assembly has to be read in its turn, since
// it shares macros or symbols with other assembly, is only recorded. So is one that has a fault.
func (p *Printer) encode() {
	result := &p.encoded[p.Func.DAG.Global.ID]
	if attempt(func() { result.piece = p.objectPiece(p.function) }) != nil {
		p.Out, p.Encoder = &result.later, nil
		p.function()
	}
}

// attempt runs work, and returns the *mc.Error that stops it, if one does.
func attempt(work func()) (fault *mc.Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *mc.Error:
			fault = cause
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// beginObject starts a piece of the object.
func (e *emitter) beginObject() {
	if e.object == nil {
		e.object = object.NewStream(e.table, e.cpu.Set)
	}
	e.Out, e.Encoder = e.object, e.object
	e.text, e.remarks, e.assembling = nil, nil, false
	e.object.Begin(e.Scope.Piece)
}

func (e *emitter) objectPiece(write func()) *object.Piece {
	e.beginObject()
	write()
	return e.object.End()
}

// Object returns the object file, once the functions have been printed with Options.Object. live is as
// for [Module.Footer]. The error is an *ir.Error, which an [AssemblyError] may hold.
func (m *Module) Object(live []bool) (file [][]byte, err error) {
	err = m.join(live, func(o *object.Object) { file = writers[o.Format](o).Pieces })
	return file, err
}

// Loadable is like [Module.Object], but leaves the object in memory, with all its fixups open.
func (m *Module) Loadable(live []bool) (result *object.Object, err error) {
	err = m.join(live, func(o *object.Object) { result = o })
	return result, err
}

func (m *Module) join(live []bool, use func(*object.Object)) (err error) {
	e := m.headerEmitter()
	e.inTurn = true
	defer func() {
		if fault, ok := errors.AsType[*ir.Error](err); ok && m.hasAssembly.Load() {
			err = AssemblyError{fault}
		}
	}()
	defer ir.Catch(&err)
	if fault := attempt(func() { use(e.joinPieces(live)) }); fault != nil {
		for _, g := range m.IR.Globals {
			if m.globals[g.ID].symbol == fault.Within {
				e.at = g.Pos
			}
		}
		e.refuse("%s", fault.Message)
	}
	return nil
}

// AssemblyError is a failure to make an object of a module that has inline or module assembly.
// Another assembler may do better with the text.
type AssemblyError struct{ Cause *ir.Error }

func (e AssemblyError) Error() string { return e.Cause.Message }

// Unwrap returns the cause.
func (e AssemblyError) Unwrap() error { return e.Cause }

func (e *emitter) joinPieces(live []bool) *object.Object {
	pieces := append(make([]*object.Piece, 0, e.functions+2), e.objectPiece(func() {
		// An assembler starts in this section, which is therefore the first.
		e.Out.Enter(e.plainSection(kindText))
		if !e.machO {
			e.align(align4)
		}
		e.header()
	}))
	for _, g := range e.IR.Globals {
		f := &e.encoded[g.ID]
		if !live[g.ID] || f.piece == nil && f.later == nil {
			continue
		}
		if f.piece == nil {
			e.at, e.Scope.Piece = g.Pos, e.globals[g.ID].number
			f.piece = e.objectPiece(func() { f.later.replay(e) })
		}
		pieces = append(pieces, f.piece)
		if e.debug != nil {
			f.piece.LineTable = e.debug.LineTable(g)
		}
	}
	e.Scope.Piece = e.functions + footerPiece
	pieces = append(pieces, e.objectPiece(func() { e.footer(live) }))
	e.at = e.moduleAssemblyPos(1)
	return object.Join(e.table, e.cpu.Set, pieces, e.debugPiece())
}

var writers = [...]func(*object.Object) object.File{mc.ELF: elf.Write, mc.MachO: macho.Write, mc.COFF: coff.Write}

var _ assemble.Ruler = (*object.Stream)(nil)
