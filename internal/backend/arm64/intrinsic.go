package arm64

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

func (g *generator) selectIntrinsic(v ir.Value) {
	id := g.Call(v).Intrinsic
	if name, ok := strings.CutPrefix(string(id), "aarch64."); ok {
		g.selectTargetIntrinsic(v, withoutTypes(name))
		return
	}
	switch id {
	case "va_start":
		g.selectVAStart(g.Arg(v, 0))
	case "va_copy":
		g.copyBytes(g.placeOf(g.Arg(v, 0)), g.placeOf(g.Arg(v, 1)), either[int64](g.darwin, darwinListSize, listSize))
	case "stacksave", "stackaddress":
		g.emit(isa.MOV, g.result(v), physical(sp, isa.RegX)).Flags |= mir.UsesFrame
	case "stackrestore":
		if g.Code.DynamicStack { // otherwise sp has not moved
			g.emit(isa.MOV, physical(sp, isa.RegX), g.use(g.Arg(v, 0))).Flags |= mir.UsesFrame
		}
	case "trap":
		g.emit(isa.BRK, mask(1))
	case "debugtrap":
		g.emit(isa.BRK, mask(0xf000))
	case "ubsantrap":
		g.emit(isa.BRK, mask('U'<<8|g.immediateArg(v, 0, 0xff)))
	case "frameaddress":
		g.emit(isa.MOV, g.result(v), g.frameRecord(g.immediateArg(v, 0, maxFrameDepth))).Flags |= mir.UsesFrame
	case "returnaddress":
		signed := g.temp(ir.I64)
		g.emitAt(opLoad, 3, signed, place{g.frameRecord(g.immediateArg(v, 0, maxFrameDepth)), 8})
		in := g.Emit(opStripSignature, 0, g.result(v), reading(signed))
		in.Flags, in.Clobbers = mir.UsesFrame, mir.SetOf(lr)
	case "addressofreturnaddress":
		g.emitAt(opAddress, 0, g.result(v), place{g.frameRecord(0), 8})
	case "sponentry", "eh.dwarf.cfa":
		g.emitAt(opAddress, 0, g.result(v), inSlot(g.Code.NewIncomingSlot(0, 0)))
	case "eh.unwind.init":
		g.Emit(mir.Nop, 0, mir.Def(g.Temp(ir.I64))).Clobbers = preservedByC
	case "prefetch":
		locality := g.immediateArg(v, 2, 3)
		g.prefetch(v, g.immediateArg(v, 1, 1), (3-locality)%3, locality == 0, g.immediateArg(v, 3, 1))
	case "readcyclecounter", "readsteadycounter":
		g.emit(isa.MRS, g.result(v), g.systemRegister("CNTVCT_EL0"))
	case "thread.pointer":
		g.emit(isa.MRS, g.result(v), g.systemRegister("TPIDR_EL0"))
	case "read_register", "read_volatile_register", "write_register":
		g.selectNamedRegister(v, id == "write_register")
	case "get.rounding", "flt.rounds", "set.rounding":
		g.selectRounding(v, id == "set.rounding")
	case "init.trampoline":
		g.selectTrampoline(v)
	case "clear_cache":
		g.callRuntime("__clear_cache", g.Consume(g.Arg(v, 0)).In(x0), g.Consume(g.Arg(v, 1)).In(x0+1))
	default:
		g.refuseIntrinsic(v)
	}
}

func (g *generator) refuseIntrinsic(v ir.Value) {
	g.Refuse("llvm.%s is not supported on AArch64", g.Call(v).Intrinsic)
}

// withoutTypes cuts the suffixes, such as .v4i32 and .p0, from an intrinsic's name.
func withoutTypes(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		suffix := strings.TrimPrefix(name[dot+1:], "b")
		if dot < 0 || len(suffix) < 2 || !strings.Contains("vifp", suffix[:1]) || suffix[1] > '9' {
			return name
		}
		name = name[:dot]
	}
}

// result returns the definition of an intrinsic's only result.
func (g *generator) result(v ir.Value) mir.Operand {
	results := g.Signature(v).Results
	if len(results) != 1 {
		g.refuseSignature(v)
	}
	return as(mir.Def(g.resultsOf(v, results[0].Type, 1)[0]), shapeFor(results[0].Type))
}

func (g *generator) refuseSignature(v ir.Value) {
	g.Refuse("llvm.%s does not take these types", g.Call(v).Intrinsic)
}

// argument returns the i-th argument of an intrinsic that may have been declared with too few.
func (g *generator) argument(v ir.Value, i int) ir.Value {
	if i < 0 || i >= len(g.Args(v)) {
		g.refuseSignature(v)
	}
	return g.Arg(v, i)
}

func (g *generator) immediateArg(v ir.Value, i int, limit uint64) uint64 {
	c, ok := g.splatBits(g.argument(v, i))
	if !ok || c > limit {
		g.Refuse("argument %d of llvm.%s must be a constant from 0 to %d", i+1, g.Call(v).Intrinsic, limit)
	}
	return c
}

const maxFrameDepth = 1 << 16

// frameRecord returns a register that points to the frame record of this function or of a caller.
func (g *generator) frameRecord(depth uint64) mir.Operand {
	g.frame.HasPointer = true
	record := physical(fp, isa.RegX)
	for range depth {
		previous := g.temp(ir.I64)
		g.emitAt(opLoad, 3, previous, place{base: record})
		record = reading(previous)
	}
	return record
}

func (g *generator) prefetch(v ir.Value, write, level uint64, streaming bool, data uint64) {
	const load, fetch, store = 0, 1, 2
	kind := either[uint64](write != 0, store, either[uint64](data != 0, load, fetch))
	option := kind<<3 | level<<1 | either[uint64](streaming, 1, 0)
	const pointer = access(3)
	base, offset := g.split(g.Arg(v, 0))
	if !pointer.reaches(offset) {
		base, offset = g.Arg(v, 0), 0
	}
	row := either(pointer.isScaled(offset), isa.PRFM, isa.PRFUM)
	g.emit(row, immediate(int64(option), isa.Detail(isa.Prefetch)), g.pointee(base), mir.Imm(offset))
}

func (g *generator) systemRegister(name string) mir.Operand {
	value, ok := isa.WordNamed(isa.SystemRegister, name)
	if !ok {
		g.Refuse("%s is not the name of a register; give a system register's fields, as in s3_3_c13_c0_2", strconv.Quote(name))
	}
	return immediate(value, isa.Detail(isa.SystemRegister))
}

// selectRounding reads or writes FPCR's rounding mode, which is one less than C's number for it.
func (g *generator) selectRounding(v ir.Value, write bool) {
	const position, width = 22, 2
	control := g.compute(isa.MRS, g.temp(ir.I64), g.systemRegister("FPCR"))
	if write {
		mode := g.compute(isa.SUB, g.temp(ir.I32), g.use(g.Arg(v, 0)), number(1))
		g.emit(isa.MSR, g.systemRegister("FPCR"), g.update(isa.BFI, g.temp(ir.I64), control, as(mode, isa.RegX), number(position), number(width)))
	} else {
		next := g.compute(isa.ADD, g.temp(ir.I32), as(control, isa.RegW), addend(1<<position))
		g.emit(isa.UBFX, g.result(v), next, number(position), number(width))
	}
}

// selectNamedRegister reads or writes sp, a reserved register or a system register.
func (g *generator) selectNamedRegister(v ir.Value, write bool) {
	name := strings.ToLower(g.RegisterName(g.Arg(v, 0)))
	r, general := registerNamed(name)
	general = general && !isVectorReg(r)
	if general && r != sp && !g.Code.Reserved.Has(r) && (r != fp && r != lr || write) {
		g.Refuse("the register %s is not reserved; add -mattr=+reserve-%s", name, name)
	}
	if fields := strings.Split(name, ":"); len(fields) == 5 {
		name = "s" + fields[0] + "_" + fields[1] + "_c" + fields[2] + "_c" + fields[3] + "_" + fields[4]
	}
	register := physical(r, isa.RegX)
	if !general {
		register = g.systemRegister(name)
	}
	switch {
	case write:
		value := as(g.Use(g.Arg(v, len(g.Args(v))-1)), isa.RegX)
		g.emit(either(general, isa.MOV, isa.MSR), register, value).Flags |= mir.UsesFrame
	case general && r == lr:
		g.emitAt(opLoad, 3, as(g.result(v), isa.RegX), place{g.frameRecord(0), 8})
	default:
		g.frame.HasPointer = g.frame.HasPointer || general && r == fp
		g.emit(either(general, isa.MOV, isa.MRS), as(g.result(v), isa.RegX), register).Flags |= mir.UsesFrame
	}
}

// selectTargetIntrinsic handles llvm.aarch64.name.
func (g *generator) selectTargetIntrinsic(v ir.Value, name string) {
	row, _ := isa.Named(name)
	switch name {
	case "hint", "dmb", "dsb", "isb":
		g.emit(row, number(int(g.immediateArg(v, 0, either[uint64](name == "hint", 127, 15)))))
	case "break":
		g.emit(isa.BRK, mask(g.immediateArg(v, 0, 0xffff)))
	case "cls64":
		g.emit(isa.CLS, as(g.result(v), isa.RegX), as(g.Use(g.argument(v, 0)), isa.RegX))
	case "clrex":
		g.emit(row)
	case "prefetch":
		g.prefetch(v, g.immediateArg(v, 1, 1), g.immediateArg(v, 2, 2), g.immediateArg(v, 3, 1) != 0, g.immediateArg(v, 4, 1))
	case "get.fpcr", "get.fpsr":
		g.emit(isa.MRS, g.result(v), g.systemRegister(name[len("get."):]))
	case "set.fpcr", "set.fpsr":
		g.emit(isa.MSR, g.systemRegister(name[len("set."):]), g.use(g.argument(v, 0)))
	case "ldxr", "ldaxr":
		size := g.exclusiveSize(v, 0)
		g.emit(sized(row, size), as(g.result(v), either(size == 8, isa.RegX, isa.RegW)), g.pointee(g.Arg(v, 0)))
	case "stxr", "stlxr":
		size := g.exclusiveSize(v, 1)
		value := as(g.Use(g.Arg(v, 0)), either(size == 8, isa.RegX, isa.RegW))
		g.emit(sized(row, size), g.result(v).With(mir.Early), value, g.pointee(g.Arg(v, 1)))
	case "ldxp", "ldaxp":
		pair := g.resultsOf(v, ir.I64, 2)
		g.emit(row, as(mir.Def(pair[0]), isa.RegX), as(mir.Def(pair[1]), isa.RegX), g.pointee(g.argument(v, 0)))
	case "stxp", "stlxp":
		address := g.pointee(g.argument(v, 2))
		g.emit(row, g.result(v).With(mir.Early), g.use(g.Arg(v, 0)), g.use(g.Arg(v, 1)), address)
	default:
		g.selectFromTable(v, name)
	}
}

func (g *generator) exclusiveSize(v ir.Value, i int) int {
	g.argument(v, i)
	t := g.Signature(v).Params[i].Attrs.Type
	if t != ir.I8 && t != ir.I16 && t != ir.I32 && t != ir.I64 {
		g.Refuse("llvm.%s needs an elementtype of i8, i16, i32 or i64 on its pointer", g.Call(v).Intrinsic)
	}
	return t.Bits() / 8
}
