package emit

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/mc/text"
)

// emitter writes one piece after another on behalf of a module.
type emitter struct {
	*Module
	// Out takes the current piece.
	Out mc.Stream
	// Encoder is the same if that makes an object, and else nil.
	Encoder *object.Stream
	// Scope holds the symbols that the piece sees, and spells them.
	Scope mc.Scope

	text    *text.Stream // Out, if that is text
	remarks *text.Stream // the same, if it is to have comments
	at      ir.Pos       // of the global being written

	// Memory that is reused.
	textStream *text.Stream
	object     *object.Stream

	parser     assemble.Parser
	assembling bool // the parser has begun the piece
	inTurn     bool // the parser sees all of the module's assembly, in order
}

// The pieces that are numbered after the functions, from Module.functions on.
const (
	headerPiece = iota
	footerPiece
	debugInfoPiece
)

func (m *Module) headerEmitter() *emitter { return m.newEmitter(m.functions + headerPiece) }
func (m *Module) footerEmitter() *emitter { return m.newEmitter(m.functions + footerPiece) }

func (m *Module) newEmitter(piece uint32) *emitter {
	return &emitter{Module: m, Scope: mc.Scope{Table: m.table, Piece: piece}}
}

// beginText starts a piece of assembly.
func (e *emitter) beginText(out []byte, inIntel bool) {
	if e.textStream == nil {
		e.textStream = text.NewStream(&e.Scope, e.cpu.Set, e.cpu.Intel)
	}
	e.Out, e.text = e.textStream, e.textStream
	e.Encoder, e.assembling = nil, false
	if !e.Terse {
		e.remarks = e.text
	}
	e.text.Begin(out, inIntel)
}

// refuse stops with an error at the global being written.
func (e *emitter) refuse(format string, args ...any) { panic(ir.Errorf(e.at, format, args...)) }

// The usual alignments, by their bytes.
const (
	align4  ir.Align = 2
	align8  ir.Align = 3
	align16 ir.Align = 4
)

func (e *emitter) align(a ir.Align) { e.Out.Align(mc.Alignment{To: a}) }

// integer writes a number of 1, 2, 4 or 8 bytes.
func (e *emitter) integer(x uint64, size int) { e.Out.Data(mc.Number(int64(x)), mc.DataOfSize(size)) }

func (e *emitter) uleb(x uint64) { e.Out.LEB(mc.Number(int64(x)), false) }
