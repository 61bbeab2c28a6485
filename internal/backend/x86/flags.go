package x86

import "github.com/gollc/gollc/internal/backend/mir"

// flagState is the last instruction that set the flags, while its operands still hold the same values.
// The printer uses it to drop a comparison that would tell nothing new.
type flagState struct {
	op    mir.Opcode // mir.Nop if nothing is known
	width width
	x, y  operand
}

// follow takes note of an instruction that is being printed.
func (f *flagState) follow(op mir.Opcode, w width, operands []operand) {
	switch row := &instructions[op]; {
	case row.has(compares | signs | tests):
		*f = flagState{op: op, width: w, x: operands[0]}
		if len(operands) > 1 && (row.has(compares) || !operands[1].uses(operands[0].base)) {
			f.y = operands[1]
		}
	case (op == opShl || op == opShr || op == opSar) && operands[1].kind == kindImmediate && operands[1].value != 0:
		*f = flagState{op: op, width: w, x: operands[0]} // a shift by zero would leave the flags alone
	case !row.has(keeps) || op == opPush || op == opPop:
		f.op = mir.Nop
	case f.op == mir.Nop || len(operands) == 0:
	case operands[0].kind == kindMemory:
		if f.x.kind == kindMemory || f.y.kind == kindMemory {
			f.op = mir.Nop
		}
	case f.x.uses(operands[0].base):
		f.op = mir.Nop
	case f.y.uses(operands[0].base):
		if f.y = (operand{}); instructions[f.op].has(compares) {
			f.op = mir.Nop
		}
	}
}

// answers reports whether the flags already give condition c of a comparison of x with y.
func (f *flagState) answers(op mir.Opcode, w width, x, y operand, c cond) bool {
	if f.op == mir.Nop || f.width != w || f.x != x {
		return false
	}
	row := &instructions[f.op]
	switch {
	case row.has(compares):
		return f.op == op && f.y == y
	case op == opTest && x == y, op == opCmp && y.isNumber(0):
		return row.has(tests) || c&^1 == condE || c&^1 == condS
	}
	// (a + y) - y overflows and borrows just when the addition overflowed and carried.
	return f.op == opAdd && op == opCmp && f.y == y && c <= condAE
}

// comparison returns the test of an instruction as it is printed, if that test only compares.
func (p *printer) comparison(in *decoded) (op mir.Opcode, x, y operand, ok bool) {
	op = in.shape.test
	if row := &instructions[op]; !row.has(compares) || row.numPlaces != 2 {
		return op, x, y, false
	}
	x, y = p.operandOf(in, int(in.shape.testAt)), p.operandOf(in, int(in.shape.testAt)+1)
	if op == opCmp && x.kind == kindRegister && y.isNumber(0) {
		op, y = opTest, x
	}
	return op, x, y, true
}

// flagsReady reports whether an instruction's test can be left out.
func (p *printer) flagsReady(in *decoded) bool {
	if p.flags.op == mir.Nop || !p.gen.Optimize {
		return false
	}
	op, x, y, ok := p.comparison(in)
	return ok && p.flags.answers(op, in.shape.testWidth, x, y, in.shape.cond)
}

// setFlags prints the test of the current instruction, unless the flags hold its answer.
func (p *printer) setFlags() {
	s := &p.shape
	switch op, x, y, ok := p.comparison(&p.decoded); {
	case ok && p.gen.Optimize && p.flags.answers(op, s.testWidth, x, y, s.cond):
	case ok:
		p.put(op, s.testWidth, x, y)
	case op == opCompareX87:
		p.Line(either(p.intel, "fucomip\tst, st(1)", "fucomip\t%st(1), %st"))
		p.discardTop()
		p.flags = flagState{}
	default:
		p.plain(op, s.testWidth, int(s.testAt))
	}
}

// flagsWanted reports whether an instruction soon after the current one could use the flags as they are.
func (p *printer) flagsWanted() bool {
	const lookahead = 4
	if p.flags.op == mir.Nop {
		return false
	}
	code := p.Func.Code(p.Block)[p.position:]
	for i := range min(len(code), lookahead) {
		switch in := &code[i]; in.Op {
		case mir.Copy, opMov, opLea:
		case opBranch, opSet, opCmov, opAdc, opSbb, opMoveIf:
			var next decoded
			next.decode(p.Func, in)
			return p.flagsReady(&next)
		default:
			return false
		}
	}
	return false
}
