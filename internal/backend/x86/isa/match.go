package isa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// matcher finds the row and the width that a statement means.
type matcher struct {
	*statement
	intel bool

	known     bool // some row has the mnemonic
	best      mc.Inst
	rank      rank // of best
	ambiguous bool // memory of another size would do as well
}

// rank says how well a row suits a statement.
type rank uint8

const (
	usualWidth rank = 1 << iota // it has the width that is meant where none is written
	ownName                     // the mnemonic is the row's in this syntax, not the other's or an alias
	fits
)

// reading is a way to take a mnemonic apart.
type reading struct {
	stem      string
	mode      Mode
	suffix    Size // the width that it asks for, or 0
	condition bool
	predicate int // 1 + a last operand that it spells, or 0
}

// match sets m.best, or else returns the format of an error, which takes the mnemonic.
func (m *matcher) match(name string) (problem string) {
	m.tryStem(reading{stem: name})
	if stem, isTwin := strings.CutPrefix(name, "v"); isTwin {
		m.tryStem(reading{stem: stem, mode: Twin})
	}
	switch {
	case !m.known:
		return "unknown instruction '%s'"
	case m.rank == 0:
		return "no form of '%s' takes these operands"
	case m.ambiguous:
		return "the size of the memory that '%s' works on must be given"
	}
	m.simplify()
	return ""
}

func (m *matcher) tryStem(r reading) {
	m.tryRows(r)
	m.tryCondition(r)
	m.tryPredicate(r)
	if last := len(r.stem) - 1; last > 0 && !m.intel && strings.IndexByte(suffixes, r.stem[last]) >= 0 {
		r.stem, r.suffix = r.stem[:last], 1<<strings.IndexByte(suffixes, r.stem[last])
		m.tryRows(r)
		m.tryCondition(r)
	}
}

// CondNamed returns the condition code that the end of a mnemonic names.
func CondNamed(name string) (code uint8, ok bool) {
	if i := slices.Index([]string{"c", "z", "pe", "po"}, name); i >= 0 {
		name = [...]string{"b", "e", "p", "np"}[i]
	}
	if i := slices.Index(condNames[:], name); i >= 0 {
		return uint8(i), true
	}
	if opposite, negated := strings.CutPrefix(name, "n"); negated && !strings.HasPrefix(opposite, "n") {
		code, ok = CondNamed(opposite)
	}
	return code ^ 1, ok
}

func (m *matcher) tryCondition(r reading) {
	for _, stem := range [...]string{"j", "set", "cmov"} {
		if rest, found := strings.CutPrefix(r.stem, stem); found {
			if code, ok := CondNamed(rest); ok {
				m.tryRows(reading{stem: stem, mode: r.mode | CondMode(code), suffix: r.suffix, condition: true})
			}
		}
	}
}

// predicates lists the mnemonics that spell their immediate between a head and a tail.
var predicates = [...]struct {
	head, tails string
	names       string // in the order of their values, with / between two for one
	stem        string // which takes the tail
}{
	{"cmp", "ps pd ss sd", floatPredicates, "cmp"},
	{"vcmp", "ps pd ss sd", floatPredicates, "vcmp"},
	{"vpcmp", "b w d q ub uw ud uq", "eq lt le false neq nlt nle true", "vpcmp"},
	{"pclmul", "dq", carrylessHalves, "pclmulq"},
	{"vpclmul", "dq", carrylessHalves, "vpclmulq"},
}

const (
	floatPredicates = "eq/eq_oq lt/lt_os le/le_os unord/unord_q neq/neq_uq nlt/nlt_us nle/nle_us ord/ord_q " +
		"eq_uq nge/nge_us ngt/ngt_us false/false_oq neq_oq ge/ge_os gt/gt_os true/true_uq " +
		"eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us"
	carrylessHalves = "lqlq hqlq - - - - - - - - - - - - - - lqhq hqhq"
)

func (m *matcher) tryPredicate(r reading) {
	for _, family := range &predicates {
		rest, found := strings.CutPrefix(r.stem, family.head)
		if !found || m.rank != 0 {
			continue
		}
		for tail := range strings.FieldsSeq(family.tails) {
			name, ends := strings.CutSuffix(rest, tail)
			spells := func(names string) bool { return slices.Contains(strings.Split(names, "/"), name) }
			if value := slices.IndexFunc(strings.Fields(family.names), spells); ends && value >= 0 {
				m.tryRows(reading{stem: family.stem + tail, mode: r.mode, predicate: 1 + value})
			}
		}
	}
}

func (m *matcher) tryRows(r reading) {
	i, _ := slices.BinarySearchFunc(mnemonics[:], r.stem, func(entry mnemonic, name string) int { return cmp.Compare(entry.name, name) })
	for ; i < len(mnemonics) && mnemonics[i].name == r.stem; i++ {
		op := mnemonics[i].op
		if rows[op].has(conditional) != r.condition {
			continue
		}
		for j := range rows[op].forms {
			if f := &rows[op].forms[j]; f.has(twin) == (r.mode&Twin != 0) {
				m.known = true
				m.tryForm(op, f, r)
			}
		}
	}
}

func (m *matcher) tryForm(op mc.Opcode, f *form, r reading) {
	s, row := m.completed(&rows[op], f, r), &rows[op]
	if s.count != int(signatures[f.signature].count) {
		return
	}
	for width := w8; width <= w512; width <<= 1 {
		if f.widths == 0 && width == w8 || f.widths&width != 0 {
			in := mc.Inst{Op: op, Count: uint8(s.count), Mode: uint32(s.mode | r.mode | Mode(width&f.widths))}
			if s.fill(&in, f) && allows(f, &in) && suffixFits(row, &in, r.suffix) && formOf(&in) != nil {
				m.consider(&in, f, r.stem == row.name && !m.intel || r.stem == row.intel && m.intel)
			}
		}
	}
}

// completed returns the statement with the operands that may be left out, and without those that are implied.
func (m *matcher) completed(row *row, f *form, r reading) statement {
	s, signature := *m.statement, &signatures[f.signature]
	insert := func(at int, o mc.Operand) {
		copy(s.operands[at+1:], s.operands[at:])
		s.operands[at], s.count = written{Operand: o}, s.count+1
	}
	last := signature.places[min(s.count, len(s.operands)-1)]
	switch lacksOne := s.count+1 == int(signature.count) && s.count > 0; {
	case r.predicate != 0 && lacksOne:
		insert(s.count, Immediate(mc.Number(int64(r.predicate-1))))
	case r.predicate != 0:
		s.count = -1
	case row.has(stringOp) && !slices.ContainsFunc(s.operands[:s.count], isUnusualForStrings):
		s.count = 0
	case !lacksOne:
	case last == place{}: // a shift by 1
		insert(s.count, Immediate(mc.Number(1)))
	case last.fixed == AL+1 && s.count == 2: // shld by cl
		insert(s.count, Register(last.fixed))
	case row.name == "imul" && s.count == 2:
		insert(1, s.operands[0].Operand)
	}
	return s
}

func isUnusualForStrings(o written) bool {
	const source, destination, port = RAX + 6, RAX + 7, AX + 2
	if o.Kind != mc.Memory {
		return o.Kind != mc.Register || classOfRegister(o.Reg) != accumulator && o.Reg != port
	}
	usual := Address{Base: source, Scale: 1, Segment: DS}
	if o.Reg == destination {
		usual.Base, usual.Segment = destination, ES
	}
	if segmentOf(&o.Operand) == NoReg {
		usual.Segment = NoReg
	}
	return o.Operand != Memory(&usual, sizeOf(&o.Operand))
}

// fill gives an instruction the statement's operands, if they suit a form.
func (s *statement) fill(in *mc.Inst, f *form) bool {
	signature, width := &signatures[f.signature], Mode(in.Mode).Width()
	for i, o := range s.operands[:s.count] {
		place, suits := &signature.places[i], false
		switch isBranch := place.field == inRelative || place.field == inNearby; {
		case o.starred && !rows[in.Op].has(indirect) || o.bare && rows[in.Op].has(indirect):
		case isBranch:
			o.Operand, suits = Target(o.Expr), o.bare && !o.IsNumber()
		case o.Kind == mc.Register:
			suits = place.takesRegister(&o.Operand, width)
		case o.Kind == mc.Memory:
			suits = place.takesMemory(&o.Operand, width)
		default:
			suits = place.takesNumber(&o.Operand, width)
		}
		in.Operands[i] = o.Operand
		if !suits || classes(classOf(&o.Operand, width))<<(16*i)&^signature.accepts != 0 {
			return false
		}
	}
	return true
}

func (p *place) takesRegister(o *mc.Operand, width Size) bool {
	size := p.register.within(width)
	if p.traits&orQuad != 0 && o.Reg&^15 == RAX {
		o.Reg -= RAX - EAX
	}
	if o.Reg >= XMM0 {
		size = max(size, w128)
	}
	return o.Reg != RIP && sizeOfRegister(o.Reg) == size && (p.fixed == NoReg || p.fixed == AL || p.fixed == o.Reg)
}

// takesMemory also gives the operand its size.
func (p *place) takesMemory(o *mc.Operand, width Size) bool {
	size, given := p.memory.within(width), sizeOf(o)
	if count := broadcastOf(o); count != 0 {
		size /= count
	}
	o.Detail = o.Detail&^(0xff<<sizeAt) | uint32(size)<<sizeAt
	if p.index != 0 {
		return o.Index >= XMM0 && sizeOfRegister(o.Index) == max(p.index.within(width), w128)
	}
	return o.Index < XMM0 && (given == 0 || given == size || p.memory == unsized) && (broadcastOf(o) == 0 || p.traits&spreads != 0)
}

func (p *place) takesNumber(o *mc.Operand, width Size) bool {
	size := width
	switch {
	case p.field == inQuad:
		return true
	case p.field == inWord:
		size = w16
	case p.field == inByte && p.traits&extended == 0:
		size = w8
	}
	// It may be signed or not, except where the processor extends it to 64 bits.
	return size == w64 || !o.IsNumber() || o.Offset>>(8*size) == 0 || o.Offset>>(8*size) == -1
}

// allows reports whether a form can encode an instruction's prefixes and its mix of registers.
func allows(f *form, in *mc.Inst) bool {
	mode := Mode(in.Mode)
	var highByte, prefixed, inMemory, gathers bool
	for i := range in.Operands[:in.Count] {
		o := &in.Operands[i]
		highByte, inMemory, gathers = highByte || isHighByte(o.Reg), inMemory || o.Kind == mc.Memory, gathers || o.Index >= XMM0
		prefixed = prefixed || needsREX(o.Reg) || number(o.Reg)|number(o.Index) >= 8
		if f.scheme != evex && (isUpperVector(o.Reg) || isUpperVector(o.Index)) || broadcastOf(o) != 0 && sizeOf(o) != f.lane() {
			return false
		}
	}
	rounding, result := mode.rounding(), in.Operands[0]
	switch {
	case highByte && (prefixed || f.has(setW) || mode.Width() == w64),
		f.scheme != legacy && mode&(Lock|Rep|RepNE|NoTrack) != 0,
		mode.mask() != 0 && !f.has(maskable),
		mode.mask() == 0 && (mode&Zeroing != 0 || gathers && f.scheme == evex),
		mode&Zeroing != 0 && (result.Kind != mc.Register || result.Reg < XMM0 || gathers):
		return false
	case rounding == AsUsual:
		return true
	}
	return !inMemory && mode.Width() != w128 && mode.Width() != w256 && f.has(rounds) == (rounding != Quietly) && f.has(rounds|quiets)
}

// lane returns the size of what a form broadcasts.
func (f *form) lane() Size {
	if f.has(setW) {
		return w64
	}
	return w32
}

// suffixFits reports whether the end of an AT&T mnemonic agrees with the width, or else with the operands.
func suffixFits(r *row, in *mc.Inst, suffix Size) bool {
	switch width, first := Mode(in.Mode).Width(), &in.Operands[0]; {
	case suffix == 0:
		return true
	case width != 0:
		return suffix == width && (width <= w64 || r.has(xy))
	case first.Kind == mc.Memory:
		return sizeOf(first) == suffix && r.has(conditional)
	default:
		return first.Kind == mc.Register && classOfRegister(first.Reg)&general != 0 && sizeOfRegister(first.Reg) == suffix
	}
}

// consider keeps an instruction if it is the first that suits so well.
func (m *matcher) consider(in *mc.Inst, f *form, named bool) {
	rank, width := fits, Mode(in.Mode).Width()
	if named {
		rank |= ownName
	}
	if width == w64 && f.has(clearW) || width == w32 && f.page == 1 && !m.intel && !strings.HasPrefix(Name(in.Op), "mov") {
		rank |= usualWidth // as of push, and in AT&T's syntax of bt and cvtsi2sd
	}
	if rank > m.rank {
		m.best, m.rank, m.ambiguous = *in, rank, false
	} else if rank == m.rank && !slices.Equal(in.Operands[:in.Count], m.best.Operands[:m.best.Count]) {
		m.ambiguous = true
	}
}

// simplify treats the statements for which assemblers have a form of their own.
func (m *matcher) simplify() {
	instead := func(name string) {
		*m = matcher{statement: &statement{}}
		m.tryRows(reading{stem: name})
	}
	switch in := &m.best; {
	case Name(in.Op) == "int" && in.Operands[0].Expr == mc.Number(3):
		instead("int3")
	case Name(in.Op) == "xchg" && in.Operands[0].Reg == RAX && in.Operands[1] == in.Operands[0] && in.Operands[0].Kind == mc.Register:
		instead("nop")
	}
}
