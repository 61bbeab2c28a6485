package bitcode

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// The records of a function's block.
const (
	declareBlocksRecord     = 1
	binaryInstr             = 2
	castInstr               = 3
	extractLaneInstr        = 6
	insertLaneInstr         = 7
	shuffleInstr            = 8
	retInstr                = 10
	brInstr                 = 11
	switchInstr             = 12
	invokeInstr             = 13
	unreachableInstr        = 15
	phiInstr                = 16
	allocaInstr             = 19
	loadInstr               = 20
	vaArgInstr              = 23
	extractValueInstr       = 26
	insertValueInstr        = 27
	compareInstr            = 28
	selectInstr             = 29
	indirectBrInstr         = 31
	sameLocationInstr       = 33
	callInstr               = 34
	locationInstr           = 35
	fenceInstr              = 36
	oldRMWInstr             = 38
	resumeInstr             = 39
	atomicLoadInstr         = 41
	gepInstr                = 43
	storeInstr              = 44
	atomicStoreInstr        = 45
	cmpXchgInstr            = 46
	landingPadInstr         = 47
	cleanupRetInstr         = 48
	catchRetInstr           = 49
	catchPadInstr           = 50
	cleanupPadInstr         = 51
	catchSwitchInstr        = 52
	bundleRecord            = 55
	unaryInstr              = 56
	callBrInstr             = 57
	freezeInstr             = 58
	rmwInstr                = 59
	blockAddressUsersRecord = 60
	valueDebugRecord        = 61
	declareDebugRecord      = 62
	assignDebugRecord       = 63
	simpleDebugRecord       = 64
	labelDebugRecord        = 65
	declareValueDebugRecord = 66
)

var (
	casts = [...]ir.Op{
		ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpFPToUI, ir.OpFPToSI, ir.OpUIToFP, ir.OpSIToFP, ir.OpFPTrunc, ir.OpFPExt,
		ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpPtrToAddr,
	}
	integerOps = [...]ir.Op{
		ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor,
	}
	floatOps      = [...]ir.Op{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpUDiv, ir.OpFDiv, ir.OpURem, ir.OpFRem}
	intPredicates = [...]ir.Pred{ir.EQ, ir.NE, ir.UGT, ir.UGE, ir.ULT, ir.ULE, ir.SGT, ir.SGE, ir.SLT, ir.SLE}
	orderings     = [...]ir.Ordering{ir.Unordered, ir.Monotonic, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
	rmwOps        = [...]ir.RMW{
		ir.RMWXchg, ir.RMWAdd, ir.RMWSub, ir.RMWAnd, ir.RMWNand, ir.RMWOr, ir.RMWXor, ir.RMWMax, ir.RMWMin, ir.RMWUMax, ir.RMWUMin,
		ir.RMWFAdd, ir.RMWFSub, ir.RMWFMax, ir.RMWFMin, ir.RMWUIncWrap, ir.RMWUDecWrap, ir.RMWUSubCond, ir.RMWUSubSat,
		ir.RMWFMaximum, ir.RMWFMinimum,
	}
)

func (c *cursor) binaryOp(number uint64, t ir.Type) ir.Op {
	if t.IsFloat() {
		return pick(c, floatOps[:], number, "operation on floats")
	}
	return pick(c, integerOps[:], number, "operation")
}

func (c *cursor) comparison(number uint64) (ir.Op, uint64) {
	const firstOfIntegers = 32
	if number <= uint64(ir.FTrue) {
		return ir.OpFCmp, number
	}
	return ir.OpICmp, uint64(pick(c, intPredicates[:], number-firstOfIntegers, "predicate"))
}

// decodeFlags returns the flags that some bits stand for on an operation.
func decodeFlags(op ir.Op, bits uint64) (flags ir.Flags) {
	if bits == 0 {
		return 0
	}
	bit := func(n int, flag ir.Flags) ir.Flags { return ir.Flags(bits>>n&1) * flag }
	switch allowed := build.AllowedFlags(op); {
	case op == ir.OpGEP:
		return bit(0, ir.InBounds|ir.NSW) | bit(1, ir.NSW) | bit(2, ir.NUW)
	case allowed == ir.NUW|ir.NSW:
		return bit(0, ir.NUW) | bit(1, ir.NSW)
	case allowed == ir.FastMath: // the later bits are in the order of the flags
		return bit(0, ir.FastMath) | ir.Flags(bits>>1&127)*ir.NNaN
	default:
		return bit(0, allowed)
	}
}

// instruction builds the current record. The result is NoValue if it became a debug record.
func (r *bodyReader) instruction() ir.Value {
	b, c := r.b, &r.cursor
	r.args = r.args[:0]
	if len(r.bundles.list) > 0 && r.code != callInstr && r.code != invokeInstr && r.code != callBrInstr {
		r.fail("an operand bundle has no call")
	}
	switch r.code {
	case loadInstr, atomicLoadInstr, storeInstr, atomicStoreInstr:
		return r.loadOrStore()
	case callInstr, invokeInstr, callBrInstr:
		return r.call()
	case gepInstr:
		flags, source := decodeFlags(ir.OpGEP, r.next()), r.valueType(c)
		r.args = append(r.args, r.operand())
		for r.left() > 0 {
			r.args = append(r.args, r.operand())
		}
		return b.Operation(ir.OpGEP, uint64(source), flags, r.args...)
	case binaryInstr:
		x := r.operand()
		t := b.Type(x)
		y := r.operandOf(t)
		op := r.binaryOp(r.next(), t)
		return b.Instr(op, t, 0, decodeFlags(op, r.optional()), x, y)
	case compareInstr:
		x := r.operand()
		y := r.operandOf(b.Type(x))
		op, predicate := r.comparison(r.next())
		return b.Operation(op, predicate, decodeFlags(op, r.optional()), x, y)
	case castInstr:
		x, t, op := r.operand(), r.valueType(c), pick(c, casts[:], r.next(), "cast")
		return b.Convert(op, t, decodeFlags(op, r.optional()), x)
	case phiInstr:
		return r.phi()
	case allocaInstr:
		return r.alloca()
	case selectInstr:
		then := r.operand()
		otherwise, condition := r.operandOf(b.Type(then)), r.operand()
		return b.Operation(ir.OpSelect, 0, decodeFlags(ir.OpSelect, r.optional()), condition, then, otherwise)
	case extractValueInstr, insertValueInstr:
		return r.memberOperation()
	case extractLaneInstr:
		return b.Operation(ir.OpExtractElement, 0, 0, r.operand(), r.operand())
	case insertLaneInstr:
		vector := r.operand()
		return b.Operation(ir.OpInsertElement, 0, 0, vector, r.operandOf(b.Type(vector).Elem()), r.operand())
	case shuffleInstr:
		x := r.operand()
		return b.Shuffle(x, r.operandOf(b.Type(x)), r.operand())
	case unaryInstr:
		x, op := r.operand(), pick(c, []ir.Op{ir.OpFNeg}, r.next(), "unary operation")
		return b.Operation(op, 0, decodeFlags(op, r.optional()), x)
	case freezeInstr:
		return b.Operation(ir.OpFreeze, 0, 0, r.operand())
	case cmpXchgInstr:
		return r.compareExchange()
	case rmwInstr, oldRMWInstr:
		return r.readModifyWrite()
	case fenceInstr:
		return b.Instr(ir.OpFence, ir.Void, uint64(r.atomic(0)), 0)
	case vaArgInstr:
		list := r.operandOf(r.valueType(c))
		return b.Instr(ir.OpVAArg, r.valueType(c), 0, 0, list)
	case landingPadInstr:
		return r.landingPad()
	case catchPadInstr:
		return r.funcletPad(ir.OpCatchPad)
	case cleanupPadInstr:
		return r.funcletPad(ir.OpCleanupPad)
	}
	return r.terminator()
}

func (r *bodyReader) phi() ir.Value {
	t := r.valueType(&r.cursor)
	r.labels = r.labels[:0]
	for r.left() >= 2 {
		r.args = append(r.args, r.value(r.idAt(uint64(signed(r.next()))), t))
		r.labels = append(r.labels, r.block(r.next()))
	}
	return r.b.Phi(t, decodeFlags(ir.OpPhi, r.optional()), r.args, r.labels)
}

func (r *bodyReader) memberOperation() ir.Value {
	op := ir.OpExtractValue
	r.args = append(r.args, r.operand())
	if r.code == insertValueInstr {
		op, r.args = ir.OpInsertValue, append(r.args, r.operand())
	}
	r.path = r.path[:0]
	for r.left() > 0 {
		r.path = append(r.path, int32(min(r.next(), math.MaxInt32)))
	}
	return r.b.Operation(op, r.b.AddIndices(r.path), 0, r.args...)
}

func (r *bodyReader) alloca() ir.Value {
	const inAlloca, hasValueType, swiftError = 1 << 5, 1 << 6, 1 << 7
	t, countType := r.typ(&r.cursor), r.valueType(&r.cursor)
	build.CheckMember(r.Module, t, r.pos)
	count, bits := r.value(r.next(), countType), r.next()
	if bits&hasValueType == 0 {
		r.unknown(&r.cursor, "the form of alloca", bits)
	}
	align, aligned := r.alignment(bits&31 | (bits>>8&7)<<5) // its high bits were added after the flags
	space := r.allocaSpace
	if r.left() > 0 {
		space = build.AddrSpace(r.next(), r.pos)
	}
	v := r.b.Alloca(t, count, align, aligned, space)
	r.b.MarkAlloca(v, bits&inAlloca != 0, bits&swiftError != 0)
	return v
}

func (r *bodyReader) loadOrStore() ir.Value {
	op, t, args := ir.OpLoad, ir.Void, make([]ir.Value, 0, 2)
	if address := r.operand(); r.code == loadInstr || r.code == atomicLoadInstr {
		t, args = r.valueType(&r.cursor), append(args, address)
	} else {
		op, args = ir.OpStore, append(args, r.operand(), address)
	}
	align, aligned := r.alignment(r.next())
	mem := r.volatile().WithAlign(align)
	if r.code == atomicLoadInstr || r.code == atomicStoreInstr {
		mem = r.atomic(mem)
	}
	if aligned {
		return r.b.Instr(op, t, uint64(mem), 0, args...)
	}
	return r.b.Access(op, t, mem, aligned, args...)
}

func (r *bodyReader) volatile() ir.Mem { return ir.Mem(r.next()&1) * ir.MemVolatile }

func (r *bodyReader) ordering() ir.Ordering {
	return pick(&r.cursor, orderings[:], r.next()-1, "atomic ordering")
}

// atomic takes an ordering and a synchronisation scope.
func (r *bodyReader) atomic(mem ir.Mem) ir.Mem {
	scopes := r.syncScopes
	if scopes == nil {
		scopes = []string{"singlethread", ""}
	}
	return mem.WithOrdering(r.ordering()).WithScope(r.b.Scope(pick(&r.cursor, scopes, r.next(), "synchronisation scope")))
}

func (r *bodyReader) compareExchange() ir.Value {
	address, expected := r.operand(), r.operand()
	replacement := r.operandOf(r.b.Type(expected))
	mem := r.atomic(r.volatile()).WithFailureOrdering(r.ordering()) | ir.Mem(r.next()&1)*ir.MemWeak
	align, aligned := r.alignment(r.optional())
	return r.b.Access(ir.OpCmpXchg, ir.Void, mem.WithAlign(align), aligned, address, expected, replacement)
}

func (r *bodyReader) readModifyWrite() ir.Value {
	address, id := r.operand(), r.id()
	if r.code == oldRMWInstr && id >= r.nextID() {
		r.refuse("this atomicrmw, from before LLVM 13, has an operand that is defined later")
	}
	x, op := r.typedValue(id), pick(&r.cursor, rmwOps[:], r.next(), "operation of atomicrmw")
	mem := r.atomic(r.volatile()).WithRMW(op)
	align, aligned := r.alignment(r.optional())
	return r.b.Access(ir.OpAtomicRMW, ir.Void, mem.WithAlign(align), aligned, address, x)
}

func (r *bodyReader) landingPad() ir.Value {
	t, cleanup := r.valueType(&r.cursor), r.next()&1
	for count := r.next(); count > 0; count-- {
		isFilter := r.next() != 0
		clause := r.operand()
		r.b.CheckClause(clause, isFilter, r.pos)
		r.args = append(r.args, clause)
	}
	return r.b.Instr(ir.OpLandingPad, t, cleanup, 0, r.args...)
}

func (r *bodyReader) funcletPad(op ir.Op) ir.Value {
	r.args = append(r.args, r.operandOf(ir.Token))
	for count := r.next(); count > 0; count-- {
		r.args = append(r.args, r.operand())
	}
	return r.b.Instr(op, ir.Token, 0, 0, r.args...)
}

func (r *bodyReader) terminator() ir.Value {
	op, t, aux := ir.OpUnreachable, ir.Void, uint64(0)
	switch r.code {
	case brInstr:
		op = ir.OpBr
		if len(r.ops) == 1 {
			r.successor(r.next())
			break
		}
		then, otherwise := r.next(), r.next()
		op, r.args = ir.OpCondBr, append(r.args, r.operandOf(ir.I1))
		r.successor(then)
		r.successor(otherwise)
	case retInstr:
		op = ir.OpRet
		if r.left() > 0 {
			r.args = append(r.args, r.operand())
		}
	case switchInstr:
		key := r.valueType(&r.cursor)
		op, r.args = ir.OpSwitch, append(r.args, r.operandOf(key))
		r.successor(r.next())
		for r.left() > 0 {
			r.args = append(r.args, r.value(r.next(), key))
			r.successor(r.next())
		}
	case unreachableInstr:
	case resumeInstr:
		op, r.args = ir.OpResume, append(r.args, r.operand())
	case indirectBrInstr:
		op, r.args = ir.OpIndirectBr, append(r.args, r.operandOf(r.valueType(&r.cursor)))
		r.successors(uint64(r.left()))
	case catchSwitchInstr:
		op, t, r.args = ir.OpCatchSwitch, ir.Token, append(r.args, r.operandOf(ir.Token))
		r.successors(r.next())
		aux = min(uint64(r.left()), 1)
		r.successors(aux)
	case catchRetInstr:
		op, r.args = ir.OpCatchRet, append(r.args, r.operandOf(ir.Token))
		r.successors(1)
	case cleanupRetInstr:
		op, r.args = ir.OpCleanupRet, append(r.args, r.operandOf(ir.Token))
		r.successors(min(uint64(r.left()), 1))
	default:
		r.unknown(&r.cursor, "the kind of instruction", r.code)
	}
	return r.b.Instr(op, t, aux, 0, r.args...)
}

func (r *bodyReader) successors(count uint64) {
	for _, number := range r.take(count) {
		r.successor(number)
	}
}
