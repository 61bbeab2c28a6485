package emit

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// recording is a stream that keeps its calls, to make them later on behalf of another emitter.
type recording []func(*emitter)

func (r recording) replay(e *emitter) {
	for _, call := range r {
		call(e)
	}
}

func (r *recording) add(call func(mc.Stream)) { *r = append(*r, func(e *emitter) { call(e.Out) }) }

func (r *recording) Enter(s mc.Section)     { r.add(func(out mc.Stream) { out.Enter(s) }) }
func (r *recording) Align(a mc.Alignment)   { r.add(func(out mc.Stream) { out.Align(a) }) }
func (r *recording) Define(s mc.Symbol)     { r.add(func(out mc.Stream) { out.Define(s) }) }
func (r *recording) BeginFrame(s mc.Symbol) { r.add(func(out mc.Stream) { out.BeginFrame(s) }) }
func (r *recording) HandlerData()           { r.add(mc.Stream.HandlerData) }
func (r *recording) EndFrame()              { r.add(mc.Stream.EndFrame) }
func (r *recording) Row(row mc.Row)         { r.add(func(out mc.Stream) { out.Row(row) }) }
func (r *recording) Note(n mc.Note)         { r.add(func(out mc.Stream) { out.Note(n) }) }

func (r *recording) Inst(in *mc.Inst) {
	kept := *in
	r.add(func(out mc.Stream) { out.Inst(&kept) })
}

func (r *recording) Assign(s mc.Symbol, value mc.Expr) {
	r.add(func(out mc.Stream) { out.Assign(s, value) })
}
func (r *recording) Declare(s mc.Symbol, a mc.Attribute) {
	r.add(func(out mc.Stream) { out.Declare(s, a) })
}
func (r *recording) Size(s mc.Symbol, size mc.Expr) { r.add(func(out mc.Stream) { out.Size(s, size) }) }
func (r *recording) Data(e mc.Expr, kind mc.FixupKind) {
	r.add(func(out mc.Stream) { out.Data(e, kind) })
}
func (r *recording) Bits(bits uint64, size int)      { r.add(func(out mc.Stream) { out.Bits(bits, size) }) }
func (r *recording) Bytes(text string, nul bool)     { r.add(func(out mc.Stream) { out.Bytes(text, nul) }) }
func (r *recording) Fill(count uint64, b byte)       { r.add(func(out mc.Stream) { out.Fill(count, b) }) }
func (r *recording) LEB(e mc.Expr, signed bool)      { r.add(func(out mc.Stream) { out.LEB(e, signed) }) }
func (r *recording) Unwind(step mc.UnwindStep)       { r.add(func(out mc.Stream) { out.Unwind(step) }) }
func (r *recording) LSDA(s mc.Symbol, e mc.Encoding) { r.add(func(out mc.Stream) { out.LSDA(s, e) }) }

func (r *recording) Personality(s mc.Symbol, e mc.Encoding) {
	r.add(func(out mc.Stream) { out.Personality(s, e) })
}

func (r *recording) SourceFile(number uint32, path string) {
	r.add(func(out mc.Stream) { out.SourceFile(number, path) })
}

func (r *recording) Common(s mc.Symbol, size uint64, align ir.Align) {
	r.add(func(out mc.Stream) { out.Common(s, size, align) })
}

func (r *recording) Reserve(in mc.Section, s mc.Symbol, size uint64, align ir.Align) {
	r.add(func(out mc.Stream) { out.Reserve(in, s, size, align) })
}
