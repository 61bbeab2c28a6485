package isa

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
)

// Reader reads instructions. It implements [assemble.CPU]. Like LLVM's assembler, it takes every
// instruction whatever the function's features.
type Reader struct {
	Intel bool

	p *assemble.Parser
	statement
}

// statement is an instruction as it is written.
type statement struct {
	mode     Mode
	count    int
	operands [4]written // in Intel's order, once all are read
}

// written is an operand whose place is not yet known.
type written struct {
	mc.Operand
	bare    bool // memory that is only an expression, and so may be the target of a branch
	starred bool
}

// Directive takes those that change the syntax.
func (r *Reader) Directive(p *assemble.Parser, name string) bool {
	switch name {
	case ".intel_syntax":
		r.Intel = true
		_ = p.Accept("noprefix") || p.Accept("prefix")
	case ".att_syntax":
		r.Intel = false
		p.Accept("prefix")
	case ".code64":
	default:
		return false
	}
	return true
}

// Instruction reads one, with its prefixes.
func (r *Reader) Instruction(p *assemble.Parser, name string) {
	r.p, r.statement = p, statement{}
	name = r.readPrefixes(name)
	for more := !p.AtEnd(); more; more = p.Accept(",") {
		r.readOperand()
	}
	if !r.Intel {
		slices.Reverse(r.operands[:r.count])
	}
	r.emit(name, &r.statement)
}

func (r *Reader) emit(name string, s *statement) {
	m := matcher{intel: r.Intel, statement: s}
	if problem := m.match(name); problem != "" {
		r.p.Errorf(problem, name)
	}
	r.p.Out.Inst(&m.best)
}

// readPrefixes returns the mnemonic after any prefixes. Those that a Mode lacks become instructions.
func (r *Reader) readPrefixes(name string) string {
	for p := r.p; !p.AtEnd(); name = r.nextMnemonic() {
		switch name {
		case "":
			p.Expect("{")
			i := slices.Index([]string{"vex", "vex2", "vex3", "evex"}, p.Word())
			if i < 0 {
				p.Errorf("the encodings that can be asked for are {vex}, {vex2}, {vex3} and {evex}")
			}
			r.mode |= WantVEX << max(i-1, 0)
			p.Expect("}")
		case "lock":
			r.mode |= Lock
		case "rep", "repe", "repz":
			r.mode |= Rep
		case "repne", "repnz", "bnd":
			r.mode |= RepNE
		case "notrack":
			r.mode |= NoTrack
		case "cs", "ss", "ds", "es", "fs", "gs", "data16", "addr32", "rex64", "xacquire", "xrelease":
			r.emit(name, &statement{})
		default:
			return name
		}
	}
	return name
}

func (r *Reader) nextMnemonic() string {
	if r.p.Token.Text == "{" {
		return ""
	}
	return r.p.Word()
}

func (r *Reader) readOperand() {
	if r.p.Token.Text == "{" {
		r.readDecorations(&written{})
		return
	}
	if r.count == len(r.operands) {
		r.p.Errorf("no instruction has more than %d operands", r.count)
	}
	o := &r.operands[r.count]
	r.count++
	if r.Intel {
		*o = r.intelOperand()
	} else {
		*o = r.attOperand()
	}
	r.readDecorations(o)
}

// readDecorations reads what EVEX writes in braces: a mask, zeroing, a broadcast or a rounding.
func (r *Reader) readDecorations(o *written) {
	for p := r.p; p.Accept("{"); {
		var text string
		for !p.AtEnd() && p.Token.Text != "}" {
			text += strings.ToLower(p.Next().Text)
		}
		p.Expect("}")
		k, rounding := RegisterNamed(strings.TrimPrefix(text, "%")), slices.Index(roundingNames[:], text)
		digits, spreads := strings.CutPrefix(text, "1to")
		switch count, err := strconv.ParseUint(digits, 10, 6); {
		case text == "z":
			r.mode |= Zeroing
		case K0 < k && k < K0+8 && r.mode.mask() == 0:
			r.mode |= MaskMode(k)
		case rounding > 0 && r.mode.rounding() == AsUsual:
			r.mode |= Rounding(rounding).Mode()
		case spreads && err == nil && count > 1 && o.Kind == mc.Memory && broadcastOf(&o.Operand) == 0:
			o.Detail, o.bare = o.Detail|uint32(count)<<broadcastAt, false
		default:
			p.Errorf("{%s} is not a mask, broadcast or rounding that can stand here", text)
		}
	}
}

// register reads the name of a register, after its %, if it is one.
func (r *Reader) register() mc.Reg {
	p := r.p
	reg := RegisterNamed(strings.ToLower(p.Token.Text))
	if reg == NoReg {
		return NoReg
	}
	p.Next()
	if reg == ST0 && p.Accept("(") {
		depth := p.Number()
		p.Expect(")")
		if depth < 0 || depth > 7 {
			p.Errorf("the x87 stack has no register %d", depth)
		}
		reg += mc.Reg(depth)
	}
	return reg
}

// prefixedRegister reads a register if a % comes next.
func (r *Reader) prefixedRegister() mc.Reg {
	if !r.p.Accept("%") {
		return NoReg
	}
	reg := r.register()
	if reg == NoReg {
		r.p.Expected("a register")
	}
	return reg
}

func (r *Reader) attOperand() written {
	p := r.p
	starred := p.Accept("*")
	if p.Accept("$") {
		return written{Operand: Immediate(p.Expr())}
	}
	a := Address{Segment: r.prefixedRegister(), Scale: 1}
	if a.Segment != NoReg && !p.Accept(":") {
		return written{Operand: Register(a.Segment), starred: starred}
	}
	if next := p.Peek().Text; p.Token.Text != "(" || next != "%" && next != "," {
		a.Displacement = p.Expr()
	}
	if !p.Accept("(") {
		return written{r.memory(a, 0), a.Segment == NoReg && !starred, starred}
	}
	a.Base = r.prefixedRegister()
	if p.Accept(",") {
		a.Index = r.prefixedRegister()
		if p.Accept(",") && p.Token.Text != ")" {
			a.Scale = r.scale(p.Number())
		}
	}
	p.Expect(")")
	if a == (Address{Base: AX + 2, Scale: 1}) {
		return written{Operand: Register(a.Base)} // a port
	}
	return written{Operand: r.memory(a, 0), starred: starred}
}

func (r *Reader) scale(factor int64) uint8 {
	if factor > 8 || bits.OnesCount64(uint64(factor)) != 1 {
		r.p.Errorf("an index can be scaled by 1, 2, 4 or 8, but not by %d", factor)
	}
	return uint8(factor)
}

// memory returns an address as an operand, if the processor can form it.
func (r *Reader) memory(a Address, size Size) mc.Operand {
	const stackPointer = 4
	addresses := func(reg mc.Reg) bool { return reg&^15 == RAX || reg&^15 == EAX }
	offset := a.Displacement.Offset
	if a.Base&^15 == EAX && offset == int64(uint32(offset)) {
		a.Displacement.Offset = int64(int32(offset))
	}
	switch {
	case a.Segment != NoReg && classOfRegister(a.Segment) != segment:
		r.p.Errorf("only a segment register can come before a colon")
	case a.Base != NoReg && !addresses(a.Base) && (a.Base != RIP || a.Index != NoReg),
		a.Index != NoReg && a.Index < XMM0 && (!addresses(a.Index) || number(a.Index) == stackPointer || a.Base != NoReg && a.Base&^15 != a.Index&^15):
		r.p.Errorf("these registers cannot make an address")
	case a.Displacement.Offset != int64(int32(a.Displacement.Offset)):
		r.p.Errorf("a displacement must fit 32 bits")
	}
	return Memory(&a, size)
}
