package text

import "github.com/gollc/gollc/internal/ir"

// instruction reads from an opcode up to the metadata. The result is NoValue if it was dropped.
func (r *bodyReader) instruction(op ir.Op) ir.Value {
	if op.IsCall() {
		return r.call(op)
	}
	r.next()
	switch op {
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		return r.access(op)
	case ir.OpGEP:
		return r.getElementPtr()
	case ir.OpPhi:
		return r.phi()
	case ir.OpAlloca:
		return r.alloca()
	case ir.OpFence:
		return r.b.Instr(op, ir.Void, uint64(r.scopeAndOrdering(0)), 0)
	case ir.OpVAArg:
		list := r.typedValue()
		r.expect(',')
		return r.b.Instr(op, r.paramType(), 0, 0, list)
	case ir.OpLandingPad:
		return r.landingPad()
	case ir.OpCatchPad, ir.OpCleanupPad:
		return r.funcletPad(op)
	}
	if op.IsTerminator() {
		return r.terminator(op)
	}
	return r.operation(op)
}

// operation reads the instructions that only compute.
func (r *bodyReader) operation(op ir.Op) ir.Value {
	flags, aux := r.flags(op), uint64(0)
	isComparison := op == ir.OpICmp || op == ir.OpFCmp
	if isComparison {
		aux = uint64(r.predicate(op))
	}
	t := r.typ()
	args := [3]ir.Value{r.value(t)}
	switch {
	case op.IsBinary() || isComparison:
		r.expect(',')
		return r.b.Operation(op, aux, flags, args[0], r.value(t))
	case op.IsCast():
		r.expectWord("to")
		return r.b.Convert(op, r.typ(), flags, args[0])
	}
	count := arity(op)
	for i := 1; i < count; i++ {
		args[i] = r.nextValue()
	}
	switch op {
	case ir.OpShuffle:
		return r.b.Shuffle(args[0], args[1], args[2])
	case ir.OpExtractValue, ir.OpInsertValue:
		r.path = r.path[:0]
		r.expect(',')
		for r.pathStep(); r.option(); {
			r.pathStep()
		}
		aux = r.f.AddIndices(r.path)
	}
	return r.b.Operation(op, aux, flags, args[:count]...)
}

// push adds an operand to the list that is being read.
func (r *bodyReader) push(v ir.Value) { r.values = append(r.values, v) }

func (r *bodyReader) getElementPtr() ir.Value {
	flags := r.flags(ir.OpGEP)
	source := r.typ()
	for r.push(r.nextValue()); r.option(); {
		r.push(r.typedValue())
	}
	return r.b.Operation(ir.OpGEP, uint64(source), flags, r.popValues(0)...)
}

func (r *bodyReader) phi() ir.Value {
	flags := r.flags(ir.OpPhi)
	t := r.paramType()
	r.labels = r.labels[:0]
	for more := r.kind == '['; more; more = r.option() {
		r.expect('[')
		r.push(r.value(t))
		r.expect(',')
		r.labels = append(r.labels, r.block())
		r.expect(']')
	}
	return r.b.Phi(t, flags, r.popValues(0), r.labels)
}

func (r *bodyReader) alloca() ir.Value {
	inAlloca, swiftError := r.acceptWord("inalloca"), r.acceptWord("swifterror")
	t := r.memberType()
	count, align, space := ir.NoValue, ir.Align(0), ir.AddrSpace(0)
	aligned := false
	for r.option() {
		switch {
		case r.acceptWord("align"):
			align, aligned = r.alignment(), true
		case r.isWord("addrspace"):
			space = r.addrSpace()
		case count == ir.NoValue && !aligned:
			count = r.typedValue()
		default:
			r.expected("'align' or 'addrspace'")
		}
	}
	v := r.b.Alloca(t, count, align, aligned, space)
	r.b.MarkAlloca(v, inAlloca, swiftError)
	return v
}

// access reads a load, store, atomicrmw or cmpxchg.
func (r *bodyReader) access(op ir.Op) ir.Value {
	var mem ir.Mem
	atomic := op == ir.OpAtomicRMW || op == ir.OpCmpXchg || r.acceptWord("atomic")
	if op == ir.OpCmpXchg && r.acceptWord("weak") {
		mem |= ir.MemWeak
	}
	if r.acceptWord("volatile") {
		mem |= ir.MemVolatile
	}
	if op == ir.OpAtomicRMW {
		operation, ok := enumerator(&r.parser, ir.RMWXchg, ir.RMWUSubSat)
		if !ok {
			r.expected("an operation of atomicrmw")
		}
		mem = mem.WithRMW(operation)
	}
	t := r.typ()
	if op != ir.OpLoad {
		r.push(r.value(t))
	}
	r.push(r.nextValue())
	if op == ir.OpCmpXchg {
		r.push(r.nextValue())
	}
	if atomic {
		mem = r.scopeAndOrdering(mem)
	}
	if op == ir.OpCmpXchg {
		mem = mem.WithFailureOrdering(r.ordering())
	}
	aligned := r.option()
	if aligned {
		r.expectWord("align")
		mem = mem.WithAlign(r.alignment())
	}
	return r.b.Access(op, t, mem, aligned, r.popValues(0)...)
}

func (r *bodyReader) scopeAndOrdering(mem ir.Mem) ir.Mem {
	if r.acceptWord("syncscope") {
		r.expect('(')
		mem = mem.WithScope(r.b.Scope(r.stringLiteral()))
		r.expect(')')
	}
	return mem.WithOrdering(r.ordering())
}

func (r *bodyReader) ordering() ir.Ordering {
	ordering, ok := enumerator(&r.parser, ir.Unordered, ir.SeqCst)
	if !ok {
		r.expected("an atomic ordering")
	}
	return ordering
}

func (r *bodyReader) landingPad() ir.Value {
	t := r.typ()
	var cleanup uint64
	if r.acceptWord("cleanup") {
		cleanup = 1
	}
	for r.isWord("catch") || r.isWord("filter") {
		isFilter := r.text == "filter"
		r.next()
		pos, clause := r.here(), r.typedConstant()
		r.b.CheckClause(clause, isFilter, pos)
		r.push(clause)
	}
	return r.b.Instr(ir.OpLandingPad, t, cleanup, 0, r.popValues(0)...)
}

func (r *bodyReader) funcletPad(op ir.Op) ir.Value {
	r.expectWord("within")
	r.push(r.value(ir.Token))
	r.expect('[')
	for r.more(len(r.values)-1, ']') {
		r.push(r.argument(r.typ()))
	}
	return r.b.Instr(op, ir.Token, 0, 0, r.popValues(0)...)
}

func (r *bodyReader) terminator(op ir.Op) ir.Value {
	t, aux := ir.Void, uint64(0)
	switch op {
	case ir.OpRet:
		if result := r.typeOrVoid(); result != ir.Void {
			r.push(r.value(result))
		}
	case ir.OpBr:
		if !r.isWord("label") {
			op = ir.OpCondBr
			r.push(r.typedValue())
			r.expect(',')
			r.successor()
			r.expect(',')
		}
		r.successor()
	case ir.OpSwitch:
		r.switchTable()
	case ir.OpIndirectBr:
		r.push(r.typedValue())
		r.expect(',')
		r.successorList()
	case ir.OpResume:
		r.push(r.typedValue())
	case ir.OpCatchSwitch:
		r.expectWord("within")
		r.push(r.value(ir.Token))
		r.successorList()
		t = ir.Token
		if r.unwindLabel() {
			aux = 1
		}
	case ir.OpCatchRet:
		r.expectWord("from")
		r.push(r.value(ir.Token))
		r.expectWord("to")
		r.successor()
	case ir.OpCleanupRet:
		r.expectWord("from")
		r.push(r.value(ir.Token))
		r.unwindLabel()
	}
	return r.b.Instr(op, t, aux, 0, r.popValues(0)...)
}

func (r *bodyReader) switchTable() {
	t := r.typ()
	r.push(r.value(t))
	r.expect(',')
	r.successor()
	for r.expect('['); !r.accept(']'); {
		r.push(r.member(t))
		r.expect(',')
		r.successor()
	}
}

func (r *bodyReader) successorList() {
	r.expect('[')
	for count := 0; r.more(count, ']'); count++ {
		r.successor()
	}
}

// unwindLabel reads where a funclet unwinds to, and reports whether that is a block.
func (r *bodyReader) unwindLabel() bool {
	r.expectWord("unwind")
	if r.acceptWord("to") {
		r.expectWord("caller")
		return false
	}
	r.successor()
	return true
}
