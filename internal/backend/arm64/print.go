package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// printer writes instructions. It counts their bytes, so as to know which branches reach.
type printer struct {
	*asm.Printer
	gen   *generator
	frame frame
	relaxer

	flags []mir.Operand // the tests that the flags still reflect
	// tested says that the line before has set the flags as the next test would.
	tested bool
}

const instructionSize = 4

// Print appends the assembly for f.
func (g *generator) Print(out []byte, f *mir.Func) []byte {
	p := &g.printer
	p.Func = f
	p.layOutFrame(f)
	p.polish(f, g.Optimize)
	p.Buf = out
	p.announceExtensions()
	start := p.Buf
	p.far = p.far[:0]
	for {
		p.size, p.branches, p.starts = 0, p.branches[:0], ir.Cleared(p.starts, len(f.Blocks))
		if out = p.Print(start, f); !p.relax() {
			return out
		}
	}
}

// announceExtensions tells the assembler of the optional instructions that the function may have.
func (p *printer) announceExtensions() {
	g, needed := p.gen, p.gen.used
	if needed&(featSHA3|featDotProd|featBF16|featI8MM) != 0 && !g.darwin {
		p.Op(".arch").Str("armv8.2-a").End() // GNU as refuses these on anything older
	}
	if len(g.assembly.Statements) > 0 {
		needed = g.features
	}
	for _, extension := range extensions {
		if needed.Has(extension.feature) {
			p.Op(".arch_extension").Str(extension.name).End()
		}
	}
}

// BeginBlock notes where the block starts.
func (p *printer) BeginBlock() {
	p.starts[p.Block] = p.size
	if p.Block == 0 && p.frame.signs && p.gen.keyB && p.HasCFI() {
		p.Line(".cfi_b_key_frame")
	}
	if p.Block == 0 || p.Func.Blocks[p.Block].Labeled || p.Func.Blocks[p.Block].Taken != 0 {
		p.flags = p.flags[:0]
	}
	if p.gen.guardsBranches {
		p.markTarget()
	}
}

// Instr prints one instruction.
func (p *printer) Instr(in *mir.Instr) {
	o := p.Func.Operands(in)
	switch in.Op {
	case mir.Nop:
	case mir.Receive:
		if p.Block != 0 && p.Func.Written.Has(basePointer) {
			p.recoverBase() // at a landing pad
		}
	case mir.Copy:
		p.copy(o[0].Phys, o[1].Phys, mir.Class(in.Aux))
	case opPlain, opSetsFlags:
		p.plain(in.Aux, o)
		if p.tested = in.Op == opSetsFlags; p.tested {
			p.flags = p.flags[:0]
		}
	case opConditional:
		p.plain(in.Aux, p.test(o))
	case opLoad, opStore:
		p.loadOrStore(in, o)
	case opLoadPair, opStorePair:
		base, offset := p.locate(o[2])
		p.transferPair(in.Op == opStorePair, access(in.Aux), o[0], o[1], base, offset+o[3].Imm)
	case opInteger, opFloatBits, opPoolLoad, opAddress, opPage, opTableAddress:
		p.constant(in.Op, o)
	case opBranch, opBranchZero, opBranchBit:
		p.branch(in.Op, o)
	case mir.Jump:
		p.jump(p.Succ(0))
	default:
		p.flags = p.flags[:0]
		p.control(in, o)
	}
	if len(p.flags) > 0 {
		p.forgetTests(o)
	}
}

// control prints the instructions that may change the flags.
func (p *printer) control(in *mir.Instr, o []mir.Operand) {
	switch in.Op {
	case opCall:
		p.call("bl", "blr", o[0])
		if in.Aux&returnsByJump != 0 {
			p.hint(hintJumpTarget)
		}
		p.add(sp, sp, -int64(in.Aux&^returnsByJump))
		p.continueAfter(in)
	case opInlineAsm:
		p.inlineAsm(in, o)
		p.continueAfter(in)
	case opReturn:
		p.epilogue(int64(in.Aux))
		p.size += instructionSize
		p.Line("ret")
	case opTailCall:
		p.epilogue(int64(in.Aux))
		callee := o[0]
		if callee.Kind == mir.KindReg && p.gen.guardsBranches {
			p.add(scratch, callee.Phys, 0) // only x16 and x17 may jump to the start of a function
			callee = physical(scratch, viewX)
		}
		p.call("b", "br", callee)
	case opJumpTable:
		p.op("ldrsw").Str("x16, [")
		p.operand(o[0]).Comma()
		p.operand(o[1]).Byte(']').End()
		p.op("add").Str("x16, x16, ")
		p.operand(o[0]).End()
		p.op("br").Str("x16").End()
	case mir.Unreachable:
		p.unreachable()
	case opAllocate:
		p.allocate(o[0].Phys, o[1].Phys, ir.Align(in.Aux))
	case opSetGuard:
		p.setGuard()
	case opCheckGuard:
		p.checkGuard()
	default:
		p.sequence(in, o)
	}
}

// unreachable keeps a label, or the return address of a call, from falling outside the function,
// where Mach-O's linker and unwinder would take it for the next one's.
func (p *printer) unreachable() {
	if p.gen.darwin && p.Next == asm.NoBlock && !p.gen.attrs.Has(ir.AttrNaked) {
		p.op("brk").Str("#0x1").End()
	}
}

// continueAfter follows a call or inline assembly. If in ends its block, it goes on to the first successor.
func (p *printer) continueAfter(in *mir.Instr) {
	if in.Clobbers.Has(basePointer) {
		p.recoverBase()
	}
	if in == p.Func.Terminator(p.Block) {
		p.jump(p.Succ(0))
	}
}

func (p *printer) call(direct, indirect string, callee mir.Operand) {
	if callee.Kind == mir.KindLeaf {
		p.op(direct).Address(callee, "").End()
	} else {
		p.op(indirect).operand(callee).End()
	}
}

// op starts the line of an instruction.
func (p *printer) op(mnemonic string) *printer {
	p.size += instructionSize
	p.Op(mnemonic)
	return p
}

func (p *printer) plain(mnemonic uint64, operands []mir.Operand) {
	p.size += instructionSize
	p.Buf = appendPacked(append(p.Buf, '\t'), mnemonic)
	separator := "\t"
	for _, o := range operands {
		if o.Kind != mir.KindImm && viewOfOperand(o) == hidden {
			continue
		}
		p.Str(separator)
		p.operand(o)
		separator = ", "
	}
	p.End()
}

func (p *printer) copy(to, from mir.PReg, class mir.Class) {
	if to == from {
		return
	}
	mnemonic, v := "mov", [...]view{classGeneral: viewX, classFloat: viewD, classVector: view16B}[min(class, classVector)]
	if class == classFloat {
		mnemonic = "fmov"
	}
	p.op(mnemonic).register(to, v).Comma()
	p.register(from, v).End()
}

func isTest(o mir.Operand) bool { return o.Kind == mir.KindImm && notation(o.ID) == asTest }

// sameOperand reports whether two allocated operands print alike.
func sameOperand(x, y mir.Operand) bool {
	return (x.Kind == mir.KindImm) == (y.Kind == mir.KindImm) && x.Phys == y.Phys && x.Imm == y.Imm
}

// test prints the tests among an instruction's operands, unless the flags reflect them already, and
// returns the other operands.
func (p *printer) test(operands []mir.Operand) []mir.Operand {
	start := slices.IndexFunc(operands, isTest)
	tests := operands[start:]
	if p.tested || slices.EqualFunc(tests, p.flags, sameOperand) {
		p.tested = false
		return operands[:start]
	}
	p.flags = append(p.flags[:0], tests...)
	for i := 0; i < len(tests); i += 3 {
		t := test(tests[i].Imm)
		switch {
		case i == 0:
			p.op([...]string{"cmp", "cmn", "tst", "fcmp"}[t.kind()])
		case t == testSbcs:
			p.op("sbcs").register(zr, viewOfOperand(tests[i+1])).Comma()
		default:
			p.op([...]string{"ccmp", "ccmn", testFcmp: "fccmp"}[t.kind()])
		}
		p.operand(tests[i+1]).Comma()
		if p.operand(tests[i+2]); i > 0 && t != testSbcs {
			p.Str(", #").Int(t.otherwise()).Comma().Str(condNames[t.guard()])
		}
		p.End()
	}
	return operands[:start]
}

// forgetTests drops what is known of the flags if a register that they compared has been written.
func (p *printer) forgetTests(operands []mir.Operand) {
	for _, o := range operands {
		if o.IsDef() && slices.ContainsFunc(p.flags, func(t mir.Operand) bool { return t.Kind == mir.KindReg && t.Phys == o.Phys }) {
			p.flags = p.flags[:0]
		}
	}
}
