package shadowstack

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Lower rewrites a function that has just been read and verified.
func (s *Stack) Lower(f *ir.Func) {
	if f.Global.GC == "" {
		return
	}
	if s.maps[f.Global] != nil {
		s.pop(f, s.push(f, rootsOf(f)))
	}
	align := f.Module.AlignOf(ir.Ptr)
	for _, v := range instructions(f, func(v ir.Value) bool { return f.Op(v) == ir.OpIntrinsic }) {
		switch b := f.BuilderBefore(v); f.IntrinsicOf(v) {
		case "gcread":
			f.ReplaceUses(v, b.Load(f.Type(v), f.Arg(v, 1), align))
		case "gcwrite":
			b.Store(f.Arg(v, 0), f.Arg(v, 2), align)
		case "gcroot":
			if f.Global.GC != strategy {
				panic(f.Errorf(b.Origin, "llvm.gcroot needs gc %q", strategy))
			}
		default:
			continue
		}
		f.Erase(v)
	}
}

// push moves the roots into a frame, clears them, and puts the frame on the chain.
func (s *Stack) push(f *ir.Func, roots []root) (frame ir.Value) {
	m, fields := f.Module, []ir.Type{ir.Ptr, ir.Ptr}
	const header = 2
	pointerAlign := m.AlignOf(ir.Ptr)
	frameAlign := pointerAlign
	for _, r := range roots {
		t, align := f.Node(r.alloca).Allocated()
		fields, frameAlign = append(fields, t), max(frameAlign, align)
	}
	t, b := m.Types.Struct(fields...), f.BuilderBefore(f.Block(f.Entry()).First)
	frame = b.Emit(ir.OpAlloca, ir.Ptr, ir.AllocaAux(t, frameAlign), f.Const(ir.I32, 1))
	for f.Op(b.Before) == ir.OpAlloca && isOne(f, f.Arg(b.Before, 0)) {
		b.Before = f.Next(b.Before)
	}
	field := func(i int) (ir.Value, ir.Align) {
		offset := m.OffsetOf(m.Types.Get(t), uint64(i))
		return b.Offset(frame, int64(offset)), frameAlign.At(offset)
	}
	for i, r := range roots {
		address, align := field(header + i)
		if _, wanted := f.Node(r.alloca).Allocated(); wanted > align {
			panic(f.Errorf(f.Node(r.alloca).Origin, "the shadow stack cannot align this root to %d bytes", wanted.Bytes()))
		}
		b.Store(f.Zero(fields[header+i]), address, align)
		f.ReplaceUses(r.alloca, b.Cast(ir.OpAddrSpaceCast, address, f.Type(r.alloca)))
	}
	address, _ := field(1)
	b.Store(f.GlobalAddr(s.maps[f.Global]), address, pointerAlign)
	b.Store(b.Load(ir.Ptr, f.GlobalAddr(s.chain), pointerAlign), frame, pointerAlign)
	b.Store(frame, f.GlobalAddr(s.chain), pointerAlign)
	for _, r := range roots {
		f.Erase(r.alloca)
	}
	for _, v := range instructions(f, func(v ir.Value) bool { return f.Op(v).IsCall() }) {
		if f.IsLifetimeMarker(v) && f.Op(f.Arg(v, 0)) != ir.OpAlloca { // a root lives as long as its frame
			f.Erase(v)
		} else if call := f.Call(v); call.Tail == ir.Tail { // the callee may now reach this frame
			call.Tail = ir.NoTailMarker
		}
	}
	return frame
}

// pop takes the frame off the chain on every way out of the function.
func (s *Stack) pop(f *ir.Func, frame ir.Value) {
	catchEverything(f)
	align := f.Module.AlignOf(ir.Ptr)
	for _, block := range f.Order {
		exit := f.Terminator(block)
		if f.Op(exit) != ir.OpRet && f.Op(exit) != ir.OpResume {
			continue
		}
		for v := range f.Instrs(block) {
			if f.Op(v) == ir.OpCall && f.Call(v).Tail == ir.MustTail {
				exit = v
			}
		}
		b := f.BuilderBefore(exit)
		b.Store(b.Load(ir.Ptr, frame, align), f.GlobalAddr(s.chain), align)
	}
}

// unwindingCalls lists the calls by which an exception may leave a function.
func unwindingCalls(f *ir.Func) []ir.Value {
	return instructions(f, func(v ir.Value) bool {
		if f.Op(v) != ir.OpCall || f.Global.Attrs.Has(ir.AttrNoUnwind) {
			return false
		}
		call, callee := f.Call(v), f.Arg(v, 0)
		return !call.Has(ir.AttrNoUnwind) && call.Tail != ir.MustTail && (f.Op(callee) != ir.OpInlineAsm || f.Asm(callee).Unwind)
	})
}

// catchEverything makes each exception that leaves a function do so by a resume.
func catchEverything(f *ir.Func) {
	const cleanup = 1 // a landing pad's Aux
	exception := f.Module.Types.Struct(ir.Ptr, ir.I32)
	for _, pad := range instructions(f, func(v ir.Value) bool { return f.Op(v) == ir.OpLandingPad && f.Node(v).Aux != cleanup }) {
		if t := f.Type(pad); !t.IsComposite() || !slices.Equal(f.Module.Types.Get(t).Fields, []ir.Type{ir.Ptr, ir.I32}) {
			panic(f.Errorf(f.Node(pad).Origin, "a landing pad in a function with roots must be a cleanup, or have the type { ptr, i32 }"))
		}
		// The code after the pad expects only what its clauses match, and for the rest the selector is 0.
		b := f.BuilderBefore(pad)
		f.Node(pad).Aux = cleanup
		matched, unmatched := f.SplitBlock(f.Next(pad)), f.AppendBlock()
		b.MoveToEnd(b.At)
		selector := b.Emit(ir.OpExtractValue, ir.I32, f.AddIndices([]int32{1}), pad)
		b.Branch(b.Compare(ir.EQ, selector, f.Zero(ir.I32)), unmatched, matched)
		b.MoveToEnd(unmatched)
		b.Emit(ir.OpResume, ir.Void, 0, pad)
	}
	calls := unwindingCalls(f)
	if len(calls) == 0 {
		return
	}
	b := ir.Builder{Func: f, At: f.AppendBlock(), Origin: f.Node(calls[0]).Origin}
	b.Emit(ir.OpResume, ir.Void, 0, b.Emit(ir.OpLandingPad, exception, cleanup))
	for _, call := range slices.Backward(calls) { // so that each split moves few instructions
		block := f.Node(call).Block
		f.AddEdge(block, f.SplitBlock(f.Next(call)))
		f.AddEdge(block, b.At)
		f.Call(call).Tail = ir.NoTailMarker
		f.Define(call, ir.OpInvoke, f.Node(call).Aux, f.Args(call)...)
	}
}
